"""Look up a pattern's keys in the index: all of them, or those that tell the most for their cost."""

from itertools import pairwise

import numpy as np

from inkgraph.matching.candidates import Candidates, Proposals, elect, joined, propose, shortlist
from inkgraph.matching.pattern import Pattern
from inkgraph.types.index import Index

POSTINGS_AT_ONCE, PROPOSALS_AT_ONCE = 400_000, 500_000


class Lookup:
    """The postings read so far for one pattern. Keys that are telling and rare come first."""

    def __init__(self, index: Index, pattern: Pattern) -> None:
        self._index, self._pattern = index, pattern
        keys, probe = np.unique(pattern.probes.keys, return_inverse=True)
        counted = index.counts(keys.tolist())
        counts = np.array([counted.get(key, 0) for key in keys.tolist()], np.int64)
        odds = np.bincount(probe, pattern.probes.odds, len(keys))
        order = np.argsort(-odds / np.sqrt(counts + 1), kind="stable")
        order = order[counts[order] > 0]
        self._keys, self._spent = keys[order], np.cumsum(counts[order])
        self._read = 0
        self._parts: list[Proposals] = []

    @property
    def exhausted(self) -> bool:
        return self._read == len(self._keys)

    def candidates(self) -> list[Candidates]:
        """Each model's candidates from every posting. Pages vote in groups, which bounds the memory."""
        self._read_on(np.inf)
        groups = 1 + sum(len(part.page) for part in self._parts) // PROPOSALS_AT_ONCE
        last = max((int(part.page.max(initial=0)) for part in self._parts), default=0)
        first = min((int(part.page.min(initial=last)) for part in self._parts), default=0)
        edges = np.linspace(first, last + 1, groups + 1)
        elected = [self._elect(self._between(*pages), complete=True) for pages in pairwise(edges)]
        self._parts, self._read = [], 0
        return [
            Candidates._make(map(np.concatenate, zip(*own, strict=True)))
            for own in zip(*elected, strict=True)
        ]

    def likeliest(self, budget: float, most: int) -> list[Candidates]:
        """Each model's candidates from about `budget` postings in all, and their best `most` proposals."""
        self._read_on(budget)
        return self._elect(shortlist(self._pattern, joined(self._parts), most), complete=False)

    def _read_on(self, budget: float) -> None:
        stop = min(int(np.searchsorted(self._spent, budget)) + 1, len(self._keys))
        while self._read < stop:
            end = min(int(np.searchsorted(self._spent, self._spent[self._read] + POSTINGS_AT_ONCE)), stop)
            postings = self._index.postings(self._keys[self._read : end].tolist())
            self._parts.append(propose(self._pattern, postings))
            self._read = end

    def _between(self, start: float, stop: float) -> Proposals:
        return joined([p.take(np.flatnonzero((p.page >= start) & (p.page < stop))) for p in self._parts])

    def _elect(self, proposals: Proposals, complete: bool) -> list[Candidates]:
        return [
            elect(self._pattern, model, proposals, complete) for model in range(len(self._pattern.models))
        ]
