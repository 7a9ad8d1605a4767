"""Verify the candidate poses of one template on one page, cheapest tests first."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inkgraph.graphs import Floats
from inkgraph.jit import inlined, jit, lean
from inkgraph.matching import score
from inkgraph.matching.affine import coincide, scale_of, squared_distance, stretch_of
from inkgraph.matching.alignment import Room, bend, fit, room_for
from inkgraph.matching.assignment import assign, gather, place
from inkgraph.matching.evidence import (
    count_overhangs,
    judge_absence,
    judge_fills,
    judge_fit,
    judge_pose,
    judge_strokes,
)
from inkgraph.matching.measures import REACH, tolerance_of
from inkgraph.matching.roles import MARK
from inkgraph.matching.surplus import judge_surplus
from inkgraph.matching.template import SURROUND, Template
from inkgraph.packing import PackedPage

MOST_STRETCH = np.log(1.9)
QUICK_SAMPLES = 48
# The reach over the size, the share to be in reach, and how much sterner a low limit makes that.
QUICK_STEPS = ((0.07, 0.7, 0.0), (0.045, 0.75, 0.4), (0.025, 0.76, 1.0))
MARKS = 0.3  # what a mark weighs in a fit, against the body: it may be other text
TURNING_STEPS, TURNING_MARKS = 3, 5.0  # but first they weigh more, for nothing else turns a round symbol
SETTLED = 0.025  # of the size: a pose that the first step moves less has no need of the second
ROUGH = 0.1  # by how much fills may look worse before the pose is exact
CROWDED = 8  # strokes per sample: so many are a texture, in which anything would be found
FLAWLESS = 0.01  # no other pose is tried where a match has so little penalty
SAME = 0.02  # of the size: poses that settle this close are examined once


class Kept(NamedTuple):
    """What is known of a page so far. There is a row for every pose, and the first are in use."""

    poses: Floats  # of the matches
    terms: Floats
    penalties: NDArray[np.float64]
    examined: Floats  # poses, whether they matched or not


@jit
def verify(
    page: PackedPage, template: Template, poses: Floats, weights: Floats, limit: float
) -> tuple[Floats, Floats]:
    """Refine poses, given best first. Returns those whose penalty is within `limit`, and their terms."""
    refined, terms = np.empty_like(poses), np.empty((len(poses), score.TERMS), np.float32)
    kept = Kept(refined, terms, np.empty(len(poses)), np.empty_like(poses))
    count = _verify(page, template, poses, weights, limit, room_for(template), kept)
    return refined[:count].copy(), terms[:count].copy()


@lean
def _verify(
    page: PackedPage, template: Template, poses: Floats, weights: Floats, limit: float, room: Room, kept: Kept
) -> int:
    count = examinations = 0
    for proposed in poses:
        bar = _bar(proposed, kept, count, template.size, limit)
        pose, terms = kept.poses[count], kept.terms[count]
        _put(kept.poses, count, proposed)
        if bar < FLAWLESS or not _settle(page, template, pose, room, weights, bar, terms):
            continue
        if _is_among(pose, kept.examined[:examinations], template.size):
            continue
        examinations = _put(kept.examined, examinations, pose)
        if _examine(
            page, template, pose, room, weights, _bar(pose, kept, count, template.size, limit), terms
        ):
            kept.penalties[count] = _penalty(terms, weights)
            count += 1
    return count


@inlined
def _bar(pose: Floats, kept: Kept, count: int, size: float, limit: float) -> float:
    """The penalty to beat: the limit, or that of a match in the same place."""
    for k in range(count):
        if coincide(pose, size, kept.poses[k], size):
            limit = min(limit, kept.penalties[k])
    return limit


@inlined
def _put(poses: Floats, row: int, pose: Floats) -> int:
    for column in range(6):
        poses[row, column] = pose[column]
    return row + 1


@inlined
def _is_among(pose: Floats, poses: Floats, size: float) -> bool:
    limit, near = SAME * size * scale_of(pose), False
    for other in poses:
        near |= squared_distance(pose, other, size) < limit * limit
    return near


@inlined
def _penalty(terms: Floats, weights: Floats) -> float:
    total = 0.0
    for term in range(score.TERMS):
        total += terms[term] * weights[term]
    return total


@lean
def _settle(
    page: PackedPage,
    template: Template,
    pose: Floats,
    room: Room,
    weights: Floats,
    limit: float,
    terms: Floats,
) -> bool:
    """Refine a pose on a few samples, and give it up as soon as too many find no stroke."""
    size = template.size * scale_of(pose)
    pieces = room.pieces[: gather(page.tiles, template.box, pose, 2 + 0.1 * size, room.pieces)]
    if not 0 < len(pieces) <= max(CROWDED * template.samples.shape[1], 2 * template.strokes):
        return False
    # A large symbol is drawn and traced precisely, so one that can meet a low limit soon shows it.
    sterner = min(max(size / 50 - 0.8, 0.0), 1.0) * max(0.2 - 0.25 * limit, 0.0)
    proposed = pose[0], pose[1], pose[2], pose[3], pose[4], pose[5]
    for step, (reach, share_at_least, sternness) in enumerate(QUICK_STEPS):
        if step == 1 and squared_distance(pose, proposed, template.size) < (SETTLED * size) ** 2:
            continue
        needed = share_at_least + sternness * sterner
        share = fit(
            template, min(QUICK_SAMPLES, template.body), pose, pieces, 2 + reach * size, needed, MARKS, room
        )
        if share < needed:
            return False
    judge_pose(template, pose, terms)
    # Bending and ink without a stroke will excuse some of what is out of reach, seldom more than this.
    terms[score.MISSING] = 0.6 * max(0.94 - share, 0.0)
    if _penalty(terms, weights) > limit:
        return False
    judge_fills(page, template, pose, terms)
    return _penalty(terms, weights) <= limit + ROUGH


@lean
def _examine(
    page: PackedPage,
    template: Template,
    pose: Floats,
    room: Room,
    weights: Floats,
    limit: float,
    terms: Floats,
) -> bool:
    """Refine a pose on all samples, bend the template onto the strokes, and measure the terms."""
    size, count = template.size * scale_of(pose), template.samples.shape[1]
    tolerance = tolerance_of(size)
    pieces = room.pieces[: gather(page.tiles, template.box, pose, 4 * tolerance, room.pieces)]
    if len(pieces) == 0:
        return False
    for _ in range(TURNING_STEPS if template.lengths[MARK] else 0):
        fit(template, count, pose, pieces, 4 * tolerance, 0.0, TURNING_MARKS, room)
    for reach in (3.0, REACH):
        fit(template, count, pose, pieces, reach * tolerance, 0.0, MARKS, room)
    if scale_of(pose) < template.smallest or stretch_of(pose) > MOST_STRETCH:
        return False
    judge_pose(template, pose, terms)
    judge_fills(page, template, pose, terms)
    if _penalty(terms, weights) > limit:
        return False
    place(template.samples, pose, room.placed)
    for reach in (3.0, REACH):
        bend(template, pieces, reach * tolerance, room)
    pieces = room.pieces[: gather(page.tiles, template.box, pose, SURROUND * size, room.pieces)]
    if len(pieces) == 0:
        return False
    assign(room.placed, count, pieces, REACH * tolerance)
    judge_fit(template, pose, pieces, room.placed, judge_absence(page, template, pose, room, terms), terms)
    if _penalty(terms, weights) > limit:
        return False
    count_overhangs(page, template, pose, pieces, room.overhangs)
    holder = judge_strokes(page, template, pose, pieces, room, terms)
    if _penalty(terms, weights) > limit:
        return False
    judge_surplus(page, template, pose, pieces, room, holder, terms)
    return _penalty(terms, weights) <= limit
