"""From postings to candidate poses, without a look at any page.

A posting proposes a pose if its sketch holds the bits that the example needs. Proposals that agree
vote for each other, and a pose's *promise* grows with the share of the example's paths behind it.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inkgraph.graphs import Floats, Indices
from inkgraph.jit import inlined, jit
from inkgraph.keys import ANGLE_STEPS, RADIUS_STEPS, Sketches
from inkgraph.matching.alignment import agree, scale_of
from inkgraph.matching.pattern import Pattern
from inkgraph.matching.symmetry import canonical

LEAST_FOUND = 0.8  # of the bits that the example needs
UNEXPECTED = 0.2  # what a bit that the example lacks costs, against one that it needs
LEAST_LIKENESS = 0.72
RUNNER_UP = 0.05  # how much less alike than a path's best frame another may be
AGREEMENT, DUPLICATE = 0.14, 0.03  # shares of the symbol's size within which poses vote together, or are one
VOTES = 0.5
LEAST_PROMISE = 0.95


class Proposals(NamedTuple):
    """One row per posting and frame that are alike."""

    page: Indices
    frame: Indices  # row in `Frames`
    pose: Floats  # (c, 6) affine map from the template to the page's working pixels
    likeness: Floats  # of the sketches, up to 1


class Candidates(NamedTuple):
    """Poses of one model that are worth verifying, by page and then best first."""

    page: Indices
    pose: Floats
    promise: Floats

    def on(self, page: int) -> Floats:
        """The poses on one page."""
        start, stop = np.searchsorted(self.page, np.array([page, page + 1], self.page.dtype))
        return self.pose[start:stop]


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
    none = Proposals(np.zeros(0, "i4"), np.zeros(0, "i4"), np.zeros((0, 6), "f4"), np.zeros(0, "f4"))
    return Proposals(*map(np.concatenate, zip(none, *parts, strict=True)))


def elect(pattern: Pattern, model: int, proposals: Proposals, complete: bool) -> Candidates:
    """The candidates of one model. Votes can be demanded only if the proposals are `complete`."""
    frames = pattern.probes.frames
    rows = np.flatnonzero(frames.model[proposals.frame] == model)
    page, poses = proposals.page[rows], canonical(proposals.pose[rows], pattern.symmetries[model])
    by_place = np.argsort(page * 65536.0 + poses[:, 2])
    rows, page, poses = rows[by_place], page[by_place], poses[by_place]
    path, paths = frames.path[proposals.frame[rows]], frames.path[frames.model == model].max() + 1
    size = pattern.models[model].template.size
    promise = _vote(page, poses, proposals.likeness[rows], path, paths, size)
    rows = np.flatnonzero(promise > (LEAST_PROMISE if complete else LEAST_LIKENESS))
    rows = rows[np.argsort(page[rows] * 4.0 - promise[rows], kind="stable")]
    return Candidates(page[rows], poses[rows], promise[rows])


@inlined
def _ones(word: np.uint64) -> int:
    """Count set bits. The compiler knows this idiom and emits one instruction."""
    word -= (word >> np.uint64(1)) & np.uint64(0x5555555555555555)
    word = (word & np.uint64(0x3333333333333333)) + ((word >> np.uint64(2)) & np.uint64(0x3333333333333333))
    word = (word + (word >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return int(np.int64((word * np.uint64(0x0101010101010101)) >> np.uint64(56)))


@jit
def _compare(
    records: NDArray[np.void],
    frames: Indices,
    path: Indices,
    to_frame: Floats,
    bias: Floats,
    least_code: Indices,
    sketches: Sketches,
) -> tuple[Indices, Indices, Floats, Floats]:
    needed, alike = np.zeros(len(frames), np.float32), np.empty(len(frames), np.float32)
    for k in range(len(frames)):
        for word in range(4):
            needed[k] += _ones(sketches[frames[k], 0, word])
    kept, best = [], np.zeros(64, np.float32)
    for row in range(len(records)):
        sketch, any_alike = records[row]["sketch"], False
        for k, f in enumerate(frames):
            found = unexpected = 0
            for word in range(4):
                found += _ones(sketch[word] & sketches[f, 0, word])
            alike[k] = 0
            if found >= LEAST_FOUND * needed[k] > 0 and records[row]["frame"][0] >= least_code[f]:
                for word in range(4):
                    unexpected += _ones(sketch[word] & sketches[f, 1, word])
                alike[k], any_alike = (found - UNEXPECTED * unexpected) / needed[k] - bias[f], True
                best[path[f]] = max(best[path[f]], alike[k])
        if any_alike:
            for k, f in enumerate(frames):
                if alike[k] >= max(LEAST_LIKENESS, best[path[f]] - RUNNER_UP):
                    kept.append((row, f, alike[k]))
            for f in frames:
                best[path[f]] = 0
    page, frame = np.empty(len(kept), np.int32), np.empty(len(kept), np.int32)
    pose, likeness = np.empty((len(kept), 6), np.float32), np.empty(len(kept), np.float32)
    for k, (row, f, worth) in enumerate(kept):
        record = records[row]
        radius, angle = np.exp(record["frame"][0] / RADIUS_STEPS), record["frame"][1] / ANGLE_STEPS
        cos, sin = radius * np.cos(angle), radius * np.sin(angle)
        for column in range(3):
            pose[k, column] = cos * to_frame[f, column] - sin * to_frame[f, 3 + column]
            pose[k, 3 + column] = sin * to_frame[f, column] + cos * to_frame[f, 3 + column]
        pose[k, 2] += record["x"]
        pose[k, 5] += record["y"]
        page[k], frame[k], likeness[k] = record["page"], f, worth
    return page, frame, pose, likeness


@jit
def _vote(page: Indices, poses: Floats, likeness: Floats, path: Indices, paths: int, size: float) -> Floats:
    """Each proposal's promise, or 0 where a better one is the same. They come by page and then by x."""
    promise = np.zeros(len(page), np.float32)
    for i in range(len(page)):
        pose, voters, is_duplicate = poses[i], np.uint64(0), False
        extent = size * scale_of(pose)
        for step in (-1, 1):
            k = i
            while (
                0 <= k < len(page) and page[k] == page[i] and abs(poses[k, 2] - pose[2]) < AGREEMENT * extent
            ):
                if agree(pose, poses, k, size, AGREEMENT * extent):
                    voters |= np.uint64(1) << np.uint64(path[k])
                    if (likeness[k], -path[k], k) > (likeness[i], -path[i], i):
                        is_duplicate |= agree(pose, poses, k, size, DUPLICATE * extent)
                k += step
        if not is_duplicate:
            promise[i] = likeness[i] + VOTES * np.sqrt(_ones(voters) / paths)
    return promise
