"""A page's neighbourhood graph: its loops and one-dimensional shapes, and which lie next to which.

Lettering, walls and the wires between symbols get no node, so that no pattern is made of them.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.spatial import KDTree

from inkgraph.discovery.regions import PAGE, Regions, boxes_of, diagonals
from inkgraph.graphs import Floats, Indices, Paths
from inkgraph.ingest.vectorise import components
from inkgraph.matching.roles import LETTER, lengths_of
from inkgraph.packing import COMPONENT, EXTENT, LINE, SOLID, PackedPage

Flags = NDArray[np.bool_]

LOOP, LINES, PIECE = KINDS = range(3)

SIZES = (12.0, 600.0)  # a shape's diagonal, in working pixels
WALLED = 200.0  # a loop with more working pixels of wall around it is a room
NEAR = 0.6  # shapes whose centres are closer than this share of the smaller one's size are neighbours
NEAREST = 3  # that are considered


@dataclass(frozen=True)
class ShapeGraph:
    """The shapes of one page."""

    kind: NDArray[np.intp]
    boxes: Floats
    paths: Paths
    edges: Indices  # (e, 2) neighbours, the lower first
    letters: Floats  # (l, 4) the strokes of lettering


def shape_graph(page: PackedPage, texts: Floats) -> ShapeGraph:
    """`texts` are the (t, 4) boxes of the page's real text, in working pixels."""
    regions, lettering = Regions(page.strokes[:, :4]), _lettering(page, texts)
    wall = _walls(page, regions)
    loops, faces = _loops(regions, lettering, wall)
    lines = _open_shapes(page, regions, ~(lettering | wall) & (loops.sum(axis=0) == 0))
    parts = sparse.vstack([loops, lines], format="csr")
    strokes = sparse.vstack([parts, _pieces(page, parts)], format="csr")
    paths = Paths(regions.segments[strokes.indices], strokes.indptr)
    boxes = _boxes(strokes, regions)
    pairs = np.vstack(
        [_touching(parts, regions), _near(boxes[: parts.shape[0]]), _enclosed(parts, regions, faces)]
    )
    edges = np.unique(np.sort(pairs[pairs[:, 0] != pairs[:, 1]], axis=1), axis=0).astype(np.int32)
    kind = np.digitize(np.arange(len(boxes)), (len(faces), parts.shape[0]))
    return ShapeGraph(kind, boxes, paths, edges, regions.segments[lettering])


def _lettering(page: PackedPage, texts: Floats) -> Flags:
    """Small pieces of ink that stand close beside others of their size, and those within real text."""
    piece = page.strokes[:, COMPONENT].astype(np.intp)
    boxes = boxes_of(page.strokes[:, :4].reshape(-1, 2), piece.repeat(2))
    size, centres = diagonals(boxes), (boxes[:, :2] + boxes[:, 2:]) / 2
    is_letter, small = np.zeros(len(boxes), bool), np.flatnonzero(size < LETTER)
    one, other = small[_nearest(centres[small])].T
    larger, smaller = np.maximum(size[one], size[other]), np.minimum(size[one], size[other])
    apart = np.hypot(*(centres[one] - centres[other]).T)
    is_letter[one[(apart < 1.2 * larger) & (apart > 0.3 * larger) & (larger < 2 * smaller)]] = True
    reach = diagonals(texts) / 2
    nearby = KDTree(centres).query_ball_point((texts[:, :2] + texts[:, 2:]) / 2, reach)
    for text, rows in zip(texts, nearby, strict=True):
        slack = 0.25 * min(text[2:] - text[:2])
        beyond = np.maximum(text[:2] - boxes[rows, :2], boxes[rows, 2:] - text[2:])
        is_letter[rows] |= (beyond < slack).all(axis=1)
    return is_letter[piece]


def _walls(page: PackedPage, regions: Regions) -> Flags:
    """The outlines of fills that are larger than any symbol."""
    solid, ends = page.strokes[:, SOLID] > 0, regions.origin.reshape(-1, 2).astype(np.int32)
    outline = components(2 * len(ends), ends[solid])[regions.origin]
    return solid & (diagonals(boxes_of(regions.segments.reshape(-1, 2), outline))[outline[::2]] > SIZES[1])


def _loops(regions: Regions, lettering: Flags, wall: Flags) -> tuple[sparse.csr_array, NDArray[np.intp]]:
    """The strokes that border each loop, and its face."""
    face = regions.face
    darts = np.flatnonzero(face != face[np.arange(len(face)) ^ 1])
    borders = _incidence(face[darts], darts // 2, (len(regions.area), len(wall)))
    lengths, size = lengths_of(regions.segments), diagonals(regions.boxes)
    is_own = (borders @ (lengths * wall) < WALLED) & (borders @ lettering == 0)
    faces = np.flatnonzero(regions.is_loop & is_own & (size > SIZES[0]) & (size < SIZES[1]))
    return borders[faces], faces


def _open_shapes(page: PackedPage, regions: Regions, free: Flags) -> sparse.csr_array:
    """Branches that curve, and bunches of branches with a loose end, such as the barbs of an arrow.

    A branch between two junctions is a wire unless it has more than three straight lines.
    """
    origin, degree = regions.origin, np.bincount(regions.origin)
    branch = _joined(origin, free.repeat(2) & (degree[origin] == 2))
    is_loose = (np.bincount(branch.repeat(2), degree[origin] == 1) > 0)[branch]
    line = np.unique(page.strokes[:, LINE : LINE + 4].copy().view("V16"), return_inverse=True)[1].ravel()
    lines = np.diff(_incidence(branch, line, (len(branch), len(branch))).indptr)[branch]
    lengths = lengths_of(regions.segments)
    is_run_on = lengths_of(page.strokes[:, LINE : LINE + 4]) > 3 * np.bincount(branch, lengths)[branch]
    chosen = free & np.where(is_loose, ~is_run_on, lines > 3) & (page.strokes[:, EXTENT] > SIZES[0])
    shape = _joined(origin, chosen.repeat(2) & ((degree[origin] == 2) | is_loose.repeat(2)))
    shapes = _incidence(shape[chosen], np.flatnonzero(chosen), (len(shape), len(shape)))
    shapes = shapes[np.diff(shapes.indptr) > 0]
    size = diagonals(_boxes(shapes, regions))
    return shapes[(size > SIZES[0]) & (size < SIZES[1])]


def _pieces(page: PackedPage, parts: sparse.csr_array) -> sparse.csr_array:
    """The free-standing pieces of ink that have several shapes. Each is a node with no neighbour."""
    piece, count = page.strokes[:, COMPONENT].astype(np.intp), len(page.strokes)
    shapes = np.bincount(piece[parts.indices[parts.indptr[:-1]]], minlength=count)
    chosen = np.flatnonzero((shapes[piece] > 1) & (page.strokes[:, EXTENT] < SIZES[1]))
    pieces = _incidence(piece[chosen], chosen, (count, count))
    return pieces[np.diff(pieces.indptr) > 0]


def _joined(origin: NDArray[np.intp], joins: Flags) -> Indices:
    """Number the groups of strokes that these darts join at their points."""
    darts, count = np.flatnonzero(joins), len(origin) // 2
    return components(3 * count, np.column_stack([darts // 2, count + origin[darts]]).astype(np.int32))[
        :count
    ]


def _touching(strokes: sparse.csr_array, regions: Regions) -> NDArray[np.integer]:
    darts = np.arange(len(regions.origin))
    points = strokes @ _incidence(darts // 2, regions.origin, (len(darts) // 2, len(darts)))
    return np.column_stack((points @ points.T).nonzero())


def _near(boxes: Floats) -> NDArray[np.integer]:
    centres, size = (boxes[:, :2] + boxes[:, 2:]) / 2, diagonals(boxes)
    pairs = _nearest(centres)
    return pairs[np.hypot(*(centres[pairs[:, 0]] - centres[pairs[:, 1]]).T) < NEAR * size[pairs].min(axis=1)]


def _enclosed(strokes: sparse.csr_array, regions: Regions, faces: NDArray[np.intp]) -> NDArray[np.integer]:
    """Each shape on the outside of its piece of ink, with the loop that the piece lies in."""
    shape_of = np.full(len(regions.area) + 1, PAGE)
    shape_of[faces] = np.arange(len(faces))
    shape, stroke = strokes.nonzero()
    sides = regions.face.reshape(-1, 2)[stroke]
    holder = np.where(regions.is_loop[sides], PAGE, shape_of[regions.enclosing[sides]]).max(axis=1)
    return np.column_stack([shape, holder])[holder != PAGE]


def _nearest(centres: Floats) -> NDArray[np.intp]:
    """Pairs of a row and each of the rows nearest to it."""
    others = KDTree(centres).query(centres, NEAREST + 1)[1]
    pairs = np.column_stack([np.arange(len(centres)).repeat(NEAREST + 1), others.ravel()])
    return pairs[(pairs[:, 1] < len(centres)) & (pairs[:, 0] != pairs[:, 1])]


def _boxes(shapes: sparse.csr_array, regions: Regions) -> Floats:
    shape, stroke = shapes.nonzero()
    return boxes_of(regions.segments[stroke].reshape(-1, 2), shape.repeat(2))


def _incidence(
    rows: NDArray[np.integer], columns: NDArray[np.integer], size: tuple[int, int]
) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)), size)
