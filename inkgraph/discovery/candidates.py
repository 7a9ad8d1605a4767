"""Grow seeds into candidate symbols: search for the picture, redraw it from its occurrences, and repeat."""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from inkgraph.discovery.consensus import REACH, View, consensus, cutting
from inkgraph.discovery.rasters import affine, mapped
from inkgraph.discovery.sample import Sample
from inkgraph.discovery.seeds import Seed, Shapes, is_wired, places
from inkgraph.discovery.shapes import SIZES
from inkgraph.errors import InputError
from inkgraph.graphs import Floats
from inkgraph.ingest.examples import example_of
from inkgraph.matching.affine import scale_of
from inkgraph.matching.legend import TEXT_IS_LABEL
from inkgraph.matching.pages import PageCache
from inkgraph.matching.pattern import Pattern, pattern_of
from inkgraph.matching.ranking import Matches
from inkgraph.matching.roles import BODY, lengths_of
from inkgraph.matching.score import ACCEPTED
from inkgraph.matching.search import Search
from inkgraph.sheet import WORKING, Pixels, Sheet

LEAST_WORTH = 8.0  # about that of three small shapes which no trial has taken in
ROUNDS = 3
SETTLED = 1.15  # a picture whose body has grown less than this is whole
AS_GOOD = 0.08  # a match that scores this much less than the seed's own is of another symbol
FEWEST_VIEWS, VIEWS = 5, 20  # occurrences that a picture is drawn from
MANY = 10  # a seed with so many occurrences is drawn from its own
CUTTINGS = 6  # occurrences of a seed of which the cleanest is its first picture
COVERED = 0.6  # a seed is passed over if so many of its occurrences lie within those of one candidate
POINTS = 24  # that stand for a match's body
HELD = 0.8  # the share of a shape that must be on a match's ink
KEPT = 0.6  # the share of its witnesses that a redrawn picture must still match
LETTERED = 0.7  # the share of a letter's matches that is lettering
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
            centres = points[rows].mean(axis=1)
            within = ((centres > low) & (centres < high)).all(axis=2)
            for match, near in zip(own[within.any(axis=1)], within[within.any(axis=1)], strict=True):
                holder[rows[near][self.inks(match, points[rows[near]]).mean(axis=1) >= HELD]] = match
        return holder

    def share_within(self, matches: list[int], other: "Candidate") -> float:
        """The share of these matches that each lie within one of the other's."""
        points = np.array([self.points(match) for match in matches])
        return float(np.mean(other.holding(self.matches.page[matches], points) >= 0))

    def points(self, match: int) -> Floats:
        """Points spread over the body of a match."""
        template, pose = self.pattern.models[self.matches.model[match]].template, self.matches.pose[match]
        return mapped(template.samples[:2, np.arange(POINTS) % template.body].T, affine(pose)).astype(
            np.float32
        )

    def inks(self, match: int, points: Floats) -> NDArray[np.bool_]:
        """Which points of its page lie on a match's ink."""
        template, pose = self.pattern.models[self.matches.model[match]].template, self.matches.pose[match]
        back, (height, width) = np.linalg.inv(affine(pose)), template.clearance.shape
        x, y = (mapped(points, back) + template.origin).astype(int).T
        return template.clearance[y.clip(0, height - 1), x.clip(0, width - 1)].T * scale_of(pose) < SLACK


class Grower:
    """Makes candidates from the pages of a sample."""

    def __init__(self, sample: Sample, least: int) -> None:
        self._sample, self._least = sample, least
        self._search = Search(sample, PageCache(), text=TEXT_IS_LABEL)

    def candidate(self, picture: Pixels, name: str | None = None) -> Candidate:
        """Raises `InputError` for a picture that has no shape to search for."""
        pattern = pattern_of("", [example_of(Sheet(picture, units=WORKING), name or "a pattern")])
        return Candidate(picture, pattern, self._search.every([pattern], ACCEPTED)[0], name)

    def trials(
        self, shapes: Shapes, seeds: Sequence[Seed], known: Sequence[Candidate]
    ) -> Iterator[Candidate | None]:
        """Grow each seed that no earlier candidate accounts for. None stands for one that came to nothing."""
        holders = [candidate.holding(shapes.page, shapes.probes) for candidate in known]
        novelty = np.ones(len(shapes.page))
        queue = sorted((-seed.worth, row) for row, seed in enumerate(seeds))
        while seed := _next_seed(queue, seeds, novelty, holders):
            found = self._tried(self._first_picture(shapes, seed))
            if found and not self._is_letter(found):
                found = self._grown(found, shapes, seed)
            yield found if found and not self._is_letter(found) else None
            touched = np.isin(np.arange(len(novelty)), seed.nodes)
            if found:  # a letter too accounts for its shapes
                holders.append(found.holding(shapes.page, shapes.probes))
                touched |= holders[-1] >= 0
            novelty[touched] *= STALE

    def _grown(self, first: Candidate, shapes: Shapes, seed: Seed) -> Candidate | None:
        """What loses its occurrences as it grows, or never stops, has run into its neighbours."""
        candidate = first
        for _ in range(ROUNDS):
            rows = self._witnesses(candidate, shapes, seed)
            if not (larger := self._extended(candidate, rows, REACH)):
                if candidate is first:
                    break
                return self._extended(candidate, rows, REACH / 2) or candidate
            if _body(larger) < SETTLED * _body(candidate):
                return larger if candidate is first else max(larger, candidate, key=_fit)
            candidate = larger
        return self._tried(self._redrawn(first, self._witnesses(first, shapes, seed), 0))

    def _extended(self, candidate: Candidate, rows: NDArray[np.intp], reach: float) -> Candidate | None:
        """Redrawn from some of its matches, unless it then loses them."""
        larger = self._tried(self._redrawn(candidate, rows, reach))
        return larger if larger and candidate.share_within(rows.tolist(), larger) >= KEPT else None

    def _tried(self, picture: Pixels | None) -> Candidate | None:
        if picture is None or max(picture.shape) > SIZES[1]:
            return None
        try:
            candidate = self.candidate(picture)
        except InputError:
            return None
        model = candidate.pattern.models[0]
        is_one = not is_wired(model.tracing.graph.segments[model.roles == BODY])
        return candidate if is_one and len(candidate.boxes) >= self._least else None

    def _is_letter(self, candidate: Candidate) -> bool:
        """Whether lettering makes up most of the ink of most matches."""
        matches, shares = candidate.matches, []
        for match in range(0, len(matches.page), len(matches.page) // VIEWS + 1):
            letters = self._sample.graphs[matches.page[match]].letters
            inked = candidate.inks(match, (letters[:, :2] + letters[:, 2:]) / 2)
            lengths = candidate.pattern.models[matches.model[match]].template.lengths
            shares.append(lengths_of(letters[inked]).sum() / (sum(lengths) * scale_of(matches.pose[match])))
        return bool(np.median(shares) > LETTERED)

    def _first_picture(self, shapes: Shapes, seed: Seed) -> Pixels | None:
        """Of the larger occurrences, the one with least ink for its size."""
        size = np.ptp(shapes.boxes[seed.nodes].reshape(len(seed.nodes), -1, 2), axis=1).max(axis=1)
        pictures = [
            cutting(self._sample.packed[shapes.page[nodes[0]]], shapes.joint(nodes[None]).segments)
            for nodes in seed.nodes[size >= 0.8 * np.median(size)][:CUTTINGS]
        ]
        usable = (picture for picture in pictures if picture is not None)
        return min(
            usable, key=lambda picture: np.count_nonzero(picture < 128) / sum(picture.shape), default=None
        )

    def _witnesses(self, candidate: Candidate, shapes: Shapes, seed: Seed) -> NDArray[np.intp]:
        """The matches to draw from: the seed's own if they are many and varied, or else the best."""
        models, nodes = candidate.matches.model, seed.nodes[:, 0]
        rows = np.flatnonzero(models == np.bincount(models).argmax())
        own = np.intersect1d(rows, candidate.holding(shapes.page[nodes], shapes.probes[nodes]))
        if len(own) < MANY:
            rows = self._apart(candidate, rows)
            scores = candidate.matches.score[rows]  # the first may be the very ink that it was drawn from
            rows = rows[: max(np.count_nonzero(scores > scores[:2].min() - AS_GOOD), FEWEST_VIEWS)]
        elif len(apart := own[places(candidate.boxes[own])]) >= self._least:
            rows = apart
        else:
            scores = candidate.matches.score
            rows = self._apart(candidate, rows[scores[rows] > np.median(scores[own]) - AS_GOOD])
        return rows[:: len(rows) // VIEWS + 1]

    def _apart(self, candidate: Candidate, rows: NDArray[np.intp]) -> NDArray[np.intp]:
        """Sheets that repeat a placement repeat its surroundings too, so take one of each where possible."""
        apart = rows[places(candidate.boxes[rows[: 20 * VIEWS]])]
        return apart if len(apart) >= self._least else rows

    def _redrawn(self, candidate: Candidate, rows: NDArray[np.intp], reach: float) -> Pixels | None:
        matches, pattern = candidate.matches.take(rows), candidate.pattern
        views = [
            View(self._sample.packed[page], self._sample.graphs[page].letters, affine(pose))
            for page, pose in zip(matches.page, matches.pose, strict=True)
        ]
        return consensus(
            views, pattern.models[matches.model[0]].core, pattern.symmetries[matches.model[0]], reach
        )


def _next_seed(
    queue: list[tuple[float, int]], seeds: Sequence[Seed], novelty: NDArray, holders: list[NDArray[np.intp]]
) -> Seed | None:
    """The seed with the most worth on shapes that are still new. The queue holds upper bounds of that."""
    while queue and -queue[0][0] >= LEAST_WORTH:
        seed = seeds[row := heapq.heappop(queue)[1]]
        entry = (-seed.worth * novelty[seed.nodes].mean(), row)
        if queue and entry > queue[0]:
            heapq.heappush(queue, entry)
        elif not any(_accounts_for(holder[seed.nodes]) for holder in holders):
            return seed
    return None


def _accounts_for(held: NDArray[np.intp]) -> bool:
    return bool(((held == held[:, :1]) & (held >= 0)).all(axis=1).mean() >= COVERED)


def _fit(candidate: Candidate) -> float:
    return float((candidate.matches.score - ACCEPTED).sum())


def _body(candidate: Candidate) -> float:
    """The usual size of the body on the page."""
    sizes = np.array([model.template.size for model in candidate.pattern.models])[candidate.matches.model]
    scales = np.sqrt(np.abs(np.linalg.det(candidate.matches.pose.reshape(-1, 2, 3)[..., :2])))
    return float(np.median(sizes * scales)) if len(sizes) else 0.0
