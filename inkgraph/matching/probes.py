"""Turn an example into *probes*: the keys to look up, and what a posting under each would mean.

A page stores each path once, under one key and one frame. All the doubt is on this side: a path of
the example is tried mirrored and stretched, under every frame that a page might have given it, and
in the neighbouring cells of the lattice when it lies near their wall.
"""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inkgraph.graphs import Floats, Indices, Paths
from inkgraph.jit import jit
from inkgraph.keys import RADIUS_STEPS, SKETCH_SPAN, Shapes, Sketches, draw, hashed, shapes_of
from inkgraph.matching.roles import BODY
from inkgraph.matching.template import PATHS, Model

STRETCH = 1.3
VIEWS = np.array(
    [np.diag([flip * wide, 1 / wide]) for wide in (1, STRETCH**0.5, STRETCH**-0.5) for flip in (1, -1)],
    np.float32,
)
STEADINESS = np.array([1, 1, 1, 1, 1, 0.6], np.float32)  # directions are noisier than positions
STRETCH_BIAS, MIRROR_BIAS = 0.055, 0.001  # between views that fit alike, the plainer wins
ROUND_ANGLES = 24
CELL_SLACK = (0.14, 3.5, 0.48)  # in cells: at least, plus this over the radius in pixels, at most
ORDER_SLACK = (0.06, 2.0)  # by how much a harmonic may be weaker than the strongest, likewise

# A frame's sketches: the bits that a page must have, those that it should not, those that a clean
# copy would have, and those of which the example knows anything.
NEEDED, UNWANTED, IDEAL, KNOWN = range(4)

_STEPS = np.array(
    [step for step in itertools.product((-1, 0, 1), repeat=6) if np.count_nonzero(step) < 5], np.float32
)


class Frames(NamedTuple):
    """The ways in which the examples' paths may be framed on a page."""

    model: Indices  # whose path it is
    path: Indices  # which of that model's
    to_frame: Floats  # (f, 6) affine map from the template to the unit frame
    bias: Floats  # what its view costs in likeness
    least_code: Indices  # the coded radius below which the model would be too small to make out
    sketches: Sketches  # (f, 4, 4)


class Probes(NamedTuple):
    """Frames, and the keys that lead to them."""

    frames: Frames
    keys: NDArray[np.int64]  # (k,) ascending, with repeats
    rows: Indices  # (k,) the frame that each key stands for
    odds: Floats  # (k,) how likely an occurrence is to be found by this key, times how much it tells


def probes_of(models: Sequence[Model], symmetries: Sequence[Floats]) -> Probes:
    """The probes of all the models of one symbol."""
    parts: list[Probes] = []
    for number, (model, own) in enumerate(zip(models, symmetries, strict=True)):
        is_chiral = (np.linalg.det(own.reshape(-1, 2, 3)[..., :2]) > 0).all()
        parts += [_view_probes(number, model, view) for view in VIEWS if is_chiral or view[0, 0] > 0]
    firsts = np.cumsum([0] + [len(part.frames.path) for part in parts[:-1]], dtype=np.int32)
    frames = Frames(*map(np.concatenate, zip(*(part.frames for part in parts), strict=True)))
    keys, odds = np.concatenate([part.keys for part in parts]), np.concatenate([part.odds for part in parts])
    rows = np.concatenate([part.rows + first for part, first in zip(parts, firsts, strict=True)])
    order = np.argsort(keys, kind="stable")
    return Probes(frames, keys[order], rows[order], odds[order])


def _seen_through(view: Floats, segments: Floats) -> Floats:
    return (segments.reshape(-1, 2) @ view.T).reshape(-1, 4)


def _view_probes(number: int, model: Model, view: Floats) -> Probes:
    shapes = shapes_of(Paths(_seen_through(view, model.paths.segments), model.paths.starts))
    path, order, angle, turns = _framings(shapes)
    centre, radius, is_stretched = shapes.centre[path], shapes.radius[path], bool(view[1, 1] != 1)
    cos, sin = np.cos(angle) / radius, np.sin(angle) / radius
    turn = np.stack([cos, sin, -sin, cos], axis=1).reshape(-1, 2, 2)
    strokes = _seen_through(view, model.tracing.graph.segments - np.tile(model.centre, 2))
    hull = np.ascontiguousarray((model.core @ view.T)[:: 1 if view[0, 0] > 0 else -1])
    placings = np.column_stack([centre, radius, angle]).astype(np.float32)
    frames = Frames(
        model=np.full(len(path), number, np.int32),
        path=path.astype(np.int32),
        to_frame=np.dstack([turn @ view, -turn @ centre[..., None]]).reshape(-1, 6).astype(np.float32),
        bias=np.full(len(path), STRETCH_BIAS * is_stretched + MIRROR_BIAS * (view[0, 0] < 0), np.float32),
        least_code=(np.log(0.9 * model.template.smallest * radius) * RADIUS_STEPS).astype(np.int32),
        sketches=_sketches(placings, strokes, np.flatnonzero(model.roles == BODY).astype(np.int32), hull),
    )
    strain = _strain(shapes)[path]
    row, step = np.nonzero(strain <= 1)
    odds = np.exp(-3 * strain[row, step]) / turns[row] * (0.15 if is_stretched else 1)
    odds *= np.bitwise_count(frames.sketches[:, NEEDED]).sum(axis=1)[row] ** 2
    keys = hashed(shapes.cell[path[row]] + _STEPS[step], order[row])
    return Probes(frames, keys, row.astype(np.int32), odds.astype(np.float32))


def _framings(shapes: Shapes) -> tuple[NDArray[np.intp], NDArray[np.intp], Floats, NDArray[np.intp]]:
    """Every frame that a page might give: its path, order of symmetry, angle and number of angles."""
    slack = ORDER_SLACK[0] + ORDER_SLACK[1] / shapes.radius
    strong = shapes.strength >= (shapes.strength.max(axis=1, initial=0) - slack)[:, None]
    strong[:, 1] = False
    path, order = np.nonzero(strong)
    turns = np.where(order == 0, ROUND_ANGLES, order)
    row, turn = np.nonzero(np.arange(ROUND_ANGLES) < turns[:, None])
    return (
        path[row],
        order[row],
        shapes.angle[path[row], order[row]] + 2 * np.pi * turn / turns[row],
        turns[row],
    )


def _strain(shapes: Shapes) -> Floats:
    """For each shape, the squared distance to each cell around its own, in units of its slack."""
    slack = np.minimum(CELL_SLACK[0] + CELL_SLACK[1] / shapes.radius, CELL_SLACK[2])
    slack *= min((PATHS / max(len(slack), 1)) ** 0.5, 1.8)  # with few paths, none may be missed
    below, above = (shapes.cell % 1 * STEADINESS) ** 2, ((1 - shapes.cell % 1) * STEADINESS) ** 2
    squared = np.where(shapes.cell < 1, 9, below) @ (_STEPS.T < 0) + above @ (_STEPS.T > 0)
    return squared / slack[:, None] ** 2


@jit
def _sketches(frames: Floats, strokes: Floats, needed: Indices, hull: Floats) -> Sketches:
    sketches = np.zeros((len(frames), 4, 4), np.uint64)
    every = np.arange(len(strokes)).astype(np.int32)
    for f in range(len(frames)):
        draw(sketches[f, NEEDED], frames[f], strokes, needed, 0.0)
        draw(sketches[f, UNWANTED], frames[f], strokes, every, 1.8)
        draw(sketches[f, IDEAL], frames[f], strokes, every, 1.0)
        covered = _covered(frames[f], hull)
        for word in range(4):
            sketches[f, UNWANTED, word] = covered & ~sketches[f, UNWANTED, word]
            sketches[f, KNOWN, word] = covered | sketches[f, IDEAL, word]
    return sketches


@jit
def _covered(frame: Floats, hull: Floats) -> np.uint64:
    """The cells of a frame's sketch whose centres lie in a convex polygon."""
    cells, step = np.uint64(0), SKETCH_SPAN * frame[2] / 4
    cos, sin = np.cos(frame[3]) * step, np.sin(frame[3]) * step
    for cell in range(64):
        u, v = cell % 8 - 3.5, cell // 8 - 3.5
        x, y = frame[0] + u * cos - v * sin, frame[1] + u * sin + v * cos
        inside = True
        for k in range(len(hull)):
            dx, dy = hull[k, 0] - hull[k - 1, 0], hull[k, 1] - hull[k - 1, 1]
            if dx * (y - hull[k, 1]) < dy * (x - hull[k, 0]):
                inside = False
                break
        cells |= np.uint64(inside) << np.uint64(cell)
    return cells
