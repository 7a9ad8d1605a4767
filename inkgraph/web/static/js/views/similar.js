// Pages like a sheet, parts of it, a file or a sketch; and what changed between two revisions.

import { get, latest, pictureUrl, post, upload } from "../api.js";
import { catchUp, isOn, pageUrl, sheetAt } from "../archive.js";
import { fileButton, nothing } from "../asking.js";
import { dialog, fill, h, segments } from "../dom.js";
import { Gallery } from "../gallery.js";
import { drawSketch } from "../sketch.js";
import { stage } from "../stage.js";

const WAYS = { layout: "Same layout", content: "Revisions and copies" };

export class SimilarView {
  title = "Similar";
  tools = { part: "Box a region" };
  #by = "layout";
  #parts = []; // boxes on one sheet
  #origin = null; // the sheet whose revisions are on show
  #sketch = { shape: "Portrait", regions: [] };
  #searching = latest();
  #head = h(".part.stack");
  #gallery = new Gallery({
    pictureOf: (hit) => pageUrl(sheetAt(hit), "thumbnail"),
    actionsOf: (hit) =>
      this.#origin && h("button.word", { onclick: () => compare(this.#origin, sheetAt(hit)) }, "Changes"),
    wide: true,
  });
  panel = h(".view", this.#head, this.#gallery.element);

  enter = () => this.#render();
  marks = () => this.#parts.map((part) => ({ ...part, state: "counted" }));
  onFile = async (file) => this.#search({ file: await upload(file) });
  onKey = (key) => this.#gallery.onKey(key);

  onBox(place) {
    this.#parts = [...this.#parts.filter((part) => isOn(part, place)), place];
    this.#by = "layout";
    this.#search({ page: stage.sheet.id, boxes: this.#parts.map(({ box }) => box) });
  }

  #render() {
    const choose = (by) => {
      this.#by = by;
      this.#render();
    };
    const sketch = () => drawSketch(this.#sketch, () => this.#search({ sketch: this.#sketch }));
    const buttons = [
      h("button.primary", { onclick: () => this.#search({ page: stage.sheet.id }) }, "Like this sheet"),
      fileButton("Like a file…", this.onFile),
      this.#by === "layout" && h("button", { onclick: sketch }, "Like a sketch…"),
    ];
    fill(this.#head, h("div", h(".segments", segments(WAYS, this.#by, choose))), h(".row.wrap", buttons));
    stage.refresh();
  }

  async #search(question) {
    const signal = this.#searching();
    if (!question.boxes) this.#parts = [];
    this.#origin = this.#by === "content" && question.page ? stage.sheet : null;
    this.#render();
    this.#gallery.reset();
    this.#gallery.show([], h("p.quiet.busy", "Comparing. The first search also indexes the archive…"));
    try {
      const { hits } = await post("similar", { ...question, by: this.#by }, signal);
      await catchUp(hits);
      this.#gallery.show(
        hits.map((hit) => ({ ...hit, state: "counted", tag: hit.group })),
        nothing("No similar page"),
      );
    } catch (error) {
      if (!signal.aborted) this.#gallery.show([], nothing("That cannot be compared", error.message));
    }
  }
}

async function compare(before, after) {
  const { changes, score, data } = await get("difference", { query: { before: before.id, after: after.id } });
  const added = changes.filter(({ kind }) => kind === "added").length;
  const summary = `${added} added (blue), ${changes.length - added} removed (red). ${Math.round(100 * score)}% of the ink is common.`;
  const shown = dialog(
    h(
      ".row",
      h("h2.grow", `From ${before.name} to ${after.name}`),
      h("button", { onclick: () => shown.close() }, "Close"),
    ),
    h("p.quiet", summary),
    h("img.difference", { src: pictureUrl({ data }), alt: "The changes" }),
  );
}
