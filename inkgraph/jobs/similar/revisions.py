"""Finds a page's revisions in an archive: bands propose pages, and alignment verifies them."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from inkgraph.cypher import revisions, schema
from inkgraph.cypher.connection import Database
from inkgraph.cypher.snapshot import Snapshot
from inkgraph.cypher.writer import Writer
from inkgraph.errors import InkgraphError
from inkgraph.filenames import PathLike
from inkgraph.graphs import Ink
from inkgraph.ingest.extract import SETTINGS
from inkgraph.jobs.similar.derived import QueryPage, derive, query_pages
from inkgraph.packing import unpack_ink
from inkgraph.revisions.diff import diff, pose
from inkgraph.revisions.fingerprint import Fingerprint, bands, compare, fingerprint
from inkgraph.revisions.landmarks import LANDMARK
from inkgraph.sheet import Box, Placement
from inkgraph.types.documents import Progress
from inkgraph.types.similarity import Diff, Duplicate, Duplicates, SimilarPage, SimilarPages
from inkgraph.workers.pools import Pool

VERSION = f"2.{SETTINGS['version']}"
"""Of the fingerprints, and of the path keys that they are made from."""

VIEWS = ("sharp", "blurred")
RELATED = 0.2  # the least score of a revision
FEWEST_BANDS = 2
MOST_VERIFIED = 200  # beyond the k that are asked for
PATIENCE, DUPLICATE_PATIENCE = 30, 5  # a search ends when this many candidates in a row have failed
READ_AT_ONCE = 8


@dataclass(frozen=True)
class _Page:
    fingerprint: Fingerprint
    bands: list[int]
    box: Box
    placement: Placement


class _Match(NamedTuple):
    page_id: int
    score: float
    box: Box
    pose: tuple[float, float]


def is_current(database: Database, snapshot: Snapshot) -> bool:
    return revisions.stamp(database, snapshot.archive) == f"{VERSION} {snapshot.state.revision}"


def refresh(writer: Writer, pool: Pool, progress: Progress | None) -> bool:
    """Give a fingerprint to every page that lacks one. Returns whether that worked for all."""
    ids, made = revisions.missing(writer.lease, VERSION), 0
    for page_id, properties in derive(writer, pool, ids, lambda _: _stored_form, progress):
        revisions.create(writer.lease, page_id, properties)
        made += 1
    if made == len(ids):
        revision = schema.require(writer.database, writer.archive).revision
        revisions.set_stamp(writer.lease, f"{VERSION} {revision}")
    return made == len(ids)


def diff_files(first: PathLike, second: PathLike, pages: tuple[int, int], snapshot: Snapshot | None) -> Diff:
    """What changed between a page of one file, or document of the snapshot, and a page of another."""
    (before,), (after,) = query_pages(first, pages[0], snapshot), query_pages(second, pages[1], snapshot)
    found = compare(fingerprint(before.ink.tones), fingerprint(after.ink.tones))
    if found is None or found[0] < RELATED / 3:
        raise InkgraphError(
            f"Page {before.number} of {before.path} and page {after.number} of {after.path} have too little"
            " in common to be aligned. `inkgraph similar --by content` finds a page's revisions."
        )
    return diff(before.ink, after.ink, *found)


class RevisionSearch:
    """Searches of one snapshot. `complete` turns false when a limit cuts one."""

    def __init__(self, database: Database, snapshot: Snapshot, complete: bool) -> None:
        self._database = database
        self._snapshot = snapshot
        self._complete = complete
        self._compared = 0

    def similar(self, file: PathLike, page: int | None, k: int, exhaustive: bool) -> SimilarPages:
        """The k best revisions of each page. The page itself is not one, but its copies are."""
        hits = []
        for query in query_pages(file, page, self._snapshot):
            ours = self._query(query)
            if exhaustive:
                everything = list(self._snapshot.places)
                found = self._verify(ours, everything, RELATED, len(everything), len(everything))
            else:
                found = self._verify(ours, self._candidates(ours), RELATED, PATIENCE, k + MOST_VERIFIED)
            hits += self._ranked(query, found)[:k]
        return SimilarPages(tuple(hits), self._complete, self._compared)

    def duplicates(self, least: float, progress: Progress | None) -> Duplicates:
        """The pairs of pages that score `least` or more. Copies of a file are paired with the first."""
        places = self._snapshot.places
        scores: dict[tuple[int, int], float] = {}
        for done, (page_id, ours) in enumerate(self._pages(list(places)), 1):
            others = [id for id in self._candidates(ours) if id != page_id and (id, page_id) not in scores]
            found = self._verify(ours, others, least, DUPLICATE_PATIENCE, MOST_VERIFIED)
            scores |= {(page_id, match.page_id): match.score for match in found}
            if progress:
                progress(done, len(places))
        pairs = [(places[a][0], places[b][0], score) for (a, b), score in scores.items()]
        pairs += [(*pair, 1.0) for copies in places.values() for pair in product(copies[:1], copies[1:])]
        pairs.sort(key=lambda pair: (-pair[2], pair))
        return Duplicates(tuple(Duplicate(*a, *b, score) for a, b, score in pairs), self._complete)

    def _candidates(self, ours: _Page) -> list[int]:
        ids = revisions.candidates(self._database, self._snapshot.archive, ours.bands, FEWEST_BANDS)
        return [page_id for page_id in ids if page_id in self._snapshot.places]

    def _verify(
        self, ours: _Page, ids: Sequence[int], least: float, patience: int, most: int
    ) -> list[_Match]:
        found, failures = [], 0
        for page_id, theirs in self._pages(ids[:most]):
            self._compared += 1
            if (match := compare(ours.fingerprint, theirs.fingerprint)) and match[0] >= least:
                turn = pose(match[1].matrix, ours.placement, theirs.placement)
                found.append(_Match(page_id, match[0], theirs.box, turn))
                failures = 0
            elif (failures := failures + 1) == patience:
                return found
        self._complete &= len(ids) <= most
        return found

    def _ranked(self, query: QueryPage, found: list[_Match]) -> list[SimilarPage]:
        listed = [
            (-score, place, page_id, box, turn)
            for page_id, score, box, turn in found
            for place in self._snapshot.places[page_id]
            if not (query.stored and place == (str(query.path), query.number))
        ]
        return [
            SimilarPage(query.path.stem, query.number, rank, *place, box, -score, page_id, None, *turn)
            for rank, (score, place, page_id, box, turn) in enumerate(sorted(listed), 1)
        ]

    def _pages(self, ids: Sequence[int]) -> Iterator[tuple[int, _Page]]:
        """Those that have a fingerprint, in order. Only a few are held at a time."""
        for start in range(0, len(ids), READ_AT_ONCE):
            batch = ids[start : start + READ_AT_ONCE]
            rows = revisions.read(self._database, self._snapshot.archive, batch)
            yield from ((page_id, _stored_page(*rows[page_id])) for page_id in batch if page_id in rows)

    def _query(self, query: QueryPage) -> _Page:
        stored = self._pages([query.stored[1]] if query.stored else [])
        return next((page for _, page in stored), None) or _page_of(query.ink)


def _stored_page(stored: dict[str, Any], box: list[float], placement: list[float]) -> _Page:
    sharp, blurred = (np.frombuffer(stored[view], LANDMARK) for view in VIEWS)
    made, (x0, y0, x1, y1) = Fingerprint(sharp, blurred, stored["thumbnail"], stored["zoom"]), box
    return _Page(made, stored["bands"], (x0, y0, x1, y1), Placement(*placement))


def _page_of(ink: Ink) -> _Page:
    made, (height, width) = fingerprint(ink.tones), ink.tones.shape
    return _Page(made, bands(made), ink.placement.box((0, 0, width, height)), ink.placement)


def _stored_form(tones: bytes) -> dict[str, Any]:
    made = fingerprint(unpack_ink(tones))
    landmarks = {view: getattr(made, view).tobytes() for view in VIEWS}
    return asdict(made) | landmarks | {"bands": bands(made), "version": VERSION}
