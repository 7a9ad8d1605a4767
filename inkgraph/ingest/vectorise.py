"""From ink to the attributed graph of critical points and strokes (Dutta 2014, section 4.2)."""

import numpy as np
from numpy.typing import NDArray

from inkgraph.graphs import BLACK, Floats, Indices, Integers, StrokeGraph
from inkgraph.ingest.thinning import FILL_DIAMETER, MARGIN, degree, fills, onward, ring_offsets, skeleton
from inkgraph.jit import jit
from inkgraph.sheet import Pixels

DEVIATION = 1.15  # a stroke stays this close to the skeleton
SPLIT_JUNCTION = 4  # thinning splits a crossing into forks up to this many pixels apart
WIDEST = 8  # how far to each side a stroke's width is measured


def vectorise(tones: Pixels, fill_diameter: int = FILL_DIAMETER) -> StrokeGraph:
    """Thin the ink and approximate the skeleton by straight strokes. Fills give their outlines."""
    filled = fills(tones, fill_diameter)
    image, pixels = skeleton(tones, filled)
    chains, starts = trace_chains(image.ravel(), pixels, ring_offsets(image))
    xy = _positions(chains, image)
    ends = _polygons(xy, starts)
    points, pieces = _joined(chains, starts, ends, image)
    points, strokes = _simple(_sharpened(points, pieces, xy, ends), pieces)
    width, tone, solid = _measure(points[strokes].reshape(-1, 4), tones, filled)
    return StrokeGraph(points, strokes, width, tone, solid)


def _positions(pixels: Integers, image: Pixels) -> Floats:
    return (np.column_stack(np.divmod(pixels, image.shape[1])[::-1]) - MARGIN + 0.5).astype(np.float32)


def _joined(chains: Integers, starts: Integers, ends: Integers, image: Pixels) -> tuple[Floats, Indices]:
    """Number the strokes' end points, making one point of each cluster of forks."""
    first, last = chains[starts[:-1]], chains[starts[1:] - 1]
    flat, ring = image.ravel(), ring_offsets(image)
    is_fork = (flat[np.stack([first, last])[..., None] + ring] != 0).sum(axis=2) > 2
    short = is_fork.all(axis=0) & (np.diff(starts) <= SPLIT_JUNCTION + 1)
    corners, strokes = np.unique(chains[ends], return_inverse=True)
    links = np.searchsorted(corners, np.column_stack([first[short], last[short]]))
    cluster = _clusters(_positions(corners, image), links[np.argsort(np.diff(starts)[short], kind="stable")])
    xy, size = _positions(corners, image), np.bincount(cluster)
    centres = np.column_stack([np.bincount(cluster, axis) / size for axis in xy.T])
    return centres.astype(np.float32), cluster[strokes.reshape(-1, 2)]


@jit
def _clusters(xy: Floats, links: Integers) -> Indices:
    """Join linked points, but never into a cluster wider than a crossing. Ladders of forks stay apart."""
    leader, taken = np.arange(len(xy)).astype(np.int32), np.zeros(len(links), np.bool_)
    for k in range(len(links)):
        a, b = links[k, 0], links[k, 1]
        while leader[a] != a:
            a = leader[a]
        while leader[b] != b:
            b = leader[b]
        taken[k] = np.hypot(xy[a, 0] - xy[b, 0], xy[a, 1] - xy[b, 1]) <= SPLIT_JUNCTION + 1.5
        if taken[k]:
            leader[max(a, b)] = min(a, b)
    return components(len(xy), links[taken].astype(np.int32))


@jit
def _sharpened(points: Floats, pieces: Indices, xy: Floats, ends: Integers) -> Floats:
    """Move each point to where the lines fitted to its pieces meet. Thinning cuts corners."""
    sums = np.zeros((len(points), 5))  # normal equations of the shift: xx, xy, yy, x, y
    for piece in range(len(pieces)):
        trim = 1 if ends[piece, 1] - ends[piece, 0] > 5 else 0
        run = xy[ends[piece, 0] + trim : ends[piece, 1] + 1 - trim]
        x, y = run[:, 0], run[:, 1]
        cx, cy = x.mean(), y.mean()
        xx = yy = cross = 0.0
        for k in range(len(x)):
            xx, yy, cross = xx + (x[k] - cx) ** 2, yy + (y[k] - cy) ** 2, cross + (x[k] - cx) * (y[k] - cy)
        angle, weight = np.arctan2(2 * cross, xx - yy) / 2, min(len(x), 30) ** 2 / 60
        nx, ny = -np.sin(angle), np.cos(angle)
        for point in pieces[piece]:
            off = (cx - points[point, 0]) * nx + (cy - points[point, 1]) * ny
            for k, term in enumerate((nx * nx, nx * ny, ny * ny, nx * off, ny * off)):
                sums[point, k] += weight * term
    moved = points.copy()
    for point in range(len(points)):
        a, b, c = sums[point, 0] + 1, sums[point, 1], sums[point, 2] + 1
        moved[point, 0] += (c * sums[point, 3] - b * sums[point, 4]) / (a * c - b * b)
        moved[point, 1] += (a * sums[point, 4] - b * sums[point, 3]) / (a * c - b * b)
    return moved


def _simple(points: Floats, pieces: Indices) -> tuple[Floats, Indices]:
    """The graph without strokes of no length, repeated strokes and unused points."""
    strokes = np.sort(pieces, axis=1).astype(np.int64)
    strokes = strokes[np.hypot(*(points[strokes[:, 0]] - points[strokes[:, 1]]).T) > 0.1]
    pairs = np.unique(strokes[:, 0] << 32 | strokes[:, 1])
    used, strokes = np.unique(np.column_stack([pairs >> 32, pairs & 0xFFFFFFFF]), return_inverse=True)
    return points[used], strokes.reshape(-1, 2).astype(np.int32)


@jit
def components(count: int, edges: Indices) -> Indices:
    """The connected component of each node, numbered from 0 in order of first appearance."""
    parent = np.arange(count).astype(np.int32)
    for k in range(len(edges)):
        a, b = edges[k, 0], edges[k, 1]
        while parent[a] != a:
            parent[a] = parent[parent[a]]
            a = parent[a]
        while parent[b] != b:
            parent[b] = parent[parent[b]]
            b = parent[b]
        parent[max(a, b)] = min(a, b)
    labels = 0
    for node in range(count):
        if parent[node] == node:
            parent[node] = labels
            labels += 1
        else:
            parent[node] = parent[parent[node]]
    return parent


@jit
def trace_chains(flat: Pixels, pixels: Integers, ring: Integers) -> tuple[Integers, Integers]:
    """The runs of pixels between ends and forks, then the plain loops, end to end with their starts."""
    passed, stop = 2, 3
    for pixel in pixels:
        if degree(flat, pixel, ring) != 2:
            flat[pixel] = stop
    chains, starts = [pixels[k] for k in range(0)], [0]
    for wanted in (stop, 1):
        for origin in pixels:
            if flat[origin] != wanted:
                continue
            flat[origin] = stop
            for k in range(8):
                previous, pixel = origin, origin + ring[k]
                if flat[pixel] == 1 or (flat[pixel] == stop and pixel > origin):
                    chains.append(origin)
                    while flat[pixel] != stop:
                        chains.append(pixel)
                        flat[pixel] = passed
                        previous, pixel = pixel, onward(flat, pixel, previous, ring)
                    chains.append(pixel)
                    starts.append(len(chains))
    return np.array(chains, np.int64), np.array(starts, np.int64)


@jit
def _polygons(xy: Floats, starts: Integers) -> Integers:
    """Split each chain at its farthest pixel until the pieces are straight, then rejoin what can be.

    Returns the first and last row in `xy` of each piece.
    """
    pieces, count = np.empty((len(xy), 2), np.int64), 0
    for chain in range(len(starts) - 1):
        first = begin = starts[chain]
        pending = [starts[chain + 1] - 1]
        while pending:
            farthest, deviation = _farthest(xy, first, pending[-1])
            if deviation > DEVIATION:
                pending.append(farthest)
                continue
            last = pending.pop()
            if first != begin and _farthest(xy, pieces[count - 1, 0], last)[1] <= DEVIATION:
                first, count = pieces[count - 1, 0], count - 1
            pieces[count, 0], pieces[count, 1] = first, last
            first, count = last, count + 1
    return pieces[:count]


@jit
def _farthest(xy: Floats, first: int, last: int) -> tuple[int, float]:
    dx, dy = xy[last, 0] - xy[first, 0], xy[last, 1] - xy[first, 1]
    squared = max(dx * dx + dy * dy, 1e-6)
    farthest, deviation = first, 0.0
    for k in range(first + 1, last):
        x, y = xy[k, 0] - xy[first, 0], xy[k, 1] - xy[first, 1]
        along = min(max((x * dx + y * dy) / squared, 0.0), 1.0)
        distance = (x - along * dx) ** 2 + (y - along * dy) ** 2
        if distance > deviation:
            farthest, deviation = k, distance
    return farthest, deviation**0.5


@jit
def _measure(segments: Floats, tones: Pixels, filled: Pixels) -> tuple[Floats, Floats, NDArray[np.bool_]]:
    """Each stroke's width, tone and whether it borders a fill, from five cuts across it."""
    width, tone = np.empty(len(segments), np.float32), np.empty(len(segments), np.float32)
    solid = np.empty(len(segments), np.bool_)
    for s in range(len(segments)):
        x0, y0 = segments[s, 0], segments[s, 1]
        dx, dy = segments[s, 2] - x0, segments[s, 3] - y0
        nx, ny = -dy / np.hypot(dx, dy), dx / np.hypot(dx, dy)
        total = widest = shade = beside_fill = 0
        for cut in range(1, 6):
            across = darkest = touches = 0
            for side in (-1, 1):
                for half_steps in range(2 * WIDEST):
                    reach = side * (half_steps + 0.5) / 2
                    x, y = x0 + dx * cut / 6 + nx * reach, y0 + dy * cut / 6 + ny * reach
                    inside = 0 <= x < tones.shape[1] and 0 <= y < tones.shape[0]
                    if inside and tones[int(y), int(x)]:
                        across += 1
                        darkest = max(darkest, tones[int(y), int(x)])
                        touches |= filled[int(y), int(x)]
                    elif half_steps > 1:
                        break
            total, widest = total + across, max(widest, across)
            shade, beside_fill = shade + max(darkest, 1), beside_fill + touches
        width[s], tone[s], solid[s] = max((total - widest) / 8, 1.0), shade / (5 * BLACK), beside_fill >= 3
    return width, tone, solid
