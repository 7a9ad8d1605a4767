"""Bring a template's samples onto a page's pieces: first by an affine map, then by a gentle bend."""

from typing import NamedTuple

import numpy as np

from inkgraph.graphs import Floats
from inkgraph.jit import inlined, jit, lean
from inkgraph.lanes import WIDTH, Lanes, floor, load, ramp, spread, store, total, where
from inkgraph.matching.assignment import MOST_PIECES, PLACED, Nearest, Spots, nearest, posed, spots_at
from inkgraph.matching.roles import MARK
from inkgraph.matching.template import ROLE, Template
from inkgraph.tiles import FIELDS, X, Y

DAMPING, RIGIDITY, TIP_WEIGHT = 0.005, 0.0015, 0.04  # per sample
LENGTHWISE = 0.05  # the weight of a pull along a piece. More would lock a circle at the angles of its chords
KNOTS = 4  # a bend is interpolated between KNOTS x KNOTS shifts, one in each lane
STIFFNESS = 0.035  # how a knot resists, as a share of all the samples' weight
PAGE_SAMPLES = 1024
RUN = PLACED  # the further row of those: the length of the straight line that each lies on


class Room(NamedTuple):
    """Scratch space for one template, so that nothing is allocated for each pose."""

    pieces: Floats  # (MOST_PIECES, FIELDS) those around a pose
    placed: Floats  # (PLACED, n) the template's samples on the page
    points: Floats  # (RUN + 1, PAGE_SAMPLES) samples of the page
    overhangs: Floats  # by piece
    rows: Floats  # (7, n and more) what each sample asks of a fit or a bend
    system: Floats  # 7 x 8 by rows: the normal equations, and their solution
    lacking: Floats  # (7, 7) a map of the length that the page lacks
    by_role: Floats  # (2, 4) the length in all, and that which is lacking


@jit
def room_for(template: Template) -> Room:
    count = template.samples.shape[1]
    return Room(
        np.empty((MOST_PIECES, FIELDS), np.float32),
        np.zeros((PLACED, count), np.float32),
        np.zeros((RUN + 1, PAGE_SAMPLES), np.float32),
        np.empty(MOST_PIECES, np.float32),
        np.empty((7, (count // WIDTH + 2) * WIDTH), np.float32),
        np.empty(56, np.float32),
        np.empty((7, 7), np.float32),
        np.empty((2, 4), np.float32),
    )


@inlined
def _pull(best: Nearest, reach: float) -> tuple[Lanes, Lanes, Lanes, Lanes]:
    """The direction in which each sample's piece pulls it, how far, and the root of the weight."""
    past = abs(best.along) - best.half
    is_past = past > max(abs(best.across), 1)
    distance = where(is_past, where(best.along < 0, -past, past), best.across)
    root = max(1 - best.gap * (1 / reach**2), 0) * where(is_past, LENGTHWISE**0.5, 1)
    return where(is_past, best.ux, -best.uy), where(is_past, best.uy, best.ux), distance, root


@inlined
def _pull_to_end(tips: Spots, best: Nearest, reach: float) -> tuple[Lanes, Lanes]:
    """How far ahead of each free end its piece ends, and the root of the weight."""
    cos, sin = best.ux * tips.ux + best.uy * tips.uy, best.ux * tips.uy - best.uy * tips.ux
    ahead = best.along * cos + best.across * sin + abs(cos) * best.half
    return ahead, max(1 - (best.gap + ahead * ahead * 0.5) * (1 / reach**2), 0)


@inlined
def _demand(rows: Floats, at: int, u: Lanes, v: Lanes, nx: Lanes, ny: Lanes, distance: Lanes) -> None:
    """Write the equations which say that the points (u, v) should move by `distance` along (nx, ny)."""
    for row, lanes in enumerate((nx * u, nx * v, nx, ny * u, ny * v, ny, distance)):
        store(rows, row, at, lanes)


@lean
def fit(
    template: Template,
    count: int,
    pose: Floats,
    pieces: Floats,
    reach: float,
    needed: float,
    marks: float,
    room: Room,
) -> float:
    """The share of the first `count` samples in reach. If it is as `needed`, the pose takes one step.

    `marks` is the weight of a mark's sample against the body's.
    """
    samples, unit, missed = template.samples, 2 / template.size, 0.0
    for at in range(0, count, WIDTH):
        own, counts = spots_at(samples, at), ramp() < count - at
        best = nearest(posed(own, pose), pieces, reach)
        missed += total(counts & (best.gap > reach * reach))
        if count - missed < needed * count:
            return 1 - missed / count
        nx, ny, distance, root = _pull(best, reach)
        root *= where(load(samples, ROLE, at) < MARK, 1, np.sqrt(marks)) * counts
        _demand(room.rows, at, own.x * unit, own.y * unit, nx * root, ny * root, distance * root)
    end = at + WIDTH
    if template.tips.shape[1]:  # without them an angle could shrink
        own = spots_at(template.tips, 0)
        tips = posed(own, pose)
        distance, root = _pull_to_end(tips, nearest(tips, pieces, reach), reach)
        root *= np.sqrt(TIP_WEIGHT * count)
        _demand(room.rows, end, own.x * unit, own.y * unit, tips.ux * root, tips.uy * root, distance * root)
        end += WIDTH
    system = room.system
    _normal_equations(room.rows, end, system)
    _restrain(system, pose, unit, count)
    for a, step in enumerate(_solution(system)):
        pose[a] += step * (1.0 if a % 3 == 2 else unit)
    return 1 - missed / count


@inlined
def _normal_equations(rows: Floats, end: int, system: Floats) -> None:
    """The least-squares system of the first columns: its upper triangle, and its right side."""
    for a in range(6):
        for b in range(a, 7):
            products = spread(0)
            for at in range(0, end, WIDTH):
                products += load(rows, a, at) * load(rows, b, at)
            system[8 * a + b] = total(products)


@inlined
def _restrain(system: Floats, pose: Floats, unit: float, count: int) -> None:
    """Damp the step, and draw whatever no stroke holds back to a similarity."""
    handed, rigidity = 1.0 if pose[0] * pose[4] > pose[1] * pose[3] else -1.0, RIGIDITY * count
    for a, b, sign in ((0, 4, -handed), (1, 3, handed)):
        excess = (pose[a] + sign * pose[b]) / unit
        system[8 * a + b] += rigidity * sign
        for entry, factor in ((a, 1.0), (b, sign)):
            system[9 * entry] += rigidity
            system[8 * entry + 6] -= rigidity * factor * excess
    for a in range(6):
        system[9 * a] += DAMPING * count


@inlined
def _solution(system: Floats) -> tuple[float, ...]:
    """Gaussian elimination. A call into LAPACK would cost more than the whole step."""
    for a in range(6):
        for other in range(a + 1, 6):
            factor = system[8 * a + other] / system[9 * a]
            for b in range(other, 7):
                system[8 * other + b] -= factor * system[8 * a + b]
    for a in range(5, -1, -1):
        rest = system[8 * a + 6]
        for b in range(a + 1, 6):
            rest -= system[8 * a + b] * system[48 + b]
        system[48 + a] = rest / system[9 * a]
    return system[48], system[49], system[50], system[51], system[52], system[53]


@inlined
def _share(u: Lanes, v: Lanes, knot: Lanes) -> Lanes:
    """How much a knot moves a point that is given in knots from the top left."""
    row = floor(spread(knot) * (1 / KNOTS))
    return max(1 - abs(u - (knot - row * KNOTS)), 0) * max(1 - abs(v - row), 0)


@lean
def bend(template: Template, pieces: Floats, reach: float, room: Room) -> None:
    """Shift the placed samples towards their pieces by a smooth field."""
    (left, top, right, bottom), placed, rows = template.box, room.placed, room.rows
    count = placed.shape[1]
    for at in range(0, count, WIDTH):
        own = spots_at(template.samples, at)
        u, v = (
            (own.x - left) * ((KNOTS - 1) / (right - left + 1)),
            (own.y - top) * ((KNOTS - 1) / (bottom - top + 1)),
        )
        nx, ny, distance, root = _pull(nearest(spots_at(placed, at), pieces, reach), reach)
        wx, wy = nx * root * root, ny * root * root
        for row, lanes in enumerate((u, v, wx * nx, wx * ny, wy * ny, wx * distance, wy * distance)):
            store(rows, row, at, lanes)
    xx = yy = spread(STIFFNESS * count / KNOTS)
    xy = x = y = spread(0)
    for i in range(count):
        share = _share(rows[0, i], rows[1, i], ramp())
        xx, xy, yy = xx + share * rows[2, i], xy + share * rows[3, i], yy + share * rows[4, i]
        x, y = x + share * rows[5, i], y + share * rows[6, i]
    store(rows, 2, 0, (yy * x - xy * y) / (xx * yy - xy * xy))
    store(rows, 3, 0, (xx * y - xy * x) / (xx * yy - xy * xy))
    for at in range(0, count, WIDTH):
        x, y = load(placed, X, at), load(placed, Y, at)
        for knot in range(KNOTS * KNOTS):
            share = _share(load(rows, 0, at), load(rows, 1, at), knot)
            x, y = x + share * rows[2, knot], y + share * rows[3, knot]
        store(placed, X, at, x)
        store(placed, Y, at, y)
