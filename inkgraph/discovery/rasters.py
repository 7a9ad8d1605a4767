"""Small pictures of parts of a page. A map is a 3 x 3 affine matrix, and ink is 0 to 255."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from inkgraph.graphs import Floats
from inkgraph.packing import PackedPage
from inkgraph.sheet import Pixels

Affine = NDArray[np.float64]
Pair = Sequence[float] | NDArray[np.number]


def affine(pose: Floats) -> Affine:
    return np.vstack([pose.reshape(2, 3), (0, 0, 1)]).astype(np.float64)


def scaling(factor: float, shift: Pair) -> Affine:
    return np.array([[factor, 0, shift[0]], [0, factor, shift[1]], [0, 0, 1]], np.float64)


def turning(angle: float) -> Affine:
    return np.array([[np.cos(angle), -np.sin(angle), 0], [np.sin(angle), np.cos(angle), 0], [0, 0, 1]])


def magnification(matrix: Affine) -> float:
    return float(np.sqrt(abs(np.linalg.det(matrix[:2, :2]))))


def mapped(points: NDArray, matrix: NDArray[np.floating]) -> NDArray[np.float64]:
    return points @ matrix[:2, :2].T + matrix[:2, 2]


def ink_under(page: PackedPage, to_page: Affine, size: Pair) -> Pixels:
    """What a picture of this size shows of the page. Only that part of the bitmap is unpacked."""
    corners = mapped(np.array([(0, 0), (1, 0), (0, 1), (1, 1)]) * size, to_page)
    left, top = np.maximum(corners.min(axis=0) - 2, 0).astype(int)
    right, bottom = np.maximum(corners.max(axis=0) + 2, 0).astype(int)
    ink = 255 * np.unpackbits(page.bits[top:bottom, left // 8 : right // 8 + 1], axis=1, bitorder="little")
    if not ink.size:
        return _blank(size)
    if (step := round(magnification(to_page))) > 1:
        ink = np.asarray(cv2.blur(ink, (step | 1, step | 1)), np.uint8)
    return warped(ink, scaling(1, (-(left // 8 * 8), -top)) @ to_page, size)


def warped(pixels: Pixels, to_pixels: Affine, size: Pair) -> Pixels:
    centred = scaling(1, (-0.5, -0.5)) @ to_pixels @ scaling(1, (0.5, 0.5))  # OpenCV counts from centres
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return np.asarray(
        cv2.warpAffine(pixels, centred[:2], (int(size[0]), int(size[1])), flags=flags), np.uint8
    )


def drawn(segments: Floats, to_page: Affine, size: Pair) -> Pixels:
    """1 under the ink of the page's segments that reach into a picture."""
    ends = mapped(segments.reshape(-1, 2, 2), np.linalg.inv(to_page))
    ends = ends[np.any(np.all((ends > 0) & (ends < size), axis=2), axis=1)]
    return np.asarray(cv2.polylines(_blank(size), list(ends.astype(np.int32)), False, (1,), 7), np.uint8)


def filled(hull: NDArray, size: Pair, beyond: float) -> Pixels:
    """1 within a convex hull and this far beyond it."""
    mask, corners = _blank(size), hull.astype(np.int32)
    cv2.fillConvexPoly(mask, corners, (1,))
    return np.asarray(cv2.polylines(mask, [corners], True, (1,), int(2 * beyond) + 1), np.uint8)


def widened(mask: Pixels, by: int) -> Pixels:
    return np.asarray(cv2.dilate(mask, np.ones((2 * by + 1, 2 * by + 1), np.uint8)), np.uint8)


def _blank(size: Pair) -> Pixels:
    return np.zeros((int(size[1]), int(size[0])), np.uint8)
