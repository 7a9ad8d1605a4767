"""The fuzzy attributed relational graph of a page: regions as nodes, and an edge between every two.

Positions and sizes are fractions of the page's width and height, from its top left corner. An edge's
distance and direction follow from the centres of its regions, so only the regions are kept.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from inkgraph.graphs import Floats

TEXTURE_SIZE = 64
MAX_REGIONS = 300

# The columns of a `Layout`. TEXT is the membership of "text", and 1 - TEXT that of "non-text".
X, Y, LOG_WIDTH, LOG_HEIGHT, TEXT, WEIGHT, TEXTURE = range(7)
COLUMNS = TEXTURE + TEXTURE_SIZE

PADDING = 0.01
"""Added to a side before its logarithm is taken, so that a pixel more does not change a thin region."""

SMALL_TO_BIG = (0.005, 0.1)  # of the page's area
NEAR_TO_FAR = (0.1, 0.5)
DIRECTIONS = ("right", "below", "left", "above")

Layout = Floats
"""(regions, COLUMNS). A page's region weighs 1, and a median's as much as the share of pages that have it."""


@dataclass(frozen=True)
class Layouts:
    """Many layouts, end to end: layout i is `regions[starts[i]:starts[i + 1]]`."""

    regions: Floats
    starts: NDArray[np.int64]

    @classmethod
    def of(cls, layouts: Sequence[Layout]) -> "Layouts":
        regions = np.concatenate([np.empty((0, COLUMNS), np.float32), *layouts])
        return cls(regions, np.cumsum([0, *map(len, layouts)]))


def layout_of(boxes: ArrayLike, text: ArrayLike, textures: ArrayLike = 0.0) -> Layout:
    """The graph of (n, 4) boxes. A texture is a unit vector, or zero where it is not known."""
    low, high = np.reshape(boxes, (-1, 2, 2)).transpose(1, 0, 2)
    layout = np.empty((len(low), COLUMNS), np.float32)
    layout[:, [X, Y]] = (low + high) / 2
    layout[:, [LOG_WIDTH, LOG_HEIGHT]] = np.log(high - low + PADDING)
    layout[:, TEXT], layout[:, WEIGHT], layout[:, TEXTURE:] = text, 1, textures
    return layout


def boxes_of(layout: Layout) -> Floats:
    """(n, 4) x0, y0, x1, y1 of each region."""
    centre, half = layout[:, [X, Y]], (np.exp(layout[:, [LOG_WIDTH, LOG_HEIGHT]]) - PADDING) / 2
    return np.hstack([centre - half, centre + half])


def within(layout: Layout, boxes: ArrayLike) -> Layout:
    """The regions that lie mostly inside one of the boxes."""
    regions, chosen = boxes_of(layout)[:, None], np.reshape(boxes, (1, -1, 4))
    shared = np.minimum(regions[..., 2:], chosen[..., 2:]) - np.maximum(regions[..., :2], chosen[..., :2])
    area = (regions[..., 2:] - regions[..., :2]).prod(axis=2)
    return layout[(shared.clip(0).prod(axis=2) > area / 2).any(axis=1)]


def node_memberships(layout: Layout) -> dict[str, NDArray[np.floating]]:
    """Each region's degree of being text or not, and big or small. Either pair sums to 1."""
    boxes = boxes_of(layout)
    big = np.interp((boxes[:, 2:] - boxes[:, :2]).prod(axis=1), SMALL_TO_BIG, (0, 1))
    return {"text": layout[:, TEXT], "non_text": 1 - layout[:, TEXT], "big": big, "small": 1 - big}


def edge_memberships(layout: Layout, edges: NDArray[np.intp]) -> dict[str, NDArray[np.floating]]:
    """How far or near each edge's second region is from its first, and on which side."""
    dx, dy = (layout[edges[:, 1]] - layout[edges[:, 0]])[:, [X, Y]].T
    far, quarters = np.interp(np.hypot(dx, dy), NEAR_TO_FAR, (0, 1)), np.arctan2(dy, dx) / (np.pi / 2)
    sides = {name: (1 - abs((quarters - k + 2) % 4 - 2)).clip(0) for k, name in enumerate(DIRECTIONS)}
    return {"far": far, "near": 1 - far, **sides}


def nearest_edges(layout: Layout, count: int) -> NDArray[np.intp]:
    """(e, 2) each region with its `count` nearest."""
    apart = np.linalg.norm(layout[:, None, [X, Y]] - layout[None, :, [X, Y]], axis=2)
    np.fill_diagonal(apart, np.inf)
    nearest = np.argsort(apart, axis=1, kind="stable")[:, : min(count, len(layout) - 1)]
    return np.column_stack([np.indices(nearest.shape)[0].ravel(), nearest.ravel()])


def pack(layout: Layout) -> bytes:
    return layout.astype("<f2").tobytes()


def unpack(data: bytes) -> Layout:
    return np.frombuffer(data, "<f2").reshape(-1, COLUMNS).astype(np.float32)
