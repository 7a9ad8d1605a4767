"""Find the lines of writing on a page: remove its border and rules, level it, and follow the dense ink."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from inkgraph.graphs import Floats, Indices, Integers
from inkgraph.sheet import Pixels
from inkgraph.words.ink import PEN

Reals = NDArray[np.float64]

SKEWS = np.radians(sorted(np.arange(-12, 12.1, 0.25), key=abs))
SAMPLES = 40_000  # pixels that an angle is judged on
BORDER = 100 * PEN  # a longer mark may be the scanner's edge, which says nothing of the skew
UNBROKEN, STANDS_OUT = 0.98, 0.45  # shares of a rule's length
JOINED = 2.0  # a letter's height over that of the middle half of a word's ink
LETTER_RANGE = (8.0, 120.0)

# In letters: the height of the typical mark, which is between one and two small letters.
RULE = 6.0  # no stroke of writing runs straight for so long
TALLEST = 7.0
ALONG, ACROSS = 2.0, 0.35  # the blur that turns a line into one ridge
REACH = 0.8  # a ridge is the densest ink within this distance up and down
CORE = 0.25  # ink this close to a ridge surely belongs to its line
STRAY = 1.0  # a mark that comes no closer belongs to none
CELLS = 10  # rows of the density map
SPARSE = 0.2  # of the usual density: the least that makes a ridge


@dataclass(frozen=True)
class Writing:
    """The pixels of a page's writing, in order of line."""

    x: Integers
    y: Integers
    along: Reals  # position on the levelled page
    down: Reals  # distance below the middle of its line
    line: Indices
    mark: Indices  # the connected piece of ink
    letter: float


def find_lines(tones: Pixels) -> Writing | None:
    """The writing on a page, or None if there is none."""
    y, x = np.nonzero(tones)
    if not len(x):
        return None
    marks, sizes, _ = _marks(x, y, tones.shape)
    long = sizes.max(axis=1) > BORDER
    along, down = _levelled(x, y, _skew(x[~long], y[~long]))
    rows, columns = down.astype(np.int64), along.astype(np.int64)
    letter = _letter_height(rows, marks)
    level = np.zeros((rows.max() + 1, columns.max() + 1), np.uint8)
    level[rows, columns] = 1
    # Words may touch the border, so the rules go first, and then what is left of it.
    kept = np.flatnonzero(~_rules(level, letter)[rows, columns])
    marks, sizes, at_edge = _marks(x[kept], y[kept], tones.shape)
    written = (sizes[:, 1] < TALLEST * letter) & ~(at_edge & long[kept])
    kept, marks = kept[written], marks[written]
    if not len(kept):
        return None
    line, offset = _assigned(marks, *_nearest_ridges(along[kept], down[kept], letter), letter)
    order = np.argsort(line, kind="stable")[np.count_nonzero(line < 0) :]
    kept = kept[order]
    return Writing(x[kept], y[kept], along[kept], offset[order], line[order], marks[order], letter)


def _marks(x: Integers, y: Integers, shape: tuple[int, ...]) -> tuple[Indices, Indices, NDArray[np.bool_]]:
    """For each pixel its connected piece, from 1, that one's width and height, and if it reaches the edge."""
    ink = np.zeros(shape, np.uint8)
    ink[y, x] = 1
    _, labels, stats, _ = cv2.connectedComponentsWithStats(ink)
    marks = np.asarray(labels[y, x], np.int32)
    corners, sizes = np.hsplit(np.asarray(stats[:, :4], np.int32), 2)
    at_edge = ((corners == 0) | (corners + sizes == shape[::-1])).any(axis=1)
    return marks, sizes[marks], at_edge[marks]


def _letter_height(rows: Integers, marks: Indices) -> float:
    """The typical height of the marks. In a joined hand they are whole words, so only their core counts."""
    rows, areas = rows[np.lexsort((rows, marks))], np.bincount(marks)[1:]
    starts = np.cumsum(areas) - areas
    top, upper, lower, bottom = (rows[starts + (areas - 1) * quarter // 4] for quarter in (0, 1, 3, 4))
    # Large marks count for more, but not so much that a border outweighs the writing.
    whole, core = (
        np.quantile(heights + 1, 0.6, weights=np.sqrt(areas), method="inverted_cdf")
        for heights in (bottom - top, lower - upper)
    )
    return float(np.clip(min(whole, JOINED * core), *LETTER_RANGE))


def _levelled(x: Integers, y: Integers, angle: float) -> tuple[Reals, Reals]:
    along, down = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
    return along - along.min(), down - down.min()


def _skew(x: Integers, y: Integers) -> float:
    """The angle at which the rows of ink are most uneven."""
    if not len(x):
        return 0.0
    step = len(x) // SAMPLES + 1
    rows = (
        np.bincount((_levelled(x[::step], y[::step], angle)[1] / PEN).astype(np.int64)) for angle in SKEWS
    )
    return float(SKEWS[np.argmax([counts @ counts for counts in rows])])


def _rules(level: Pixels, letter: float) -> NDArray[np.bool_]:
    """Where a levelled page has ruled lines or the edges of the paper."""
    length, width = round(RULE * letter) | 1, round(2 * letter) | 1
    # A row of letters is nearly a rule, so one that runs across has to be unbroken.
    across = _coverage(level, waver=(3, 1), window=(1, length)) > UNBROKEN
    # One that runs down may have gaps, as long as it stands out from the stems of the letters beside it.
    beside = cv2.dilate(_coverage(level, (1, 5), (length, width)), np.ones((1, width), np.uint8))
    down = _coverage(level, (1, 5), (length, 1)) > np.clip(beside + STANDS_OUT, 0.7, UNBROKEN)
    return _widened(across, (5, length + 4)) | _widened(down, (length + 4, 5))


def _coverage(level: Pixels, waver: tuple[int, int], window: tuple[int, int]) -> Floats:
    """The share of a window around each pixel that has ink within `waver`. Sizes are rows and columns."""
    near = _widened(level > 0, waver).astype(np.float32)
    return np.asarray(cv2.blur(near, window[::-1], borderType=cv2.BORDER_CONSTANT), np.float32)


def _widened(mask: NDArray[np.bool_], size: tuple[int, int]) -> NDArray[np.bool_]:
    return cv2.dilate(mask.view(np.uint8), np.ones(size, np.uint8)) > 0


def _nearest_ridges(along: Reals, down: Reals, letter: float) -> tuple[Indices, Floats]:
    """For each pixel the nearest ridge of the ink's density, and how far below that it lies."""
    cell = letter / CELLS  # and twice as wide
    rows, columns = (down / cell).astype(np.int64), (along / cell / 2).astype(np.int64)
    density = np.zeros((rows.max() + 1, columns.max() + 1), np.float32)
    np.add.at(density, (rows, columns), np.float32(1))
    cv2.GaussianBlur(density, (0, 0), CELLS * ALONG / 2, density, CELLS * ACROSS, cv2.BORDER_CONSTANT)
    peak = cv2.dilate(density, np.ones((2 * round(CELLS * REACH) + 1, 1), np.uint8))
    ridges = (density == peak) & (density > SPARSE * np.median(density[rows, columns]))
    _, lines = cv2.connectedComponents(cv2.dilate(ridges.astype(np.uint8), np.ones((5, 3), np.uint8)))
    _, nearest = cv2.distanceTransformWithLabels(
        (~ridges).astype(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
    )
    y, x = (values[nearest[rows, columns] - 1] for values in np.nonzero(ridges))
    return lines[y, x], (down - (y + 0.5) * cell).astype(np.float32)


def _assigned(marks: Indices, line: Indices, offset: Floats, letter: float) -> tuple[Indices, Reals]:
    """Give each mark to the line that it comes closest to, or -1. One that crosses two lines is divided."""
    distance = np.abs(offset)
    order = np.lexsort((distance, marks))
    names, first = np.unique(marks[order], return_index=True)
    closest = order[first][np.searchsorted(names, marks)]
    pair = np.unique(marks.astype(np.int64) << 32 | line, return_inverse=True)[1]
    in_core = np.bincount(pair, distance < CORE * letter)
    holds = in_core[pair] > letter
    chosen = np.where(holds, line, line[closest])
    # The far tip of an ascender was measured from another line.
    offset = np.where(chosen == line, offset, -np.sign(offset) * 2 * STRAY * letter)
    return np.where(distance[closest] < STRAY * letter, chosen, -1), offset.astype(np.float64)
