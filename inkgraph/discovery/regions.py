"""The regions into which strokes divide a page, and which of them lies within which."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from inkgraph.graphs import Floats, Indices
from inkgraph.ingest.vectorise import components
from inkgraph.jit import jit
from inkgraph.sheet import Box

PAGE = -1
"""The root of the inclusion tree: the region that no loop encloses."""

BESIDE = 4.0  # working pixels outside a box at which its surroundings are probed


class Regions:
    """Stroke s has the darts 2s, from its first point, and 2s + 1 back. A face is a cycle of darts.

    A face of positive area is a *loop*. Each connected piece of ink has one other face: its outside.
    """

    def __init__(self, segments: Floats) -> None:
        self.segments = np.ascontiguousarray(segments)
        tails = self.segments.view(np.complex64).ravel().astype(complex)
        heads = tails.reshape(-1, 2)[:, ::-1].ravel()
        self.origin: NDArray[np.intp] = np.unique(tails, return_inverse=True)[1]  # the point of each dart
        around = np.lexsort((-np.angle(heads - tails), self.origin))
        point, following = self.origin[around], np.roll(np.arange(len(around)), -1)
        following = np.where(point[following] == point, following, np.searchsorted(point, point))
        self.face = components(len(around), np.column_stack([around ^ 1, around[following]]).astype(np.int32))
        self.area = np.bincount(self.face, (tails.conj() * heads).imag / 2)
        self.is_loop = self.area > 0.5
        self.boxes = boxes_of(self.segments.reshape(-1, 2), self.face)

    @cached_property
    def enclosing(self) -> Indices:
        """The inclusion tree: for each outside, the loop in which it lies, or `PAGE`. A loop is its own."""
        tails, within = self.segments.reshape(-1, 2), np.arange(len(self.area), dtype=np.int32)
        by_x = np.argsort(tails[:, 0], kind="stable")
        leftmost = by_x[np.sort(np.unique(self.face[by_x], return_index=True)[1])]
        leftmost = leftmost[~self.is_loop[self.face[leftmost]]]
        # A ray to the left meets either the loop or the outside of a sibling, which was settled earlier.
        for outside, met in zip(self.face[leftmost], self._faces_at(tails[leftmost]), strict=True):
            within[outside] = PAGE if met == PAGE else within[met]
        return within

    def around(self, boxes: list[Box]) -> list[int]:
        """For each box, the loop that most of its surroundings lie in, or `PAGE`."""
        x0, y0, x1, y1 = (np.array(boxes).reshape(-1, 4) + BESIDE * np.array([-1, -1, 1, 1])).T
        xs, ys = np.array([x0, (x0 + x1) / 2, x1]), np.array([y0, (y0 + y1) / 2, y1])
        probes = np.stack([xs[[0, 1, 2, 2, 2, 1, 0, 0]].T, ys[[0, 0, 0, 1, 2, 2, 2, 1]].T], axis=2)
        loops = np.append(self.enclosing, PAGE)[self._faces_at(probes.reshape(-1, 2))].reshape(-1, 8)
        return [max(row, key=row.count) for row in loops.tolist()]

    def _faces_at(self, points: NDArray[np.floating]) -> Indices:
        by_y, darts = np.argsort(points[:, 1]), np.empty(len(points), np.int32)
        xs, ys = (points[by_y].astype(np.float64) - (0.01, 0.003)).T.copy()  # clear of the points themselves
        first, stop = np.searchsorted(ys, np.sort(self.segments[:, 1::2], axis=1).T)
        darts[by_y] = _darts_to_the_left(self.segments, first, stop, xs, ys)
        return np.append(self.face, PAGE)[darts]


def boxes_of(points: Floats, owner: NDArray[np.integer]) -> Floats:
    """(n, 4) the box around the points of each owner from 0 to n - 1."""
    low = np.full((owner.max(initial=-1) + 1, 2), np.inf, np.float32)
    high = -low
    np.minimum.at(low, owner, points)
    np.maximum.at(high, owner, points)
    return np.hstack([low, high])


def diagonals(boxes: Floats) -> Floats:
    return np.hypot(*(boxes[:, 2:] - boxes[:, :2]).T)


@jit
def _darts_to_the_left(
    segments: Floats, first: NDArray[np.intp], stop: NDArray[np.intp], xs: NDArray, ys: NDArray
) -> Indices:
    """For each point, the nearest dart on its left that faces it, or -1. Stroke s spans first[s]:stop[s]."""
    darts, nearest = np.full(len(xs), -1, np.int32), np.full(len(xs), -1e9)
    for s in range(len(segments)):
        x0, y0, x1, y1 = segments[s, 0], segments[s, 1], segments[s, 2], segments[s, 3]
        for k in range(first[s], stop[s]):
            x = x0 + (x1 - x0) * (ys[k] - y0) / (y1 - y0)
            if nearest[k] < x < xs[k]:
                nearest[k], darts[k] = x, 2 * s + (y1 > y0)
    return darts
