// Start the workbench, and pass keys and files to the view on show.

import { Unreachable } from "./api.js";
import { archive, loadArchive } from "./archive.js";
import { $, fill, h, screen, segments, toast } from "./dom.js";
import { library, loadSymbols } from "./library.js";
import { startScope } from "./scope.js";
import { stage } from "./stage.js";
import { CountsView } from "./views/counts.js";
import { CypherView } from "./views/cypher.js";
import { DiscoverView } from "./views/discover.js";
import { SearchView } from "./views/search.js";
import { SimilarView } from "./views/similar.js";
import { WordsView } from "./views/words.js";

const STAGE_KEYS = {
  " ": () => stage.holdPan(true),
  f: () => stage.viewer.fit(),
  PageUp: () => stage.step(-1),
  PageDown: () => stage.step(1),
};

function start() {
  const search = new SearchView();
  const review = (symbol) => {
    serve(search);
    search.open(symbol);
  };
  const views = [
    search,
    new CountsView(review),
    new DiscoverView(review),
    new WordsView(),
    new SimilarView(),
    new CypherView(),
  ];

  function serve(view) {
    const titles = Object.fromEntries(views.map(({ title }) => [title, title]));
    fill(
      $("views"),
      segments(titles, view.title, (title) => serve(views.find((each) => each.title === title))),
    );
    $("scoping").hidden = !view.onScope;
    stage.serve(view);
  }

  function take(event, [file]) {
    if (!file) return;
    event.preventDefault();
    if (!stage.view.onFile) serve(search);
    stage.view.onFile(file);
  }

  stage.start();
  startScope();
  addEventListener("scopechange", () => {
    library.totals = {};
    stage.refresh();
    stage.view.onScope?.();
  });
  serve(search);
  stage.show(archive.sheets[0]);
  addEventListener("dragover", (event) => event.preventDefault());
  addEventListener("drop", (event) => take(event, event.dataTransfer.files));
  addEventListener("paste", (event) => take(event, event.clipboardData.files));
  addEventListener("keydown", onKey);
  addEventListener("keyup", ({ key }) => key === " " && stage.holdPan(false));
}

function onKey(event) {
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const typing = event.target.closest("input:not([type=checkbox]), textarea, select, dialog");
  if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
  if (key === " " && !$("viewer").matches(":hover")) return; // it presses the focused button
  STAGE_KEYS[key]?.();
  if (key in STAGE_KEYS || stage.view.onKey?.(key)) event.preventDefault();
}

function showEmpty(reason) {
  const quoted = /^[\w.-]+$/.test(archive.name) ? archive.name : "NAME";
  screen(
    "No drawings yet",
    h("p", reason),
    h("p", "Add a folder of scans, PDF, DXF or SVG files from a terminal, and they appear here."),
    h("code", `inkgraph ingest FOLDER --archive ${quoted}`),
    h("button.primary", { onclick: () => location.reload() }, "Look again"),
  );
}

addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  if (event.reason.name !== "AbortError" && !(event.reason instanceof Unreachable))
    toast(event.reason.message);
});

try {
  await Promise.all([loadArchive(), loadSymbols()]);
  document.title = `${archive.name} · inkgraph`;
  fill($("archive-name"), archive.name);
  if (archive.sheets.length) start();
  else showEmpty(archive.problem ?? "The archive is empty.");
} catch (error) {
  if (!(error instanceof Unreachable)) throw error;
}
