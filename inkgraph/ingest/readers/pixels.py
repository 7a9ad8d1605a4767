"""What the readers share in putting a page's pixels together."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.typing import NDArray

from inkgraph.sheet import Box

Pixels = NDArray[np.uint8]

PEN = 2.0
"""The thinnest line drawn, in pixels. Smoothed at any angle, it keeps a core of full ink."""

COLOUR_PIXELS = 200_000_000
"""A picture with more is too large to hold in colour."""

WASH_SIDE = 200
"""A coloured fill that is this many pixels across may be a wash behind the drawing."""

WASH_OPACITY = 0.08
"""A wash is outlined and drawn this faintly, so that it does not blot out what lies on it."""

_WHITE, _BLACK = (255, 255, 255), (0, 0, 0)


def assemble(width: int, height: int, band_pixels: int, band: Callable[[int, int], Pixels]) -> Pixels:
    """A picture from `band(top, bottom)`, so that only a band at a time is held in a costlier form.

    The result is grey unless some band has colour.
    """
    picture = np.empty((height, width), np.uint8)
    step = max(1, band_pixels // width)
    for top in range(0, height, step):
        bottom = min(top + step, height)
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


def ground_for(rgba: Pixels) -> tuple[int, ...]:
    """The colour to show through transparency, so that the ink stands out and no false edge does."""
    alpha = rgba[..., 3]
    visible = rgba[alpha > alpha.max() // 2][:, :3]
    if not len(visible):
        return _WHITE
    covered = len(visible) / alpha.size
    darkest, brightest = visible.min(axis=1), visible.max(axis=1)
    if covered > 0.8 and np.ptp(brightest) > 64:  # A cut-out that brings its own paper.
        return tuple(int(level) for level in np.median(visible, axis=0))
    white_lines = covered < 0.5 and np.mean(darkest > 200) > 0.1 and np.mean(brightest < 128) < 0.01
    return _BLACK if white_lines or (covered <= 0.8 and darkest.min() > 200) else _WHITE


def is_bright_colour(red: int, green: int, blue: int) -> bool:
    """Whether black lines show on this colour, though its darkest channel would hide them."""
    return max(red, green, blue) > 160 > min(red, green, blue) and np.ptp([red, green, blue]) > 60


def ink_box(grey: Pixels) -> Box | None:
    """The pixels' box around everything darker than white paper, or None on a blank page."""
    x, y, width, height = cv2.boundingRect((grey < 240).view(np.uint8))
    return (x, y, x + width, y + height) if width else None


def _is_grey(colour: Pixels) -> bool:
    return np.array_equal(colour[..., 0], colour[..., 1]) and np.array_equal(colour[..., 0], colour[..., 2])
