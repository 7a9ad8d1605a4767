"""A page's strokes in tiles of sixteen neighbours, so that those near a place are found a tile at a time."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inkgraph.graphs import Floats
from inkgraph.jit import jit
from inkgraph.lanes import WIDTH

# What is known of a *piece* of line: its middle, its direction, its length, how far its direction can be
# trusted, and the stroke that it is.
X, Y, UX, UY, LENGTH, SURE, STROKE, FIELDS = range(8)

SURE_LENGTH = 7.0  # pixels
LONG = 96.0  # strokes that reach this far across or down have their own tiles, which keeps the others small


class Tiles(NamedTuple):
    """Tile t has the pieces from 16 t on."""

    pieces: Floats  # (FIELDS, m)
    boxes: Floats  # (4, t) left, top, right, bottom


def tiles_of(segments: Floats) -> Tiles:
    """Arrange (m, 4) segments, whose coordinates are not negative."""
    segments = np.ascontiguousarray(segments)
    order = np.sort(_places(segments)) & 0xFFFFFFFF
    return Tiles(np.ascontiguousarray(pieces_of(segments, order).T), _boxes(segments, order))


@jit
def pieces_of(segments: Floats, chosen: NDArray[np.int64]) -> Floats:
    """The (k, FIELDS) pieces that some of the segments are."""
    pieces = np.empty((len(chosen), FIELDS), np.float32)
    for k, s in enumerate(chosen):
        dx, dy = segments[s, 2] - segments[s, 0], segments[s, 3] - segments[s, 1]
        length = np.sqrt(dx * dx + dy * dy) + 1e-9
        pieces[k, X], pieces[k, Y] = segments[s, 0] + dx / 2, segments[s, 1] + dy / 2
        pieces[k, UX], pieces[k, UY], pieces[k, LENGTH] = dx / length, dy / length, length
        pieces[k, SURE], pieces[k, STROKE] = min(length / SURE_LENGTH, 1.0), s
    return pieces


@jit
def _places(segments: Floats) -> NDArray[np.int64]:
    """For sorting: whether each segment is long, where its middle is on a Z-order curve, and its number."""
    places = np.empty(len(segments), np.int64)
    for s in range(len(segments)):
        x0, y0, x1, y1 = segments[s, 0], segments[s, 1], segments[s, 2], segments[s, 3]
        column, row = int(x0 + x1) >> 5, int(y0 + y1) >> 5
        place = (abs(x1 - x0) > LONG) + 2 * (abs(y1 - y0) > LONG)
        for bit in range(12, -1, -1):
            place = place << 2 | (row >> bit & 1) << 1 | column >> bit & 1
        places[s] = place << 32 | s
    return places


@jit
def _boxes(segments: Floats, order: NDArray[np.int64]) -> Floats:
    boxes = np.empty((4, -(-len(order) // WIDTH)), np.float32)
    boxes[:2], boxes[2:] = 1e9, 0
    for k, s in enumerate(order):
        for axis in range(2):
            ends, tile = (segments[s, axis], segments[s, axis + 2]), k // WIDTH
            boxes[axis, tile] = min(boxes[axis, tile], min(ends))
            boxes[axis + 2, tile] = max(boxes[axis + 2, tile], max(ends))
    return boxes
