"""Which strokes of a page the default matcher takes for which strokes of an example."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from inkgraph.graphs import Floats
from inkgraph.matching.alignment import (
    BEST,
    GAP,
    STROKE,
    assign,
    bend,
    pieces_around,
    pieces_of,
    place,
    scale_of,
)
from inkgraph.matching.evidence import REACH, tolerance_of
from inkgraph.matching.roles import CLUTTER
from inkgraph.matching.template import Model
from inkgraph.packing import PackedPage

Pair = tuple[NDArray[np.float64], NDArray[np.intp]]
"""Segments of an example, as they are placed on a page, and the strokes that they are matched with."""

Pairing = Callable[[PackedPage, Model, Floats], Iterable[Pair]]


def aligned_pairs(page: PackedPage, model: Model, pose: Floats) -> Iterator[Pair]:
    """Each straight line of the example, with the strokes on which its samples come to lie."""
    template, count = model.template, model.template.samples.shape[1]
    tolerance = tolerance_of(template.size * scale_of(pose))
    pieces = pieces_around(page, template, pose, 4 * tolerance, np.zeros((2, len(page.strokes)), np.int32))
    placed = place(template.samples, count, pose)
    bend(template, placed, pieces, REACH * tolerance)
    assign(placed, pieces, REACH * tolerance)
    strokes, is_near = pieces[STROKE, placed[BEST].astype(int)], placed[GAP] < (REACH * tolerance) ** 2

    lines = np.unique(model.tracing.lines[model.roles != CLUTTER], axis=0) - np.tile(model.centre, 2)
    own = place(template.samples, count, np.array([1, 0, 0, 0, 1, 0], np.float32))
    assign(own, pieces_of(lines, np.arange(len(lines), dtype=np.int32)), REACH)
    matrix = pose.reshape(2, 3).astype(float)
    for row, line in enumerate(lines):
        ends = line.reshape(2, 2) @ matrix[:, :2].T + matrix[:, 2]
        yield ends.reshape(1, 4), np.unique(strokes[is_near & (own[BEST] == row)]).astype(np.intp)
