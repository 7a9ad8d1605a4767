// The sheet in the middle, with its toolbar and the rail beside it. It serves one view at a time.
//
// A view has a `title` and a `panel`, and may have any of:
//   tools                 labels of the ways in which it uses a dragged box, by name
//   marks(), figure(sheet)   what to draw on the sheets
//   enter(), onBox(place, tool), onPick(mark), onFile(file), onKey(key)

import { get, latest } from "./api.js";
import { archive, isOn, sheetAt } from "./archive.js";
import { $, fill, segments } from "./dom.js";
import { paint } from "./overlay.js";
import { Rail } from "./rail.js";
import { Viewer } from "./viewer.js";

const TROUBLES = {
  missing: "has been moved or deleted. If it was moved, ingest its new folder.",
  changed: "has changed since it was ingested. Ingest it again to search the new revision.",
};

class Stage {
  sheet = null;
  view = null;
  #tool = "pan";
  #panning = false; // while the space bar is held
  #marks = [];
  #graph = {};
  #graphing = latest();
  #opened = Promise.resolve();

  start() {
    this.rail = new Rail((sheet) => this.show(sheet));
    this.viewer = new Viewer($("viewer"), {
      isDrawing: () => this.#tool !== "pan" && !this.#panning,
      onBox: (box) =>
        this.view.onBox({ document: this.sheet.document, page: this.sheet.page, box }, this.#tool),
      onClick: (point) => this.#pick(point),
      onMove: () => this.#paint(),
    });
    $("fit").onclick = () => this.viewer.fit();
    $("graph").onchange = () => this.#loadGraph();
    $("original").onchange = () => (this.#opened = this.#open(true));
    addEventListener("archivechange", () => {
      this.rail.reload();
      this.show(sheetAt(this.sheet) ?? archive.sheets[0]);
    });
  }

  serve(view) {
    this.view = view;
    fill($("panel"), view.panel);
    this.use(Object.keys(view.tools ?? {})[0] ?? "pan");
    this.refresh();
    view.enter?.();
  }

  use(tool) {
    this.#tool = tool;
    fill(
      $("tools"),
      segments({ ...this.view.tools, pan: "Pan" }, tool, (chosen) => this.use(chosen)),
    ).hidden = !this.view.tools;
    this.holdPan(false);
  }

  holdPan(held) {
    this.#panning = held;
    $("viewer").dataset.tool = held ? "pan" : this.#tool;
  }

  /** Open the sheet of a place, and bring a box on it into view. */
  async show(place, box) {
    const sheet = sheetAt(place);
    const turned = sheet !== this.sheet;
    if (turned) {
      this.sheet = sheet;
      Object.assign($("sheet-name"), { textContent: sheet.name, title: sheet.document });
      this.#opened = this.#open(false);
      this.#loadGraph();
      this.refresh();
      dispatchEvent(new Event("sheetchange"));
    }
    await this.#opened;
    if (box && sheet === this.sheet) this.viewer.focus(box, turned);
  }

  step(sheets) {
    const next = archive.sheets[archive.sheets.indexOf(this.sheet) + sheets];
    if (next) this.show(next);
  }

  /** Draw again what the view shows. */
  refresh() {
    const marks = this.view.marks?.() ?? [];
    this.#marks = marks.filter((mark) => isOn(mark, this.sheet));
    this.rail.update(this.sheet, marks);
    this.#paint();
  }

  async #open(keepView) {
    const open = (layer) => this.viewer.open(this.sheet, layer, keepView);
    const fallBack = async (error) => {
      if (error.name === "AbortError") throw error;
      return { ...(await open("ink")), error };
    };
    $("sheet-name").className = "busy";
    const { trouble, error } = await ($("original").checked ? open("source").catch(fallBack) : open("ink"));
    const cause = trouble ? `${this.sheet.document} ${TROUBLES[trouble]}` : error?.message;
    fill($("trouble"), `${cause} This is the stored ink, which can still be searched.`).hidden = !cause;
    $("sheet-name").className = "";
    this.#paint();
  }

  async #loadGraph() {
    const [kind, signal] = [$("graph").value, this.#graphing()];
    this.#graph = {};
    this.#paint();
    if (kind) this.#graph = await get(`pages/${this.sheet.id}/graphs/${kind}`, { signal });
    this.#paint();
  }

  #pick([x, y]) {
    const under = this.#marks.filter(({ box }) => box[0] <= x && x <= box[2] && box[1] <= y && y <= box[3]);
    const width = ({ box }) => box[2] - box[0];
    if (under.length) this.view.onPick?.(under.sort((one, other) => width(one) - width(other))[0]);
  }

  #paint() {
    const own = this.sheet && this.view.figure?.(this.sheet);
    const figures = { ...this.#graph, ...(own && { own }) };
    paint($("overlay"), this.viewer.projection(), {
      marks: this.#marks,
      figures,
      dragged: this.viewer.dragged,
    });
  }
}

export const stage = new Stage();
