// Draw a page's layout as boxes.

import { dialog, fill, h, segments, within } from "./dom.js";

const TYPES = { text: "Text", "non-text": "Picture", any: "Either" };
const COLOURS = { text: "#2563eb", "non-text": "#ea580c", any: "#626b7a" };
const SIZES = { Portrait: [330, 467], Landscape: [467, 330] };
const SMALLEST = 0.01; // of the page

/** Edits `sketch`, which is {shape, regions}, and calls `done` unless the user cancels. */
export function drawSketch(sketch, done) {
  let type = "text";
  const [canvas, types, shapes] = [h("canvas.sketch"), h(".segments"), h(".segments")];
  const find = h("button.primary", { onclick: () => (shown.close(), done()) }, "Find pages");
  const then = (change) => (value) => (change(value), paint());

  function paint(dragged) {
    const [width, height] = SIZES[sketch.shape];
    const pen = Object.assign(canvas, { width, height }).getContext("2d");
    for (const {
      type,
      box: [x0, y0, x1, y1],
    } of [...sketch.regions, ...(dragged ? [dragged] : [])]) {
      const bounds = [x0 * width, y0 * height, (x1 - x0) * width, (y1 - y0) * height];
      Object.assign(pen, { fillStyle: `${COLOURS[type]}30`, strokeStyle: COLOURS[type] }).fillRect(...bounds);
      pen.strokeRect(...bounds);
    }
    fill(
      types,
      segments(
        TYPES,
        type,
        then((chosen) => (type = chosen)),
      ),
    );
    fill(
      shapes,
      segments(
        { Portrait: "Portrait", Landscape: "Landscape" },
        sketch.shape,
        then((shape) => (sketch.shape = shape)),
      ),
    );
    find.disabled = !sketch.regions.length;
  }

  canvas.onpointerdown = (down) => {
    const regionTo = (event) => ({ type, box: [...within(canvas, down), ...within(canvas, event)] });
    canvas.setPointerCapture(down.pointerId);
    canvas.onpointermove = (event) => paint(regionTo(event));
    canvas.onpointerup = (event) => {
      const { box } = regionTo(event);
      if (Math.min(Math.abs(box[2] - box[0]), Math.abs(box[3] - box[1])) > SMALLEST)
        sketch.regions.push({ type, box });
      canvas.onpointermove = canvas.onpointerup = null;
      paint();
    };
  };

  const undo = h("button", { onclick: then(() => sketch.regions.pop()) }, "Undo");
  const cancel = h("button", { onclick: () => shown.close() }, "Cancel");
  const shown = dialog(
    h("h2", "Drag a box for each region"),
    h(".row", types, shapes),
    canvas,
    h(".row", h(".grow", undo), cancel, find),
  );
  paint();
}
