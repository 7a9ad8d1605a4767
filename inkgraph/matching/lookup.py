"""Look up a pattern's keys in the index: all of them, or those that tell the most for their cost."""

import numpy as np

from inkgraph.index import Index
from inkgraph.matching.candidates import Candidates, Proposals, elect, joined, propose, shortlist
from inkgraph.matching.pattern import Pattern

POSTINGS_AT_ONCE = 400_000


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
        self._proposals = joined([])

    @property
    def exhausted(self) -> bool:
        return self._read == len(self._keys)

    def candidates(self, budget: float = np.inf, most: int | None = None) -> list[Candidates]:
        """Each model's candidates, from about `budget` postings in all and the best `most` proposals."""
        pattern, proposals = self._pattern, self.proposals(budget)
        chosen = proposals if most is None else shortlist(pattern, proposals, most)
        complete = self.exhausted and chosen is proposals
        return [elect(pattern, model, chosen, complete) for model in range(len(pattern.models))]

    def proposals(self, budget: float) -> Proposals:
        """Read on until about `budget` postings have been read in all."""
        stop, parts = min(int(np.searchsorted(self._spent, budget)) + 1, len(self._keys)), [self._proposals]
        while self._read < stop:
            end = min(int(np.searchsorted(self._spent, self._spent[self._read] + POSTINGS_AT_ONCE)), stop)
            parts.append(propose(self._pattern, self._index.postings(self._keys[self._read : end].tolist())))
            self._read = end
        self._proposals = joined(parts) if len(parts) > 1 else self._proposals
        return self._proposals
