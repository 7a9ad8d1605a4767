// Box a handwritten word, and see where else it is written.

import { latest, pictureUrl, post, upload } from "../api.js";
import { catchUp, cropUrl } from "../archive.js";
import { fileButton, invitation, nothing } from "../asking.js";
import { fill, h, plural } from "../dom.js";
import { Gallery } from "../gallery.js";
import { scope } from "../scope.js";
import { stage } from "../stage.js";

const FIRST_WORDS = 60;

export class WordsView {
  title = "Words";
  tools = { ask: "Box a word" };
  #searching = latest();
  #asked = null;
  #head = h(".part.row");
  #gallery = new Gallery({ pictureOf: (hit) => cropUrl({ ...hit, angle: 0 }), wide: true });
  panel = h(
    ".view",
    invitation(
      "Drag a box around a handwritten word",
      "It is looked for in the documents that were ingested as handwriting.",
      fileButton("Choose a picture…", (file) => this.onFile(file)),
    ),
  );

  marks = () => this.#gallery.marks();
  onBox = (place) => this.#search(place, FIRST_WORDS);
  onFile = async (file) => this.#search(await upload(file), FIRST_WORDS);
  onPick = ({ hit }) => this.#gallery.select(hit, false);
  onKey = (key) => this.#gallery.onKey(key);
  onScope = () => this.enter();

  enter() {
    const asked = this.#asked;
    if (asked && asked.documents !== scope.patterns) this.#search(asked.example, asked.k);
  }

  async #search(example, k) {
    const signal = this.#searching();
    this.#asked = { example, k, documents: scope.patterns };
    fill(this.panel, fill(this.#head, h("p.quiet.busy", "Searching…")), this.#gallery.element);
    this.#gallery.reset();
    try {
      const { examples, results, complete } = await post("words", this.#asked, signal);
      await catchUp(results);
      const hits = results.map((hit) => ({ ...hit, state: hit.accepted ? "counted" : "doubtful" }));
      const likely = hits.filter((hit) => hit.accepted).length;
      fill(
        this.#head,
        h("img.example", { src: pictureUrl(examples[0]), alt: "The example" }),
        h(
          "p.grow",
          `The best ${plural(hits.length, "word")}, ${likely} of them likely.`,
          !complete && " There may be more.",
        ),
        hits.length === k && h("button", { onclick: () => this.#search(example, 3 * k) }, "Show more"),
      );
      this.#gallery.show(hits, nothing("No match"));
    } catch (error) {
      if (signal.aborted) return;
      fill(this.#head);
      this.#gallery.show([], nothing("That cannot be searched for", error.message));
    }
    stage.refresh();
  }
}
