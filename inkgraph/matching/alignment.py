"""Bring a template's samples onto a page's strokes: first by an affine map, then by a gentle bend.

Each sample is assigned to the stroke that is nearest in place and direction. The few strokes around
a pose are compared with all samples at once, in loops that the compiler vectorises.

A *pose* is six numbers a, b, x, c, d, y that take the template's (u, v) to the page's
(a u + b v + x, c u + d v + y).
"""

import numpy as np

from inkgraph.graphs import Floats, Indices
from inkgraph.grid import near
from inkgraph.jit import inlined, jit
from inkgraph.matching.roles import MARK
from inkgraph.matching.template import LENGTH, ROLE, SURE, UX, UY, Template, X, Y
from inkgraph.packing import PackedPage

# The rows of a table of placed samples, after X, Y, UX, UY, LENGTH and SURE: the squared distance to
# the best piece, and that piece's column. A table of pieces has the same first six rows, with a
# piece's middle in X and Y, and then the stroke that it comes from.
GAP, BEST = 6, 7
STROKE = 6

MOST_PIECES = 4096
DAMPING, RIGIDITY = 0.002, 0.0015  # per sample
KNOTS = 4  # a bend is interpolated between KNOTS x KNOTS shifts
STIFFNESS = 0.035  # how a knot resists, as a share of all the samples' weight

f32 = np.float32


@inlined
def scale_of(pose: Floats) -> float:
    """The geometric mean of a pose's two magnifications."""
    return np.sqrt(abs(pose[0] * pose[4] - pose[1] * pose[3]))


@jit
def stretch_of(pose: Floats) -> float:
    """The logarithm of the ratio of its two magnifications."""
    same, opposed = (
        np.hypot(pose[0] + pose[4], pose[3] - pose[1]),
        np.hypot(pose[0] - pose[4], pose[3] + pose[1]),
    )
    return np.log((same + opposed) / max(abs(same - opposed), 1e-9))


@inlined
def agree(pose: Floats, poses: Floats, row: int, size: float, limit: float) -> bool:
    """Whether two poses put the points of a template of this size within about `limit` of each other."""
    moved = (poses[row, 2] - pose[2]) ** 2 + (poses[row, 5] - pose[5]) ** 2
    turned = (poses[row, 0] - pose[0]) ** 2 + (poses[row, 1] - pose[1]) ** 2
    turned += (poses[row, 3] - pose[3]) ** 2 + (poses[row, 4] - pose[4]) ** 2
    return moved + turned * (0.3 * size) ** 2 < limit * limit


@inlined
def unplace(pose: Floats, x: float, y: float) -> tuple[float, float]:
    """The template's point that a pose takes to (x, y)."""
    x, y, scale = x - pose[2], y - pose[5], 1 / (pose[0] * pose[4] - pose[1] * pose[3])
    return (pose[4] * x - pose[1] * y) * scale, (pose[0] * y - pose[3] * x) * scale


@jit
def pieces_around(
    page: PackedPage, template: Template, pose: Floats, slack: float, scratch: Indices
) -> Floats:
    """The table of the page's strokes that come within `slack` pixels of the posed template's box."""
    left, top, right, bottom = template.box
    pad = slack / scale_of(pose)
    u, v, half_u, half_v = (
        (left + right) / 2,
        (top + bottom) / 2,
        (right - left) / 2 + pad,
        (bottom - top) / 2 + pad,
    )
    x, y = pose[0] * u + pose[1] * v + pose[2], pose[3] * u + pose[4] * v + pose[5]
    wide, high = abs(pose[0]) * half_u + abs(pose[1]) * half_v, abs(pose[3]) * half_u + abs(pose[4]) * half_v
    strokes = near(page.grid, x - wide, y - high, x + wide, y + high, scratch[0], scratch[1])
    count = 0
    for s in strokes:
        u0, v0 = unplace(pose, page.strokes[s, 0], page.strokes[s, 1])
        u1, v1 = unplace(pose, page.strokes[s, 2], page.strokes[s, 3])
        if abs(u0 + u1 - 2 * u) < 2 * half_u + abs(u1 - u0) and abs(v0 + v1 - 2 * v) < 2 * half_v + abs(
            v1 - v0
        ):
            strokes[count] = s
            count += 1
    pieces = np.empty((7, count), np.float32)
    for k in range(count):
        s = strokes[k]
        dx, dy = page.strokes[s, 2] - page.strokes[s, 0], page.strokes[s, 3] - page.strokes[s, 1]
        length = np.sqrt(dx * dx + dy * dy)
        pieces[X, k], pieces[Y, k] = page.strokes[s, 0] + dx / 2, page.strokes[s, 1] + dy / 2
        pieces[UX, k], pieces[UY, k], pieces[LENGTH, k] = dx / length, dy / length, length
        pieces[SURE, k], pieces[STROKE, k] = min(length / 7, 1.0), s
    return pieces


@jit
def place(samples: Floats, count: int, pose: Floats) -> Floats:
    """The table of the first `count` samples under a pose."""
    placed = np.empty((8, count), np.float32)
    a, b, x, c, d, y = pose[0], pose[1], pose[2], pose[3], pose[4], pose[5]
    for i in range(count):
        placed[X, i] = a * samples[X, i] + b * samples[Y, i] + x
        placed[Y, i] = c * samples[X, i] + d * samples[Y, i] + y
        ux, uy = a * samples[UX, i] + b * samples[UY, i], c * samples[UX, i] + d * samples[UY, i]
        norm = np.sqrt(ux * ux + uy * uy)
        placed[UX, i], placed[UY, i] = ux / norm, uy / norm
        placed[LENGTH, i], placed[SURE, i] = samples[LENGTH, i] * norm, samples[SURE, i]
    return placed


@jit
def assign(placed: Floats, pieces: Floats, reach: float) -> None:
    """Fill in each sample's best piece. A turn of about 40 degrees counts as much as `reach` pixels."""
    xs, ys, uxs, uys, sure = placed[X], placed[Y], placed[UX], placed[UY], placed[SURE]
    # Distance and column share one integer, so that a plain minimum finds both.
    best, unit = np.full(len(xs), 2**31 - 1, np.int32), f32(4096 / reach**2)
    for k in range(min(pieces.shape[1], MOST_PIECES)):
        x, y, ux, uy = pieces[X, k], pieces[Y, k], pieces[UX, k], pieces[UY, k]
        half, lever, column = pieces[LENGTH, k] * f32(0.5), f32(1.55 * reach) * pieces[SURE, k], np.int32(k)
        for i in range(len(xs)):
            dx, dy = xs[i] - x, ys[i] - y
            across, along = dx * uy - dy * ux, max(abs(dx * ux + dy * uy) - half, f32(0))
            turn = (uxs[i] * uy - uys[i] * ux) * lever * sure[i]
            squared = min((across * across + along * along + turn * turn) * unit, f32(500_000))
            best[i] = min(best[i], np.int32(np.int32(squared) * MOST_PIECES + column))
    for i in range(len(xs)):
        placed[GAP, i], placed[BEST, i] = best[i] // MOST_PIECES / unit, best[i] % MOST_PIECES


@inlined
def _pull(placed: Floats, pieces: Floats, i: int, reach: float) -> tuple[float, float, float, float]:
    """The direction in which a sample's piece pulls it, how far, and with what weight."""
    k = int(placed[BEST, i])
    ux, uy = np.float64(pieces[UX, k]), np.float64(pieces[UY, k])
    dx, dy = pieces[X, k] - placed[X, i], pieces[Y, k] - placed[Y, i]
    weight = max(1 - placed[GAP, i] / (reach * reach), 0.0) ** 2
    along, across = dx * ux + dy * uy, dy * ux - dx * uy
    past = np.sign(along) * (abs(along) - pieces[LENGTH, k] / 2)
    if past * along > 0 and abs(past) > max(abs(across), 1.0):
        return ux, uy, past, weight
    return -uy, ux, across, weight


@jit
def fit(template: Template, count: int, pose: Floats, pieces: Floats, reach: float) -> float:
    """Improve a pose in place by one robust least-squares step. Returns the share of samples in reach."""
    placed = place(template.samples, count, pose)
    assign(placed, pieces, reach)
    system, row, unit = np.zeros((6, 7)), np.empty(7), 2 / template.size
    reached = 0
    for i in range(count):
        if placed[GAP, i] < reach * reach:
            reached += 1
            nx, ny, distance, weight = _pull(placed, pieces, i, reach)
            weight *= 1.0 if template.samples[ROLE, i] < MARK else 0.3
            u, v = template.samples[X, i] * unit, template.samples[Y, i] * unit
            row[0], row[1], row[2], row[3], row[4], row[5], row[6] = (
                nx * u,
                nx * v,
                nx,
                ny * u,
                ny * v,
                ny,
                distance,
            )
            for a in range(6):
                for b in range(7):
                    system[a, b] += weight * row[a] * row[b]
    handed = 1.0 if pose[0] * pose[4] > pose[1] * pose[3] else -1.0
    for a, b, sign in ((0, 4, -handed), (1, 3, handed)):  # what no stroke holds returns to a similarity
        excess = (pose[a] + sign * pose[b]) / unit
        system[a, b] += sign * RIGIDITY * count
        system[b, a] += sign * RIGIDITY * count
        for entry, factor in ((a, 1.0), (b, sign)):
            system[entry, entry] += RIGIDITY * count
            system[entry, 6] -= factor * excess * RIGIDITY * count
    for a in range(6):
        system[a, a] += DAMPING * count
    for a in range(6):
        for other in range(6):
            factor = system[other, a] / system[a, a] if other != a else 0.0
            for b in range(7):
                system[other, b] -= factor * system[a, b]
    for a in range(6):
        pose[a] += system[a, 6] / system[a, a] * (1.0 if a % 3 == 2 else unit)
    return reached / count


@jit
def bend(template: Template, placed: Floats, pieces: Floats, reach: float) -> None:
    """Shift placed samples towards their pieces by a smooth field."""
    assign(placed, pieces, reach)
    left, top, right, bottom = template.box
    count = placed.shape[1]
    sums, shares = np.zeros((KNOTS * KNOTS, 5)), np.empty((count, 4), np.float32)
    knots = np.empty((count, 4), np.int32)
    for i in range(count):
        u = (template.samples[X, i] - left) / (right - left + 1) * (KNOTS - 1)
        v = (template.samples[Y, i] - top) / (bottom - top + 1) * (KNOTS - 1)
        nx, ny, distance, weight = _pull(placed, pieces, i, reach)
        for corner in range(4):
            column, row = int(u) + corner % 2, int(v) + corner // 2
            knot, share = row * KNOTS + column, (1 - abs(u - column)) * (1 - abs(v - row))
            knots[i, corner], shares[i, corner] = knot, share
            for k, term in enumerate((nx * nx, nx * ny, ny * ny, nx * distance, ny * distance)):
                sums[knot, k] += weight * share * term
    for knot in range(len(sums)):
        a, b, c = (
            sums[knot, 0] + STIFFNESS * count / KNOTS,
            sums[knot, 1],
            sums[knot, 2] + STIFFNESS * count / KNOTS,
        )
        x, y = sums[knot, 3], sums[knot, 4]
        sums[knot, 0], sums[knot, 1] = (c * x - b * y) / (a * c - b * b), (a * y - b * x) / (a * c - b * b)
    for i in range(count):
        for corner in range(4):
            placed[X, i] += shares[i, corner] * sums[knots[i, corner], 0]
            placed[Y, i] += shares[i, corner] * sums[knots[i, corner], 1]
