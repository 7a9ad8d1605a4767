"""One graph that stands for many: the best of them, or a new one made from all their regions."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkgraph.graphs import Floats
from inkgraph.layout.distance import SPREADS, similarity_matrix
from inkgraph.layout.graph import COLUMNS, WEIGHT, Layout, Layouts

SIZES: dict[str, Callable[[list[int]], Any]] = {
    "mean": np.mean,
    "median": np.median,
    "min": np.min,
    "max": np.max,
}
"""The choices of K, a generalized median's number of nodes, from those of the members."""

SET_SAMPLE = 300  # a set median takes time in the square of this
SEED_SAMPLE = 5000
ROUNDS = 30
SETTLED = 0.01  # spreads that a centre may still move
CHUNK = 2048  # points whose memberships fit in the cache
EXACTNESS = np.array([3, 3, 1, 1, 1], np.float32)
"""Within one group, regions keep their places better than between groups."""


def median(layouts: Sequence[Layout], kind: str) -> Layout:
    """The `set` median, or the generalized one with a choice of K from `SIZES`."""
    return set_median(layouts) if kind == "set" else generalized_median(layouts, kind)


def set_median(layouts: Sequence[Layout]) -> Layout:
    """The member with the least sum of distances to the others. A large set is sampled evenly."""
    sample = list(layouts[:: -(-len(layouts) // SET_SAMPLE)])
    return sample[int(similarity_matrix(sample).sum(axis=1).argmax())]


def generalized_median(layouts: Sequence[Layout], size: str = "mean") -> Layout:
    """Embed every region as a point, find K clusters by fuzzy c-means, and make each cluster a node.

    A node's weight is its cluster's number of points for each member. There are fewer than K nodes if there
    are fewer distinct regions.
    """
    regions = Layouts.of(layouts).regions
    if not len(regions):
        return regions
    count = max(1, round(SIZES[size]([len(layout) for layout in layouts])))
    points = regions[:, :WEIGHT] * EXACTNESS / SPREADS
    origin = points.mean(axis=0)
    points -= origin
    centres = _c_means(points, _seeds(points, count))
    nodes, sizes = np.zeros((len(centres), COLUMNS), np.float32), np.zeros(len(centres))
    for start in range(0, len(points), CHUNK):
        nearest = _squared_distances(points[start : start + CHUNK], centres).argmin(axis=0)
        members = (nearest == np.arange(len(centres))[:, None]).astype(np.float32)
        nodes += members @ regions[start : start + CHUNK]
        sizes += members.sum(axis=1)
    nodes /= np.maximum(sizes, 1)[:, None]  # which leaves a texture short where the members' differ
    nodes[:, :WEIGHT], nodes[:, WEIGHT] = (centres + origin) * SPREADS / EXACTNESS, sizes / len(layouts)
    return nodes[sizes > 0]


def _seeds(points: Floats, count: int) -> Floats:
    """Greedy k-means++: each next seed is the best of a few that are drawn far from the earlier ones."""
    random = np.random.default_rng(0)
    sample = random.permutation(points)[:SEED_SAMPLE]
    seeds, apart = [sample[0]], _squared_distances(sample, sample[:1])[0]
    while len(seeds) < count and apart.max() > SETTLED**2:
        drawn = sample[random.choice(len(sample), 8, p=apart / apart.sum())]
        after = np.minimum(apart, _squared_distances(sample, drawn))
        best = after.sum(axis=1).argmin()
        seeds.append(drawn[best])
        apart = after[best]
    return np.array(seeds)


def _c_means(points: Floats, centres: Floats) -> Floats:
    """With a fuzzifier of 1.5. At the usual 2, regions that vary pull the constant ones out of place."""
    for _ in range(ROUNDS):
        sums, totals = np.zeros(centres.shape), np.full((len(centres), 1), 1e-12)
        for start in range(0, len(points), CHUNK):
            chunk = points[start : start + CHUNK]
            membership = np.square(1 / (_squared_distances(chunk, centres) + SETTLED))
            membership /= membership.sum(axis=0)
            membership *= np.sqrt(membership)
            sums += membership @ chunk
            totals += membership.sum(axis=1, keepdims=True)
        before, centres = centres, (sums / totals).astype(np.float32)
        if np.abs(centres - before).max() < SETTLED:
            break
    return centres


def _squared_distances(points: Floats, centres: Floats) -> NDArray[np.float32]:
    """(centres, points)"""
    distances = -2 * centres @ points.T
    distances += np.square(points).sum(axis=1)
    distances += np.square(centres).sum(axis=1, keepdims=True)
    return np.abs(distances, out=distances)
