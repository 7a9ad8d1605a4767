"""Substitution-tolerant subgraph isomorphism as an integer program (Le Bodic and others; thesis, 8.2)."""

import numpy as np

from inkgraph.matching.methods.drawings import Reals, Rows
from inkgraph.matching.methods.duals import EDGE_TOLERANCE, Duals
from inkgraph.matching.methods.product import Matching, Product
from inkgraph.matching.methods.programs import Program
from inkgraph.matching.methods.windows import Verdict, Window, score_of

SECONDS = 2.0  # for one candidate region
STRUCTURE = 0.12  # what all the example's edges are worth, when all its nodes are worth 1


def match(window: Window) -> Verdict:
    """The cheapest mapping of the example's dual graph. What it leaves out costs all that it is worth."""
    duals = Duals(window)
    product, shorter = duals.product, duals.my_lengths[duals.my_edges.ends].min(axis=1)
    worth = STRUCTURE * shorter / shorter.sum()
    edge_gains = worth[product.pairs[:, 0]] * (1 - (product.edge_distance / EDGE_TOLERANCE) ** 2)
    nodes, edges, complete = _solve(product, duals.gains, edge_gains, SECONDS, exactly=False)
    found, extra = duals.shares(nodes)
    score = score_of((found + edge_gains[edges].sum()) / (1 + worth.sum()), extra)
    return Verdict(score, duals.anchors(nodes), duals.pairs(nodes), complete)


def embed(product: Product, nodes: int, edges: int, seconds: float) -> Matching:
    """Map all the `nodes` and `edges` of the pattern at the least cost of substitution, or else nothing."""
    if len(np.unique(product.nodes[:, 0])) < nodes or len(np.unique(product.pairs[:, 0])) < edges:
        return Matching(np.zeros(0, np.intp), np.zeros(0, np.intp), True)
    return _solve(product, -product.node_distance, -product.edge_distance, seconds, exactly=True)


def _solve(product: Product, node_gains: Reals, edge_gains: Reals, seconds: float, exactly: bool) -> Matching:
    count = len(product.nodes)
    x, y = np.arange(count), count + np.arange(len(product.edges))
    program = Program(np.concatenate([node_gains, edge_gains]))
    program.once(product.nodes[:, 0], x, exactly)
    program.once(product.nodes[:, 1], x)
    if exactly:
        program.once(product.pairs[:, 0], y, exactly)
    # An edge is mapped only between the images of its ends.
    for ends in product.edges.T:
        program.within(product.pairs[:, 0] * count + ends, y, ends, np.ones(len(y)))
    values, complete = program.whole(seconds)
    chosen: Rows = np.zeros(0, np.intp) if values is None else np.flatnonzero(values > 0.5)
    return Matching(chosen[chosen < count], chosen[chosen >= count] - count, complete)
