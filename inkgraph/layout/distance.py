"""How alike two layouts are. The graph distance is 1 minus this similarity.

Every measurement is taken as a bell-shaped fuzzy number, and two agree as far as they overlap. Regions are
paired greedily by the agreement of their type, size, position and texture. The *node term* sums that
agreement. The *edge term* counts it only as far as the distances and directions between the pairs agree too.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from inkgraph.errors import UsageError
from inkgraph.graphs import Floats
from inkgraph.jit import jit
from inkgraph.layout.graph import COLUMNS, TEXTURE, WEIGHT, Layout, Layouts, X, Y

SPREADS = np.array([0.12, 0.12, 0.18, 0.3, 0.7], np.float32)
"""The width of the fuzzy numbers of x, y, log width, log height and type."""

SKETCHED = np.array([0.7, 0.7, 2.0, 1.5, 1.0], np.float32)
"""A hand draws sizes less exactly than a press prints them, and a sketch has little but position to go by."""

UNRELATED = 12.0  # the sum of squared differences, in spreads, past which regions are not paired
UNLIKE_TEXTURE = 0.08  # the agreement that is left to regions with the same shape and other content
EDGE_SPREAD = (0.008, 0.04)  # of the page, and of the edge's length


@dataclass(frozen=True)
class Measure:
    """The weights of the two terms, of which only the ratio matters, and the kind of query."""

    node_weight: float = 1.0
    edge_weight: float = 1.0
    partial: bool = False  # regions that the query lacks count for nothing against a page
    sketched: bool = False

    def __post_init__(self) -> None:
        if (
            min(self.node_weight, self.edge_weight) < 0
            or not 0 < self.node_weight + self.edge_weight < np.inf
        ):
            raise UsageError("The node and edge weights must be 0 or more, and one must be above 0.")


DEFAULT = Measure()


def similarities(query: Layout, others: Layouts, measure: Measure = DEFAULT) -> NDArray[np.float64]:
    """0 to 1 for each of the others: 1 for the same graph, and 0 where no regions can be paired."""
    spreads = SPREADS * SKETCHED if measure.sketched else SPREADS
    terms = np.zeros((len(others.starts) - 1, 3))
    _compare(np.ascontiguousarray(query), others.regions, others.starts, 1 / spreads, terms)
    nodes, edges, theirs = terms.T
    ours = query[:, WEIGHT].sum()
    whole = (ours if measure.partial else np.sqrt(ours * theirs)) * (
        measure.node_weight + measure.edge_weight
    )
    return np.minimum(
        (measure.node_weight * nodes + measure.edge_weight * edges) / np.maximum(whole, 1e-9), 1
    )


def similarity_matrix(layouts: list[Layout]) -> NDArray[np.float64]:
    """(n, n) the similarity of every two."""
    packed, upper = Layouts.of(layouts), np.zeros((len(layouts), len(layouts)))
    for row, layout in enumerate(layouts):
        upper[row, row + 1 :] = similarities(layout, Layouts(packed.regions, packed.starts[row + 1 :]))
    return upper + upper.T + np.eye(len(layouts))


@jit
def _compare(
    query: Layout, regions: Floats, starts: NDArray[np.int64], scales: Floats, terms: NDArray[np.float64]
) -> None:
    """Fill in each other layout's node term, edge term and total weight."""
    most = 0
    for other in range(len(terms)):
        most = max(most, starts[other + 1] - starts[other])
    agreement = np.empty((len(query), most), np.float32)
    partner, mass = np.empty(len(query), np.int64), np.empty(len(query), np.float32)
    for other in range(len(terms)):
        page = regions[starts[other] : starts[other + 1]]
        for b in range(len(page)):
            terms[other, 2] += page[b, WEIGHT]
            for a in range(len(query)):
                agreement[a, b] = _agreement(query, a, page, b, scales)
        _pair(agreement, len(page), partner, mass)
        for a in range(len(query)):
            terms[other, 0] += mass[a]
        terms[other, 1] = _edge_term(query, page, partner, mass)


@jit
def _agreement(query: Layout, a: int, page: Layout, b: int, scales: Floats) -> float:
    apart = np.float32(0)
    for column in range(WEIGHT):
        apart += ((query[a, column] - page[b, column]) * scales[column]) ** 2
    if apart > UNRELATED:
        return 0.0
    cosine, ours, theirs = np.float32(0), np.float32(0), np.float32(0)
    for column in range(TEXTURE, COLUMNS):
        cosine += query[a, column] * page[b, column]
        ours += query[a, column] ** 2
        theirs += page[b, column] ** 2
    texture = UNLIKE_TEXTURE + (1 - UNLIKE_TEXTURE) * (cosine > 0) * cosine**3 if ours * theirs > 0 else 1.0
    return np.exp(-apart / 2) * texture * np.sqrt(query[a, WEIGHT] * page[b, WEIGHT])


@jit
def _pair(agreement: Floats, columns: int, partner: NDArray[np.int64], mass: Floats) -> None:
    """The greedy matching, found as rows and columns that are each other's best. Uses up `agreement`."""
    rows = len(partner)
    for a in range(rows):
        partner[a], mass[a] = -1, 0
    for first in range(rows):
        a = first
        while partner[first] < 0:
            b, best = -1, 0.0
            for column in range(columns):
                if agreement[a, column] > best:
                    b, best = column, agreement[a, column]
            if b < 0:
                break
            rival = a
            for row in range(rows):
                if agreement[row, b] > agreement[rival, b] and partner[row] < 0:
                    rival = row
            if rival == a:
                partner[a], mass[a], rival = b, best, first
                for row in range(rows):
                    agreement[row, b] = 0
            a = rival


@jit
def _edge_term(query: Layout, page: Layout, partner: NDArray[np.int64], mass: Floats) -> float:
    """Equal to the node term if every edge agrees. Differences along an edge and across it count alike."""
    total = 0.0
    for a in range(len(query)):
        total += mass[a] ** 2
        for b in range(a if partner[a] >= 0 else 0):
            if partner[b] >= 0:
                dx, dy = query[a, X] - query[b, X], query[a, Y] - query[b, Y]
                ex, ey = page[partner[a], X] - page[partner[b], X], page[partner[a], Y] - page[partner[b], Y]
                spread = (
                    EDGE_SPREAD[0] ** 2 + EDGE_SPREAD[1] ** 2 * (dx * dx + dy * dy + ex * ex + ey * ey) / 2
                )
                total += 2 * mass[a] * mass[b] * spread / (spread + (dx - ex) ** 2 + (dy - ey) ** 2)
    return np.sqrt(total)
