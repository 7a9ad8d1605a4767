"""SVG's small languages: lengths, paths, transforms and viewports."""

import math
import re
from contextlib import suppress
from xml.etree.ElementTree import Element

from fontTools.misc.transform import Identity, Transform
from fontTools.pens.recordingPen import RecordingPen
from fontTools.svgLib.path import parse_path

Points = list[tuple[float, float]]

_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_PIXELS_PER = {"pt": 96 / 72, "pc": 16, "mm": 96 / 25.4, "cm": 96 / 2.54, "in": 96}


def numbers(text: str) -> list[float]:
    return [float(number) for number in re.findall(_NUMBER, text)]


def length(text: str | None, whole: float = 0.0, font_size: float = 16.0) -> float:
    """The first length in the text, in user units, or 0. Percentages are of `whole`."""
    if not text or not (match := re.match(rf"\s*({_NUMBER})([a-z%]*)", text)):
        return 0.0
    return float(match[1]) * {"%": whole / 100, "em": font_size}.get(match[2], _PIXELS_PER.get(match[2], 1))


def view_box(root: Element) -> list[float]:
    """x, y, width and height of the drawing's own units. It is flat if the file does not say."""
    given = numbers(root.get("viewBox", ""))
    return given if len(given) == 4 else [0, 0, length(root.get("width")), length(root.get("height"))]


def path_points(path: str) -> Points:
    """The ends and the control points of a path's pieces. SVG draws a path up to its first error."""
    pen = RecordingPen()
    with suppress(ValueError, IndexError):
        parse_path(path, pen)
    return [point for _, points in pen.value for point in points]


def transform(text: str) -> Transform:
    """The matrix of a `transform` attribute."""
    matrix = Identity
    for name, arguments in re.findall(r"(\w+)\s*\(([^)]*)\)", text):
        match name, numbers(arguments):
            case "matrix", [*values] if len(values) == 6:
                matrix = matrix.transform(values)
            case "translate", [x, *y]:
                matrix = matrix.translate(x, *y[:1])
            case "scale", [x, *y]:
                matrix = matrix.scale(x, *y[:1])
            case "rotate", [angle]:
                matrix = matrix.rotate(math.radians(angle))
            case "rotate", [angle, x, down]:
                matrix = matrix.translate(x, down).rotate(math.radians(angle)).translate(-x, -down)
            case "skewX", [angle]:
                matrix = matrix.skew(math.radians(angle), 0)
            case "skewY", [angle]:
                matrix = matrix.skew(0, math.radians(angle))
    return matrix


def fitted(box: list[float], size: tuple[float, float], aspect: str) -> Transform:
    """The matrix that fits a viewBox, if there is one, into a viewport of this size."""
    if len(box) != 4 or min(*box[2:], *size) <= 0:
        return Identity
    x, y, width, height = box
    sx, sy = size[0] / width, size[1] / height
    if "none" not in aspect:
        sx = sy = max(sx, sy) if "slice" in aspect else min(sx, sy)
    left = (size[0] - width * sx) * (0 if "xMin" in aspect else 1 if "xMax" in aspect else 0.5)
    top = (size[1] - height * sy) * (0 if "YMin" in aspect else 1 if "YMax" in aspect else 0.5)
    return Identity.translate(left, top).scale(sx, sy).translate(-x, -y)
