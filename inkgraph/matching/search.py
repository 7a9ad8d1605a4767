"""The search for one pattern: candidates from the index, then verification, page by page."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

import numpy as np

from inkgraph.graphs import Floats
from inkgraph.index import Index
from inkgraph.matching import score
from inkgraph.matching.candidates import Candidates
from inkgraph.matching.lookup import Lookup
from inkgraph.matching.pages import PageCache
from inkgraph.matching.pattern import Pattern
from inkgraph.matching.poses import allowed
from inkgraph.matching.ranking import Matches, distinct, together
from inkgraph.matching.verify import verify
from inkgraph.requests import Limits

THREADS = min(os.cpu_count() or 1, 8)
PAGES_AT_ONCE = 16
BUDGETS = (100_000, 400_000)  # postings read for the best 20: at first, and if that finds too few
FEW_PAGES = 128  # so few are all verified
PATIENCE = 24  # and otherwise this many pages, plus k, may pass without a gain before the search stops
GAIN = 0.01  # in the k-th score


@dataclass(frozen=True)
class Search:
    """Where to search, and by what rules."""

    index: Index
    cache: PageCache
    limits: Limits = field(default_factory=Limits)
    text: float = 1.0  # see `score.weights`

    def every(self, pattern: Pattern, least: float) -> Matches:
        """Every occurrence that scores at least `least`, best first."""
        candidates = Lookup(self.index, pattern).candidates()
        batches = _batches(sorted(_pages_by_promise(candidates)))
        with ThreadPoolExecutor(THREADS) as pool:
            parts = list(pool.map(lambda ids: self._verify(pattern, candidates, ids, least), batches))
        return together(parts).best_first()

    def best(self, pattern: Pattern, k: int) -> tuple[Matches, bool]:
        """At least the k best occurrences if there are so many, and whether every candidate was verified."""
        lookup, found = Lookup(self.index, pattern), together([])
        for budget in BUDGETS:
            candidates = lookup.candidates(budget * max(1, k / 20))
            more, finished = self._most_promising(pattern, candidates, k)
            found = distinct(together([found, more]), pattern.models).best_first()
            if lookup.exhausted or _score_at(found, k) >= score.ACCEPTED:
                break
        return found, finished and lookup.exhausted

    def _most_promising(self, pattern: Pattern, candidates: list[Candidates], k: int) -> tuple[Matches, bool]:
        pages = _pages_by_promise(candidates)
        found, bar, idle = together([]), 0.0, 0
        for ids in _batches(pages):
            if idle >= PATIENCE + k and len(pages) > FEW_PAGES:
                return found, False
            # One more than k is kept, to tell whether the list was cut.
            more = self._verify(pattern, candidates, ids, _score_at(found, k + 1))
            found = together([found, more]).best_first().take(slice(k + 1))
            idle = 0 if (more.score > max(bar + GAIN, score.ACCEPTED)).any() else idle + len(ids)
            bar = _score_at(found, k)
        return found, True

    def _verify(
        self, pattern: Pattern, candidates: list[Candidates], ids: Sequence[int], least: float
    ) -> Matches:
        weights, parts = score.weights(self.text), []
        for id, (page, placement) in self.cache.load(self.index, ids).items():
            for number, model in enumerate(pattern.models):
                poses, terms = verify(
                    page, model.template, candidates[number].on(id), weights, -np.log(least)
                )
                matches = _matches(id, number, poses, terms @ weights)
                if self.limits.restrict_pose:
                    passes = allowed(poses, model, pattern.symmetries[number], placement, self.limits)
                    matches = matches.take(passes)
                parts.append(matches)
        return distinct(together(parts), pattern.models)


def _matches(page: int, model: int, poses: Floats, penalty: Floats) -> Matches:
    return Matches(np.full(len(poses), page, np.int32), np.full(len(poses), model, np.int32), poses, penalty)


def _score_at(matches: Matches, rank: int) -> float:
    return float(matches.score[rank - 1]) if len(matches.page) >= rank else score.LOWEST


def _pages_by_promise(candidates: list[Candidates]) -> list[int]:
    pages = np.concatenate([each.page for each in candidates])
    pages = pages[np.argsort(-np.concatenate([each.promise for each in candidates]), kind="stable")]
    return list(map(int, pages[np.sort(np.unique(pages, return_index=True)[1])]))


def _batches(pages: list[int]) -> list[list[int]]:
    return [pages[start : start + PAGES_AT_ONCE] for start in range(0, len(pages), PAGES_AT_ONCE)]
