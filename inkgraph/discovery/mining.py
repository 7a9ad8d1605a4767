"""Closed frequent subgraphs whose occurrences share no node, level by level (Barbu et al. 2005).

Subgraphs are connected and induced. Each level adds a node to the occurrences of the level before.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

Occurrence = tuple[int, ...]
"""Nodes of the graph, in the order of the subgraph's rows."""

Row = tuple[int, tuple[tuple[int, int], ...]]
"""A node's label, and the position and edge label of each earlier node that it is joined to."""

Code = tuple[Row, ...]
Neighbours = Sequence[Mapping[int, int]]
"""For each node, the label of the edge to each of its neighbours."""

LEVEL = 6000  # occurrences that one level keeps, shared out so that a few patterns cannot take them all
MOST_OCCURRENCES = 150  # of one subgraph that are extended
TIES = 60  # orders of equal rows that are followed up: nearly all are automorphisms


@dataclass(frozen=True)
class Subgraph:
    code: Code
    occurrences: tuple[Occurrence, ...]

    @property
    def edges(self) -> int:
        return _edges(self.code)


def closed_subgraphs(
    labels: Sequence[int], neighbours: Neighbours, least: int, share: float, max_edges: int
) -> list[Subgraph]:
    """The frequent subgraphs that no larger one matches in number of occurrences.

    A subgraph is frequent if it occurs `least` times, and `share` of the times that could fit the graph.
    """
    nodes, edges = len(labels), sum(map(len, neighbours)) / 2

    def frequent(found: Mapping[Code, Sequence[Occurrence]]) -> list[Subgraph]:
        level = []
        for code, occurrences in found.items():
            room = min(nodes / len(code), edges / _edges(code) if len(code) > 1 else nodes)
            if len(apart := _disjoint(occurrences)) >= max(least, share * room):
                level.append(Subgraph(code, apart))
        return _within_budget(level)

    singles: dict[Code, list[Occurrence]] = defaultdict(list)
    for node, label in enumerate(labels):
        singles[((label, ()),)].append((node,))
    closed, level = [], frequent(singles)
    while level:
        found, parents = _extended(level, labels, neighbours, max_edges)
        larger = frequent(found)
        matched = {(code, len(child.occurrences)) for child in larger for code in parents[child.code]}
        closed += [each for each in level if (each.code, len(each.occurrences)) not in matched]
        level = larger
    return closed


def _extended(
    level: Iterable[Subgraph], labels: Sequence[int], neighbours: Neighbours, max_edges: int
) -> tuple[dict[Code, list[Occurrence]], dict[Code, set[Code]]]:
    """The occurrences of the subgraphs with one more node, and the subgraphs that each came from."""
    found: dict[Code, list[Occurrence]] = defaultdict(list)
    parents: dict[Code, set[Code]] = defaultdict(set)
    for subgraph in level:
        by_row: dict[Row, list[Occurrence]] = defaultdict(list)
        room = max_edges - subgraph.edges
        for occurrence in subgraph.occurrences[:MOST_OCCURRENCES] if room else ():
            for node, links in _fringe(occurrence, neighbours).items():
                if len(links) <= room:
                    by_row[labels[node], links].append((*occurrence, node))
        for row, occurrences in by_row.items():
            code, order = _canonical((*subgraph.code, row))
            found[code] += [tuple(map(each.__getitem__, order)) for each in occurrences]
            parents[code].add(subgraph.code)
    return found, parents


def _fringe(occurrence: Occurrence, neighbours: Neighbours) -> dict[int, tuple[tuple[int, int], ...]]:
    fringe: dict[int, tuple[tuple[int, int], ...]] = {}
    for position, member in enumerate(occurrence):
        for node, label in neighbours[member].items():
            if node not in occurrence:
                fringe[node] = (*fringe.get(node, ()), (position, label))
    return fringe


def _disjoint(occurrences: Iterable[Occurrence]) -> tuple[Occurrence, ...]:
    """Taken greedily, since the largest such set is as hard to find as a maximum clique."""
    used: set[int] = set()
    kept = []
    for occurrence in sorted(occurrences):
        if used.isdisjoint(occurrence):
            used.update(occurrence)
            kept.append(occurrence)
    return tuple(kept)


def _within_budget(level: list[Subgraph]) -> list[Subgraph]:
    kept, spent = [], 0
    for subgraph in sorted(level, key=lambda each: (-len(each.occurrences), each.code)):
        spent += min(len(subgraph.occurrences), MOST_OCCURRENCES)
        if spent > LEVEL:
            break
        kept.append(subgraph)
    return kept


def _canonical(code: Code) -> tuple[Code, tuple[int, ...]]:
    """The greatest code of the same graph, and the order of nodes that gives it."""
    joined: list[dict[int, int]] = [dict(links) for _, links in code]
    for node, (_, links) in enumerate(code):
        for earlier, label in links:
            joined[earlier][node] = label
    rows: list[Row] = []
    orders: list[tuple[int, ...]] = [()]
    for _ in code:
        options = [
            ((code[node][0], links), (*order, node))
            for order in orders
            for node, links in (_fringe(order, joined) or dict.fromkeys(range(len(code)), ())).items()
        ]
        rows.append(max(options)[0])
        orders = [order for row, order in options if row == rows[-1]][:TIES]
    return tuple(rows), orders[0]


def _edges(code: Code) -> int:
    return sum(len(links) for _, links in code)
