"""Tell ink from paper, and bring a picture to the resolution at which its lines are `LINE_WIDTH` wide."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from inkgraph.graphs import LINE_WIDTH, Floats, Ink
from inkgraph.jit import jit
from inkgraph.sheet import Pixels, Placement, Sheet

MIN_CONTRAST = 40  # of 255; anything fainter is the paper's own texture
FAINTEST_INK = 0.22  # of the full ink's darkness
DARKEST_TINT = 0.55  # an area lighter than this is shading or shadow, and a darker one is a fill
TINT_WINDOW = 15  # working pixels: wider than any line
THIN_LINES = 30  # the percentile of widths that counts as the page's thin line
ZOOM_RANGE = (0.15, 3.0)
ENLARGED_PIXELS = 60e6  # no picture is enlarged past this
BAND_ROWS = 1024


@dataclass(frozen=True)
class Darkness:
    """How far each pixel is from the paper's colour, with the pen's darkness and width in pixels."""

    pixels: Pixels
    placement: Placement
    contrast: float
    line_width: float

    @property
    def zoom(self) -> float:
        """The factor to working resolution."""
        room = max(1.0, (ENLARGED_PIXELS / self.pixels.size) ** 0.5)
        zoom = float(np.clip(LINE_WIDTH / self.line_width, ZOOM_RANGE[0], min(ZOOM_RANGE[1], room)))
        return 1.0 if 0.9 < zoom < 1.1 else zoom


def darkness(sheet: Sheet) -> Darkness:
    """Measure a sheet's ink, whatever the colours of its paper and its lines."""
    pixels = _distance_from_paper(sheet.pixels)
    for _ in range(2):
        if _is_grainy(pixels):
            cv2.GaussianBlur(pixels, (0, 0), 1.0, dst=pixels)
    return Darkness(pixels, sheet.placement, *_pen(pixels))


def binarise(dark: Darkness, zoom: float) -> Ink:
    """Resample by `zoom` and keep what is at least half as dark as the darkest pixel nearby."""
    height, width = dark.pixels.shape
    size = max(1, round(width * zoom)), max(1, round(height * zoom))
    pixels = _resized(_mended(dark.pixels, zoom), size)
    tones = np.empty_like(pixels)
    margin = 2 * TINT_WINDOW
    for top in range(0, len(pixels), BAND_ROWS):
        start = max(top - margin, 0)
        band = _tones(pixels[start : top + BAND_ROWS + margin], dark.contrast)
        tones[top : top + BAND_ROWS] = band[top - start : top - start + BAND_ROWS]
    return Ink(tones, dark.placement.resized(size[0] / width, size[1] / height))


def _mended(pixels: Pixels, zoom: float) -> Pixels:
    """Close cracks that are narrower than half a line. Resampling would leave them half open."""
    size = round(LINE_WIDTH / zoom / 2)
    if size < 3:
        return pixels
    square = np.ones((size, size), np.uint8)
    closed = cv2.dilate(pixels, square, anchor=(size // 2,) * 2)
    return np.asarray(cv2.erode(closed, square, dst=closed, anchor=((size - 1) // 2,) * 2), np.uint8)


def _resized(pixels: Pixels, size: tuple[int, int]) -> Pixels:
    if size == pixels.shape[::-1]:
        return pixels
    zoom = size[0] / pixels.shape[1]
    resized = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC)
    if zoom > 2:  # or a diagonal line of single pixels would become a string of beads
        cv2.GaussianBlur(resized, (0, 0), 0.3 * zoom, dst=resized)
    return np.asarray(resized, np.uint8)


def _tones(pixels: Pixels, contrast: float) -> Pixels:
    levels = np.arange(256)
    tint = cv2.morphologyEx(pixels, cv2.MORPH_OPEN, np.ones((TINT_WINDOW, TINT_WINDOW), np.uint8))
    tint = cv2.threshold(tint, DARKEST_TINT * contrast, 0, cv2.THRESH_TOZERO_INV)[1]
    lines = cv2.subtract(pixels, tint)
    peak = cv2.dilate(lines, np.ones((5, 5), np.uint8))
    level = cv2.LUT(peak, np.maximum(levels // 2, FAINTEST_INK * contrast).astype(np.uint8))
    tone = 1 + np.digitize(levels / contrast, (0.42, 0.7))
    shade = cv2.LUT(cv2.add(peak, tint), tone.astype(np.uint8))
    return np.asarray(cv2.bitwise_and(shade, cv2.compare(lines, level, cv2.CMP_GT)), np.uint8)


def _distance_from_paper(pixels: Pixels) -> Pixels:
    """The distance in whichever channel shows it best, so that a yellow line is as good as a black one."""
    paper, is_dark = _paper(pixels)
    distance = np.zeros(pixels.shape[:2], np.uint8)
    table = np.arange(256)[:, None] - paper
    table = np.clip(table if is_dark else -table, 0, 255).astype(np.uint8)
    if pixels.ndim == 2:
        return np.asarray(cv2.LUT(pixels, table[:, 0].copy(), dst=distance), np.uint8)
    for top in range(0, len(pixels), BAND_ROWS):
        red, green, blue = cv2.split(cv2.LUT(pixels[top : top + BAND_ROWS], table[None]))
        distance[top : top + BAND_ROWS] = cv2.max(cv2.max(red, green), blue)
    return distance


def _paper(pixels: Pixels) -> tuple[NDArray[np.int64], bool]:
    """The paper's colour, and whether it is darker than the ink.

    A filled symbol can be mostly ink and a tight crop can have ink all round its edge, so the paper
    is taken to be dark only where both the whole and the edge are.
    """
    step = max(1, int((pixels.shape[0] * pixels.shape[1] / 250_000) ** 0.5))
    sample = np.atleast_3d(pixels[::step, ::step])
    grey = (sample.sum(axis=2, dtype=np.uint16) // sample.shape[2]).astype(np.uint8)
    dark = grey <= cv2.threshold(grey, 0, 255, cv2.THRESH_OTSU)[0]
    edge = np.concatenate([dark[0], dark[-1], dark[:, 0], dark[:, -1]])
    is_dark = bool(dark.mean() > 0.6 and edge.mean() > 0.5 and np.median(grey[dark]) < 128) or dark.all()
    paper = sample.reshape(grey.size, -1).compress((dark if is_dark else ~dark).ravel(), axis=0)
    return np.percentile(paper, 50 if is_dark else 75, axis=0).astype(np.int64), bool(is_dark)


def _is_grainy(pixels: Pixels) -> bool:
    """Whether lone dark pixels are common, judged on a few strips."""
    strips = np.vstack([pixels[top : top + 16] for top in range(0, len(pixels), max(16, len(pixels) // 16))])
    ring = np.array([[1, 1, 1], [1, 0, 1], [1, 1, 1]], np.uint8)
    lone = np.count_nonzero(cv2.subtract(strips, cv2.dilate(strips, ring)) > MIN_CONTRAST)
    return bool(lone > 20 and lone > 0.004 * strips.size)


def _pen(pixels: Pixels) -> tuple[float, float]:
    """The darkness of full ink and the width of a thin line, from scan lines both ways."""
    step = max(1, int((pixels.size / 100_000) ** 0.5))
    rows, columns = np.ascontiguousarray(pixels[::step]), np.ascontiguousarray(pixels[:, ::step].T)
    peaks, widths = np.concatenate([_ridges(rows), _ridges(columns)]).T
    if not len(peaks):
        return float(max(pixels.max(), 4 * MIN_CONTRAST)), LINE_WIDTH
    common, darkest = np.percentile(peaks, (90, 99.5))
    # A little black among much grey is the full ink, but a little that is merely darker is not.
    contrast = max(float(darkest if darkest > 1.6 * common else common), 2 * MIN_CONTRAST)
    strong = peaks >= 0.5 * common
    return contrast, float(np.percentile(widths[strong], THIN_LINES))


@jit
def _ridges(rows: Pixels) -> Floats:
    """The height, and the width at half that height, of each dark ridge that the rows cross."""
    ridges = [np.float32(0) for _ in range(0)]
    for row in rows:
        x, floor, start = 1, row[0], 0
        while x < len(row):
            if row[x] <= floor:
                floor, start = row[x], x
            elif row[x] - floor >= MIN_CONTRAST:
                peak = row[x]
                while x < len(row) and row[x] > (peak + floor) / 2:
                    peak = max(peak, row[x])
                    x += 1
                if x == len(row):
                    break
                half, left = (peak + floor) / 2, start
                while row[left + 1] <= half:
                    left += 1
                rise = left + (half - row[left]) / (np.float32(row[left + 1]) - row[left])
                fall = x - (half - row[x]) / (np.float32(row[x - 1]) - row[x])
                ridges.append(np.float32(peak - floor))
                ridges.append(np.float32(fall - rise))
                floor, start = row[x], x
            x += 1
    return np.array(ridges, np.float32).reshape(-1, 2)
