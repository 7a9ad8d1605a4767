"""A sheet of paper on which symbols are planted at known poses."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from inkgraph.sheet import Box
from inkgraph.synthetic.shapes import Polyline, Symbol, bounds, turn

LINE_WIDTH = 3.0

OVERSAMPLING = 4
"""OpenCV's own smooth lines come only in odd widths, so symbols are drawn this much larger and shrunk."""


@dataclass(frozen=True)
class Pose:
    """Mirror left to right, turn counter-clockwise as displayed, scale, and put the centre at (x, y).

    The centre is that of the upright symbol's box, and so of its example picture.
    """

    x: float = 0.0
    y: float = 0.0
    angle: float = 0.0
    scale: float = 1.0
    mirrored: bool = False

    def apply(self, symbol: Symbol) -> Symbol:
        x0, y0, x1, y1 = bounds(symbol.points)

        def moved(points: Polyline) -> Polyline:
            points = points - complex(x0 + x1, y0 + y1) / 2
            points = -points.conj() if self.mirrored else points
            return points * turn(self.angle) * self.scale + complex(self.x, self.y)

        return Symbol(symbol.name, [moved(p) for p in symbol.lines], [moved(p) for p in symbol.fills])


@dataclass(frozen=True)
class Planted:
    """One true occurrence. The box bounds its ink, in pixels."""

    label: str
    pose: Pose
    box: Box


class Drawing:
    """Grey `pixels`, black on white, and the `truth` of what has been planted on them."""

    def __init__(self, width: int, height: int) -> None:
        self.pixels: NDArray[np.uint8] = np.full((height, width), 255, np.uint8)
        self.truth: list[Planted] = []

    def plant(self, symbol: Symbol, pose: Pose, line_width: float = LINE_WIDTH) -> Planted:
        """Draw a symbol and record it. The line width is in pixels, whatever the scale."""
        posed = pose.apply(symbol)
        self.draw(posed, line_width)
        self.truth.append(Planted(symbol.name, pose, bounds(posed.points, line_width / 2)))
        return self.truth[-1]

    def draw(self, shape: Symbol, line_width: float = LINE_WIDTH) -> None:
        """Add ink at the shape's own coordinates, without recording it."""
        x0, y0, x1, y1 = (max(0, int(edge)) for edge in bounds(shape.points, line_width / 2 + 2))
        paper = self.pixels[y0:y1, x0:x1]
        if not paper.size:
            return
        large = np.full(np.multiply(paper.shape, OVERSAMPLING), 255, np.uint8)
        lines, fills = (
            [_vertices((points - complex(x0, y0)) * OVERSAMPLING) for points in group]
            for group in (shape.lines, shape.fills)
        )
        thickness = max(1, round(line_width * OVERSAMPLING) - 1)
        cv2.polylines(large, lines + fills, False, 0, thickness)
        for fill in fills:
            cv2.fillPoly(large, [fill], 0)
        while large.shape != paper.shape:  # halving has a fast path
            large = np.asarray(cv2.resize(large, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
        np.minimum(paper, large, out=paper)

    def rule(self, *points: complex) -> None:
        """Draw a polyline of the usual width. Far quicker than `draw` for one that spans the sheet."""
        cv2.polylines(self.pixels, [_vertices(np.array(points, np.complex128))], False, 0, 2, cv2.LINE_AA)

    def write(self, text: str, x: float, y: float, height: float = 22) -> None:
        """Letter the text, centred on (x, y)."""
        font = cv2.FONT_HERSHEY_SIMPLEX
        scale = cv2.getFontScaleFromHeight(font, round(height))
        (width, _), _ = cv2.getTextSize(text, font, scale, 1)
        cv2.putText(
            self.pixels, text, (int(x - width / 2), int(y + height / 2)), font, scale, 0, 1, cv2.LINE_AA
        )

    def is_clear(self, box: Box, margin: float) -> bool:
        """Whether the box lies on the sheet, and keeps this margin from every planted symbol."""
        x0, y0, x1, y1 = np.add(box, (-margin, -margin, margin, margin)).tolist()
        height, width = self.pixels.shape
        if x0 < 0 or y0 < 0 or x1 > width or y1 > height:
            return False
        taken = (planted.box for planted in self.truth)
        return not any(x0 < right and left < x1 and y0 < low and top < y1 for left, top, right, low in taken)


def example(symbol: Symbol, scale: float = 1.0, line_width: float = LINE_WIDTH) -> NDArray[np.uint8]:
    """The symbol alone and upright, with a small margin."""
    x0, y0, x1, y1 = bounds(symbol.points * scale, line_width + 8)
    width, height = math.ceil(x1 - x0), math.ceil(y1 - y0)
    drawing = Drawing(width, height)
    drawing.plant(symbol, Pose(width / 2, height / 2, scale=scale), line_width)
    return drawing.pixels


def _vertices(points: Polyline) -> NDArray[np.int32]:
    """The pixels in which the points lie."""
    return np.floor(np.column_stack([points.real, points.imag])).astype(np.int32)
