"""Several symbols at once: they compete for ink, and the legend itself shows whether their text matters."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from inkgraph.matching import score
from inkgraph.matching.isolated import Isolated
from inkgraph.matching.pattern import Pattern
from inkgraph.matching.ranking import Matches, compete, together
from inkgraph.matching.template import Model

TEXT_IS_LABEL, TEXT_IS_IDENTITY = 0.4, 2.2  # see `score.weights`
WHOLE = 0.85  # of an entry's size; a smaller match is a part of it
ALIKE = 0.2  # two entries are one shape if, text apart, the penalty between them is no more than this
LETTERED = 0.08  # and text tells them apart if it adds this much


def share_out(patterns: Sequence[Pattern], found: Sequence[Matches]) -> list[Matches]:
    """Let the matches of several patterns compete, and give each pattern those that it wins."""
    firsts = np.cumsum([0, *(len(pattern.models) for pattern in patterns)], dtype=np.int32)
    pooled = together(
        [each._replace(model=each.model + first) for each, first in zip(found, firsts, strict=False)]
    )
    winners = compete(pooled, [model for pattern in patterns for model in pattern.models]).best_first()
    owner = np.searchsorted(firsts, winners.model, "right") - 1
    winners = winners._replace(model=winners.model - firsts[owner])
    return [winners.take(owner == number) for number in range(len(patterns))]


def with_text_rules(legend: Sequence[Pattern]) -> list[Pattern]:
    """Make each entry strict about text if another differs from it by text alone, and else lenient."""
    strict: set[int] = set()
    for number, entry in enumerate(legend):
        twins = _twins_but_for_text(entry.models[0], legend) - {number}
        strict |= twins | {number} if twins else set()
    rules = [TEXT_IS_IDENTITY if number in strict else TEXT_IS_LABEL for number in range(len(legend))]
    return [replace(entry, text=rule) for entry, rule in zip(legend, rules, strict=True)]


def _twins_but_for_text(entry: Model, patterns: Sequence[Pattern]) -> set[int]:
    """Search the entry's own picture, as if it were a page, for each of the patterns."""
    picture, shape_only = Isolated(entry), score.weights(0)
    text_only = score.weights() - shape_only
    costs = [picture.terms(pattern, shape_only, ALIKE, WHOLE) @ text_only for pattern in patterns]
    return {number for number, cost in enumerate(costs) if len(cost) and cost.min() > LETTERED}
