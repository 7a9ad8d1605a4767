"""Measure what a page has in and around an aligned template that the template does not explain."""

import numpy as np

from inkgraph.graphs import Floats
from inkgraph.jit import inlined, lean
from inkgraph.matching import score
from inkgraph.matching.affine import move_back, scale_of
from inkgraph.matching.alignment import PAGE_SAMPLES, RUN, Room
from inkgraph.matching.assignment import GAP, assign
from inkgraph.matching.measures import REACH, absence_of, clip, look, tolerance_of
from inkgraph.matching.roles import BODY, LETTER, MARK
from inkgraph.matching.template import SURROUND, Template
from inkgraph.packing import COMPONENT, EXTENT, LINE, TONE, PackedPage
from inkgraph.sheet import Box
from inkgraph.tiles import LENGTH, STROKE, SURE, UX, UY, X, Y

# In sizes of the symbol: a longer line is no neighbour's detail, and then no part of a larger symbol either.
DETAIL, WIRE = 0.6, 1.5
PART = 0.4  # how far a line that enters, and is no wire, counts as extra
PEN_STROKE, LETTERS = 42.0, 26.0  # working pixels: the longest line in writing, and a radius of a few letters
DENSITY = (1.8, 3.1)  # the length of such lines in that radius, in radii: of one curve, and of writing
OVERPRINTED = 0.7  # how much of writing is forgiven


@inlined
def _within(box: Box, u: float, v: float) -> bool:
    return box[0] < u < box[2] and box[1] < v < box[3]


@lean
def _sample_page(template: Template, pose: Floats, pieces: Floats, spacing: float, points: Floats) -> int:
    """Fill a table with points along the pieces that the template does not cover with ink; say how many.

    A point's `STROKE` is the row of its piece.
    """
    reach = (0.75 + SURROUND) * template.size * scale_of(pose)
    outside, clearance, count = template.outside, template.clearance, 0
    for k in range(len(pieces)):
        x, y, ux, uy, half = pieces[k, X], pieces[k, Y], pieces[k, UX], pieces[k, UY], pieces[k, LENGTH] / 2
        nearest = (pose[2] - x) * ux + (pose[5] - y) * uy
        start, stop = max(nearest - reach, -half), min(nearest + reach, half)
        steps = int((stop - start) / spacing) + 1 if stop > start else 0
        for step in range(min(steps, PAGE_SAMPLES - count)):
            along = start + (step + 0.5) * (stop - start) / steps
            u, v = move_back(pose, x + along * ux, y + along * uy)
            points[X, count], points[Y, count] = x + along * ux, y + along * uy
            points[UX, count], points[UY, count], points[SURE, count] = ux, uy, pieces[k, SURE]
            points[LENGTH, count], points[STROKE, count] = (stop - start) / steps, k
            is_near = look(outside, template.origin, u, v) < SURROUND * template.size
            count += is_near and look(clearance, template.origin, u, v) >= 0
    return count


@inlined
def _keep_surplus(
    strokes: Floats, pieces: Floats, points: Floats, count: int, tolerance: float, tone: float
) -> None:
    """Leave each assigned point only the length that is unexplained and not faint, and give it its `RUN`."""
    for i in range(count):
        s = int(pieces[int(points[STROKE, i]), STROKE])
        darkness = clip(1 - 2.5 * (tone - strokes[s, TONE] - 0.15), 0.0, 1.0)
        points[LENGTH, i] *= darkness * absence_of(points[GAP, i], tolerance)
        dx, dy = strokes[s, LINE] - strokes[s, LINE + 2], strokes[s, LINE + 1] - strokes[s, LINE + 3]
        points[RUN, i] = np.sqrt(dx * dx + dy * dy)


@inlined
def _writing(points: Floats, count: int, i: int) -> float:
    """How surely a point is in writing, up to 1. Letters that touch the symbol show only by their density."""
    near = 0.0
    for j in range(count if points[RUN, i] < PEN_STROKE else 0):
        apart = (points[X, j] - points[X, i]) ** 2 + (points[Y, j] - points[Y, i]) ** 2
        near += points[LENGTH, j] * (apart < LETTERS**2) * (points[RUN, j] < PEN_STROKE)
    return clip((near / LETTERS - DENSITY[0]) / (DENSITY[1] - DENSITY[0]), 0.0, 1.0)


@lean
def judge_surplus(
    page: PackedPage,
    template: Template,
    pose: Floats,
    pieces: Floats,
    room: Room,
    holder: tuple[float, float],
    terms: Floats,
) -> None:
    """A line that passes right through costs nothing, and neither does ink much fainter than the symbol."""
    strokes, outside, scale, (owner, tone) = page.strokes, template.outside, scale_of(pose), holder
    size = template.size * scale
    tolerance, letter = tolerance_of(size), min(0.7 * size, max(LETTER, 0.2 * size))
    points, overhangs = room.points, room.overhangs
    count = _sample_page(template, pose, pieces, max(3.0, size / 24), points)
    assign(points, count, room.placed.T, REACH * tolerance)
    _keep_surplus(strokes, pieces, points, count, tolerance, tone)
    extra = marks = entering = attached = in_crop = written = leaving = 0.0
    for i in range(count):
        if points[LENGTH, i] == 0:
            continue
        k, run, length = int(points[STROKE, i]), points[RUN, i] / size, points[LENGTH, i]
        s, forgiven = int(pieces[k, STROKE]), length * OVERPRINTED * _writing(points, count, i)
        u, v = move_back(pose, points[X, i], points[Y, i])
        if look(outside, template.origin, u, v) * scale > tolerance:
            touches = strokes[s, COMPONENT] == owner
            attached += (length - forgiven) * (run < WIRE) * touches
            leaving += forgiven * touches
            in_crop += (length - forgiven) * (run < DETAIL) * _within(template.crop, u, v)
        elif overhangs[k]:
            entering += length * (overhangs[k] == 1)
            extra += (length - forgiven) * (run < WIRE) * PART
        elif strokes[s, EXTENT] < letter or _within(template.lettering, u, v):
            marks += length
        else:
            extra, written = extra + length, written + forgiven
    # Dense strokes that stay within a small symbol are its own detail, such as hatching.
    extra -= written * clip(max(2 * leaving / LETTERS, size / (2 * LETTERS) - 2), 0.0, 1.0)
    body, lettered = template.lengths[BODY] * scale, template.lengths[MARK] * scale
    terms[score.EXTRA], terms[score.ENTERING] = extra / (body + lettered), entering / (body + lettered)
    terms[score.ATTACHED], terms[score.IN_CROP] = attached / (attached + body), in_crop / (in_crop + size)
    terms[score.MARKS_EXTRA] = marks / (marks + lettered + 0.5 * size)
    terms[score.MARKS_ABSENT] = max(terms[score.MARKS_MISSING] - 3 * marks / (lettered + 0.3 * size), 0.0)
