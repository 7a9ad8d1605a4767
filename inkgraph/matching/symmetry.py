"""The turns and flips that leave an example unchanged. Poses that differ by one of them are the same."""

import numpy as np
from numpy.typing import NDArray

from inkgraph.graphs import Floats
from inkgraph.jit import jit
from inkgraph.matching.assignment import GAP, PLACED, assign, place
from inkgraph.matching.roles import CLUTTER
from inkgraph.matching.template import ROLE, Model, Template
from inkgraph.tiles import LENGTH, SURE, UX, UY, X, Y, pieces_of

TURNS = np.union1d(np.arange(24) / 24, np.arange(5) / 5)
SLACK = (1.6, 0.006)  # pixels, and a share of the size, by which a sample may miss its twin
SPILL = 0.001  # of the size squared: the filled area that may land on paper
PREFERRED = np.radians(7)  # angles are chosen near this, which keeps right angles clear of a tie


def symmetries_of(model: Model) -> Floats:
    """(s, 6) poses that take the template onto itself. The first is the identity."""
    template, strokes = model.template, model.tracing.graph.segments - np.tile(model.centre, 2)
    samples = np.ascontiguousarray(template.samples[:, template.samples[ROLE] != CLUTTER])
    pieces = pieces_of(strokes, np.flatnonzero(model.roles != CLUTTER))
    centre = np.average(samples[[X, Y]], axis=1, weights=samples[LENGTH])
    axis = np.arctan2(*pieces[np.argmax(pieces[:, LENGTH]), [UY, UX]])
    angles = 2 * np.pi * TURNS
    cos, sin = np.cos([angles, angles + 2 * axis]), np.sin([angles, angles + 2 * axis])
    flip = np.array([[1], [-1]])
    linear = np.stack([cos, -sin * flip, sin, cos * flip], axis=2).reshape(-1, 2, 2)
    poses = np.dstack([linear, centre - linear @ centre]).reshape(-1, 6).astype(np.float32)
    poses = poses[_fit_itself(samples, pieces, poses, SLACK[0] + SLACK[1] * template.size)]
    return poses[_keep_fills(template, poses.reshape(-1, 2, 3))]


def _keep_fills(template: Template, poses: Floats) -> NDArray[np.bool_]:
    filled = template.probes[:, template.probes[2] < 0]
    moved = (poses[..., :2] @ filled[:2] + poses[..., 2:]).T + np.reshape(template.origin, (2, 1))
    x, y = (moved[:, axis].clip(0, template.clearance.shape[1 - axis] - 1).astype(int) for axis in range(2))
    return np.asarray(filled[3] @ (template.clearance[y, x] > 0) <= SPILL * template.size**2)


@jit
def _fit_itself(samples: Floats, pieces: Floats, poses: Floats, slack: float) -> NDArray[np.bool_]:
    count = samples.shape[1]
    fits, placed = np.ones(len(poses), np.bool_), np.empty((PLACED, count), np.float32)
    for k in range(1, len(poses)):
        place(samples, poses[k], placed)
        assign(placed, count, pieces, slack)
        strays = 0
        for i in range(count):
            strays += placed[GAP, i] > 2.5 * slack * slack and placed[SURE, i] == 1
        fits[k] = strays <= count // 100
    return fits


def canonical(poses: Floats, symmetries: Floats) -> Floats:
    """Of each pose's equals, the one that is not mirrored and is turned least."""
    return poses if len(symmetries) == 1 else _canonical(poses, symmetries)


@jit
def _canonical(poses: Floats, symmetries: Floats) -> Floats:
    chosen = np.empty_like(poses)
    for k in range(len(poses)):
        a, b, x, c, d, y = poses[k]
        best = -2.0
        for e, f, u, g, h, v in symmetries:
            equal = (
                a * e + b * g,
                a * f + b * h,
                a * u + b * v + x,
                c * e + d * g,
                c * f + d * h,
                c * u + d * v + y,
            )
            size = np.sqrt(equal[1] ** 2 + equal[4] ** 2)
            upright = (equal[4] * np.cos(PREFERRED) + equal[1] * np.sin(PREFERRED)) / size
            merit = upright + 4 * (equal[0] * equal[4] > equal[1] * equal[3])
            if merit > best:
                best = merit
                for column in range(6):
                    chosen[k, column] = equal[column]
    return chosen
