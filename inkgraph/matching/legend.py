"""Several symbols at once: they compete for ink, and the legend itself shows whether their text matters."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from inkgraph.keys import postings_of
from inkgraph.matching import score
from inkgraph.matching.alignment import scale_of
from inkgraph.matching.candidates import elect, propose
from inkgraph.matching.pattern import Pattern
from inkgraph.matching.ranking import Matches, compete, together
from inkgraph.matching.search import Search
from inkgraph.matching.template import Model
from inkgraph.matching.verify import verify
from inkgraph.packing import packed_page

TEXT_IS_LABEL, TEXT_IS_IDENTITY = 0.4, 2.2  # see `score.weights`
ALIKE = 0.2  # two entries are one shape if, text apart, the penalty between them is no more than this
LETTERED = 0.08  # and text tells them apart if it adds this much


def contest(searches: Sequence[Search], patterns: Sequence[Pattern], least: float) -> list[Matches]:
    """For each pattern, the occurrences that no other pattern explains better, best first."""
    firsts = np.cumsum([0, *(len(pattern.models) for pattern in patterns)], dtype=np.int32)
    found = [search.every(pattern, least) for search, pattern in zip(searches, patterns, strict=True)]
    pooled = together(
        [each._replace(model=each.model + first) for each, first in zip(found, firsts, strict=False)]
    )
    winners = compete(pooled, [model for pattern in patterns for model in pattern.models]).best_first()
    owner = np.searchsorted(firsts, winners.model, "right") - 1
    winners = winners._replace(model=winners.model - firsts[owner])
    return [winners.take(owner == number) for number in range(len(patterns))]


def with_text_rules(search: Search, legend: Sequence[Pattern]) -> list[Search]:
    """A search for each entry: strict about text if another entry differs by text alone, else lenient."""
    strict: set[int] = set()
    for number, entry in enumerate(legend):
        twins = _twins_but_for_text(entry.models[0], legend) - {number}
        strict |= twins | {number} if twins else set()
    rules = [TEXT_IS_IDENTITY if number in strict else TEXT_IS_LABEL for number in range(len(legend))]
    return [replace(search, text=search.text * rule) for rule in rules]


def _twins_but_for_text(entry: Model, patterns: Sequence[Pattern]) -> set[int]:
    """Search the entry's own picture, as if it were a page, for each of the patterns."""
    segments, page = entry.tracing.graph.segments, packed_page(entry.tracing)
    stored = postings_of(entry.tracing.paths, segments, page.grid)
    postings = {int(key): stored.records[stored.keys == key] for key in np.unique(stored.keys)}
    twins, shape_only = set(), score.weights(0)
    for number, pattern in enumerate(patterns):
        template = pattern.models[0].template
        candidates = elect(pattern, 0, propose(pattern, postings), complete=True)
        poses, terms = verify(page, template, candidates.pose, shape_only, ALIKE)
        whole = [template.size * scale_of(pose) > 0.85 * entry.template.size for pose in poses]
        if any(whole) and (terms[whole] @ (score.weights() - shape_only)).min() > LETTERED:
            twins.add(number)
    return twins
