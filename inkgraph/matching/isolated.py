"""Search one example's own picture for another, with no archive."""

import numpy as np

from inkgraph.graphs import Floats
from inkgraph.grid import grid_of
from inkgraph.keys import postings_of
from inkgraph.matching.affine import scale_of
from inkgraph.matching.candidates import elect
from inkgraph.matching.pattern import Pattern
from inkgraph.matching.proposals import propose
from inkgraph.matching.template import Model
from inkgraph.matching.verify import verify
from inkgraph.packing import packed_page


class Isolated:
    """A model's picture as a page with an index of its own."""

    def __init__(self, model: Model) -> None:
        self._page, self._size = packed_page(model.tracing), model.template.size
        segments = model.tracing.graph.segments
        self._postings = postings_of(model.tracing.paths, segments, grid_of(segments))

    def terms(self, pattern: Pattern, weights: Floats, limit: float, span: float) -> Floats:
        """The terms of each match within the penalty `limit` that is at least `span` of the symbol's size."""
        elected, found = elect(pattern, propose(pattern.probes, self._postings), complete=False), []
        for model, candidates in zip(pattern.models, elected, strict=True):
            poses, terms = verify(self._page, model.template, candidates.pose, weights, limit)
            sizes = np.array([model.template.size * scale_of(pose) for pose in poses])
            found.append(terms[sizes > span * self._size])
        return np.concatenate(found)
