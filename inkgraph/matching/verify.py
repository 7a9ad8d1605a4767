"""Verify the candidate poses of one template on one page, cheapest tests first."""

import numpy as np

from inkgraph.graphs import Floats, Indices
from inkgraph.jit import inlined, jit
from inkgraph.matching import score
from inkgraph.matching.alignment import agree, bend, fit, pieces_around, place, scale_of, stretch_of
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
CROWDED = 8  # strokes per sample: so many are a texture, in which anything would be found
FLAWLESS = 0.06  # a match with no more penalty than this will not be bettered from a nearby pose


@jit
def verify(
    page: PackedPage, template: Template, poses: Floats, weights: Floats, limit: float
) -> tuple[Floats, Floats]:
    """Refine poses, given best first. Returns those whose penalty is within `limit`, and their terms."""
    scratch = np.zeros((2, len(page.strokes)), np.int32)
    refined, terms = np.empty_like(poses), np.empty((len(poses), score.TERMS), np.float32)
    examined, flawless = np.empty_like(poses), np.empty_like(poses)
    count = examinations = finished = 0
    for proposed in poses:
        if _is_among(proposed, flawless, finished, template.size, 0.15):
            continue
        pose, found = refined[count], terms[count]
        _put(refined, count, proposed)
        if not _settle(page, template, pose, scratch, weights, limit, found):
            continue
        if _is_among(pose, examined, examinations, template.size, 0.015):
            continue
        examinations = _put(examined, examinations, pose)
        if _examine(page, template, pose, scratch, weights, limit, found):
            count += 1
            if _penalty(found, weights) < FLAWLESS:
                finished = _put(flawless, finished, pose)
    return refined[:count], terms[:count]


@inlined
def _put(poses: Floats, row: int, pose: Floats) -> int:
    for column in range(6):
        poses[row, column] = pose[column]
    return row + 1


@jit
def _is_among(pose: Floats, poses: Floats, count: int, size: float, slack: float) -> bool:
    limit, near = slack * size * scale_of(pose), False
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
    for reach, needed in QUICK_STEPS:
        share = fit(template, min(QUICK_SAMPLES, template.body), pose, pieces, 2 + reach * size)
        if share < needed:
            return False
    judge_pose(template, pose, terms)
    # Bending and ink without a stroke will excuse some of what is out of reach, seldom more than this.
    terms[score.MISSING] = 0.75 * max(0.92 - share, 0.0)
    return _penalty(terms, weights) <= limit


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
        fit(template, count, pose, pieces, reach * tolerance)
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
