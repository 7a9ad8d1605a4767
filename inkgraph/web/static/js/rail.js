// The column of sheets, each with the number of marks that count on it.

import { archive, sheetAt, sheetLabel } from "./archive.js";
import { $, fill, h, plural } from "./dom.js";
import { counts } from "./library.js";
import { inScope } from "./scope.js";
import { thumbnail } from "./thumbnails.js";

const BATCH = 60; // sheets are added as the column is scrolled, for an archive may have 10,000

export class Rail {
  #buttons = new Map();
  #counts = new Map();
  #current = null;
  #limit = BATCH;

  constructor(open) {
    this.open = open;
    $("sheet-filter").oninput = () => {
      this.#limit = BATCH;
      this.#list();
    };
    $("sheets").onscroll = ({ target }) => {
      if (target.scrollTop + 2 * target.clientHeight < target.scrollHeight) return;
      this.#limit += BATCH;
      this.#list();
    };
    this.reload();
  }

  reload() {
    $("sheet-filter").placeholder = `Filter ${plural(archive.sheets.length, "sheet")}`;
    this.#buttons.clear();
    this.#list();
  }

  update(current, marks) {
    const moved = current !== this.#current;
    this.#current = current;
    this.#counts = Map.groupBy(marks.filter(counts), sheetAt);
    for (const [sheet, button] of this.#buttons) this.#decorate(sheet, button);
    if (moved) this.#buttons.get(current)?.scrollIntoView({ block: "nearest" });
  }

  #list() {
    const wanted = $("sheet-filter").value.toLowerCase();
    const sheets = archive.sheets.filter((sheet) =>
      `${sheet.document} ${sheet.name}`.toLowerCase().includes(wanted),
    );
    fill(
      $("sheets"),
      sheets.slice(0, this.#limit).map((sheet) => this.#buttons.get(sheet) ?? this.#button(sheet)),
    );
  }

  #button(sheet) {
    const button = h(
      "button.sheet",
      { title: sheet.document, onclick: () => this.open(sheet) },
      thumbnail(sheet),
      sheetLabel(sheet),
      h("span.badge"),
    );
    this.#buttons.set(sheet, button);
    this.#decorate(sheet, button);
    return button;
  }

  #decorate(sheet, button) {
    button.ariaCurrent = sheet === this.#current;
    button.classList.toggle("outside", !inScope(sheet));
    button.lastChild.textContent = this.#counts.get(sheet)?.length ?? "";
  }
}
