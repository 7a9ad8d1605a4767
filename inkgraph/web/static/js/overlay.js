// What is drawn over the sheet: marks, graphs and the box that is being dragged.

import { counts } from "./library.js";

const BLUE = "#2563eb";
const STATE_COLOURS = { doubtful: "#e08a00", rejected: "#c62828", accepted: "#059669", added: "#059669" };
const FIGURE_COLOURS = { LINE: BLUE, DUAL: "#9333ea", SIMPLIFIES: "#ea580c", SIMPLIFIED_LINE: "#059669" };
const HIGHLIGHT = "#db2777";
const DOTTED_POINTS = 4000; // more in view would hide the lines
const PAD = 3;

/** Marks are {box, state, colour?, selected?}. `figures` maps a kind to {points, lines, boxes}. */
export function paint(canvas, toScreen, { marks, figures, dragged }) {
  const { clientWidth, clientHeight } = canvas;
  Object.assign(canvas, { width: clientWidth * devicePixelRatio, height: clientHeight * devicePixelRatio });
  if (!toScreen) return;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  for (const [kind, figure] of Object.entries(figures))
    drawFigure(pen, toScreen, figure, FIGURE_COLOURS[kind]);
  for (const mark of marks) drawMark(pen, rectangle(toScreen, mark.box, PAD), mark);
  if (dragged) drawMark(pen, rectangle(toScreen, dragged, 0), { state: "counted" });
}

function rectangle(toScreen, box, pad) {
  const [[x0, y0], [x1, y1]] = [toScreen(box[0], box[1]), toScreen(box[2], box[3])];
  return [
    Math.min(x0, x1) - pad,
    Math.min(y0, y1) - pad,
    Math.abs(x1 - x0) + 2 * pad,
    Math.abs(y1 - y0) + 2 * pad,
  ];
}

function drawMark(pen, bounds, { state, colour = STATE_COLOURS[state] ?? BLUE, selected }) {
  pen.beginPath();
  pen.roundRect(...bounds, 3);
  pen.setLineDash([]);
  if (selected) Object.assign(pen, { strokeStyle: `${colour}55`, lineWidth: 11 }).stroke();
  if (state !== "rejected") Object.assign(pen, { fillStyle: `${colour}22` }).fill();
  pen.setLineDash(counts({ state }) ? [] : [5, 3]);
  Object.assign(pen, { strokeStyle: colour, lineWidth: state === "rejected" ? 1 : 2 }).stroke();
}

function drawFigure(pen, toScreen, { points, lines, boxes }, colour = HIGHLIGHT) {
  const { clientWidth: width, clientHeight: height } = pen.canvas;
  const bold = colour === HIGHLIGHT;
  Object.assign(pen, { strokeStyle: colour, fillStyle: colour, lineWidth: bold ? 3 : 1 }).beginPath();
  for (const line of lines) {
    const [[x0, y0], [x1, y1]] = [toScreen(line[0], line[1]), toScreen(line[2], line[3])];
    if (Math.max(x0, x1) < 0 || Math.max(y0, y1) < 0 || Math.min(x0, x1) > width || Math.min(y0, y1) > height)
      continue;
    pen.moveTo(x0, y0);
    pen.lineTo(x1, y1);
  }
  for (const box of boxes) pen.rect(...rectangle(toScreen, box, PAD));
  pen.stroke();
  const dots = points
    .map(([x, y]) => toScreen(x, y))
    .filter(([x, y]) => x > 0 && y > 0 && x < width && y < height);
  const radius = bold ? 4.5 : 2;
  for (const [x, y] of dots.length <= DOTTED_POINTS ? dots : []) {
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    pen.fill();
  }
}
