"""Chapter 5 of the thesis: walks give each pair of nodes a context, and a linear program selects pairs."""

from collections.abc import Callable

import numpy as np

from inkgraph.matching.methods.drawings import Reals, Rows
from inkgraph.matching.methods.duals import Duals
from inkgraph.matching.methods.product import Matching, Product, backtrackless_walks, spread
from inkgraph.matching.methods.programs import Program
from inkgraph.matching.methods.windows import Verdict, Window, score_of

Walks = Callable[[int, Rows, Reals], Reals]

SECONDS = 2.0  # for one candidate region
DISCOUNT = 0.8  # over the largest weighted degree. The sums over walks converge below 1.
STRUCTURE = 0.2  # the part of the score that rests on the edges selected


def match(window: Window) -> Verdict:
    """The greatest common subgraph of the two dual graphs."""
    duals = Duals(window)
    nodes, edges, complete = select(duals.product, SECONDS)
    worth = duals.my_lengths[duals.my_edges.ends].min(axis=1)
    kept = worth[duals.product.pairs[edges, 0]].sum() / worth.sum() if len(worth) else 1.0
    score = score_of(*duals.shares(nodes)) * kept**STRUCTURE
    return Verdict(score, duals.anchors(nodes), duals.pairs(nodes), complete)


def select(product: Product, seconds: float, walks: Walks = backtrackless_walks) -> Matching:
    """The nodes and edges of the product with the most contextual similarity (5.2.3, with L = 1)."""
    count, (tail, head) = len(product.nodes), product.edges.T
    similarity = np.exp(-product.node_distance)
    weights = similarity[tail] * np.exp(-product.edge_distance) * similarity[head]
    degree = spread(np.ones(count), product.edges, weights)
    context = similarity * walks(count, product.edges, weights * DISCOUNT / degree.max(initial=1))
    # The thesis divides an edge's gain by the degrees of its ends, which favours stray edges.
    gains = np.concatenate([context, weights * (context[tail] + context[head])])
    program = Program(gains)
    x, y = np.arange(count), count + np.arange(len(tail))
    for side, ends in enumerate((tail, head)):
        program.once(product.nodes[:, side], x)
        program.once(product.pairs[:, side], y)
        program.within(ends, y, ends, product.degrees[ends, side].astype(float))
    values, complete = program.relaxed(seconds)
    earned = gains * (0 if values is None else values)
    nodes = _one_to_one(product.nodes, earned[:count] + spread(np.ones(count), product.edges, earned[count:]))
    is_chosen = np.bincount(nodes, minlength=count) > 0
    return Matching(nodes, np.flatnonzero(is_chosen[tail] & is_chosen[head]), complete)


def _one_to_one(pairs: Rows, earned: Reals) -> Rows:
    """Round a solution: take the pairs that earn most with their edges, while both their nodes are free."""
    order = np.argsort(-earned, kind="stable")[: np.count_nonzero(earned > 0)]
    chosen, mine, theirs = [], set(), set()
    for row, (a, b) in zip(order.tolist(), pairs[order].tolist(), strict=True):
        if a not in mine and b not in theirs:
            chosen.append(row)
            mine.add(a)
            theirs.add(b)
    return np.array(chosen, np.intp)
