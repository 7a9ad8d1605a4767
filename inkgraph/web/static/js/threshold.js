// The score from which hits count: a slider under a histogram of the scores.

import { archive } from "./archive.js";
import { fill, h } from "./dom.js";

const STEP = 0.01;

export class Threshold {
  #bars = h(".histogram");
  #label = h("span");

  /** `onMove(score)` is called during a drag, and `onSet(score)` at its end. */
  constructor(onMove, onSet) {
    const range = {
      type: "range",
      min: archive.doubtful,
      max: 1,
      step: STEP,
      ariaLabel: "Least score that counts",
    };
    this.slider = h("input", range);
    this.slider.oninput = () => onMove(this.slider.valueAsNumber);
    this.slider.onchange = () => onSet(this.slider.valueAsNumber);
    this.slider.onpointerup = () => this.slider.blur(); // gives the arrow keys back to the gallery
    const ends = h(
      ".row",
      h("span", `${archive.doubtful.toFixed(2)} doubtful`),
      this.#label,
      h("span", "sure 1.00"),
    );
    this.element = h(".stack.threshold", this.#bars, this.slider, ends);
  }

  show(scores, threshold) {
    const binOf = (score) => Math.floor((score - archive.doubtful) / STEP + 1e-6);
    const bins = Array(binOf(1)).fill(0);
    for (const score of scores) bins[Math.min(Math.max(binOf(score), 0), bins.length - 1)] += 1;
    const tallest = Math.max(...bins, 1);
    const bars = bins.map((count, bin) => {
      // By the square root, a lone doubtful hit still shows beside a thousand sure ones.
      const style = `height: ${count && Math.max(100 * Math.sqrt(count / tallest), 8)}%`;
      return h(bin >= binOf(threshold) ? "i.counts" : "i", { style, title: `${count}` });
    });
    fill(this.#bars, bars);
    fill(this.#label, "Counted from ", h("b", threshold.toFixed(2)));
    this.slider.value = threshold;
  }
}
