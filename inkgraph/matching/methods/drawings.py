"""Pages and examples as the matchers see them: strokes, and the graphs that follow from the strokes."""

from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from inkgraph.graphs import BLACK, Floats, Ink, StrokeGraph
from inkgraph.grid import Grid, grid_of
from inkgraph.ingest.dual import dual_graph
from inkgraph.ingest.hierarchy import hierarchy
from inkgraph.ingest.thinning import fills
from inkgraph.ingest.tracing import trace
from inkgraph.matching.roles import BODY, MARK, hull_of
from inkgraph.matching.template import Model
from inkgraph.packing import LINE, SEGMENT, PackedPage
from inkgraph.sheet import Placement

Rows = NDArray[np.intp]
Reals = NDArray[np.float64]

SIZES_PER_OCTAVE = 5
FIGURE_SIZES = 24, 480  # pixels: a figure's diagonal is brought within these
PEN, BOLD_PEN = 3.0, 3.75  # lines on a page are about this wide
FINER = 4  # a figure is drawn this many times too large and then reduced
BORDER = 8  # of paper around a figure


def lengths(segments: Floats | Reals) -> Reals:
    return np.asarray(np.hypot(segments[:, 2] - segments[:, 0], segments[:, 3] - segments[:, 1]), float)


class Links:
    """The edges of a large graph, kept so that a small subgraph costs no pass over them."""

    def __init__(self, edges: NDArray[np.integer]) -> None:
        a, b = edges[edges[:, 0] != edges[:, 1]].astype(np.int64).T
        self._keys = np.sort(np.concatenate([a << 32 | b, b << 32 | a, [np.iinfo(np.int64).max]]))

    def among(self, nodes: Rows) -> NDArray[np.bool_]:
        """The adjacency matrix of some nodes."""
        wanted = nodes[:, None].astype(np.int64) << 32 | nodes
        return np.asarray(self._keys[np.searchsorted(self._keys, wanted)] == wanted)


class Levels(NamedTuple):
    """The hierarchical graph: the attributed graph's points, and after them the simplified ones."""

    points: Reals
    plausibility: Reals
    parent: Rows  # the point that simplifies each, or else itself
    lines: Links


class Drawing:
    """Strokes, and the straight lines that they make up. A page's graphs are those stored for it."""

    def __init__(self, segments: Floats, lines: Floats, grid: Grid) -> None:
        """`lines` holds the line of each stroke."""
        self.segments, self.grid = np.ascontiguousarray(segments), grid
        whole = np.ascontiguousarray(lines).view("V16")[:, 0]
        _, first, self.line_of = np.unique(whole, return_index=True, return_inverse=True)
        self.lines = lines[first]

    @classmethod
    def of(cls, page: PackedPage) -> "Drawing":
        segments = page.strokes[:, SEGMENT : SEGMENT + 4]
        return cls(segments, page.strokes[:, LINE : LINE + 4], grid_of(segments))

    @cached_property
    def graph(self) -> StrokeGraph:
        """The attributed graph, without the attributes of its ink."""
        points, ends = np.unique(self.segments.view(np.complex64), return_inverse=True)
        strokes, ones = ends.reshape(-1, 2).astype(np.int32), np.ones(len(self.segments), np.float32)
        return StrokeGraph(points.view(np.float32).reshape(-1, 2), strokes, ones, ones, ones == 0)

    @cached_property
    def dual(self) -> Links:
        """The dual graph, in which the strokes of each line have become one node."""
        return Links(self.line_of[dual_graph(self.graph).edges])

    @cached_property
    def levels(self) -> Levels:
        graph, above = self.graph, hierarchy(self.graph)
        points = np.concatenate([graph.points, above.points]).astype(float)
        parent = np.arange(len(points))
        parent[above.simplifies[:, 1]] = above.simplifies[:, 0]
        plausibility = np.concatenate([np.ones(len(graph.points)), above.plausibility])
        return Levels(points, plausibility, parent, Links(np.concatenate([graph.strokes, above.lines])))


class Figure(Drawing):
    """An example without its leads and clutter, vectorised as a page would show it at one size.

    Lines that run together on the page then do so in the example too, and curves have as many corners.
    """

    def __init__(self, model: Model, zoom: float, pen: float) -> None:
        strokes = model.tracing.graph.segments[np.isin(model.roles, (BODY, MARK))].reshape(-1, 2)
        corner = strokes.min(axis=0) - BORDER / zoom
        self.to_template = np.array([[1 / zoom, 0, 0], [0, 1 / zoom, 0], [0, 0, 1]])
        self.to_template[:2, 2] = corner - model.centre
        self.size = zoom * model.template.size
        pixels = (strokes - corner) * zoom
        width, height = (pixels.max(axis=0) + BORDER).astype(int).tolist()
        filled = (fills(model.tracing.ink.tones) > 0).astype(np.uint8) * 255
        to_canvas = np.column_stack([np.eye(2), -corner]) * zoom * FINER
        canvas = cv2.warpAffine(filled, to_canvas, (FINER * width, FINER * height))
        ends = (pixels * FINER).astype(np.int32).reshape(-1, 2, 2)
        cv2.polylines(canvas, list(ends), False, (255,), round(pen * FINER) - 1)
        is_ink = cv2.resize(canvas, (width, height), interpolation=cv2.INTER_AREA) > 127
        tracing = trace(Ink(is_ink * np.uint8(BLACK), Placement()))
        segments, lines = tracing.graph.segments, tracing.lines
        if len(segments) < 2:  # all ran together, so the example's own strokes have to serve
            segments = lines = pixels.reshape(-1, 4).astype(np.float32)
        super().__init__(segments, lines, grid_of(segments))
        self.hull = hull_of(pixels)
        self.detail = min(lengths(segments).sum() / lengths(pixels.reshape(-1, 4)).sum(), 1.0)


class Figures:
    """The figures of one model, each made when it is first needed."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._made: dict[tuple[int, float], Figure] = {}

    def sized(self, size: float, bold: bool = False) -> Figure:
        """The figure whose diagonal is nearest to `size`."""
        step = round(SIZES_PER_OCTAVE * np.log2(min(max(size, FIGURE_SIZES[0]), FIGURE_SIZES[1])))
        key = step, BOLD_PEN if bold else PEN
        if key not in self._made:
            zoom = 2 ** (step / SIZES_PER_OCTAVE) / self.model.template.size
            self._made[key] = Figure(self.model, zoom, key[1])
        return self._made[key]
