// The files that searches, counts and exports are limited to.

import { get, latest } from "./api.js";
import { archive } from "./archive.js";
import { $, fill, h, plural } from "./dom.js";

const MOST_SUGGESTIONS = 1000;

/** `patterns` are as for `--document`, and `files` are the paths that they pick out. None means all. */
export const scope = { patterns: [], files: null };

export const inScope = (sheet) => scope.files?.has(sheet.document) ?? true;
export const scopeQuery = () => scope.patterns.map((pattern) => ["document", pattern]);

export function startScope() {
  const input = $("scope");
  const asking = latest();
  input.onfocus = () => fill($("scopes"), suggestions());
  input.onchange = async () => {
    const [document, signal] = [input.value.trim(), asking()];
    try {
      const files = document && (await get("documents", { query: { document }, signal }));
      Object.assign(scope, { patterns: files ? [document] : [], files: files ? new Set(files) : null });
    } catch (error) {
      if (error.name !== "AbortError") input.value = scope.patterns[0] ?? "";
      throw error;
    }
    input.blur(); // so that keys review the hits again
    fill($("scope-size"), scope.files && plural(scope.files.size, "file"));
    dispatchEvent(new Event("scopechange"));
  };
}

/** Folders and then files, each by the end of its path that follows the folder that holds them all. */
function suggestions() {
  const paths = [...new Set(archive.sheets.map(({ document }) => document))];
  const folderOf = (path) => path.replace(/[^\\/]+[\\/]?$/, "");
  let root = folderOf(paths[0]);
  while (root !== folderOf(root) && !paths.every((path) => path.startsWith(root))) root = folderOf(root);
  const files = paths.map((path) => path.slice(root.length));
  const folders = new Set(files.map(folderOf).filter(Boolean));
  const patterns = [...[...folders].map((folder) => `${folder.replace(/[[*?]/g, "[$&]")}*`), ...files];
  return patterns.slice(0, MOST_SUGGESTIONS).map((value) => h("option", { value }));
}
