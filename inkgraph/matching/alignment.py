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
DAMPING, RIGIDITY, TIP_WEIGHT = 0.005, 0.0015, 0.04  # per sample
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
def coincide(pose: Floats, size: float, other: Floats, other_size: float) -> bool:
    """Whether two templates are posed in one place at one size, however they are turned."""
    extent, other_extent = size * scale_of(pose), other_size * scale_of(other)
    small, large = min(extent, other_extent), max(extent, other_extent)
    return large < 1.3 * small and (pose[2] - other[2]) ** 2 + (pose[5] - other[5]) ** 2 < (0.1 * small) ** 2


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
    return pieces_of(page.strokes, strokes[:count])


@jit
def pieces_of(segments: Floats, chosen: Indices) -> Floats:
    """The table of some rows of an array whose first four columns are segments."""
    pieces = np.empty((7, len(chosen)), np.float32)
    for k, s in enumerate(chosen):
        dx, dy = segments[s, 2] - segments[s, 0], segments[s, 3] - segments[s, 1]
        length = np.sqrt(dx * dx + dy * dy)
        pieces[X, k], pieces[Y, k] = segments[s, 0] + dx / 2, segments[s, 1] + dy / 2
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
def fit(template: Template, count: int, pose: Floats, pieces: Floats, reach: float, needed: float) -> float:
    """The share of samples in reach. If it is as `needed`, the pose takes one least-squares step."""
    samples = template.samples
    placed = place(samples, count, pose)
    assign(placed, pieces, reach)
    reached = 0
    for i in range(count):
        reached += placed[GAP, i] < reach * reach
    if reached < needed * count:
        return reached / count
    system, unit = np.zeros((6, 8), np.float32), 2 / template.size
    for i in range(count):
        nx, ny, distance, weight = _pull(placed, pieces, i, reach)
        weight *= 1.0 if samples[ROLE, i] < MARK else 0.3
        _add(system, samples[X, i] * unit, samples[Y, i] * unit, nx, ny, distance, weight)
    tips = place(template.tips, template.tips.shape[1], pose)
    assign(tips, pieces, reach)
    for i in range(tips.shape[1]):
        distance, weight = _pull_to_end(tips, pieces, i, reach)
        u, v = template.tips[X, i] * unit, template.tips[Y, i] * unit
        _add(system, u, v, tips[UX, i], tips[UY, i], distance, weight * TIP_WEIGHT * count)
    _restrain(system, pose, unit, count)
    _eliminate(system)
    for a in range(6):
        pose[a] += system[a, 6] / system[a, a] * (1.0 if a % 3 == 2 else unit)
    return reached / count


@inlined
def _pull_to_end(tips: Floats, pieces: Floats, i: int, reach: float) -> tuple[float, float]:
    """How far ahead of a free end its piece ends, and the weight. Without this an angle could shrink."""
    k, ux, uy = int(tips[BEST, i]), tips[UX, i], tips[UY, i]
    ahead = (pieces[X, k] - tips[X, i]) * ux + (pieces[Y, k] - tips[Y, i]) * uy
    ahead += abs(pieces[UX, k] * ux + pieces[UY, k] * uy) * pieces[LENGTH, k] / 2
    return ahead, max(1 - (tips[GAP, i] + ahead * ahead / 2) / (reach * reach), 0.0) ** 2


@inlined
def _add(system: Floats, u: float, v: float, nx: float, ny: float, distance: float, weight: float) -> None:
    """Add to the normal equations that the point (u, v) should move by `distance` along (nx, ny)."""
    row = (f32(nx * u), f32(nx * v), f32(nx), f32(ny * u), f32(ny * v), f32(ny), f32(distance), f32(0))
    for a in range(6):
        for b in range(8):
            system[a, b] += f32(weight) * row[a] * row[b]


@inlined
def _restrain(system: Floats, pose: Floats, unit: float, count: int) -> None:
    """Damp the step, and draw whatever no stroke holds back to a similarity."""
    handed = 1.0 if pose[0] * pose[4] > pose[1] * pose[3] else -1.0
    for a, b, sign in ((0, 4, -handed), (1, 3, handed)):
        excess = (pose[a] + sign * pose[b]) / unit
        for entry, other, factor in ((a, b, 1.0), (b, a, sign)):
            system[entry, entry] += RIGIDITY * count
            system[entry, other] += RIGIDITY * count * sign
            system[entry, 6] -= RIGIDITY * count * factor * excess
    for a in range(6):
        system[a, a] += DAMPING * count


@inlined
def _eliminate(system: Floats) -> None:
    """Gauss-Jordan elimination. A call into LAPACK would cost more than the whole step."""
    for a in range(6):
        for other in range(6):
            factor = system[other, a] / system[a, a] * (other != a)
            for b in range(8):
                system[other, b] -= factor * system[a, b]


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
