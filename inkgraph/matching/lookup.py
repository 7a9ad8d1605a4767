"""Look up a pattern's keys in the index: all of them, or those that tell the most for their cost."""

import numpy as np

from inkgraph.index import Index
from inkgraph.matching.candidates import Candidates, Proposals, elect, joined, propose
from inkgraph.matching.pattern import Pattern

POSTINGS_AT_ONCE = 400_000


class Lookup:
    """The postings read so far for one pattern. Likely and rare keys come first."""

    def __init__(self, index: Index, pattern: Pattern) -> None:
        self._index, self._pattern = index, pattern
        keys, probe = np.unique(pattern.probes.keys, return_inverse=True)
        counted = index.counts(keys.tolist())
        counts = np.array([counted.get(key, 0) for key in keys.tolist()], np.int64)
        odds = np.bincount(probe, pattern.probes.odds, len(keys))
        order = np.argsort(-odds / (counts + 1), kind="stable")
        order = order[counts[order] > 0]
        self._keys, self._spent = keys[order], np.cumsum(counts[order])
        self._read = 0
        self._proposals: list[Proposals] = []

    @property
    def exhausted(self) -> bool:
        return self._read == len(self._keys)

    def candidates(self, budget: float = np.inf) -> list[Candidates]:
        """Read on until about `budget` postings have been read in all. Returns each model's candidates."""
        pattern = self._pattern
        stop = min(int(np.searchsorted(self._spent, budget)) + 1, len(self._keys))
        while self._read < stop:
            end = min(int(np.searchsorted(self._spent, self._spent[self._read] + POSTINGS_AT_ONCE)), stop)
            postings = self._index.postings(self._keys[self._read : end].tolist())
            self._proposals.append(propose(pattern, postings))
            self._read = end
        self._proposals = [joined(self._proposals)]
        return [
            elect(pattern, model, self._proposals[0], self.exhausted) for model in range(len(pattern.models))
        ]
