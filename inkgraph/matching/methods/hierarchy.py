"""Chapter 7 of the thesis: the heaviest clique in the association graph of two hierarchical graphs."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inkgraph.ingest.hierarchy import TOP_LEVEL
from inkgraph.jit import jit
from inkgraph.matching.explanation import Pair
from inkgraph.matching.methods.drawings import Figure, Levels, Reals, Rows, lengths
from inkgraph.matching.methods.windows import NO_MATCH, Anchors, Verdict, Window, moved, score_of

Flags = NDArray[np.bool_]

PLACE = 1.7  # the distance between two points that counts 1, in tolerances
SLIDE = 7.0  # pixels more along a curve, where the corners fall anywhere
REMOVAL = 0.8, 0.12  # the cost, in radians, of an edge that only the example has, and that only the page has
TRUST = 0.25  # the power of a plausibility in a weight
LEAST_WEIGHT, PARTNERS = 0.15, 4  # for a point of the example
DETOUR = 1.12, 7.0  # points are neighbours if a walk is no longer than this times their distance, plus this
ONE_END = 0.4  # the credit for a stroke of which one end is matched
GENERATIONS, SELECTION = 60, 1.5


class Part(NamedTuple):
    """Some strokes, their points and all the points above those."""

    points: Reals  # (n, 2) on the page
    plausibility: Reals
    strokes: Rows  # (m, 2)
    above: Flags  # (n, n) the first point is the second, or simplifies it
    adjacent: Flags
    direct: Flags  # adjacent, and not to a point that the second simplifies


def match(window: Window) -> Verdict:
    """Each point of the example is matched at one level of its hierarchy at most, and likewise the page's."""
    mine, theirs = (
        _own_part(window.figure),
        _part(window.page.levels, window.page.graph.strokes[window.strokes]),
    )
    mine = mine._replace(points=moved(mine.points, window.placing))
    segments = mine.points[mine.strokes].reshape(-1, 4)
    similarity = _similarity(mine.points, mine.direct, theirs.points, theirs.direct, PLACE * window.tolerance)
    weights = similarity * (mine.plausibility[:, None] * theirs.plausibility) ** TRUST
    a, b = np.nonzero(weights >= np.maximum(np.sort(weights)[:, -PARTNERS:][:, :1], LEAST_WEIGHT))
    if not len(a):
        return NO_MATCH
    reach = np.sqrt(mine.above @ np.bincount(mine.strokes.ravel(), lengths(segments).repeat(2), len(weights)))
    gaps = np.abs(theirs.points.view(complex) - theirs.points.view(complex).T)
    walks = _shortest(np.where(theirs.adjacent | theirs.above | theirs.above.T, gaps, 1e9))
    conflicts = _conflicts(mine, theirs, walks <= DETOUR[0] * gaps + DETOUR[1], a, b)
    clique = heaviest_clique(weights[a, b] * reach[a], conflicts)
    a, b = a[clique], b[clique]

    # Each end of each stroke of the example takes the match of the point that stands for it.
    standing = mine.above[a][:, mine.strokes]
    is_matched, pair = np.asarray(standing.any(axis=0)), standing.argmax(axis=0)
    quality, is_whole = np.sqrt(similarity[a, b])[pair] * is_matched, is_matched.all(axis=1)
    credit = np.where(is_whole, quality.mean(axis=1), ONE_END * quality.max(axis=1))
    covers = _on_walks(walks, gaps, theirs.strokes, b[pair[is_whole]])
    unexplained = window.inside(window.page.segments[window.strokes])[~covers.any(axis=0)].sum()
    total = lengths(segments).sum()
    anchors = _anchors(segments[is_whole], theirs.points[b[pair[is_whole]]], credit[is_whole])
    pairs = _pairs(segments[is_whole], covers, window.strokes)
    return Verdict(score_of(credit @ lengths(segments) / total, unexplained / total), anchors, pairs)


@lru_cache(maxsize=32)
def _own_part(figure: Figure) -> Part:
    return _part(figure.levels, figure.graph.strokes)


def _part(levels: Levels, strokes: NDArray[np.int32]) -> Part:
    chain = [np.unique(strokes).astype(np.intp)]
    for _ in range(TOP_LEVEL):
        chain.append(levels.parent[chain[-1]])
    nodes = np.unique(chain)
    parent = np.searchsorted(nodes, levels.parent[nodes])
    above, own = np.eye(len(nodes), dtype=bool), np.arange(len(nodes))
    ancestor = own
    for _ in range(TOP_LEVEL):
        ancestor = parent[ancestor]
        above[ancestor, own] = True
    adjacent = levels.lines.among(nodes)
    direct, (point, child) = adjacent.copy(), np.nonzero(adjacent & (parent != own))
    direct[point, parent[child]] = False
    ends = np.searchsorted(nodes, strokes)
    return Part(levels.points[nodes], levels.plausibility[nodes], ends, above, adjacent, direct)


def _conflicts(mine: Part, theirs: Part, joined: Flags, a: Rows, b: Rows) -> Flags:
    """The association graph's missing edges: two readings of one point, or neighbours that are no longer."""
    ours, others = ((part.above | part.above.T)[rows][:, rows] for part, rows in ((mine, a), (theirs, b)))
    return np.asarray(ours | others | (mine.adjacent[a][:, a] & ~joined[b][:, b]))


def heaviest_clique(weights: Reals, conflicts: Flags) -> Rows:
    """A heavy set of nodes without conflicts, by replicator dynamics. Each node conflicts with itself."""
    inverse = 0.5 / weights
    costs = conflicts * (inverse[:, None] + inverse) - np.diag(inverse)
    # At a minimum of x'Cx over the simplex, the nodes that survive are a clique (Bomze and others).
    shares, chosen, is_barred = _replicate(costs, weights / weights.sum()), [], np.zeros(len(weights), bool)
    for node in np.argsort(-shares, kind="stable").tolist():
        if not is_barred[node]:
            chosen.append(node)
            is_barred |= conflicts[node]
    return np.array(chosen)


@jit
def _replicate(costs: Reals, shares: Reals) -> Reals:
    count, paid = len(costs), np.empty(len(costs))
    for _ in range(GENERATIONS):
        mean = total = 0.0
        for i in range(count):
            cost = 0.0
            for k in range(count):
                cost += costs[i, k] * shares[k]
            paid[i], mean = cost, mean + cost * shares[i]
        for i in range(count):
            shares[i] *= np.exp(SELECTION * (1 - paid[i] / mean)) + 1e-3
            total += shares[i]
        for i in range(count):
            shares[i] /= total
    return shares


@jit
def _similarity(mine: Reals, my_edges: Flags, theirs: Reals, their_edges: Flags, tolerance: float) -> Reals:
    """From the distance between two points, and the cost of turning the edges of one into the other's."""
    similarity = np.zeros((len(mine), len(theirs)))
    for i in range(len(mine)):
        ours = _bearings(mine, my_edges, i)
        is_smooth = len(ours) == 2 and (ours[0] * ours[1].conjugate()).real < -0.6
        for k in range(len(theirs)):
            gap = complex(theirs[k, 0] - mine[i, 0], theirs[k, 1] - mine[i, 1])
            if abs(gap) > 2 * (tolerance + SLIDE):
                continue
            if is_smooth:
                gap *= (ours[0] - ours[1]).conjugate() / abs(ours[0] - ours[1])
                gap = complex(gap.real * tolerance / (tolerance + SLIDE), gap.imag)
            others = _bearings(theirs, their_edges, k)
            cost = REMOVAL[1] * max(len(others) - len(ours), 0)
            for edge in ours:
                turn = REMOVAL[0]
                for other in others:
                    turn = min(turn, abs(edge - other))
                cost += turn
            similarity[i, k] = np.exp(-((abs(gap) / tolerance) ** 2) - cost / max(len(ours), 1))
    return similarity


@jit
def _bearings(points: Reals, edges: Flags, point: int) -> list[complex]:
    bearings = []
    for other in range(len(points)):
        if edges[point, other]:
            step = complex(points[other, 0] - points[point, 0], points[other, 1] - points[point, 1])
            bearings.append(step / max(abs(step), 1e-9))
    return bearings


@jit
def _shortest(walks: Reals) -> Reals:
    """Floyd and Warshall's algorithm, in place."""
    for via in range(len(walks)):
        onward = walks[via].copy()
        for i in range(len(walks)):
            first = walks[i, via]
            for k in range(len(walks) if first < 1e9 else 0):
                walks[i, k] = min(walks[i, k], first + onward[k])
    return walks


def _on_walks(walks: Reals, gaps: Reals, strokes: Rows, ends: Rows) -> Flags:
    """(e, m) whether each stroke lies on a walk between each two ends that is about the shortest."""
    (p, q), start, stop = strokes.T, walks[ends[:, 0]], walks[ends[:, 1]]
    through = np.minimum(start[:, p] + stop[:, q], start[:, q] + stop[:, p]) + gaps[p, q]
    return np.asarray(through <= walks[ends[:, 0], ends[:, 1], None] + DETOUR[1])


def _anchors(segments: Reals, images: Reals, credit: Reals) -> Anchors:
    """Each stroke's ends are drawn sideways to their counterparts."""
    points, length = segments.reshape(-1, 2), lengths(segments)
    normals = ((segments[:, [3, 0]] - segments[:, [1, 2]]) / length[:, None]).repeat(2, axis=0)
    shifts = ((images.reshape(-1, 2) - points) * normals).sum(axis=1)
    return Anchors(points, normals, shifts, (credit * length).repeat(2))


def _pairs(segments: Reals, covers: Flags, strokes: Rows) -> Iterator[Pair]:
    for segment, covered in zip(segments, covers, strict=True):
        yield segment[None], strokes[covered]
