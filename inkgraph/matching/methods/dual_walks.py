"""Walks in the product of two dual graphs.

After Dutta, Lladós, Bunke and Pal, "A product graph based method for dual subgraph matching applied to
symbol spotting" (2013). A line may match several, as in the paper.
"""

import numpy as np

from inkgraph.ingest.vectorise import components
from inkgraph.matching.methods.duals import Duals
from inkgraph.matching.methods.product import short_walks
from inkgraph.matching.methods.windows import Verdict, Window, score_of

LONGEST = 6
DISCOUNT = 0.5  # the weights of all lengths of walk then sum to about 1
FIRM = 0.25  # a pair of lines with this sum of walks gets 63% of its credit
SMALLEST = 0.2  # a component must match this much of the piece of the example that it lies in


def match(window: Window) -> Verdict:
    """The occurrence is the connected components of the product, and walks weigh their nodes."""
    duals = Duals(window)
    product = duals.product
    count, mine = len(product.nodes), product.nodes[:, 0]
    walks = short_walks(count, product.edges, DISCOUNT * np.exp(-product.edge_distance), LONGEST)
    # A line that meets no other in the example can have no walk.
    is_alone = np.bincount(duals.my_edges.ends.ravel(), minlength=len(duals.my_lengths))[mine] == 0
    credit = np.where(is_alone, 1, 1 - np.exp(-walks / FIRM))
    nodes = np.flatnonzero((credit > 0) & _in_large_component(duals))
    return Verdict(score_of(*duals.shares(nodes, credit[nodes])), duals.anchors(nodes), duals.pairs(nodes))


def _in_large_component(duals: Duals) -> np.ndarray:
    product, mine = duals.product, duals.product.nodes[:, 0]
    component = components(len(mine), product.edges.astype(np.int32))
    piece = components(len(duals.my_lengths), duals.my_edges.ends.astype(np.int32))
    matched = np.bincount(component, duals.my_lengths[mine] * np.exp(-product.node_distance))
    return matched[component] >= SMALLEST * np.bincount(piece, duals.my_lengths)[piece[mine]]
