"""Group strokes into the straight lines that were drawn, across junctions and small gaps."""

import numpy as np

from inkgraph.graphs import Floats, Indices
from inkgraph.grid import Grid, near
from inkgraph.jit import jit

GAP = 12.0  # a long line goes on across a break this long
OTHER_PEN = 0.5  # a difference in tone: a black line does not go on as a grey one
TONE = 4  # the column after a stroke's ends
SWAY = 2.1  # how far a stroke's ends may lie off its line


def straight_lines(segments: Floats, tone: Floats, grid: Grid) -> tuple[Floats, Indices]:
    """The (l, 4) lines, and the line of each stroke. The longest strokes choose first."""
    lengths = np.hypot(*(segments[:, 2:] - segments[:, :2]).T)
    return _grow(
        np.column_stack([segments, tone]), np.argsort(-lengths, kind="stable").astype(np.int32), grid
    )


@jit
def _grow(segments: Floats, order: Indices, grid: Grid) -> tuple[Floats, Indices]:
    lines, line_of = np.empty((len(segments), 4), np.float32), np.full(len(segments), -1, np.int32)
    seen, found = np.zeros(len(segments), np.int32), np.empty(len(segments), np.int32)
    count = 0
    for seed in order:
        if line_of[seed] >= 0:
            continue
        line_of[seed] = count
        line = lines[count]
        for k in range(4):
            line[k] = segments[seed, k]
        for tip in (0, 2):
            while _extend(line, tip, count, segments[seed, TONE], segments, line_of, grid, seen, found):
                pass
        count += 1
    return lines[:count], line_of


@jit
def _extend(
    line: Floats,
    tip: int,
    number: int,
    tone: float,
    segments: Floats,
    line_of: Indices,
    grid: Grid,
    seen: Indices,
    found: Indices,
) -> bool:
    """Move one tip of a line to the far end of the stroke that best continues it, if any does."""
    x, y = line[tip], line[tip + 1]
    dx, dy = x - line[2 - tip], y - line[3 - tip]
    length = np.hypot(dx, dy)
    ux, uy = dx / length, dy / length
    best, best_end, best_reach = -1, 0, 0.0
    for s in near(grid, x - GAP, y - GAP, x + GAP, y + GAP, seen, found):
        if line_of[s] >= 0 or abs(segments[s, TONE] - tone) > OTHER_PEN:
            continue
        for end in (0, 2):
            ax, ay = segments[s, 2 - end] - x, segments[s, 3 - end] - y
            bx, by = segments[s, end] - x, segments[s, end + 1] - y
            start, reach = ax * ux + ay * uy, bx * ux + by * uy
            off_start, off_end = ay * ux - ax * uy, by * ux - bx * uy
            # How far the present tip would lie off the longer line.
            bend = abs(off_end) * length / (length + max(reach, 0.0))
            aligned = abs(off_end - off_start) <= 0.45 * (reach - start)
            joins = (
                -2 <= start <= min(GAP, 0.7 * length, 5 + 0.15 * (length + reach)) and abs(off_start) <= SWAY
            )
            if aligned and joins and bend <= SWAY and reach > best_reach:
                best, best_end, best_reach = s, end, reach
    if best >= 0:
        line_of[best] = number
        line[tip], line[tip + 1] = segments[best, best_end], segments[best, best_end + 1]
    return best >= 0
