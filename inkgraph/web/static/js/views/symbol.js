// The head of the search view: the symbol's pictures, its name and its totals.

import { pictureUrl } from "../api.js";
import { boxOf, cropUrl, sheetAt } from "../archive.js";
import { fill, h, number, plural } from "../dom.js";
import { rubOut } from "../eraser.js";
import { counts, unusedName } from "../library.js";
import { stage } from "../stage.js";

const MOST_COUNTER_EXAMPLES = 20;

export class SymbolHead {
  #picture = h("img.example", { alt: "The example" });
  #name = h("input.name.grow", {
    type: "text",
    placeholder: "Name this symbol",
    ariaLabel: "Name",
    maxLength: 200,
  });
  #keep = h("button.primary", "Keep");
  #summary = h(".stack.summary");
  #extras = h(".stack");
  #shownName;

  constructor(onRemove) {
    this.onRemove = onRemove;
    const form = h("form.row", { onsubmit: (event) => this.#submit(event) }, this.#name, this.#keep);
    this.#name.oninput = () => (this.#keep.hidden = false);
    this.element = h(
      ".stack",
      h(".row", this.#picture, h(".stack.summary.grow", form, this.#summary)),
      this.#extras,
    );
  }

  show(review) {
    if (review !== this.review || review.name !== this.#shownName) {
      this.#name.value = (this.#shownName = review.name) ?? "";
      fill(this.#keep, review.name ? "Rename" : "Keep").hidden = Boolean(review.name);
    }
    this.review = review;
    const [example] = review.examples;
    this.#picture.hidden = !example.key && !example.box;
    if (!this.#picture.hidden) this.#picture.src = example.key ? pictureUrl(example) : cropUrl(example);
    fill(this.#summary, this.#totals(), this.#actions());
    fill(
      this.#extras,
      this.#further("examples", "Also like", 1),
      this.#further("unlike", "Unlike", 0),
      this.#lapsed(),
    );
    this.#extras.hidden = !this.#extras.firstChild;
  }

  #submit(event) {
    event.preventDefault();
    document.activeElement.blur();
    this.review.keep(this.#name.value.trim() || unusedName());
  }

  #totals() {
    const { marks, busy } = this.review;
    const counted = marks.filter(counts);
    if (busy)
      return h("p.total.quiet.busy", h("b", "\u200b"), counted.length ? "Counting them all…" : "Searching…");
    const sheets = new Set(counted.map(sheetAt)).size;
    return h("p.total", h("b", number(counted.length)), ` on ${plural(sheets, "sheet")}`);
  }

  #actions() {
    const { review } = this;
    const [example, ...others] = review.examples;
    const rejected = review.marks.filter(({ state }) => state === "rejected").slice(0, MOST_COUNTER_EXAMPLES);
    const link = (label, onclick, title = "") => h("button.link", { onclick, title }, label);
    const clean = () => rubOut(example, (cleaned) => review.change({ examples: [cleaned, ...others] }));
    const learn = () => review.change({ unlike: [...review.unlike, ...rejected.map(boxOf)] });
    const teaches = "Use the rejected hits as counter-examples, which removes others like them";
    return h(
      ".row.wrap",
      { style: "gap: 2px 14px" },
      Boolean(example.key) && link("Rub out clutter", clean),
      rejected.length > 0 && link(`Exclude all like the ${rejected.length} rejected`, learn, teaches),
      review.name && link("Delete", this.onRemove),
    );
  }

  /** The pictures in one of the review's lists, from the `first` on. A click removes one. */
  #further(list, label, first) {
    const pictures = this.review[list];
    const button = (picture) => {
      const onclick = () => this.review.change({ [list]: pictures.filter((other) => other !== picture) });
      const src = picture.key ? pictureUrl(picture) : cropUrl(picture);
      return h("button.small", { onclick, title: "Remove" }, h("img", { src, alt: label }));
    };
    return pictures.length > first && h(".row.wrap.chips", h("h3", label), pictures.slice(first).map(button));
  }

  #lapsed() {
    const { lapsed } = this.review;
    let next = 0;
    const showNext = () => stage.show(lapsed[next % lapsed.length], lapsed[next++ % lapsed.length].box);
    const text = `A revision changed the ink under ${plural(lapsed.length, "decision")}, now set aside. `;
    return lapsed.length > 0 && h("p.notice", text, h("button.link", { onclick: showNext }, "Show where"));
  }
}
