"""`Archive.library`: keep symbols, decide on their hits, and count them."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from threading import Lock

from inkgraph.cypher import library
from inkgraph.cypher.snapshot import Snapshot
from inkgraph.errors import InputError, UsageError, require_one_of
from inkgraph.ingest.examples import example_of
from inkgraph.jobs import examples as sources
from inkgraph.jobs.store import Store
from inkgraph.jobs.symbols import spot
from inkgraph.library.imprint import alike, imprint
from inkgraph.library.review import SAME_BOX, SAME_OCCURRENCE, reviewed
from inkgraph.matching.pattern import Pattern, pattern_of
from inkgraph.matching.score import ACCEPTED, DOUBTFUL
from inkgraph.sheet import Box, Placement, Sheet, overlap
from inkgraph.types.hits import Count, Hit, Results
from inkgraph.types.library import Decision, Review, Symbol, Verdict
from inkgraph.types.requests import NO_LIMITS, Crop, Limits, Source, require_k

Pictures = Source | Sheet | Sequence[Source | Sheet]

LONGEST_NAME = 200


class Library:
    """The named symbols of one archive. Usable from any thread."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._database, self._archive = store.database, store.name
        # A page's id stands for its ink, so these never go stale.
        self._recent_ink = lru_cache(2)(lambda page_id, path, page: store.ink(path, page))
        self._imprint = lru_cache(100_000)(self._take_imprint)
        self._counting = Lock()
        self._last_count: tuple[object, dict[str, list[Hit]]] = None, {}

    def symbols(self) -> list[Symbol]:
        """Every symbol, oldest first."""
        return library.symbols(self._database, self._archive)

    def add(
        self, name: str, examples: Pictures, *, unlike: Pictures = (), threshold: float = ACCEPTED
    ) -> None:
        """Keep a new symbol, with its own copy of the examples and counter-examples."""
        self._store.read(lambda snapshot: None)  # the archive must exist
        pictures = self._checked(name, examples, least=1), self._checked(name, unlike)
        library.add(self._database, self._archive, _name(name), *pictures, _threshold(threshold))

    def change(
        self,
        name: str,
        *,
        rename: str | None = None,
        examples: Pictures | None = None,
        unlike: Pictures | None = None,
        threshold: float | None = None,
    ) -> None:
        """Replace those parts of a symbol that are given. Its decisions stay."""
        library.change(
            self._database,
            self._archive,
            name,
            rename=None if rename is None else _name(rename),
            examples=None if examples is None else self._checked(name, examples, least=1),
            unlike=None if unlike is None else self._checked(name, unlike),
            threshold=None if threshold is None else _threshold(threshold),
        )

    def remove(self, name: str) -> None:
        """Forget a symbol and its decisions."""
        library.remove(self._database, self._archive, name)

    def decide(self, name: str, place: Crop, verdict: Verdict | str | None) -> None:
        """Say whether the symbol is in a box, in place of what was said before. None takes that back."""
        if verdict:
            require_one_of("verdict", verdict, list(Verdict))
        if not all(map(math.isfinite, place.box)):
            raise InputError(str(place), "the box is not on the page")
        box = Placement().box(place.box)  # with its edges in order

        def read(snapshot: Snapshot) -> tuple[Snapshot, str, int, bytes]:
            path = snapshot.document(place.document).path
            page_id = snapshot.page_id(path, place.page)
            return snapshot, path, page_id, self._imprint(page_id, Crop(path, place.page, box))

        snapshot, path, page_id, ink = self._store.read(read)

        def is_replaced(old: Decision) -> bool:
            here = old.document == path or (old.page_id == page_id and old.document not in snapshot.documents)
            return here and overlap(old.box, box) >= SAME_BOX

        new = Decision(name, Verdict(verdict), path, place.page, box, page_id, ink) if verdict else None
        library.decide(self._database, self._archive, name, place.page, is_replaced, new)

    def preview(
        self, examples: Pictures, *, unlike: Pictures = (), k: int | None = None, limits: Limits = NO_LIMITS
    ) -> Results:
        """Search for a symbol without keeping it: its k best regions, or all that are at least doubtful."""
        require_k(k)
        pattern, rivals = self._pattern("example", examples), self._rivals(unlike)
        if k is not None:
            return spot(self._store, lambda spotter: spotter.query([pattern], rivals, k), limits)
        count = self._count([pattern], rivals, limits)
        return Results(count.hits + count.doubtful, count.complete)

    def count(self, limits: Limits = NO_LIMITS) -> Review:
        """Count every symbol in the archive as it is now. They compete for ink, as in `Archive.count`."""
        symbols = self.symbols()
        hits = self._hits(symbols, limits)
        standing, lapsed = self._store.read(partial(self._decisions, limits=limits))
        marks = [mark for each in symbols for mark in reviewed(each, hits[each.version], standing[each.name])]
        return Review(
            symbols=tuple(symbol.name for symbol in symbols),
            hits=tuple(mark for mark in marks if mark.accepted),
            doubtful=tuple(mark for mark in marks if not mark.accepted and not mark.decision),
            complete=True,
            marks=tuple(marks),
            lapsed=tuple(lapsed),
        )

    def _hits(self, symbols: Sequence[Symbol], limits: Limits) -> dict[str, list[Hit]]:
        """By version. The last search is kept, for names, thresholds and decisions do not bear on it."""
        with self._counting:
            state = self._store.read(lambda snapshot: snapshot.state)
            question = state, [each.version for each in symbols], limits
            if self._last_count[0] != question:
                self._last_count = question, self._search(symbols, limits) if symbols else {}
            return self._last_count[1]

    def _search(self, symbols: Sequence[Symbol], limits: Limits) -> dict[str, list[Hit]]:
        legend = [self._pattern(symbol.version, symbol.examples) for symbol in symbols]
        count, hits = self._count(legend, [], limits), {}
        for symbol, pattern in zip(symbols, legend, strict=True):
            hits[symbol.version] = [hit for hit in count.hits + count.doubtful if hit.query == symbol.version]
            # Counter-examples bind only their own symbol: one of them may well be another symbol.
            if symbol.unlike:
                allowed = self._count([pattern], self._rivals(symbol.unlike), limits)
                hits[symbol.version] = list(_among(hits[symbol.version], allowed.hits + allowed.doubtful))
        return hits

    def _count(self, legend: Sequence[Pattern], rivals: Sequence[Pattern], limits: Limits) -> Count:
        return spot(self._store, lambda spotter: spotter.count(legend, rivals), limits)

    def _decisions(
        self, snapshot: Snapshot, limits: Limits
    ) -> tuple[dict[str, list[Decision]], list[Decision]]:
        """Those that stand, by symbol and on their pages of today, and those that a revision overtook."""
        standing, lapsed = defaultdict(list), []
        searched = snapshot.only(limits.documents).only_pages(limits.pages)
        for stored in library.decisions(self._database, self._archive):
            decision = _relocated(stored, snapshot)
            if (decision.document, decision.page) not in searched.places.get(decision.page_id, ()):
                continue
            if limits.area and not _holds_centre(limits.area, decision.box):
                continue
            if decision.page_id == stored.page_id or self._is_unchanged(decision):
                standing[decision.symbol].append(decision)
            else:
                lapsed.append(decision)
        return standing, lapsed

    def _is_unchanged(self, decision: Decision) -> bool:
        try:
            now = self._imprint(decision.page_id, Crop(decision.document, decision.page, decision.box))
        except InputError:  # the new page is smaller
            return False
        return alike(decision.imprint, now)

    def _take_imprint(self, page_id: int, place: Crop) -> bytes:
        return imprint(place.cut_from(self._recent_ink(page_id, str(place.document), place.page)).pixels)

    def _sheets(self, pictures: Pictures) -> list[Sheet]:
        """As in a query, one picture needs no list, and a folder stands for the files in it."""
        if isinstance(pictures, Sheet):
            return [pictures]
        if isinstance(pictures, Sequence) and not isinstance(pictures, str):
            return [sheet for each in pictures for sheet in self._sheets(each)]
        return [sources.picture(file, self._store.ink) for file in sources.files(pictures)]

    def _checked(self, name: str, pictures: Pictures, least: int = 0) -> list[Sheet]:
        """A picture that cannot be searched for is refused now, or it would stop every later count."""
        if len(sheets := self._sheets(pictures)) < least:
            raise InputError(name, "no example was given")
        for sheet in sheets:
            example_of(sheet, name)
        return sheets

    def _pattern(self, name: str, pictures: Pictures) -> Pattern:
        if not (sheets := self._sheets(pictures)):
            raise UsageError("No example was given.")
        return pattern_of(name, [example_of(sheet, "The picture") for sheet in sheets])

    def _rivals(self, pictures: Pictures) -> list[Pattern]:
        return [self._pattern("counter-example", sheet) for sheet in self._sheets(pictures)]


def _relocated(decision: Decision, snapshot: Snapshot) -> Decision:
    """A decision follows its page when that is revised, and passes to a copy when its file is removed."""
    if document := snapshot.documents.get(decision.document):
        ids = document.page_ids
        return replace(decision, page_id=ids[decision.page - 1]) if decision.page <= len(ids) else decision
    places = snapshot.places.get(decision.page_id)
    return replace(decision, document=places[0][0]) if places else decision


def _among(hits: Iterable[Hit], others: Iterable[Hit]) -> Iterator[Hit]:
    boxes = defaultdict(list)
    for other in others:
        boxes[other.page_id].append(other.box)
    return (
        hit for hit in hits if any(overlap(hit.box, box) >= SAME_OCCURRENCE for box in boxes[hit.page_id])
    )


def _holds_centre(area: Box, box: Box) -> bool:
    return all(area[axis] <= (box[axis] + box[axis + 2]) / 2 <= area[axis + 2] for axis in (0, 1))


def _name(name: str) -> str:
    if not (0 < len(name.strip()) <= LONGEST_NAME and name.isprintable()):
        raise UsageError(f"A symbol's name has 1 to {LONGEST_NAME} printable characters.")
    return name


def _threshold(score: float) -> float:
    if not DOUBTFUL <= score <= 1:
        raise UsageError(f"A threshold lies between {DOUBTFUL} and 1, and {score} does not.")
    return float(score)
