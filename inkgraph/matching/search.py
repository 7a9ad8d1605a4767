"""The search for patterns: candidates from the index, then verification, page by page."""

import math
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from inkgraph.graphs import Postings
from inkgraph.matching import score
from inkgraph.matching.candidates import Candidates, elect
from inkgraph.matching.lookup import Lookup
from inkgraph.matching.pages import PageCache, Pages
from inkgraph.matching.pattern import Pattern
from inkgraph.matching.poses import allowed
from inkgraph.matching.proposals import propose
from inkgraph.matching.ranking import Matches, distinct, together
from inkgraph.matching.threads import THREADS, threads
from inkgraph.matching.verify import verify
from inkgraph.types.index import Index
from inkgraph.types.requests import Limits

PAGES_AT_ONCE = 16
KEPT_PAGES = 400  # a scan of more would only push its own pages out of the cache
# How the search for the best 20 stops early. For a larger k the first two grow in proportion.
BUDGETS = (120_000, 480_000)  # postings read: at first, and if that finds too few
SHORTLIST = 8_000  # proposals kept of them
FEW_PAGES = 128  # plus k: so few pages are searched whole
SMALL_SHARE = 0.1  # and so is a part of the archive that has less than this share of its pages
PATIENCE = 12  # plus k: pages that may pass without a gain; twice as many while fewer than k are found
GAIN = 0.015  # over the k-th score


@dataclass(frozen=True)
class Search:
    """Where to search, and by what rules."""

    index: Index
    cache: PageCache
    limits: Limits = field(default_factory=Limits)
    text: float = 1.0  # see `score.weights`

    def every(self, patterns: Sequence[Pattern], least: float) -> list[Matches]:
        """Each pattern's occurrences that score at least `least`, best first. Each page is read once."""
        batches: list[list[Matches]] = []
        with threads() as pool:
            verifying: Iterable[list[Matches]] = ()
            for postings in self.index.postings_by_page(keys_of(patterns)):
                elected = pool.map(partial(candidates_in, postings), patterns)
                batches += verifying
                candidates = list(elected)
                pages = np.unique(np.concatenate([each.page for own in candidates for each in own])).tolist()
                verify_all = partial(
                    self._verify_all, patterns, candidates, least, keep=self.index.size <= KEPT_PAGES
                )
                verifying = pool.map(verify_all, _shares(pages))
            batches += verifying
        return [
            together([batch[number] for batch in batches]).best_first() for number in range(len(patterns))
        ]

    def best(self, pattern: Pattern, k: int) -> tuple[Matches, bool]:
        """The k + 1 best occurrences if there are so many, and whether every candidate was verified."""
        with threads() as pool:
            first, found = partial(self._first, pool, pattern, k), together([])
            if self.index.size <= FEW_PAGES + k or self.index.share < SMALL_SHARE:
                for postings in self.index.postings_by_page(keys_of([pattern])):
                    found = first(candidates_in(postings, pattern), np.inf, found)
                return found, True
            lookup, growth = Lookup(self.index, pattern), max(1, k / 20)
            for budget in BUDGETS:
                candidates = lookup.likeliest(
                    budget * growth / self.index.share, int(SHORTLIST * growth), pool
                )
                more = first(candidates, PATIENCE + k, together([]))
                found = distinct(together([found, more]), pattern.models).best_first()
                if lookup.exhausted or _score_at(found, k) >= score.ACCEPTED:
                    break
            return found, False

    def _first(
        self,
        pool: Executor,
        pattern: Pattern,
        k: int,
        candidates: list[Candidates],
        patience: float,
        found: Matches,
    ) -> Matches:
        """Add to what is `found`, the most surprising pages first. The scores so far prune the rest."""
        idle = 0
        for ids in _batches(_pages_in_order(candidates), PAGES_AT_ONCE):
            bar = _score_at(found, k)
            if idle >= patience * (1 if bar >= score.ACCEPTED else 2):
                break
            verify_some = partial(self._verify_all, [pattern], [candidates], _score_at(found, k + 1))
            more = together([each for (each,) in pool.map(verify_some, _shares(ids))])
            found = together([found, more]).best_first().take(slice(k + 1))
            idle = 0 if (more.score > max(bar + GAIN, score.ACCEPTED)).any() else idle + len(ids)
        return found

    def _verify_all(
        self,
        patterns: Sequence[Pattern],
        candidates: Sequence[list[Candidates]],
        least: float,
        ids: Sequence[int],
        keep: bool = True,
    ) -> list[Matches]:
        pages = self.cache.load(self.index, ids, keep)
        return [self._verify(*pair, least, pages) for pair in zip(patterns, candidates, strict=True)]

    def _verify(self, pattern: Pattern, candidates: list[Candidates], least: float, pages: Pages) -> Matches:
        weights, limit, ids, parts = score.weights(self.text * pattern.text), -np.log(least), list(pages), []
        for number, (model, own) in enumerate(zip(pattern.models, candidates, strict=True)):
            found = {
                id: verify(pages[id], model.template, poses, weights, limit)
                for id, poses in zip(ids, own.on(ids), strict=True)
                if len(poses)
            }
            if found:
                poses, terms = map(np.concatenate, zip(*found.values(), strict=True))
                page = np.repeat(list(found), [len(each) for each, _ in found.values()])
                parts.append(Matches.on(page, number, poses, terms @ weights))
        return distinct(self.within_limits(pattern, together(parts)), pattern.models)

    def within_limits(self, pattern: Pattern, matches: Matches) -> Matches:
        """The matches that the limits on poses allow."""
        if pattern.is_rival or not self.limits.restrict_pose:
            return matches
        return allowed(pattern, matches, self.cache.placements, self.limits)


def keys_of(patterns: Sequence[Pattern]) -> list[int]:
    return sorted({key for pattern in patterns for key in np.unique(pattern.probes.keys).tolist()})


def candidates_in(postings: Postings, pattern: Pattern) -> list[Candidates]:
    """Each model's candidates, given all the postings of its keys on some pages."""
    return elect(pattern, propose(pattern.probes, postings), complete=True)


def _score_at(matches: Matches, rank: int) -> float:
    return float(matches.score[rank - 1]) if len(matches.page) >= rank else score.LOWEST


def _pages_in_order(candidates: list[Candidates]) -> list[int]:
    pages = np.concatenate([each.page for each in candidates])
    pages = pages[np.argsort(-np.concatenate([each.surprise for each in candidates]), kind="stable")]
    return list(map(int, pages[np.sort(np.unique(pages, return_index=True)[1])]))


def _shares(pages: list[int]) -> list[list[int]]:
    """Batches of about one size, of which each thread gets as many."""
    count = THREADS * math.ceil(len(pages) / (THREADS * PAGES_AT_ONCE))
    return [pages[first::count] for first in range(min(count, len(pages)))]


def _batches(pages: list[int], size: int) -> list[list[int]]:
    return [pages[start : start + size] for start in range(0, len(pages), size)]
