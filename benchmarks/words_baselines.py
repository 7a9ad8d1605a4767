"""The two experiments of Stauffer, Fischer and Riesen (2016), on the letters that words_data.py reads.

`dtw` spots keywords by dynamic time warping. `classes` names words by their nearest neighbour under the
bipartite edit distance, with each of the six stored graphs.
"""

import argparse
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

import cv2
import networkx as nx
import numpy as np
from numpy.typing import NDArray
from words_data import TrueWord, average_precision, read_folds, read_words

from inkgraph import Archive
from inkgraph.graphs import Floats
from inkgraph.jit import jit
from inkgraph.matching.edit_distance import PlaneCosts, bipartite
from inkgraph.sheet import Sheet
from inkgraph.words.frame import frame
from inkgraph.words.graphs import GRAPHS
from inkgraph.words.ink import handwriting, whole

BAND = 0.15  # Sakoe and Chiba's, as a share of a word's length
CLASSES, TRAIN, VALID, TEST = 30, slice(3), slice(3, 5), slice(5, 10)
COSTS = [PlaneCosts(0.5, edge, alpha) for edge in (0.02, 0.2) for alpha in (0.5, 0.85)]


def column_features(picture: NDArray[np.uint8]) -> Floats:
    """Marti and Bunke's nine features of every second column, each standardised over the word."""
    word = whole(handwriting(Sheet(picture)).tones, "a word")
    ink = frame(word.tones).ink if word else np.ones((1, 1), np.uint8)
    left, _, width, _ = cv2.boundingRect(ink)
    ink = ink[:, left : left + width : 2].astype(np.float32)
    rows, mass = np.arange(len(ink)), ink.sum(axis=0)
    inked = np.flatnonzero(mass)

    def bridged(values: NDArray[np.number]) -> NDArray[np.float64]:
        return np.interp(np.arange(len(mass)), inked, values[inked])

    centre, moment = (bridged(rows**power @ ink / mass.clip(1)) for power in (1, 2))
    top, bottom = bridged(ink.argmax(axis=0)), bridged(len(ink) - ink[::-1].argmax(axis=0))
    slopes = [np.diff(contour, prepend=contour[0]) for contour in (top, bottom)]
    crossings = np.abs(np.diff(ink, axis=0)).sum(axis=0)
    features = np.column_stack([mass, centre, moment, top, bottom, *slopes, crossings, mass / (bottom - top)])
    return ((features - features.mean(axis=0)) / (features.std(axis=0) + 1e-6)).astype(np.float32)


@jit
def warp(first: Floats, second: Floats) -> float:
    n, m = len(first), len(second)
    total = np.full((n + 1, m + 1), 1e9, np.float32)
    total[0, 0] = 0
    for i in range(n):
        for j in range(max(0, int((i / n - BAND) * m)), min(m, int(((i + 1) / n + BAND) * m) + 1)):
            cost = 0.0
            for k in range(first.shape[1]):
                cost += (first[i, k] - second[j, k]) ** 2
            total[i + 1, j + 1] = np.sqrt(cost) + min(total[i, j], total[i, j + 1], total[i + 1, j])
    return total[n, m] / (n + m)


def dtw(folder: Path, words: Mapping[str, TrueWord]) -> None:
    features = {id: column_features(word.picture) for id, word in words.items()}
    maps = []
    for fold in read_folds(folder):
        precisions = []
        for keyword, examples in fold.examples.items():
            ranked = sorted(fold.test, key=lambda id: min(warp(features[e], features[id]) for e in examples))
            correct = [words[id].text == keyword for id in ranked]
            precisions.append(average_precision(correct, sum(correct)))
        maps.append(np.mean(precisions))
    print(f"DTW, four folds: mAP {np.mean(maps):.3f} ({', '.join(f'{value:.3f}' for value in maps)})")


def word_classes(words: Mapping[str, TrueWord]) -> list[list[str]]:
    """The instances of the commonest words of five letters or more, shuffled."""
    instances = defaultdict(list)
    for id, word in words.items():
        if word.text.count("-") >= 4 and "_" not in word.text:
            instances[word.text].append(id)
    rng = np.random.default_rng(0)
    return [rng.permutation(ids).tolist() for ids in sorted(instances.values(), key=len)[-CLASSES:]]


def accuracy(classes: Sequence[Sequence[nx.Graph]], part: slice, costs: PlaneCosts) -> float:
    known = [(label, graph) for label, graphs in enumerate(classes) for graph in graphs[TRAIN]]
    right = [
        min(known, key=lambda other: bipartite(graph, other[1], costs).distance)[0] == label
        for label, graphs in enumerate(classes)
        for graph in graphs[part]
    ]
    return float(np.mean(right))


def classify(folder: Path, words: Mapping[str, TrueWord]) -> None:
    chosen = word_classes(words)
    print(f"{sum(len(ids[TEST]) for ids in chosen)} test words")
    with Archive("words-outlined") as archive:
        archive.ingest(folder / "pages", kind="handwriting", regions=folder / "words")
        for kind in GRAPHS:
            pages = (archive.word_graphs(each.path, kind=kind, scaled=True) for each in archive.documents())
            graphs = {graph.name: graph for page in pages for graph in page}
            classes = [[graphs[id] for id in ids[: TEST.stop]] for ids in chosen]
            costs = max(COSTS, key=lambda costs: accuracy(classes, VALID, costs))
            nodes, edges = np.median([(len(g), g.size()) for each in classes for g in each], axis=0)
            found = accuracy(classes, TEST, costs)
            print(f"{kind}: accuracy {found:.3f}, {nodes:.0f} nodes, {edges:.0f} edges, {costs}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("experiment", choices=("dtw", "classes"))
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    (dtw if arguments.experiment == "dtw" else classify)(arguments.folder, read_words(arguments.folder))


if __name__ == "__main__":
    main()
