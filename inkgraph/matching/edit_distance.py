"""Graph edit distance between undirected networkx graphs: an upper bound, a lower bound and the optimum.

The distance is the least total cost of the substitutions, deletions and insertions of nodes and edges that
turn one graph into the other. `edit_distance_costs` says what each of them costs.
"""

from collections.abc import Hashable
from dataclasses import dataclass

import networkx as nx
import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import LinearConstraint, linear_sum_assignment, milp

from inkgraph.errors import InkgraphError, UsageError
from inkgraph.matching.edit_distance_costs import CostModel, Costs, Matrix, PlaneCosts, Table

__all__ = ["Costs", "Edit", "PlaneCosts", "bipartite", "exact", "hausdorff"]

Rows = NDArray[np.intp]

MAX_VARIABLES = 100_000
"""Pairs of nodes and pairs of edges in the exact solver's program: two graphs of about 200 nodes."""


@dataclass(frozen=True)
class Edit:
    """An edit path and its cost. Nodes that are not substituted are deleted or inserted."""

    distance: float
    substitutions: dict[Hashable, Hashable]


def bipartite(first: nx.Graph, second: nx.Graph, costs: CostModel) -> Edit:
    """An upper bound in cubic time: the path that an assignment of nodes with their edges implies."""
    problem = _Problem(first, second, costs)
    # An edge has two ends, so half of its saving goes to each.
    return problem.edit(*_assign(problem.nodes.savings + _star_savings(problem) / 2))


def hausdorff(first: nx.Graph, second: nx.Graph, costs: CostModel) -> float:
    """A lower bound in quadratic time: each node takes its cheapest partner, whoever else has taken it."""
    problem = _Problem(first, second, costs)
    nodes, edges, (ours, theirs) = problem.nodes, problem.edges, problem.incidence
    stars = ours @ _cheapest(edges.substitution, edges.deletion, problem.ends[1], len(second))
    stars += (theirs @ _cheapest(edges.substitution.T, edges.insertion, problem.ends[0], len(first))).T
    stars = np.maximum(stars, _surplus(ours.sum(axis=1)[:, None] - theirs.sum(axis=1), edges))
    halves = (nodes.substitution + stars / 2) / 2
    forth = np.minimum(halves.min(axis=1, initial=np.inf), nodes.deletion + ours @ edges.deletion / 2)
    back = np.minimum(halves.min(axis=0, initial=np.inf), nodes.insertion + theirs @ edges.insertion / 2)
    return float(max(forth.sum() + back.sum(), _surplus(np.array(len(first) - len(second)), nodes)))


def exact(first: nx.Graph, second: nx.Graph, costs: CostModel, time_limit: float = 60) -> Edit:
    """The cheapest path, by an integer program. Raises `InkgraphError` if the graphs are too large."""
    n, m = len(first), len(second)
    if n * m + first.number_of_edges() * second.number_of_edges() > MAX_VARIABLES:
        raise InkgraphError(f"Graphs of {n} and {m} nodes are too large to solve exactly; use `bipartite`.")
    problem = _Problem(first, second, costs)
    if not n * m:
        return problem.edit(*_assign(problem.nodes.savings))
    savings = np.concatenate([problem.nodes.savings.ravel(), problem.edges.savings.ravel()])
    solution = milp(
        -savings,
        integrality=np.arange(len(savings)) < n * m,  # whole node pairs make the edge pairs whole
        bounds=(0, 1),
        constraints=_constraints(*problem.incidence),
        options={"time_limit": time_limit, "mip_rel_gap": 0},
    )
    if not solution.success:
        raise InkgraphError(f"No edit path was proved cheapest within {time_limit:g} s; use `bipartite`.")
    return problem.edit(*np.nonzero(solution.x[: n * m].reshape(n, m) > 0.5))


class _Problem:
    """Two graphs as arrays, with what every edit costs."""

    def __init__(self, first: nx.Graph, second: nx.Graph, costs: CostModel) -> None:
        graphs = first, second
        if any(g.is_directed() or g.is_multigraph() or nx.number_of_selfloops(g) for g in graphs):
            raise UsageError("Edit distance needs undirected graphs without loops or parallel edges.")
        self.names = list(first), list(second)
        self.nodes, self.edges = costs.tables(first, second)
        self.ends = _ends(first), _ends(second)
        self.incidence = _incidence(self.ends[0], len(first)), _incidence(self.ends[1], len(second))

    def edit(self, ours: Rows, theirs: Rows) -> Edit:
        """The path that substitutes these nodes, and the edges between them where that is cheaper."""
        image = np.full(len(self.names[0]), -1)
        image[ours] = theirs
        rows = {frozenset(pair): row for row, pair in enumerate(self.ends[1].tolist())}
        targets = np.array([rows.get(frozenset(pair), -1) for pair in image[self.ends[0]].tolist()], np.intp)
        kept = np.flatnonzero(targets >= 0)
        kept = kept[self.edges.savings[kept, targets[kept]] > 0]
        distance = self.nodes.total(ours, theirs) + self.edges.total(kept, targets[kept])
        pairs = zip(ours, theirs, strict=True)
        return Edit(distance, {self.names[0][i]: self.names[1][j] for i, j in pairs})


def _ends(graph: nx.Graph) -> Rows:
    rows = {node: row for row, node in enumerate(graph)}
    return np.array([(rows[a], rows[b]) for a, b in graph.edges], np.intp).reshape(-1, 2)


def _incidence(ends: Rows, nodes: int) -> sparse.csr_array:
    entries = np.ones(ends.size), (ends.ravel(), np.arange(ends.size) // 2)
    return sparse.csr_array(entries, shape=(nodes, len(ends)))


def _assign(savings: Matrix) -> tuple[Rows, Rows]:
    """The pairs that save most together. Whatever saves nothing stays unpaired."""
    rows, columns = linear_sum_assignment(savings.clip(0), maximize=True)
    worthwhile = savings[rows, columns] > 0
    return rows[worthwhile], columns[worthwhile]


def _star_savings(problem: _Problem) -> Matrix:
    """For each pair of nodes, the most that substituting the edges of one by those of the other saves."""
    savings = problem.edges.savings.clip(0)
    if not savings.size or savings.min() == savings.max():  # unlabelled edges: only their number counts
        degrees = (np.diff(side.indptr) for side in problem.incidence)
        return np.minimum.outer(*degrees) * savings.max(initial=0)
    ours, theirs = (np.split(side.indices, side.indptr[1:-1]) for side in problem.incidence)
    blocks = ([savings[np.ix_(star, other)] for other in theirs] for star in ours)
    return np.array([[block[_assign(block)].sum() for block in row] for row in blocks])


def _cheapest(substitution: Matrix, removal: Matrix, ends: Rows, nodes: int) -> Matrix:
    """For each edge and each node of the other graph: its removal, or half a substitution at that node."""
    cheapest = np.tile(removal, (nodes, 1))
    for end in ends.T:
        np.minimum.at(cheapest, end, substitution.T / 2)
    return cheapest.T


def _surplus(excess: Matrix, table: Table) -> Matrix:
    """The least that it costs to have so many more items than the other side, or so many fewer."""
    deletion, insertion = (min(costs, default=0.0) for costs in (table.deletion, table.insertion))
    return np.maximum(excess * deletion, -excess * insertion)


def _constraints(ours: sparse.csr_array, theirs: sparse.csr_array) -> list[LinearConstraint]:
    """On the pairs of nodes and then the pairs of edges, each listed row by row."""
    (n, e), (m, f) = ours.shape, theirs.shape
    eye, kron = sparse.eye_array, sparse.kron
    once = sparse.vstack([kron(eye(n), np.ones((1, m))), kron(np.ones((1, n)), eye(m))])
    # An edge can become one of a node's edges only if one of its ends becomes that node, and vice versa.
    forth = sparse.hstack([-kron(ours.T, eye(m)), kron(eye(e), theirs)])
    back = sparse.hstack([-kron(eye(n), theirs.T), kron(ours, eye(f))])
    return [
        LinearConstraint(sparse.hstack([once, sparse.csr_array((n + m, e * f))]), ub=1),
        LinearConstraint(sparse.vstack([forth, back]), ub=0),
    ]
