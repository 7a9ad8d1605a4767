"""What is kept of a page to find its revisions by, and how much two such pages have in common."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

import cv2
import numpy as np

from inkgraph.graphs import BLACK, Ink
from inkgraph.ingest.tracing import trace
from inkgraph.revisions.alignment import Alignment, refined, rough_pose
from inkgraph.revisions.common_ink import Coverage, pack_coverage
from inkgraph.revisions.landmarks import Landmarks, View, landmarks_of, paired, placed
from inkgraph.sheet import Pixels, Placement

BANDS = 64
"""For each view and kind of shingle. A band is one MinHash value, as a rescan may keep only a twentieth."""

THUMBNAIL_AREA, BLURRED_AREA = 1.5e6, 0.7e6
BLUR, BLURRED_INK = 1.2, 0.3  # in pixels; and the share of a line's darkness that is still ink
CONVINCING = 0.9  # a score that no other pose will beat


@dataclass(frozen=True)
class Fingerprint:
    """The landmarks of two views of a page, in the pixels of its thumbnail.

    The sharp view tells drawings apart best. In the blurred one, lines that a scanner broke are whole again.
    """

    sharp: Landmarks
    blurred: Landmarks
    thumbnail: bytes  # as `pack_coverage` writes it
    zoom: float  # thumbnail pixels per working pixel

    @cached_property
    def views(self) -> tuple[View, View]:
        return View(self.sharp), View(self.blurred)

    @cached_property
    def landmarks(self) -> Landmarks:
        return np.concatenate([self.sharp, self.blurred])

    @cached_property
    def coverage(self) -> Coverage:
        return Coverage(self.thumbnail)


def fingerprint(tones: Pixels) -> Fingerprint:
    shade, zoom = _resized(inked(tones), min(tones.size, THUMBNAIL_AREA))
    thumbnail = (shade > 100 * zoom) * np.uint8(255)
    small, shrink = _resized(thumbnail, BLURRED_AREA)
    haze = np.asarray(cv2.GaussianBlur(small, (0, 0), BLUR))
    line = np.percentile(haze[haze > 8], 75) if haze.max() > 8 else 255
    blurred = (haze > BLURRED_INK * line) * np.uint8(BLACK)
    views = _landmarks(tones, zoom), _landmarks(blurred, 1 / shrink)
    return Fingerprint(*views, pack_coverage(thumbnail), zoom)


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
    for views in zip(first.views, second.views, strict=True):
        pose = rough_pose(*views) if score < CONVINCING else None
        found = None if pose is None else refined(first.landmarks, second.landmarks, pose)
        if found and (common := first.coverage.common(second.coverage, found.matrix)) > score:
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
