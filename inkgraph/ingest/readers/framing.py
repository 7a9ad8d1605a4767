"""Which part of a vector drawing to render, and how finely, when the file does not say."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from inkgraph.sheet import Box, Placement, Text

Boxes = NDArray[np.float64]
"""An (n, 4) array with a `Box` in each row."""

SYMBOL_SHAPES = 500
"""A vector example with more shapes than this is no single symbol, and is rendered like a page."""

_SYMBOL_SIDE = 320  # Pixels along the longer side of such an example.
_MARGIN = 16  # Pixels of paper around the drawing.
_SMALL_FIGURE = 48  # Pixels across a drawing's small figures.
_USUAL_SHAPE = 16  # Pixels along its usual shape, which may be a short piece of a curve.
_PIXELS = 100_000_000
_SIDE_RANGE = (2_000, 30_000)  # Pixels along a page's longer side.
_APART = 4  # Parts lie apart if the gap between them is this many times the room that they all take.
_OUTSIZED = 20  # A stray shape is this many times the size of the largest ordinary one.
_GIANTS = 3  # There are at most this many such shapes, or one in a hundred.


@dataclass(frozen=True)
class View:
    """A window on a drawing, in its units, and the pixels per unit at which to render it."""

    window: Box
    scale: float

    @property
    def size(self) -> tuple[int, int]:
        """Width and height in pixels."""
        x0, y0, x1, y1 = self.window
        return max(1, round((x1 - x0) * self.scale)), max(1, round((y1 - y0) * self.scale))

    @property
    def placement(self) -> Placement:
        """Pixels to units, where y points down."""
        (x0, y0, x1, y1), (width, height) = self.window, self.size
        return Placement((x1 - x0) / width, (y1 - y0) / height, x0, y0)

    def shows(self, boxes: Boxes) -> list[int]:
        """The indices of the boxes that reach into the window."""
        x0, y0, x1, y1 = self.window
        left, top, right, bottom = boxes.T
        return np.flatnonzero((left <= x1) & (top <= y1) & (right >= x0) & (bottom >= y0)).tolist()

    def texts(self, texts: Sequence[Text]) -> tuple[Text, ...]:
        """The texts that reach into the window."""
        return tuple(texts[index] for index in self.shows(as_boxes([text.box for text in texts])))


BLANK = View((0, 0, 1, 1), 64)
"""The view of a drawing with nothing in it."""


def symbol_view(ink: Box) -> View:
    """The view that suits one symbol with this box."""
    return _with_margin(ink, _SYMBOL_SIDE / max(ink[2] - ink[0], ink[3] - ink[1]))


def page_views(boxes: Boxes, figures: NDArray[np.bool_], least_scale: float = 0.0) -> list[View]:
    """The views that show the shapes with these boxes, the fullest first.

    `figures` marks the shapes that are more than a straight line. There is one view, unless parts
    lie so far apart that one would lose their detail. Then each part has its own, except for a part
    that is only one line.
    """
    views = []
    pending = [np.flatnonzero(_sides(boxes).max(axis=1) > 0)]
    while pending:
        part = pending.pop()
        if not len(part):
            continue
        wanted = _detail_scale(boxes[part], figures[part])
        extent = bounds(boxes[part])
        too_coarse = wanted > 2 * _finest_scale(extent)
        if too_coarse and (pieces := _apart(boxes[part]) or _without_giants(boxes[part])):
            pending += [part[piece] for piece in pieces]
        else:
            views.append((len(part), bool(figures[part].any()), _page_view(extent, max(wanted, least_scale))))
    views.sort(key=lambda entry: entry[:2], reverse=True)
    return [view for rank, (shapes, figure, view) in enumerate(views) if rank == 0 or shapes > 1 or figure]


def as_boxes(boxes: Sequence[Box]) -> Boxes:
    return np.array(boxes, np.float64).reshape(-1, 4)


def bounds(boxes: Boxes) -> Box:
    """The box around them all."""
    left, top, right, bottom = boxes.T
    return float(left.min()), float(top.min()), float(right.max()), float(bottom.max())


def enclosed(boxes: Boxes, box: Box) -> NDArray[np.intp]:
    """The indices of the boxes that lie strictly inside this one."""
    left, top, right, bottom = boxes.T
    return np.flatnonzero((left > box[0]) & (top > box[1]) & (right < box[2]) & (bottom < box[3]))


def _sides(boxes: Boxes) -> NDArray[np.float64]:
    return boxes[:, 2:] - boxes[:, :2]


def _detail_scale(boxes: Boxes, figures: NDArray[np.bool_]) -> float:
    """Pixels per unit for the small figures, and for the usual line where symbols are loose lines."""
    sizes = _sides(boxes).max(axis=1)
    small_figure = np.quantile(sizes[figures], 0.2, method="lower") if figures.any() else math.inf
    return float(max(_SMALL_FIGURE / small_figure, _USUAL_SHAPE / np.quantile(sizes, 0.5, method="lower")))


def _finest_scale(extent: Box) -> float:
    """The most pixels per unit that the budget allows."""
    short, long = sorted((extent[2] - extent[0], extent[3] - extent[1]))
    return min(_SIDE_RANGE[1] / long, math.sqrt(_PIXELS / (long * short)) if short else math.inf)


def _page_view(extent: Box, wanted: float) -> View:
    coarsest = _SIDE_RANGE[0] / max(extent[2] - extent[0], extent[3] - extent[1])
    return _with_margin(extent, min(max(wanted, coarsest), _finest_scale(extent)))


def _with_margin(box: Box, scale: float) -> View:
    margin = _MARGIN / scale
    return View((box[0] - margin, box[1] - margin, box[2] + margin, box[3] + margin), scale)


def _apart(boxes: Boxes) -> list[NDArray[np.intp]]:
    """The indices of the groups that wide gaps divide, or nothing if the extent is not mostly gaps."""
    spans = _sides(as_boxes([bounds(boxes)]))[0]
    for axis, span in enumerate(spans):
        order, gaps = _gaps(boxes, axis)
        taken = span - gaps.sum()
        cuts = np.flatnonzero(gaps > _APART * max(taken, np.median(_sides(boxes).max(axis=1))))
        if len(cuts) and span > spans.max() / 2:
            return np.split(order, cuts + 1)
    return []


def _without_giants(boxes: Boxes) -> list[NDArray[np.intp]]:
    """The one group of indices that is left without a few outsized shapes, or nothing if none stand out."""
    sizes = _sides(boxes).max(axis=1)
    order = np.argsort(-sizes, kind="stable")
    for giants in range(1, min(max(_GIANTS, len(boxes) // 100), (len(boxes) - 1) // 2) + 1):
        if sizes[order[giants - 1]] > _OUTSIZED * sizes[order[giants]]:
            return [order[giants:]]
    return []


def _gaps(boxes: Boxes, axis: int) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """The boxes' order along an axis, and the free room after each."""
    order = np.argsort(boxes[:, axis], kind="stable")
    starts, reach = boxes[order, axis], np.maximum.accumulate(boxes[order, axis + 2])
    return order, np.maximum(starts[1:] - reach[:-1], 0)
