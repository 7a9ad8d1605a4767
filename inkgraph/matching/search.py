"""The search for one pattern: candidates from the index, then verification, page by page."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from inkgraph.graphs import Floats
from inkgraph.matching import score
from inkgraph.matching.candidates import Candidates
from inkgraph.matching.lookup import Lookup
from inkgraph.matching.pages import PageCache
from inkgraph.matching.pattern import Pattern
from inkgraph.matching.poses import allowed
from inkgraph.matching.ranking import Matches, distinct, together
from inkgraph.matching.verify import verify
from inkgraph.types.index import Index
from inkgraph.types.requests import Limits

THREADS = min(os.cpu_count() or 1, 8)
PAGES_AT_ONCE = 16
# How the search for the best 20 stops early. For a larger k the first two grow in proportion.
BUDGETS = (120_000, 480_000)  # postings read: at first, and if that finds too few
SHORTLIST = 8_000  # proposals kept of them
FEW_PAGES = 128  # plus k: so few pages are searched whole
PATIENCE = 12  # plus k: pages that may pass without a gain; twice as many while fewer than k are found
GAIN = 0.015  # over the k-th score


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
        batches = _batches(sorted(_pages_in_order(candidates)), PAGES_AT_ONCE)
        with ThreadPoolExecutor(THREADS) as pool:
            return together(
                list(pool.map(partial(self._verify, pattern, candidates, least), batches))
            ).best_first()

    def best(self, pattern: Pattern, k: int) -> tuple[Matches, bool]:
        """The k + 1 best occurrences if there are so many, and whether every candidate was verified."""
        lookup, growth, found = Lookup(self.index, pattern), max(1, k / 20), together([])
        if self.index.size <= FEW_PAGES + k:
            return self._first(pattern, lookup.candidates(), k, patience=np.inf), True
        for budget in BUDGETS:
            candidates = lookup.likeliest(budget * growth, int(SHORTLIST * growth))
            more = self._first(pattern, candidates, k, PATIENCE + k)
            found = distinct(together([found, more]), pattern.models).best_first()
            if lookup.exhausted or _score_at(found, k) >= score.ACCEPTED:
                break
        return found, False

    def _first(self, pattern: Pattern, candidates: list[Candidates], k: int, patience: float) -> Matches:
        """Verify the most surprising pages first. The scores found so far prune the rest."""
        found, idle = together([]), 0
        with ThreadPoolExecutor(THREADS) as pool:
            for ids in _batches(_pages_in_order(candidates), PAGES_AT_ONCE):
                bar = _score_at(found, k)
                if idle >= patience * (1 if bar >= score.ACCEPTED else 2):
                    break
                verify_some = partial(self._verify, pattern, candidates, _score_at(found, k + 1))
                more = together(list(pool.map(verify_some, _batches(ids, -(-len(ids) // THREADS)))))
                found = together([found, more]).best_first().take(slice(k + 1))
                idle = 0 if (more.score > max(bar + GAIN, score.ACCEPTED)).any() else idle + len(ids)
        return found

    def _verify(
        self, pattern: Pattern, candidates: list[Candidates], least: float, ids: Sequence[int]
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


def _pages_in_order(candidates: list[Candidates]) -> list[int]:
    pages = np.concatenate([each.page for each in candidates])
    pages = pages[np.argsort(-np.concatenate([each.surprise for each in candidates]), kind="stable")]
    return list(map(int, pages[np.sort(np.unique(pages, return_index=True)[1])]))


def _batches(pages: list[int], size: int) -> list[list[int]]:
    return [pages[start : start + size] for start in range(0, len(pages), size)]
