"""From a page's ink to its regions: rules, lines of text, figures, and the blocks that they form.

Lines and blocks are both kept. A note in the margin can join two blocks and leave their lines as they were,
and a sketch has blocks but no lines.
"""

import cv2
import numpy as np
from cv2.typing import MatLike
from numpy.typing import ArrayLike, NDArray

from inkgraph.layout.graph import MAX_REGIONS, TEXTURE_SIZE, Layout, layout_of
from inkgraph.sheet import Pixels

Boxes = NDArray[np.int32]

SIDE = 1000
"""A page is brought to the area of a square with this side. The lengths below are its pixels."""

INKED = 64  # of 255: the coverage at which a pixel is ink
EDGE = 12  # a solid area that comes this near the edge is the scanner's lid
SKEWS = np.radians(sorted(np.arange(-25, 26) / 5, key=abs))
SHORTEST_RULE, THICKEST_RULE = 61, 5
SPECK = 5  # pixels of ink
LETTER_HEIGHTS = (25, 45)  # a mark up to the first is a letter, and from the second it is not
WORD_GAP, LINE_GAP = 21, 13
THINNEST, SMALLEST = 4, 150  # a region's shorter side, and its area
TEXTURE_GRID = (16, TEXTURE_SIZE // 16)


def segment(tones: Pixels) -> Layout:
    """The layout of a page, after its scan's black borders and skew are removed."""
    page = _straightened(_without_borders(_reduced(tones)))
    rules, ruled = _rules(page)
    ink, letters = _marks((page > INKED) & (ruled == 0))
    lines = _pieces(cv2.morphologyEx(ink, cv2.MORPH_CLOSE, _bar(WORD_GAP, 1)), ink)
    blocks = _pieces(cv2.dilate(ink, _bar(WORD_GAP + 4, LINE_GAP)), ink)
    boxes = np.unique(np.vstack([lines, blocks]), axis=0)
    sides = boxes[:, 2:] - boxes[:, :2]
    boxes = boxes[(sides.min(axis=1) >= THINNEST) & (sides.prod(axis=1) >= SMALLEST)]
    text = [letters[y0:y1, x0:x1].sum() / ink[y0:y1, x0:x1].sum() for x0, y0, x1, y1 in boxes]
    return _described(page, np.vstack([boxes, rules]), np.concatenate([text, np.zeros(len(rules))]))


def describe(tones: Pixels, boxes: ArrayLike, text: ArrayLike) -> Layout:
    """The layout of a page whose regions are given, as fractions of the page."""
    page = _reduced(tones)
    size = np.array(page.shape[::-1])
    corners = np.rint(np.reshape(boxes, (-1, 2, 2)) * size).astype(np.int32)
    low = corners[:, 0].clip(0, size - 1)
    return _described(page, np.hstack([low, corners[:, 1].clip(low + 1, size)]), np.asarray(text))


def _described(page: Pixels, boxes: Boxes, text: NDArray[np.floating]) -> Layout:
    largest = np.argsort((boxes[:, :2] - boxes[:, 2:]).sum(axis=1), kind="stable")[:MAX_REGIONS]
    kept = largest[np.lexsort(boxes[largest, :2].T)]
    textures = np.reshape(
        [_texture(page[y0:y1, x0:x1]) for x0, y0, x1, y1 in boxes[kept]], (-1, TEXTURE_SIZE)
    )
    return layout_of(boxes[kept] / np.tile(page.shape[::-1], 2), text[kept], textures)


def _texture(region: Pixels) -> NDArray[np.floating]:
    """Where a region is darker than the rest of its row. All lines of text are alike from top to bottom."""
    cells = cv2.resize(region.astype(np.float32), TEXTURE_GRID, interpolation=cv2.INTER_AREA)
    contrast = (cells - cells.mean(axis=1, keepdims=True)).ravel()
    strength = np.linalg.norm(contrast)
    return contrast / strength if strength > 1 else np.zeros_like(contrast)


def _reduced(tones: Pixels) -> Pixels:
    """The share of each pixel that is ink, 0 to 255."""
    zoom = SIDE / tones.size**0.5
    size = [max(1, round(side * zoom)) for side in tones.shape[::-1]]
    ink = cv2.threshold(tones, 0, 255, cv2.THRESH_BINARY)[1]
    return np.asarray(cv2.resize(ink, size, interpolation=cv2.INTER_AREA), np.uint8)


def _without_borders(page: Pixels) -> Pixels:
    solid = cv2.morphologyEx((page > 200).astype(np.uint8), cv2.MORPH_OPEN, _bar(7, 7))
    count, labels = cv2.connectedComponents(solid)
    is_border = np.zeros(count, np.uint8)
    for strip in labels[:EDGE], labels[-EDGE:], labels[:, :EDGE], labels[:, -EDGE:]:
        is_border.put(strip.astype(int), strip > 0)
    return page * (cv2.dilate(is_border.take(labels.astype(np.intp)), _bar(9, 9)) == 0)


def _straightened(page: Pixels) -> Pixels:
    """Turned by the angle at which its rows of ink are sharpest."""
    y, x = np.nonzero(page > INKED)
    if not len(x):
        return page
    sample = np.random.default_rng(0).integers(len(x), size=20_000)
    rows = y[sample] - np.outer(np.tan(SKEWS), x[sample])
    sharpness = [np.square(np.diff(np.bincount(row // 2))).sum() for row in (rows - rows.min()).astype(int)]
    height, width = page.shape
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), np.degrees(SKEWS[np.argmax(sharpness)]), 1)
    return np.asarray(cv2.warpAffine(page, turn, (width, height)), np.uint8)


def _rules(page: Pixels) -> tuple[Boxes, Pixels]:
    """The long thin lines, across and down, and the pixels that they cover."""
    ink = (page > 1.5 * INKED).astype(np.uint8)
    thick = cv2.morphologyEx(ink, cv2.MORPH_OPEN, _bar(THICKEST_RULE + 2, THICKEST_RULE + 2))
    thin = cv2.subtract(ink, cv2.dilate(thick, _bar(5, 5)))
    masks = []
    for length, gap in (
        (_bar(SHORTEST_RULE, 1), _bar(WORD_GAP, 1)),
        (_bar(1, SHORTEST_RULE), _bar(1, WORD_GAP)),
    ):
        runs = cv2.morphologyEx(cv2.morphologyEx(thin, cv2.MORPH_OPEN, length), cv2.MORPH_CLOSE, gap)
        masks.append(np.asarray(cv2.dilate(runs, _bar(3, 3)), np.uint8))
    return np.vstack([_pieces(mask, mask) for mask in masks]), masks[0] | masks[1]


def _marks(ink: NDArray[np.bool_]) -> tuple[Pixels, NDArray[np.float32]]:
    """The ink without its specks, and how much each pixel's mark is like a letter."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(ink.astype(np.uint8))
    kept = stats[:, cv2.CC_STAT_AREA] >= SPECK
    kept[0] = False
    letter = kept * np.interp(stats[:, cv2.CC_STAT_HEIGHT], LETTER_HEIGHTS, (1, 0))
    mark = np.asarray(labels, np.int32)
    return kept.astype(np.uint8)[mark], letter.astype(np.float32)[mark]


def _pieces(smeared: MatLike, ink: Pixels) -> Boxes:
    """The box of the ink in each connected piece of a smeared picture."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(smeared)
    boxes = []
    for label, (x, y, width, height, _) in enumerate(stats[1:], 1):
        window = np.s_[y : y + height, x : x + width]
        left, top, width, height = cv2.boundingRect(ink[window] * (labels[window] == label))
        boxes.append((x + left, y + top, x + left + width, y + top + height))
    return np.array(boxes, np.int32).reshape(-1, 4)


def _bar(width: int, height: int) -> Pixels:
    return np.ones((height, width), np.uint8)
