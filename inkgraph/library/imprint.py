"""A small record of the ink in a box, which tells whether a revised sheet is still the same there."""

import cv2
import numpy as np
from numpy.typing import NDArray

SIDE = 48
CHANGED = 0.02  # of the ink may lie more than a cell from any ink of the other imprint


def imprint(pixels: NDArray[np.uint8]) -> bytes:
    """Which cells of a grid over the picture hold ink. The paper is white."""
    inked = cv2.resize((pixels < 255).astype(np.float32), (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    return np.packbits(inked > 0.1).tobytes()


def alike(one: bytes, other: bytes) -> bool:
    first, second = (
        np.unpackbits(np.frombuffer(bits, np.uint8)).reshape(SIDE, SIDE) for bits in (one, other)
    )
    near = np.ones((3, 3), np.uint8)
    strays = np.count_nonzero((first > cv2.dilate(second, near)) | (second > cv2.dilate(first, near)))
    return bool(strays <= CHANGED * np.count_nonzero(first))
