"""Answers layout queries: first against the medians, then against the members of the nearest groups."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from inkgraph.cypher import layout as stored
from inkgraph.cypher.connection import Database
from inkgraph.cypher.snapshot import Snapshot
from inkgraph.jobs.similar.layout_queries import Query, Request
from inkgraph.layout.distance import similarities
from inkgraph.layout.graph import Layouts, unpack
from inkgraph.layout.groups import nearest_groups
from inkgraph.sheet import Box
from inkgraph.types.similarity import Assignment, Group, SimilarPage, SimilarPages


@dataclass(frozen=True)
class _Members:
    ids: list[int]
    boxes: list[Box]
    layouts: Layouts


class LayoutSearch:
    """Searches of one snapshot. A group's members are read when a query first needs them, and kept."""

    def __init__(self, database: Database, snapshot: Snapshot, complete: bool) -> None:
        self.snapshot = snapshot
        self.complete = complete
        self._database = database
        self._groups = [
            group for group in stored.groups(database, snapshot.archive) if group.median is not None
        ]
        self._ids = [snapshot.places.keys() & group.page_ids for group in self._groups]
        self._medians = Layouts.of([unpack(group.median or b"") for group in self._groups])
        self._members: dict[int, _Members] = {}

    def groups(self) -> list[Group]:
        """The largest first."""
        places, sizes = self.snapshot.places, np.diff(self._medians.starts).tolist()
        groups = [
            Group(group.name, group.source, tuple(sorted(place for id in ids for place in places[id])), size)
            for group, ids, size in zip(self._groups, self._ids, sizes, strict=True)
        ]
        return sorted(groups, key=lambda group: -len(group.pages))

    def assign(self, request: Request) -> list[Assignment]:
        return list(map(self._assigned, request.queries(self._database, self.snapshot)))

    def _assigned(self, query: Query) -> Assignment:
        scores = similarities(query.layout, self._medians, query.measure)
        nearest = np.argsort(-scores, kind="stable")[:2]
        ranked = [(self._groups[row].name, float(scores[row])) for row in nearest if scores[row] > 0]
        first, second, *_ = *ranked, (None, 0.0), (None, 0.0)
        return Assignment(query.name, query.number, *first, *second)

    def similar(self, request: Request, k: int, exhaustive: bool) -> SimilarPages:
        hits: list[SimilarPage] = []
        compared = 0
        for query in request.queries(self._database, self.snapshot):
            if len(query.layout):
                groups = list(range(len(self._groups))) if exhaustive else self._nearest(query, k)
                hits += islice(self._ranked(query, groups), k)
                compared += sum(len(self._ids[group]) for group in groups)
        return SimilarPages(tuple(hits), self.complete, compared)

    def _nearest(self, query: Query, k: int) -> list[int]:
        """A stored page's own group is among them, however unlike its median the page is."""
        nearest = nearest_groups(similarities(query.layout, self._medians, query.measure), self._ids, k)
        return sorted({*nearest, *(group for group, ids in enumerate(self._ids) if query.page_id in ids)})

    def _ranked(self, query: Query, groups: list[int]) -> Iterator[SimilarPage]:
        self._read([group for group in groups if group not in self._members])
        scored = {}
        for group in groups:
            members, name = self._members[group], self._groups[group].name
            scores = similarities(query.layout, members.layouts, query.measure).tolist()
            for page_id, box, score in zip(members.ids, members.boxes, scores, strict=True):
                scored[page_id] = -score, self.snapshot.places[page_id], page_id, box, name
        rank = 0
        for score, places, page_id, box, name in sorted(scored.values()):
            for place in places:
                rank += 1
                yield SimilarPage(query.name, query.number, rank, *place, box, -score, page_id, name)

    def _read(self, groups: list[int]) -> None:
        if groups:
            wanted = list({page_id for group in groups for page_id in self._ids[group]})
            found = stored.read(self._database, self.snapshot.archive, wanted)
            self.complete &= len(found) == len(wanted)
            for group in groups:
                ids = sorted(self._ids[group] & found.keys())
                layouts = Layouts.of([unpack(found[page_id][0]) for page_id in ids])
                self._members[group] = _Members(ids, [found[page_id][1] for page_id in ids], layouts)
