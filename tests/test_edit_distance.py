import math
from itertools import permutations

import networkx as nx
import numpy as np
import pytest

from inkgraph import InkgraphError, InputError, UsageError
from inkgraph.exports.graph_files import read_gxl, write_gxl
from inkgraph.matching.edit_distance import Costs, PlaneCosts, bipartite, exact, hausdorff

LABELLED = Costs(
    node_substitution=lambda a, b: 3 * abs(a["x"] - b["x"]),
    node_deletion=lambda node: 0.5 + node["y"],
    node_insertion=0.8,
    edge_substitution=lambda a, b: abs(a["weight"] - b["weight"]),
    edge_deletion=0.5,
    edge_insertion=lambda edge: 0.5 + edge["weight"],
)


def random_graph(rng, nodes):
    graph = nx.gnp_random_graph(nodes, 0.5, seed=int(rng.integers(1 << 30)))
    for node in graph.nodes.values():
        node.update(x=rng.random(), y=rng.random())
    for edge in graph.edges.values():
        edge.update(weight=rng.random())
    return graph


def cost_of(first, second, image):
    """What a map of nodes costs under LABELLED, with None for a deletion."""
    total = 0.8 * sum(node not in image.values() for node in second)
    for node, target in image.items():
        ours = first.nodes[node]
        total += 0.5 + ours["y"] if target is None else 3 * abs(ours["x"] - second.nodes[target]["x"])
    inserted = second.copy()
    for a, b, weight in first.edges(data="weight"):
        if inserted.has_edge(image[a], image[b]):
            total += abs(weight - inserted.edges[image[a], image[b]]["weight"])
            inserted.remove_edge(image[a], image[b])
        else:
            total += 0.5
    return total + sum(0.5 + weight for *_, weight in inserted.edges(data="weight"))


def plane(*points):
    graph = nx.path_graph(len(points))
    nx.set_node_attributes(graph, {node: {"x": x, "y": y} for node, (x, y) in enumerate(points)})
    return graph


@pytest.mark.parametrize("seed", range(20))
def test_the_optimum_is_the_cheapest_of_all_paths_and_lies_between_the_bounds(seed):
    rng = np.random.default_rng(seed)
    first, second = (random_graph(rng, rng.integers(0, 6)) for _ in range(2))
    targets = [*second, *[None] * len(first)]
    maps = [dict(zip(first, image, strict=True)) for image in set(permutations(targets, len(first)))]
    optimum = min(cost_of(first, second, image) for image in maps)
    assert exact(first, second, LABELLED).distance == pytest.approx(optimum)
    edit = bipartite(first, second, LABELLED)
    assert edit.distance == pytest.approx(cost_of(first, second, dict.fromkeys(first) | edit.substitutions))
    for costs in (LABELLED, PlaneCosts(0.3, 0.2), PlaneCosts(0.3, 0.2, alpha=0.2, sigmoid=(5, 2))):
        least = exact(first, second, costs).distance
        assert (
            hausdorff(first, second, costs) - 1e-9 <= least <= bipartite(first, second, costs).distance + 1e-9
        )


@pytest.mark.parametrize("solve", [bipartite, exact])
def test_a_renamed_graph_is_recognised(solve):
    graph = random_graph(np.random.default_rng(0), 9)
    names = dict(zip(graph, "ihgfedcba", strict=True))
    edit = solve(graph, nx.relabel_nodes(graph, names), LABELLED)
    assert (edit.distance, edit.substitutions) == (0, names)


def test_the_published_costs():
    first, second = plane((0, 0), (9, 9)), plane((3, 4))
    moved = math.sqrt(0.25 * 3**2 + 0.75 * 4**2)
    euclidean, sigmoidal = (PlaneCosts(5, 2, alpha=0.25, sigmoid=shape) for shape in (None, (2, 8)))
    assert bipartite(first, second, euclidean).distance == pytest.approx(moved + 5 + 2)
    assert bipartite(first, second, sigmoidal).distance == pytest.approx(
        10 / (1 + math.exp(8 - 2 * moved)) + 7
    )
    assert hausdorff(first, second, euclidean) >= 5


def test_what_cannot_be_solved_is_refused():
    line = plane((0, 0), (1, 1))
    with pytest.raises(UsageError, match="undirected"):
        bipartite(line.to_directed(), line, PlaneCosts(1, 1))
    with pytest.raises(UsageError, match="negative"):
        hausdorff(line, line, PlaneCosts(-1, 1))
    with pytest.raises(InkgraphError, match="too large"):
        exact(nx.path_graph(400), nx.path_graph(400), LABELLED)


def test_gxl_is_read_as_it_was_written_without_fetching_its_dtd(tmp_path, website):
    graph = plane((0.5, 1.0), (2.0, -3.0))
    graph.graph.update(name="w<1>", x_std=2.5)
    graph.edges[0, 1].update(kind="a & b", solid=True, row=3)
    file = tmp_path / "word.gxl"
    with file.open("wb") as output:
        write_gxl(graph, output)
    file.write_text(file.read_text().replace("<gxl>", f'<!DOCTYPE gxl SYSTEM "{website.url}/gxl.dtd"><gxl>'))
    assert nx.utils.graphs_equal(read_gxl(file), nx.relabel_nodes(graph, "_{}".format))
    assert not website.requests
    file.write_text("<gxl><graph><node/></graph></gxl>")
    with pytest.raises(InputError, match=r"word\.gxl"):
        read_gxl(file)
