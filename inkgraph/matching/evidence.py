"""Compare an aligned template with a page both ways, and measure the terms of the score."""

import numpy as np
from numpy.typing import NDArray

from inkgraph.graphs import LINE_WIDTH, Floats
from inkgraph.jit import inlined, lean
from inkgraph.lanes import WIDTH, bits_of, load, pixels, spread, total, where
from inkgraph.matching import score
from inkgraph.matching.affine import move, move_back, scale_of, stretch_of
from inkgraph.matching.alignment import PAGE_SAMPLES, Room
from inkgraph.matching.assignment import BEST, GAP, assign
from inkgraph.matching.roles import BODY, CLUTTER, LEAD, LETTER, MARK
from inkgraph.matching.template import ROLE, SHADE, SPAN, SURROUND, THICKNESS, Template
from inkgraph.packing import COMPONENT, EXTENT, LINE, SOLID, TONE, PackedPage
from inkgraph.sheet import Box
from inkgraph.tiles import LENGTH, STROKE, SURE, UX, UY, X, Y

TOLERANCE = (1.0, 0.012)  # pixels, and a share of the symbol's size
REACH = 2.2  # tolerances
STEP = 0.75 * LINE_WIDTH  # ink that goes on this far in every direction is a fill
PLAIN = 3.2  # length of line over size, a little more than a square has


@inlined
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
    return values[np.uint32(row), np.uint32(column)] + abs(x - column) + abs(y - row)


@inlined
def _within(box: Box, u: float, v: float) -> bool:
    return box[0] < u < box[2] and box[1] < v < box[3]


@lean
def judge_pose(template: Template, pose: Floats, terms: Floats) -> None:
    """Begin the terms with those that need no ink. At a small size, line width hides all detail."""
    scale, stretch = scale_of(pose), stretch_of(pose)
    size = template.size * scale
    terms[:] = 0
    terms[score.SQUASHED], terms[score.STRETCHED] = stretch**2, _clip(stretch - 0.04, 0.0, 0.2)
    terms[score.TINY] = max(20 / size - 0.3, 0.0) ** 2
    terms[score.SHRUNK] = _clip(40 * (1 - scale) / size - 0.2, 0.0, 0.3)


@lean
def judge_fills(page: PackedPage, template: Template, pose: Floats, terms: Floats) -> None:
    """The areas that are filled on one side and paper on the other."""
    bits, probes, scale, unit = page.bits, template.probes, scale_of(pose), 1 / template.size**2
    filled = missing = extra = spread(0)
    for at in range(0, probes.shape[1], WIDTH):
        x, y = move(pose, load(probes, 0, at), load(probes, 1, at))
        clearance, area = load(probes, 2, at) * scale, load(probes, 3, at) * unit
        is_filled, is_paper, is_ink = clearance < 0, clearance > LINE_WIDTH - 0.5, pixels(bits, x, y)
        solidity = is_ink * 1.0
        if bits_of(is_ink & (is_paper | (clearance < -LINE_WIDTH - 0.5))):  # it may be a mere line
            around = pixels(bits, x - STEP, y) + pixels(bits, x + STEP, y)
            around += pixels(bits, x, y - STEP) + pixels(bits, x, y + STEP)
            on_paper, on_fill = max(0.7 * around - 1.8, 0), _clip(0.4 * around - 0.5, 0.3, 1)
            solidity *= where(is_paper, on_paper, where(clearance < -LINE_WIDTH - 0.5, on_fill, 1))
        filled, missing = filled + area * is_filled, missing + area * is_filled * (1 - solidity)
        extra += area * is_paper * solidity
    # The roots make a small fill count, and the offset keeps a stray probe from counting.
    terms[score.FILL_MISSING] = np.sqrt(total(missing) + 0.002) - np.sqrt(0.002)
    terms[score.FILL_EXTRA] = np.sqrt(total(extra) + 0.002) - np.sqrt(0.002)
    terms[score.FILL_SHARE] = total(missing) / (total(filled) + 0.013)


@lean
def count_overhangs(page: PackedPage, template: Template, pose: Floats, pieces: Floats, ends: Floats) -> None:
    """For each piece, at how many ends its line runs on well beyond the symbol."""
    strokes, far = page.strokes, max(0.2 * template.size, 6 / scale_of(pose))
    for k in range(len(pieces)):
        s, ends[k] = int(pieces[k, STROKE]), 0
        for tip in (LINE, LINE + 2):
            u, v = move_back(pose, strokes[s, tip], strokes[s, tip + 1])
            ends[k] += _look(template.outside, template.origin, u, v) > far


@lean
def judge_absence(page: PackedPage, template: Template, pose: Floats, room: Room, terms: Floats) -> float:
    """What of the assigned samples the page lacks. Returns how plain the symbol is, up to 1."""
    samples, placed, size = template.samples, room.placed, template.size * scale_of(pose)
    tolerance, cell, whole, missing = tolerance_of(size), template.size / 6, room.by_role[0], room.by_role[1]
    room.by_role[:], room.lacking[:] = 0, 0
    for i in range(placed.shape[1]):
        length, role = placed[LENGTH, i], int(samples[ROLE, i])
        whole[role] += length
        absence = _absence(placed[GAP, i], tolerance)
        if absence > 0:
            # Lines that have run together leave ink but no stroke. Letters are dense enough to hit by chance.
            excused = _is_ink(page.bits, placed[X, i], placed[Y, i]) * (1.0 if role == BODY else 0.3)
            lack = length * absence * (1 - excused)
            missing[role] += lack
            if role == BODY:
                room.lacking[int(3.5 + samples[Y, i] / cell), int(3.5 + samples[X, i] / cell)] += lack
    # An intricate symbol is traced less exactly, and is less likely to be imitated by chance.
    plainness = min(PLAIN * size / whole[BODY], 1.0)
    terms[score.MISSING] = plainness * missing[BODY] / whole[BODY]
    terms[score.HOLE] = max(plainness * _worst_block(room.lacking) / size - 0.1, 0.0)
    terms[score.LEADS_MISSING] = missing[LEAD] / (whole[LEAD] + 0.2 * size)
    terms[score.CLUTTER_MISSING] = missing[CLUTTER] / (whole[CLUTTER] + 0.5 * size)
    # Equal letters differ a little, and unequal ones have much in common. Squaring parts the two.
    terms[score.MARKS_MISSING] = min(2.8 * (missing[MARK] / (whole[MARK] + 0.3 * size)) ** 2, 0.65)
    return plainness


@inlined
def _presence(placed: Floats, i: int, tolerance: float) -> float:
    """How much of a sample's length the page has."""
    return placed[LENGTH, i] * (1 - _absence(placed[GAP, i], tolerance))


@lean
def judge_fit(
    template: Template, pose: Floats, pieces: Floats, placed: Floats, plainness: float, terms: Floats
) -> None:
    """How closely the body lies on the pieces that it has found."""
    samples, size = template.samples, template.size * scale_of(pose)
    tolerance, matched, bent, misfit, askew = tolerance_of(size), 1e-6, 0.0, 0.0, 0.0
    for i in range(template.body):
        k, weight = int(placed[BEST, i]), _presence(placed, i, tolerance)
        x, y = move(pose, samples[X, i], samples[Y, i])
        sin = placed[UX, i] * pieces[k, UY] - placed[UY, i] * pieces[k, UX]
        span = max(samples[SPAN, i] / template.size, pieces[k, LENGTH] / size)
        matched, misfit = matched + weight, misfit + weight * placed[GAP, i]
        bent += weight * ((placed[X, i] - x) ** 2 + (placed[Y, i] - y) ** 2)
        askew += weight * min(sin * sin, 0.15) * _clip(10 * span - 2, 0.0, 1.0) * pieces[k, SURE]
    terms[score.BENT] = max(np.sqrt(bent / matched) / tolerance - 0.15, 0.0)
    terms[score.MISFIT] = plainness * max(np.sqrt(misfit / matched) / tolerance - 0.4, 0.0)
    terms[score.ASKEW] = max(np.sqrt(askew / matched) - 0.08, 0.0)  # a hexagon is close to a circle


@lean
def judge_strokes(
    page: PackedPage, template: Template, pose: Floats, pieces: Floats, room: Room, terms: Floats
) -> tuple[float, float]:
    """What kind of strokes the body lies on. Returns the component that holds it, and their tone."""
    samples, strokes, tolerance = template.samples, page.strokes, tolerance_of(template.size * scale_of(pose))
    matched, owner, widest = 1e-6, -1.0, 0.0
    tone = outlined = faint = borrowed = continued = 0.0
    for i in range(template.body):
        k, weight = int(room.placed[BEST, i]), _presence(room.placed, i, tolerance)
        s = int(pieces[k, STROKE])
        matched, tone = matched + weight, tone + weight * strokes[s, TONE]
        outlined += weight * strokes[s, SOLID] * (samples[THICKNESS, i] < 2 * LINE_WIDTH)
        faint += weight * max(samples[SHADE, i] - strokes[s, TONE], 0)
        borrowed += weight * (room.overhangs[k] > 0) * (1 - strokes[s, SOLID])
        continued += weight * (room.overhangs[k] == 1) * (1 - strokes[s, SOLID])
        if weight > 0 and strokes[s, EXTENT] > widest:
            owner, widest = strokes[s, COMPONENT], strokes[s, EXTENT]
    terms[score.OUTLINED] = max(outlined / matched - 0.35, 0.0)
    terms[score.FAINT] = _clip(faint / matched - 0.22, 0.0, 0.25)
    terms[score.BORROWED], terms[score.CONTINUED] = max(borrowed / matched - 0.3, 0.0), continued / matched
    return owner, tone / matched


@inlined
def _worst_block(cells: Floats) -> float:
    """The most in any 3 x 3 of 7 x 7 cells. Noise is scattered, but a missing stroke is all in one place."""
    worst = 0.0
    for top in range(5):
        for left in range(5):
            block = 0.0
            for cell in range(9):
                block += cells[top + cell // 3, left + cell % 3]
            worst = max(worst, block)
    return worst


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
            is_near = _look(outside, template.origin, u, v) < SURROUND * template.size
            count += is_near and _look(clearance, template.origin, u, v) >= 0
    return count


@lean
def judge_page(
    page: PackedPage,
    template: Template,
    pose: Floats,
    pieces: Floats,
    room: Room,
    holder: tuple[float, float],
    terms: Floats,
) -> None:
    """What the page has in and around the symbol that the template does not explain.

    A line that passes right through costs nothing, and neither does ink much fainter than the symbol.
    """
    strokes, outside, scale, (owner, tone) = page.strokes, template.outside, scale_of(pose), holder
    size = template.size * scale
    tolerance, letter = tolerance_of(size), min(0.7 * size, max(LETTER, 0.2 * size))
    points, overhangs = room.points, room.overhangs
    count = _sample_page(template, pose, pieces, max(3.0, size / 24), points)
    assign(points, count, room.placed.T, REACH * tolerance)
    extra = marks = entering = attached = in_crop = 0.0
    for i in range(count):
        k = int(points[STROKE, i])
        s = int(pieces[k, STROKE])
        length = points[LENGTH, i] * _absence(points[GAP, i], tolerance)
        length *= _clip(1 - 2.5 * (tone - strokes[s, TONE] - 0.15), 0.0, 1.0)
        u, v = move_back(pose, points[X, i], points[Y, i])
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
