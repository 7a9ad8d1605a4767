"""What a pose means to the user, in source units, and whether the user's limits allow it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inkgraph.graphs import Floats
from inkgraph.matching.template import Model
from inkgraph.sheet import Box, Placement
from inkgraph.types.requests import Limits

ANGLE_SLACK, SCALE_SLACK = 2.0, 0.02  # a limit is met if it is met within the precision of a pose


class Placed(NamedTuple):
    box: Box
    angle: float
    scale: float
    mirrored: bool


def placed(model: Model, pose: Floats, page: Placement) -> Placed:
    """The box around all the example's ink, and how the example is turned, scaled and mirrored."""
    a, b, x, c, d, y = pose.tolist()
    outline = model.outline @ np.array([[a, c], [b, d]]) + (x, y)
    (left, top), (right, bottom) = outline.min(axis=0).tolist(), outline.max(axis=0).tolist()
    example, determinant = model.tracing.ink.placement, a * d - b * c
    flip = -1 if determinant < 0 else 1
    angle = float(np.degrees(np.arctan2(b - flip * c, flip * a + d)))
    scale = abs(determinant * page.sx * page.sy / (example.sx * example.sy)) ** 0.5
    return Placed(page.box((left, top, right, bottom)), round(angle, 1) % 360, scale, determinant < 0)


def allowed(
    poses: Floats, model: Model, symmetries: Floats, page: Placement, limits: Limits
) -> NDArray[np.bool_]:
    """Which poses meet the limits. One that meets them only by way of a symmetry is rewritten so."""
    passes = np.zeros(len(poses), bool)
    turns = [np.vstack([symmetry.reshape(2, 3), (0, 0, 1)]) for symmetry in symmetries]
    for row, pose in enumerate(poses):
        equals = ((pose.reshape(2, 3) @ turn).ravel() for turn in turns)
        for equal in equals:
            if _meets(placed(model, equal, page), limits):
                poses[row], passes[row] = equal, True
                break
    return passes


def _meets(pose: Placed, limits: Limits) -> bool:
    if limits.mirrored not in (None, pose.mirrored):
        return False
    if limits.scale and not limits.scale[0] * (1 - SCALE_SLACK) <= pose.scale <= limits.scale[1] * (
        1 + SCALE_SLACK
    ):
        return False
    if limits.angle:
        first, last = limits.angle
        span = last - first if last >= first else (last - first) % 360
        if (pose.angle - first + ANGLE_SLACK) % 360 > span + 2 * ANGLE_SLACK:
            return False
    if limits.area:
        x, y = (pose.box[0] + pose.box[2]) / 2, (pose.box[1] + pose.box[3]) / 2
        return limits.area[0] <= x <= limits.area[2] and limits.area[1] <= y <= limits.area[3]
    return True
