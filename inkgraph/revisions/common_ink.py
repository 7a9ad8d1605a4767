"""The share of their ink that two aligned pages have in common, judged on a sample of each one's edges."""

import struct

import cv2
import numpy as np
from isal import isal_zlib
from numpy.typing import NDArray

from inkgraph.revisions.alignment import Matrix
from inkgraph.sheet import Pixels

HEADER = struct.Struct("<III")  # height, width and the number of spots
SPOTS = 4096  # which gives a share to within about 0.01
CHANCE_SHIFT = np.array([[7], [9], [0]])  # thumbnail pixels across and down
LONG_LINES, LONG_LINE_WEIGHT = ((1, 61), (61, 1)), 0.1
_NEAR = np.ones((3, 3), np.uint8)


class Coverage:
    """A thumbnail as it is compared: spots on its ink, and a bit for each pixel that is on or next to ink."""

    def __init__(self, packed: bytes) -> None:
        self._height, self._width, count = HEADER.unpack_from(packed)
        spots = np.frombuffer(packed, "<u4", count, HEADER.size)
        self._spots = np.stack([spots % self._width + 0.5, spots // self._width + 0.5, np.ones(count)])
        self._bits = np.frombuffer(isal_zlib.decompress(packed[HEADER.size + spots.nbytes :]), np.uint8)

    def common(self, other: "Coverage", matrix: Matrix) -> float:
        """From 0 to 1, under a (3, 3) map from this thumbnail to the other."""
        return float(np.sqrt(self._share_on(other, matrix) * other._share_on(self, np.linalg.inv(matrix))))

    def _share_on(self, other: "Coverage", matrix: Matrix) -> float:
        """The share of this ink that lies on the other's, beyond the share that would if it were misplaced.

        Any two pages of dense text cover much of each other, and any two sheets of a set have the same frame.
        """
        hits, chance = (other._hits(matrix @ spots) for spots in (self._spots, self._spots - CHANCE_SHIFT))
        return max(hits - chance, 0) / max(self._spots.shape[1] - chance, 1)

    def _hits(self, points: Matrix) -> int:
        x, y, _ = np.floor(points).astype(np.int64)
        pixels = (y * self._width + x)[(x >= 0) & (x < self._width) & (y >= 0) & (y < self._height)]
        return int(np.count_nonzero(self._bits[pixels >> 3] & 0x80 >> (pixels & 7)))


def pack_coverage(thumbnail: Pixels) -> bytes:
    """The bytes that a `Coverage` is made from. The thumbnail is 0 or 255."""
    wide = np.asarray(cv2.dilate(thumbnail, _NEAR), np.uint8)
    spots = _spots(thumbnail, wide).astype("<u4")
    header = HEADER.pack(*thumbnail.shape, len(spots))
    return header + spots.tobytes() + isal_zlib.compress(np.packbits(wide).tobytes())


def _spots(thumbnail: Pixels, wide: Pixels) -> NDArray[np.intp]:
    """Pixels, counted along the rows, at even steps through the ink's edges. Long lines get fewer."""
    edges = np.flatnonzero(cv2.subtract(thumbnail, cv2.erode(thumbnail, _NEAR)))  # or one black area is all
    if not len(edges):
        return edges
    across, down = (cv2.morphologyEx(wide, cv2.MORPH_OPEN, np.ones(bar, np.uint8)) for bar in LONG_LINES)
    passed = np.where(cv2.max(across, down).take(edges), LONG_LINE_WEIGHT, 1).cumsum()
    return edges[np.searchsorted(passed, np.arange(SPOTS) / SPOTS * passed[-1])]
