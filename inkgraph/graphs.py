"""What extraction makes of a page: its ink, its three graphs and its postings, as flat arrays.

Positions and lengths are in *working pixels*, the pixels of `Ink.tones`, in which a thin line is
about `LINE_WIDTH` wide whatever the source's resolution.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from inkgraph.sheet import Box, Placement, Text

Floats = NDArray[np.float32]
Indices = NDArray[np.int32]
Integers = NDArray[np.int64]

LINE_WIDTH = 3.0
BLACK = 3
"""The darkest of the tones. Paper is 0."""

POSTING = np.dtype(
    [("page", "<u4"), ("x", "<f4"), ("y", "<f4"), ("frame", "<u2", 2), ("sketch", "<u8", 4)],
)
"""One occurrence of a path: its page, its centre, its coded radius and angle, and the ink around it."""


@dataclass(frozen=True)
class Ink:
    """A page at working resolution: 0 for paper, 1 to `BLACK` for ink from faint to full."""

    tones: NDArray[np.uint8]
    placement: Placement


@dataclass(frozen=True)
class StrokeGraph:
    """The attributed graph: critical points, and the straight strokes between them.

    No stroke joins a point to itself, and no two strokes join the same points.
    """

    points: Floats  # (n, 2) x and y
    strokes: Indices  # (m, 2) rows of `points`
    width: Floats  # (m,) thickness of the ink across the stroke
    tone: Floats  # (m,) darkness, 1 for the page's full ink
    solid: NDArray[np.bool_]  # (m,) the stroke outlines a filled area

    @property
    def segments(self) -> Floats:
        """(m, 4) x0, y0, x1, y1 of each stroke."""
        return self.points[self.strokes].reshape(-1, 4)


@dataclass(frozen=True)
class DualGraph:
    """Strokes as nodes, joined where a short walk leads from one to the other."""

    edges: Indices  # (e, 2) rows of `StrokeGraph.strokes`
    steps: NDArray[np.uint8]  # (e,) length of the walk: 1 where they meet, more on redundant edges
    angle: Floats  # (e,) angle between the strokes over 180 degrees
    ratio: Floats  # (e,) shorter length over longer
    distance: Floats  # (e,) distance between the midpoints over the sum of the lengths


@dataclass(frozen=True)
class Hierarchy:
    """Simplified readings of a `StrokeGraph`. Its h points are numbered after that graph's n."""

    points: Floats  # (h, 2)
    kind: NDArray[np.uint8]  # (h,) index into `SIMPLIFICATIONS`
    level: NDArray[np.uint8]  # (h,) one more than the highest point that it simplifies
    plausibility: Floats  # (h,) in (0, 1]
    simplifies: Indices  # (s, 2) a simplified point, and a point that it stands for
    lines: Indices  # (l, 2) neighbours, of which at least one is simplified


SIMPLIFICATIONS = ("merge", "remove", "node-edge")


@dataclass(frozen=True)
class Postings:
    """Paths under their keys. `records["page"]` is 0 until the store numbers the page."""

    keys: NDArray[np.int64]  # (p,) in runs; one page's ascend
    records: NDArray[np.void]  # (p,) of `POSTING`

    @classmethod
    def of(cls, by_key: Mapping[int, NDArray[np.void]]) -> Self:
        keys = np.repeat(np.array(list(by_key), np.int64), [len(records) for records in by_key.values()])
        return cls(keys, np.frombuffer(bytearray().join(each.data for each in by_key.values()), POSTING))


@dataclass(frozen=True)
class WordGraph:
    """One of the graphs of a handwritten word."""

    points: Floats  # (n, 2) x and y
    edges: Indices  # (m, 2) rows of `points`, the lower first and no pair twice


@dataclass(frozen=True)
class Word:
    """A handwritten word on a page."""

    name: str  # the id of its outline in a region file, if any
    box: Box  # of its ink, in source units
    doubt: float  # above 0 for another reading of ink that likelier words have too
    vector: Floats  # what it is looked up by
    packed: bytes  # what ranking reads, as `words.description.describe` writes it
    graphs: dict[str, WordGraph]  # by kind


@dataclass(frozen=True)
class Extraction:
    """Everything that is stored of one page. Small enough to pass between processes."""

    size: tuple[int, int]  # width and height in working pixels
    placement: Placement  # working pixels to source units
    units: str
    texts: tuple[Text, ...]
    ink: bytes  # the tones, as `packing.pack_ink` writes them
    packed: bytes  # what verification reads, as `packing.pack_page` writes it
    graph: StrokeGraph
    dual: DualGraph
    hierarchy: Hierarchy
    postings: Postings
    words: tuple[Word, ...] | None = None  # of a handwritten page
    regions: bytes | None = None  # from a region file, as `layout.given.read_regions` packs them
    outlines: str | None = None  # of words, from a region file, as `words.extraction.pack_outlines` does


@dataclass(frozen=True)
class Paths:
    """Sets of segments, end to end: path p is `segments[starts[p]:starts[p + 1]]`."""

    segments: Floats  # (s, 4)
    starts: Indices  # (p + 1,)


@dataclass(frozen=True)
class Tracing:
    """A picture's strokes and how they group. Pages and examples are traced alike."""

    ink: Ink
    graph: StrokeGraph
    lines: Floats  # (m, 4) the whole straight line that each stroke is part of
    component: Indices  # (m,) the connected piece that each stroke is part of
    paths: Paths


@dataclass(frozen=True)
class Example:
    """A picture of a symbol, traced in each of the ways in which a page might show it."""

    source: str  # what to call it in messages
    tracings: tuple[Tracing, ...]  # the first keeps the most detail
