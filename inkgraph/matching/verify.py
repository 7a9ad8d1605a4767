"""Verify the candidate poses of one template on one page, cheapest tests first."""

import numpy as np
from numpy.typing import NDArray

from inkgraph.graphs import Floats, Indices
from inkgraph.jit import inlined, jit
from inkgraph.matching import score
from inkgraph.matching.alignment import agree, bend, coincide, fit, pieces_around, place, scale_of, stretch_of
from inkgraph.matching.evidence import (
    REACH,
    judge_fills,
    judge_page,
    judge_pose,
    judge_template,
    overhangs_of,
    tolerance_of,
)
from inkgraph.matching.template import SURROUND, Template
from inkgraph.packing import PackedPage

MOST_STRETCH = np.log(1.9)
QUICK_SAMPLES = 48
QUICK_STEPS = ((0.07, 0.7), (0.045, 0.75), (0.025, 0.76))  # reach over size, and the share to be in reach
ROUGH = 0.1  # by how much fills may look worse before the pose is exact
CROWDED = 8  # strokes per sample: so many are a texture, in which anything would be found
FLAWLESS = 0.01  # no other pose is tried where a match has so little penalty
SAME = 0.02  # of the size: poses that settle this close are examined once


@jit
def verify(
    page: PackedPage, template: Template, poses: Floats, weights: Floats, limit: float
) -> tuple[Floats, Floats]:
    """Refine poses, given best first. Returns those whose penalty is within `limit`, and their terms."""
    scratch = np.zeros((2, len(page.strokes)), np.int32)
    refined, terms = np.empty_like(poses), np.empty((len(poses), score.TERMS), np.float32)
    examined, penalties = np.empty_like(poses), np.empty(len(poses))
    count = examinations = 0
    for proposed in poses:
        bar = _bar(proposed, refined, penalties, count, template.size, limit)
        pose, found = refined[count], terms[count]
        _put(refined, count, proposed)
        if bar < FLAWLESS or not _settle(page, template, pose, scratch, weights, bar, found):
            continue
        if _is_among(pose, examined, examinations, template.size):
            continue
        examinations = _put(examined, examinations, pose)
        if _examine(
            page,
            template,
            pose,
            scratch,
            weights,
            _bar(pose, refined, penalties, count, template.size, limit),
            found,
        ):
            penalties[count] = _penalty(found, weights)
            count += 1
    return refined[:count], terms[:count]


@jit
def _bar(
    pose: Floats, matches: Floats, penalties: NDArray[np.float64], count: int, size: float, limit: float
) -> float:
    """The penalty to beat: the limit, or that of a match in the same place."""
    for k in range(count):
        if coincide(pose, size, matches[k], size):
            limit = min(limit, penalties[k])
    return limit


@inlined
def _put(poses: Floats, row: int, pose: Floats) -> int:
    for column in range(6):
        poses[row, column] = pose[column]
    return row + 1


@jit
def _is_among(pose: Floats, poses: Floats, count: int, size: float) -> bool:
    limit, near = SAME * size * scale_of(pose), False
    for k in range(count):
        near |= agree(pose, poses, k, size, limit)
    return near


@inlined
def _penalty(terms: Floats, weights: Floats) -> float:
    total = 0.0
    for term in range(score.TERMS):
        total += terms[term] * weights[term]
    return total


@jit
def _settle(
    page: PackedPage,
    template: Template,
    pose: Floats,
    scratch: Indices,
    weights: Floats,
    limit: float,
    terms: Floats,
) -> bool:
    """Refine a pose on a few samples, and give it up as soon as too many find no stroke."""
    size = template.size * scale_of(pose)
    pieces = pieces_around(page, template, pose, 2 + 0.1 * size, scratch)
    if not 0 < pieces.shape[1] <= CROWDED * template.samples.shape[1]:
        return False
    # A large symbol is drawn and traced precisely, so one that can meet a low limit shows it at once.
    sterner = min(max(size / 50 - 0.8, 0.0), 1.0) * max(0.2 - 0.25 * limit, 0.0)
    for reach, share_at_least in QUICK_STEPS:
        needed = share_at_least + sterner
        share = fit(template, min(QUICK_SAMPLES, template.body), pose, pieces, 2 + reach * size, needed)
        if share < needed:
            return False
    judge_pose(template, pose, terms)
    # Bending and ink without a stroke will excuse some of what is out of reach, seldom more than this.
    terms[score.MISSING] = 0.6 * max(0.94 - share, 0.0)
    if _penalty(terms, weights) > limit:
        return False
    judge_fills(page, template, pose, terms)
    return _penalty(terms, weights) <= limit + ROUGH


@jit
def _examine(
    page: PackedPage,
    template: Template,
    pose: Floats,
    scratch: Indices,
    weights: Floats,
    limit: float,
    terms: Floats,
) -> bool:
    """Refine a pose on all samples, bend the template onto the strokes, and measure the terms."""
    size, count = template.size * scale_of(pose), template.samples.shape[1]
    tolerance = tolerance_of(size)
    pieces = pieces_around(page, template, pose, 4 * tolerance, scratch)
    if pieces.shape[1] == 0:
        return False
    for reach in (3.0, REACH):
        fit(template, count, pose, pieces, reach * tolerance, 0.0)
    if scale_of(pose) < template.smallest or stretch_of(pose) > MOST_STRETCH:
        return False
    judge_pose(template, pose, terms)
    judge_fills(page, template, pose, terms)
    if _penalty(terms, weights) > limit:
        return False
    placed = place(template.samples, count, pose)
    for reach in (3.0, REACH):
        bend(template, placed, pieces, reach * tolerance)
    pieces = pieces_around(page, template, pose, SURROUND * size, scratch)
    if pieces.shape[1] == 0:
        return False
    overhangs = overhangs_of(page, template, pose, pieces)
    holder = judge_template(page, template, pose, placed, pieces, overhangs, terms)
    if _penalty(terms, weights) > limit:
        return False
    judge_page(page, template, pose, placed, pieces, overhangs, holder, terms)
    return _penalty(terms, weights) <= limit
