"""What is kept of a page to find its revisions by, and how much two such pages have in common."""

from dataclasses import dataclass

import cv2
import numpy as np

from inkgraph.graphs import Ink
from inkgraph.ingest.tracing import trace
from inkgraph.packing import pack_ink, unpack_ink
from inkgraph.revisions.alignment import Alignment, Image, Matrix, align, warp
from inkgraph.revisions.landmarks import Landmarks, landmarks_of, paired, placed

BANDS = 96
"""For each kind of shingle. A band is one MinHash value, as a rescan may keep only a twentieth of them."""

THUMBNAIL_AREA = 1.5e6
CHANCE_SHIFT = (9, 7)  # thumbnail pixels down and across


@dataclass(frozen=True)
class Fingerprint:
    landmarks: Landmarks  # in the pixels of the thumbnail
    thumbnail: bytes  # as `packing.pack_ink` writes it
    zoom: float  # thumbnail pixels per working pixel


def fingerprint(ink: Ink) -> Fingerprint:
    zoom = float(np.clip((THUMBNAIL_AREA / ink.tones.size) ** 0.5, 1 / min(ink.tones.shape), 1))
    marks = landmarks_of(trace(ink).paths)
    marks["at"] *= zoom
    marks["radius"] *= zoom
    small = cv2.resize(inked(ink.tones), None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    return Fingerprint(marks, pack_ink((small > 100 * zoom).astype(np.uint8)), zoom)


def bands(marks: Landmarks) -> list[int]:
    """The LSH buckets of a page. Two pages share about as large a part of these as of their shingles."""
    from datasketch import MinHash

    buckets = []
    for kind, shingles in enumerate((placed(marks), paired(marks))):
        if shingles.size:
            minhash = MinHash(BANDS, seed=1, hashfunc=int)
            minhash.update_batch(np.unique(shingles >> np.uint64(32)).tolist())
            buckets += [band << 32 | int(value) for band, value in enumerate(minhash.digest(), kind * BANDS)]
    return buckets


def compare(first: Fingerprint, second: Fingerprint) -> tuple[float, Alignment] | None:
    """The share of their ink that two pages have in common, and how their working pixels align."""
    if (found := align(first.landmarks, second.landmarks)) is None:
        return None
    ours, theirs = inked(unpack_ink(first.thumbnail)), inked(unpack_ink(second.thumbnail))
    shares = _covered(theirs, ours, found.matrix), _covered(ours, theirs, np.linalg.inv(found.matrix))
    matrix = (
        np.diag([1 / second.zoom, 1 / second.zoom, 1]) @ found.matrix @ np.diag([first.zoom, first.zoom, 1])
    )
    return float(np.sqrt(shares[0] * shares[1])), Alignment(matrix, found.error / second.zoom)


def inked(tones: Image) -> Image:
    """255 wherever there is ink."""
    return np.asarray(cv2.threshold(tones, 0, 255, cv2.THRESH_BINARY)[1])


def _covered(page: Image, other: Image, matrix: Matrix) -> float:
    """The share of a page's ink that lies on the other's, beyond the share that would if it were misplaced.

    Any two pages of dense text cover much of each other. Only edges count, or one black area would be all.
    """
    edges = cv2.subtract(page, cv2.erode(page, np.ones((3, 3), np.uint8)))
    cover = cv2.dilate(warp(other, matrix, page.shape), np.ones((3, 3), np.uint8))
    hits, chance = (
        cv2.countNonZero(cv2.bitwise_and(edges, ink)) for ink in (cover, np.roll(cover, CHANCE_SHIFT, (0, 1)))
    )
    return max(hits - chance, 0) / max(cv2.countNonZero(edges) - chance, 1)
