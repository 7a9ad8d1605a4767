"""A page as a reader hands it over, and the coordinates that everything else uses.

Pixel coordinates are continuous: x grows to the right, y downwards, and the pixel in row i and
column j covers [j, j + 1) x [i, i + 1). *Source units* are the file's own: pixels of the upright
image, points from the top left of the PDF page as displayed, SVG viewBox units, DXF drawing units
with y up. A `Placement` takes the first to the second.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]
"""A picture or a mask, indexed by row and then by column."""

Box = tuple[float, float, float, float]
"""x0, y0, x1, y1, with x0 <= x1 and y0 <= y1."""

WORKING = "working"
"""The `units` of a sheet that was cut from stored ink, and so is at working resolution already."""


@dataclass(frozen=True)
class Placement:
    """Pixels to source units: (x0 + sx * x, y0 + sy * y). `sy` is negative where y points up."""

    sx: float = 1.0
    sy: float = 1.0
    x0: float = 0.0
    y0: float = 0.0

    def points(self, pixels: NDArray[np.floating]) -> NDArray[np.float64]:
        """An (n, 2) array of pixel positions in source units."""
        return np.asarray(pixels, np.float64) * (self.sx, self.sy) + (self.x0, self.y0)

    def box(self, pixels: Box) -> Box:
        """A box of pixels in source units."""
        left, right = sorted(self.x0 + self.sx * float(x) for x in pixels[0::2])
        top, bottom = sorted(self.y0 + self.sy * float(y) for y in pixels[1::2])
        return left, top, right, bottom

    def inverse(self) -> "Placement":
        """The placement that takes source units to pixels."""
        return Placement(1 / self.sx, 1 / self.sy, -self.x0 / self.sx, -self.y0 / self.sy)

    def resized(self, fx: float, fy: float) -> "Placement":
        """The placement of the same picture after it is enlarged by these factors."""
        return Placement(self.sx / fx, self.sy / fy, self.x0, self.y0)


@dataclass(frozen=True)
class Text:
    """A run of real text that the file holds, with its box in source units."""

    string: str
    box: Box


@dataclass(frozen=True)
class Sheet:
    """One page, upright and opaque: `pixels` is (height, width) grey or (height, width, 3) RGB."""

    pixels: Pixels
    placement: Placement = Placement()
    texts: tuple[Text, ...] = ()
    units: str = "px"


def area(box: Box) -> float:
    """Zero for a box that is turned inside out."""
    return max(box[2] - box[0], 0) * max(box[3] - box[1], 0)


def common_area(one: Box, other: Box) -> float:
    return area((max(one[0], other[0]), max(one[1], other[1]), min(one[2], other[2]), min(one[3], other[3])))


def overlap(one: Box, other: Box) -> float:
    """Intersection over union."""
    common = common_area(one, other)
    return common / (area(one) + area(other) - common) if common else 0.0
