"""The parts of discovery that need no database: regions, labels, subgraphs and rules."""

from collections import Counter

import networkx as nx
import numpy as np
import pytest

from inkgraph.discovery.labels import labels_of
from inkgraph.discovery.mining import closed_subgraphs
from inkgraph.discovery.regions import PAGE, Regions
from inkgraph.discovery.rules import rules_of, with_breaches
from inkgraph.graphs import Paths
from inkgraph.moments import zernike


def ring(*corners):
    return np.hstack([corners, np.roll(corners, -1, axis=0)]).astype(np.float32)


def square(x, y, side):
    return ring((x, y), (x + side, y), (x + side, y + side), (x, y + side))


def mined(graph, least=3, share=0, max_edges=9):
    """The labels, number of edges and number of occurrences of each closed subgraph."""
    graph = nx.convert_node_labels_to_integers(graph)
    labels = [label for _, label in graph.nodes(data="label", default=0)]
    found = closed_subgraphs(
        labels, [dict.fromkeys(graph[node], 0) for node in graph], least, share, max_edges
    )
    for each in found:
        assert max(Counter(node for nodes in each.occurrences for node in nodes).values()) == 1
        first, last = (graph.subgraph(nodes) for nodes in (each.occurrences[0], each.occurrences[-1]))
        assert nx.is_isomorphic(first, last, lambda a, b: a == b)
    return sorted((sorted(label for label, _ in s.code), s.edges, len(s.occurrences)) for s in found)


def labelled(graph, *labels):
    nx.set_node_attributes(graph, dict(enumerate(labels)), "label")
    return graph


def test_the_inclusion_tree_gives_the_region_around_a_box():
    rooms = [square(0, 0, 300), square(20, 20, 100), square(150, 20, 100), square(170, 40, 20)]
    regions = Regions(np.vstack(rooms))
    boxes = [
        (170, 40, 190, 60),
        (210, 45, 220, 55),
        (150, 20, 250, 120),
        (20, 20, 120, 120),
        (400, 9, 410, 19),
    ]
    found = regions.around(boxes)
    assert [regions.boxes[loop].tolist() for loop in found[:4]] == 2 * [[150, 20, 250, 120]] + 2 * [
        [0, 0, 300, 300]
    ]
    assert found[4] == PAGE


def test_shapes_are_labelled_alike_in_any_pose():
    random = np.random.default_rng(0)
    shapes = [square(0, 0, 1), ring((0, 0), (3, 0), (3, 1), (0, 1)), ring((0, 0), (2, 0), (2, 1), (1, 1))]
    posed = []
    for shape in shapes * 10:
        turn = np.linalg.qr(random.normal(size=(2, 2)))[0] * random.uniform(20, 90)
        posed.append((shape.reshape(-1, 2) @ turn + random.uniform(0, 500, 2)).reshape(-1, 4))
    labels = labels_of(zernike(Paths(np.vstack(posed), np.arange(0, 121, 4)), 6))
    assert len(set(labels[:3])) == 3
    assert labels.tolist() == labels[:3].tolist() * 10


def test_only_closed_subgraphs_are_reported():
    triangles, pairs = [labelled(nx.cycle_graph(3), 1, 2, 3)] * 4, [labelled(nx.path_graph(2), 2, 1)] * 2
    graph = nx.disjoint_union_all(triangles + pairs)
    assert mined(graph) == [([1, 2], 1, 6), ([1, 2, 3], 3, 4)]
    assert mined(graph, least=5) == [([1, 2], 1, 6)]
    assert mined(graph, max_edges=1) == [([1, 2], 1, 6), ([1, 3], 1, 4), ([2, 3], 1, 4)]
    assert mined(graph, share=0.3) == [([1, 2], 1, 6), ([1, 2, 3], 3, 4)]
    assert mined(graph, share=0.4) == []  # no label has more than 6 of the 16 nodes


def test_occurrences_share_no_node():
    assert mined(labelled(nx.star_graph(5), 1, 2, 2, 2, 2, 2), least=2) == [([2], 0, 5)]


@pytest.mark.parametrize("seed", range(5))
def test_a_planted_graph_is_found_whatever_the_order_of_its_nodes(seed):
    random = np.random.default_rng(seed)
    planted = nx.random_labeled_tree(6, seed=seed)
    planted.add_edge(0, 5)
    labels = random.integers(0, 2, 6).tolist()
    copies = nx.disjoint_union_all([labelled(planted, *labels)] * 4)
    shuffled = nx.Graph()
    shuffled.add_nodes_from((node, copies.nodes[node]) for node in random.permutation(24).tolist())
    shuffled.add_edges_from(copies.edges)
    assert (sorted(labels), len(planted.edges), 4) in mined(shuffled)


def test_the_rules_of_the_papers_example():
    """Section 4.1 of Barbu et al., which cuts its figures after two digits."""
    counts = {
        (0, 1): 8,
        (0, 1, 3): 1,
        (0, 1, 2, 3): 14,
        (0, 2, 3): 1,
        (0, 2): 2,
        (1, 2): 3,
        (1, 3): 2,
        (3,): 4,
    }
    transactions = [frozenset(symbols) for symbols, count in counts.items() for _ in range(count)]
    names = {number: f"S{number}" for number in range(4)}
    rules = {r.implication.text(names): (r.support, r.confidence) for r in rules_of(transactions, 0.5, 0.8)}
    assert rules["S0 => S1"] == pytest.approx((26 / 35, 23 / 26))  # 0.74, 0.88
    assert rules["S2 => S0"] == pytest.approx((20 / 35, 17 / 20))  # 0.57, 0.85
    assert rules["S3 => (S2 => S0)"] == pytest.approx((22 / 35, 1))  # 0.62, 1.0
    assert "S0 => S2" not in rules


def test_a_page_that_breaks_a_strong_rule_is_listed():
    contents = [{1, 2}] * 11 + [{1}] + [{3}] * 5
    pages = [(("a.pdf", number), frozenset(symbols)) for number, symbols in enumerate(contents, 1)]
    rules = [with_breaches(rule, pages) for rule in rules_of([symbols for _, symbols in pages], 0.1, 0.8)]
    broken = {rule.implication.text({1: "a", 2: "b", 3: "c"}): rule.broken_on for rule in rules}
    assert (broken["a => b"], broken["b => a"]) == ((("a.pdf", 12),), ())
