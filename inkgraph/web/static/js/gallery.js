// Cards of hits, of which one is selected and shown on its sheet.

import { sheetAt, sheetLabel } from "./archive.js";
import { fill, h } from "./dom.js";
import { stage } from "./stage.js";

const BATCH = 40;
const STATE_WORDS = { doubtful: "doubtful", accepted: "accepted", rejected: "rejected", added: "by hand" };

export class Gallery {
  hits = [];
  selected = null;
  #limit = BATCH;
  #images = new Map(); // by address, so that no picture flickers when the cards are made again
  #empty = null;
  #cards = h(".cards", { role: "listbox", ariaLabel: "Hits" });

  /** `pictureOf(hit)` is an address, and `actionsOf(hit)` are buttons. */
  constructor({ pictureOf, actionsOf = () => null, wide = false }) {
    Object.assign(this, { pictureOf, actionsOf });
    this.#cards.classList.toggle("wide", wide);
    this.element = h(".gallery.scrolls", { onscroll: () => this.#extend() });
  }

  /** Hits have a place, a `score` and a `state`. `empty` is shown if there are none. */
  show(hits, empty = null) {
    this.hits = hits;
    this.#empty = empty;
    this.#render();
  }

  reset() {
    this.selected = null;
    this.#limit = BATCH;
    this.element.scrollTop = 0;
  }

  select(hit, reveal = true) {
    const index = this.hits.indexOf(hit);
    this.selected = hit;
    this.#limit = Math.max(this.#limit, index + BATCH / 2);
    this.#render();
    this.#cards.children[index]?.scrollIntoView({ block: "nearest" });
    stage.refresh();
    if (hit && reveal) stage.show(hit, hit.box);
  }

  /** Move the selection for an arrow key, and say whether it was one. */
  onKey(key) {
    const columns = getComputedStyle(this.#cards).gridTemplateColumns.split(" ").length;
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[key];
    const index = this.hits.indexOf(this.selected);
    const next = step && this.hits[index < 0 ? 0 : index + step];
    if (next) this.select(next);
    return Boolean(step);
  }

  /** Hits as the stage draws them. */
  marks(hits = this.hits) {
    return hits.map((hit) => ({ ...hit, hit, selected: hit === this.selected }));
  }

  /** Resolves when the first row or two of pictures are there. */
  pictured() {
    return Promise.allSettled([...this.#images.values()].slice(0, 8).map((image) => image.decode()));
  }

  #extend() {
    const { scrollTop, clientHeight, scrollHeight } = this.element;
    if (this.#limit >= this.hits.length || scrollTop + 2 * clientHeight < scrollHeight) return;
    this.#limit += BATCH;
    this.#render();
  }

  #render() {
    const earlier = this.#images;
    this.#images = new Map();
    const cards = this.hits.slice(0, this.#limit).map((hit, index) => {
      const src = this.pictureOf(hit);
      const image = earlier.get(src) ?? h("img", { loading: index < 8 ? "eager" : "lazy", alt: "", src });
      earlier.delete(src); // copies of a file have the same picture, and need one each
      this.#images.set(src, image);
      return this.#card(hit, image);
    });
    const content = cards.length ? fill(this.#cards, cards) : this.#empty;
    if (content !== this.element.firstChild) fill(this.element, content);
  }

  #card(hit, image) {
    const { name } = sheetAt(hit);
    const score = hit.state === "added" ? "" : hit.score?.toFixed(2);
    const title = [
      name,
      hit.tag,
      hit.angle && `turned ${Math.round(hit.angle)}°`,
      hit.mirrored && "mirrored",
    ];
    const card = h(
      ".card",
      { role: "option", ariaSelected: hit === this.selected, title: title.filter(Boolean).join(", ") },
      image,
      h(
        "div",
        h(".row", h("b", score), h("span.clipped", STATE_WORDS[hit.state] ?? hit.tag)),
        h(".quiet", sheetLabel(sheetAt(hit))),
      ),
      h("menu", { onclick: (event) => event.stopPropagation() }, this.actionsOf(hit)),
    );
    card.dataset.state = hit.state;
    card.onclick = () => this.select(hit);
    return card;
  }
}
