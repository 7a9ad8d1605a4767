"""From proposals to candidate poses, without a look at any page.

Proposals that agree vote for each other. That gives each pose two figures. Its *promise* depends on its
own page alone and decides whether it is verified. Its *surprise* says how rare such votes are in the
archive and decides how soon.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inkgraph.graphs import Floats, Indices
from inkgraph.jit import inlined, lean
from inkgraph.lanes import WIDTH, Lanes, bits_of, load, ramp, trailing_zeros
from inkgraph.matching.affine import scale_of, squared_distance
from inkgraph.matching.pattern import Pattern
from inkgraph.matching.proposals import LEAST_LIKENESS, Proposals
from inkgraph.matching.symmetry import canonical
from inkgraph.matching.template import PATHS

AGREEMENT, DUPLICATE = 0.14, 0.03  # shares of the symbol's size within which poses vote together, or are one
WIDEST = 2.0**20  # working pixels, for sorting by page and x at once
GRADES = 64  # of closeness
VOTES = 0.5
LEAST_PROMISE = 0.95


class Ballot(NamedTuple):
    """One model's proposals, by page and then by x."""

    page: Indices
    poses: Floats  # (6, c)
    path: Indices
    likeness: Floats
    rarity: Floats


class Candidates(NamedTuple):
    """Poses of one model that are worth verifying, by page and then by promise."""

    page: Indices
    pose: Floats
    promise: Floats
    surprise: Floats

    def on(self, pages: Sequence[int]) -> list[Floats]:
        """The poses on each of some pages."""
        ids = np.array(pages, self.page.dtype)
        starts, stops = (self.page.searchsorted(ids, side).tolist() for side in ("left", "right"))
        return [self.pose[start:stop] for start, stop in zip(starts, stops, strict=True)]

    def take(self, rows: NDArray[np.integer] | NDArray[np.bool_]) -> "Candidates":
        return Candidates(self.page[rows], self.pose[rows], self.promise[rows], self.surprise[rows])


def shortlist(pattern: Pattern, proposals: Proposals, most: int) -> Proposals:
    """No more than so many proposals: those that are rarest."""
    if len(proposals.page) <= most:
        return proposals
    frames = pattern.probes.frames
    rarity = _rarity((frames.model * PATHS + frames.path)[proposals.frame], proposals.closeness)
    rows = np.sort(np.argpartition(-rarity, most)[:most])
    return proposals.take(rows)


def elect(pattern: Pattern, proposals: Proposals, complete: bool) -> list[Candidates]:
    """The candidates of each model. Votes can be demanded only if the proposals are `complete`."""
    return [_elect(pattern, model, proposals, complete) for model in range(len(pattern.models))]


def _elect(pattern: Pattern, model: int, proposals: Proposals, complete: bool) -> Candidates:
    frames, own = pattern.probes.frames, pattern.models[model]
    rows = np.flatnonzero(frames.model[proposals.frame] == model)
    poses = canonical(proposals.pose.take(rows, axis=0), pattern.symmetries[model])
    by_place = np.argsort(proposals.page[rows] * WIDEST + poses[:, 2].clip(0, WIDEST - 1))
    rows, poses = rows[by_place], poses.take(by_place, axis=0)
    page, path = proposals.page[rows], frames.path[proposals.frame[rows]]
    rarity = _rarity(path, proposals.closeness[rows])
    ballot = Ballot(page, np.ascontiguousarray(poses.T), path, proposals.likeness[rows], rarity)
    promise, cubes = np.zeros((2, len(rows)), np.float32)
    _tally(ballot, own.template.size, np.empty(len(own.paths.starts) - 1, np.float32), promise, cubes)
    rows = np.flatnonzero(promise > (LEAST_PROMISE if complete else LEAST_LIKENESS))
    return Candidates(page, poses, promise, np.cbrt(cubes)).take(
        rows[np.argsort(page[rows] * 4.0 - promise[rows], kind="stable")]
    )


def _rarity(path: Indices, closeness: Floats) -> Floats:
    """The logarithm of one in how many of all proposals are this close and from this path."""
    cell = path * GRADES + ((1 - closeness) * (GRADES - 1)).astype(np.int32)
    as_close = (
        np.bincount(cell, minlength=(path.max(initial=0) + 1) * GRADES).reshape(-1, GRADES).cumsum(axis=1)
    )
    return np.asarray(
        np.log((len(path) + 1) / (as_close + 1)).astype(np.float32).ravel()[cell] * closeness**2
    )


@lean
def _tally(ballot: Ballot, size: float, votes: Floats, promise: Floats, cubes: Floats) -> None:
    """Fill in each proposal's promise and the cube of its surprise, unless a better one is the same."""
    start = 0
    for stop in range(1, len(promise) + 1):
        if stop == len(promise) or ballot.page[stop] != ballot.page[start]:
            for i in range(start, stop):
                if _collect(ballot, i, start, stop, size, votes):
                    voters = rare = np.float32(0)
                    for vote in votes:
                        voters, rare = voters + (vote >= 0), rare + (vote > 0) * vote * vote * vote
                    promise[i], cubes[i] = ballot.likeness[i] + VOTES * np.sqrt(voters / len(votes)), rare
            start = stop


@inlined
def _collect(ballot: Ballot, i: int, start: int, stop: int, size: float, votes: Floats) -> bool:
    """Each path's rarest vote for a proposal among those of its page, or -1. False if it is a duplicate."""
    _, poses, path, likeness, rarity = ballot
    pose, first = poses[:, i], i
    extent = size * scale_of(pose)
    while first > start and poses[2, first - 1] > pose[2] - AGREEMENT * extent:
        first = max(first - WIDTH, start)
    votes[:] = -1
    for at in range(first, stop, WIDTH):
        if poses[2, at] > pose[2] + AGREEMENT * extent:
            break
        apart, is_here = squared_distance(pose, _columns(poses, at), size), ramp() < stop - at
        same = bits_of(is_here & (apart < (DUPLICATE * extent) ** 2))
        while same:
            k, same = at + trailing_zeros(same), same & same - 1
            if (likeness[k], -path[k], k) > (likeness[i], -path[i], i):
                return False
        agreeing = bits_of(is_here & (apart < (AGREEMENT * extent) ** 2))
        while agreeing:
            k, agreeing = at + trailing_zeros(agreeing), agreeing & agreeing - 1
            votes[path[k]] = max(votes[path[k]], rarity[k])
    return True


@inlined
def _columns(poses: Floats, at: int) -> tuple[Lanes, ...]:
    a, b, x = load(poses, 0, at), load(poses, 1, at), load(poses, 2, at)
    return a, b, x, load(poses, 3, at), load(poses, 4, at), load(poses, 5, at)
