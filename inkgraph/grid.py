"""A uniform grid over line segments, for finding those near a place."""

from typing import NamedTuple

import numpy as np

from inkgraph.graphs import Floats, Indices
from inkgraph.jit import jit

CELL = 32.0
STEP = 8.0  # segments are entered at points this far apart, so lookups are widened by half of it


class Grid(NamedTuple):
    """The segments of cell c are `members[starts[c]:starts[c + 1]]`. Cells are numbered by rows."""

    columns: int
    rows: int
    starts: Indices
    members: Indices


def grid_of(segments: Floats) -> Grid:
    """Index (m, 4) segments, whose coordinates are not negative."""
    columns = int(segments[:, 0::2].max(initial=0) / CELL) + 1
    rows = int(segments[:, 1::2].max(initial=0) / CELL) + 1
    return Grid(columns, rows, *_bucket(np.ascontiguousarray(segments), columns, rows))


@jit
def _bucket(segments: Floats, columns: int, rows: int) -> tuple[Indices, Indices]:
    starts = np.zeros(columns * rows + 2, np.int32)
    members = np.empty(0, np.int32)
    for filling in (False, True):
        for s in range(len(segments)):
            x0, y0, x1, y1 = segments[s, 0], segments[s, 1], segments[s, 2], segments[s, 3]
            steps = int(np.hypot(x1 - x0, y1 - y0) / STEP) + 1
            last = -1
            for i in range(steps + 1):
                column = min(max(int((x0 + (x1 - x0) * i / steps) / CELL), 0), columns - 1)
                row = min(max(int((y0 + (y1 - y0) * i / steps) / CELL), 0), rows - 1)
                cell = row * columns + column
                if cell != last and filling:
                    members[starts[cell + 1]] = s
                    starts[cell + 1] += 1
                elif cell != last:
                    starts[cell + 2] += 1
                last = cell
        if not filling:
            for cell in range(2, len(starts)):
                starts[cell] += starts[cell - 1]
            members = np.empty(starts[-1], np.int32)
    return starts[:-1], members


@jit
def near(grid: Grid, x0: float, y0: float, x1: float, y1: float, seen: Indices, found: Indices) -> Indices:
    """The segments that may touch a box, each once, as a view of `found`.

    `seen` and `found` are the caller's scratch space, one entry per segment; `seen` starts as zeros.
    """
    left, right = max(int((x0 - STEP / 2) / CELL), 0), min(int((x1 + STEP / 2) / CELL), grid.columns - 1)
    top, bottom = max(int((y0 - STEP / 2) / CELL), 0), min(int((y1 + STEP / 2) / CELL), grid.rows - 1)
    count = 0
    for row in range(top, bottom + 1 if left <= right else top):
        for k in range(grid.starts[row * grid.columns + left], grid.starts[row * grid.columns + right + 1]):
            s = grid.members[k]
            if not seen[s]:
                seen[s] = 1
                found[count] = s
                count += 1
    for k in range(count):
        seen[found[k]] = 0
    return found[:count]
