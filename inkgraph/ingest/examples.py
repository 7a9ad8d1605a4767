"""Trace an example. Its lines may be finer or bolder than a page's, so it is traced in several ways."""

from dataclasses import replace

import cv2
import numpy as np

from inkgraph.errors import InputError
from inkgraph.graphs import LINE_WIDTH, Example, Ink
from inkgraph.ingest.ink import Darkness, binarise, darkness
from inkgraph.ingest.thinning import FILL_DIAMETER, fills
from inkgraph.ingest.tracing import trace
from inkgraph.sheet import WORKING, Sheet

SMALLEST = 12  # pixels across; any less matches letters and specks
WORKING_SIZES = (40, 500)  # an example's longer side is brought within these
MAX_STROKES = 3000
MAX_PARTS, SPECK = 200, 40  # and the working pixels of ink below which a part is not counted
PARTNERS = 5  # more than on a page, where clutter changes which lines are nearest
COMPACT = 70  # working pixels; the outline of a fill in a smaller example is too rounded
WALL = 0.25  # of the example; a deeper band is the symbol itself
FINER = 1.6  # the zoom of the tracing that makes up for that
BOLD_DIAMETER = 13  # the fill that a page with bolder lines would still take for a line


def example_of(sheet: Sheet, source: str) -> Example:
    """Trace a picture of a symbol. Raises `InputError` if it is blank, tiny or a whole drawing."""
    dark = darkness(sheet)
    if sheet.units == WORKING:
        dark = replace(dark, contrast=255.0, line_width=LINE_WIDTH)
    dark, size = _trimmed(dark)
    if size == 0:
        raise InputError(source, "the example is blank")
    if size < SMALLEST:
        raise InputError(source, f"the example is only {size} pixels across, and a shape needs {SMALLEST}")
    if size * dark.zoom > 2 * WORKING_SIZES[1] and (count := _parts(dark)) > MAX_PARTS:
        raise InputError(source, f"the example is a whole drawing, of {count:,} parts; crop it to one symbol")
    zoom = float(np.clip(dark.zoom, WORKING_SIZES[0] / size, WORKING_SIZES[1] / size))
    ink = _without_walls(binarise(dark, zoom))
    tracings = [trace(ink, FILL_DIAMETER, PARTNERS)]
    if (count := len(tracings[0].graph.strokes)) > MAX_STROKES:
        cause = f"the example has {count:,} strokes, and the limit is {MAX_STROKES:,}; crop it to one symbol"
        raise InputError(source, cause)
    if _fills_differ(ink, FILL_DIAMETER - 2) or (size * zoom < COMPACT and fills(ink.tones).any()):
        tracings.append(trace(_without_walls(binarise(dark, FINER * zoom)), FILL_DIAMETER, PARTNERS))
    if _fills_differ(ink, BOLD_DIAMETER):
        tracings.append(trace(ink, BOLD_DIAMETER, PARTNERS))
    return Example(source, tuple(tracings))


def _trimmed(dark: Darkness) -> tuple[Darkness, int]:
    """The ink with some paper around it, since the rest may be a blank page; and the ink's longer side."""
    zoom = min(dark.zoom, 1.0)
    x, y, width, height = (round(edge / zoom) for edge in cv2.boundingRect(binarise(dark, zoom).tones))
    margin = max(width, height) // 2
    pixels = dark.pixels[max(y - margin, 0) : y + height + margin, max(x - margin, 0) : x + width + margin]
    return replace(dark, pixels=pixels.copy()), max(width, height)


def _parts(dark: Darkness) -> int:
    """The separate pieces of ink. Shrinking a sheet to an example's size would run them together."""
    zoom = min(dark.zoom, 1.0)
    areas = cv2.connectedComponentsWithStats(binarise(dark, zoom).tones)[2][1:, cv2.CC_STAT_AREA]
    return int(np.count_nonzero(areas > SPECK * (zoom / dark.zoom) ** 2))


def _without_walls(ink: Ink) -> Ink:
    """Pare a solid band along a whole edge down to one line. It is a wall that the crop cuts."""
    tones = ink.tones.copy()
    for turns in range(4):
        is_solid = np.rot90(ink.tones, turns).min(axis=1) > 0
        depth = int(np.argmin(is_solid))
        if 1.7 * LINE_WIDTH < depth < WALL * len(is_solid):
            np.rot90(tones, turns)[: depth - int(LINE_WIDTH)] = 0
    return Ink(tones, ink.placement)


def _fills_differ(ink: Ink, diameter: int) -> bool:
    """Whether much of the ink is a fill by one diameter and a line by the usual one."""
    usual, other = (np.count_nonzero(fills(ink.tones, each)) for each in (FILL_DIAMETER, diameter))
    return bool(abs(other - usual) > max(0.5 * usual, 0.03 * np.count_nonzero(ink.tones)))
