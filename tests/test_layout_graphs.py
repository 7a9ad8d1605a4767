"""Segmentation, the graph distance, medians and clustering, in memory."""

import cv2
import numpy as np
import pytest

from inkgraph.layout import graph
from inkgraph.layout.distance import Measure, similarities, similarity_matrix
from inkgraph.layout.graph import TEXT, WEIGHT, Layouts, boxes_of, layout_of
from inkgraph.layout.groups import cluster
from inkgraph.layout.medians import generalized_median, set_median
from inkgraph.layout.segment import segment
from inkgraph.synthetic.forms import TEMPLATES, form, random_template


def drawn(template, count, seed=0):
    random = np.random.default_rng(seed)
    return [layout_of(*template.draw(random)) for _ in range(count)]


def score(first, second, **measure):
    return similarities(first, Layouts.of([second]), Measure(**measure))[0]


def letter():
    page = np.zeros((1000, 1000), np.uint8)
    for row in range(5):
        cv2.putText(page, "so we came to a narrow passage", (100, 500 + 22 * row), 0, 0.7, 255, 2)
    cv2.circle(page, (700, 200), 80, 255, 3)
    cv2.line(page, (100, 800), (900, 800), 255, 2)
    return page


def test_a_page_is_cut_into_lines_their_block_a_figure_and_a_rule():
    layout = segment(letter())
    boxes, is_text = boxes_of(layout) * 1000, layout[:, TEXT] > 0.5
    assert boxes[~is_text] == pytest.approx(np.array([[618, 118, 782, 282], [100, 798, 900, 803]]), abs=4)
    heights = np.sort(boxes[is_text, 3] - boxes[is_text, 1])
    assert len(heights) == 6 and heights[4] < 22 and heights[5] > 100


def test_skew_a_black_border_and_the_resolution_leave_the_layout_as_it_was():
    scan = cv2.warpAffine(
        cv2.resize(letter(), (2000, 2000)), cv2.getRotationMatrix2D((1000, 1000), 3, 1), None
    )
    scan[:, :90] = scan[-120:] = 255
    clean, scanned = segment(letter()), segment((scan > 127).astype(np.uint8))
    assert len(scanned) == len(clean)
    assert score(clean, scanned) > 0.7


@pytest.mark.parametrize("shape", [(1, 1), (3, 4000), (500, 400)])
@pytest.mark.parametrize("tone", [0, 3])
def test_a_page_of_one_tone_has_no_regions(shape, tone):
    assert len(segment(np.full(shape, tone, np.uint8))) == 0


def test_filled_in_forms_are_most_like_their_own_kind_and_cluster_by_it():
    layouts = [segment(255 - form(kind, copy)) for kind in range(3) for copy in range(3)]
    scores, same = similarity_matrix(layouts), np.kron(np.eye(3), np.ones((3, 3))) > 0
    assert scores[same].min() > scores[~same].max()
    assert cluster(layouts) == [[0, 1, 2], [3, 4, 5], [6, 7, 8]]


def test_the_similarity_is_symmetric_and_ignores_the_order_of_regions():
    first, second = drawn(random_template(20, 6, np.random.default_rng(1)), 2)
    assert score(first, first[::-1]) == pytest.approx(1, abs=1e-5)
    assert 0 < score(first, second) < 1
    assert score(first, second) == pytest.approx(score(second[::-1], first), abs=1e-5)
    assert score(first, second[:0]) == score(first[:0], second) == 0


def test_the_weights_choose_between_like_regions_and_like_arrangement():
    boxes = np.array([[0.2, 0.2, 0.4, 0.3], [0.5, 0.2, 0.7, 0.3]])
    query, resized = layout_of(boxes, 1), layout_of(np.add(boxes, [0, -0.012, 0, 0.012]), 1)
    rearranged = layout_of(np.add(boxes, [[0, 0.03] * 2, [0, -0.03] * 2]), 1)
    assert score(query, rearranged, edge_weight=0) > score(query, resized, edge_weight=0)
    assert score(query, rearranged, node_weight=0) < score(query, resized, node_weight=0)


def test_a_region_is_paired_once_and_a_partial_query_ignores_the_rest():
    page = drawn(TEMPLATES["journal"], 1)[0]
    assert score(page[:2], page, partial=True) == pytest.approx(1)
    assert score(page[:2], page) == pytest.approx((2 / len(page)) ** 0.5, abs=0.01)
    assert score(page[[0, 0]], page[:1], partial=True) == pytest.approx(0.5)


def test_memberships_name_the_type_area_distance_and_direction():
    layout = layout_of([[0, 0, 0.02, 0.02], [0.6, 0.6, 1, 1], [0.05, 0, 0.07, 0.02]], [1, 0.25, 1])
    nodes, edges = graph.node_memberships(layout), graph.edge_memberships(layout, np.array([[0, 1], [2, 0]]))
    assert nodes["non_text"].tolist() == [0, 0.75, 0] and nodes["big"].tolist() == [0, 1, 0]
    expected = {
        "far": [1, 0],
        "near": [0, 1],
        "right": [0.5, 0],
        "below": [0.5, 0],
        "left": [0, 1],
        "above": [0, 0],
    }
    assert {name: degrees.round(3).tolist() for name, degrees in edges.items()} == expected


def test_the_set_median_is_the_member_in_the_middle():
    layouts = [layout_of([[x, 0.1, x + 0.3, 0.4]], 1) for x in (0.1, 0.3, 0.2, 0.15, 0.25)]
    assert set_median(layouts) is layouts[2]


@pytest.mark.parametrize(("size", "nodes"), [("min", 2), ("median", 3), ("mean", 4), ("max", 8)])
def test_the_choice_of_k_sets_the_number_of_nodes(size, nodes):
    page = layout_of(TEMPLATES["journal"].cells, 1)
    median = generalized_median([page[:2], page[:3], page], size)
    assert len(median) == nodes
    assert median[:, WEIGHT].sum() == pytest.approx(13 / 3)


def test_the_generalized_median_recovers_the_template_and_beats_the_set_median():
    template = TEMPLATES["journal"]
    layouts = drawn(template, 200)
    median = generalized_median(layouts, "max")
    centres = np.reshape(template.cells, (-1, 2, 2)).mean(axis=1)
    apart = np.linalg.norm(centres[:, None] - median[:, :2], axis=2)
    assert apart.min(axis=1).max() < 0.01
    assert median[apart.argmin(axis=1), WEIGHT] == pytest.approx([1, 1, 1, 0.5] * 2, abs=0.1)
    members = Layouts.of(layouts)
    assert similarities(median, members).sum() > similarities(set_median(layouts), members).sum()


def test_the_median_of_copies_is_the_page_and_that_of_blank_pages_is_blank():
    page = segment(letter())
    assert score(generalized_median([page] * 3), page) > 0.99
    assert len(generalized_median([page[:0]] * 2)) == 0
