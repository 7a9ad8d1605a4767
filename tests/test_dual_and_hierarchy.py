from itertools import combinations, pairwise

import networkx as nx
import numpy as np
import pytest
from scipy.spatial import Delaunay

from inkgraph.graphs import SIMPLIFICATIONS, StrokeGraph
from inkgraph.ingest.dual import dual_graph
from inkgraph.ingest.hierarchy import hierarchy


def graph_of(points, strokes=None):
    """The graph of these strokes, or of the one polyline through the points."""
    strokes = np.array(list(pairwise(range(len(points)))) if strokes is None else strokes, np.int32)
    ones = np.ones(len(strokes), np.float32)
    points = np.array(points, np.float32).reshape(-1, 2)
    return StrokeGraph(points, strokes.reshape(-1, 2), 3 * ones, ones, ones < 0)


def tangle(seed, share):
    """A random share of the sides of a triangulation."""
    random = np.random.default_rng(seed)
    points = random.uniform(0, 300, (300, 2))
    sides = sorted({side for face in Delaunay(points).simplices for side in combinations(sorted(face), 2)})
    return graph_of(points, [side for side in sides if random.random() < share])


def steps_of(dual):
    return dict(zip(map(tuple, dual.edges.tolist()), dual.steps.tolist(), strict=True))


def rows(array):
    return set(map(tuple, array.tolist()))


def kinds_of(simplified):
    return [SIMPLIFICATIONS[kind] for kind in simplified.kind]


@pytest.mark.parametrize("points", [[], [(5, 5)], [(0, 0), (50, 0)]])
def test_graphs_with_nothing_to_join_or_mend(points):
    graph = graph_of(points)
    assert dual_graph(graph).edges.shape == (0, 2)
    simplified = hierarchy(graph)
    assert simplified.points.shape == simplified.simplifies.shape == simplified.lines.shape == (0, 2)


@pytest.mark.parametrize("strokes", [[(0, 1), (1, 2)], [(1, 0), (1, 2)], [(0, 1), (2, 1)]])
@pytest.mark.parametrize(("end", "angle"), [((0, 30), 90), ((-30, 0), 180), ((24, 18), 36.87)])
def test_labels_of_a_corner(strokes, end, angle):
    dual = dual_graph(graph_of([(40, 0), (0, 0), end], strokes))
    assert dual.angle * 180 == pytest.approx([angle], abs=0.01)
    assert dual.ratio == pytest.approx([30 / 40])
    assert dual.distance == pytest.approx([np.hypot(20 - end[0] / 2, end[1] / 2) / 70])


def test_a_redundant_edge_restores_a_chipped_corner():
    dual = dual_graph(graph_of([(60, 0), (4, 0), (0, 4), (0, 60)]))
    assert steps_of(dual) == {(0, 1): 1, (1, 2): 1, (0, 2): 2}
    assert dual.angle[-1] == pytest.approx(0.5)


def test_redundant_edges_step_over_two_strokes_but_not_three():
    assert steps_of(dual_graph(graph_of([(60, 0), (6, 0), (2, 2), (0, 6), (0, 60)])))[0, 3] == 3
    assert (0, 4) not in steps_of(dual_graph(graph_of([(60, 0), (9, 0), (5, 1), (1, 5), (0, 9), (0, 60)])))


def test_no_edge_steps_over_a_long_stroke():
    assert steps_of(dual_graph(graph_of([(0, 20), (0, 0), (90, 0), (90, 20)]))) == {(0, 1): 1, (1, 2): 1}


@pytest.mark.parametrize(("spokes", "edges"), [(3, 3), (4, 6), (5, 7), (1000, 1500)])
def test_edges_at_a_hub_grow_linearly(spokes, edges):
    turns = np.linspace(0, 2 * np.pi, spokes, endpoint=False)
    points = [(0, 0), *zip(500 * np.cos(turns), 500 * np.sin(turns), strict=True)]
    dual = dual_graph(graph_of(points, [(0, i + 1) for i in range(spokes)]))
    assert len(dual.edges) == len(rows(dual.edges)) == edges


@pytest.mark.parametrize("share", [0.2, 0.5, 1.0])
def test_dual_edges_are_walks_of_the_line_graph_within_the_budget(share):
    graph = tangle(1, share)
    dual, strokes = dual_graph(graph), list(map(tuple, graph.strokes.tolist()))
    plain = nx.Graph(strokes)
    lines = nx.relabel_nodes(nx.line_graph(plain), lambda side: strokes.index(tuple(sorted(side))))
    steps = steps_of(dual)
    assert len(steps) == len(dual.edges) <= 3 * len(strokes)
    for (a, b), count in steps.items():
        assert a < b
        assert min(count, 2) <= nx.shortest_path_length(lines, a, b) <= count
    for a, b in lines.edges:
        (point,) = set(strokes[a]) & set(strokes[b])
        assert plain.degree[point] > 4 or steps[min(a, b), max(a, b)] == 1


def test_a_gap_between_two_ends_is_merged():
    simplified = hierarchy(graph_of([(0, 0), (50, 0), (56, 0), (100, 0)], [(0, 1), (2, 3)]))
    assert kinds_of(simplified) == ["merge"]
    assert simplified.points.tolist() == [[53, 0]]
    assert simplified.plausibility == pytest.approx([np.exp(-6 / 9)])
    assert rows(simplified.simplifies) == {(4, 1), (4, 2)}
    assert rows(simplified.lines) == {(4, 0), (4, 3)}


def test_a_slight_bend_is_removed():
    simplified = hierarchy(graph_of([(0, 0), (50, 2), (100, 0)]))
    assert kinds_of(simplified) == ["remove"]
    assert simplified.points.tolist() == [[0, 0]]
    assert rows(simplified.simplifies) == {(3, 0), (3, 1)}
    assert rows(simplified.lines) == {(3, 2)}


def test_an_end_that_stops_short_of_a_stroke_joins_it():
    simplified = hierarchy(graph_of([(0, 0), (900, 0), (333, 5), (333, 80)], [(0, 1), (2, 3)]))
    assert kinds_of(simplified) == ["node-edge"]
    assert rows(simplified.simplifies) == {(4, 2)}
    assert rows(simplified.lines) == {(4, 0), (4, 1), (4, 3)}


def test_a_clean_drawing_has_no_other_reading():
    square_with_a_lead = [(0, 0), (40, 0), (40, 40), (0, 40), (-30, -30)]
    assert len(hierarchy(graph_of(square_with_a_lead, [(0, 1), (1, 2), (2, 3), (0, 3), (0, 4)])).points) == 0


def test_merged_points_merge_again_and_their_plausibilities_multiply():
    points = [(0, 0), (2, 0), (1, 3), (-50, 0), (50, 0), (1, 50)]
    simplified = hierarchy(graph_of(points, [(0, 3), (1, 4), (2, 5)]))
    assert simplified.level.tolist() == [1, 2]
    assert simplified.points.tolist() == [[1, 0], [1, 1]]
    assert simplified.plausibility == pytest.approx(np.exp([-2 / 9, -5 / 9]))
    assert rows(simplified.simplifies) == {(6, 0), (6, 1), (7, 6), (7, 2)}
    assert rows(simplified.lines) == {(6, 3), (6, 4), (7, 3), (7, 4), (7, 5)}


def test_a_chain_of_bends_becomes_one_line():
    simplified = hierarchy(graph_of([(0, 0), (40, 1), (80, 0), (120, 1), (160, 0)]))
    at = [(0, 0), (40, 1), (80, 0), (120, 1), (160, 0), *map(tuple, simplified.points.tolist())]
    assert {(0, 0), (160, 0)} in [{at[a], at[b]} for a, b in simplified.lines]


def test_the_budget_goes_to_the_most_plausible():
    gaps = [9, 2, 8, 1, 7, 3, 6, 4, 5, 10]
    simplified = hierarchy(graph_of([(x, 50 * i) for i, gap in enumerate(gaps) for x in (0, gap)], []))
    assert (2 * simplified.points[:, 0]).tolist() == [1, 2, 3, 4, 5, 6, 7]


@pytest.mark.parametrize("seed", range(4))
def test_the_hierarchy_is_a_bounded_forest_whose_lines_join_separate_readings(seed):
    graph = tangle(seed, 0.3)
    simplified, n = hierarchy(graph), len(graph.points)
    assert 0 < len(simplified.points) <= n // 4 + 2
    forest = nx.DiGraph(simplified.simplifies.tolist())
    forest.add_nodes_from(range(n))
    assert nx.is_branching(forest)
    level = np.concatenate([np.zeros(n), simplified.level])
    plausibility = np.concatenate([np.ones(n), simplified.plausibility])
    for point in range(n, len(level)):
        below = list(forest[point])
        assert level[point] == level[below].max() + 1
        assert 0.3 <= plausibility[point] <= plausibility[below].prod() + 1e-6
    assert len(rows(simplified.lines)) == len(simplified.lines)
    for high, low in simplified.lines:
        assert high >= n and high > low
        assert low not in nx.descendants(forest, high)
