"""Measure how well a page bears out an aligned template. `surplus` looks the other way."""

import numpy as np
from numpy.typing import NDArray

from inkgraph.graphs import LINE_WIDTH, Floats
from inkgraph.jit import inlined, lean
from inkgraph.lanes import WIDTH, bits_of, load, pixels, spread, total, where
from inkgraph.matching import score
from inkgraph.matching.affine import move, move_back, scale_of, stretch_of
from inkgraph.matching.alignment import Room
from inkgraph.matching.assignment import BEST, GAP
from inkgraph.matching.measures import absence_of, clip, look, tolerance_of
from inkgraph.matching.roles import BODY, CLUTTER, LEAD, MARK
from inkgraph.matching.template import ROLE, SHADE, SPAN, THICKNESS, Template
from inkgraph.packing import COMPONENT, EXTENT, LINE, SOLID, TONE, PackedPage
from inkgraph.tiles import LENGTH, STROKE, SURE, UX, UY, X, Y

STEP = 0.75 * LINE_WIDTH  # ink that goes on this far in every direction is a fill
BOLD = (0.025, 4.0)  # on a large symbol's paper, this share of its size, up to so many pixels: not a letter
PLAIN = 3.2  # length of line over size, a little more than a square has


@inlined
def _is_ink(bits: NDArray[np.uint8], x: float, y: float) -> int:
    column, row = int(x), int(y)
    inside = (row >= 0) & (row < bits.shape[0]) & (column >= 0) & (column < 8 * bits.shape[1])
    return (bits[row * inside, (column >> 3) * inside] >> (column & 7)) & inside


@lean
def judge_pose(template: Template, pose: Floats, terms: Floats) -> None:
    """Begin the terms with those that need no ink. At a small size, line width hides all detail."""
    scale, stretch = scale_of(pose), stretch_of(pose)
    size = template.size * scale
    terms[:] = 0
    terms[score.SQUASHED], terms[score.STRETCHED] = stretch**2, clip(stretch - 0.04, 0.0, 0.2)
    terms[score.TINY] = max(20 / size - 0.3, 0.0) ** 2
    terms[score.SHRUNK] = clip(40 * (1 - scale) / size - 0.2, 0.0, 0.3)


@lean
def judge_fills(page: PackedPage, template: Template, pose: Floats, terms: Floats) -> None:
    """The areas that are filled on one side and paper on the other."""
    bits, probes, scale, unit = page.bits, template.probes, scale_of(pose), 1 / template.size**2
    clear = LINE_WIDTH - 0.5 + LINE_WIDTH / 2 * max(1 - scale, 0.0)  # the page's pen does not shrink
    bold = clip(BOLD[0] * template.size * scale, STEP, BOLD[1])
    filled = missing = extra = spread(0)
    for at in range(0, probes.shape[1], WIDTH):
        x, y = move(pose, load(probes, 0, at), load(probes, 1, at))
        clearance, area = load(probes, 2, at) * scale, load(probes, 3, at) * unit
        is_filled, is_paper, is_ink = clearance < 0, clearance > clear, pixels(bits, x, y)
        solidity = is_ink * 1.0
        if bits_of(is_ink & (is_paper | (clearance < -LINE_WIDTH - 0.5))):  # it may be a mere line
            step = where(is_paper, bold, STEP)
            around = pixels(bits, x - step, y) + pixels(bits, x + step, y)
            around += pixels(bits, x, y - step) + pixels(bits, x, y + step)
            on_paper, on_fill = max(0.7 * around - 1.8, 0), clip(0.4 * around - 0.5, 0.3, 1)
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
            ends[k] += look(template.outside, template.origin, u, v) > far


@lean
def judge_absence(page: PackedPage, template: Template, pose: Floats, room: Room, terms: Floats) -> float:
    """What of the assigned samples the page lacks. Returns how plain the symbol is, up to 1."""
    samples, placed, size = template.samples, room.placed, template.size * scale_of(pose)
    tolerance, cell, whole, missing = tolerance_of(size), template.size / 6, room.by_role[0], room.by_role[1]
    room.by_role[:], room.lacking[:] = 0, 0
    for i in range(placed.shape[1]):
        length, role = placed[LENGTH, i], int(samples[ROLE, i])
        whole[role] += length
        absence = absence_of(placed[GAP, i], tolerance)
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
    return placed[LENGTH, i] * (1 - absence_of(placed[GAP, i], tolerance))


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
        askew += weight * min(sin * sin, 0.15) * clip(10 * span - 2, 0.0, 1.0) * pieces[k, SURE]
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
    terms[score.FAINT] = clip(faint / matched - 0.22, 0.0, 0.25)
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
