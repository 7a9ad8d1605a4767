"""The product of two attributed graphs, and sums over the walks in it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inkgraph.jit import jit
from inkgraph.matching.methods.drawings import Reals, Rows

SWEEPS, PRECISION = 2000, 1e-9


class Edges(NamedTuple):
    """A graph's edges, with one row of labels for each."""

    ends: Rows  # (e, 2) tail and head
    labels: Reals  # (e, l) compared by Euclidean distance

    def both_ways(self) -> "Edges":
        """Undirected edges as arcs: edge i is then row i and row i + e."""
        return Edges(np.concatenate([self.ends, self.ends[:, ::-1]]), np.concatenate([self.labels] * 2))


class Product(NamedTuple):
    """A node pairs a pattern node with a target node. An edge pairs a pattern edge with a target edge."""

    nodes: Rows  # (p, 2) in the pattern and in the target
    node_distance: Reals
    edges: Rows  # (q, 2) tail and head, as rows of `nodes`
    pairs: Rows  # (q, 2) in the pattern's edges and in the target's
    edge_distance: Reals
    degrees: Rows  # (p, 2) the most edges that can leave each node in a matching, and that can enter it


class Matching(NamedTuple):
    """The nodes and the edges of a product that a matcher selected, as rows."""

    nodes: Rows
    edges: Rows
    complete: bool  # false if the solver ran out of time


def product_of(
    distances: Reals, pattern: Edges, target: Edges, tolerance: tuple[float, float], directed: bool = False
) -> Product:
    """Pair the nodes, whose `distances` are given, and the edges that are each within their `tolerance`."""
    arcs = target if directed else target.both_ways()
    alike = distances <= tolerance[0]
    nodes, number = np.argwhere(alike), (np.cumsum(alike) - 1).reshape(alike.shape)
    (u, v), (k, m) = pattern.ends.T, arcs.ends.T
    mine, theirs = np.nonzero(alike[u][:, k] & alike[v][:, m] & ((u == v)[:, None] == (k == m)))
    apart = np.sqrt(np.square(pattern.labels[mine] - arcs.labels[theirs]).sum(axis=1))
    mine, theirs, apart = (column[apart <= tolerance[1]] for column in (mine, theirs, apart))
    edges = np.column_stack([number[u[mine], k[theirs]], number[v[mine], m[theirs]]])
    degrees = [
        np.minimum(_degree(ours, nodes[:, 0]), _degree(others, nodes[:, 1]))
        for ours, others in ((u, k), (v, m))
    ]
    pairs = np.column_stack([mine, theirs % max(len(target.ends), 1)])
    return Product(nodes, distances[alike], edges, pairs, apart, np.column_stack(degrees))


def _degree(ends: Rows, nodes: Rows) -> Rows:
    return np.bincount(ends, minlength=nodes.max(initial=0) + 1)[nodes]


def spread(values: Reals, edges: Rows, weights: Reals) -> Reals:
    """The weighted adjacency matrix of undirected edges, times a vector."""
    carried = (weights[:, None] * values[edges[:, ::-1]]).ravel()
    return np.bincount(edges.ravel(), carried, len(values)).astype(float)


def short_walks(count: int, edges: Rows, weights: Reals, longest: int) -> Reals:
    """For each node, the sum over the walks of 1 to `longest` edges from it of their weights' product."""
    sums = np.zeros(count)
    for _ in range(longest):
        sums = spread(1 + sums, edges, weights)
    return sums


def random_walks(count: int, edges: Rows, weights: Reals) -> Reals:
    """The same over walks of every length from 0 (thesis, 5.4). Weights at a node sum to less than 1."""
    return _solve(np.ones(count), edges, weights)


def backtrackless_walks(count: int, edges: Rows, weights: Reals) -> Reals:
    """The same over the walks that never go straight back along an edge.

    Equation 5.8 of the thesis holds where all weights are equal. This form of it holds for any.
    """
    onward = weights / (1 - weights**2)
    return _solve(1 + spread(np.ones(count), edges, weights * onward), edges, onward)


@jit
def _solve(diagonal: Reals, edges: NDArray[np.intp], weights: Reals) -> Reals:
    """Solve (diagonal - adjacency) x = 1 by Jacobi's method, for which the diagonal is large enough."""
    x = np.zeros(len(diagonal))
    for _ in range(SWEEPS):
        sums, change = np.ones(len(x)), 0.0
        for e in range(len(edges)):
            sums[edges[e, 0]] += weights[e] * x[edges[e, 1]]
            sums[edges[e, 1]] += weights[e] * x[edges[e, 0]]
        for i in range(len(x)):
            change = max(change, sums[i] / diagonal[i] - x[i])
            x[i] = sums[i] / diagonal[i]
        if change < PRECISION:
            break
    return x
