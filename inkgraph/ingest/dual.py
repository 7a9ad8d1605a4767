"""The dual graph: strokes as nodes, with redundant edges that step over spurious strokes.

After Dutta, "Inexact subgraph matching applied to symbol spotting in graphical documents" (2014), 5.3.2.
A *tip* is one end of a stroke. Tip t belongs to stroke t // 2, whose other tip is t ^ 1.
"""

import numpy as np
from numpy.typing import NDArray

from inkgraph.graphs import DualGraph, Floats, Indices, StrokeGraph

EDGES_PER_STROKE = 3
"""The budget of a page. The direct edges always fit: a tip has three at most, each shared by two strokes."""

LONGEST_DETOUR = 0.75
"""A redundant edge steps over at most this length, as a share of the shorter stroke that it joins."""


def dual_graph(graph: StrokeGraph) -> DualGraph:
    """Join strokes that meet, then those with one or two shorter strokes between them.

    Each pair comes once, lower stroke first. Direct edges come first, then redundant edges from the
    shortest detour to the longest, until the budget is spent.
    """
    segments = graph.segments
    vectors = segments[:, 2:] - segments[:, :2]
    lengths = np.hypot(*vectors.T)
    meetings = _meetings(graph.strokes, vectors)
    redundant, steps = _redundant(graph.strokes, meetings, lengths)
    room = EDGES_PER_STROKE * len(lengths) - len(meetings)
    edges = np.concatenate([np.sort(meetings // 2, axis=1), redundant[:room]]).astype(np.int32)
    steps = np.concatenate([np.ones(len(meetings), np.uint8), steps[:room]])
    return DualGraph(edges, steps, *_labels(segments, edges))


def _meetings(strokes: Indices, vectors: Floats) -> Indices:
    """Pairs of tips at one point: each with the next around the point and with the one across from it.

    That is every pair where up to four strokes meet, and a linear number of them at a hub.
    """
    point = strokes.ravel()
    outward = np.stack([vectors, -vectors], axis=1).reshape(-1, 2)
    bearing = np.arctan2(outward[:, 1], outward[:, 0])
    tips = np.argsort(point * 8.0 + bearing, kind="stable").astype(np.int32)
    degrees = np.bincount(point)
    degree, start = degrees[point[tips]], (degrees.cumsum() - degrees)[point[tips]]
    place = np.arange(len(tips)) - start
    beside = np.flatnonzero((degree > 2) | (place + 1 < degree))
    across = np.flatnonzero((degree > 3) & (place < degree // 2))
    partners = [start[beside] + (place[beside] + 1) % degree[beside], across + degree[across] // 2]
    return np.column_stack([tips[np.concatenate([beside, across])], tips[np.concatenate(partners)]])


def _redundant(strokes: Indices, meetings: Indices, lengths: Floats) -> tuple[Indices, NDArray[np.uint8]]:
    """Pairs of strokes that do not meet but are a short detour apart, best first, and the walks' steps."""
    # A detour is one stroke or two that meet, and is known by its two outer tips.
    outer = np.concatenate([np.arange(strokes.size).reshape(-1, 2), meetings ^ 1])
    detour = np.concatenate([lengths, lengths[meetings // 2].sum(axis=1)])
    met = _strokes_met(meetings, strokes.size)
    allowed = np.append(lengths, 0)[met] * LONGEST_DETOUR
    longest = np.maximum(np.maximum(allowed[:, 0], allowed[:, 1]), allowed[:, 2])
    short = np.flatnonzero(detour < np.minimum(longest[outer[:, 0]], longest[outer[:, 1]]))
    fits = allowed[outer[short]] > detour[short, None, None]
    row, i, j = np.nonzero(fits[:, 0, :, None] & fits[:, 1, None, :])
    walk = short[row]
    a, b = met[outer[walk, 0], i], met[outer[walk, 1], j]
    (p, q), (r, s) = strokes[a].T, strokes[b].T
    apart = (p != r) & (p != s) & (q != r) & (q != s)
    walk, a, b = walk[apart], np.minimum(a, b)[apart], np.maximum(a, b)[apart]
    # Walks are in order of their steps, so the first walk between a pair has the fewest.
    first = np.unique(a.astype(np.int64) * len(strokes) + b, return_index=True)[1]
    best = first[np.argsort((detour[walk] / np.minimum(lengths[a], lengths[b]))[first], kind="stable")]
    return np.column_stack([a[best], b[best]]), np.where(walk[best] < len(strokes), 2, 3).astype(np.uint8)


def _strokes_met(meetings: Indices, tips: int) -> Indices:
    """(tips, 3) the strokes that each tip meets, padded with -1."""
    order = np.argsort(meetings.ravel(), kind="stable")
    tip = meetings.ravel()[order]
    counts = np.bincount(tip, minlength=tips)
    met = np.full((tips, 3), -1, np.int32)
    met[tip, np.arange(len(tip)) - (counts.cumsum() - counts)[tip]] = meetings.ravel()[order ^ 1] // 2
    return met


def _labels(segments: Floats, edges: Indices) -> tuple[Floats, Floats, Floats]:
    """The angle, length ratio and distance of each edge. No turn, mirror or change of scale alters them."""
    tips = np.ascontiguousarray(segments, np.float32).view(np.complex64)
    vector, middle = tips[:, 1] - tips[:, 0], (tips[:, 0] + tips[:, 1]) / 2
    length = np.maximum(np.abs(vector), 1e-6)
    a, b = edges.T
    # Each stroke points away from the other, so a straight continuation is 180 degrees and a spike is 0.
    flip_a, flip_b = (_second_is_nearer(tips[x], tips[y]) for x, y in ((a, b), (b, a)))
    turn = vector[a] * vector[b].conj() * np.where(flip_a == flip_b, 1, -1).astype(np.float32)
    return (
        np.abs(np.angle(turn)) / np.float32(np.pi),
        np.minimum(length[a], length[b]) / np.maximum(length[a], length[b]),
        np.abs(middle[a] - middle[b]) / (length[a] + length[b]),
    )


def _second_is_nearer(tips: NDArray[np.complex64], others: NDArray[np.complex64]) -> NDArray[np.bool_]:
    """For (e, 2) ends of strokes, whether the second is the one nearer to an end of the other stroke."""
    first, second = (np.minimum(abs(tip - others[:, 0]), abs(tip - others[:, 1])) for tip in tips.T)
    return second < first
