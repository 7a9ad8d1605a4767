// The totals of all kept symbols, by symbol and by sheet, and their exports.

import { latest, pictureUrl, send } from "../api.js";
import { archive, sheetAt } from "../archive.js";
import { invitation } from "../asking.js";
import { fill, h, linkRow, number } from "../dom.js";
import { count, counts, library, loadSymbols, stateOf } from "../library.js";
import { scopeQuery } from "../scope.js";
import { stage } from "../stage.js";

const EXPORTS = { csv: "CSV", json: "JSON", pdf: "Marked-up PDF", html: "HTML report" };

export class CountsView {
  title = "Counts";
  panel = h(".view");
  #marks = [];
  #counting = latest();

  /** `review(symbol)` opens a symbol in the search view. */
  constructor(review) {
    this.review = review;
  }

  async enter() {
    const signal = this.#counting();
    fill(this.panel, h("p.part.quiet.busy", "Counting…"));
    await loadSymbols();
    const { marks } = await count(signal);
    const symbols = new Map(library.symbols.map((symbol) => [symbol.name, symbol]));
    this.#marks = marks
      .filter(({ decision }) => decision !== "rejected")
      .map((mark) => {
        const { threshold, colour } = symbols.get(mark.query);
        return { ...mark, state: stateOf(mark, threshold), colour };
      });
    this.#render();
    stage.refresh();
  }

  onScope() {
    this.enter();
  }

  marks() {
    return this.#marks;
  }

  #render() {
    if (!library.symbols.length) {
      return fill(
        this.panel,
        invitation("Nothing to count yet", "Search for a symbol and keep it. Its totals appear here."),
      );
    }
    const buttons = Object.entries(EXPORTS).map(([format, label]) =>
      h("button", { onclick: ({ target }) => download(format, target) }, label),
    );
    fill(
      this.panel,
      h(".part.stack", h("h3", "Export"), h(".row.wrap", buttons)),
      h(".scrolls", h(".part", this.#bySymbol()), h(".part", this.#bySheet())),
    );
  }

  #bySymbol() {
    const marks = Map.groupBy(this.#marks, ({ query }) => query);
    const row = (symbol) => {
      const picture = h("img", { src: pictureUrl(symbol.examples[0]), alt: "" });
      const name = h(".row", picture, h("span", swatch(symbol), symbol.name));
      return linkRow(() => this.review(symbol), h("td", name), tally(marks.get(symbol.name)));
    };
    return h("table", heading("Symbol"), library.symbols.map(row));
  }

  #bySheet() {
    const bySheet = Map.groupBy(this.#marks, sheetAt);
    const rows = archive.sheets.flatMap((sheet) =>
      [...Map.groupBy(bySheet.get(sheet) ?? [], ({ query }) => query)].map(([name, marks], index) =>
        linkRow(
          () => stage.show(sheet),
          h("td", index ? "" : sheet.name),
          h("td", swatch(marks[0]), name),
          tally(marks),
        ),
      ),
    );
    return h("table", heading("Sheet", "Symbol"), rows);
  }
}

const swatch = ({ colour }) => h("span.swatch", { style: `background: ${colour}` });
const heading = (...names) =>
  h(
    "tr",
    names.map((name) => h("th", name)),
    h("th.number", "Count"),
    h("th.number", "Doubtful"),
  );

function tally(marks = []) {
  const counted = marks.filter(counts).length;
  return [h("td.number", h("b", number(counted))), h("td.number.quiet", number(marks.length - counted))];
}

async function download(format, button) {
  Object.assign(button, { disabled: true, className: "busy" });
  try {
    const query = [["format", format], ...scopeQuery()];
    const href = URL.createObjectURL(await (await send("GET", "export", { query })).blob());
    h("a", { href, download: `${archive.name}.${format}` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  } finally {
    Object.assign(button, { disabled: false, className: "" });
  }
}
