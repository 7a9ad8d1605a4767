"""Divide a page into words at the gaps in its lines.

No width tells every space from every gap between letters. So besides the likeliest reading of a line,
other runs of its pieces are offered as words, each with a measure of doubt. A search picks among them.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from inkgraph.graphs import BLACK, Integers
from inkgraph.sheet import Pixels
from inkgraph.words.ink import PEN, Cutting, trimmed
from inkgraph.words.lines import Reals, Writing, find_lines

SLANTS = np.tan(np.radians(np.arange(-30, 60, 3)))

# In letters, as in `lines`.
BODY = 0.35  # ink farther than this from a line's middle hardly closes a gap
LOOSE = 0.2  # a dot or an accent lies this close to a letter's column
SPACES = (0.2, 0.5, 1.0)  # the least width of a page's spaces, the usual one and the greatest
SIZES = (0.6, 25.0)  # of a word
DASH = 0.3  # anything lower is a dash, or what is left of a rule

WIDEST = 2.0  # spaces: no word has a wider gap in it
EDGE = 0.7  # a word's outer gaps are at least this share of its widest inner one
DOUBTFUL = 0.8  # readings with more doubt are left out
OVERLAPPING = 0.01  # the least doubt about a reading other than the likeliest


@dataclass(frozen=True)
class _Line:
    pixels: Integers  # rows of the `Writing`, in order of piece
    starts: Integers  # (p + 1,) where each piece begins in `pixels`
    gaps: Reals  # (p + 1,) the width of the gap before each piece and after the last


def segment(tones: Pixels) -> list[Cutting]:
    """The words of a page, line by line. Those without doubt share no ink."""
    writing = find_lines(tones)
    if writing is None or not len(writing.line):
        return []
    central = np.exp(-0.5 * (writing.down / (BODY * writing.letter)) ** 4)
    weight = central * tones[writing.y, writing.x] / BLACK
    upright = writing.along + _slant(writing) * writing.down
    rows = np.split(np.arange(len(upright)), np.flatnonzero(np.diff(writing.line)) + 1)
    lines = [_pieces(row, upright[row], weight[row], writing) for row in rows]
    space = writing.letter * _space(np.concatenate([line.gaps[1:-1] for line in lines]) / writing.letter)
    words = (
        _cutting(tones, writing, line.pixels[line.starts[first] : line.starts[stop]], doubt)
        for line in lines
        for first, stop, doubt in _readings(line.gaps / space)
    )
    return [word for word in words if word]


def _slant(writing: Writing) -> float:
    """The shear that stands the strokes upright, which makes the columns of each line most uneven."""
    near = np.abs(writing.down) < writing.letter
    span = writing.along.max() + 8 * writing.letter
    places, down = (writing.along + (writing.line + 0.5) * span)[near], writing.down[near]
    columns = (np.bincount((places + slant * down).astype(np.int64) // 2) for slant in SLANTS)
    return float(SLANTS[np.argmax([counts @ counts for counts in columns])])


def _pieces(rows: Integers, upright: Reals, weight: Reals, writing: Writing) -> _Line:
    """Cut a line wherever its columns hold less than one stroke. A hairline makes a gap count for less."""
    columns = (upright - upright.min()).astype(np.int64)
    openness = (1 - np.bincount(columns, weight) / PEN).clip(0)
    runs = np.flatnonzero(np.diff(openness > 0, prepend=False, append=False)).reshape(-1, 2)
    widths = [np.sum(openness[start:stop] ** 2) for start, stop in runs]
    cuts = [np.average(np.arange(start, stop), weights=openness[start:stop] ** 4) for start, stop in runs]
    mark, in_body = np.unique(writing.mark[rows], return_inverse=True)[1], weight > 0.2
    piece = _with_their_marks(np.searchsorted(cuts, columns), mark, in_body)
    reach = round(LOOSE * writing.letter)
    near_letter = np.convolve(openness < 0.3, np.ones(2 * reach + 1))[reach + columns] > 0
    kept = np.flatnonzero(np.bincount(mark, in_body | near_letter)[mark])
    order = kept[np.argsort(piece[kept], kind="stable")]
    starts = np.searchsorted(piece[order], np.arange(len(cuts) + 2))
    return _Line(rows[order], starts, np.array([np.inf, *widths, np.inf]))


def _with_their_marks(piece: Integers, mark: Integers, in_body: NDArray[np.bool_]) -> Integers:
    """An ascender may lean over a gap, so no pixel goes beyond the pieces that its mark's body is in."""
    lowest, highest = np.full(mark.max() + 1, piece.max() + 1), np.zeros(mark.max() + 1, np.int64)
    np.minimum.at(lowest, mark[in_body], piece[in_body])
    np.maximum.at(highest, mark[in_body], piece[in_body])
    return np.where((lowest <= highest)[mark], np.clip(piece, lowest[mark], highest[mark]), piece)


def _space(gaps: Reals) -> float:
    """The width, in letters, that best divides a page's gaps into two kinds by Otsu's method."""
    least, usual, greatest = SPACES
    longest = 1.5 * greatest
    levels = (255 * np.sqrt(gaps[gaps > least / 4].clip(max=longest) / longest)).astype(np.uint8)
    if len(levels) < 10:
        return usual
    # Where the kinds lie far apart, the threshold found is the top of the first.
    level = cv2.threshold(levels, 0, 255, cv2.THRESH_OTSU)[0]
    between = (level + levels[levels > level].min(initial=255)) / 2
    return float(np.clip(longest * (between / 255) ** 2, least, greatest))


def _readings(gaps: Reals) -> Iterator[tuple[int, int, float]]:
    """Runs of pieces that may be words, and the doubt about each. `gaps` are in spaces."""
    ends = np.flatnonzero(gaps > np.exp(-DOUBTFUL)).tolist()
    for place, first in enumerate(ends):
        inner = 0.0
        for stop in ends[place + 1 :]:
            outer = min(gaps[first], gaps[stop])
            doubt = float(np.log(max(inner, 1) / min(outer, 1)))
            if inner < 1 <= outer:
                yield first, stop, 0.0
            elif outer >= EDGE * inner and doubt < DOUBTFUL:
                yield first, stop, max(doubt, OVERLAPPING)
            inner = max(inner, gaps[stop])
            if inner > WIDEST:
                break


def _cutting(tones: Pixels, writing: Writing, rows: Integers, doubt: float) -> Cutting | None:
    if not len(rows):
        return None
    x, y = writing.x[rows], writing.y[rows]
    word = np.zeros((np.ptp(y) + 1, np.ptp(x) + 1), np.uint8)
    if not SIZES[0] <= max(word.shape) / writing.letter <= SIZES[1]:
        return None
    if len(word) < DASH * writing.letter:
        return None
    word[y - y.min(), x - x.min()] = tones[y, x]
    return trimmed(word, x.min(), y.min(), doubt)
