// One symbol under review. It starts as a draft, and is kept once it is named or a hit is decided on.

import { latest, post } from "./api.js";
import { archive, boxOf, catchUp, isOn } from "./archive.js";
import { count, counts, library, loadSymbols, stateOf, unusedName, write } from "./library.js";
import { scope } from "./scope.js";

const FIRST_HITS = 12;
const SAME_OCCURRENCE = 0.4; // as in library/review.py
const searching = latest();
let newest = null; // an earlier review may still be saving, and must not cancel this one's search

export class Review {
  marks = [];
  lapsed = [];
  documents = scope.patterns; // that the marks are from
  busy = false;
  error = null;

  /** `onChange()` may return a promise, which a long search waits for. */
  constructor({ name = null, examples, unlike = [], threshold = archive.accepted }, onChange) {
    Object.assign(this, { name, examples, unlike, threshold, onChange });
    newest = this;
  }

  async search() {
    if (this !== newest) return;
    const signal = searching();
    Object.assign(this, { busy: true, error: null, documents: scope.patterns });
    this.onChange();
    try {
      await (this.name ? this.#countKept(signal) : this.#preview(signal));
    } catch (error) {
      if (signal.aborted) return;
      Object.assign(this, { marks: [], error: error.message });
    }
    this.busy = false;
    this.#changed();
  }

  /** Store the draft, or rename the symbol. */
  async keep(name) {
    const { name: before, examples, unlike, threshold } = this;
    this.name = name; // at once, for decisions may follow before the answer comes
    try {
      if (before) await write("PATCH", "symbols", { query: { name: before }, body: { name } });
      else await write("POST", "symbols", { body: { name, examples, unlike, threshold } });
    } catch (error) {
      this.name = before;
      throw error;
    }
    await loadSymbols();
    if (before) this.#changed();
    else this.search(); // it now competes with the other symbols
  }

  async remove() {
    await write("DELETE", "symbols", { query: { name: this.name } });
    await loadSymbols();
  }

  /** Change the examples, the counter-examples or the threshold. */
  async change(parts) {
    if (this.name) {
      await write("PATCH", "symbols", { query: { name: this.name }, body: parts });
      await loadSymbols();
    }
    Object.assign(this, library.symbols.find(({ name }) => name === this.name) ?? parts);
    if (parts.examples || parts.unlike) await this.search();
  }

  tryThreshold(threshold) {
    this.threshold = threshold;
    this.#changed();
  }

  async decide(mark, verdict) {
    if (mark.decision === "added") {
      if (verdict === "accepted") return;
      this.marks = this.marks.filter((other) => other !== mark);
      verdict = null;
    }
    mark.decision = verdict;
    const kept = this.name ?? this.keep(unusedName());
    const stored = write("PUT", "decisions", {
      query: { name: this.name },
      body: { ...boxOf(mark), verdict },
    });
    this.#changed();
    await Promise.all([kept, stored]).catch((error) => {
      this.search(); // so that nothing is shown as decided that is not
      throw error;
    });
  }

  /** Count a box that was drawn by hand, and return its mark. If a hit is there, that is accepted. */
  add(place) {
    const known = this.marks.find(
      (mark) => isOn(mark, place) && overlap(mark.box, place.box) >= SAME_OCCURRENCE,
    );
    const mark = known ?? { ...place, score: 1 };
    if (!known) this.marks.push(mark);
    this.decide(mark, known ? "accepted" : "added");
    return mark;
  }

  /** The best few come quickly, and are on screen before the search for all begins. */
  async #preview(signal) {
    for (const k of this.unlike.length ? [null] : [FIRST_HITS, null]) {
      const { examples, unlike, documents } = this;
      const found = await post("search", { examples, unlike, documents, k }, signal);
      await catchUp(found.results);
      this.examples = found.examples;
      this.unlike = found.unlike;
      this.marks = found.results.filter((hit) => hit.score >= archive.doubtful);
      if (k) await this.#changed();
    }
  }

  async #countKept(signal) {
    const { marks, lapsed } = await count(signal);
    this.marks = marks.filter((mark) => mark.query === this.name);
    this.lapsed = Object.hasOwn(lapsed, this.name) ? lapsed[this.name] : [];
  }

  #changed() {
    for (const mark of this.marks) mark.state = stateOf(mark, this.threshold);
    if (this.name && !this.busy) library.totals[this.name] = this.marks.filter(counts).length;
    return this.onChange();
  }
}

export function overlap(one, other) {
  const area = ([x0, y0, x1, y1]) => Math.max(x1 - x0, 0) * Math.max(y1 - y0, 0);
  const common = area(one.map((edge, index) => (index < 2 ? Math.max : Math.min)(edge, other[index])));
  return common / (area(one) + area(other) - common);
}
