// The legend that the archive makes of itself: name its symbols, and read the rules between them.

import { get, pictureUrl, post, send } from "../api.js";
import { catchUp, sheetAt } from "../archive.js";
import { invitation } from "../asking.js";
import { fill, h, linkRow, number, plural } from "../dom.js";
import { stage } from "../stage.js";

const SHOWN_RULES = 100;
const percent = (share) => `${Math.round(100 * share)}%`;

export class DiscoverView {
  title = "Discover";
  panel = h(".view");
  #chosen = null;
  #rules = h(".part");
  #running = false;

  /** `review(symbol)` opens a draft in the search view. */
  constructor(review) {
    this.review = review;
  }

  async enter() {
    if (!this.#running) await this.#show(await get("discovery"));
  }

  marks() {
    return this.#chosen?.occurrences.map((hit) => ({ ...hit, state: "counted" })) ?? [];
  }

  async #run() {
    fill(this.panel, h("p.part.quiet.busy", "Looking for what recurs. A large archive takes minutes…"));
    this.#running = true;
    const legend = await post("discovery").catch((error) => ({ symbols: [], why: error.message }));
    this.#running = false;
    await this.#show({ why: "Nothing recurs often enough to be a symbol.", ...legend });
  }

  async #show({
    symbols,
    rules,
    complete,
    why = "Find the symbols that recur in the archive, with no examples.",
  }) {
    await catchUp(symbols.flatMap((symbol) => symbol.occurrences));
    this.#chosen = null;
    stage.refresh();
    const run = (kind, label) => h(kind, { onclick: () => this.#run() }, label);
    if (!symbols.length)
      return fill(
        this.panel,
        invitation("What recurs here?", why, run("button.primary", "Discover symbols")),
      );
    const total = h(
      "p.grow",
      h("b", plural(symbols.length, "symbol")),
      !complete && ". Rare ones may be missing.",
    );
    const cards = h(
      ".gallery",
      h(
        ".cards.wide",
        symbols.map((symbol) => this.#card(symbol)),
      ),
    );
    fill(
      this.panel,
      h(".part.row", total, run("button", "Discover again")),
      h(".scrolls", cards, this.#showRules(rules)),
    );
  }

  #card(symbol) {
    const name = h("input", {
      type: "text",
      value: symbol.name ?? "",
      placeholder: symbol.label,
      ariaLabel: "Name",
    });
    name.onchange = async () => {
      const named = await send("PATCH", `discovery/${symbol.id}`, {
        body: { name: name.value.trim() || null },
      });
      this.#showRules((await named.json()).rules);
    };
    const review = h("button.link", { onclick: () => this.review({ examples: [symbol.picture] }) }, "Review");
    const found = h(".row", h("b", `${number(symbol.occurrences.length)} found`), review);
    const card = h(".card", h("img", { src: pictureUrl(symbol.picture), alt: "" }), h("div", found, name));
    card.onclick = ({ target }) => {
      if (target === review) return;
      for (const other of card.parentNode.children) other.ariaSelected = other === card;
      this.#chosen = symbol;
      stage.refresh();
      const here = symbol.occurrences.find((hit) => sheetAt(hit) === stage.sheet) ?? symbol.occurrences[0];
      if (here) stage.show(here, here.box);
    };
    return card;
  }

  #showRules(rules) {
    const row = ({ text, support, confidence, broken_on: broken }) => {
      const figures = [percent(support), percent(confidence), broken.length || ""];
      const cells = [h("td", text), ...figures.map((figure) => h("td.number", figure))];
      const places = broken.map(([document, page]) => ({ document, page }));
      const showNext = () =>
        stage.show(places[(places.map(sheetAt).indexOf(stage.sheet) + 1) % places.length]);
      return places.length ? linkRow(showNext, cells) : h("tr", cells);
    };
    const first =
      rules.length > SHOWN_RULES ? `The best ${SHOWN_RULES} of ${plural(rules.length, "rule")}` : "Rule";
    const heading = h(
      "tr",
      h("th", first),
      ["Support", "Confidence", "Broken on"].map((name) => h("th.number", name)),
    );
    return fill(this.#rules, rules.length > 0 && h("table", heading, rules.slice(0, SHOWN_RULES).map(row)));
  }
}
