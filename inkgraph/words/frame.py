"""Bring a word to a level, central position and a standard size, by the moments of its own ink.

Nothing is taken from the page, so an example needs no known resolution.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from inkgraph.graphs import Floats
from inkgraph.sheet import Pixels

HEIGHT = 8.0  # the standard deviation of the ink's y, in framed pixels
ASPECT = 6.0  # a word this much wider than high keeps its shape; any other is brought halfway there
LONGEST = 60.0  # a greater aspect is a dash or a rule
STIFFNESS = 5.0  # holds back the levelling of short words, whose letters lean more than their line does
PADDING = 12
INKED = 0.6  # the tone from which a resampled pixel is ink


@dataclass(frozen=True)
class Frame:
    tones: Floats  # (height, width), from 0 to `BLACK`
    centre: NDArray[np.float64]  # (2,) x and y of the ink's centre
    spread: NDArray[np.float64]  # (2,) and their standard deviations
    aspect: float  # the first over the second, as the word was written
    matrix: NDArray[np.float64]  # (2, 2) a step in the word's own pixels to a step in these
    origin: NDArray[np.float64]  # (2,) the centre in the word's own pixels

    @property
    def ink(self) -> Pixels:
        return (self.tones >= min(INKED, self.tones.max())).astype(np.uint8)

    def unframed(self, points: Floats) -> NDArray[np.float64]:
        """Where (n, 2) points lie in the word's own pixels."""
        return (points - self.centre) @ np.linalg.inv(self.matrix).T + self.origin


def frame(tones: Pixels) -> Frame:
    """Frame a word, which must not be blank."""
    y, x = np.nonzero(tones)
    weights = tones[y, x] / tones.sum()
    origin = np.array([weights @ x, weights @ y]) + 0.5
    offsets = np.column_stack([x, y]) + 0.5 - origin
    level = np.array([[1, 0], [-_skew(offsets, weights), 1]])
    written = np.sqrt(weights @ (offsets @ level.T) ** 2) + 0.3  # a pixel's own
    aspect = float(np.clip(written[0] / written[1], 1 / LONGEST, LONGEST))
    spread = HEIGHT * np.array([np.sqrt(ASPECT * aspect), 1])
    matrix = (spread / written)[:, None] * level
    placed = offsets @ matrix.T
    centre = PADDING - placed.min(axis=0)
    size = (placed.max(axis=0) + centre + PADDING).astype(int).tolist()
    shift = centre - 0.5 - matrix @ (origin - 0.5)  # OpenCV counts from the centres of pixels
    framed = cv2.warpAffine(_softened(tones, written / spread), np.column_stack([matrix, shift]), size)
    return Frame(np.asarray(framed, np.float32), centre, spread, aspect, matrix, origin)


def _softened(tones: Pixels, shrinking: NDArray[np.float64]) -> Floats:
    """Blur what is about to shrink, or thin strokes would fall between the samples."""
    across, down = 0.4 * np.sqrt((shrinking**2 - 1).clip(0.01))
    blurred = cv2.GaussianBlur(tones.astype(np.float32), (0, 0), across, None, down, cv2.BORDER_CONSTANT)
    return np.asarray(blurred, np.float32)


def _skew(offsets: NDArray[np.float64], weights: NDArray[np.float64]) -> float:
    """The slope of a line through the word, with little regard for ascenders and descenders."""
    x, y = offsets.T
    variance = weights @ y**2 + 0.1
    central = weights * np.exp(-0.5 * y**2 / variance)
    x = x - np.average(x, weights=central)
    return float(central @ (x * y) / (central @ x**2 + STIFFNESS * variance))
