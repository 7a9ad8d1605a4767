"""Verified matches, and the competition that leaves one to each piece of ink."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inkgraph.graphs import Floats, Indices
from inkgraph.jit import jit
from inkgraph.matching.affine import coincide, scale_of
from inkgraph.matching.assignment import GAP, PLACED, assign, place
from inkgraph.matching.measures import REACH, tolerance_of
from inkgraph.matching.roles import BODY, MARK
from inkgraph.matching.score import ACCEPTED
from inkgraph.matching.template import Model

SHARED = 0.6  # a match loses to a better one that has this much of its ink
WHOLENESS = 0.25  # between symbols, what explaining e times as much ink is worth in penalty


class Matches(NamedTuple):
    """One row per verified pose."""

    page: Indices
    model: Indices  # in the list of models that goes with these matches
    pose: Floats  # (m, 6)
    penalty: Floats

    @classmethod
    def on(cls, page: int | Indices, model: int, poses: Floats, penalty: Floats) -> "Matches":
        """Matches of one model, on one page or each on its own."""
        return cls(np.full(len(poses), page, np.int32), np.full(len(poses), model, np.int32), poses, penalty)

    @property
    def score(self) -> Floats:
        return np.exp(-self.penalty)

    def take(self, rows: NDArray[np.integer] | NDArray[np.bool_] | slice) -> "Matches":
        return Matches(self.page[rows], self.model[rows], self.pose[rows], self.penalty[rows])

    def best_first(self) -> "Matches":
        """In order of score. Ties go by page and place, so that every run agrees."""
        return self.take(np.lexsort((self.pose[:, 2], self.pose[:, 5], self.page, self.penalty)))


def together(parts: Sequence[Matches]) -> Matches:
    """All the rows of any number of parts."""
    none = Matches(np.zeros(0, "i4"), np.zeros(0, "i4"), np.zeros((0, 6), "f4"), np.zeros(0, "f4"))
    return Matches(*map(np.concatenate, zip(none, *parts, strict=True)))


def distinct(matches: Matches, models: Sequence[Model]) -> Matches:
    """The best match of each occurrence of one symbol."""
    return _winners(matches, models, -matches.penalty)


def compete(matches: Matches, models: Sequence[Model]) -> Matches:
    """The best symbol for each piece of ink. A whole beats its part, and an accepted match a doubtful one."""
    ink = np.array([model.template.lengths[BODY] + model.template.lengths[MARK] for model in models])
    scale = np.sqrt(np.abs(np.linalg.det(matches.pose.reshape(-1, 2, 3)[..., :2])))
    merit = WHOLENESS * np.log(ink[matches.model] * scale) - matches.penalty
    return _winners(matches, models, merit + 10 * (matches.score >= ACCEPTED))


def _winners(matches: Matches, models: Sequence[Model], merit: NDArray[np.floating]) -> Matches:
    if len(matches.page) < 2:
        return matches
    tables = [model.inked for model in models]
    counts = np.array([table.shape[1] for table in tables])
    samples = np.zeros((len(tables), len(tables[0]), counts.max()), np.float32)
    for row, table in zip(samples, tables, strict=True):
        row[:, : table.shape[1]] = table
    sizes = np.array([model.template.size for model in models])
    ordered = matches.take(np.lexsort((-merit, matches.page)))
    return ordered.take(_unbeaten(ordered.page, ordered.model, ordered.pose, samples, counts, sizes))


@jit
def _unbeaten(
    page: Indices,
    model: Indices,
    poses: Floats,
    samples: Floats,
    counts: NDArray[np.int64],
    sizes: NDArray[np.float64],
) -> NDArray[np.bool_]:
    """Go through each page's matches in order, and keep those that conflict with none already kept."""
    kept, winners, count = np.zeros(len(page), np.bool_), np.empty(len(page), np.int32), 0
    extent = np.array([sizes[model[i]] * scale_of(poses[i]) for i in range(len(page))])
    for i in range(len(page)):
        count = count if i and page[i] == page[i - 1] else 0
        kept[i] = True
        for k in winners[:count]:
            apart = (poses[i, 2] - poses[k, 2]) ** 2 + (poses[i, 5] - poses[k, 5]) ** 2
            if 4 * apart > (extent[i] + extent[k]) ** 2:
                continue
            same = coincide(poses[i], sizes[model[i]], poses[k], sizes[model[k]])
            mine = _placed(samples[model[i]], counts[model[i]], poses[i])
            theirs = _placed(samples[model[k]], counts[model[k]], poses[k])
            reach = REACH * tolerance_of(max(extent[i], extent[k]))
            if same or _share(mine, theirs, reach) > SHARED or _share(theirs, mine, reach) > SHARED:
                kept[i] = False
                break
        winners[count] = i
        count += kept[i]
    return kept


@jit
def _placed(samples: Floats, count: int, pose: Floats) -> Floats:
    placed = np.empty((PLACED, count), np.float32)
    place(samples, pose, placed)
    return placed


@jit
def _share(placed: Floats, others: Floats, reach: float) -> float:
    """How much of one placed template lies on another."""
    assign(placed, placed.shape[1], others.T, reach)
    near = 0
    for gap in placed[GAP]:
        near += gap < reach * reach
    return near / placed.shape[1]
