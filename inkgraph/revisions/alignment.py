"""Lay one page on another: shared shingles propose pairs of landmarks, and RANSAC finds their pose."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from inkgraph.revisions.landmarks import Landmarks, View
from inkgraph.sheet import Pixels

Matrix = NDArray[Any]
Rows = NDArray[np.intp]

COMMONEST = 16  # a shingle that a page has more often than this pairs nothing
FEWEST_PAIRS = 6
ROUGH = 0.006  # of the drawing's extent: how near the first pose must bring a pair
LIKE_SIZE = 0.08  # the logarithm of two radii's ratio
MOST_STRETCH = 1.1


@dataclass(frozen=True)
class Alignment:
    matrix: Matrix  # (3, 3) from the first page's pixels to the second's
    error: float  # the median distance between paired landmarks, in the second's pixels


def rough_pose(first: View, second: View) -> Matrix | None:
    """The (2, 3) turn, scale and shift that brings most landmarks together, if there is one."""
    ours, theirs = _proposals(first, second)
    if len(ours) < FEWEST_PAIRS:
        return None
    source, target = _xy(first.marks)[ours], _xy(second.marks)[theirs]
    return cv2.estimateAffinePartial2D(
        source, target, ransacReprojThreshold=_reach(second.marks), maxIters=5000, confidence=0.999
    )[0]


def refined(first: Landmarks, second: Landmarks, matrix: Matrix) -> Alignment | None:
    """The affine map near a rough pose that fits the landmarks best, or None if too few bear it out."""
    reach = _reach(second)
    for _ in range(4):
        if not _is_plausible(matrix):
            return None
        ours, theirs, apart = _coinciding(first, second, matrix, reach)
        if len(ours) < FEWEST_PAIRS:
            return None
        found = Alignment(np.vstack([matrix, (0, 0, 1)]), float(np.median(apart)))
        matrix, reach = _refitted(matrix, _xy(first)[ours], _xy(second)[theirs]), 2.5 * found.error + 0.3
    return found


def scale_of(matrix: Matrix) -> float:
    return float(np.sqrt(abs(np.linalg.det(matrix[:2, :2]))))


def warp(ink: Pixels, matrix: Matrix, shape: tuple[int, ...]) -> Pixels:
    """Ink, 0 or 255, carried onto a page of this shape. Lines that shrink are kept whole."""
    if (side := int(1 / scale_of(matrix)) | 1) > 1:
        ink = np.asarray(cv2.dilate(ink, np.ones((side, side), np.uint8)))
    centred = matrix[:2].astype(float)  # OpenCV counts from the centres of pixels
    centred[:, 2] += centred[:, :2].sum(axis=1) / 2 - 0.5
    return np.asarray(
        cv2.threshold(cv2.warpAffine(ink, centred, shape[::-1]), 100, 255, cv2.THRESH_BINARY)[1]
    )


def _proposals(first: View, second: View) -> tuple[Rows, Rows]:
    """Each landmark with the one that shares most of its shingles. A rare shingle counts for more."""
    start, stop = (np.searchsorted(second.shingles, first.shingles, side) for side in ("left", "right"))
    counts = stop - start
    shingle, same = _ranges(start, counts * (counts <= COMMONEST))
    pairs, pair = np.unique(first.owners[shingle] << 16 | second.owners[same], return_inverse=True)
    votes, ours, theirs = np.bincount(pair, 1 / counts[shingle]), pairs >> 16, pairs & 0xFFFF
    best = _is_greatest(votes, ours) & _is_greatest(votes, theirs)
    return ours[best], theirs[best]


def _coinciding(
    first: Landmarks, second: Landmarks, matrix: Matrix, reach: float
) -> tuple[Rows, Rows, NDArray[np.floating]]:
    """The pairs of landmarks that a pose gives one place and size, and how far apart it leaves them."""
    moved = (_xy(first) @ matrix[:, :2].T + matrix[:, 2]) @ (1, 1j)
    by_x = np.argsort(second["at"].real)
    start, stop = np.searchsorted(second["at"].real[by_x], [moved.real - reach, moved.real + reach])
    ours, column = _ranges(start, stop - start)
    theirs = by_x[column]
    apart = abs(moved[ours] - second["at"][theirs])
    growth = np.log(first["radius"][ours] * scale_of(matrix) / second["radius"][theirs])
    near = np.flatnonzero((apart < reach) & (abs(growth) <= LIKE_SIZE))
    near = near[np.argsort(apart[near], kind="stable")]
    nearest = near[np.unique(ours[near], return_index=True)[1]]
    return ours[nearest], theirs[nearest], apart[nearest]


def _ranges(starts: Rows, counts: Rows) -> tuple[Rows, Rows]:
    """Every number of some ranges, each after the row of its range."""
    rows = np.repeat(np.arange(len(counts)), counts)
    return rows, np.arange(len(rows)) + (starts + counts - counts.cumsum())[rows]


def _is_greatest(votes: NDArray[np.number], groups: Rows) -> NDArray[np.bool_]:
    greatest = np.zeros(groups.max(initial=0) + 1)
    np.maximum.at(greatest, groups, votes)
    return np.asarray(votes == greatest[groups])


def _refitted(matrix: Matrix, source: Matrix, target: Matrix) -> Matrix:
    """Least squares, held lightly to the last pose in case the landmarks lie on one line."""
    middle = source.mean(axis=0)
    rows = np.column_stack([source - middle, np.ones(len(source))])
    misses = target - source @ matrix[:, :2].T - matrix[:, 2]
    change = np.linalg.solve(rows.T @ rows + np.diag([1e3, 1e3, 0]), rows.T @ misses).T
    change[:, 2] -= change[:, :2] @ middle
    return matrix + change


def _is_plausible(matrix: Matrix) -> bool:
    if not np.isfinite(matrix).all():
        return False
    longer, shorter = np.linalg.svd(matrix[:, :2], compute_uv=False)
    return bool(0.1 < shorter <= longer < min(10, MOST_STRETCH * shorter))


def _reach(marks: Landmarks) -> float:
    return float(ROUGH * np.ptp(_xy(marks), axis=0).mean() + 2)


def _xy(marks: Landmarks) -> Matrix:
    return np.column_stack([marks["at"].real, marks["at"].imag]).astype(np.float64)
