"""Trace an example. Its lines may be finer or bolder than a page's, so it is traced in several ways."""

import cv2
import numpy as np

from inkgraph.errors import InputError
from inkgraph.graphs import Example, Ink
from inkgraph.ingest.ink import binarise, darkness
from inkgraph.ingest.thinning import FILL_DIAMETER, fills
from inkgraph.ingest.tracing import trace
from inkgraph.sheet import Sheet

SMALLEST = 12  # pixels across; any less matches letters and specks
WORKING_SIZES = (40, 500)  # an example's longer side is brought within these
MAX_STROKES = 3000
PARTNERS = 5  # more than on a page, where clutter changes which lines are nearest
BOLD_DIAMETER = 15  # the fill that a page with bolder lines would still take for a line


def example_of(sheet: Sheet, source: str) -> Example:
    """Trace a picture of a symbol. Raises `InputError` if it is blank, tiny or a whole drawing."""
    dark = darkness(sheet)
    size = _extent(binarise(dark, min(dark.zoom, 1.0))) / min(dark.zoom, 1.0)
    if size == 0:
        raise InputError(source, "the example is blank")
    if size < SMALLEST:
        cause = (
            f"the example is only {size:.0f} pixels across; at least {SMALLEST} are needed to show a shape"
        )
        raise InputError(source, cause)
    zoom = float(np.clip(dark.zoom, WORKING_SIZES[0] / size, WORKING_SIZES[1] / size))
    return traced_example(binarise(dark, zoom), source)


def traced_example(ink: Ink, source: str) -> Example:
    """Trace ink that is at working resolution."""
    tracings = [trace(ink, FILL_DIAMETER, PARTNERS)]
    if (count := len(tracings[0].graph.strokes)) > MAX_STROKES:
        cause = f"the example has {count:,} strokes, and the limit is {MAX_STROKES:,}; crop it to one symbol"
        raise InputError(source, cause)
    filled = np.count_nonzero(fills(ink.tones))
    for diameter in (BOLD_DIAMETER, FILL_DIAMETER - 2):
        if abs(np.count_nonzero(fills(ink.tones, diameter)) - filled) > max(
            0.5 * filled, 0.04 * np.count_nonzero(ink.tones)
        ):
            tracings.append(trace(ink, diameter, PARTNERS))
    return Example(source, tuple(tracings))


def _extent(ink: Ink) -> int:
    return max(cv2.boundingRect(ink.tones)[2:])
