"""A page as square tiles, at its full size and at every half of that."""

import cv2
import numpy as np

from inkgraph.graphs import BLACK
from inkgraph.sheet import Pixels

TILE = 512
DARKEST = 235  # of 255: ink is not quite black, so that marks stand out
GAIN = 1.25  # each halving darkens ink by this, or thin lines would fade away


class Pyramid:
    """`levels[n]` is the picture halved n times. The last fits one tile."""

    def __init__(self, pixels: Pixels, gain: float = 1.0) -> None:
        self.levels = [pixels]
        while max(pixels.shape[:2]) > TILE:
            pixels = _halved(pixels, gain if len(self.levels) > 1 else 1.0)
            self.levels.append(pixels)

    @classmethod
    def of_ink(cls, tones: Pixels) -> "Pyramid":
        """Stored ink has hard edges, which a slight blur smooths."""
        grey = 255 - tones * np.uint8(DARKEST // BLACK)
        return cls(np.asarray(cv2.GaussianBlur(grey, (3, 3), 0.6, dst=grey)), GAIN)

    @property
    def nbytes(self) -> int:
        return sum(level.nbytes for level in self.levels)

    def tile(self, level: int, column: int, row: int) -> Pixels | None:
        """None where the page has no such tile."""
        if level >= len(self.levels):
            return None
        tile = self.levels[level][row * TILE : (row + 1) * TILE, column * TILE : (column + 1) * TILE]
        return tile if tile.size else None


def thumbnail(tones: Pixels) -> Pixels:
    """A page's ink, no larger than a tile."""
    return Pyramid(255 - tones * np.uint8(DARKEST // BLACK), GAIN).levels[-1]


def png(pixels: Pixels) -> bytes:
    """Encode grey or RGB pixels, quickly."""
    return cv2.imencode(".png", pixels if pixels.ndim == 2 else pixels[..., ::-1])[1].tobytes()


def _halved(pixels: Pixels, gain: float) -> Pixels:
    height, width = pixels.shape[:2]
    even = cv2.copyMakeBorder(pixels, 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE)
    half = cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    darker = (255 - gain * (255 - np.arange(256))).clip(255 - DARKEST).astype(np.uint8)
    return np.asarray(half if gain == 1 else cv2.LUT(half, darker))
