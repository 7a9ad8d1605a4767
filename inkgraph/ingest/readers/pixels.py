"""What the readers share in putting a page's pixels together."""

from collections.abc import Callable, Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

from inkgraph.sheet import Box

Pixels = NDArray[np.uint8]

PEN = 2.0
"""The thinnest line drawn, in pixels. Smoothed at any angle, it keeps a core of full ink."""

SYMBOL_SIDE = 320
"""The longer side, in pixels, at which a vector drawing of one symbol is rendered."""

SYMBOL_SHAPES = 500
"""A vector example with more shapes than this is no single symbol, and is rendered like a page."""

MARGIN = 16
"""The paper, in pixels, around a drawing that brings no page of its own."""


def assemble(width: int, height: int, band_pixels: int, band: Callable[[int, int], Pixels]) -> Pixels:
    """A picture from `band(top, bottom)`, so that only a band at a time is held in a costlier form.

    The result is grey unless some band has colour.
    """
    picture = np.empty((height, width), np.uint8)
    for top, bottom in _bands(height, max(1, band_pixels // width)):
        rows = band(top, bottom)
        if rows.ndim == 3 and picture.ndim == 2:
            if _is_grey(rows):
                rows = rows[..., 0]
            else:
                picture = np.repeat(picture[..., None], 3, axis=2)
        picture[top:bottom] = rows
    return picture


def darkest_channel(colour: Pixels) -> Pixels:
    """Grey in which every strong colour is dark, yellow too, and true grey is unchanged."""
    first, second, third = cv2.split(colour)[:3]
    return np.minimum(np.minimum(first, second, out=first), third, out=first)


def dark_on_white(render: Callable[[Callable[[Pixels], Pixels]], Pixels]) -> Pixels:
    """A vector page in grey, from a function that renders it through a given colour-to-grey function.

    On a dark ground the darkest channel would lose coloured lines, so such a page is drawn again
    as a negative.
    """
    grey = render(darkest_channel)
    border = np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]])
    if np.median(border) < 128 and np.median(grey[::8, ::8]) < 128:
        return render(lambda colour: darkest_channel(~colour))
    return grey


def ink_box(grey: Pixels) -> Box | None:
    """The pixels' box around everything darker than white paper, or None on a blank page."""
    x, y, width, height = cv2.boundingRect((grey < 240).view(np.uint8))
    return (x, y, x + width, y + height) if width else None


def symbol_window(ink: Box) -> tuple[Box, float]:
    """The window, with its margin, and the pixels per unit that show a symbol with this box."""
    x0, y0, x1, y1 = ink
    scale = SYMBOL_SIDE / max(x1 - x0, y1 - y0)
    margin = MARGIN / scale
    return (x0 - margin, y0 - margin, x1 + margin, y1 + margin), scale


def _bands(height: int, rows: int) -> Iterator[tuple[int, int]]:
    for top in range(0, height, rows):
        yield top, min(top + rows, height)


def _is_grey(colour: Pixels) -> bool:
    return np.array_equal(colour[..., 0], colour[..., 1]) and np.array_equal(colour[..., 0], colour[..., 2])
