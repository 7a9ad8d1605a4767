"""Compare an aligned template with a page both ways, and measure the terms of the score."""

import numpy as np
from numpy.typing import NDArray

from inkgraph.graphs import LINE_WIDTH, Floats, Indices
from inkgraph.jit import inlined, jit
from inkgraph.matching import score
from inkgraph.matching.alignment import BEST, GAP, STROKE, assign, place, scale_of, stretch_of, unplace
from inkgraph.matching.roles import BODY, CLUTTER, LEAD, LETTER, MARK
from inkgraph.matching.template import (
    LENGTH,
    ROLE,
    SHADE,
    SURE,
    SURROUND,
    THICKNESS,
    UX,
    UY,
    Template,
    X,
    Y,
)
from inkgraph.packing import COMPONENT, EXTENT, LINE, SOLID, TONE, PackedPage
from inkgraph.sheet import Box

TOLERANCE = (1.0, 0.012)  # pixels, and a share of the symbol's size
REACH = 2.2  # tolerances
PLAIN = 3.2  # length of line over size, a little more than a square has
PAGE_SAMPLES = 1024


@jit
def tolerance_of(size: float) -> float:
    """How far a stroke may be from where it is expected at no cost. At 2.5 times that it is absent."""
    return TOLERANCE[0] + TOLERANCE[1] * size


@inlined
def _clip(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@inlined
def _absence(squared_gap: float, tolerance: float) -> float:
    return _clip((np.sqrt(squared_gap) / tolerance - 1) / 1.5, 0.0, 1.0)


@inlined
def _is_ink(bits: NDArray[np.uint8], x: float, y: float) -> int:
    column, row = int(x), int(y)
    inside = (row >= 0) & (row < bits.shape[0]) & (column >= 0) & (column < 8 * bits.shape[1])
    return (bits[row * inside, (column >> 3) * inside] >> (column & 7)) & inside


@inlined
def _look(values: Floats, origin: tuple[float, float], u: float, v: float) -> float:
    """A map's value at a point of the template. Beyond the map it goes on growing."""
    x, y = u + origin[0], v + origin[1]
    column, row = _clip(x, 0.0, values.shape[1] - 1.0), _clip(y, 0.0, values.shape[0] - 1.0)
    return values[int(row), int(column)] + abs(x - column) + abs(y - row)


@inlined
def _within(box: Box, u: float, v: float) -> bool:
    return box[0] < u < box[2] and box[1] < v < box[3]


@jit
def judge_pose(template: Template, pose: Floats, terms: Floats) -> None:
    """Begin the terms with those that need no ink. At a small size, line width hides all detail."""
    scale, stretch = scale_of(pose), stretch_of(pose)
    size = template.size * scale
    terms[:] = 0
    terms[score.SQUASHED], terms[score.STRETCHED] = stretch**2, _clip(stretch - 0.04, 0.0, 0.2)
    terms[score.TINY] = max(20 / size - 0.3, 0.0) ** 2
    terms[score.SHRUNK] = _clip(40 * (1 - scale) / size - 0.2, 0.0, 0.3)


@jit
def judge_fills(page: PackedPage, template: Template, pose: Floats, terms: Floats) -> None:
    """The areas that are filled on one side and paper on the other."""
    bits, probes, scale, step = page.bits, template.probes, scale_of(pose), 0.75 * LINE_WIDTH
    filled = missing = extra = 0.0
    for k in range(len(probes)):
        x = pose[0] * probes[k, 0] + pose[1] * probes[k, 1] + pose[2]
        y = pose[3] * probes[k, 0] + pose[4] * probes[k, 1] + pose[5]
        clearance, area = probes[k, 2] * scale, probes[k, 3] / template.size**2
        solidity = float(_is_ink(bits, x, y))
        if solidity and not -LINE_WIDTH - 0.5 < clearance < 0:
            around = _is_ink(bits, x - step, y) + _is_ink(bits, x + step, y)
            around += _is_ink(bits, x, y - step) + _is_ink(bits, x, y + step)
            solidity = (
                (0.0, 0.0, 0.0, 0.3, 1.0)[around] if clearance > 0 else (0.3, 0.3, 0.3, 0.7, 1.0)[around]
            )
        if clearance < 0:
            filled, missing = filled + area, missing + area * (1 - solidity)
        elif clearance > LINE_WIDTH - 0.5:
            extra += area * solidity
    # The roots make a small fill count, and the offset keeps a stray probe from counting.
    terms[score.FILL_MISSING] = np.sqrt(missing + 0.002) - np.sqrt(0.002)
    terms[score.FILL_EXTRA] = np.sqrt(extra + 0.002) - np.sqrt(0.002)
    terms[score.FILL_SHARE] = missing / (filled + 0.013)


@jit
def overhangs_of(page: PackedPage, template: Template, pose: Floats, pieces: Floats) -> Indices:
    """For each piece, at how many ends its line runs on well beyond the symbol."""
    strokes, outside = page.strokes, template.outside
    ends, far = np.zeros(pieces.shape[1], np.int32), max(0.2 * template.size, 6 / scale_of(pose))
    for k in range(len(ends)):
        s = int(pieces[STROKE, k])
        for tip in (LINE, LINE + 2):
            u, v = unplace(pose, strokes[s, tip], strokes[s, tip + 1])
            ends[k] += _look(outside, template.origin, u, v) > far
    return ends


@jit
def judge_template(
    page: PackedPage,
    template: Template,
    pose: Floats,
    placed: Floats,
    pieces: Floats,
    overhangs: Indices,
    terms: Floats,
) -> tuple[float, float]:
    """What of the template the page lacks. Returns the component that holds it, and its tone there."""
    samples, strokes, bits, size = template.samples, page.strokes, page.bits, template.size * scale_of(pose)
    tolerance, unbent = tolerance_of(size), place(samples, placed.shape[1], pose)
    assign(placed, pieces, REACH * tolerance)
    total, missing, lacking = np.zeros(4), np.zeros(4), np.zeros((7, 7))
    matched, owner, widest = 1e-6, -1.0, 0.0
    tone = outlined = bent = misfit = faint = borrowed = continued = 0.0
    for i in range(placed.shape[1]):
        absence, length, role = _absence(placed[GAP, i], tolerance), placed[LENGTH, i], int(samples[ROLE, i])
        # Lines that have run together leave ink but no stroke. Letters are dense enough to hit by chance.
        excused = _is_ink(bits, placed[X, i], placed[Y, i]) * (1.0 if role == BODY else 0.3)
        total[role] += length
        missing[role] += length * absence * (1 - excused)
        if role == BODY:
            row, column = (
                int(3.5 + 6 * samples[Y, i] / template.size),
                int(3.5 + 6 * samples[X, i] / template.size),
            )
            lacking[row, column] += length * absence * (1 - excused)
        if role == BODY and absence < 1:
            k, weight = int(placed[BEST, i]), length * (1 - absence)
            s = int(pieces[STROKE, k])
            matched, tone = matched + weight, tone + weight * strokes[s, TONE]
            bent += weight * ((placed[X, i] - unbent[X, i]) ** 2 + (placed[Y, i] - unbent[Y, i]) ** 2)
            misfit += weight * placed[GAP, i]
            outlined += weight * strokes[s, SOLID] * (samples[THICKNESS, i] < 2 * LINE_WIDTH)
            faint += weight * max(samples[SHADE, i] - strokes[s, TONE], 0)
            borrowed += weight * (overhangs[k] > 0) * (1 - strokes[s, SOLID])
            continued += weight * (overhangs[k] == 1) * (1 - strokes[s, SOLID])
            if strokes[s, EXTENT] > widest:
                owner, widest = strokes[s, COMPONENT], strokes[s, EXTENT]
    # An intricate symbol is traced less exactly, and is less likely to be imitated by chance.
    plainness = min(PLAIN * size / total[BODY], 1.0)
    terms[score.MISSING] = plainness * missing[BODY] / total[BODY]
    terms[score.HOLE] = max(plainness * _worst_block(lacking) / size - 0.1, 0.0)
    terms[score.LEADS_MISSING] = missing[LEAD] / (total[LEAD] + 0.2 * size)
    terms[score.CLUTTER_MISSING] = missing[CLUTTER] / (total[CLUTTER] + 0.5 * size)
    # Equal letters differ a little, and unequal ones have much in common. Squaring parts the two.
    terms[score.MARKS_MISSING] = min(2.8 * (missing[MARK] / (total[MARK] + 0.3 * size)) ** 2, 0.65)
    terms[score.BENT] = max(np.sqrt(bent / matched) / tolerance - 0.15, 0.0)
    terms[score.MISFIT] = plainness * max(np.sqrt(misfit / matched) / tolerance - 0.4, 0.0)
    terms[score.OUTLINED] = max(outlined / matched - 0.35, 0.0)
    terms[score.FAINT] = _clip(faint / matched - 0.22, 0.0, 0.25)
    terms[score.BORROWED], terms[score.CONTINUED] = max(borrowed / matched - 0.3, 0.0), continued / matched
    return owner, tone / matched


@inlined
def _worst_block(cells: NDArray[np.float64]) -> float:
    """The most in any 3 x 3 cells. Noise is scattered, but a stroke that is missing is all in one place."""
    worst = 0.0
    for top in range(len(cells) - 2):
        for left in range(len(cells) - 2):
            total = 0.0
            for cell in range(9):
                total += cells[top + cell // 3, left + cell % 3]
            worst = max(worst, total)
    return worst


@jit
def _page_samples(template: Template, pose: Floats, pieces: Floats, spacing: float) -> Floats:
    """A table of points along the pieces that the template does not cover with ink, with each one's piece."""
    reach = (0.75 + SURROUND) * template.size * scale_of(pose)
    outside, clearance = template.outside, template.clearance
    points, count = np.empty((PAGE_SAMPLES, 4), np.float32), 0
    for k in range(pieces.shape[1]):
        x, y, ux, uy, half = pieces[X, k], pieces[Y, k], pieces[UX, k], pieces[UY, k], pieces[LENGTH, k] / 2
        nearest = (pose[2] - x) * ux + (pose[5] - y) * uy
        start, stop = max(nearest - reach, -half), min(nearest + reach, half)
        steps = int((stop - start) / spacing) + 1 if stop > start else 0
        for step in range(min(steps, PAGE_SAMPLES - count)):
            along = start + (step + 0.5) * (stop - start) / steps
            u, v = unplace(pose, x + along * ux, y + along * uy)
            points[count, 0], points[count, 1] = x + along * ux, y + along * uy
            points[count, 2], points[count, 3] = (stop - start) / steps, k
            is_near = _look(outside, template.origin, u, v) < SURROUND * template.size
            count += is_near and _look(clearance, template.origin, u, v) >= 0
    table = np.empty((9, count), np.float32)
    for i in range(count):
        k = int(points[i, 3])
        table[X, i], table[Y, i], table[LENGTH, i], table[-1, i] = points[i, 0], points[i, 1], points[i, 2], k
        table[UX, i], table[UY, i], table[SURE, i] = pieces[UX, k], pieces[UY, k], pieces[SURE, k]
    return table


@jit
def judge_page(
    page: PackedPage,
    template: Template,
    pose: Floats,
    placed: Floats,
    pieces: Floats,
    overhangs: Indices,
    holder: tuple[float, float],
    terms: Floats,
) -> None:
    """What the page has in and around the symbol that the template does not explain.

    A line that passes right through costs nothing, and neither does ink much fainter than the symbol.
    """
    strokes, outside, scale, (owner, tone) = page.strokes, template.outside, scale_of(pose), holder
    size = template.size * scale
    tolerance, letter = tolerance_of(size), min(0.7 * size, max(LETTER, 0.2 * size))
    points = _page_samples(template, pose, pieces, max(3.0, size / 24))
    assign(points, placed, REACH * tolerance)
    extra = marks = entering = attached = in_crop = 0.0
    for i in range(points.shape[1]):
        k = int(points[-1, i])
        s = int(pieces[STROKE, k])
        length = points[LENGTH, i] * _absence(points[GAP, i], tolerance)
        length *= _clip(1 - 2.5 * (tone - strokes[s, TONE] - 0.15), 0.0, 1.0)
        u, v = unplace(pose, points[X, i], points[Y, i])
        if _look(outside, template.origin, u, v) * scale > tolerance:
            dx, dy = strokes[s, LINE] - strokes[s, LINE + 2], strokes[s, LINE + 1] - strokes[s, LINE + 3]
            length *= dx * dx + dy * dy < (0.6 * size) ** 2  # long lines outside are wires and walls
            attached += length * (strokes[s, COMPONENT] == owner)
            in_crop += length * _within(template.crop, u, v)
        elif overhangs[k]:
            entering += length * (overhangs[k] == 1)
        elif strokes[s, EXTENT] < letter or _within(template.lettering, u, v):
            marks += length
        else:
            extra += length
    body, lettered = template.lengths[BODY] * scale, template.lengths[MARK] * scale
    terms[score.EXTRA], terms[score.ENTERING] = extra / (body + lettered), entering / (body + lettered)
    terms[score.ATTACHED], terms[score.IN_CROP] = attached / (attached + body), in_crop / (in_crop + size)
    terms[score.MARKS_EXTRA] = marks / (marks + lettered + 0.5 * size)
    terms[score.MARKS_ABSENT] = max(terms[score.MARKS_MISSING] - 3 * marks / (lettered + 0.3 * size), 0.0)
