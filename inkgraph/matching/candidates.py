"""From postings to candidate poses, without a look at any page.

A posting *proposes* a pose if its sketch holds the bits that the example needs, and proposals that
agree vote for each other. That gives each pose two figures. Its *promise* depends on its own page
alone and decides whether it is verified. Its *surprise* says how rare such votes are in the whole
archive and decides how soon.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inkgraph.graphs import Floats, Indices
from inkgraph.jit import inlined, jit
from inkgraph.keys import ANGLE_STEPS, RADIUS_STEPS, Sketches
from inkgraph.matching.affine import agree, scale_of
from inkgraph.matching.pattern import Pattern
from inkgraph.matching.probes import IDEAL, KNOWN, NEEDED, UNWANTED
from inkgraph.matching.symmetry import canonical
from inkgraph.matching.template import PATHS

LEAST_FOUND = 0.8  # of the bits that the example needs
UNEXPECTED = 0.2  # what a bit that the example lacks costs, against one that it needs
LEAST_LIKENESS = 0.72
RUNNER_UP = 0.05  # how much less alike than a path's best frame another may be
AGREEMENT, DUPLICATE = 0.14, 0.03  # shares of the symbol's size within which poses vote together, or are one
GRADES = 64  # of closeness
ALL = (~np.uint64(0),) * 4
VOTES = 0.5
LEAST_PROMISE = 0.95


class Proposals(NamedTuple):
    """One row per posting and frame that are alike."""

    page: Indices
    frame: Indices  # row in `Frames`
    pose: Floats  # (c, 6) affine map from the template to the page's working pixels
    likeness: Floats  # up to 1; clutter lowers it little
    closeness: Floats  # up to 1, for a clean copy

    def take(self, rows: NDArray[np.integer]) -> "Proposals":
        return Proposals._make(np.take(column, rows, axis=0) for column in self)


class Candidates(NamedTuple):
    """Poses of one model that are worth verifying, by page and then by promise."""

    page: Indices
    pose: Floats
    promise: Floats
    surprise: Floats

    def on(self, page: int) -> Floats:
        """The poses on one page."""
        start, stop = np.searchsorted(self.page, np.array([page, page + 1], self.page.dtype))
        return self.pose[start:stop]

    def take(self, rows: NDArray[np.integer] | NDArray[np.bool_]) -> "Candidates":
        return Candidates(self.page[rows], self.pose[rows], self.promise[rows], self.surprise[rows])


def propose(pattern: Pattern, postings: dict[int, NDArray[np.void]]) -> Proposals:
    """Compare each posting with the frames that its key stands for."""
    probes, keys = pattern.probes, np.array(list(postings), np.int64)
    starts, stops = (np.searchsorted(probes.keys, keys, side) for side in ("left", "right"))
    parts = [
        Proposals(*_compare(records, probes.rows[start:stop], *probes.frames[1:]))
        for records, start, stop in zip(postings.values(), starts, stops, strict=True)
        if start < stop
    ]
    return joined(parts)


def joined(parts: list[Proposals]) -> Proposals:
    """All the rows of any number of parts."""
    integers, floats = np.zeros(0, np.int32), np.zeros(0, np.float32)
    none = Proposals(integers, integers, floats.reshape(0, 6), floats, floats)
    return Proposals(*map(np.concatenate, zip(none, *parts, strict=True)))


def shortlist(pattern: Pattern, proposals: Proposals, most: int) -> Proposals:
    """No more than so many proposals: those that are rarest."""
    if len(proposals.page) <= most:
        return proposals
    frames = pattern.probes.frames
    rarity = _rarity((frames.model * PATHS + frames.path)[proposals.frame], proposals.closeness)
    rows = np.sort(np.argpartition(-rarity, most)[:most])
    return proposals.take(rows)


def elect(pattern: Pattern, model: int, proposals: Proposals, complete: bool) -> Candidates:
    """The candidates of one model. Votes can be demanded only if the proposals are `complete`."""
    frames, own = pattern.probes.frames, pattern.models[model]
    rows = np.flatnonzero(frames.model[proposals.frame] == model)
    poses = canonical(proposals.pose.take(rows, axis=0), pattern.symmetries[model])
    by_place = np.argsort(proposals.page[rows] * 65536.0 + poses[:, 2])
    rows, poses = rows[by_place], poses.take(by_place, axis=0)
    page, path = proposals.page[rows], frames.path[proposals.frame[rows]]
    rarity = _rarity(path, proposals.closeness[rows])
    paths = len(own.paths.starts) - 1
    promise, surprise = _vote(page, poses, proposals.likeness[rows], rarity, path, paths, own.template.size)
    rows = np.flatnonzero(promise > (LEAST_PROMISE if complete else LEAST_LIKENESS))
    return Candidates(page, poses, promise, surprise).take(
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


@inlined
def _ones(word: np.uint64) -> int:
    """Count set bits. The compiler knows this idiom and emits one instruction."""
    word -= (word >> np.uint64(1)) & np.uint64(0x5555555555555555)
    word = (word & np.uint64(0x3333333333333333)) + ((word >> np.uint64(2)) & np.uint64(0x3333333333333333))
    word = (word + (word >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return int(np.int64((word * np.uint64(0x0101010101010101)) >> np.uint64(56)))


@inlined
def _shared(sketch: tuple[np.uint64, ...], sketches: Sketches, frame: int, kind: int) -> int:
    shared = 0
    for word in range(4):
        shared += _ones(sketch[word] & sketches[frame, kind, word])
    return shared


@jit
def _compare(
    records: NDArray[np.void],
    frames: Indices,
    path: Indices,
    to_frame: Floats,
    bias: Floats,
    least_code: Indices,
    sketches: Sketches,
) -> tuple[Indices, Indices, Floats, Floats, Floats]:
    """Of the frames of one path that a posting is like, only the likest are kept."""
    needed = np.array([_shared(ALL, sketches, f, NEEDED) for f in frames], np.float32)
    alike, best, kept = np.empty(len(frames), np.float32), np.zeros(PATHS, np.float32), []
    for row in range(len(records)):
        words, code, any_alike = records[row]["sketch"], records[row]["frame"][0], False
        sketch = (words[0], words[1], words[2], words[3])
        for k, f in enumerate(frames):
            found, alike[k] = _shared(sketch, sketches, f, NEEDED), 0
            if found >= LEAST_FOUND * needed[k] > 0 and code >= least_code[f]:
                alike[k] = (found - UNEXPECTED * _shared(sketch, sketches, f, UNWANTED)) / needed[k] - bias[f]
                best[path[f]], any_alike = max(best[path[f]], alike[k]), True
        if any_alike:
            for k, f in enumerate(frames):
                if alike[k] >= max(LEAST_LIKENESS, best[path[f]] - RUNNER_UP):
                    both = _shared(sketch, sketches, f, IDEAL)
                    either = _shared(ALL, sketches, f, IDEAL) + _shared(sketch, sketches, f, KNOWN) - both
                    kept.append((row, f, alike[k], both / either))
            for f in frames:
                best[path[f]] = 0
    page, frame = np.empty(len(kept), np.int32), np.empty(len(kept), np.int32)
    pose, figures = np.empty((len(kept), 6), np.float32), np.empty((2, len(kept)), np.float32)
    for k, (row, f, likeness, closeness) in enumerate(kept):
        record = records[row]
        radius, angle = np.exp(record["frame"][0] / RADIUS_STEPS), record["frame"][1] / ANGLE_STEPS
        cos, sin = radius * np.cos(angle), radius * np.sin(angle)
        for column in range(3):
            pose[k, column] = cos * to_frame[f, column] - sin * to_frame[f, 3 + column]
            pose[k, 3 + column] = sin * to_frame[f, column] + cos * to_frame[f, 3 + column]
        pose[k, 2] += record["x"]
        pose[k, 5] += record["y"]
        page[k], frame[k], figures[0, k], figures[1, k] = record["page"], f, likeness, closeness
    return page, frame, pose, figures[0], figures[1]


@jit
def _vote(
    page: Indices, poses: Floats, likeness: Floats, rarity: Floats, path: Indices, paths: int, size: float
) -> tuple[Floats, Floats]:
    """Each proposal's promise and surprise, or 0 where a better one is the same. They come by page and x."""
    promise, surprise = np.zeros(len(page), np.float32), np.zeros(len(page), np.float32)
    votes, pose = np.empty(PATHS, np.float32), np.empty(6, np.float32)
    for i in range(len(page)):
        for column in range(6):
            pose[column] = poses[i, column]
        votes[:], extent, is_duplicate = -1, size * scale_of(pose), False
        for step in (-1, 1):
            k = i
            while (
                0 <= k < len(page) and page[k] == page[i] and abs(poses[k, 2] - pose[2]) < AGREEMENT * extent
            ):
                if agree(pose, poses[k], size, AGREEMENT * extent):
                    votes[path[k]] = max(votes[path[k]], rarity[k])
                    if (likeness[k], -path[k], k) > (likeness[i], -path[i], i):
                        is_duplicate |= agree(pose, poses[k], size, DUPLICATE * extent)
                k += step
        if not is_duplicate:
            voters = cubes = 0.0
            for vote in votes:
                voters, cubes = voters + (vote >= 0), cubes + max(float(vote), 0.0) ** 3
            promise[i], surprise[i] = likeness[i] + VOTES * np.sqrt(voters / paths), np.cbrt(cubes)
    return promise, surprise
