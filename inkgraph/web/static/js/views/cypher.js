// Ask the graph. Rows make a table, and the nodes among them are drawn on their sheets.

import { latest, post } from "../api.js";
import { sheetWithId } from "../archive.js";
import { fill, h, linkRow, number, plural } from "../dom.js";
import { stage } from "../stage.js";

const EXAMPLES = {
  "Junctions on this sheet": `MATCH (:Page {archive: $archive, id: $page})-[:HAS_POINT]->(p)
WITH p, COUNT { (p)-[:LINE]-() } AS lines
WHERE lines >= 4
RETURN p, lines`,
  "Triangles on this sheet": `MATCH (:Page {archive: $archive, id: $page})-[:HAS_POINT]->(a),
  path = (a)-[:LINE]-(b)-[:LINE]-(c)-[:LINE]-(a)
WHERE a.row < b.row < c.row
RETURN path`,
  "Text that holds a digit": `MATCH (:Page {archive: $archive})-[:HAS_TEXT]->(t)
WHERE t.string =~ '.*[0-9].*'
RETURN t.string AS text, t LIMIT 200`,
  "The busiest sheets": `MATCH (d:Document {archive: $archive})-[:HAS_PAGE]->(p)
RETURN d.path AS document, p.number AS page, p.strokes AS strokes
ORDER BY strokes DESC LIMIT 20`,
  "Decisions on kept symbols": `MATCH (s:NamedSymbol {archive: $archive})-[:HAS_DECISION]->(d)
RETURN s.name AS symbol, d.verdict AS verdict, d
ORDER BY d.at DESC`,
};

export class CypherView {
  title = "Cypher";
  #figures = {};
  #running = latest();
  #text = h("textarea", {
    rows: 7,
    wrap: "off",
    spellcheck: false,
    ariaLabel: "Statement",
    value: Object.values(EXAMPLES)[0],
  });
  #status = h("span.quiet.grow");
  #answer = h(".scrolls.answer");

  constructor() {
    const options = Object.entries(EXAMPLES).map(([name, value]) => h("option", { value }, name));
    const examples = h("select", { ariaLabel: "Examples" }, options);
    examples.onchange = () => this.#run((this.#text.value = examples.value));
    this.#text.onkeydown = (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) this.#run(this.#text.value);
    };
    const run = h(
      "button.primary",
      { title: "Ctrl+Enter", onclick: () => this.#run(this.#text.value) },
      "Run",
    );
    const hint = h("p.quiet", "Read-only. ", h("code", "$page"), " is the id of the sheet on show.");
    this.panel = h(
      ".view",
      h(".part.stack", examples, this.#text, hint, h(".row", this.#status, run)),
      this.#answer,
    );
  }

  figure(sheet) {
    return this.#figures[sheet.id];
  }

  async #run(statement) {
    const signal = this.#running();
    fill(this.#status, h("span.busy", "Running…"));
    try {
      this.#show(await post("cypher", { statement, parameters: { page: stage.sheet.id } }, signal));
    } catch (error) {
      if (signal.aborted) return;
      this.#figures = {};
      fill(this.#status);
      fill(this.#answer, h(".part", h("p.notice", h("code", error.message))));
    }
    stage.refresh();
  }

  #show({ columns, rows, complete, pages, figures }) {
    this.#figures = figures;
    const sheets = pages.map((id) => id && sheetWithId(id));
    const row = (cells, index) => {
      const parts = cells.map((cell) => h("td", cell));
      return sheets[index] ? linkRow(() => stage.show(sheets[index]), parts) : h("tr", parts);
    };
    fill(this.#status, complete ? plural(rows.length, "row") : `Only the first ${number(rows.length)} rows`);
    fill(
      this.#answer,
      h(
        "table",
        h(
          "tr",
          columns.map((name) => h("th", name)),
        ),
        rows.map(row),
      ),
    );
    if (!this.figure(stage.sheet) && sheets.some(Boolean)) stage.show(sheets.find(Boolean));
  }
}
