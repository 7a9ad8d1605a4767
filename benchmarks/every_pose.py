"""What the index loses: the verifier is given a lattice of all poses in place of the index's candidates."""

from itertools import product

import cv2
import numpy as np

from inkgraph.graphs import Floats
from inkgraph.matching import score
from inkgraph.matching.pattern import Pattern
from inkgraph.matching.ranking import Matches, distinct
from inkgraph.matching.template import Template
from inkgraph.matching.verify import verify
from inkgraph.packing import PackedPage

SHIFT, ANGLES, SCALE_STEP = 0.08, 30, 1.15  # the shift is a share of the symbol's size
REACH, SAMPLES, MISSES = 0.09, 16, 2  # a pose is verified unless more samples than this are far from ink


def occurrences(page: PackedPage, pattern: Pattern, scales: tuple[float, float]) -> Matches:
    """Every accepted occurrence whose scale, in working pixels, is in the range."""
    template, weights = pattern.models[0].template, score.weights()
    paper = 1 - np.unpackbits(page.bits, axis=1, bitorder="little")
    to_ink = cv2.distanceTransform(paper, cv2.DIST_L2, 3)
    steps = np.geomspace(*scales, 1 + round(np.log(scales[1] / scales[0]) / np.log(SCALE_STEP)))
    lattice = [
        _near_ink(to_ink, template, scale, 2 * np.pi * turn / ANGLES, flip)
        for scale, turn, flip in product(steps, range(ANGLES), (1, -1))
    ]
    found = [verify(page, template, poses, weights, -np.log(score.ACCEPTED)) for poses in lattice]
    poses, terms = map(np.concatenate, zip(*found, strict=True))
    zeros = np.zeros(len(poses), np.int32)
    return distinct(Matches(zeros, zeros, poses, terms @ weights), pattern.models)


def _near_ink(to_ink: Floats, template: Template, scale: float, angle: float, flip: int) -> Floats:
    size, cos, sin = template.size * scale, scale * np.cos(angle), scale * np.sin(angle)
    linear = np.array([[flip * cos, -sin], [flip * sin, cos]])
    y, x = np.mgrid[0 : to_ink.shape[0] : SHIFT * size, 0 : to_ink.shape[1] : SHIFT * size].reshape(2, -1)
    misses = np.zeros(len(x), np.int8)
    for dx, dy in template.samples[:2, :SAMPLES].T @ linear.T:
        rows, columns = (y + dy).clip(0, len(to_ink) - 1), (x + dx).clip(0, to_ink.shape[1] - 1)
        misses += to_ink[rows.astype(int), columns.astype(int)] > REACH * size
        alive = misses <= MISSES
        x, y, misses = x[alive], y[alive], misses[alive]
    poses = np.tile(np.column_stack([linear, (0, 0)]).ravel(), (len(x), 1)).astype(np.float32)
    poses[:, 2], poses[:, 5] = x, y
    return poses
