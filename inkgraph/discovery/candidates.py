"""Grow seeds into candidate symbols: search for the picture, redraw it from its occurrences, and repeat."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from inkgraph.discovery.consensus import Pixels, View, affine, consensus, cutting
from inkgraph.discovery.sample import Sample
from inkgraph.discovery.seeds import Seed, Shapes, places
from inkgraph.discovery.shapes import SIZES
from inkgraph.errors import InputError
from inkgraph.graphs import Floats
from inkgraph.ingest.examples import example_of
from inkgraph.matching.alignment import scale_of
from inkgraph.matching.legend import TEXT_IS_LABEL
from inkgraph.matching.pages import PageCache
from inkgraph.matching.pattern import Pattern, pattern_of
from inkgraph.matching.ranking import Matches
from inkgraph.matching.score import ACCEPTED
from inkgraph.matching.search import Search
from inkgraph.sheet import WORKING, Sheet

TRIALS = 70  # seeds that are grown
ROUNDS = 3
SETTLED = 1.15  # a picture whose body has grown less than this is whole
VIEWS = 20  # occurrences that a picture is drawn from
CUTTINGS = 6  # occurrences of a seed of which the cleanest is its first picture
COVERED = 0.6  # a seed is passed over if so many of its occurrences lie within those of one candidate
STALE = 0.5  # what is left of a shape's worth each time that a trial has taken it in
SLACK = 3.0  # working pixels by which a point may be off the ink that it belongs to


@dataclass(frozen=True, eq=False)
class Candidate:
    """A picture, and where it is accepted in the sample."""

    picture: Pixels
    pattern: Pattern
    matches: Matches
    name: str | None = None

    @cached_property
    def boxes(self) -> Floats:
        """Around each match, in working pixels."""
        boxes, poses = np.empty((len(self.matches.page), 4), np.float32), self.matches.pose.reshape(-1, 2, 3)
        for number, model in enumerate(self.pattern.models):
            rows = self.matches.model == number
            outlines = poses[rows, :, :2] @ model.outline.T + poses[rows, :, 2:]
            boxes[rows] = np.hstack([outlines.min(axis=2), outlines.max(axis=2)])
        return boxes

    def holding(self, pages: NDArray[np.integer], points: Floats) -> NDArray[np.intp]:
        """For each of (n, k, 2) sets of points, the best match whose ink they lie on, or -1."""
        holder = np.full(len(points), -1)
        for page in np.intersect1d(pages, self.matches.page):
            rows, own = np.flatnonzero(pages == page), np.flatnonzero(self.matches.page == page)[::-1]
            low, high = self.boxes[own, None, :2] - SLACK, self.boxes[own, None, 2:] + SLACK
            within = ((points[rows].min(axis=1) > low) & (points[rows].max(axis=1) < high)).all(axis=2)
            for match, near in zip(own[within.any(axis=1)], within[within.any(axis=1)], strict=True):
                holder[rows[near][self.inks(match, points[rows[near]]).mean(axis=1) > 0.7]] = match
        return holder

    def inks(self, match: int, points: Floats) -> NDArray[np.bool_]:
        """Which points of its page lie on a match's ink."""
        template, pose = self.pattern.models[self.matches.model[match]].template, self.matches.pose[match]
        back, (height, width) = np.linalg.inv(affine(pose)), template.clearance.shape
        x, y = (points @ back[:2, :2].T + back[:2, 2] + template.origin).astype(int).T
        return template.clearance[y.clip(0, height - 1), x.clip(0, width - 1)].T * scale_of(pose) < SLACK


class Grower:
    """Makes candidates from the pages of a sample."""

    def __init__(self, sample: Sample, least: int) -> None:
        self._sample, self._least = sample, least
        self._search = Search(sample, PageCache(), text=TEXT_IS_LABEL)

    def candidate(self, picture: Pixels, name: str | None = None) -> Candidate:
        """Raises `InputError` for a picture that has no shape to search for."""
        pattern = pattern_of("", [example_of(Sheet(picture, units=WORKING), name or "a pattern")])
        return Candidate(picture, pattern, self._search.every(pattern, ACCEPTED), name)

    def trials(
        self, shapes: Shapes, seeds: Sequence[Seed], known: Sequence[Candidate]
    ) -> Iterator[Candidate | None]:
        """Grow each seed that no earlier candidate accounts for. None stands for one that came to nothing."""
        holders = [candidate.holding(shapes.page, shapes.probes) for candidate in known]
        novelty = np.ones(len(shapes.page))
        queue = sorted((-seed.worth, row) for row, seed in enumerate(seeds))
        for _ in range(TRIALS):
            if not (seed := _next_seed(queue, seeds, novelty, holders)):
                return
            yield (grown := self._grown(shapes, seed))
            touched = np.isin(np.arange(len(novelty)), seed.nodes)
            if grown:
                holders.append(grown.holding(shapes.page, shapes.probes))
                touched |= holders[-1] >= 0
            novelty[touched] *= STALE

    def _grown(self, shapes: Shapes, seed: Seed) -> Candidate | None:
        try:
            candidate = self.candidate(self._first_picture(shapes, seed))
            for _ in range(ROUNDS):
                picture = self._redrawn(candidate)
                if picture is None or max(picture.shape) > SIZES[1]:
                    return None
                before, candidate = candidate, self.candidate(picture)
                if _body(candidate) < SETTLED * _body(before):
                    break
        except InputError:
            return None
        return candidate if len(candidate.boxes) >= self._least else None

    def _first_picture(self, shapes: Shapes, seed: Seed) -> Pixels:
        """Of the larger occurrences, the one with least ink for its size."""
        size = np.ptp(shapes.boxes[seed.nodes].reshape(len(seed.nodes), -1, 2), axis=1).max(axis=1)
        pictures = [
            cutting(self._sample.packed[shapes.page[nodes[0]]], shapes.joint(nodes[None]).segments)
            for nodes in seed.nodes[size >= 0.8 * np.median(size)][:CUTTINGS]
        ]
        return min(pictures, key=lambda picture: np.count_nonzero(picture < 128) / sum(picture.shape))

    def _redrawn(self, candidate: Candidate) -> Pixels | None:
        """From the better matches. Where there is a choice, no two are at one place on different sheets."""
        matches = candidate.matches
        if len(matches.page) < self._least:
            return None
        number = int(np.bincount(matches.model).argmax())
        rows = np.flatnonzero(matches.model == number)[: 20 * VIEWS]
        if len(apart := rows[places(candidate.boxes[rows])]) >= self._least:
            rows = apart
        rows = rows[: max(len(rows) // 2, VIEWS // 2)]
        views = [
            View(self._sample.packed[page], self._sample.graphs[page].letters, affine(pose))
            for page, _, pose, _ in zip(*matches.take(rows[:: len(rows) // VIEWS + 1]), strict=True)
        ]
        return consensus(views, candidate.pattern.models[number].core, candidate.pattern.symmetries[number])


def _next_seed(
    queue: list[tuple[float, int]], seeds: Sequence[Seed], novelty: NDArray, holders: list[NDArray[np.intp]]
) -> Seed | None:
    """The seed with the most worth on shapes that are still new. The queue holds upper bounds of that."""
    while queue:
        seed = seeds[row := heapq.heappop(queue)[1]]
        entry = (-seed.worth * novelty[seed.nodes].mean(), row)
        if queue and entry > queue[0]:
            heapq.heappush(queue, entry)
        elif not any(_accounts_for(holder[seed.nodes]) for holder in holders):
            return seed
    return None


def _accounts_for(held: NDArray[np.intp]) -> bool:
    return bool(((held == held[:, :1]) & (held >= 0)).all(axis=1).mean() >= COVERED)


def _body(candidate: Candidate) -> float:
    """The usual size of the body on the page."""
    sizes = np.array([model.template.size for model in candidate.pattern.models])[candidate.matches.model]
    scales = np.sqrt(np.abs(np.linalg.det(candidate.matches.pose.reshape(-1, 2, 3)[..., :2])))
    return float(np.median(sizes * scales)) if len(sizes) else 0.0
