"""Choose the paths of a stroke graph that are worth a key.

Each kind survives a different sort of damage:

- *faces*, the closed paths around each white area, survive distortion and whatever touches them outside;
- *traces*, which go round corners and straight through junctions, survive lines drawn across them;
- *curves*, which stop at corners, and *branches*, which stop at junctions, survive being joined to a wall;
- *components* hold a free-standing shape whole;
- *pairs* of neighbouring straight lines survive gaps, and exist in symbols that have no closed path.

A stroke s has two *darts*: 2s from its first point to its second, and 2s + 1 back.
"""

import numpy as np
from numpy.typing import NDArray

from inkgraph.graphs import Floats, Indices, Paths, StrokeGraph
from inkgraph.grid import Grid, grid_of, near
from inkgraph.jit import jit

# The sharpest turn, in radians, that a trace, a curve and a branch take at a corner and at a junction.
RUNS = ((4.0, 0.7), (0.8, 0.7), (4.0, -1.0))
SHORTEST_LINE = 8.0
LONGEST_LINE = 1500.0
CORNER = 9.0  # how far from their meeting point two lines may end and still make a corner
PAGE_PARTNERS = 3  # lines paired with each line of a page


def paths_of(graph: StrokeGraph, lines: Floats, component: Indices, partners: int = PAGE_PARTNERS) -> Paths:
    """All kinds. `component` is given for each stroke."""
    segments, origin = graph.segments, graph.strokes.ravel()
    step = graph.points[graph.strokes[:, ::-1].ravel()] - graph.points[origin]
    heading = np.arctan2(step[:, 1], step[:, 0])
    around = np.lexsort((heading, origin)).astype(np.int32)
    starts = np.searchsorted(origin[around], np.arange(len(graph.points) + 1)).astype(np.int32)

    face = _faces(around, starts)
    borders = face != face[np.arange(len(face)) ^ 1]  # a stroke with one face on both sides only dangles
    runs = [_traces(_continuations(around, starts, heading, *turns)) for turns in RUNS]
    every = np.arange(len(segments))
    pairs = _line_pairs(lines, partners)
    groups = [
        _grouped(segments, np.flatnonzero(borders) // 2, face[borders]),
        *(_grouped(segments, every, run) for run in runs),
        _grouped(segments, every, component),
        (_cornered(lines[pairs]).reshape(-1, 4), np.full(len(pairs), 2)),
    ]
    sizes = np.concatenate([[0], *(size for _, size in groups)])
    return Paths(np.concatenate([members for members, _ in groups]), np.cumsum(sizes).astype(np.int32))


def _grouped(segments: Floats, strokes: NDArray[np.intp], label: Indices) -> tuple[Floats, NDArray[np.intp]]:
    """The segments in order of label, and each label's count. One stroke alone has no shape."""
    sizes = np.bincount(label)
    order = np.argsort(label, kind="stable")
    return segments[strokes[order[sizes[label[order]] > 1]]], sizes[sizes > 1]


@jit
def _faces(around: Indices, starts: Indices) -> Indices:
    """The face of each dart, found by always taking the next dart around each point."""
    successor = np.empty(len(around), np.int32)
    for point in range(len(starts) - 1):
        for k in range(starts[point], starts[point + 1]):
            successor[around[k] ^ 1] = around[k + 1 if k + 1 < starts[point + 1] else starts[point]]
    face = np.full(len(around), -1, np.int32)
    for first in range(len(around)):
        dart = first
        while face[dart] < 0:
            face[dart] = first
            dart = successor[dart]
    return face


@jit
def _continuations(around: Indices, starts: Indices, heading: Floats, corner: float, fork: float) -> Indices:
    """For each dart, the dart from the same point along which the pen went on, or -1."""
    opposite = np.full(len(around), -1, np.int32)
    for point in range(len(starts) - 1):
        darts = around[starts[point] : starts[point + 1]]
        for _ in range(len(darts) // 2):
            least, one, other = corner if len(darts) == 2 else fork, -1, -1
            for a in darts:
                for b in darts:
                    turn = abs(abs(heading[a] - heading[b]) - np.pi)
                    if a < b and opposite[a] < 0 and opposite[b] < 0 and turn < least:
                        least, one, other = turn, a, b
            if one >= 0:
                opposite[one], opposite[other] = other, one
    return opposite


@jit
def _traces(opposite: Indices) -> Indices:
    trace = np.full(len(opposite) // 2, -1, np.int32)
    for stroke in range(len(trace)):
        if trace[stroke] < 0:
            trace[stroke] = stroke
            for side in range(2):
                dart = opposite[2 * stroke + side]
                while dart >= 0 and trace[dart // 2] < 0:
                    trace[dart // 2] = stroke
                    dart = opposite[dart ^ 1]
    return trace


def _line_pairs(lines: Floats, partners: int) -> Indices:
    lengths = np.hypot(*(lines[:, 2:] - lines[:, :2]).T)
    usable = np.flatnonzero((lengths >= SHORTEST_LINE) & (lengths <= LONGEST_LINE)).astype(np.int32)
    chosen = _partners(lines[usable], lengths[usable], grid_of(lines[usable]), partners)
    line, rank = np.nonzero(chosen >= 0)
    pairs = np.sort(np.column_stack([line, chosen[line, rank]]), axis=1)
    return usable[pairs[np.unique(pairs[:, 0] << 32 | pairs[:, 1], return_index=True)[1]]]


@jit
def _cornered(pairs: Floats) -> Floats:
    """Where two lines all but meet at their ends, make them meet. Thinning blunts a sharp corner."""
    for pair in pairs:
        ax, ay, bx, by = (
            pair[0, 2] - pair[0, 0],
            pair[0, 3] - pair[0, 1],
            pair[1, 2] - pair[1, 0],
            pair[1, 3] - pair[1, 1],
        )
        cross, gap_x, gap_y = ax * by - ay * bx, pair[1, 0] - pair[0, 0], pair[1, 1] - pair[0, 1]
        length_a, length_b = np.hypot(ax, ay), np.hypot(bx, by)
        if abs(cross) < 0.3 * length_a * length_b:
            continue
        a, b = (gap_x * by - gap_y * bx) / cross, (gap_x * ay - gap_y * ax) / cross
        short_a, short_b = abs(abs(a - 0.5) - 0.5), abs(abs(b - 0.5) - 0.5)
        if max(short_a * length_a, short_b * length_b) < CORNER and max(short_a, short_b) < 0.45:
            x, y = pair[0, 0] + a * ax, pair[0, 1] + a * ay
            for line, end in ((0, 2 * (a > 0.5)), (1, 2 * (b > 0.5))):
                pair[line, end], pair[line, end + 1] = x, y
    return pairs


@jit
def _partners(lines: Floats, lengths: Floats, grid: Grid, partners: int) -> Indices:
    """For each line, the lines that are nearest to it and most like it in length; -1 where too few."""
    chosen = np.full((len(lines), partners), -1, np.int32)
    seen, found = np.zeros(len(lines), np.int32), np.empty(len(lines), np.int32)
    costs = np.empty(partners)
    for a in range(len(lines)):
        x, y = (lines[a, 0] + lines[a, 2]) / 2, (lines[a, 1] + lines[a, 3]) / 2
        reach = min(1.2 * lengths[a], 0.5 * lengths[a] + 100)
        costs[:] = 2.0
        for b in near(grid, x - reach, y - reach, x + reach, y + reach, seen, found):
            unlike = abs(np.log(lengths[a] / lengths[b]))
            if b == a or unlike > 1.5:
                continue
            apart = np.hypot((lines[b, 0] + lines[b, 2]) / 2 - x, (lines[b, 1] + lines[b, 3]) / 2 - y)
            cost = 2 * apart / (lengths[a] + lengths[b]) + 0.6 * unlike
            worst = np.argmax(costs)
            if cost < costs[worst]:
                costs[worst], chosen[a, worst] = cost, b
    return chosen
