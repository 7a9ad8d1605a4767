"""The hierarchy: other readings of a stroke graph, in which likely faults of vectorisation are mended.

After Dutta, "Inexact subgraph matching applied to symbol spotting in graphical documents" (2014), 7.2.
Each point is simplified once at most, so the hierarchy is a forest over the graph's own points, its *leaves*.
"""

import numpy as np
from numpy.typing import NDArray

from inkgraph.graphs import LINE_WIDTH, Hierarchy, Indices, StrokeGraph
from inkgraph.jit import jit

MERGE, REMOVE, NODE_EDGE = range(3)

GAP = 3 * LINE_WIDTH
"""Plausibility falls by a factor of e over this distance, between two points or a point and a stroke."""

TURN = float(np.radians(15))
"""It falls by the same factor over this change of direction at a point that is removed."""

THRESHOLD = 0.3
"""Less plausible points are not made. This allows a gap of 11 pixels or a turn of 18 degrees."""

REACH = -GAP * float(np.log(THRESHOLD))
TOP_LEVEL = 3

CROWD = 12
"""The most neighbours tried per row of grid cells, which keeps the search linear in solid noise."""

Positions = NDArray[np.complex128]
Costs = NDArray[np.float64]
"""Minus the logarithm of a plausibility, so that costs add where plausibilities multiply."""


def hierarchy(graph: StrokeGraph) -> Hierarchy:
    """Apply the three simplifications, the most plausible first and each to the results of those before.

    At most a quarter as many points are made as the graph has, plus two for the smallest graphs' sake.
    """
    n = len(graph.points)
    at = graph.points.astype(np.float64) @ np.array([1, 1j])
    degree, beside = _neighbours(graph.strokes, n)
    between = np.where(degree[:, None] == 2, beside, -1)
    proposals = [_merges(at), _removals(at, between), _node_edges(at, graph.strokes, degree, beside[:, 0])]
    kinds = np.repeat([MERGE, REMOVE, NODE_EDGE], [len(costs) for _, costs in proposals])
    operands, costs = (np.concatenate(column) for column in zip(*proposals, strict=True))
    order = np.argsort(costs, kind="stable")
    kinds, operands, costs = kinds[order], operands[order], costs[order]

    size = n + n // 4 + 2
    at, between = np.resize(at, size), np.resize(between, (size, 2))
    parent, level, cost = np.full(size, -1), np.zeros(size, np.uint8), np.zeros(size)
    applied = np.zeros(len(kinds), np.bool_)
    size = _simplify(kinds, operands, costs, n, at, between, parent, level, cost, np.ones(size), applied)

    kinds, operands = kinds[applied], operands[applied]
    landed = np.flatnonzero(kinds == NODE_EDGE)
    landings = np.column_stack([np.repeat(n + landed, 2), operands[landed, 1:].ravel()])
    children = np.flatnonzero(parent >= 0)
    return Hierarchy(
        points=np.column_stack([at.real, at.imag])[n:size].astype(np.float32),
        kind=kinds.astype(np.uint8),
        level=level[n:size],
        plausibility=np.exp(-cost[n:size]).astype(np.float32),
        simplifies=np.column_stack([parent[children], children]).astype(np.int32),
        lines=_inherited(np.concatenate([graph.strokes, landings]), parent, n),
    )


def _neighbours(strokes: Indices, n: int) -> tuple[NDArray[np.intp], NDArray[np.int64]]:
    """Each point's degree, and (n, 2) its lowest and highest neighbour."""
    point, other = strokes.ravel(), strokes[:, ::-1].ravel().astype(np.int64)
    lowest, highest = np.full(n, n), np.full(n, -1)
    np.minimum.at(lowest, point, other)
    np.maximum.at(highest, point, other)
    return np.bincount(point, minlength=n), np.column_stack([lowest, highest])


def _merges(at: Positions) -> tuple[NDArray[np.int64], Costs]:
    """Pairs of nearby points, as rows of (point, point, unused)."""
    u, v = _nearby(at, at, REACH)
    u, v = u[u < v], v[u < v]
    gap = np.abs(at[u] - at[v])
    return np.column_stack([u, v, v])[gap < REACH], gap[gap < REACH] / GAP


def _removals(at: Positions, between: NDArray[np.int64]) -> tuple[NDArray[np.int64], Costs]:
    """Points at which two strokes meet almost straight, as rows of (point, neighbour, neighbour)."""
    u = np.flatnonzero(between[:, 0] >= 0)
    v, w = between[u].T
    costs = np.abs(np.angle((at[w] - at[u]) * (at[u] - at[v]).conj())) / TURN
    straight = costs < REACH / GAP
    return np.column_stack([u, v, w])[straight], costs[straight]


def _node_edges(
    at: Positions, strokes: Indices, degree: NDArray[np.intp], neighbour: NDArray[np.int64]
) -> tuple[NDArray[np.int64], Costs]:
    """Loose ends that stop short of a stroke, as rows of (loose end, that stroke's two points)."""
    loose = np.flatnonzero(degree == 1)
    start, vector = at[strokes[:, 0]], at[strokes[:, 1]] - at[strokes[:, 0]]
    pieces = np.ceil(np.abs(vector) / (2 * REACH)).astype(np.int64)
    stroke, piece = _runs(pieces)
    middles = start[stroke] + vector[stroke] * ((piece + 0.5) / pieces[stroke])
    end, middle = _nearby(at[loose], middles, REACH * np.sqrt(2))
    u, stroke = loose[end], stroke[middle]
    length = np.abs(vector)[stroke]
    offset = (at[u] - start[stroke]) * vector[stroke].conj() / length
    gap, (v, w) = np.abs(offset.imag), strokes[stroke].T
    inside = (offset.real > LINE_WIDTH) & (offset.real < length - LINE_WIDTH)
    # A spur is near the stroke that it grows from, but there is no gap between them to close.
    found = np.flatnonzero(inside & (gap < REACH) & (neighbour[u] != v) & (neighbour[u] != w))
    found = found[np.argsort(gap[found], kind="stable")]
    nearest = found[np.unique(u[found], return_index=True)[1]]
    return np.column_stack([u[nearest], v[nearest], w[nearest]]), gap[nearest] / GAP


def _nearby(these: Positions, those: Positions, cell: float) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Index pairs of positions that lie in the same or in adjoining cells of a square grid."""
    row = 1 << 24
    keys = [
        (np.floor(z.imag / cell) * row + np.floor(z.real / cell)).astype(np.int64) for z in (these, those)
    ]
    asking, stored = (np.argsort(key, kind="stable") for key in keys)
    wanted, held = (keys[0][asking] + np.array([[-row], [0], [row]])).ravel(), keys[1][stored]
    first, last = np.searchsorted(held, wanted - 1), np.searchsorted(held, wanted + 2)
    run, place = _runs(np.minimum(last - first, CROWD))
    return np.tile(asking, 3)[run], stored[first[run] + place]


def _runs(lengths: NDArray[np.int64]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """For runs of these lengths laid end to end, each element's run and its place in that run."""
    run = np.repeat(np.arange(len(lengths)), lengths)
    return run, np.arange(len(run)) - (lengths.cumsum() - lengths)[run]


@jit
def _root(parent: NDArray[np.int64], point: int) -> int:
    while parent[point] >= 0:
        point = parent[point]
    return point


@jit
def _simplify(
    kinds: NDArray[np.int64],
    operands: NDArray[np.int64],
    costs: Costs,
    new: int,
    at: Positions,
    between: NDArray[np.int64],
    parent: NDArray[np.int64],
    level: NDArray[np.uint8],
    cost: Costs,
    leaves: NDArray[np.float64],
    applied: NDArray[np.bool_],
) -> int:
    """Apply proposals to the roots of their operands, filling the arrays from row `new`. Returns the size.

    `between` holds a leaf on either side of each point that has just two neighbours, and otherwise -1.
    """
    for i in range(len(kinds)):
        if new == len(parent):
            break
        u, v = _root(parent, operands[i, 0]), _root(parent, operands[i, 1])
        between[new, 0] = between[new, 1] = -1
        if kinds[i] == MERGE and u != v:
            at[new] = (at[u] * leaves[u] + at[v] * leaves[v]) / (leaves[u] + leaves[v])
            cost[new] = abs(at[u] - at[v]) / GAP + cost[u] + cost[v]
        elif kinds[i] == REMOVE and between[u, 0] >= 0:
            v, w = _root(parent, between[u, 0]), _root(parent, between[u, 1])
            if v == w:
                continue
            if level[w] < level[v]:  # the lower neighbour takes u in, which keeps long chains shallow
                v, w = w, v
            turn = (at[w] - at[u]) * (at[u] - at[v]).conjugate()
            at[new] = at[v]
            cost[new] = abs(np.arctan2(turn.imag, turn.real)) / TURN + cost[u] + cost[v]
            if between[v, 0] >= 0:
                between[new, 0] = between[v, 1 if _root(parent, between[v, 0]) == u else 0]
                between[new, 1] = w
        elif kinds[i] == NODE_EDGE and u == operands[i, 0]:
            v = u
            at[new], cost[new] = at[u], costs[i]
        else:
            continue
        if cost[new] < REACH / GAP and level[u] < TOP_LEVEL and level[v] < TOP_LEVEL:
            parent[u] = parent[v] = new
            level[new] = 1 + (level[u] if level[u] > level[v] else level[v])
            leaves[new] = leaves[u] + (leaves[v] if v != u else 0.0)
            applied[i] = True
            new += 1
    return new


def _inherited(lines: NDArray[np.int64], parent: NDArray[np.int64], n: int) -> Indices:
    """Hand each line up to the points above its two ends, short of those that stand for both."""
    lines = lines[(parent[lines] >= 0).any(axis=1) | (lines[:, 0] >= n)]
    parent = np.append(parent, -1)  # so that -1, above a root, leads to itself
    chain = [lines]
    for _ in range(TOP_LEVEL):
        chain.append(parent[chain[-1]])
    left, right = np.transpose(chain, (2, 0, 1))
    shared = left[:, None] == right[None, :]
    usable = ((left >= 0) & ~shared.any(axis=1))[:, None] & ((right >= 0) & ~shared.any(axis=0))[None, :]
    i, j, line = np.nonzero(usable)
    low, high = np.minimum(left[i, line], right[j, line]), np.maximum(left[i, line], right[j, line])
    pairs = np.sort((high * len(parent) + low)[high >= n])
    return np.column_stack(np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], len(parent))).astype(np.int32)
