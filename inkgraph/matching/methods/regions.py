"""Chapter 6 of the thesis: a match grows from key regions by the edit distance of their neighbourhoods."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from inkgraph.graphs import LINE_WIDTH
from inkgraph.jit import jit
from inkgraph.matching.explanation import Pair
from inkgraph.matching.methods.areas import DIRECTIONS, Areas, areas_of
from inkgraph.matching.methods.drawings import Figure, Reals, Rows
from inkgraph.matching.methods.windows import NO_MATCH, Anchors, Verdict, Window, moved, score_of

KEYS = 3
NODE_WEIGHT = 0.6  # against the edge's label, in the cost of a substitution
INDEL = 0.33  # a substitution that costs more than two of these is not made
LABEL_SCALES = np.array([0.12, 0.5, 0.4, 1.5, 0.7])  # the difference in each label that counts 1
BOUNDARY_SCALE = 0.7  # and in the logarithm of the boundary's length
PLACE = 1.4  # and in place, in tolerances


def match(window: Window) -> Verdict:
    """The best of the matches that grow from the few pairs of regions that are largest and most alike."""
    strokes, page = window.strokes, window.page
    segments = np.concatenate([page.segments[strokes], page.lines[np.unique(page.line_of[strokes])]])
    to_figure = np.linalg.inv(np.vstack([window.placing, (0, 0, 1)]))[:2]
    mine = _own_areas(window.figure)
    theirs = areas_of(moved(window.clipped(segments, 4 * window.tolerance), to_figure), window.figure)
    if not (mine.boundary.any() and theirs.boundary.any()):
        return NO_MATCH
    similarity = _similarity(mine, theirs, window.tolerance * window.figure.size / window.size)
    gains = similarity * mine.boundary[:, None] / mine.boundary.sum()
    keys = np.column_stack(np.unravel_index(np.argsort(-gains, axis=None)[:KEYS], gains.shape)).tolist()
    rings = _rings(mine), _rings(theirs)
    grown = (_grow(key, mine.edges, theirs.edges, rings, similarity) for key in keys)
    a, b = max(grown, key=lambda pairs: gains[pairs].sum())
    extra = np.delete(theirs.boundary, b).sum() / mine.boundary.sum()
    anchors = _anchors(window, mine.extremes[a], theirs.extremes[b], gains[a, b])
    pairs = _pairs(window, to_figure, mine, theirs, a, b)
    return Verdict(score_of(gains[a, b].sum(), extra), anchors, pairs)


@lru_cache(maxsize=32)
def _own_areas(figure: Figure) -> Areas:
    return areas_of(np.concatenate([figure.segments, figure.lines]), figure)


def _similarity(mine: Areas, theirs: Areas, tolerance: float) -> Reals:
    shape = np.square((mine.labels[:, None] - theirs.labels) / LABEL_SCALES).sum(axis=2)
    length = np.log((mine.boundary[:, None] + 20) / (theirs.boundary + 20)) / BOUNDARY_SCALE
    shifts = ((mine.extremes[:, None] - theirs.extremes) * DIRECTIONS).sum(axis=3)
    place = np.abs(shifts).mean(axis=2) / (PLACE * tolerance)
    return np.asarray(np.exp(-shape - length**2 - place**2))


def _rings(areas: Areas) -> list[Rows]:
    """Each region's neighbours, clockwise."""
    order = np.argsort(areas.bearings, axis=1)
    return [ring[edges[ring] > 0] for ring, edges in zip(order, areas.edges, strict=True)]


def _grow(
    key: list[int], mine: Reals, theirs: Reals, rings: tuple[list[Rows], list[Rows]], similarity: Reals
) -> tuple[Rows, Rows]:
    """Align the neighbours of each matched pair, and take each new pair as a key in its turn (6.2.2)."""
    left, right = [key[0]], [key[1]]
    for a, b in zip(left, right, strict=True):  # which grow meanwhile
        ours, others = rings[0][a], rings[1][b]
        nodes, edges = 1 - similarity[ours][:, others], np.abs(mine[a, ours, None] - theirs[b, others])
        costs = np.where(nodes < 0.9, NODE_WEIGHT * nodes + (1 - NODE_WEIGHT) * edges, 1)
        for i, k in enumerate(cyclic_alignment(costs, INDEL)[1].tolist()):
            if k >= 0 and ours[i] not in left and others[k] not in right:
                left.append(ours[i])
                right.append(others[k])
    return np.array(left), np.array(right)


@jit
def cyclic_alignment(costs: Reals, indel: float) -> tuple[float, NDArray[np.int64]]:
    """The edit distance between two cyclic strings, and the partner of each symbol of the first, or -1."""
    n, m = costs.shape
    best, partners, table = indel * (n + m), np.full(n, -1), np.empty((n + 1, m + 1))
    for turn in range(m):
        for i in range(n + 1):
            for k in range(m + 1):
                table[i, k] = indel * (i + k)
                if i and k:
                    substituted = table[i - 1, k - 1] + costs[i - 1, (k - 1 + turn) % m]
                    table[i, k] = min(substituted, table[i - 1, k] + indel, table[i, k - 1] + indel)
        if table[n, m] < best:
            best, k = table[n, m], m
            for i in range(n, 0, -1):
                while k and table[i, k] >= table[i, k - 1] + indel - 1e-12:
                    k -= 1
                is_substituted = k > 0 and table[i, k] < table[i - 1, k] + indel - 1e-12
                partners[i - 1] = (k - 1 + turn) % m if is_substituted else -1
                k -= is_substituted
    return best, partners


def _anchors(window: Window, mine: Reals, theirs: Reals, weights: Reals) -> Anchors:
    """Each region is to reach as far as its counterpart in every direction."""
    points, goals = (moved(extremes.reshape(-1, 2), window.placing) for extremes in (mine, theirs))
    normals = np.tile(DIRECTIONS @ np.linalg.inv(window.placing[:, :2]), (len(mine), 1))
    normals /= np.hypot(*normals.T)[:, None]
    shifts = ((goals - points) * normals).sum(axis=1)
    return Anchors(
        points, normals, shifts, weights.repeat(len(DIRECTIONS)) / (1 + (shifts / window.tolerance) ** 4)
    )


def _pairs(window: Window, to_figure: Reals, mine: Areas, theirs: Areas, a: Rows, b: Rows) -> Iterator[Pair]:
    figure, strokes = window.figure, window.strokes
    ours = _sides(figure.segments.astype(float), mine)
    others = _sides(
        moved(window.clipped(window.page.segments[strokes], 2 * window.tolerance), to_figure), theirs
    )
    for region, counterpart in zip(a, b, strict=True):
        outline = moved(figure.segments[(ours == region).any(axis=1)], window.placing)
        yield outline, strokes[(others == counterpart).any(axis=1)]


def _sides(segments: Reals, areas: Areas) -> Rows:
    """(m, 2) the regions to the left and right of each segment."""
    ends = segments.view(complex)
    across = 1j * LINE_WIDTH * np.exp(1j * np.angle(ends[:, 1:] - ends[:, :1]))
    beside = ends.mean(axis=1, keepdims=True) + across * (1, -1)
    height, width = areas.picture.shape
    y, x = beside.imag.clip(0, height - 1).astype(int), beside.real.clip(0, width - 1).astype(int)
    return areas.picture[y, x].astype(np.intp)
