"""From the shapes of some pages to seeds: groups of shapes that recur with the same geometry."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from inkgraph.discovery.labels import labels_of
from inkgraph.discovery.mining import MOST_OCCURRENCES, Subgraph, closed_subgraphs
from inkgraph.discovery.regions import diagonals
from inkgraph.discovery.shapes import KINDS, PIECE, SIZES, ShapeGraph
from inkgraph.graphs import LINE_WIDTH, Floats, Paths
from inkgraph.ingest.vectorise import components
from inkgraph.matching.roles import lengths_of
from inkgraph.moments import zernike
from inkgraph.types.discovery import Settings

ORDER = 6  # of the Zernike moments
TEXTURE = 12  # more like shapes than this, side by side, are hatching or a grid
HUB = 24  # a shape with more neighbours than this is their background
ALIKE = 0.09  # the distance between the moments of occurrences that have the same geometry
WHOLE = 6  # a piece is as promising as so many shapes
WIRE = 0.8  # of a symbol's width: no longer line is all that joins two parts of it
PROBES = 10
SAME_PLACE = 6.0  # working pixels


@dataclass(frozen=True)
class Seed:
    """One row for each occurrence, the most typical first."""

    nodes: NDArray[np.intp]  # (n, k) rows of `Shapes`
    worth: float


def places(boxes: Floats) -> NDArray[np.intp]:
    """The first row at each place. A frame or a wall that every sheet repeats has only one."""
    same = np.abs(boxes[:, None] - boxes).max(axis=2) < SAME_PLACE
    return np.flatnonzero(~np.tril(same, -1).any(axis=1))


def is_wired(segments: Floats) -> bool:
    """Whether strokes are two things with a wire between, such as a capacitor's plate and a ground."""
    starts, ends = (segments.reshape(-1, 2, 2) @ (1, 1j)).T
    longest = max(ends - starts, key=abs)
    points = np.linspace(starts, ends, int(abs(longest)) + 2).ravel() * abs(longest) / longest
    return _has_neck(points.real, points.imag) or _has_neck(points.imag, points.real)


def _has_neck(along: Floats, across: Floats) -> bool:
    step = ((along - along.min()) / LINE_WIDTH).astype(int)
    low, high = np.full((2, step.max() + 1), [[np.inf], [-np.inf]])
    np.minimum.at(low, step, across)
    np.maximum.at(high, step, across)
    necks = LINE_WIDTH * np.diff(np.flatnonzero(high - low > 2 * LINE_WIDTH))
    return bool(necks.max(initial=0) > WIRE * np.ptp(across))


class Shapes:
    """The graphs of several pages as one."""

    def __init__(self, graphs: Mapping[int, ShapeGraph]) -> None:
        each, counts = graphs.values(), [len(graph.boxes) for graph in graphs.values()]
        firsts = np.cumsum([0, *counts[:-1]])
        self.page = np.repeat(list(graphs), counts)
        self.boxes, self.kind = np.vstack([g.boxes for g in each]), np.hstack([g.kind for g in each])
        self.edges = np.vstack([graph.edges + first for graph, first in zip(each, firsts, strict=True)])
        starts = np.cumsum(np.hstack([0, *(np.diff(graph.paths.starts) for graph in each)]))
        self.paths = Paths(np.vstack([graph.paths.segments for graph in each]), starts)
        self.probes = _points_along(self.paths)

    def seeds(self, settings: Settings) -> list[Seed]:
        subgraphs = closed_subgraphs(
            *self._labelled(), settings.least, settings.threshold, settings.max_edges
        )
        seeds = [seed for subgraph in subgraphs for seed in self._arrangements(subgraph, settings.least)]
        if not settings.threshold:  # one undamaged copy of a free-standing symbol will find the others
            seeds += [self._seed(node[None]) for node in np.argwhere(self.kind == PIECE)]
        return [seed for seed in seeds if seed.worth and not is_wired(self.joint(seed.nodes[:1]).segments)]

    def _labelled(self) -> tuple[list[int], list[dict[int, int]]]:
        """Nodes by their moments, and edges by how unequal the two shapes are. Textures get no edges."""
        labels = len(KINDS) * labels_of(zernike(self.paths, ORDER)) + self.kind
        alike = self.edges[labels[self.edges[:, 0]] == labels[self.edges[:, 1]]]
        patch = components(len(labels), alike.astype(np.int32))
        degree = np.bincount(self.edges.ravel(), minlength=len(labels))
        is_apart = (np.bincount(patch)[patch] > TEXTURE) | (degree > HUB)
        labels[is_apart] = -1 - np.flatnonzero(is_apart)  # a label of its own is never frequent
        edges = self.edges[~is_apart[self.edges].any(axis=1)]
        unequal = np.rint(np.abs(np.diff(np.log2(diagonals(self.boxes))[edges]).ravel())).astype(int)
        neighbours: list[dict[int, int]] = [{} for _ in labels]
        for (one, other), label in zip(edges.tolist(), unequal.tolist(), strict=True):
            neighbours[one][other] = neighbours[other][one] = label
        return labels.tolist(), neighbours

    def _arrangements(self, subgraph: Subgraph, least: int) -> Iterator[Seed]:
        """Labels say little of how shapes are arranged, so occurrences are grouped by their joint moments."""
        nodes = np.array(subgraph.occurrences[:MOST_OCCURRENCES])
        moments = zernike(self.joint(nodes), ORDER)
        apart = np.linalg.norm(moments[:, None] - moments, axis=2)
        closeness = np.maximum(1 - apart / ALIKE, 0)
        while len(rows := np.flatnonzero(closeness[best := closeness.sum(axis=1).argmax()])) >= least:
            yield self._seed(nodes[rows[np.argsort(apart[best, rows], kind="stable")]])
            closeness[rows] = closeness[:, rows] = 0

    def _seed(self, nodes: NDArray[np.intp]) -> Seed:
        boxes = np.hstack([self.boxes[nodes, :2].min(axis=1), self.boxes[nodes, 2:].max(axis=1)])
        size = float(np.median(diagonals(boxes)))
        parts = WHOLE if self.kind[nodes[0, 0]] == PIECE else min(nodes.shape[1], 3)
        worth = np.sqrt(len(places(boxes)) * min(size, 150) * parts) * (size < SIZES[1])
        return Seed(nodes, worth)

    def joint(self, nodes: NDArray[np.intp]) -> Paths:
        """One path for each row of nodes."""
        starts, counts = self.paths.starts[nodes].ravel(), np.diff(self.paths.starts)[nodes].ravel()
        offsets = np.cumsum(np.append(0, counts))
        rows = np.repeat(starts - offsets[:-1], counts) + np.arange(offsets[-1])
        return Paths(self.paths.segments[rows], offsets[:: nodes.shape[1]])


def _points_along(paths: Paths) -> Floats:
    """(p, PROBES, 2) points spread evenly along each path."""
    lengths = lengths_of(paths.segments)
    reach = np.cumsum(np.append(0, lengths), dtype=np.float64)
    starts = reach[paths.starts]
    along = starts[:-1, None] + np.outer(np.diff(starts), (np.arange(PROBES) + 0.5) / PROBES)
    rows = np.searchsorted(reach, along) - 1
    share = ((along - reach[rows]) / lengths[rows])[..., None].astype(np.float32)
    return (1 - share) * paths.segments[rows, :2] + share * paths.segments[rows, 2:]
