"""A candidate region: the part of a page that an example covers under a proposed pose.

Everything here is in the page's working pixels. A pose is the 2 x 3 affine map from the template.
"""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from inkgraph.graphs import Floats
from inkgraph.grid import near
from inkgraph.jit import jit
from inkgraph.matching.explanation import Pair
from inkgraph.matching.methods.drawings import Drawing, Figures, Reals, Rows, lengths

TOLERANCE = 2.0, 0.012  # how far a stroke may lie from its counterpart: pixels, plus a share of the size
LOOSE = 2.0  # times as far under a pose that has only been proposed
EXTRA = 0.8  # what unmatched ink in the region costs, against as much ink of the example that is unmatched
DAMPING, RIGIDITY = 0.003, 0.01  # how a pose resists any change, and being stretched


class Anchors(NamedTuple):
    """Points of the placed example, and how far each would have to move along a direction."""

    points: Reals  # (a, 2)
    normals: Reals  # (a, 2)
    shifts: Reals
    weights: Reals


class Verdict(NamedTuple):
    """What a matcher makes of a window."""

    score: float
    anchors: Anchors
    pairs: Iterable[Pair]  # worked out only if they are read
    complete: bool = True  # false if the solver ran out of time


Matcher = Callable[["Window"], Verdict]

NO_MATCH = Verdict(0.0, Anchors(np.zeros((0, 2)), np.zeros((0, 2)), np.zeros(0), np.zeros(0)), ())


def scale_of(poses: Reals) -> Reals:
    """The geometric mean of the scales of (..., 2, 3) poses."""
    return np.sqrt(np.abs(poses[..., 0, 0] * poses[..., 1, 1] - poses[..., 0, 1] * poses[..., 1, 0]))


def moved(points: Floats | Reals, pose: Reals) -> Reals:
    """Points or segments under a pose."""
    return (points.reshape(-1, 2) @ pose[:, :2].T + pose[:, 2]).reshape(points.shape)


def score_of(found: float, extra: float) -> float:
    """From the share of the example that is matched, and what else the region holds, in the same units."""
    return float(found / (1 + EXTRA * extra))


class Window:
    """The example's figure laid on the page, and the strokes under it."""

    def __init__(
        self, page: Drawing, figures: Figures, pose: Reals, loose: bool = False, bold: bool = False
    ) -> None:
        self.page, self.pose, self.loose = page, pose, loose
        self.size = float(figures.model.template.size * scale_of(pose))
        self.tolerance = (TOLERANCE[0] + TOLERANCE[1] * self.size) * (LOOSE if loose else 1)
        self.figure = figures.sized(self.size, bold)
        self.placing = pose @ self.figure.to_template
        is_mirrored = pose[0, 0] * pose[1, 1] < pose[0, 1] * pose[1, 0]
        self.hull = moved(self.figure.hull[::-1] if is_mirrored else self.figure.hull, self.placing)

    @cached_property
    def strokes(self) -> Rows:
        """The page's strokes that come within reach of the example's convex hull."""
        reach = 2 * self.tolerance
        (left, top), (right, bottom) = self.hull.min(axis=0) - reach, self.hull.max(axis=0) + reach
        seen, found = np.zeros((2, len(self.page.segments)), np.int32)
        rows = np.sort(near(self.page.grid, left, top, right, bottom, seen, found)).astype(np.intp)
        return rows[lengths(self.clipped(self.page.segments[rows], reach)) > 0]

    def clipped(self, segments: Floats | Reals, margin: float) -> Reals:
        """What is left of segments within the hull grown by `margin`. Those outside it have no length."""
        return _clip(segments.astype(float), self.hull, margin)

    def inside(self, segments: Floats | Reals) -> Reals:
        """The length of segments well within the hull, where they cannot be a neighbour's."""
        return lengths(self.clipped(segments, -0.7 * self.tolerance))

    def refitted(self, anchors: Anchors) -> Reals:
        """The pose that moves the anchors as they ask, by least squares."""
        centre, radius = self.pose[:, 2], self.size / 2
        homogeneous = np.column_stack([(anchors.points - centre) / radius, np.ones(len(anchors.points))])
        design = (anchors.normals[:, :, None] * homogeneous[:, None]).reshape(-1, 6)
        weighted = design.T * (anchors.weights / max(anchors.weights.sum(), 1e-9))
        change = np.linalg.solve(weighted @ design + _RESISTANCE, weighted @ anchors.shifts).reshape(2, 3)
        linear = self.pose[:, :2] + change[:, :2] / radius @ self.pose[:, :2]
        return np.column_stack([linear, centre + change[:, 2]])


_STRAINS = np.array([[1, 0, 0, 0, -1, 0], [0, 1, 0, 1, 0, 0]]) / 2
_RESISTANCE = DAMPING * np.eye(6) + RIGIDITY * _STRAINS.T @ _STRAINS


@jit
def _clip(segments: Reals, hull: Reals, margin: float) -> Reals:
    clipped = np.zeros_like(segments)
    for s in range(len(segments)):
        x, y = segments[s, 0], segments[s, 1]
        dx, dy, start, stop = segments[s, 2] - x, segments[s, 3] - y, 0.0, 1.0
        for k in range(len(hull)):
            nx, ny = hull[k, 1] - hull[k - 1, 1], hull[k - 1, 0] - hull[k, 0]
            beyond = nx * (x - hull[k, 0]) + ny * (y - hull[k, 1]) - margin * np.sqrt(nx * nx + ny * ny)
            rate = nx * dx + ny * dy
            if rate > 0:
                stop = min(stop, -beyond / rate)
            elif rate < 0:
                start = max(start, -beyond / rate)
            elif beyond > 0:
                stop = 0.0
        if start < stop:
            clipped[s, 0], clipped[s, 1] = x + start * dx, y + start * dy
            clipped[s, 2], clipped[s, 3] = x + stop * dx, y + stop * dy
    return clipped
