// The kept symbols, and the count of them.

import { get, send } from "./api.js";
import { catchUp } from "./archive.js";
import { scopeQuery } from "./scope.js";

export const library = { symbols: [], totals: {} };

let writes = Promise.resolve();

/** Send a change after those before it, so that quick keystrokes are stored in order. */
export function write(method, path, options) {
  const written = writes.then(() => send(method, path, options));
  writes = written.catch(() => {});
  return written;
}

export async function loadSymbols() {
  await writes;
  library.symbols = await get("symbols");
}

/** The marks of every symbol, with all changes so far, even those made while it was being counted. */
export async function count(signal) {
  for (;;) {
    const before = writes;
    await before;
    const counted = await get("count", { query: scopeQuery(), signal });
    await catchUp(counted.marks);
    signal.throwIfAborted();
    if (writes !== before) continue;
    library.totals = counted.totals;
    return counted;
  }
}

export function unusedName() {
  const taken = new Set(library.symbols.map((symbol) => symbol.name));
  for (let number = taken.size + 1; ; number++) if (!taken.has(`Symbol ${number}`)) return `Symbol ${number}`;
}

/** counted, doubtful, accepted, rejected or added. */
export const stateOf = (mark, threshold) =>
  mark.decision ?? (mark.score >= threshold ? "counted" : "doubtful");
export const counts = ({ state }) => state !== "doubtful" && state !== "rejected";
