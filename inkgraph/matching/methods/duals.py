"""The dual graphs of an example and of a candidate region, and their product.

A node is a straight line, labelled with its place in the region. An edge has the thesis's three labels.
"""

from collections.abc import Iterator

import numpy as np

from inkgraph.jit import jit
from inkgraph.matching.explanation import Pair
from inkgraph.matching.methods.drawings import Links, Reals, Rows, lengths
from inkgraph.matching.methods.product import Edges, product_of
from inkgraph.matching.methods.windows import Anchors, Window, moved

NODE_TOLERANCE = 2.3  # as a distance, which is minus the logarithm of a similarity
EDGE_TOLERANCE = 2.0
EDGE_SCALES = np.array([0.12, 0.8, 0.4])  # the differences in angle, ratio and distance that each count 1
TURN = 0.22, 5.0  # by how much two lines may differ in direction: radians, plus this over the shorter length
SLIDE = 5.0  # pixels by which corners slide along a curve from one vectorisation to the next


class Duals:
    """`mine` are the example's lines and `theirs` the page's, cut off at the edge of the window."""

    def __init__(self, window: Window) -> None:
        self._window, figure, page = window, window.figure, window.page
        lines = np.unique(page.line_of[window.strokes])
        clipped = window.clipped(page.lines[lines], 2 * window.tolerance)
        kept = lengths(clipped) > 1
        self._lines, self._theirs = lines[kept], clipped[kept]
        self._mine = moved(figure.lines, window.placing)
        self.my_lengths, self._their_lengths = lengths(self._mine), lengths(self._theirs)
        self._shared = _shared(self._mine, self._theirs, window.tolerance)
        similarity = self._shared / np.sqrt(self.my_lengths[:, None] * self._their_lengths)
        self.my_edges = _edges(figure.dual, np.arange(len(self._mine)), self._mine)
        self.product = product_of(
            -np.log(similarity.clip(1e-9, 1)),
            self.my_edges,
            _edges(page.dual, self._lines, self._theirs),
            (NODE_TOLERANCE, EDGE_TOLERANCE),
        )

    @property
    def gains(self) -> Reals:
        """The share of the example's length that each product node matches."""
        return self._shared[*self.product.nodes.T] / self.my_lengths.sum()

    def shares(self, nodes: Rows, credit: Reals | float = 1.0) -> tuple[float, float]:
        """The length that these product nodes match and the page's other length, over the example's."""
        mine, theirs = self.product.nodes[nodes].T
        shared, total = self._shared[mine, theirs], self.my_lengths.sum()
        found = np.minimum(np.bincount(mine, shared * credit, len(self._mine)), self.my_lengths)
        explained = np.bincount(theirs, shared, len(self._theirs)) / self._their_lengths
        return found.sum() / total, self._window.inside(self._theirs) @ (1 - explained).clip(0) / total

    def anchors(self, nodes: Rows) -> Anchors:
        """Both ends of the stretch that each pair of lines shares are drawn to the page's line."""
        mine, theirs = self.product.nodes[nodes].T
        ends, others = (lines.view(complex) for lines in (self._mine[mine], self._theirs[theirs]))
        start, along = ends[:, :1], ends[:, 1:] - ends[:, :1]
        points = start + along * ((others - start) / along).real.clip(0, 1)
        normals = 1j * (others[:, 1:] - others[:, :1]) / self._their_lengths[theirs, None]
        shifts, weights = ((others - points) / normals).real, self._shared[mine, theirs] ** 1.5
        xy, across = (column.reshape(-1, 1).view(float) for column in (points, normals.repeat(2)))
        return Anchors(xy, across, shifts.ravel(), weights.repeat(2))

    def pairs(self, nodes: Rows) -> Iterator[Pair]:
        """Each matched line of the example, with the strokes of its counterparts."""
        (mine, theirs), strokes = self.product.nodes[nodes].T, self._window.strokes
        for line in np.unique(mine):
            matched = np.isin(self._window.page.line_of[strokes], self._lines[theirs[mine == line]])
            yield self._mine[[line]], strokes[matched]


def _edges(dual: Links, nodes: Rows, lines: Reals) -> Edges:
    a, b = np.nonzero(dual.among(nodes))
    ends = np.column_stack([a, b])[a < b]
    return Edges(ends, _labels(lines, ends) / EDGE_SCALES)


@jit
def _labels(lines: Reals, edges: Rows) -> Reals:
    labels = np.empty((len(edges), 3))
    for e in range(len(edges)):
        a, b = lines[edges[e, 0]], lines[edges[e, 1]]
        u, v = complex(a[2] - a[0], a[3] - a[1]), complex(b[2] - b[0], b[3] - b[1])
        turn, apart = u * v.conjugate(), complex(a[0] - b[0], a[1] - b[1]) + (u - v) / 2
        labels[e, 0] = np.arctan2(abs(turn.imag), abs(turn.real)) / np.pi
        labels[e, 1] = min(abs(u), abs(v)) / max(abs(u), abs(v))
        labels[e, 2] = abs(apart) / (abs(u) + abs(v))
    return labels


@jit
def _shared(mine: Reals, theirs: Reals, tolerance: float) -> Reals:
    """The length along which each two lines run together, less as they part in place or direction."""
    shared = np.zeros((len(mine), len(theirs)))
    for i in range(len(mine)):
        start, along = complex(mine[i, 0], mine[i, 1]), complex(mine[i, 2], mine[i, 3])
        length = abs(along - start)
        level = (along - start).conjugate() / length
        for k in range(len(theirs)):
            p = (complex(theirs[k, 0], theirs[k, 1]) - start) * level
            q = (complex(theirs[k, 2], theirs[k, 3]) - start) * level
            low, high = max(min(p.real, q.real), 0.0), min(max(p.real, q.real), length)
            if high > low:
                slope, shorter = (q.imag - p.imag) / (q.real - p.real), min(length, abs(q - p))
                gap = p.imag + slope * ((low + high) / 2 - p.real)
                strain = (gap / tolerance) ** 2 + (np.arctan(slope) / (TURN[0] + TURN[1] / shorter)) ** 2
                overlap = min(high - low + min(SLIDE, high - low), shorter)
                shared[i, k] = overlap / (1 + strain * strain)
    return shared
