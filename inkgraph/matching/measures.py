"""What both directions of a comparison measure by."""

import numpy as np

from inkgraph.graphs import Floats
from inkgraph.jit import inlined

TOLERANCE = (1.0, 0.012)  # pixels, and a share of the symbol's size
REACH = 2.2  # tolerances


@inlined
def tolerance_of(size: float) -> float:
    """How far a stroke may be from where it is expected at no cost. At 2.5 times that it is absent."""
    return TOLERANCE[0] + TOLERANCE[1] * size


@inlined
def clip(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


@inlined
def absence_of(squared_gap: float, tolerance: float) -> float:
    return clip((np.sqrt(squared_gap) / tolerance - 1) / 1.5, 0.0, 1.0)


@inlined
def look(values: Floats, origin: tuple[float, float], u: float, v: float) -> float:
    """A map's value at a point of the template. Beyond the map it goes on growing."""
    x, y = u + origin[0], v + origin[1]
    column, row = clip(x, 0.0, values.shape[1] - 1.0), clip(y, 0.0, values.shape[0] - 1.0)
    return values[np.uint32(row), np.uint32(column)] + abs(x - column) + abs(y - row)
