"""Symbols as polylines. A point is the complex number x + yj, with y downwards as on a page."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from inkgraph.sheet import Box

Polyline = NDArray[np.complex128]


@dataclass(frozen=True, eq=False)
class Symbol:
    """Lines and filled polygons. Their units are the pixels of the symbol's example picture."""

    name: str
    lines: Sequence[Polyline]
    fills: Sequence[Polyline] = ()

    @property
    def points(self) -> Polyline:
        return np.concatenate([*self.lines, *self.fills])


def bounds(points: Polyline, margin: float = 0.0) -> Box:
    """The box around the points, grown on every side by the margin."""
    x, y = points.real, points.imag
    return float(x.min() - margin), float(y.min() - margin), float(x.max() + margin), float(y.max() + margin)


def line(*points: complex) -> Polyline:
    return np.array(points, np.complex128)


def polygon(*points: complex) -> Polyline:
    return line(*points, points[0])


def arc(centre: complex, radius: float, start: float, end: float) -> Polyline:
    """From one bearing to another, in degrees counter-clockwise as displayed."""
    bearings = np.linspace(start, end, 2 + int(abs(end - start) / 5))
    return np.asarray(centre + radius * np.exp(-1j * np.radians(bearings)), np.complex128)


def circle(centre: complex, radius: float) -> Polyline:
    return arc(centre, radius, 0, 360)


def rectangle(x0: float, y0: float, x1: float, y1: float, radius: float = 0.0) -> Polyline:
    """Its corners are rounded to the radius."""
    x0, y0, x1, y1 = x0 + radius, y0 + radius, x1 - radius, y1 - radius
    corners = complex(x1, y0), complex(x0, y0), complex(x0, y1), complex(x1, y1)
    if not radius:
        return polygon(*corners)
    return polygon(*np.concatenate([arc(c, radius, 90 * i, 90 * i + 90) for i, c in enumerate(corners)]))


def turn(degrees: float) -> complex:
    """The factor that turns points counter-clockwise as displayed."""
    return complex(np.exp(-1j * np.radians(degrees)))
