"""Path keys: what a path's shape hashes to, the frame that it fixes, and a sketch of the ink around it.

A path's *shape* is a few moments of its line about its centroid. None changes when the path is
moved, turned, scaled or mirrored. Its *key* is the cell of a fixed lattice in which they fall.
Its *frame* is its centroid, its radius of gyration and the phase of its strongest harmonic, so that
two paths with one key give a whole pose, up to that harmonic's symmetry.
Its *sketch* is 256 bits: which of 4 directions occur in each of 8 x 8 cells laid out in its frame.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inkgraph.graphs import POSTING, Floats, Paths, Postings
from inkgraph.grid import Grid, near
from inkgraph.jit import jit

Sketches = NDArray[np.uint64]

# Length over radius (log), mean distance over radius, harmonics 2, 3 and 4, and how square the turns are.
CELL_SIZES = np.array([0.18, 0.05, 0.15, 0.13, 0.16, 0.4], np.float32)
CELL_BITS = 6
ROUND = 0.22  # a path whose harmonics are all weaker than this fixes no angle
RADIUS_RANGE = (4.5, 900.0)
STRAIGHT = 0.985  # a second harmonic above this is a mere line
SKETCH_SPAN = 2.0  # radii to each side
SKETCH_BLUR = (0.11, 0.8, 0.25)  # a page's sketch is widened by these radii, pixels and direction steps
RADIUS_STEPS, ANGLE_STEPS = 4096, 65536 / (2 * np.pi)  # per natural logarithm and per radian

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(5)


class Shapes(NamedTuple):
    """One row per path."""

    centre: Floats  # (p, 2)
    radius: Floats
    cell: Floats  # (p, 6) the invariants, in lattice units
    strength: Floats  # (p, 5) by order of symmetry: [0] is `ROUND`, and [2:] are the harmonics'
    angle: Floats  # (p, 5) the frame's angle under each order

    def usable(self) -> NDArray[np.intp]:
        """The paths that have a shape and a symbol's size. Of those that coincide, the first."""
        sized = (self.radius >= RADIUS_RANGE[0]) & (self.radius <= RADIUS_RANGE[1])
        rows = np.flatnonzero(sized & (self.strength[:, 2] < 2 * STRAIGHT))
        place = np.column_stack([self.centre, 2 * self.radius, 4 * self.cell[:, 0]])[rows].astype(np.int64)
        return rows[np.sort(np.unique(place @ (1 << 44, 1 << 24, 1 << 10, 1), return_index=True)[1])]


def shapes_of(paths: Paths) -> Shapes:
    """Describe every path."""
    centre, radius, plain, harmonics = _moments(paths.segments, paths.starts)
    order, size = np.arange(5, dtype=np.float32), np.abs(harmonics)
    cell = np.column_stack([plain[:, :2], size[:, 2:], plain[:, 2]]) / CELL_SIZES
    strength = size * order
    strength[:, 0] = ROUND
    angle = np.angle(harmonics) / np.maximum(order, 1)
    return Shapes(centre, radius, cell, strength, angle.astype(np.float32))


def hashed(cell: NDArray[np.floating], order: NDArray[np.integer]) -> NDArray[np.int64]:
    """The key of each lattice cell under an order of symmetry: the digits, packed."""
    digits = np.clip(np.floor(cell), 0, (1 << CELL_BITS) - 1).astype(np.int64)
    return digits @ (8 << CELL_BITS * np.arange(len(CELL_SIZES), dtype=np.int64)) + order


def postings_of(paths: Paths, segments: Floats, grid: Grid) -> Postings:
    """A page's postings, given its paths and all its strokes."""
    shapes = shapes_of(paths)
    rows = shapes.usable()
    order = shapes.strength[rows].argmax(axis=1)
    keys = hashed(shapes.cell[rows], order)
    frames = np.column_stack([shapes.centre[rows], shapes.radius[rows], shapes.angle[rows, order]])
    records = np.zeros(len(rows), POSTING)
    records["x"], records["y"] = frames[:, :2].T
    coded = np.column_stack([np.log(frames[:, 2]) * RADIUS_STEPS, frames[:, 3] * ANGLE_STEPS])
    records["frame"] = np.rint(coded).astype(np.int64) % 65536
    records["sketch"] = _page_sketches(frames, segments, grid)
    by_key = np.argsort(keys, kind="stable")
    return Postings(keys[by_key], records[by_key])


@jit
def _moments(
    segments: Floats, starts: NDArray[np.int32]
) -> tuple[Floats, Floats, Floats, NDArray[np.complex64]]:
    count = len(starts) - 1
    centre, radius = np.zeros((count, 2), np.float32), np.zeros(count, np.float32)
    plain, harmonics = np.zeros((count, 3), np.float32), np.zeros((count, 5), np.complex64)
    for p in range(count):
        length, middle, turns = 1e-9, 0j, 0j
        for s in range(starts[p], starts[p + 1]):
            a, b = complex(segments[s, 0], segments[s, 1]), complex(segments[s, 2], segments[s, 3])
            size = abs(b - a) + 1e-9
            doubled = (b - a) * (b - a) / (size * size)
            length, middle, turns = (
                length + size,
                middle + size * (a + b) / 2,
                turns + size * doubled * doubled,
            )
        middle /= length
        distance, squared, second, third, fourth = 0.0, 1e-9, 0j, 0j, 0j
        for s in range(starts[p], starts[p + 1]):
            a, b = complex(segments[s, 0], segments[s, 1]), complex(segments[s, 2], segments[s, 3])
            for k in range(len(_NODES)):
                z, weight = (a + b) / 2 + (b - a) * _NODES[k] / 2 - middle, abs(b - a) * _WEIGHTS[k] / 2
                r = np.sqrt(z.real**2 + z.imag**2) + 1e-9
                term, unit = weight * z * z, z * (1 / r)
                distance, squared = distance + weight * r, squared + weight * r * r
                second, third, fourth = second + term, third + term * unit, fourth + term * unit * unit
        centre[p, 0], centre[p, 1], radius[p] = middle.real, middle.imag, np.sqrt(squared / length)
        plain[p, 0], plain[p, 1] = np.log(length / radius[p]), 1.02 - distance / length / radius[p]
        plain[p, 2] = 0.1 + abs(turns) / length
        harmonics[p, 2], harmonics[p, 3], harmonics[p, 4] = (
            second / squared,
            third / squared,
            fourth / squared,
        )
    return centre, radius, plain, harmonics


@jit
def _page_sketches(frames: Floats, segments: Floats, grid: Grid) -> Sketches:
    sketches = np.zeros((len(frames), 4), np.uint64)
    seen, found = np.zeros(len(segments), np.int32), np.empty(len(segments), np.int32)
    for p in range(len(frames)):
        x, y, reach = frames[p, 0], frames[p, 1], 1.42 * SKETCH_SPAN * frames[p, 2]
        strokes = near(grid, x - reach, y - reach, x + reach, y + reach, seen, found)
        draw(sketches[p], frames[p], segments, strokes, 1.0)
    return sketches


@jit
def draw(sketch: Sketches, frame: Floats, segments: Floats, strokes: NDArray[np.int32], blur: float) -> None:
    """Set the bits of some strokes in the sketch of one frame, widened by `blur` times `SKETCH_BLUR`."""
    per_pixel = 4 / (SKETCH_SPAN * frame[2])
    cos, sin = np.cos(frame[3]) * per_pixel, np.sin(frame[3]) * per_pixel
    spread = blur * (SKETCH_BLUR[0] * frame[2] + SKETCH_BLUR[1]) * per_pixel
    for s in strokes:
        ax, ay = segments[s, 0] - frame[0], segments[s, 1] - frame[1]
        bx, by = segments[s, 2] - segments[s, 0], segments[s, 3] - segments[s, 1]
        x, y, dx, dy = (
            4 + ax * cos + ay * sin,
            4 + ay * cos - ax * sin,
            bx * cos + by * sin,
            by * cos - bx * sin,
        )
        length = np.sqrt(dx * dx + dy * dy)
        if (
            length < 0.08
            or max(x, x + dx) < 0
            or min(x, x + dx) > 8
            or max(y, y + dy) < 0
            or min(y, y + dy) > 8
        ):
            continue
        cells, steps = np.uint64(0), int(length * 3) + 1
        nearest = ((4 - x) * dx + (4 - y) * dy) / (length * length) * steps
        for k in range(max(int(nearest) - 24, 0), min(int(nearest) + 24, steps)):
            cx, cy = x + dx * (k + 0.5) / steps + 8, y + dy * (k + 0.5) / steps + 8
            left, right = max(int(cx - spread) - 8, 0), min(int(cx + spread) - 8, 7)
            for row in range(max(int(cy - spread) - 8, 0), min(int(cy + spread) - 8, 7) + 1):
                if left <= right:
                    cells |= np.uint64((2 << right) - (1 << left)) << np.uint64(8 * row)
        direction, sway = np.arctan2(dy, dx) * 4 / np.pi + 8.5, blur * SKETCH_BLUR[2]
        for step in range(int(direction - sway), int(direction + sway) + 1):
            sketch[step % 4] |= cells
