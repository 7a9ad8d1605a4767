"""From pixels to words and their graphs, without the store."""

import cv2
import manuscript
import networkx as nx
import numpy as np
import pytest

from inkgraph.sheet import Sheet, overlap
from inkgraph.words.distance import distances
from inkgraph.words.examples import probes_of
from inkgraph.words.extraction import page_words, single_word
from inkgraph.words.graphs import CELL, GRAPHS, STEP, Shape, to_networkx
from inkgraph.words.ink import handwriting


def graph_of(ink, kind):
    graph = getattr(Shape(ink), kind)
    return to_networkx(kind, graph.points, graph.edges.tolist(), scaled=False), graph.points


def found_boxes(pixels):
    return [word.box for word in page_words(handwriting(Sheet(pixels)), []) if not word.doubt]


@pytest.mark.parametrize(("skew", "slant", "zoom"), [(0, 0.35, 1), (6, 0.0, 1), (-4, 0.8, 2.5)])
def test_a_page_is_divided_into_its_words_and_nothing_else(skew, slant, zoom):
    page = manuscript.page(1, skew=skew, slant=slant)
    boxes = np.array(found_boxes(cv2.resize(page.pixels, None, fx=zoom, fy=zoom))) / zoom
    assert len(boxes) == len(page.words)
    assert all(max(overlap(box, true) for box in boxes) > 0.8 for _, true in page.words)


def test_close_upright_stems_are_not_taken_for_rules():
    pixels = np.full((700, 600), 255, np.uint8)
    for top in range(40, 660, 42):
        for left in range(40, 520, 130):
            pixels[top : top + 30, left : left + 90][:, np.arange(90) % 12 < 5] = 0
    ink = handwriting(Sheet(pixels))
    words = [word for word in page_words(ink, []) if not word.doubt]
    assert [word.box[2] - word.box[0] for word in words] == pytest.approx([89] * 60, abs=4)


@pytest.mark.parametrize("seed", range(8))
def test_pictures_without_writing_do_no_harm(seed):
    rng = np.random.default_rng(seed)
    pixels = np.full(rng.choice([1, 3, 40, 300], 2), 255, np.uint8)
    assert found_boxes(pixels) == []
    pixels[rng.random(pixels.shape) < rng.choice([0.01, 0.3])] = 0
    pixels[len(pixels) // 2 :][:3] = 0
    ink = handwriting(Sheet(pixels))
    for word in page_words(ink, []) + single_word(ink, "noise"):
        assert np.linalg.norm(word.vector) == pytest.approx(1, abs=1e-3)
        assert all(np.isfinite(graph.points).all() and len(graph.points) for graph in word.graphs.values())


def test_the_keypoints_of_a_cross_a_ring_and_a_dot():
    ink = np.zeros((80, 160), np.uint8)
    ink[39:42, 10:71] = ink[10:71, 39:42] = ink[10:13, 150:153] = 1
    cv2.circle(ink, (115, 40), 20, 1, 2)
    graph, points = graph_of(ink, "keypoint")
    degrees = np.array([degree for _, degree in graph.degree])
    assert np.bincount(degrees)[[0, 1, 3, 4]].tolist() == [1, 4, 0, 1]
    assert points[degrees == 4][0] == pytest.approx((40.5, 40.5), abs=1)
    assert (nx.number_connected_components(graph), len(nx.cycle_basis(graph))) == (3, 1)
    assert all(0.6 < np.hypot(*(points[a] - points[b])) / STEP < 1.6 for a, b in graph.edges)


def test_the_three_grids_of_a_block():
    ink = np.pad(np.ones((3 * CELL, 4 * CELL), np.uint8), 5)
    neighbours, tree, delaunay = (graph_of(ink, kind)[0] for kind in GRAPHS[1:4])
    assert nx.is_isomorphic(neighbours, nx.grid_2d_graph(3, 4))
    assert nx.is_tree(tree) and all(neighbours.has_edge(*edge) for edge in tree.edges)
    assert nx.is_planar(delaunay) and delaunay.size() == neighbours.size() + 6


@pytest.mark.parametrize(("kind", "parts"), [("projection", 5), ("split", 8)])
def test_segments_are_cut_at_blanks_and_joined_along_strokes(kind, parts):
    ink = np.zeros((40, 80), np.uint8)
    ink[10:13, 5 : 5 + 5 * CELL] = ink[25:28, 60 : 60 + CELL] = 1
    graph, points = graph_of(ink, kind)
    assert nx.is_isomorphic(graph, nx.disjoint_union(nx.path_graph(parts), nx.path_graph(1)))
    assert points[-1] == pytest.approx((60 + CELL / 2, 26.5))


def test_a_word_is_nearest_to_itself_at_any_size_skew_and_colour():
    known = [
        probes_of(Sheet(manuscript.word(text, seed=1)), text)[0].description for text in manuscript.WORDS
    ]
    for row, text in enumerate(manuscript.WORDS):
        pixels = np.pad(manuscript.word(text, zoom=(0.7, 1, 3)[row % 3]), 30, mode="edge")
        turn = cv2.getRotationMatrix2D(np.divide(pixels.shape[::-1], 2), row - 5, 1)
        pixels = cv2.warpAffine(pixels, turn, pixels.shape[::-1], borderValue=235)
        probe = probes_of(Sheet(255 - pixels if row % 2 else pixels), text)[0]
        assert distances(probe.description, known).argmin() == row
    assert distances(known[0], known[:1]) == pytest.approx([0], abs=1e-4)
