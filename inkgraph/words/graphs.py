"""The six graphs of a word's ink (Stauffer, Fischer and Riesen, 2016). Nodes are labelled with positions."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING

import cv2
import numpy as np
from numpy.typing import NDArray

from inkgraph.graphs import Floats, Indices, Integers, WordGraph
from inkgraph.ingest.thinning import MARGIN, ring_offsets, skeleton
from inkgraph.ingest.vectorise import components, trace_chains
from inkgraph.sheet import Pixels

if TYPE_CHECKING:
    import networkx

GRAPHS = ("keypoint", "grid_neighbours", "grid_tree", "grid_delaunay", "projection", "split")
"""The properties of a `Shape` that are graphs."""

# In the pixels of a framed word, where a small letter is about 12 high.
STEP = 6  # between the keypoints on a stroke
CELL = 8  # the side of a grid's cell, and the longest side of any other segment


class Shape:
    """A word's ink, which must not be blank, and what its graphs share."""

    def __init__(self, ink: Pixels) -> None:
        self._ink = ink
        self._y, self._x = np.nonzero(ink)
        self._skeleton, self._pixels = skeleton(ink, np.zeros_like(ink))

    @cached_property
    def keypoint(self) -> WordGraph:
        """The skeleton's ends and forks, points at even steps between them, and the dots."""
        image = self._skeleton.copy()
        chains, starts = trace_chains(image.ravel(), self._pixels, ring_offsets(image))
        spans = np.diff(starts) - 1
        steps = np.maximum(np.round(spans / STEP), 1).astype(np.int64)
        chain = np.repeat(np.arange(len(steps)), steps)
        nth = np.arange(len(chain)) - np.repeat(np.cumsum(steps) - steps, steps)
        places = starts[chain, None] + (nth[:, None] + (0, 1)) * spans[chain, None] // steps[chain, None]
        pixels, ends = np.unique(chains[places], return_inverse=True)
        ends = ends.reshape(-1, 2).astype(np.int32)
        node = components(len(pixels), ends[spans[chain] == 1])  # a fork is a cluster of pixels
        y, x = np.divmod(pixels, image.shape[1])
        points = np.concatenate([_centres(node, x - MARGIN, y - MARGIN), self._dots()])
        return WordGraph(points, _simple(node[ends]))

    @cached_property
    def grid_neighbours(self) -> WordGraph:
        """The centre of the ink in each cell, joined to those in the four cells around it."""
        across, down = (self._x - self._x.min()) // CELL, (self._y - self._y.min()) // CELL
        stride = down.max() + 2
        cells, node = np.unique(across * stride + down, return_inverse=True)
        pairs = [np.intersect1d(cells + step, cells, return_indices=True)[1:] for step in (1, stride)]
        return WordGraph(_centres(node, self._x, self._y), _simple(np.hstack(pairs).T))

    @property
    def grid_tree(self) -> WordGraph:
        """The shortest of those edges that keep the same nodes connected."""
        from scipy.sparse import csgraph, csr_array

        points, (tails, heads) = self.grid_neighbours.points, self.grid_neighbours.edges.T
        lengths = np.hypot(*(points[tails] - points[heads]).T)
        tree = csgraph.minimum_spanning_tree(csr_array((lengths, (tails, heads)), shape=(len(points),) * 2))
        return WordGraph(points, _simple(np.column_stack(tree.nonzero())))

    @property
    def grid_delaunay(self) -> WordGraph:
        """The grid's nodes, triangulated."""
        from scipy.spatial import Delaunay, QhullError

        points = self.grid_neighbours.points
        try:
            triangles = Delaunay(points).simplices
        except QhullError:  # they lie on one line, in order
            return WordGraph(points, _simple(np.arange(len(points) - 1)[:, None] + (0, 1)))
        return WordGraph(points, _simple(triangles[:, [0, 1, 1, 2, 2, 0]]))

    @property
    def projection(self) -> WordGraph:
        """Columns, then rows in each column, cut where they are blank and then into equal parts."""
        column = _equal_parts(self._x)
        return self._segments(_equal_parts(column * (len(self._ink) + 1) + self._y))

    @property
    def split(self) -> WordGraph:
        """Segments cut across and down in turn, where they are blank or else in half, until all are small."""
        segment, count = np.zeros_like(self._x), 0
        while count <= segment.max():
            count = segment.max() + 1
            segment = _halves(_halves(segment, self._x), self._y)
        return self._segments(segment)

    def _dots(self) -> Floats:
        """The centres of the marks that are too small to have a skeleton."""
        count, marks, _, centres = cv2.connectedComponentsWithStats(self._ink)
        thinned = marks[self._skeleton[MARGIN:-MARGIN, MARGIN:-MARGIN] > 0]
        return (centres[np.setdiff1d(np.arange(1, count), thinned)] + 0.5).astype(np.float32)

    def _segments(self, segment: Integers) -> WordGraph:
        """The centre of each segment's ink, joined where the skeleton runs from one to another."""
        segments = np.full(self._skeleton.shape, -1)
        segments[self._y + MARGIN, self._x + MARGIN] = segment
        owner = np.where(self._skeleton, segments, -1).ravel()
        onward = self._pixels[:, None] + ring_offsets(self._skeleton)[:4]
        pairs = np.column_stack([owner[self._pixels].repeat(4), owner[onward].ravel()])
        return WordGraph(_centres(segment, self._x, self._y), _simple(pairs[pairs.min(axis=1) >= 0]))


def to_networkx(
    name: str, points: NDArray[np.floating], edges: Iterable[Iterable[int]], scaled: bool
) -> networkx.Graph:
    """A word's graph centred on its nodes' mean, and if `scaled` divided by their `x_std` and `y_std`."""
    import networkx

    centred = points - points.mean(axis=0, dtype=np.float64)
    spread = centred.std(axis=0)
    if scaled:
        centred /= np.where(spread > 1e-9, spread, 1)
    graph = networkx.Graph(name=name, x_std=float(spread[0]), y_std=float(spread[1]))
    graph.add_nodes_from((row, {"x": x, "y": y}) for row, (x, y) in enumerate(centred.tolist()))
    graph.add_edges_from(edges)
    return graph


def _centres(group: NDArray[np.integer], x: Integers, y: Integers) -> Floats:
    sums = np.column_stack([np.bincount(group, x), np.bincount(group, y)])
    return (sums / np.bincount(group)[:, None] + 0.5).astype(np.float32)


def _simple(pairs: NDArray[np.integer]) -> Indices:
    low, high = np.sort(pairs.reshape(-1, 2).astype(np.int64), axis=1).T
    codes = np.unique((low << 32 | high)[low != high])
    return np.column_stack([codes >> 32, codes & 0xFFFFFFFF]).astype(np.int32)


def _runs(places: Integers) -> tuple[Integers, Integers, Integers]:
    """For each place, the run of consecutive ones that it is in, its offset there and the run's length."""
    taken = np.bincount(places) > 0
    starts, stops = np.flatnonzero(np.diff(taken, prepend=False, append=False)).reshape(-1, 2).T
    run = np.searchsorted(starts, places, side="right") - 1
    return run, places - starts[run], (stops - starts)[run]


def _numbered(keys: Integers) -> Integers:
    return np.cumsum(np.bincount(keys) > 0)[keys] - 1


def _equal_parts(places: Integers) -> Integers:
    run, offset, length = _runs(places)
    part = offset * -(-length // CELL) // length
    return _numbered(run * (part.max() + 1) + part)


def _halves(segment: Integers, places: Integers) -> Integers:
    run, offset, length = _runs(segment * (places.max() + 2) + places)
    return _numbered(2 * run + ((length > CELL) & (2 * offset >= length)))
