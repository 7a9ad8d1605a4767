"""Look up the keys of a pattern that tell the most for their cost."""

from concurrent.futures import Executor

import numpy as np
from numpy.typing import NDArray

from inkgraph.graphs import Postings
from inkgraph.matching.candidates import Candidates, elect, shortlist
from inkgraph.matching.pattern import Pattern
from inkgraph.matching.proposals import Proposals, joined, propose
from inkgraph.types.index import Index

POSTINGS_AT_ONCE = 32_000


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

    def likeliest(self, budget: float, most: int, pool: Executor) -> list[Candidates]:
        """Each model's candidates from about `budget` postings in all, and their best `most` proposals."""
        stop = min(int(np.searchsorted(self._spent, budget)) + 1, len(self._keys))
        cuts = np.flatnonzero(np.diff(self._spent[self._read : stop] // POSTINGS_AT_ONCE)) + 1
        self._parts += pool.map(self._proposals, np.split(self._keys[self._read : stop], cuts))
        self._read = stop
        return elect(self._pattern, shortlist(self._pattern, joined(self._parts), most), complete=False)

    def _proposals(self, keys: NDArray[np.int64]) -> Proposals:
        return propose(self._pattern.probes, Postings.of(self._index.postings(keys.tolist())))
