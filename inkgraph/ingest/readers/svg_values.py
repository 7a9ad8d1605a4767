"""SVG's small languages: lengths, transforms, viewports and styles."""

import math
import re
from contextlib import suppress
from functools import lru_cache
from xml.etree.ElementTree import Element

import cssselect2
import tinycss2
from fontTools.misc.transform import Identity, Transform
from fontTools.pens.recordingPen import RecordingPen
from fontTools.svgLib.path import parse_path

Style = dict[str, str]
Points = list[tuple[float, float]]

_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_PIXELS_PER = {"pt": 96 / 72, "pc": 16, "mm": 96 / 25.4, "cm": 96 / 2.54, "in": 96}
_PROPERTIES = frozenset(
    {"display", "visibility", "fill", "stroke", "stroke-width", "vector-effect"}
    | {"font-size", "text-anchor", "dominant-baseline", "marker", "marker-start", "marker-end"}
)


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


def declared_styles(root: Element) -> dict[Element, Style]:
    """What each element says of the properties that bear on layout, in attributes and in CSS."""
    rules = _style_sheets(root)
    styles = {}
    for node in cssselect2.ElementWrapper.from_xml_root(root).iter_subtree():
        element = node.etree_element
        style = {name: value.strip() for name, value in element.items() if name in _PROPERTIES}
        for *_, declarations in rules.match(node):
            style |= declarations
        style |= _declarations(element.get("style", ""))
        styles[element] = {name: value for name, value in style.items() if value != "inherit"}
    return styles


def _style_sheets(root: Element) -> cssselect2.Matcher:
    rules = cssselect2.Matcher()
    for sheet in root.iter("style"):
        for rule in tinycss2.parse_stylesheet(sheet.text or "", skip_comments=True, skip_whitespace=True):
            if rule.type == "qualified-rule":
                with suppress(cssselect2.SelectorError):  # CSS drops a rule that it cannot read.
                    for selector in cssselect2.compile_selector_list(rule.prelude):
                        rules.add_selector(selector, _declarations(tinycss2.serialize(rule.content)))
    return rules


@lru_cache(maxsize=1024)
def _declarations(css: str) -> Style:
    return {
        declaration.lower_name: tinycss2.serialize(declaration.value).strip()
        for declaration in tinycss2.parse_blocks_contents(css)
        if declaration.type == "declaration" and declaration.lower_name in _PROPERTIES
    }
