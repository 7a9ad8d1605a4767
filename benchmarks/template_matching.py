"""The peer: OpenCV's normalised correlation over angles and scales, given every fair advantage.

It is told a range of scales and whether any occurrence is mirrored, and may also be told whether all
are at right angles. It works at the lowest resolution at which the symbol is still `SIZE` pixels across.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from inkgraph import Hit
from inkgraph.ingest.ink import darkness
from inkgraph.ingest.readers import read_example, read_page

SIZE = 48
ANGLE_STEP, SCALE_STEP = 10, 1.15
LEAST_SCORE, PEAKS = 0.45, 40

Image = NDArray[np.uint8]


class TemplateMatcher:
    """One example's templates, made for the poses of its true occurrences."""

    def __init__(
        self, example: Path, known: Sequence[Hit], scales: Sequence[float], knows_angles: bool
    ) -> None:
        self.name, self._example = example.stem, darkness(read_example(example)).pixels
        low, high = min(scales), max(scales)
        self._scales = np.geomspace(low, high, 1 + round(np.log(high / low) / np.log(SCALE_STEP)))
        is_square = all(abs((hit.angle + 45) % 90 - 45) < 5 for hit in known)
        self._angles = range(0, 360, 90 if is_square and knows_angles else ANGLE_STEP)
        self._flips = (1, -1) if any(hit.mirrored for hit in known) else (1,)

    def search(self, page: "Page") -> list[Hit]:
        """The best place in each neighbourhood."""
        found = [peak for scale in self._scales for peak in self._peaks(page, scale)]
        boxes = [(x0, y0, x1 - x0, y1 - y0) for _, (x0, y0, x1, y1) in found]
        kept = cv2.dnn.NMSBoxes(boxes, [score for score, _ in found], LEAST_SCORE, 0.3)
        where = self.name, 0, page.document, page.number
        return [
            Hit(*where, page.placement.box(found[k][1]), found[k][0], 0, 1, False, True, None, 0)
            for k in kept
        ]

    def _peaks(self, page: "Page", scale: float) -> Iterator[tuple[float, tuple[float, ...]]]:
        scale /= abs(page.placement.sx)
        zoom = min(SIZE / (scale * max(self._example.shape)), 1.0)
        pixels, upright = _resized(page.pixels, zoom), _resized(self._example, zoom * scale)
        for angle, flip in product(self._angles, self._flips):
            template = _turned(upright[:, ::flip], angle)
            if np.greater(template.shape, pixels.shape).any():
                continue
            scores = cv2.matchTemplate(pixels, template, cv2.TM_CCOEFF_NORMED)
            y, x = np.nonzero((scores > LEAST_SCORE) & (scores == cv2.dilate(scores, np.ones((7, 7)))))
            for k in np.argsort(-scores[y, x])[:PEAKS]:
                box = np.array([x[k], y[k], x[k] + template.shape[1], y[k] + template.shape[0]]) / zoom
                yield float(scores[y[k], x[k]]), tuple(box.tolist())


class Page:
    """A page, read before the clock starts."""

    def __init__(self, document: str, number: int) -> None:
        sheet = read_page(Path(document), number)
        self.document, self.number = document, number
        self.pixels, self.placement = darkness(sheet).pixels, sheet.placement


def _resized(image: Image, zoom: float) -> Image:
    return cv2.GaussianBlur(
        cv2.resize(image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA), (0, 0), 1
    )


def _turned(image: Image, angle: float) -> Image:
    height, width = image.shape
    side = int(np.hypot(width, height)) + 2
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), angle, 1)
    turn[:, 2] += (side - width) / 2, (side - height) / 2
    turned = cv2.warpAffine(np.ascontiguousarray(image), turn, (side, side))
    x, y, w, h = cv2.boundingRect((turned > turned.max() // 4).astype(np.uint8))
    return turned[y : y + h, x : x + w]
