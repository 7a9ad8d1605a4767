"""How unlike two words are: a Hausdorff edit distance between their graphs, after one is bent to the other.

Substituting a node costs the squared distances between the contexts and between the places, and the edges
that one has more than the other. A first round, which cares little for places, shows how the letters have
shifted. The second round undoes that shift and is strict, so that it rewards letters in the right order.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from inkgraph.graphs import Floats, Indices
from inkgraph.jit import jit
from inkgraph.words.description import CONTEXT, DEGREE, SCALE, WEIGHT, Contexts, Description, X, Y

LOOSE, STRICT = (0.7, 0.05), (7.0, 0.2)  # the weights of dx^2 and dy^2 in each round
DELETION = 1.2  # of a node, as its insertion
EDGE = 0.005
REACH = 0.9  # nodes that are farther apart in x are not compared
ASPECT = 0.01  # the weight of the squared logarithm of the ratio of the words' aspects
WORSE_SIDE = 0.6  # extra weight for the graph that is explained less well

KNOTS, SPACING, SUPPLENESS = 24, 0.2, 0.6  # of the bend, along x
TRUST = 8.0  # how fast a pair's say in the bend falls with its cost
BLEND = np.exp(-0.5 * ((np.arange(KNOTS) - np.arange(KNOTS)[:, None]) * SPACING / SUPPLENESS) ** 2)


Edits = tuple[Floats, Indices]
"""What each node's cheapest edit costs, and the node that it becomes unless that edit is a deletion."""


def distances(word: Description, others: Sequence[Description]) -> NDArray[np.float64]:
    """The mean over both kinds of graph: 0 for the same ink, and about `DELETION` at most."""
    found = np.zeros(len(others))
    for row, other in enumerate(others):
        for ours, theirs in zip(word.graphs, other.graphs, strict=True):
            found[row] += _distance(ours.nodes, theirs.nodes, ours.contexts, theirs.contexts)
    return found / len(word.graphs) + ASPECT * np.log([other.aspect / word.aspect for other in others]) ** 2


@jit
def _distance(ours: Floats, theirs: Floats, our_contexts: Contexts, their_contexts: Contexts) -> float:
    labels = _label_costs(ours, theirs, our_contexts, their_contexts)
    forth, back = _cheapest(ours, theirs, labels, LOOSE)
    forth, back = _cheapest(_bent(ours, theirs, forth, back), theirs, labels, STRICT)
    ahead, behind = _mean(forth[0], ours[:, WEIGHT]), _mean(back[0], theirs[:, WEIGHT])
    return (1 - WORSE_SIDE) * (ahead + behind) / 2 + WORSE_SIDE * max(ahead, behind)


@jit
def _label_costs(ours: Floats, theirs: Floats, our_contexts: Contexts, their_contexts: Contexts) -> Floats:
    """The part of each substitution that does not depend on where the nodes are."""
    costs = np.full((len(ours), len(theirs)), DELETION, np.float32)
    for i in range(len(ours)):
        for j in range(len(theirs)):
            if abs(ours[i, X] - theirs[j, X]) < REACH:
                product = np.int32(0)
                for k in range(CONTEXT):  # kept to 32 bits, so that it is vectorised
                    product = np.int32(
                        product + np.int32(our_contexts[i, k]) * np.int32(their_contexts[j, k])
                    )
                cosine = product * ours[i, SCALE] * theirs[j, SCALE]
                costs[i, j] = 2 - 2 * cosine + EDGE * abs(ours[i, DEGREE] - theirs[j, DEGREE])
    return costs


@jit
def _cheapest(
    ours: Floats, theirs: Floats, labels: Floats, weights: tuple[float, float]
) -> tuple[Edits, Edits]:
    forth, heads = np.full(len(ours), DELETION, np.float32), np.zeros(len(ours), np.int32)
    back, tails = np.full(len(theirs), DELETION, np.float32), np.zeros(len(theirs), np.int32)
    for i in range(len(ours)):
        for j in range(len(theirs)):
            dx, dy = ours[i, X] - theirs[j, X], ours[i, Y] - theirs[j, Y]
            cost = labels[i, j] + weights[0] * dx * dx + weights[1] * dy * dy
            if cost < forth[i]:
                forth[i], heads[i] = cost, j
            if cost < back[j]:
                back[j], tails[j] = cost, i
    return (forth, heads), (back, tails)


@jit
def _mean(costs: Floats, weights: Floats) -> float:
    total = weight = 0.0
    for i in range(len(costs)):
        total, weight = total + weights[i] * max(costs[i], 0), weight + weights[i]
    return total / weight


@jit
def _bent(ours: Floats, theirs: Floats, ahead: Edits, behind: Edits) -> Floats:
    """Our nodes, each moved by the mean shift of the cheap substitutions around it."""
    (forth, heads), (back, tails) = ahead, behind
    sums = np.zeros((KNOTS, 3))  # the shifts in x and y, and their weight
    for pair in range(len(ours) + len(theirs)):
        j = pair - len(ours)
        i, j, cost = (pair, heads[pair], forth[pair]) if j < 0 else (tails[j], j, back[j])
        nearest, trust = round(_knot(ours[i, X])), np.exp(-TRUST * cost)
        for knot in range(KNOTS):
            say = trust * BLEND[nearest, knot]
            sums[knot, 0] += say * (theirs[j, X] - ours[i, X])
            sums[knot, 1] += say * (theirs[j, Y] - ours[i, Y])
            sums[knot, 2] += say
    moved = ours.copy()
    for i in range(len(ours)):
        place = _knot(ours[i, X])
        left, part = int(place), place % 1
        weight = (1 - part) * sums[left, 2] + part * sums[left + 1, 2] + 1e-3
        for axis in range(2):
            moved[i, axis] += ((1 - part) * sums[left, axis] + part * sums[left + 1, axis]) / weight
    return moved


@jit
def _knot(x: float) -> float:
    return min(max(x / SPACING + (KNOTS - 1) / 2, 0.0), KNOTS - 1.001)
