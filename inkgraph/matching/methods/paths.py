"""Chapter 4 of the thesis: paths that share a hash bucket with the example's vote on grids."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inkgraph.jit import jit
from inkgraph.matching.explanation import Pair
from inkgraph.matching.methods.drawings import Drawing, Figures, Reals, Rows, lengths
from inkgraph.matching.methods.path_keys import LANDMARKS, NO_PATHS, TABLES, keys_of, serialise
from inkgraph.matching.methods.verifier import MOST_STROKES, Findings, plausibility
from inkgraph.matching.methods.windows import Window, moved, scale_of

Points = NDArray[np.complex128]

SIZES = 42, 58, 80, 110, 152, 210, 290  # of the figures whose paths are looked up
SIZE_RANGE = 1.3  # each votes for sizes within this factor of its own, and the last for any larger
PATHS = 110  # of each figure
ALIKE = 60.0  # the greatest distance between the coded moments of two paths that match
MISFIT = 1.5, 0.03  # how far their landmarks may be apart: pixels, plus a share of the path's spread
CELL, ANGLES, SCALES = 0.16, 16, 3  # a cell's side over the symbol's size; cells to a turn and to an octave
LEAST_VOTERS = 0.08  # the share of the paths that must vote for one cell to make a peak
AGREEMENT = 2.0, 0.045  # how far a vote may move the symbol from a peak: pixels, plus a share of the size
LEAST_SCORE = 0.27  # of a peak that is reported
BALANCE = 2.5  # what it costs to hold too much or too little line
SATURATION = 0.5  # the power of the share of the paths through a stroke that have voted


class Votes(NamedTuple):
    """Each takes a point z of the figure, from its centre and mirrored or not, to `turn * z + centre`."""

    centre: Points
    turn: Points
    mirrored: NDArray[np.bool_]
    weight: Reals
    mine: Rows  # the paths that match
    theirs: Rows


class Table(NamedTuple):
    """Some paths of a page, each once."""

    path: Rows
    moments: NDArray[np.uint8]
    landmarks: Points
    spread: Reals  # of the landmarks
    keys: NDArray[np.int64]  # all their keys, ascending
    rows: Rows  # the path that each of those is a key of


def table_of(records: NDArray[np.void]) -> Table:
    path, first = np.unique(records["path"], return_index=True)
    keys = keys_of(records[first]).ravel()
    order = np.argsort(keys, kind="stable")
    moments, landmarks = records["moments"][first], records["landmarks"][first].astype(complex)
    return Table(
        path.astype(np.intp), moments, landmarks, landmarks.std(axis=1), keys[order], order // TABLES
    )


def pairs(page: Drawing, figures: Figures, pose: Reals) -> list[Pair]:
    """The paths that voted for a pose, of whichever figure of about its size matches more strokes."""
    size = figures.model.template.size * scale_of(pose)
    nearest = sorted(SIZES, key=lambda each: abs(np.log(each / size)))[:2]
    readings = (list(Voter(figures, each).pairs(page, pose)) for each in nearest)
    return max(readings, key=lambda found: len({row for _, rows in found for row in rows}))


class Voter:
    """The paths of an example at one size."""

    def __init__(self, figures: Figures, size: int) -> None:
        self._figures = figures
        self._figure = figure = figures.sized(size)
        least = max(size / SIZE_RANGE, figures.model.template.smallest * figures.model.template.size)
        scales = least / figure.size, (1e6 if size == SIZES[-1] else size * SIZE_RANGE / figure.size)
        self._complete = len(figure.segments) <= MOST_STROKES
        records, strokes, starts = serialise(figure.graph) if self._complete else NO_PATHS
        self._to_figure = np.linalg.inv(figure.to_template)[:2]
        landmarks = records["landmarks"].astype(complex) - complex(*self._to_figure[:, 2])
        through = np.zeros((len(records), len(figure.segments)))
        through[np.repeat(records["path"], np.diff(starts)), strokes] = 1
        chosen = _telling(through, lengths(figure.segments), np.minimum(landmarks.std(axis=1), 0.15 * size))
        self._landmarks, self._through = landmarks[chosen], through[chosen]
        self._spreads = np.outer(self._landmarks.std(axis=1), scales)  # the least and most of a partner
        self._moments, self.keys = records["moments"][chosen], keys_of(records[chosen])
        self._lengths = lengths(figure.segments) * self._through.any(axis=0)

    def find(self, table: Table, page: Drawing) -> Findings:
        """The peaks of the votes of one page's paths."""
        votes = self._votes(table)
        peaks = _peaks(votes, self._figure.size, len(self.keys))
        centres, turns, ballots = _gather(*votes[:5], peaks, self._figure.size, len(self.keys))
        share = ballots @ self._through / self._through.sum(axis=0).clip(1)
        found = share**SATURATION @ self._lengths / max(self._lengths.sum(), 1)
        axes = np.column_stack([turns, turns * np.where(votes.mirrored[peaks], -1j, 1j)])
        columns = np.column_stack([axes * self._to_figure[0, 0], centres])
        poses = np.stack([columns.real, columns.imag], axis=1)
        scores = found * plausibility(poses, self._figure)
        poses, scores = poses[scores >= LEAST_SCORE], scores[scores >= LEAST_SCORE]
        return Findings(
            poses, scores / (1 + np.array([self._imbalance(page, pose) for pose in poses])), self._complete
        )

    def _imbalance(self, page: Drawing, pose: Reals) -> float:
        """How much more or less line the region holds than the example. Votes see no lone straight line."""
        window = Window(page, self._figures, pose)
        mine = moved(window.figure.segments, window.placing)
        surplus = window.inside(page.segments[window.strokes]).sum() - window.inside(mine).sum()
        return float(BALANCE * abs(surplus) / lengths(mine).sum())

    def pairs(self, page: Drawing, pose: Reals) -> Iterator[Pair]:
        """The paths that vote for a pose, less those that add no stroke to the ones before."""
        records, strokes, starts = serialise(page.graph)
        votes, placing = self._votes(table_of(records)), pose @ self._figure.to_template
        mirrored, turn = np.linalg.det(pose[:, :2]) < 0, complex(*placing[:, 0])
        apart = np.hypot(
            abs(votes.centre - complex(*pose[:, 2])), abs(votes.turn - turn) * self._figure.size / 2
        )
        reach = AGREEMENT[0] + AGREEMENT[1] * abs(turn) * self._figure.size
        near, seen = np.flatnonzero((apart < reach) & (votes.mirrored == mirrored)), set[int]()
        for vote in near[np.argsort(apart[near])]:
            rows = strokes[starts[votes.theirs[vote]] : starts[votes.theirs[vote] + 1]]
            if not seen.issuperset(rows):
                seen.update(rows)
                yield moved(self._figure.segments[self._through[votes.mine[vote]] > 0], placing), rows

    def _votes(self, table: Table) -> Votes:
        """In order of x."""
        spans = np.searchsorted(table.keys, np.stack([self.keys, self.keys + 1], axis=2))
        pairs = _collisions(self._moments, self._spreads, table, spans)
        centre, turn, weight = _fits(self._landmarks, table.landmarks, pairs)
        row, way = np.nonzero(weight)
        order = np.argsort(centre[row, way].real, kind="stable")
        row, way = row[order], way[order]
        return Votes(
            centre[row, way],
            turn[row, way],
            way > 1,
            weight[row, way],
            pairs[row, 0],
            table.path[pairs[row, 1]],
        )


def _telling(through: Reals, length: Reals, spread: Reals) -> Rows:
    """Large paths, each along the strokes that the ones before cover least."""
    worth, covered, chosen = spread / (through @ length), np.zeros(len(length)), []
    for _ in range(min(PATHS, len(through))):
        chosen.append(int(np.argmax(worth * (through @ (length / (1 + covered))))))
        worth[chosen[-1]] = 0
        covered += through[chosen[-1]]
    return np.array(chosen, np.intp)


def _peaks(votes: Votes, size: float, paths: int) -> Rows:
    """The strongest vote of each cell in which enough paths agree, fullest first. Each scale has its grid."""
    level = np.round(SCALES * np.log2(np.abs(votes.turn)))
    place = votes.centre / (CELL * size * 2 ** (level / SCALES))
    angle = np.round(np.angle(votes.turn) / (2 * np.pi) * ANGLES) % ANGLES
    cell = np.zeros(len(level), np.int64)
    for column, bits in ((place.real, 18), (place.imag, 18), (level, 6), (angle, 5), (votes.mirrored, 1)):
        cell = cell << bits | np.floor(column).astype(np.int64) % (1 << bits)
    cells, voters = np.unique(np.unique(cell * PATHS + votes.mine) // PATHS, return_counts=True)
    order = np.lexsort((-votes.weight, cell))
    fullest = np.argsort(-voters, kind="stable")[: np.count_nonzero(voters >= max(LEAST_VOTERS * paths, 2))]
    return order[np.searchsorted(cell[order], cells[fullest])]


@jit
def _collisions(mine: NDArray[np.uint8], spreads: Reals, page: Table, spans: Rows) -> Rows:
    """(c, 2) the paths that share a bucket and are alike. A bucket is a span of the page's rows."""
    found, count = np.empty(((spans[:, :, 1] - spans[:, :, 0]).sum(), 2), np.intp), 0
    last_met = np.full(len(page.path), -1)
    for i in range(len(mine)):
        for table in range(TABLES):
            for k in page.rows[spans[i, table, 0] : spans[i, table, 1]]:
                if last_met[k] != i and spreads[i, 0] <= page.spread[k] <= spreads[i, 1]:
                    distance = 0.0
                    for moment in range(mine.shape[1]):
                        distance += (float(mine[i, moment]) - float(page.moments[k, moment])) ** 2
                    found[count, 0], found[count, 1], last_met[k] = i, k, i
                    count += distance < ALIKE**2
    return found[:count]


@jit
def _fits(mine: Points, theirs: Points, pairs: Rows) -> tuple[Points, Points, Reals]:
    """The poses that lay each path on its partner, and their weights: both ways round, then mirrored."""
    centre, turn = np.zeros((len(pairs), 4), np.complex128), np.zeros((len(pairs), 4), np.complex128)
    weight = np.zeros((len(pairs), 4))
    for row in range(len(pairs)):
        for way in range(4):
            z_sum = w_sum = product = 0j
            zz = ww = 0.0
            for k in range(LANDMARKS):
                z, w = mine[pairs[row, 0], k], theirs[pairs[row, 1], LANDMARKS - 1 - k if way % 2 else k]
                z = z.conjugate() if way > 1 else z
                z_sum, w_sum, product = z_sum + z, w_sum + w, product + w * z.conjugate()
                zz, ww = zz + z.real**2 + z.imag**2, ww + w.real**2 + w.imag**2
            zz, ww = (
                zz - (z_sum * z_sum.conjugate()).real / LANDMARKS,
                ww - (w_sum * w_sum.conjugate()).real / LANDMARKS,
            )
            fitted = (product - w_sum * z_sum.conjugate() / LANDMARKS) / zz
            allowed = LANDMARKS * (MISFIT[0] + MISFIT[1] * np.sqrt(ww / LANDMARKS)) ** 2
            strain = (ww - (fitted.real**2 + fitted.imag**2) * zz) / allowed
            centre[row, way], turn[row, way] = (w_sum - fitted * z_sum) / LANDMARKS, fitted
            weight[row, way] = max(1 - 0.25 * strain, 0.0)
    return centre, turn, weight


@jit
def _gather(
    centres: Points,
    turns: Points,
    mirrored: NDArray[np.bool_],
    weights: Reals,
    mine: Rows,
    peaks: Rows,
    size: float,
    paths: int,
) -> tuple[Points, Points, Reals]:
    """Move each peak to the mean of the votes around it, and give it each path's best vote there."""
    means, turnings = np.empty(len(peaks), np.complex128), np.empty(len(peaks), np.complex128)
    ballots, is_counted = np.zeros((len(peaks), paths)), np.zeros(len(centres), np.bool_)
    for row, peak in enumerate(peaks):
        centre, turn, first, last = centres[peak], turns[peak], peak, peak
        extent = 0.0 if is_counted[peak] else CELL * size * abs(turn)
        while first > 0 and centres[first - 1].real > centre.real - extent:
            first -= 1
        while last < len(centres) and centres[last].real < centre.real + extent:
            last += 1
        for sweep in range(3):
            reach = (AGREEMENT[0] + AGREEMENT[1] * size * abs(turn)) * (1 if sweep else 1.5)
            total, centre_sum, turn_sum = 1e-9, 1e-9 * centre, 1e-9 * turn
            for v in range(first, last):
                shift, twist = centres[v] - centre, (turns[v] - turn) * (size / 2)
                apart = shift.real**2 + shift.imag**2 + twist.real**2 + twist.imag**2
                if apart < reach**2 and mirrored[v] == mirrored[peak]:
                    total, centre_sum = total + weights[v], centre_sum + weights[v] * centres[v]
                    turn_sum += weights[v] * turns[v]
                    if sweep == 2:
                        ballots[row, mine[v]], is_counted[v] = max(ballots[row, mine[v]], weights[v]), True
            centre, turn = centre_sum / total, turn_sum / total
        means[row], turnings[row] = centre, turn
    return means, turnings, ballots
