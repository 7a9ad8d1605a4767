"""Find a pattern graph in a target graph, both of them attributed networkx graphs.

    found = product_graph(pattern, target, tolerance=5)
    found.nodes  # {pattern node: target node}

Two nodes, or two edges, are as far apart as their attributes. Numbers and sequences of numbers are compared
by Euclidean distance and anything else must be equal. Only attributes that the pattern has are read, and
pairs further apart than `tolerance` cannot match, which is what keeps a large problem small.
"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import networkx
import numpy as np

from inkgraph.errors import UsageError
from inkgraph.matching.methods.drawings import Reals
from inkgraph.matching.methods.ilp import embed
from inkgraph.matching.methods.product import (
    Edges,
    Matching,
    Product,
    backtrackless_walks,
    product_of,
    random_walks,
)
from inkgraph.matching.methods.product_graph import select

SECONDS = 60.0
UNLIKE = 1e30  # sets unequal categories further apart than any tolerance

Attributes = Sequence[Mapping[str, Any]]


@dataclass(frozen=True)
class Subgraph:
    """The image of each matched node and edge of the pattern."""

    nodes: dict[Hashable, Hashable]
    edges: dict[tuple[Hashable, Hashable], tuple[Hashable, Hashable]]
    cost: float  # the sum of the distances between them
    complete: bool  # false if the solver ran out of time, so that there may be a better match


def product_graph(
    pattern: networkx.Graph,
    target: networkx.Graph,
    *,
    tolerance: float = np.inf,
    walks: Literal["backtrackless", "random"] = "backtrackless",
    seconds: float = SECONDS,
) -> Subgraph:
    """A large and similar common subgraph, by contextual similarities and a linear program."""
    product = _product(pattern, target, tolerance)
    sums = {"backtrackless": backtrackless_walks, "random": random_walks}[walks]
    return _subgraph(pattern, target, product, select(product, seconds, sums))


def ilp(
    pattern: networkx.Graph, target: networkx.Graph, *, tolerance: float = np.inf, seconds: float = SECONDS
) -> Subgraph:
    """The cheapest mapping of all the pattern's nodes and edges. It is empty if there is none."""
    product = _product(pattern, target, tolerance)
    return _subgraph(pattern, target, product, embed(product, len(pattern), len(pattern.edges), seconds))


def _product(pattern: networkx.Graph, target: networkx.Graph, tolerance: float) -> Product:
    if pattern.is_multigraph() or target.is_multigraph() or pattern.is_directed() != target.is_directed():
        raise UsageError("The graphs must be both directed or both undirected, and neither a multigraph.")
    mine, theirs = _labels(list(pattern.nodes.values()), list(target.nodes.values()))
    distances = np.array([np.linalg.norm(theirs - row, axis=1) for row in mine]).reshape(
        len(mine), len(theirs)
    )
    edges = []
    labels = _labels(*([data for _, _, data in graph.edges(data=True)] for graph in (pattern, target)))
    for graph, own in zip((pattern, target), labels, strict=True):
        number = {node: row for row, node in enumerate(graph)}
        edges.append(
            Edges(np.array([(number[u], number[v]) for u, v in graph.edges], np.intp).reshape(-1, 2), own)
        )
    limit = min(tolerance, UNLIKE / 2)
    return product_of(distances, edges[0], edges[1], (limit, limit), pattern.is_directed())


def _labels(mine: Attributes, theirs: Attributes) -> tuple[Reals, Reals]:
    """The attributes as rows of numbers."""
    both = [*mine, *theirs]
    columns = [np.zeros((len(both), 0))]
    for name in dict.fromkeys(name for attributes in mine for name in attributes):
        if not all(name in attributes for attributes in both):
            raise UsageError(f"Some nodes or edges lack the pattern's attribute {name!r}.")
        values = np.array([attributes[name] for attributes in both])
        if values.dtype.kind not in "iuf":
            codes: dict[Hashable, int] = {}
            values = UNLIKE * np.array([codes.setdefault(each[name], len(codes)) for each in both])
        columns.append(values.reshape(len(both), -1))
    rows = np.hstack(columns)
    return rows[: len(mine)], rows[len(mine) :]


def _subgraph(pattern: networkx.Graph, target: networkx.Graph, product: Product, found: Matching) -> Subgraph:
    mine, theirs, edges = list(pattern), list(target), list(pattern.edges)
    nodes = {mine[a]: theirs[b] for a, b in product.nodes[found.nodes].tolist()}
    kept = (edges[row] for row in product.pairs[found.edges, 0])
    cost = product.node_distance[found.nodes].sum() + product.edge_distance[found.edges].sum()
    return Subgraph(nodes, {(u, v): (nodes[u], nodes[v]) for u, v in kept}, float(cost), found.complete)
