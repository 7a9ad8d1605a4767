"""Hits and true boxes in; precision, recall, F and average precision out."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import accumulate
from pathlib import PurePath, PureWindowsPath

from inkgraph.errors import InputError
from inkgraph.filenames import composed
from inkgraph.sheet import Box, overlap
from inkgraph.types.hits import Hit

IOU = 0.5
"""The intersection over union at which a hit finds a true box."""


@dataclass(frozen=True)
class Truth:
    """One true occurrence. `document` is a path or the end of one, with or without the file's ending."""

    label: str
    document: str
    page: int
    box: Box


@dataclass(frozen=True)
class Ranking:
    """A list of hits, best first, of which each was right or wrong."""

    true: int  # how many there were to find
    scores: tuple[float, ...]
    right: tuple[bool, ...]

    @property
    def returned(self) -> int:
        return len(self.right)

    @property
    def found(self) -> int:
        return sum(self.right)

    @property
    def precision(self) -> float:
        return self.found / max(self.returned, 1)

    @property
    def recall(self) -> float:
        return self.found / max(self.true, 1)

    @property
    def f1(self) -> float:
        return 2 * self.found / max(self.returned + self.true, 1)

    @property
    def ap(self) -> float:
        """Average precision, not interpolated. A symbol that was missed counts as zero."""
        ranks = [rank for rank, right in enumerate(self.right, 1) if right]
        return sum(found / rank for found, rank in enumerate(ranks, 1)) / max(self.true, 1)

    def counts(self) -> list[tuple[int, int]]:
        """How many hits are right and how many wrong, down to each rank."""
        return [(found, rank - found) for rank, found in enumerate(accumulate(map(int, self.right)), 1)]


@dataclass(frozen=True)
class Evaluation:
    """The ranking of each symbol, and how long its search took."""

    symbols: Mapping[str, Ranking]
    seconds: Mapping[str, float] = field(default_factory=dict)
    complete: bool = True

    @property
    def overall(self) -> Ranking:
        """All the hits in one list."""
        rows = [row for each in self.symbols.values() for row in zip(each.scores, each.right, strict=True)]
        rows.sort(key=lambda row: -row[0])
        true = sum(each.true for each in self.symbols.values())
        return Ranking(true, tuple(row[0] for row in rows), tuple(row[1] for row in rows))

    @property
    def map(self) -> float:
        """The mean AP of the symbols that have a true box."""
        aps = [each.ap for each in self.symbols.values() if each.true]
        return sum(aps) / max(len(aps), 1)


def score(hits: Iterable[Hit], truth: Iterable[Truth], iou: float = IOU) -> Evaluation:
    """Judge each query's hits, best first, against the true boxes of its name. A box is found only once."""
    ranked = sorted(hits, key=lambda hit: -hit.score)
    by_label: dict[str, tuple[list[Hit], list[Truth]]] = defaultdict(lambda: ([], []))
    for hit in ranked:
        by_label[hit.query][0].append(hit)
    for row in located(truth, {hit.document for hit in ranked}, set(by_label)):
        by_label[row.label][1].append(row)
    return Evaluation({label: _judge(*by_label[label], iou) for label in sorted(by_label)})


def located(truth: Iterable[Truth], documents: Iterable[str], labels: Iterable[str] = ()) -> list[Truth]:
    """The truth with its documents and labels spelt as these are. Those not among them stay as they are."""
    resolve, spelt = Names(documents), {composed(label): label for label in labels}
    return [
        replace(
            row,
            document=resolve(row.document) or row.document,
            label=spelt.get(composed(row.label), row.label),
        )
        for row in truth
    ]


class Names:
    """Finds the document that a truth file means, which may have been written on another machine."""

    def __init__(self, documents: Iterable[str]) -> None:
        self._endings: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for document in sorted(documents):
            path = PurePath(composed(document))
            for parts in {PureWindowsPath(each).parts for each in (path, path.with_suffix(""))}:
                for start in range(len(parts)):
                    self._endings[parts[start:]].append(document)

    def __call__(self, name: str) -> str | None:
        """The document whose path has the longest ending in common with the name."""
        parts = PureWindowsPath(composed(name)).parts
        for start in range(len(parts)):
            match self._endings.get(parts[start:]):
                case [document]:
                    return document
                case [one, other, *_]:
                    raise InputError(name, f"the truth may mean {one} or {other}; give more of its path")
        return None


def _judge(hits: list[Hit], truth: list[Truth], iou: float) -> Ranking:
    unfound: dict[tuple[str, int], list[Box]] = defaultdict(list)
    for row in truth:
        unfound[row.document, row.page].append(row.box)
    right = []
    for hit in hits:
        boxes = unfound[hit.document, hit.page]
        overlaps = [overlap(box, hit.box) for box in boxes]
        right.append(bool(boxes) and max(overlaps) >= iou)
        if right[-1]:
            del boxes[overlaps.index(max(overlaps))]
    return Ranking(len(truth), tuple(hit.score for hit in hits), tuple(right))
