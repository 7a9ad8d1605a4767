// The archive's sheets. A *place* is anything with a `document` and a `page`.

import { get } from "./api.js";
import { h } from "./dom.js";

export const archive = { name: "", sheets: [], accepted: 0, doubtful: 0 };

const byPlace = new Map();
const keyOf = (place) => `${place.page} ${place.document}`;

export async function loadArchive() {
  const { documents, ...rest } = await get("archive");
  const sheets = documents.flatMap(({ path, digest, page_ids }) =>
    page_ids.map((id, index) => {
      const [file, suffix] = [path.split(/[\\/]/).at(-1), page_ids.length > 1 ? ` · ${index + 1}` : ""];
      const name = file + suffix;
      return { id, name, file, suffix, document: path, page: index + 1, version: digest.slice(0, 12) };
    }),
  );
  const { compare } = new Intl.Collator("en", { numeric: true });
  sheets.sort((one, other) => compare(one.document, other.document));
  Object.assign(archive, rest, { sheets });
  byPlace.clear();
  for (const sheet of sheets) byPlace.set(keyOf(sheet), sheet);
}

/** Results may name sheets that were ingested or revised after the page was opened. */
export async function catchUp(hits) {
  if (hits.every((hit) => sheetAt(hit)?.id === hit.page_id)) return;
  await loadArchive();
  dispatchEvent(new Event("archivechange"));
}

export const sheetAt = (place) => byPlace.get(keyOf(place));
export const sheetWithId = (id) => archive.sheets.find((sheet) => sheet.id === id);
export const isOn = (place, sheet) => place.page === sheet?.page && place.document === sheet.document;
export const boxOf = ({ document, page, box }) => ({ document, page, box });

/** A name that loses the end of the file's, and never the page number, where there is no room. */
export const sheetLabel = ({ file, suffix }) => h(".sheet-label", h("span.clipped", file), suffix);

export function pageUrl(sheet, path, query = {}) {
  return `api/pages/${sheet.id}/${path}?${new URLSearchParams({ ...query, v: sheet.version })}`;
}

export function cropUrl(hit, example) {
  const {
    box: [x0, y0, x1, y1],
    angle = 0,
    mirrored = false,
  } = hit;
  return pageUrl(sheetAt(hit), "crop", { x0, y0, x1, y1, angle, mirrored, example: example?.key ?? "" });
}
