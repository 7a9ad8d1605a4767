"""Which strokes of a page the default matcher takes for which strokes of an example."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from inkgraph.graphs import Floats
from inkgraph.matching.affine import scale_of
from inkgraph.matching.alignment import bend, room_for
from inkgraph.matching.assignment import BEST, GAP, assign, gather, place
from inkgraph.matching.measures import REACH, tolerance_of
from inkgraph.matching.roles import CLUTTER
from inkgraph.matching.template import Model
from inkgraph.packing import PackedPage
from inkgraph.tiles import STROKE, pieces_of

Pair = tuple[NDArray[np.float64], NDArray[np.intp]]
"""Segments of an example, as they are placed on a page, and the strokes that they are matched with."""

Pairing = Callable[[PackedPage, Model, Floats], Iterable[Pair]]


def aligned_pairs(page: PackedPage, model: Model, pose: Floats) -> Iterator[Pair]:
    """Each straight line of the example, with the strokes on which its samples come to lie."""
    template, count = model.template, model.template.samples.shape[1]
    tolerance = tolerance_of(template.size * scale_of(pose))
    room = room_for(template)
    pieces, placed = (
        room.pieces[: gather(page.tiles, template.box, pose, 4 * tolerance, room.pieces)],
        room.placed,
    )
    place(template.samples, pose, placed)
    bend(template, pieces, REACH * tolerance, room)
    assign(placed, count, pieces, REACH * tolerance)
    strokes, is_near = pieces[placed[BEST].astype(int), STROKE], placed[GAP] < (REACH * tolerance) ** 2

    lines = np.unique(model.tracing.lines[model.roles != CLUTTER], axis=0) - np.tile(model.centre, 2)
    place(template.samples, np.array([1, 0, 0, 0, 1, 0], np.float32), placed)
    assign(placed, count, pieces_of(lines, np.arange(len(lines))), REACH)
    matrix = pose.reshape(2, 3).astype(float)
    for row, line in enumerate(lines):
        ends = line.reshape(2, 2) @ matrix[:, :2].T + matrix[:, 2]
        yield ends.reshape(1, 4), np.unique(strokes[is_near & (placed[BEST] == row)]).astype(np.intp)
