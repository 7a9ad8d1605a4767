"""The walk sums, the two matchers on networkx graphs, and the small algorithms within the others."""

import itertools
import sys

import networkx as nx
import numpy as np
import pytest

from inkgraph.errors import InkgraphError
from inkgraph.matching.methods import subgraphs
from inkgraph.matching.methods.hierarchy import heaviest_clique
from inkgraph.matching.methods.product import backtrackless_walks, random_walks, short_walks
from inkgraph.matching.methods.regions import cyclic_alignment

MATCHERS = [subgraphs.product_graph, subgraphs.ilp]


def labelled(graph, rng):
    for data in [*graph.nodes.values(), *graph.edges.values()]:
        data["value"] = rng.uniform(-100, 100)
    return graph


def planted(small, large, seed, noise=0.0, directed=True):
    """A connected pattern, a random target that holds a copy of it, and where the copy is."""
    rng = np.random.default_rng(seed)
    pattern = nx.gnp_random_graph(small, 0.1, seed, directed)
    pattern.add_edges_from((node, int(rng.integers(node))) for node in range(1, small))
    labelled(pattern, rng)
    target = labelled(nx.fast_gnp_random_graph(large, 0.1, seed + 1, directed), rng)
    image = dict(enumerate(rng.permutation(large)[:small].tolist()))
    target.update(nx.relabel_nodes(pattern, image))
    for data in [*pattern.nodes.values(), *pattern.edges.values()]:
        data["value"] += rng.normal(0, noise)
    return pattern, target, image


def enumerated(graph, walk, longest, backtrack):
    """The sum over all the ways to go on with a walk of the product of their weights."""
    onward = [n for n in graph[walk[-1]] if longest and (backtrack or [n] != walk[-2:-1])]
    return 1 + sum(
        graph[walk[-1]][n]["w"] * enumerated(graph, [*walk, n], longest - 1, backtrack) for n in onward
    )


@pytest.mark.parametrize("seed", range(3))
def test_walk_sums_agree_with_enumeration(seed):
    graph = nx.gnm_random_graph(6, 7, seed)
    edges, weights = np.array(graph.edges), np.random.default_rng(seed).uniform(0.02, 0.1, 7)
    nx.set_edge_attributes(graph, dict(zip(graph.edges, weights, strict=True)), "w")

    def sums(longest, backtrack):
        return np.array([enumerated(graph, [node], longest, backtrack) for node in graph])

    assert short_walks(6, edges, weights, 4) == pytest.approx(sums(4, True) - 1)
    assert random_walks(6, edges, weights) == pytest.approx(sums(7, True), abs=1e-4)
    assert backtrackless_walks(6, edges, weights) == pytest.approx(sums(12, False), abs=1e-7)


@pytest.mark.parametrize(("small", "large"), list(itertools.product((10, 25, 50), (50, 100, 250, 500))))
def test_a_planted_subgraph_is_found(small, large):
    pattern, target, image = planted(small, large, seed=small + large, noise=0.2)
    for matcher in MATCHERS:
        found = matcher(pattern, target, tolerance=3)
        assert found.complete and found.nodes == image
        assert found.edges == {(u, v): (image[u], image[v]) for u, v in pattern.edges}


@pytest.mark.parametrize("walks", ["random", "backtrackless"])
def test_context_finds_what_labels_alone_cannot(walks):
    pattern, target, image = planted(10, 40, seed=1, directed=False)
    for graph in (pattern, target):
        nx.set_node_attributes(graph, 0, "value")
    assert subgraphs.product_graph(pattern, target, walks=walks, tolerance=10).nodes == image


@pytest.mark.parametrize("seed", range(16))
def test_the_matchers_agree_with_the_exact_one(seed):
    rng, directed = np.random.default_rng(seed), seed % 2 == 0
    pattern = labelled(nx.gnm_random_graph(4, 5, seed, directed), rng)
    target = labelled(nx.gnm_random_graph(7, 12 if directed else 8, seed + 99, directed), rng)

    def cost(image):
        pairs = [(pattern.nodes[n], target.nodes[image[n]]) for n in pattern]
        pairs += [(pattern[u][v], target[image[u]][image[v]]) for u, v in pattern.edges]
        return sum(abs(a["value"] - b["value"]) for a, b in pairs)

    exact = (nx.isomorphism.DiGraphMatcher if directed else nx.isomorphism.GraphMatcher)(target, pattern)
    images = [{b: a for a, b in each.items()} for each in exact.subgraph_monomorphisms_iter()]
    found = subgraphs.ilp(pattern, target)
    assert found.complete
    assert found.nodes == min(images, key=cost, default={})
    assert found.cost == pytest.approx(min(map(cost, images), default=0))

    piece = target.subgraph(range(4)).copy()
    exact = type(exact)(target, piece, node_match=dict.__eq__, edge_match=dict.__eq__)
    assert [subgraphs.product_graph(piece, target).nodes] == list(exact.subgraph_monomorphisms_iter())


@pytest.mark.parametrize("matcher", MATCHERS)
def test_attributes_of_any_kind(matcher):
    pattern, target = nx.Graph([("a", "b")]), nx.path_graph(4)
    nx.set_node_attributes(
        pattern, {"a": {"kind": "pump", "at": (0, 0)}, "b": {"kind": "tank", "at": (3, 4)}}
    )
    for node, kind, at in zip(
        target, ["valve", "tank", "pump", "tank"], [(0, 0), (3, 4), (0, 1), (9, 9)], strict=True
    ):
        target.add_node(node, kind=kind, at=at, other=node)
    found = matcher(pattern, target)
    assert (found.nodes, found.cost) == ({"a": 2, "b": 1}, 1)
    assert matcher(pattern, nx.Graph()).nodes == matcher(nx.Graph(), target).nodes == {}
    with pytest.raises(ValueError, match="lack the pattern's attribute 'kind'"):
        matcher(pattern, nx.path_graph(3))
    with pytest.raises(ValueError, match="both directed"):
        matcher(pattern, target.to_directed())


@pytest.mark.parametrize("matcher", MATCHERS)
def test_a_solver_that_runs_out_of_time_says_so(matcher):
    pattern, target, _ = planted(15, 60, seed=0)
    assert not matcher(pattern, target, seconds=0.001).complete


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "ortools.linear_solver.python", None)
    with pytest.raises(InkgraphError, match="need OR-Tools: pip install"):
        subgraphs.ilp(nx.path_graph(2), nx.path_graph(3))


def test_cyclic_strings_align_at_any_turn():
    def aligned(a, b):
        cost, partners = cyclic_alignment(np.array([[float(x != y) for y in b] for x in a]), 0.4)
        return round(cost, 6), partners.tolist()

    assert aligned("abcd", "cdab") == (0, [2, 3, 0, 1])
    assert aligned("abcd", "dxab") == (0.8, [2, 3, -1, 0])
    assert aligned("abc", "cba")[0] == 0.8


def test_replicator_dynamics_prefer_the_heavier_clique_to_the_heaviest_node():
    conflicts = np.eye(4, dtype=bool)
    conflicts[0, 1:] = conflicts[1:, 0] = True
    assert sorted(heaviest_clique(np.array([2.0, 1, 1, 1]), conflicts)) == [1, 2, 3]
    assert list(heaviest_clique(np.array([9.0, 1, 1, 1]), conflicts)) == [0]
