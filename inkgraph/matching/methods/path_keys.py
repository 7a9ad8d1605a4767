"""A drawing's acyclic paths, their Zernike moments and their locality-sensitive hashes (thesis, 4.2)."""

from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inkgraph.graphs import Indices, Paths, StrokeGraph
from inkgraph.ingest.vectorise import components
from inkgraph.jit import jit
from inkgraph.matching.methods.drawings import Reals, Rows, lengths
from inkgraph.moments import zernike

VERSION = 1
"""Changes whenever the paths or keys made from the same strokes would."""

SPURIOUS = 5.0  # pixels: a shorter stroke is contracted to a point
CORNER = 0.7  # radians: a path may end at a turn this sharp, at a junction or at a loose end
TURNING = 5.3  # radians that a path may turn through in all
STEPS = 120  # strokes tried from each start, nearest first, which keeps the number of paths linear
SHORTEST = 16.0
STRAIGHT = 1.04  # a path no longer than this times the distance between its ends has no shape
LANDMARKS = 4
ORDER, MOMENTS = 7, 18  # the highest order of Zernike moments, and how many that makes
TABLES, BITS = 4, 40
SPAN = 20, 130  # the values of the coded moments at which bits of the unary code tell paths apart

RECORD = np.dtype([("path", "<u4"), ("moments", "u1", MOMENTS), ("landmarks", "<c8", LANDMARKS)])
"""One path: its number on its page, its coded moments, and evenly spaced points from end to end."""


class Serialised(NamedTuple):
    """Path p is `records[p]`, and runs along `strokes[starts[p]:starts[p + 1]]`."""

    records: NDArray[np.void]
    strokes: Rows
    starts: Rows


NO_PATHS = Serialised(np.empty(0, RECORD), np.empty(0, np.intp), np.zeros(1, np.intp))


def serialise(graph: StrokeGraph) -> Serialised:
    """The acyclic paths between the graph's junctions, corners and loose ends."""
    cluster = components(len(graph.points), graph.strokes[lengths(graph.segments) < SPURIOUS])
    x, y = (np.bincount(cluster, axis) / np.bincount(cluster) for axis in graph.points.T)
    rows = np.flatnonzero(np.not_equal(*cluster[graph.strokes].T))
    # Dart 2s runs along stroke s, and dart 2s + 1 back.
    origin, at = cluster[graph.strokes[rows]].ravel(), x + 1j * y
    heading = np.angle(at[origin[np.arange(len(origin)) ^ 1]] - at[origin])
    around = np.argsort(origin, kind="stable")
    firsts = np.searchsorted(origin[around], np.arange(len(at) + 1))
    bends = np.abs(
        np.bincount(origin, np.cos(heading), len(at)) + 1j * np.bincount(origin, np.sin(heading), len(at))
    )
    is_end = (np.diff(firsts) != 2) | (bends > 2 * np.sin(CORNER / 2))
    piece = components(len(at), origin.reshape(-1, 2))
    is_end |= (np.bincount(piece, is_end) < 2)[piece]  # on a plain ring, any point is as good as another
    darts, starts = _paths(origin, heading, around, firsts, is_end, at)
    records = np.empty(len(starts) - 1, RECORD)
    if len(records):
        ends = np.column_stack([at[origin[darts]], at[origin[darts ^ 1]]])
        moments = zernike(Paths(ends.view(float).astype(np.float32), starts.astype(np.int32)), ORDER)
        records["path"], records["moments"] = np.arange(len(records)), (255 * moments).round()
        records["landmarks"] = _landmarks(ends[:, 0], ends[:, 1], starts)
    return Serialised(records, rows[darts // 2], starts)


def keys_of(records: NDArray[np.void]) -> NDArray[np.int64]:
    """(p, TABLES) each path's bucket in each table: some bits of the unary code of its moments."""
    chance = Random(0).random  # the one generator whose numbers Python promises never to change
    draws = np.array([chance() for _ in range(2 * TABLES * BITS)]).reshape(2, TABLES, BITS)
    moment, threshold = (draws[0] * MOMENTS).astype(int), SPAN[0] + draws[1] * (SPAN[1] - SPAN[0])
    bits = records["moments"][:, moment] > threshold.astype(np.uint8)
    return np.asarray(bits @ (1 << np.arange(BITS)) + (np.arange(TABLES) << BITS), np.int64)


def buckets_of(records: NDArray[np.void]) -> dict[int, bytes]:
    """The records under each key."""
    keys = keys_of(records).ravel()
    order = np.argsort(keys, kind="stable")
    distinct, firsts = np.unique(keys[order], return_index=True)
    parts = np.split(records[order // TABLES], firsts)[1:]
    return {key: part.tobytes() for key, part in zip(distinct.tolist(), parts, strict=True)}


@jit
def _paths(
    origin: Indices,
    heading: Reals,
    around: Rows,
    firsts: Rows,
    is_end: NDArray[np.bool_],
    at: NDArray[np.complex128],
) -> tuple[Rows, Rows]:
    """A breadth-first search from each dart that leaves an end. Returns the paths' darts, last first."""
    darts, starts = [0], [0]
    darts.pop()
    dart, parent = np.empty(STEPS, np.int64), np.empty(STEPS, np.int64)
    turned, length = np.empty(STEPS), np.empty(STEPS)
    for first in range(len(origin)):
        start = origin[first]
        dart[0], parent[0], turned[0], length[0] = first, -1, 0.0, abs(at[origin[first ^ 1]] - at[start])
        step, count = 0, int(is_end[start])
        while step < count:
            here = origin[dart[step] ^ 1]
            if (
                is_end[here]
                and here > start
                and length[step] > max(SHORTEST, STRAIGHT * abs(at[here] - at[start]))
            ):
                earlier = step
                while earlier >= 0:
                    darts.append(dart[earlier] ^ 1)
                    earlier = parent[earlier]
                starts.append(len(darts))
            for k in range(firsts[here], firsts[here + 1]):
                onward, earlier = around[k], step
                while earlier >= 0 and origin[dart[earlier]] != origin[onward ^ 1]:
                    earlier = parent[earlier]
                turn = abs((heading[onward] - heading[dart[step]] + 3 * np.pi) % (2 * np.pi) - np.pi)
                if earlier < 0 and turned[step] + turn < TURNING and count < STEPS:
                    dart[count], parent[count], turned[count] = onward, step, turned[step] + turn
                    length[count] = length[step] + abs(at[origin[onward ^ 1]] - at[here])
                    count += 1
            step += 1
    return np.array(darts), np.array(starts)


def _landmarks(
    tails: NDArray[np.complex128], heads: NDArray[np.complex128], starts: Rows
) -> NDArray[np.complex128]:
    """(p, LANDMARKS) evenly spaced points along each path."""
    length = np.abs(heads - tails)
    reach = np.concatenate([[0], length.cumsum()])
    begin, end = reach[starts[:-1], None], reach[starts[1:], None]
    distance = begin + (end - begin) * np.linspace(1e-4, 1 - 1e-4, LANDMARKS)
    dart = np.searchsorted(reach, distance) - 1
    return np.asarray(tails[dart] + (heads - tails)[dart] * ((distance - reach[dart]) / length[dart]))
