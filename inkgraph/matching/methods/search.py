"""The search for one pattern by one of the published matchers."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Protocol

import numpy as np

from inkgraph.graphs import Floats
from inkgraph.matching.explanation import Pair
from inkgraph.matching.methods import Method, path_keys, paths, verifier
from inkgraph.matching.methods.drawings import Drawing, Figures
from inkgraph.matching.methods.verifier import Findings
from inkgraph.matching.methods.windows import Matcher
from inkgraph.matching.pattern import Pattern
from inkgraph.matching.ranking import Matches, distinct, together
from inkgraph.matching.search import Search, candidates_in, keys_of
from inkgraph.matching.template import Model
from inkgraph.packing import PackedPage

PAGES_AT_ONCE = 16
LOWEST = 0.1  # score that is listed at all
CONTRAST = {
    Method.PATHS: 1.4,
    Method.DUAL_WALKS: 2.1,
    Method.PRODUCT_GRAPH: 1.4,
    Method.REGIONS: 2.0,
    Method.HIERARCHY: 1.25,
    Method.ILP: 1.35,
    Method.ENSEMBLE: 1.55,
}
"""Each matcher's score is raised to a power, so that one acceptance score serves them all."""

log = logging.getLogger(__name__)

Found = Iterator[tuple[int, int, Findings]]  # on a page, of a model


class PathTables(Protocol):
    """Where the pages' hashed paths are kept."""

    def fill(self, version: int, hashed: Callable[[int], Mapping[int, bytes]]) -> None: ...

    def pages(self, keys: Sequence[int]) -> set[int]: ...

    def read(self, ids: Sequence[int], keys: Sequence[int]) -> dict[int, bytes]: ...


@dataclass(frozen=True, kw_only=True)
class MethodSearch(Search):
    """Judges every candidate, however few matches are wanted."""

    method: Method
    tables: PathTables
    unfinished: set[int]  # gathers the pages on which a limit cut the search

    def every(self, patterns: Sequence[Pattern], least: float) -> list[Matches]:
        return [self._every(pattern, least) for pattern in patterns]

    def _every(self, pattern: Pattern, least: float) -> Matches:
        figures = list(map(Figures, pattern.models))
        found = self._votes(figures) if self.method is Method.PATHS else self._verdicts(pattern, figures)
        parts = [self._matches(pattern, *each, least) for each in found]
        return distinct(together(parts), pattern.models).best_first()

    def best(self, pattern: Pattern, k: int) -> tuple[Matches, bool]:
        return self._every(pattern, LOWEST), True

    def pairs(self, page: PackedPage, model: Model, pose: Floats) -> Iterable[Pair]:
        """The correspondence behind a match, found again from its pose."""
        drawing, figures, matrix = Drawing.of(page), Figures(model), pose.reshape(2, 3).astype(float)
        if self.method is Method.PATHS:
            return paths.pairs(drawing, figures, matrix)
        return verifier.best_reading(self._matcher(), drawing, figures, matrix).pairs

    def _matches(self, pattern: Pattern, id: int, model: int, found: Findings, least: float) -> Matches:
        if not found.complete and id not in self.unfinished:
            self.unfinished.add(id)
            log.warning(
                "On the page with id %d, %s ran out of time or met too many strokes.", id, self.method
            )
        scores = np.minimum(found.scores, 1) ** CONTRAST[self.method]
        kept = scores >= least
        poses = found.poses[kept].reshape(-1, 6).astype(np.float32)
        return self.within_limits(
            pattern, Matches.on(id, model, poses, -np.log(scores[kept]).astype(np.float32))
        )

    def _matcher(self) -> Matcher:
        matcher: Matcher = import_module(f"{__package__}.{self.method.replace('-', '_')}").match
        return matcher

    def _verdicts(self, pattern: Pattern, figures: Sequence[Figures]) -> Found:
        for postings in self.index.postings_by_page(keys_of([pattern])):
            candidates = candidates_in(postings, pattern)
            for ids in _batches({id for each in candidates for id in np.unique(each.page).tolist()}):
                for id, page in self.cache.load(self.index, ids).items():
                    drawing = Drawing.of(page)
                    for model, each in enumerate(figures):
                        poses = verifier.stocked(drawing, each, *candidates[model].on([id]))
                        yield id, model, verifier.verify(self._matcher(), drawing, each, poses)

    def _votes(self, figures: Sequence[Figures]) -> Found:
        self.tables.fill(path_keys.VERSION, self._hashed)
        voters = [
            (model, paths.Voter(each, size)) for model, each in enumerate(figures) for size in paths.SIZES
        ]
        keys = np.unique(np.concatenate([voter.keys.ravel() for _, voter in voters])).tolist()
        if not keys:
            log.warning("The example has no bent path, so the method paths cannot find it.")
        for ids in _batches(self.tables.pages(keys)):
            for id, data in self.tables.read(ids, keys).items():
                table = paths.table_of(np.frombuffer(data, path_keys.RECORD))
                page = Drawing.of(self.cache.load(self.index, [id])[id])
                yield from ((id, model, voter.find(table, page)) for model, voter in voters)

    def _hashed(self, id: int) -> dict[int, bytes]:
        graph = Drawing.of(self.cache.load(self.index, [id])[id]).graph
        return path_keys.buckets_of(path_keys.serialise(graph).records)


def _batches(pages: Iterable[int]) -> list[list[int]]:
    ids = sorted(pages)
    return [ids[start : start + PAGES_AT_ONCE] for start in range(0, len(ids), PAGES_AT_ONCE)]
