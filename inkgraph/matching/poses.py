"""What a pose means to the user, in source units, and whether the user's limits allow it."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inkgraph.matching.pattern import Pattern
from inkgraph.matching.ranking import Matches
from inkgraph.sheet import Placement
from inkgraph.types.requests import Limits

ANGLE_SLACK, SCALE_SLACK = 2.0, 0.02  # a limit is met if it is met within the precision of a pose

Reals = NDArray[np.float64]


class Placed(NamedTuple):
    """One row per match."""

    box: Reals  # (m, 4) around all the example's ink
    angle: Reals
    scale: Reals
    mirrored: NDArray[np.bool_]


def placed(pattern: Pattern, matches: Matches, pages: Mapping[int, Placement]) -> Placed:
    """Where each match is, and how the example is turned, scaled and mirrored there."""
    poses = matches.pose.astype(float).reshape(-1, 2, 3)
    units = np.array(
        [(p.sx, p.sy, p.x0, p.y0) for p in map(pages.__getitem__, matches.page.tolist())]
    ).reshape(-1, 4)
    box, example_area = np.empty((len(poses), 4)), np.empty(len(poses))
    for number, model in enumerate(pattern.models):
        rows, example = np.flatnonzero(matches.model == number), model.tracing.ink.placement
        outline = poses[rows, :, :2] @ model.outline.T + poses[rows, :, 2:]
        outline = outline * units[rows, :2, None] + units[rows, 2:, None]
        box[rows], example_area[rows] = (
            np.hstack([outline.min(axis=2), outline.max(axis=2)]),
            example.sx * example.sy,
        )
    (a, b), (c, d) = poses[..., :2].transpose(1, 2, 0)
    determinant = a * d - b * c
    flip = np.where(determinant < 0, -1, 1)
    angle = np.degrees(np.arctan2(b - flip * c, flip * a + d)).round(1) % 360
    scale = np.sqrt(np.abs(determinant * units[:, 0] * units[:, 1] / example_area))
    return Placed(box, angle.round(1), scale, determinant < 0)


def allowed(pattern: Pattern, matches: Matches, pages: Mapping[int, Placement], limits: Limits) -> Matches:
    """The matches that meet the limits. One that meets them only by way of a symmetry is rewritten so."""
    poses, passes = matches.pose.copy(), np.zeros(len(matches.page), bool)
    for number, symmetries in enumerate(pattern.symmetries):
        for symmetry in symmetries:
            rows = np.flatnonzero((matches.model == number) & ~passes)
            turn = np.vstack([symmetry.reshape(2, 3), (0, 0, 1)])
            poses[rows] = (matches.pose[rows].reshape(-1, 2, 3) @ turn).reshape(-1, 6)
            passes[rows] = _meet(placed(pattern, matches._replace(pose=poses).take(rows), pages), limits)
    return matches._replace(pose=poses).take(passes)


def _meet(poses: Placed, limits: Limits) -> NDArray[np.bool_]:
    meets = np.ones(len(poses.box), bool)
    if limits.mirrored is not None:
        meets &= poses.mirrored == limits.mirrored
    if limits.scale:
        least, most = limits.scale
        meets &= (poses.scale >= least * (1 - SCALE_SLACK)) & (poses.scale <= most * (1 + SCALE_SLACK))
    if limits.angle:
        first, last = limits.angle
        span = last - first if last >= first else (last - first) % 360
        meets &= (poses.angle - first + ANGLE_SLACK) % 360 <= span + 2 * ANGLE_SLACK
    if limits.area:
        centre = (poses.box[:, :2] + poses.box[:, 2:]) / 2
        meets &= ((centre >= limits.area[:2]) & (centre <= limits.area[2:])).all(axis=1)
    return meets
