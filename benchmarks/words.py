"""Measure keyword spotting through the store, on the George Washington letters (see words_data.py)."""

import argparse
import time
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from words_data import Fold, TrueWord, average_precision, read_folds, read_words

from inkgraph import Archive, Hit
from inkgraph.sheet import overlap

K = 200
SINGLE_QUERIES = 300


def claims(hits: Iterable[Hit], wanted: dict[str, TrueWord]) -> list[str | None]:
    """The word that each hit finds, if any: by its outline's id, or else at IoU 0.5. Each is found once."""
    left, found = dict(wanted), []
    for hit in hits:
        on_page = (id for id, word in left.items() if word.page == Path(hit.document).stem)
        id = hit.tag or next((id for id in on_page if overlap(hit.box, left[id].box) >= 0.5), "")
        found.append(id if left.pop(id, None) else None)
    return found


def fold_map(archive: Archive, words: dict[str, TrueWord], fold: Fold) -> float:
    pages = sorted({f"{words[id].page}.jpg" for id in fold.test})
    precisions = []
    for keyword, examples in fold.examples.items():
        hits = archive.words({keyword: [words[id].picture for id in examples]}, k=K, documents=pages).hits
        wanted = {id: words[id] for id in fold.test if words[id].text == keyword}
        precisions.append(average_precision([id is not None for id in claims(hits, wanted)], len(wanted)))
    return float(np.mean(precisions))


def single_examples(archive: Archive, words: dict[str, TrueWord]) -> str:
    """One example each of words of three letters or more, against every page. The example is not counted."""
    counts = Counter(word.text for word in words.values())
    first = {word.text: id for id, word in reversed(words.items()) if counts[word.text] > 1}
    ids = sorted(id for text, id in first.items() if text.count("-") >= 2 and "_" not in text)
    precisions, seconds, accepted = [], [], Counter[str]()
    for id in np.random.default_rng(0).permutation(ids)[:SINGLE_QUERIES]:
        wanted = {other: word for other, word in words.items() if word.text == words[id].text}
        start = time.perf_counter()
        hits = archive.words(words[id].picture, k=100).hits
        seconds.append(time.perf_counter() - start)
        others = [(hit, found) for hit, found in zip(hits, claims(hits, wanted), strict=True) if found != id]
        precisions.append(average_precision([found is not None for _, found in others], len(wanted) - 1))
        accepted.update("right" if found else "wrong" for hit, found in others if hit.accepted)
        accepted["all"] += len(wanted) - 1
    median, slow = 1000 * np.percentile(seconds[1:], (50, 95))
    right, wrong, every = (accepted[key] for key in ("right", "wrong", "all"))
    return (
        f"mAP {np.mean(precisions):.3f} over {len(precisions)}; median {median:.0f} ms, 95% {slow:.0f} ms;"
        f" accepted hits: precision {right / (right + wrong):.2f}, recall {right / every:.2f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--segment", action="store_true", help="find the words without their outlines")
    arguments = parser.parse_args()
    folder, words = arguments.folder, read_words(arguments.folder)
    with Archive("words-segmented" if arguments.segment else "words-outlined") as archive:
        start, regions = time.perf_counter(), None if arguments.segment else folder / "words"
        report = archive.ingest(folder / "pages", kind="handwriting", regions=regions)
        print(
            f"Ingested {len(report.paths('added'))} pages in {time.perf_counter() - start:.0f} s", flush=True
        )
        print(f"One example, all pages: {single_examples(archive, words)}", flush=True)
        maps = [fold_map(archive, words, fold) for fold in read_folds(folder)]
        print(f"Four folds: mAP {np.mean(maps):.3f} ({', '.join(f'{value:.3f}' for value in maps)})")


if __name__ == "__main__":
    main()
