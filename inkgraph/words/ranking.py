"""Rank an index's words by their likeness to the examples of one word."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from inkgraph.graphs import Floats
from inkgraph.sheet import Box, area, common_area
from inkgraph.words.description import Description
from inkgraph.words.distance import distances

CANDIDATES = 300  # that each example is compared with, at least
ACCEPTED = 0.76
DOUBT = 0.06  # what a doubtful segmentation adds to the distance, at most
OVERLAP = 0.5  # of the smaller box: two readings that share more are the same ink

HEAD = 14  # the best words, which are also compared with each other
KINSHIP = 0.05  # the distance over which a neighbour's influence falls
CROWDING = 0.2


@dataclass(frozen=True)
class Probe:
    """An example as it is searched for."""

    vector: Floats
    description: Description
    width: float  # in its source's units


@dataclass(frozen=True)
class Candidate:
    page_id: int
    row: int
    name: str | None
    box: Box
    doubt: float
    description: Description


@dataclass(frozen=True)
class Match:
    word: Candidate
    probe: Probe  # the nearest
    distance: float

    @property
    def score(self) -> float:
        return round(max(1 - self.distance, 0.0), 4)


class WordIndex(Protocol):
    def nearest(self, vector: Floats, count: int) -> list[str]:
        """The keys of the words with the nearest vectors, in that order. Fewer if there are no more."""

    def candidates(self, keys: Sequence[str]) -> dict[str, Candidate]:
        """The words that have these keys."""


def rank(probes: Sequence[Probe], index: WordIndex, k: int | None) -> tuple[list[Match], bool]:
    """The matches, best first, and whether the lookups went far enough to find all the accepted ones.

    There are at least `k` if the index has so many. Without `k`, the lookups do go far enough.
    """
    comparisons = _Comparisons(index)
    counts = [max(CANDIDATES, 2 * (k or 0))] + [CANDIDATES] * (len(probes) - 1)
    while True:
        unfinished = [comparisons.extend(*lookup) for lookup in zip(probes, counts, strict=True)]
        matches = _apart(comparisons.best())
        if k is None and any(unfinished):
            counts = [count * (2 if more else 1) for count, more in zip(counts, unfinished, strict=True)]
        elif k and len(matches) < k and len(comparisons.words) >= counts[0]:
            counts[0] *= 2
        else:
            return _reranked(matches), not any(unfinished)


class _Comparisons:
    """The words that were looked up, and how far each is from the examples that found it."""

    def __init__(self, index: WordIndex) -> None:
        self._index = index
        self.words: dict[str, Candidate] = {}
        self._matches: dict[tuple[int, str], Match] = {}

    def extend(self, probe: Probe, count: int) -> bool:
        """Compare an example with its nearest words. Returns whether the last ones promise more."""
        keys = self._index.nearest(probe.vector, count)
        self.words |= self._index.candidates([key for key in keys if key not in self.words])
        new = {key: self.words[key] for key in keys if (id(probe), key) not in self._matches}
        found = distances(probe.description, [word.description for word in new.values()])
        for (key, word), distance in zip(new.items(), found.tolist(), strict=True):
            self._matches[id(probe), key] = Match(word, probe, distance + DOUBT * word.doubt)
        last = keys[count * 3 // 4 :] if len(keys) == count else []
        return any(self._matches[id(probe), key].score >= ACCEPTED for key in last)

    def best(self) -> list[Match]:
        """Each word with its nearest example, in order."""
        ordered = _sorted(list(self._matches.values()))
        return _sorted(list({id(match.word): match for match in reversed(ordered)}.values()))


def _sorted(matches: list[Match]) -> list[Match]:
    return sorted(matches, key=lambda match: (match.distance, match.word.page_id, match.word.row))


def _apart(matches: list[Match]) -> list[Match]:
    """Of several readings of the same ink, keep the best. Words without doubt share no ink."""
    kept: list[Match] = []
    taken: dict[tuple[int, bool], list[Box]] = {}
    for match in matches:
        word = match.word
        sure, doubtful = (taken.setdefault((word.page_id, kind), []) for kind in (True, False))
        if not any(_overlap(word.box, box) for box in (sure + doubtful if word.doubt else doubtful)):
            (doubtful if word.doubt else sure).append(word.box)
            kept.append(match)
    return kept


def _overlap(a: Box, b: Box) -> bool:
    return common_area(a, b) > OVERLAP * min(area(a), area(b))


def _reranked(matches: list[Match]) -> list[Match]:
    """Let the best words speak for each other.

    Each moves towards the distances of those that it resembles. One in a crowd of its own kind, which is
    much tighter than its likeness to the example, is probably another word, and falls back.
    """
    if len(matches) < HEAD:
        return matches
    head = matches[:HEAD]
    own = np.array([match.distance for match in head])
    between = _pairwise([match.word.description for match in head])
    say = np.exp(-(between + np.diag(own)) / KINSHIP)
    room = np.sort(between, axis=1)[:, 1:4].mean(axis=1) + 0.01
    revised = (own + say @ own / say.sum(axis=1)) / 2 * (room.mean() / room).clip(max=2) ** CROWDING
    moved = [
        replace(match, distance=distance) for match, distance in zip(head, revised.tolist(), strict=True)
    ]
    return _sorted(moved + matches[HEAD:])


def _pairwise(words: list[Description]) -> NDArray[np.float64]:
    lower = np.zeros((len(words), len(words)))
    for row in range(1, len(words)):
        lower[row, :row] = distances(words[row], words[:row])
    return lower + lower.T
