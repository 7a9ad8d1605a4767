"""Choose the symbols among the candidates, and rank them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from inkgraph.discovery.candidates import HELD, Candidate
from inkgraph.discovery.seeds import places
from inkgraph.discovery.shapes import Flags
from inkgraph.graphs import Floats
from inkgraph.matching.legend import TEXT_IS_IDENTITY, share_out, with_text_rules
from inkgraph.matching.roles import BODY
from inkgraph.matching.score import ACCEPTED

OVERLAP = 0.35  # the most of its box that a symbol usually shares with others of its kind
COMPARED = 9  # matches of a candidate on which others are laid
LEFT_OVER = 0.08  # a part that wins a smaller share of its matches has only found damaged wholes
INDEPENDENT = 0.3  # and one that wins this share is a symbol in its own right
COMMONER = 2  # how many times as often the members of an assembly occur outside it
TRACE, MEMBER = 0.04, 0.12  # the least share of it: of any member, and of a lone one
ASIDE = 0.25  # how far a single member lies from the rest of an assembly, in diagonals of the whole


class _Standing(NamedTuple):
    candidate: Candidate
    won: Candidate  # the same, with only the matches that no other explains better

    @property
    def wins(self) -> int:
        return len(self.won.boxes)

    @property
    def share(self) -> float:
        return self.wins / max(len(self.candidate.boxes), 1)


def choose(candidates: Sequence[Candidate], least: int) -> list[Candidate]:
    """The candidates that win ink of their own, best first. One that has a name is always kept."""
    candidates = [each for each in candidates if each.name or not _is_row(each)]
    distinct: list[_Standing] = []
    for each in sorted(_contest(candidates), key=lambda each: (not each.won.name, -each.wins)):
        if each.won.name or not any(
            _lies_within(each, kept) and _lies_within(kept, each) for kept in distinct
        ):
            distinct.append(each)
    single: list[_Standing] = []
    for each in sorted(_contest([each.candidate for each in distinct]), key=lambda each: -each.wins):
        if each.won.name or not _is_assembly(each, single):
            single.append(each)
    field = _contest([each.candidate for each in single])
    strong = [each for each in field if each.won.name or (each.wins >= least and each.share >= LEFT_OVER)]
    ranked = sorted(_contest(_without_twins(strong)), key=_merit, reverse=True)
    return [each.won for each in ranked]


def _is_row(candidate: Candidate) -> bool:
    """Whether its matches overlap, as do those of any two neighbours in a stack of labels."""
    shares = []
    for row in _compared(candidate):
        shared = _shared(candidate, row, candidate)
        shares.append(shared.sum() / shared[row] - 1)
    return bool(np.median(shares) > OVERLAP)


def _without_twins(field: Sequence[_Standing]) -> list[Candidate]:
    """Of pictures that differ by text alone, the best. Given both, `count` would be strict about text."""
    ranked = sorted(field, key=lambda each: (not each.won.name, -_merit(each)))
    legend = [each.candidate for each in ranked]
    kept: list[Candidate] = []
    for each, has_twin in zip(legend, _have_twins(legend), strict=True):
        if each.name or not (has_twin and _have_twins([*kept, each])[-1]):
            kept.append(each)
    return kept


def _have_twins(legend: Sequence[Candidate]) -> list[bool]:
    return [entry.text == TEXT_IS_IDENTITY for entry in with_text_rules([each.pattern for each in legend])]


def _lies_within(one: _Standing, other: _Standing) -> bool:
    """Whether the other also matches where this one wins. Two pictures of one symbol do so both ways."""
    own = one.won if one.wins else one.candidate
    return bool(rows := _compared(own)) and own.share_within(rows, other.candidate) > 0.5


def _compared(candidate: Candidate) -> list[int]:
    return list(range(0, len(candidate.boxes), len(candidate.boxes) // COMPARED + 1))


def _is_assembly(whole: _Standing, field: Sequence[_Standing]) -> bool:
    """Whether it is commoner symbols that happen to lie side by side, such as a resistor and a label."""
    members = [each for each in field if each.share >= INDEPENDENT and each.wins > COMMONER * whole.wins]
    votes = [
        _side_by_side(
            whole.won.points(row), [part for each in members for part in _parts(whole.won, row, each)]
        )
        for row in _compared(whole.won)
    ]
    return 2 * sum(votes) > len(votes)


def _parts(whole: Candidate, row: int, member: _Standing) -> Iterator[Flags]:
    """The points of a match that lie on each part: a good match of the member that has its box to itself."""
    points, part = whole.points(row), member.candidate
    is_good = part.matches.score > (ACCEPTED + np.median(member.won.matches.score)) / 2
    for match in np.flatnonzero(is_good & (_shared(whole, row, part) > 0)).tolist():
        inked = part.inks(match, points)
        boxed = ((points > part.boxes[match, :2]) & (points < part.boxes[match, 2:])).all(axis=1)
        if max(TRACE, HELD * boxed.mean()) <= inked.mean() < HELD:
            yield inked


def _side_by_side(points: Floats, parts: list[Flags]) -> bool:
    """Several parts, or one that lies aside. One in the middle makes a near twin instead."""
    if not parts:
        return False
    largest, xy = max(parts, key=np.mean), points @ (1, 1j)
    if np.any(parts, axis=0).mean() >= largest.mean() + TRACE:
        return True
    apart = abs(xy[largest].mean() - xy[~largest].mean())
    return bool(largest.mean() > MEMBER and apart > ASIDE * abs(xy - xy[:, None]).max())


def _shared(candidate: Candidate, row: int, other: Candidate) -> Floats:
    """The area that the box of a match has in common with each of the other's."""
    box, boxes = candidate.boxes[row], other.boxes
    sides = np.minimum(boxes[:, 2:], box[2:]) - np.maximum(boxes[:, :2], box[:2])
    return sides.clip(0).prod(axis=1) * (other.matches.page == candidate.matches.page[row])


def _contest(candidates: Sequence[Candidate]) -> list[_Standing]:
    if not candidates:
        return []
    won = share_out([each.pattern for each in candidates], [each.matches for each in candidates])
    return [_Standing(each, replace(each, matches=own)) for each, own in zip(candidates, won, strict=True)]


def _merit(standing: _Standing) -> float:
    """A good symbol fits well in many places, is intricate, and is seldom a part of something else."""
    won, template = standing.won, standing.won.pattern.models[0].template
    fit = np.median(won.matches.score) - ACCEPTED if standing.wins else 0
    spread = np.log(2 + len(places(won.boxes[:500])))
    return float(fit * spread * np.sqrt(standing.share * template.lengths[BODY] / template.size))
