// Rub clutter out of an example.

import { pictureUrl } from "./api.js";
import { dialog, h, within } from "./dom.js";

const SIDE = 440; // pixels on screen

/** Calls `done` with the cleaned picture, unless the user cancels. */
export async function rubOut(picture, done) {
  const image = h("img", { src: pictureUrl(picture) });
  await image.decode();
  const { width, height } = image;
  const zoom = SIDE / Math.max(width, height);
  const canvas = h("canvas.eraser", { width, height, style: `width: ${width * zoom}px` });
  const brush = h("input", { type: "range", min: 6, max: 90, value: 28 });
  const pen = canvas.getContext("2d");
  const restore = () => pen.drawImage(image, 0, 0);
  restore();
  Object.assign(pen, { strokeStyle: paperColour(pen), lineCap: "round" });

  let last = null;
  canvas.onpointerdown = canvas.onpointermove = (event) => {
    if (!event.buttons) return;
    const [x, y] = within(canvas, event);
    const point = [x * width, y * height];
    if (event.type === "pointerdown") {
      canvas.setPointerCapture(event.pointerId);
      last = point;
    }
    Object.assign(pen, { lineWidth: brush.valueAsNumber / zoom }).beginPath();
    pen.moveTo(...(last ?? point));
    pen.lineTo(...(last = point));
    pen.stroke();
  };

  function apply() {
    shown.close();
    done({ ...picture, data: canvas.toDataURL("image/png").split(",")[1] });
  }
  const shown = dialog(
    h("h2", "Rub out what is not the symbol"),
    canvas,
    h(
      ".row",
      h("label.grow", "Size", brush),
      h("button", { onclick: restore }, "Start over"),
      h("button", { onclick: () => shown.close() }, "Cancel"),
      h("button.primary", { onclick: apply }, "Search again"),
    ),
  );
}

/** The median colour along the top and bottom edges. */
function paperColour(pen) {
  const { width, height } = pen.canvas;
  const edges = [0, height - 1].flatMap((y) => [...pen.getImageData(0, y, width, 1).data]);
  const median = (channel) => edges.filter((_, index) => index % 4 === channel).sort((a, b) => a - b)[width];
  return `rgb(${[0, 1, 2].map(median)})`;
}
