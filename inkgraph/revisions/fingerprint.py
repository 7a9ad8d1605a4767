"""What is kept of a page to find its revisions by, and how much two such pages have in common."""

from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np

from inkgraph.graphs import BLACK, Ink
from inkgraph.ingest.tracing import trace
from inkgraph.packing import pack_ink, unpack_ink
from inkgraph.revisions.alignment import Alignment, Matrix, refined, rough_pose, warp
from inkgraph.revisions.landmarks import Landmarks, landmarks_of, paired, placed
from inkgraph.sheet import Pixels, Placement

BANDS = 64
"""For each view and kind of shingle. A band is one MinHash value, as a rescan may keep only a twentieth."""

THUMBNAIL_AREA, BLURRED_AREA = 1.5e6, 0.7e6
BLUR, BLURRED_INK = 1.2, 0.3  # in pixels; and the share of a line's darkness that is still ink
CHANCE_SHIFT = (9, 7)  # thumbnail pixels down and across
LONG_LINES, LONG_LINE_WEIGHT = ((1, 61), (61, 1)), 0.1
CONVINCING = 0.9  # a score that no other pose will beat


@dataclass(frozen=True)
class Fingerprint:
    """The landmarks of two views of a page, in the pixels of its thumbnail.

    The sharp view tells drawings apart best. In the blurred one, lines that a scanner broke are whole again.
    """

    sharp: Landmarks
    blurred: Landmarks
    thumbnail: bytes  # as `packing.pack_ink` writes it
    zoom: float  # thumbnail pixels per working pixel


def fingerprint(tones: Pixels) -> Fingerprint:
    coverage, zoom = _resized(inked(tones), min(tones.size, THUMBNAIL_AREA))
    thumbnail = (coverage > 100 * zoom).astype(np.uint8)
    small, shrink = _resized(inked(thumbnail), BLURRED_AREA)
    haze = np.asarray(cv2.GaussianBlur(small, (0, 0), BLUR))
    line = np.percentile(haze[haze > 8], 75) if haze.max() > 8 else 255
    blurred = (haze > BLURRED_INK * line) * np.uint8(BLACK)
    return Fingerprint(_landmarks(tones, zoom), _landmarks(blurred, 1 / shrink), pack_ink(thumbnail), zoom)


def bands(page: Fingerprint) -> list[int]:
    """The LSH buckets of a page. Two pages share about as large a part of these as of their shingles."""
    from datasketch import MinHash

    buckets = []
    for kind, (marks, shingle) in enumerate(product((page.sharp, page.blurred), (placed, paired))):
        if (shingles := shingle(marks)).size:
            minhash = MinHash(BANDS, seed=1, hashfunc=int)
            minhash.update_batch(np.unique(shingles >> np.uint64(32)).tolist())
            buckets += [band << 32 | int(value) for band, value in enumerate(minhash.digest(), kind * BANDS)]
    return buckets


def compare(first: Fingerprint, second: Fingerprint) -> tuple[float, Alignment] | None:
    """The share of their ink that two pages have in common, and how their working pixels align."""
    score, best = 0.0, None
    landmarks = [np.concatenate([page.sharp, page.blurred]) for page in (first, second)]
    for views in (first.sharp, second.sharp), (first.blurred, second.blurred):
        pose = rough_pose(*views) if score < CONVINCING else None
        found = None if pose is None else refined(landmarks[0], landmarks[1], pose)
        if found and (common := _common(first, second, found.matrix)) > score:
            score, best = common, found
    if best is None:
        return None
    into, out_of = np.diag([first.zoom, first.zoom, 1]), np.diag([1 / second.zoom, 1 / second.zoom, 1])
    return score, Alignment(out_of @ best.matrix @ into, best.error / second.zoom)


def inked(tones: Pixels) -> Pixels:
    """255 wherever there is ink."""
    return np.asarray(cv2.threshold(tones, 0, 255, cv2.THRESH_BINARY)[1])


def _resized(ink: Pixels, area: float) -> tuple[Pixels, float]:
    zoom = max((area / ink.size) ** 0.5, 1 / min(ink.shape))
    return np.asarray(cv2.resize(ink, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)), zoom


def _landmarks(tones: Pixels, zoom: float) -> Landmarks:
    marks = landmarks_of(trace(Ink(tones, Placement())).paths)
    marks["at"] *= zoom
    marks["radius"] *= zoom
    return marks


def _common(first: Fingerprint, second: Fingerprint, matrix: Matrix) -> float:
    ours, theirs = inked(unpack_ink(first.thumbnail)), inked(unpack_ink(second.thumbnail))
    return float(np.sqrt(_covered(theirs, ours, matrix) * _covered(ours, theirs, np.linalg.inv(matrix))))


def _covered(page: Pixels, other: Pixels, matrix: Matrix) -> float:
    """The share of a page's ink that lies on the other's, beyond the share that would if it were misplaced.

    Any two pages of dense text cover much of each other, and any two sheets of a set have the same frame.
    """
    near = np.ones((3, 3), np.uint8)
    wide, cover = cv2.dilate(page, near), cv2.dilate(warp(other, matrix, page.shape), near)
    across, down = (cv2.morphologyEx(wide, cv2.MORPH_OPEN, np.ones(bar, np.uint8)) for bar in LONG_LINES)
    edges = np.flatnonzero(cv2.subtract(page, cv2.erode(page, near)))  # or one black area would be all
    weights = np.where(cv2.max(across, down).take(edges), LONG_LINE_WEIGHT, 1)
    hits, chance = (
        weights[ink.take(edges) > 0].sum() for ink in (cover, np.roll(cover, CHANCE_SHIFT, (0, 1)))
    )
    return float(max(hits - chance, 0) / max(weights.sum() - chance, 1))
