"""A page's largest paths, and the shingles that they make.

A path key alone says little: unrelated drawings share a third of theirs. So a shingle is a key with a
context that survives turning and scaling, either its place on the page or a neighbour.
"""

import numpy as np
from numpy.typing import NDArray

from inkgraph.graphs import Paths
from inkgraph.keys import hashed, shapes_of

MOST = 600  # the smaller a path, the less likely it is to survive a scanner
COARSER = 2  # cells of the key lattice that count as one, along each axis
NEIGHBOURS = 8
SIZE_STEPS = 4  # per natural logarithm
PLACE_STEPS = 12  # per radius of the page

LANDMARK = np.dtype([("at", "<c8"), ("radius", "<f4"), ("key", "<i8"), ("nearest", "<u2", NEIGHBOURS)])
Landmarks = NDArray[np.void]
Shingles = NDArray[np.uint64]


def landmarks_of(paths: Paths) -> Landmarks:
    shapes = shapes_of(paths)
    rows = shapes.usable()
    rows = rows[np.argsort(-shapes.radius[rows], kind="stable")[:MOST]]
    marks = np.zeros(len(rows), LANDMARK)
    marks["at"], marks["radius"] = shapes.centre[rows] @ (1, 1j), shapes.radius[rows]
    marks["key"] = hashed(shapes.cell[rows] / COARSER, shapes.strength[rows].argmax(axis=1))
    apart = abs(marks["at"][:, None] - marks["at"]) + np.diag(np.full(len(marks), np.inf))
    nearest = np.argsort(apart, axis=1)[:, :-1][:, :NEIGHBOURS]
    marks["nearest"][:, : nearest.shape[1]] = nearest
    return marks


class View:
    """Landmarks with all their shingles, in order so that two views' can be joined."""

    def __init__(self, marks: Landmarks) -> None:
        shingles = np.hstack([marks["key"].astype(np.uint64)[:, None], placed(marks), paired(marks)])
        order = np.argsort(shingles, axis=None)
        self.marks = marks
        self.shingles: Shingles = shingles.ravel()[order]
        self.owners = order // shingles.shape[1]


def placed(marks: Landmarks) -> Shingles:
    """(n, 1) each key with its size and its distance from the middle of the drawing. These outlast noise."""
    if not len(marks):
        return np.empty((0, 1), np.uint64)
    out = abs(marks["at"] - np.average(marks["at"], weights=marks["radius"]))
    extent = np.sqrt(np.average(out**2 + marks["radius"] ** 2, weights=marks["radius"]))
    size = SIZE_STEPS * np.log(marks["radius"] / extent)
    return _mixed(marks["key"], size, PLACE_STEPS * out / extent)[:, None]


def paired(marks: Landmarks) -> Shingles:
    """(n, neighbours) each key with a neighbour's key, size and distance. These outlast edits and crops."""
    nearest = marks["nearest"][:, : len(marks) - 1]
    radius, key = marks["radius"][:, None], marks["key"][:, None]
    size = SIZE_STEPS * np.log(radius / marks["radius"][nearest]) + 0.5
    distance = SIZE_STEPS * np.log(0.5 + abs(marks["at"][:, None] - marks["at"][nearest]) / radius)
    return _mixed(key, marks["key"][nearest], size, distance)


def _mixed(*columns: NDArray[np.number]) -> Shingles:
    """One hash of the whole parts of some numbers."""
    mixed = np.zeros(1, np.uint64)
    for column in columns:
        mixed = (mixed ^ (column // 1).astype(np.int64).view(np.uint64)) * np.uint64(0x9E3779B97F4A7C15)
        mixed ^= mixed >> np.uint64(29)
    return mixed
