"""How unlike two words are: a Hausdorff edit distance between their graphs, after one is bent to the other.

Substituting a node costs the squared distances between the contexts and between the places, and the edges
that one has more than the other. A first round, which cares little for places, shows how the letters have
shifted. The second round undoes that shift and is strict, so that it rewards letters in the right order.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from inkgraph.graphs import Floats
from inkgraph.jit import jit
from inkgraph.words.description import Description

LOOSE, STRICT = (0.7, 0.05), (10.0, 0.3)  # the weights of dx^2 and dy^2 in each round
DELETION = 1.0  # of a node, as its insertion
EDGE = 0.005
ASPECT = 0.02  # the weight of the squared logarithm of the ratio of the words' aspects
WORSE_SIDE = 0.3  # extra weight for the graph that is explained less well

KNOTS, SPACING, SUPPLENESS = 24, 0.2, 0.4  # of the bend, along x
TRUST = 8.0  # how fast a pair's say in the bend falls with its cost
BLEND = np.exp(-0.5 * ((np.arange(KNOTS) - np.arange(KNOTS)[:, None]) * SPACING / SUPPLENESS) ** 2)


def distances(word: Description, others: Sequence[Description]) -> NDArray[np.float64]:
    """The mean over both kinds of graph: 0 for the same ink, and about `DELETION` at most."""
    found = np.zeros(len(others))
    for row, other in enumerate(others):
        for ours, theirs in zip(word.graphs, other.graphs, strict=True):
            found[row] += _distance(ours.nodes, theirs.nodes, ours.contexts @ theirs.contexts.T)
    return found / len(word.graphs) + ASPECT * np.log([other.aspect / word.aspect for other in others]) ** 2


@jit
def _distance(ours: Floats, theirs: Floats, likeness: Floats) -> float:
    costs = _substitutions(ours, theirs, likeness, LOOSE)
    costs = _substitutions(_bent(ours, theirs, costs), theirs, likeness, STRICT)
    forth, back = _cheapest(costs), _cheapest(costs.T)
    ahead, behind = _mean(forth[0], ours[:, 2]), _mean(back[0], theirs[:, 2])
    return (1 - WORSE_SIDE) * (ahead + behind) / 2 + WORSE_SIDE * max(ahead, behind)


@jit
def _substitutions(ours: Floats, theirs: Floats, likeness: Floats, weights: tuple[float, float]) -> Floats:
    costs = np.empty_like(likeness)
    for i in range(len(ours)):
        for j in range(len(theirs)):
            place = (
                weights[0] * (ours[i, 0] - theirs[j, 0]) ** 2 + weights[1] * (ours[i, 1] - theirs[j, 1]) ** 2
            )
            costs[i, j] = 2 - 2 * likeness[i, j] + place + EDGE * abs(ours[i, 3] - theirs[j, 3])
    return costs


@jit
def _cheapest(costs: Floats) -> tuple[Floats, NDArray[np.int64]]:
    """What each row's cheapest edit costs, and the column that it takes unless that is a deletion."""
    least, partner = np.full(len(costs), DELETION, np.float32), np.zeros(len(costs), np.int64)
    for i in range(len(costs)):
        for j in range(costs.shape[1]):
            if costs[i, j] < least[i]:
                least[i], partner[i] = costs[i, j], j
    return least, partner


@jit
def _mean(costs: Floats, weights: Floats) -> float:
    total = weight = 0.0
    for i in range(len(costs)):
        total, weight = total + weights[i] * max(costs[i], 0), weight + weights[i]
    return total / weight


@jit
def _bent(ours: Floats, theirs: Floats, costs: Floats) -> Floats:
    """Our nodes, each moved by the mean shift of the cheap substitutions around it."""
    (forth, heads), (back, tails) = _cheapest(costs), _cheapest(costs.T)
    sums = np.zeros((KNOTS, 3))  # the shifts in x and y, and their weight
    for pair in range(len(ours) + len(theirs)):
        j = pair - len(ours)
        i, j, cost = (pair, heads[pair], forth[pair]) if j < 0 else (tails[j], j, back[j])
        nearest, trust = round(_knot(ours[i, 0])), np.exp(-TRUST * cost)
        for knot in range(KNOTS):
            say = trust * BLEND[nearest, knot]
            sums[knot, 0] += say * (theirs[j, 0] - ours[i, 0])
            sums[knot, 1] += say * (theirs[j, 1] - ours[i, 1])
            sums[knot, 2] += say
    moved = ours.copy()
    for i in range(len(ours)):
        place = _knot(ours[i, 0])
        left, part = int(place), place % 1
        weight = (1 - part) * sums[left, 2] + part * sums[left + 1, 2] + 1e-3
        for axis in range(2):
            moved[i, axis] += ((1 - part) * sums[left, axis] + part * sums[left + 1, axis]) / weight
    return moved


@jit
def _knot(x: float) -> float:
    return min(max(x / SPACING + (KNOTS - 1) / 2, 0.0), KNOTS - 1.001)
