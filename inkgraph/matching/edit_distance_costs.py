"""What edits cost: the caller's own functions, or the costs of Stauffer, Fischer and Riesen (2016)."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import networkx as nx
import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from inkgraph.errors import UsageError

Matrix = NDArray[np.float64]
Attributes = Mapping[str, Any]
Substitution = Callable[[Attributes, Attributes], float]
Removal = Callable[[Attributes], float] | float


@dataclass(frozen=True)
class Table:
    """The cost of every edit of the nodes, or of the edges, in the order in which networkx lists them."""

    substitution: Matrix  # (n, m)
    deletion: Matrix  # (n,)
    insertion: Matrix  # (m,)

    def __post_init__(self) -> None:
        for costs in (self.substitution, self.deletion, self.insertion):
            if not (np.isfinite(costs) & (costs >= 0)).all():
                raise UsageError("Every edit cost must be finite and not negative.")

    @cached_property
    def savings(self) -> Matrix:
        """How much cheaper each substitution is than a deletion and an insertion."""
        return self.deletion[:, None] + self.insertion - self.substitution

    def total(self, ours: NDArray[np.intp], theirs: NDArray[np.intp]) -> float:
        """The cost of substituting these pairs, and of deleting and inserting all the rest."""
        rest = np.delete(self.deletion, ours).sum() + np.delete(self.insertion, theirs).sum()
        return float(self.substitution[ours, theirs].sum() + rest)


class CostModel(Protocol):
    def tables(self, first: nx.Graph, second: nx.Graph) -> tuple[Table, Table]:
        """The costs of the nodes, and those of the edges."""


@dataclass(frozen=True, kw_only=True)
class Costs:
    """Functions of the attributes of nodes and edges. A deletion or an insertion may be a plain number."""

    node_substitution: Substitution
    node_deletion: Removal
    node_insertion: Removal
    edge_substitution: Substitution = lambda a, b: 0.0
    edge_deletion: Removal
    edge_insertion: Removal

    def tables(self, first: nx.Graph, second: nx.Graph) -> tuple[Table, Table]:
        nodes = [list(graph.nodes.values()) for graph in (first, second)]
        edges = [list(graph.edges.values()) for graph in (first, second)]
        return (
            _table(nodes[0], nodes[1], self.node_substitution, self.node_deletion, self.node_insertion),
            _table(edges[0], edges[1], self.edge_substitution, self.edge_deletion, self.edge_insertion),
        )


@dataclass(frozen=True)
class PlaneCosts:
    """For nodes labelled `x` and `y`, and unlabelled edges.

    A substitution costs d = sqrt(alpha dx^2 + (1 - alpha) dy^2). With `sigmoid=(k, gamma)` it costs
    2 node / (1 + exp(gamma - k d)), which never exceeds a deletion and an insertion.
    """

    node: float  # to delete or insert one
    edge: float
    alpha: float = 0.5
    sigmoid: tuple[float, float] | None = None

    def tables(self, first: nx.Graph, second: nx.Graph) -> tuple[Table, Table]:
        ours, theirs = (
            np.reshape([(node["x"], node["y"]) for node in graph.nodes.values()], (-1, 2))
            for graph in (first, second)
        )
        distance = np.sqrt((ours[:, None] - theirs) ** 2 @ (self.alpha, 1 - self.alpha))
        if self.sigmoid:
            steepness, gamma = self.sigmoid
            distance = 2 * self.node * expit(steepness * distance - gamma)
        free = np.zeros((first.number_of_edges(), second.number_of_edges()))
        return _uniform(distance, self.node), _uniform(free, self.edge)


def _table(
    ours: Sequence[Attributes],
    theirs: Sequence[Attributes],
    substitution: Substitution,
    deletion: Removal,
    insertion: Removal,
) -> Table:
    def each(cost: Removal, items: Sequence[Attributes]) -> Matrix:
        return np.array([cost(item) if callable(cost) else cost for item in items], np.float64)

    pairs = np.array([substitution(a, b) for a in ours for b in theirs], np.float64)
    return Table(pairs.reshape(len(ours), len(theirs)), each(deletion, ours), each(insertion, theirs))


def _uniform(substitution: Matrix, removal: float) -> Table:
    return Table(substitution, *(np.full(count, removal, np.float64) for count in substitution.shape))
