"""`Archive.query` and `Archive.count`: from the user's examples, through the matcher, to hits."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from inkgraph.cypher.snapshot import Snapshot
from inkgraph.errors import UsageError, require_one_of
from inkgraph.graphs import Floats
from inkgraph.ingest.examples import example_of
from inkgraph.jobs import examples
from inkgraph.jobs.store import Store
from inkgraph.matching.explanation import Pair, Pairing, aligned_pairs
from inkgraph.matching.legend import share_out, with_text_rules
from inkgraph.matching.methods import Method
from inkgraph.matching.pages import PageCache
from inkgraph.matching.pattern import Pattern, pattern_of
from inkgraph.matching.poses import placed
from inkgraph.matching.ranking import Matches
from inkgraph.matching.score import ACCEPTED, DOUBTFUL, LOWEST
from inkgraph.matching.search import Search
from inkgraph.matching.template import Model
from inkgraph.matching.threads import threads
from inkgraph.packing import PackedPage
from inkgraph.sheet import Box, Placement, Sheet, Text
from inkgraph.types.hits import Correspondence, Count, Explained, Hit, Results, Segment
from inkgraph.types.requests import NO_LIMITS, Examples, InkOf, Limits, Source, require_k

TAG_REACH = 1.0  # how far a hit's tag may be from its box, in diagonals of the box


Result = TypeVar("Result")


def query(
    store: Store,
    queries: Examples,
    k: int | None,
    unlike: Source | Iterable[Source] = (),
    ignore_text: bool = False,
    limits: Limits = NO_LIMITS,
    method: str = Method.DEFAULT,
    explain: bool = False,
) -> Results:
    require_k(k)
    require_one_of("method", method, list(Method))
    unlike = examples.listed(unlike)
    if (ignore_text or unlike) and method != Method.DEFAULT:  # the others give near twins all but one score
        raise UsageError("Only the default method can ignore text or take counter-examples.")
    patterns, rivals = patterns_of(examples.named(queries), store.ink), _rivals(store, unlike)
    return spot(
        store,
        lambda spotter: spotter.query(patterns, rivals, k, explain),
        limits,
        ignore_text,
        Method(method),
    )


def count(
    store: Store, legend: Examples, unlike: Source | Iterable[Source], ignore_text: bool, limits: Limits
) -> Count:
    patterns, rivals = patterns_of(examples.named(legend, legend=True), store.ink), _rivals(store, unlike)
    return spot(store, lambda spotter: spotter.count(patterns, rivals), limits, ignore_text)


def spot(
    store: Store,
    work: Callable[["Spotter"], Result],
    limits: Limits,
    ignore_text: bool = False,
    method: Method = Method.DEFAULT,
) -> Result:
    """Call `work` with a spotter of the archive as it is now."""
    return store.search(
        lambda now: work(Spotter(now, store.page_cache(now), limits, ignore_text, method)), limits.documents
    )


def _rivals(store: Store, unlike: Source | Iterable[Source]) -> list[Pattern]:
    """Each is read by itself, so that two may have one name."""
    legends = (examples.named(source, legend=True) for source in examples.listed(unlike))
    return [pattern for legend in legends for pattern in patterns_of(legend, store.ink)]


def patterns_of(queries: Mapping[str, Sequence[Source]], ink_of: InkOf) -> list[Pattern]:
    """Read each query's examples in turn, and prepare them in parallel."""

    def prepared(name: str, sheets: list[Sheet]) -> Pattern:
        return pattern_of(name, list(map(example_of, sheets, map(examples.label, queries[name]))))

    pictures = ([examples.picture(each, ink_of) for each in sources] for sources in queries.values())
    with threads() as pool:
        return list(pool.map(prepared, queries, pictures))


class Spotter:
    """Searches of one snapshot under one set of limits."""

    def __init__(
        self,
        snapshot: Snapshot,
        cache: PageCache,
        limits: Limits,
        ignore_text: bool,
        method: Method = Method.DEFAULT,
    ) -> None:
        self._snapshot = part = snapshot.only_pages(limits.pages)
        self._texts: dict[int, tuple[Text, ...]] = {}
        self._unfinished: set[int] = set()  # pages on which a matcher gave up
        self._search = Search(part, cache, limits, text=0.0 if ignore_text else 1.0)
        self._pairs: Pairing = aligned_pairs
        if method is not Method.DEFAULT:
            from inkgraph.matching.methods.search import MethodSearch

            search = MethodSearch(
                part, cache, limits, method=method, tables=part.buckets(), unfinished=self._unfinished
            )
            self._search, self._pairs = search, search.pairs

    def query(
        self, patterns: Sequence[Pattern], rivals: Sequence[Pattern], k: int | None, explain: bool = False
    ) -> Results:
        """The k best hits of each pattern, or all that are accepted, less what a rival explains better."""
        hits, complete = [], True
        for pattern, (matches, finished) in zip(patterns, self._matches(patterns, rivals, k), strict=True):
            found = self._hits(pattern, matches.take(slice(None if k is None else k + 1)), explain)
            hits += found[:k]
            complete &= finished and not any(hit.accepted for hit in found[len(found[:k]) :])
        return Results(tuple(hits), complete and not self._unfinished)

    def count(self, legend: Sequence[Pattern], rivals: Sequence[Pattern]) -> Count:
        """Every occurrence of the legend's symbols, each given to the one that fits it best."""
        patterns = with_text_rules([*legend, *_as_rivals(rivals)])
        won = share_out(patterns, self._search.every(patterns, DOUBTFUL))
        hits = [hit for pair in zip(legend, won, strict=False) for hit in self._hits(*pair)]
        accepted, doubtful = (tuple(hit for hit in hits if hit.accepted is side) for side in (True, False))
        return Count(tuple(pattern.name for pattern in legend), accepted, doubtful, complete=True)

    def _matches(
        self, patterns: Sequence[Pattern], rivals: Sequence[Pattern], k: int | None
    ) -> list[tuple[Matches, bool]]:
        """Each pattern's matches, and whether the search for them was complete."""
        if k is not None and not rivals:
            return [self._search.best(pattern, k) for pattern in patterns]
        found = self._search.every([*patterns, *_as_rivals(rivals)], ACCEPTED if k is None else LOWEST)
        own, theirs = found[: len(patterns)], found[len(patterns) :]
        if rivals:
            own = [share_out([p, *rivals], [each, *theirs])[0] for p, each in zip(patterns, own, strict=True)]
        return [(matches, True) for matches in own]

    def _hits(self, pattern: Pattern, matches: Matches, explain: bool = False) -> list[Hit]:
        """One hit for each match and each path that its page is known by."""
        ids = matches.page.tolist()
        if unread := set(ids) - self._texts.keys():
            self._texts |= self._snapshot.texts_of(unread)
        boxes = {id: np.array([text.box for text in self._texts[id]]) for id in set(ids) if self._texts[id]}
        poses = (column.tolist() for column in placed(pattern, matches, self._search.cache.placements))
        hits: list[Hit] = []
        for row, (id, score, box, angle, scale, mirrored) in enumerate(
            zip(ids, matches.score.tolist(), *poses, strict=True)
        ):
            tag = _tag(box, self._texts[id], boxes[id]) if id in boxes else None
            for document, number in self._snapshot.places[id]:
                where = (pattern.name, len(hits) + 1, document, number, tuple(box))
                hit = Hit(*where, round(score, 4), angle, scale, mirrored, score >= ACCEPTED, tag, id)
                hits.append(
                    self._explained(hit, pattern.models[matches.model[row]], matches.pose[row])
                    if explain
                    else hit
                )
        return hits

    def _explained(self, hit: Hit, model: Model, pose: Floats) -> Hit:
        cache, id = self._search.cache, hit.page_id
        page, placement = cache.load(self._snapshot, [id])[id], cache.placements[id]
        return _with_pairs(hit, self._pairs(page, model, pose), model, pose, page, placement)


def _as_rivals(patterns: Sequence[Pattern]) -> list[Pattern]:
    return [replace(pattern, is_rival=True) for pattern in patterns]


def _with_pairs(
    hit: Hit, pairs: Iterable[Pair], model: Model, pose: Floats, page: PackedPage, placement: Placement
) -> Explained:
    """A hit with its correspondence, in the page's source units."""
    digits = 1 - int(np.floor(np.log10(abs(placement.sx))))

    def in_units(segments: NDArray[np.floating]) -> tuple[Segment, ...]:
        ends = placement.points(segments.reshape(-1, 2).astype(float)).round(digits)
        return tuple((x0, y0, x1, y1) for x0, y0, x1, y1 in ends.reshape(-1, 4).tolist())

    matched = tuple(
        Correspondence(in_units(segments), tuple(rows.tolist()), in_units(page.strokes[rows, :4]))
        for segments, rows in pairs
        if len(rows)
    )
    matrix, points = pose.reshape(2, 3), model.tracing.graph.segments.reshape(-1, 2) - model.centre
    strokes = tuple(sorted({row for pair in matched for row in pair.strokes}))
    return Explained(
        **vars(hit), strokes=strokes, pairs=matched, example=in_units(points @ matrix[:, :2].T + matrix[:, 2])
    )


def _tag(box: Box, texts: Sequence[Text], boxes: np.ndarray) -> str | None:
    """The text inside a box, in reading order as stored, or else the nearest text if it is near."""
    low, high = np.array(box[:2]), np.array(box[2:])
    centres = (boxes[:, :2] + boxes[:, 2:]) / 2
    if len(inside := np.flatnonzero(((centres > low) & (centres < high)).all(axis=1))):
        return " ".join(texts[row].string for row in inside[:4])
    gaps = np.hypot(*np.maximum(np.maximum(boxes[:, :2] - high, low - boxes[:, 2:]), 0).T)
    nearest = int(np.argmin(gaps + 0.1 * np.hypot(*(centres - (low + high) / 2).T)))
    return texts[nearest].string if gaps[nearest] <= TAG_REACH * np.hypot(*(high - low)) else None
