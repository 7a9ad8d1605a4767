"""One graph that stands for many: the best of them, or a new one made from all their regions."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkgraph.graphs import Floats, Indices
from inkgraph.jit import jit
from inkgraph.layout.distance import SPREADS, similarity_matrix
from inkgraph.layout.graph import WEIGHT, Layout, Layouts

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
    centres, nearest = _c_means(points, _seeds(points, count))
    sizes = np.bincount(nearest, minlength=len(centres))
    sums = np.column_stack([np.bincount(nearest, column, len(centres)) for column in regions.T])
    nodes = sums / np.maximum(sizes, 1)[:, None]  # which leaves a texture short where the members' differ
    nodes[:, :WEIGHT], nodes[:, WEIGHT] = centres * SPREADS / EXACTNESS, sizes / len(layouts)
    return nodes[sizes > 0].astype(np.float32)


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


def _squared_distances(points: Floats, centres: Floats) -> Floats:
    """(centres, points)"""
    return np.square(points.T.copy() - centres[:, :, None]).sum(axis=1)


def _c_means(points: Floats, centres: Floats) -> tuple[Floats, Indices]:
    """The centres, and the one of which each point is most a member."""
    nearest = np.empty(len(points), np.int32)
    for _ in range(ROUNDS):
        sums, totals = np.zeros(centres.T.shape), np.full(len(centres), 1e-12)
        _weigh(points, centres.T.copy(), sums, totals, nearest)
        before, centres = centres, (sums / totals).T.astype(np.float32)
        if np.abs(centres - before).max() < SETTLED:
            break
    return centres, nearest


@jit
def _weigh(
    points: Floats, centres: Floats, sums: NDArray[np.float64], totals: NDArray[np.float64], nearest: Indices
) -> None:
    """Add each point to each centre's sum by its membership. Centres and sums have a row for each axis.

    The fuzzifier is 1.5. At the usual 2, regions that vary pull the constant ones out of place.
    """
    share = np.empty(len(totals), np.float32)
    for p in range(len(points)):
        whole, best = np.float32(0), 0
        for c in range(len(share)):
            apart = np.float32(SETTLED)
            for axis in range(WEIGHT):
                apart += (points[p, axis] - centres[axis, c]) ** 2
            share[c] = 1 / (apart * apart)
            whole += share[c]
        for c in range(len(share)):
            best = c if share[c] > share[best] else best
        nearest[p] = best
        for c in range(len(share)):
            share[c] = share[c] / whole * np.sqrt(share[c] / whole)
            totals[c] += share[c]
        for axis in range(WEIGHT):
            for c in range(len(share)):
                sums[axis, c] += share[c] * points[p, axis]
