"""Choose the symbols among the candidates, and rank them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from inkgraph.discovery.candidates import Candidate
from inkgraph.discovery.seeds import places
from inkgraph.matching.ranking import compete, together
from inkgraph.matching.roles import BODY

MOST_SYMBOLS = 60


def choose(candidates: Sequence[Candidate], least: int) -> list[Candidate]:
    """The candidates that win ink of their own, best first. One that has a name is always kept."""
    won = _winnings(candidates)
    kept = [each for each, wins in zip(candidates, won, strict=True) if each.name or len(wins.boxes) >= least]
    return sorted(_winnings(kept), key=_merit, reverse=True)[:MOST_SYMBOLS]


def _winnings(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Each candidate with only the matches that no other explains better."""
    if not candidates:
        return []
    firsts = np.cumsum([0, *(len(each.pattern.models) for each in candidates)], dtype=np.int32)
    pooled = together(
        [
            each.matches._replace(model=each.matches.model + first)
            for each, first in zip(candidates, firsts, strict=False)
        ]
    )
    winners = compete(pooled, [model for each in candidates for model in each.pattern.models]).best_first()
    owner = np.searchsorted(firsts, winners.model, "right") - 1
    winners = winners._replace(model=winners.model - firsts[owner])
    return [replace(each, matches=winners.take(owner == row)) for row, each in enumerate(candidates)]


def _merit(candidate: Candidate) -> float:
    template = candidate.pattern.models[0].template
    return float(np.sqrt(len(places(candidate.boxes[:500]))) * template.lengths[BODY] / template.size)
