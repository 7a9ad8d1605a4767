"""Choose the symbols among the candidates, and rank them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inkgraph.discovery.candidates import HELD, POINTS, Candidate
from inkgraph.discovery.seeds import places
from inkgraph.matching.legend import share_out
from inkgraph.matching.roles import BODY
from inkgraph.matching.score import ACCEPTED

COMPARED = 9  # matches of a candidate on which others are laid
LEFT_OVER = 0.08  # a part that wins a smaller share of its matches has only found damaged wholes
INDEPENDENT = 0.3  # and one that wins this share is a symbol in its own right
COMMONER = 2  # how many times as often the members of an assembly occur outside it
TRACE, MEMBER, MEMBERS = 0.05, 0.12, 0.3  # the least share of it: of any member, of a lone one, of several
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
    distinct: list[_Standing] = []
    for each in sorted(_contest(candidates), key=lambda each: (not each.won.name, -each.wins)):
        if each.won.name or not any(
            _lies_within(each, kept) and _lies_within(kept, each) for kept in distinct
        ):
            distinct.append(each)
    field = _contest([each.candidate for each in distinct])
    field = _contest([each.candidate for each in field if each.won.name or not _is_assembly(each, field)])
    strong = (each for each in field if each.won.name or (each.wins >= least and each.share >= LEFT_OVER))
    ranked = sorted(_contest([each.candidate for each in strong]), key=_merit, reverse=True)
    return [each.won for each in ranked]


def _lies_within(one: _Standing, other: _Standing) -> bool:
    """Whether the other also matches where this one wins. Two pictures of one symbol do so both ways."""
    own = one.won if one.wins else one.candidate
    return bool(rows := _compared(own)) and own.share_within(rows, other.candidate) > 0.5


def _compared(candidate: Candidate) -> list[int]:
    return list(range(0, len(candidate.boxes), len(candidate.boxes) // COMPARED + 1))


def _is_assembly(whole: _Standing, field: Sequence[_Standing]) -> bool:
    """Whether it is commoner symbols that happen to lie side by side, such as a capacitor and a ground."""
    members = (each for each in field if each.share >= INDEPENDENT and each.wins > COMMONER * whole.wins)
    covers = [cover for each in members if (cover := _covered(whole.won, each.candidate)).mean() >= TRACE]
    if not covers:
        return False
    largest, joint = max(covers, key=np.mean), np.any(covers, axis=0).mean()
    if joint >= max(MEMBERS, largest.mean() + TRACE):
        return True
    # One member in the middle makes a near twin instead, such as a valve with one more stroke.
    points, member = whole.won.points(0) @ (1, 1j), largest.mean(axis=0) > 0.5
    if not MEMBER < member.mean() < HELD:
        return False
    return bool(
        abs(points[member].mean() - points[~member].mean()) > ASIDE * abs(points - points[:, None]).max()
    )


def _covered(candidate: Candidate, other: Candidate) -> NDArray[np.bool_]:
    """For some matches of a candidate, which of their points lie on the other's matches."""
    rows = _compared(candidate)
    covered = np.zeros((max(len(rows), 1), POINTS), bool)
    for flags, row in zip(covered, rows, strict=False):
        box = candidate.boxes[row]
        meets = (other.boxes[:, :2] < box[2:]).all(axis=1) & (other.boxes[:, 2:] > box[:2]).all(axis=1)
        for match in np.flatnonzero(meets & (other.matches.page == candidate.matches.page[row])).tolist():
            flags |= other.inks(match, candidate.points(row))
    return covered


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
