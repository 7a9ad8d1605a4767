"""Tell handwriting from its paper, and cut words out of it."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from inkgraph.errors import InputError
from inkgraph.graphs import BLACK, Ink
from inkgraph.ingest.ink import darkness
from inkgraph.sheet import Box, Pixels, Sheet

PEN = 3.5  # the width of a thin stroke in working pixels, which every length here is in
ZOOM_RANGE = (0.05, 3.0)
MOST_PIXELS = 60e6  # a larger page is reduced to this
STAIN = 21  # whatever holds a square of this side is a stain, a shadow or the scanner's lid
FINE, COARSE, SURROUND = 0.6, 2.0, 0.9  # the two Gaussians; the second weighs less so that blots stay solid
LEVELS = (0.03, 0.07, 0.15)  # of the ink's darkness nearby: where each tone begins
NEARBY = 61  # the side of the square in which that darkness is measured
FADED = 0.8  # ink may fade to this share of the page's darkest and keep its tones
GRAIN = 4.0  # ink stands out by this many times the paper's median deviation
CLEAR = 9  # which is measured where a square of this side has no stroke, for a stroke's halo is no grain
LEAST_INK = 12  # pixels; less than this is not a word
MOST_INK = 60_000  # and more than this is a page
SPECK = 5  # pixels; a smaller mark is dirt
INTRUDER = 0.9  # how far from a word's middle another line's ink stays, in ranges between its quartiles
NEIGHBOURS = (0.02, 0.35)  # the share of a careless crop's ink that belongs to the words beside it


@dataclass(frozen=True)
class Cutting:
    """The tones of one word, and where their top left corner lies on the page."""

    tones: Pixels
    x: int
    y: int
    doubt: float = 0.0  # 0 for a word that is sure to be whole and single, and up to 1
    name: str = ""  # the id of its outline

    @property
    def box(self) -> Box:
        return self.x, self.y, self.x + self.tones.shape[1], self.y + self.tones.shape[0]


def handwriting(sheet: Sheet) -> Ink:
    """Binarise by a difference of Gaussians, which keeps hairlines beside bold strokes and loops open."""
    dark = darkness(sheet)
    room = (MOST_PIXELS / dark.pixels.size) ** 0.5
    zoom = min(float(np.clip(PEN / dark.line_width, *ZOOM_RANGE)), room)
    size = np.maximum(np.round(np.multiply(dark.pixels.shape[::-1], zoom)), 1).astype(int)
    pixels = cv2.resize(
        dark.pixels, size.tolist(), interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC
    )
    flat = cv2.morphologyEx(pixels, cv2.MORPH_TOPHAT, np.ones((STAIN, STAIN), np.uint8))
    factors = size / dark.pixels.shape[::-1]
    return Ink(_tones(np.asarray(flat, np.uint8), dark.contrast), sheet.placement.resized(*factors.tolist()))


def _tones(flat: Pixels, contrast: float) -> Pixels:
    fine, coarse = (cv2.GaussianBlur(flat.astype(np.float32), (0, 0), sigma) for sigma in (FINE, COARSE))
    ridges = fine - SURROUND * coarse
    nearby = np.maximum(cv2.dilate(flat, np.ones((NEARBY, NEARBY), np.uint8)), np.float32(FADED * contrast))
    is_clear = (coarse < 0.2 * contrast) & (
        cv2.dilate(fine, np.ones((CLEAR, CLEAR), np.uint8)) < 0.6 * contrast
    )
    paper = ridges[::3, ::3][is_clear[::3, ::3]]
    grain = GRAIN * np.median(np.abs(paper)) if paper.size > 0.1 * ridges[::3, ::3].size else 0.0
    tones = np.zeros_like(flat)
    for level in LEVELS:
        tones += ridges > np.maximum(level * nearby, grain)
    # Faint marks count only as parts of firm ones, which leaves out what shows through from the back.
    count, marks = cv2.connectedComponents(tones)
    firm = np.bincount(marks[tones == BLACK], minlength=count) > 0
    return tones * firm[np.asarray(marks, np.int32)]


def cut(tones: Pixels, polygon: NDArray[np.floating], name: str = "") -> Cutting | None:
    """The word inside a polygon of working pixels, or None if there is no ink to speak of."""
    limits = tones.shape[::-1]
    x0, y0 = np.clip(np.floor(polygon.min(axis=0)), 0, limits).astype(int)
    x1, y1 = np.clip(np.ceil(polygon.max(axis=0)), 0, limits).astype(int)
    if x0 == x1 or y0 == y1:
        return None
    inside = np.zeros((y1 - y0, x1 - x0), np.uint8)
    cv2.fillPoly(inside, [np.round(polygon - (x0, y0) - 0.5).clip(-1e6, 1e6).astype(np.int32)], 1)
    return trimmed(_without_intruders(tones[y0:y1, x0:x1] * inside, inside), x0, y0, name=name)


def whole(tones: Pixels, source: str) -> Cutting | None:
    """The word that fills a picture."""
    if np.count_nonzero(tones) > MOST_INK:
        raise InputError(source, "it has too much ink to be one word")
    return trimmed(_without_intruders(tones, np.ones_like(tones)), 0, 0)


def without_neighbours(tones: Pixels) -> Pixels | None:
    """A picture of a word without the marks that its sides cut through, if those may be other words."""
    marks = cv2.connectedComponents(tones)[1]
    rest = tones * ~np.isin(marks, marks[:, [0, -1]])
    share = 1 - cv2.countNonZero(rest) / max(cv2.countNonZero(tones), 1)
    return rest if NEIGHBOURS[0] < share < NEIGHBOURS[1] else None


def trimmed(tones: Pixels, x: int, y: int, doubt: float = 0.0, name: str = "") -> Cutting | None:
    """Tones without their blank margins, or None if there is no ink to speak of."""
    if np.count_nonzero(tones) < LEAST_INK:
        return None
    left, top, width, height = cv2.boundingRect(tones)
    return Cutting(tones[top : top + height, left : left + width], int(x + left), int(y + top), doubt, name)


def _without_intruders(tones: Pixels, inside: Pixels) -> Pixels:
    """Drop what reaches in from the lines above and below: marks on the edge that miss the word's middle."""
    if not tones.any():
        return tones
    count, marks, stats, _ = cv2.connectedComponentsWithStats(tones)
    edge = inside > cv2.erode(
        inside, np.ones((3, 3), np.uint8), borderType=cv2.BORDER_CONSTANT, borderValue=(0,)
    )
    low, middle, high = np.percentile(np.nonzero(tones)[0], (25, 50, 75))
    reach = INTRUDER * (high - low)
    tops, bottoms = stats[:, cv2.CC_STAT_TOP], stats[:, cv2.CC_STAT_TOP] + stats[:, cv2.CC_STAT_HEIGHT]
    aside = (tops > middle + reach) | (bottoms < middle - reach)
    intrudes = aside & (np.bincount(marks[edge], minlength=count) > 0)
    return tones * ~(intrudes | (stats[:, cv2.CC_STAT_AREA] < SPECK))[marks]
