"""A *pose* is six numbers a, b, x, c, d, y that take a template's (u, v) to a page's
(a u + b v + x, c u + d v + y)."""

import numpy as np

from inkgraph.graphs import Floats
from inkgraph.jit import inlined
from inkgraph.lanes import Lanes


@inlined
def scale_of(pose: Floats) -> float:
    """The geometric mean of a pose's two magnifications."""
    return np.sqrt(abs(pose[0] * pose[4] - pose[1] * pose[3]))


@inlined
def stretch_of(pose: Floats) -> float:
    """The logarithm of the ratio of its two magnifications."""
    same = np.sqrt((pose[0] + pose[4]) ** 2 + (pose[3] - pose[1]) ** 2)
    opposed = np.sqrt((pose[0] - pose[4]) ** 2 + (pose[3] + pose[1]) ** 2)
    return np.log((same + opposed) / max(abs(same - opposed), 1e-9))


@inlined
def turn(pose: Floats, u: Lanes, v: Lanes) -> tuple[Lanes, Lanes]:
    """Where a pose takes a vector."""
    return pose[0] * u + pose[1] * v, pose[3] * u + pose[4] * v


@inlined
def move(pose: Floats, u: Lanes, v: Lanes) -> tuple[Lanes, Lanes]:
    """Where a pose takes a point."""
    x, y = turn(pose, u, v)
    return x + pose[2], y + pose[5]


@inlined
def turn_back(pose: Floats, x: Lanes, y: Lanes) -> tuple[Lanes, Lanes]:
    """The template's vector that a pose takes to (x, y)."""
    scale = np.float32(1) / (pose[0] * pose[4] - pose[1] * pose[3])
    return (pose[4] * x - pose[1] * y) * scale, (pose[0] * y - pose[3] * x) * scale


@inlined
def move_back(pose: Floats, x: Lanes, y: Lanes) -> tuple[Lanes, Lanes]:
    """The template's point that a pose takes to (x, y)."""
    return turn_back(pose, x - pose[2], y - pose[5])


@inlined
def squared_distance(pose: Floats, other: Lanes, size: float) -> Lanes:
    """About how far apart two poses put the points of a template of this size, squared."""
    a, b, x = other[0] - pose[0], other[1] - pose[1], other[2] - pose[2]
    c, d, y = other[3] - pose[3], other[4] - pose[4], other[5] - pose[5]
    return x * x + y * y + (a * a + b * b + c * c + d * d) * (0.3 * size) ** 2


@inlined
def coincide(pose: Floats, size: float, other: Floats, other_size: float) -> bool:
    """Whether two templates are posed in one place at one size, however they are turned."""
    moved, extent = (pose[2] - other[2]) ** 2 + (pose[5] - other[5]) ** 2, size * scale_of(pose)
    if moved >= (0.1 * extent) ** 2:
        return False
    other_extent = other_size * scale_of(other)
    small, large = min(extent, other_extent), max(extent, other_extent)
    return large < 1.3 * small and moved < (0.1 * small) ** 2
