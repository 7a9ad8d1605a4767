// Pan and zoom over a sheet's tiles. Outside this module all positions are in the source's units.

import { get, latest } from "./api.js";
import { pageUrl } from "./archive.js";

const LEAST_DRAG = 6; // pixels
const FOCUS_MARGIN = 5; // around a box that is zoomed to, in sizes of that box

export class Viewer {
  /** What the drag in progress has boxed, if anything. */
  dragged = null;
  #layout = null;
  #opening = latest();

  /** `events` are isDrawing(), onBox(box), onClick(point) and onMove(). */
  constructor(element, events) {
    this.osd = OpenSeadragon({
      element,
      drawer: "canvas",
      showNavigationControl: false,
      keyboardNavEnabled: false,
      gestureSettingsMouse: { clickToZoom: false },
      animationTime: 0.35,
      zoomPerScroll: 1.35,
      maxZoomPixelRatio: 4,
      minZoomImageRatio: 0.6,
      imageLoaderLimit: 4,
      viewportMargins: { left: 16, top: 16, right: 16, bottom: 16 },
    });
    this.osd.addHandler("update-viewport", events.onMove);
    this.osd.addHandler("canvas-click", ({ quick, position }) => {
      if (quick && this.#layout) events.onClick(this.#toSource(position));
    });
    this.#boxByDragging(events);
    this.#panByOtherButtons(element);
  }

  /** Show a layer of a sheet, and return its layout. */
  async open(sheet, layer, keepView) {
    const signal = this.#opening();
    if (!keepView) this.#close();
    const layout = await get(`pages/${sheet.id}/layers/${layer}`, { signal });
    const view = this.#layout && this.osd.viewport.getBounds();
    const maxLevel = layout.levels - 1;
    const [width, height] = layout.size;
    const getTileUrl = (level, x, y) => pageUrl(sheet, `layers/${layer}/${maxLevel - level}/${x}/${y}`);
    this.osd.open({ width, height, tileSize: layout.tile, minLevel: 0, maxLevel, getTileUrl });
    await new Promise((resolve) => this.osd.addOnceHandler("open", resolve));
    signal.throwIfAborted();
    this.#layout = layout;
    if (view) this.osd.viewport.fitBounds(view, true);
    return layout;
  }

  fit() {
    this.osd.viewport.goHome();
  }

  /** Bring a box into view, unless it is plain to see already. */
  focus(box, immediately) {
    const toScreen = this.projection();
    if (!toScreen) return;
    const corners = [toScreen(box[0], box[1]), toScreen(box[2], box[3])];
    const [[x0, y0], [x1, y1]] = corners;
    const { x: width, y: height } = this.osd.viewport.getContainerSize();
    const size = Math.max(Math.abs(x1 - x0), Math.abs(y1 - y0), 1);
    if (size > 22 && corners.every(([x, y]) => x > 0 && y > 0 && x < width && y < height)) return;
    const { viewport } = this.osd;
    const centre = viewport.pointFromPixel(new OpenSeadragon.Point((x0 + x1) / 2, (y0 + y1) / 2), true);
    const zoom = (viewport.getZoom(true) * width) / (size * (1 + 2 * FOCUS_MARGIN));
    viewport.zoomTo(
      Math.min(Math.max(zoom, viewport.getHomeZoom()), viewport.getMaxZoom()),
      null,
      immediately,
    );
    viewport.panTo(centre, immediately).applyConstraints(immediately);
  }

  /** A function from the source's units to the screen as it is now, or null while no sheet is open. */
  projection() {
    if (!this.#layout) return null;
    const {
      placement: { sx, sy, x0, y0 },
      size: [width],
    } = this.#layout;
    const pixel = (x) => this.osd.viewport.pixelFromPoint(new OpenSeadragon.Point(x, 0), true);
    const origin = pixel(0);
    const zoom = (pixel(1).x - origin.x) / width;
    return (x, y) => [origin.x + ((x - x0) / sx) * zoom, origin.y + ((y - y0) / sy) * zoom];
  }

  #close() {
    this.#layout = null;
    this.osd.close();
  }

  #toSource(position) {
    const {
      placement: { sx, sy, x0, y0 },
      size: [width],
    } = this.#layout;
    const { x, y } = this.osd.viewport.pointFromPixel(position, true);
    return [x0 + sx * x * width, y0 + sy * y * width];
  }

  #boxByDragging({ isDrawing, onBox, onMove }) {
    let start = null;
    this.osd.addHandler("canvas-press", ({ position }) => {
      start = this.#layout && isDrawing() ? { position, point: this.#toSource(position) } : null;
    });
    this.osd.addHandler("canvas-pinch", () => (start = this.dragged = null));
    this.osd.addHandler("canvas-drag", (event) => {
      if (!start || !this.#layout) return;
      event.preventDefaultAction = true;
      const [[x0, y0], [x1, y1]] = [start.point, this.#toSource(event.position)];
      const { x, y } = event.position.minus(start.position);
      const box = [Math.min(x0, x1), Math.min(y0, y1), Math.max(x0, x1), Math.max(y0, y1)];
      this.dragged = Math.min(Math.abs(x), Math.abs(y)) >= LEAST_DRAG ? box : null;
      onMove();
    });
    this.osd.addHandler("canvas-drag-end", (event) => (event.preventDefaultAction = Boolean(start)));
    this.osd.addHandler("canvas-release", () => {
      const box = this.dragged;
      this.dragged = null;
      onMove();
      if (box) onBox(box);
    });
  }

  #panByOtherButtons(element) {
    element.addEventListener("contextmenu", (event) => event.preventDefault());
    element.addEventListener("pointermove", ({ buttons, movementX, movementY }) => {
      const { viewport } = this.osd;
      if (buttons < 2) return;
      viewport.panBy(viewport.deltaPointsFromPixels(new OpenSeadragon.Point(-movementX, -movementY)), true);
    });
  }
}
