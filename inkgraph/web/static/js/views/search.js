// Box a symbol, and review its hits.

import { pictureUrl, upload } from "../api.js";
import { boxOf, cropUrl, isOn } from "../archive.js";
import { fileButton, invitation, nothing } from "../asking.js";
import { fill, h, number, segments, toast } from "../dom.js";
import { Gallery } from "../gallery.js";
import { counts, library } from "../library.js";
import { overlap, Review } from "../review.js";
import { scope } from "../scope.js";
import { stage } from "../stage.js";
import { Threshold } from "../threshold.js";
import { SymbolHead } from "./symbol.js";

const FILTERS = {
  All: () => true,
  Counted: counts,
  Doubtful: ({ state }) => state === "doubtful",
  Rejected: ({ state }) => state === "rejected",
};
const VERDICTS = { a: "accepted", r: "rejected", u: null };
const KEYS = { "← →": "move", A: "accept", R: "reject", U: "undo", E: "use as example" };
const NO_MATCH = "Nothing that was searched looks like this. Box the symbol more tightly, or rub out clutter.";

export class SearchView {
  title = "Search";
  tools = { ask: "Box a symbol", add: "Add a missed one" };
  review = null;
  #filter = "All";
  #chips = h(".part.row.wrap.chips");
  #filters = h(".segments");
  #here = h("input", { type: "checkbox", onchange: () => this.#render() });
  #head = new SymbolHead(() => this.#remove());
  #threshold = new Threshold(
    (threshold) => this.review.tryThreshold(threshold),
    (threshold) => this.review.change({ threshold }),
  );
  #gallery = new Gallery({
    pictureOf: (mark) => cropUrl(mark, mark.state === "added" ? null : this.review.examples[0]),
    actionsOf: (mark) => [
      h("button", { title: "Accept (A)", onclick: () => this.review.decide(mark, "accepted") }, "✓"),
      h("button", { title: "Reject (R)", onclick: () => this.review.decide(mark, "rejected") }, "✕"),
    ],
  });
  #invitation = invitation(
    "Drag a box around a symbol",
    "It is found on every sheet, at any angle, size or mirroring. You can also drop or paste a picture of it.",
    fileButton("Choose a picture…", (file) => this.onFile(file)),
  );
  #reviewing = h(
    ".view",
    h(
      ".part.stack",
      this.#head.element,
      this.#threshold.element,
      h(".row.wrap.spread", this.#filters, h("label", this.#here, "This sheet")),
    ),
    this.#gallery.element,
    h(
      ".keys.row.wrap",
      Object.entries(KEYS).map(([key, does]) => h("span", h("kbd", key), ` ${does}`)),
    ),
  );
  panel = h(".view", this.#chips, this.#invitation, this.#reviewing);

  constructor() {
    addEventListener("sheetchange", () => this.#here.checked && this.#render());
  }

  enter() {
    const { review } = this;
    if (review && (review.name || review.busy || review.documents !== scope.patterns)) review.search();
    this.#render();
  }

  onScope() {
    this.enter();
  }

  /** Review a kept symbol, or a draft that has only `examples`. */
  open(symbol) {
    const review = new Review(symbol, () => review === this.review && this.#render());
    this.review = review;
    this.#filter = "All";
    this.#gallery.reset();
    review.search();
  }

  marks() {
    return this.#gallery.marks(this.review?.marks ?? []);
  }

  onBox(place, tool) {
    if (tool === "ask") this.open({ examples: [place] });
    else if (this.review && !this.review.error) this.#gallery.select(this.review.add(place), false);
    else toast("Search for a symbol first, then box those that were missed.");
  }

  async onFile(file) {
    this.open({ examples: [await upload(file)] });
  }

  onPick({ hit }) {
    this.#gallery.select(hit, false);
  }

  onKey(key) {
    const { selected, hits } = this.#gallery;
    if (selected && key in VERDICTS) {
      const next = key !== "u" && hits[hits.indexOf(selected) + 1];
      this.review.decide(selected, VERDICTS[key]);
      if (next) this.#gallery.select(next);
    } else if (selected && key === "e") {
      this.review.change({ examples: [...this.review.examples, boxOf(selected)] });
    } else {
      return this.#gallery.onKey(key);
    }
    return true;
  }

  async #remove() {
    if (!confirm(`Delete ${this.review.name} and the decisions on its hits?`)) return;
    await this.review.remove();
    this.review = null;
    this.#gallery.reset();
    this.#render();
  }

  #render() {
    const { review } = this;
    fill(
      this.#chips,
      library.symbols.map((symbol) => this.#chip(symbol)),
    );
    this.#invitation.hidden = Boolean(review);
    this.#reviewing.hidden = !review;
    if (review) {
      this.#head.show(review);
      this.#threshold.show(
        review.marks.filter(({ state }) => state !== "added").map(({ score }) => score),
        review.threshold,
      );
      this.#renderHits(review);
    }
    stage.refresh();
    return this.#gallery.pictured();
  }

  #renderHits({ marks, busy, error }) {
    const shown = this.#here.checked ? marks.filter((mark) => isOn(mark, stage.sheet)) : marks;
    const labels = Object.entries(FILTERS).map(([name, test]) => [
      name,
      `${name} ${number(shown.filter(test).length)}`,
    ]);
    const choose = (filter) => {
      this.#filter = filter;
      this.#gallery.reset();
      this.#render();
    };
    fill(this.#filters, segments(Object.fromEntries(labels), this.#filter, choose));

    // A new search brings new marks. The selection passes to the one in its place.
    const { selected } = this.#gallery;
    if (selected && !marks.includes(selected)) {
      this.#gallery.selected = marks.find(
        (mark) => isOn(mark, selected) && overlap(mark.box, selected.box) > 0.8,
      );
    }
    const why = error
      ? ["That cannot be searched for", error]
      : marks.length
        ? ["None here"]
        : ["No match", NO_MATCH];
    this.#gallery.show(shown.filter(FILTERS[this.#filter]), busy ? null : nothing(...why));
  }

  #chip(symbol) {
    const total = Object.hasOwn(library.totals, symbol.name) && number(library.totals[symbol.name]);
    return h(
      "button.chip",
      { ariaPressed: symbol.name === this.review?.name, onclick: () => this.open(symbol) },
      h("img", { src: pictureUrl(symbol.examples[0]), alt: "" }),
      h("span.clipped", symbol.name),
      h("span.quiet", total),
    );
  }
}
