"""A posting *proposes* a pose if its sketch holds the bits that the example needs."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inkgraph.graphs import Floats, Indices, Postings
from inkgraph.jit import inlined, jit
from inkgraph.keys import ANGLE_STEPS, RADIUS_STEPS, Sketches
from inkgraph.lanes import ones
from inkgraph.matching.probes import IDEAL, KNOWN, NEEDED, UNWANTED, Frames, Probes
from inkgraph.matching.template import PATHS

LEAST_FOUND = 0.8  # of the bits that the example needs
UNEXPECTED = 0.4  # what a bit that the example lacks costs, against one that it needs
MOST_UNEXPECTED = 0.07  # and the most that all such bits cost, for text may cover a whole sketch
LEAST_LIKENESS = 0.72
RUNNER_UP = 0.05  # how much less alike than a path's best frame another may be
ALL = (~np.uint64(0),) * 4

Sketch = tuple[np.uint64, ...]
Alike = tuple[int, int, float, float]  # record, frame, likeness, closeness


class Proposals(NamedTuple):
    """One row per posting and frame that are alike."""

    page: Indices
    frame: Indices  # row in `Frames`
    pose: Floats  # (c, 6) affine map from the template to the page's working pixels
    likeness: Floats  # up to 1; clutter lowers it little
    closeness: Floats  # up to 1, for a clean copy

    def take(self, rows: NDArray[np.integer]) -> "Proposals":
        return Proposals._make(np.take(column, rows, axis=0) for column in self)


def propose(probes: Probes, postings: Postings) -> Proposals:
    """Compare each posting with the frames that its key stands for."""
    return Proposals(*_propose(postings.keys, postings.records, probes))


def joined(parts: list[Proposals]) -> Proposals:
    """All the rows of any number of parts."""
    integers, floats = np.zeros(0, np.int32), np.zeros(0, np.float32)
    none = Proposals(integers, integers, floats.reshape(0, 6), floats, floats)
    return Proposals(*map(np.concatenate, zip(none, *parts, strict=True)))


@jit
def _propose(
    keys: NDArray[np.int64], records: NDArray[np.void], probes: Probes
) -> tuple[Indices, Indices, Floats, Floats, Floats]:
    kept, start = [(0, 0, 0.0, 0.0) for _ in range(0)], 0
    for stop in range(1, len(keys) + 1):
        if stop == len(keys) or keys[stop] != keys[start]:
            first, last = (
                np.searchsorted(probes.keys, keys[start]),
                np.searchsorted(probes.keys, keys[start] + 1),
            )
            if first < last:
                _compare(records, start, stop, probes.frames, probes.rows[first:last], kept)
            start = stop
    return _posed(records, probes.frames.to_frame, kept)


@inlined
def _shared(sketch: Sketch, sketches: Sketches, frame: int, kind: int) -> int:
    shared = 0
    for word in range(4):
        shared += ones(sketch[word] & sketches[frame, kind, word])
    return shared


@jit
def _compare(
    records: NDArray[np.void], start: int, stop: int, frames: Frames, rows: Indices, kept: list[Alike]
) -> None:
    """Some records against some frames. Of a path's frames that a record is like, the likest are kept."""
    sketches, path, bias, least_code = (
        frames.sketches[rows],
        frames.model[rows] * PATHS + frames.path[rows],
        frames.bias[rows],
        frames.least_code[rows],
    )
    needed = np.array([_shared(ALL, sketches, k, NEEDED) for k in range(len(rows))], np.float32)
    passed, alike, best = (
        np.empty(len(rows), np.uint32),
        np.empty(len(rows), np.float32),
        np.zeros(path.max() + 1, np.float32),
    )
    for row in range(start, stop):
        words, code, count = records[row]["sketch"], records[row]["frame"][0], 0
        sketch = (words[0], words[1], words[2], words[3])
        for k in range(len(rows)):
            passed[count] = k
            count += (_shared(sketch, sketches, k, NEEDED) >= LEAST_FOUND * needed[k] > 0) & (
                code >= least_code[k]
            )
        for i in range(count):
            k = passed[i]
            clutter = min(UNEXPECTED * _shared(sketch, sketches, k, UNWANTED), MOST_UNEXPECTED * needed[k])
            alike[i] = (_shared(sketch, sketches, k, NEEDED) - clutter) / needed[k] - bias[k]
            best[path[k]] = max(best[path[k]], alike[i])
        for i in range(count):
            k = passed[i]
            if alike[i] >= max(LEAST_LIKENESS, best[path[k]] - RUNNER_UP):
                both = _shared(sketch, sketches, k, IDEAL)
                either = _shared(ALL, sketches, k, IDEAL) + _shared(sketch, sketches, k, KNOWN) - both
                kept.append((row, int(rows[k]), float(alike[i]), both / either))
        for i in range(count):
            best[path[passed[i]]] = 0


@jit
def _posed(
    records: NDArray[np.void], to_frame: Floats, kept: list[Alike]
) -> tuple[Indices, Indices, Floats, Floats, Floats]:
    page, frame = np.empty(len(kept), np.int32), np.empty(len(kept), np.int32)
    pose, figures = np.empty((len(kept), 6), np.float32), np.empty((2, len(kept)), np.float32)
    for k, (row, f, likeness, closeness) in enumerate(kept):
        record = records[row]
        if k == 0 or row != kept[k - 1][0]:
            radius = np.exp(np.float32(record["frame"][0] / RADIUS_STEPS))
            angle = np.float32(record["frame"][1] / ANGLE_STEPS)
            cos, sin = radius * np.cos(angle), radius * np.sin(angle)
        for column in range(3):
            pose[k, column] = cos * to_frame[f, column] - sin * to_frame[f, 3 + column]
            pose[k, 3 + column] = sin * to_frame[f, column] + cos * to_frame[f, 3 + column]
        pose[k, 2] += record["x"]
        pose[k, 5] += record["y"]
        page[k], frame[k], figures[0, k], figures[1, k] = record["page"], f, likeness, closeness
    return page, frame, pose, figures[0], figures[1]
