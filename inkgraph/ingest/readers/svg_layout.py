"""Where an SVG's shapes and text lie, in viewBox units. The renderer does not tell."""

import base64
import io
import math
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, cached_property
from xml.etree.ElementTree import Element

from fontTools.misc.transform import Identity, Transform
from PIL import Image, ImageColor

from inkgraph.ingest.readers import lettering
from inkgraph.ingest.readers.framing import Boxes, as_boxes
from inkgraph.ingest.readers.limits import MAX_ELEMENT_DEPTH, MAX_PIXELS, MAX_SHAPES, check
from inkgraph.ingest.readers.pixels import is_bright_colour
from inkgraph.ingest.readers.svg_styles import Style, declared_styles
from inkgraph.ingest.readers.svg_values import (
    Points,
    fitted,
    length,
    numbers,
    path_points,
    transform,
    view_box,
)
from inkgraph.sheet import Box, Text

_GROUPS = ("svg", "g", "a", "switch")
_SHAPES = ("path", "line", "polyline", "polygon", "rect", "circle", "ellipse", "image")
_MARKER_REACH = 10  # The room left for an arrowhead, in stroke widths.
_FONT_SIZE = 16.0
_CAP_HEIGHT = 0.71  # Of the font's size.


@dataclass(frozen=True, slots=True)
class Mark:
    """One showing of a shape or a run of text. Through `use`, an element may have many."""

    element: Element
    box: Box
    figure: bool  # More than a straight line.
    scale: float = 1.0  # ViewBox units per unit of its own.
    stroke_width: float = 0.0  # In its own units; 0 without a stroke.
    fixed_width: bool = False  # A non-scaling stroke.
    bright_fill: str | None = None


@dataclass
class Layout:
    """A document whose root now draws in viewBox units, and what it shows."""

    root: Element
    canvas: Box | None
    marks: list[Mark] = field(default_factory=list)
    texts: list[Text] = field(default_factory=list)
    picture_scale: float = 0.0  # Pixels per unit of an embedded picture that fills much of the canvas.

    @cached_property
    def boxes(self) -> Boxes:
        return as_boxes([mark.box for mark in self.marks])


def lay_out(root: Element) -> Layout:
    """Walk the document, following `use`, transforms and styles."""
    layout = Layout(root, _canvas(root))
    walker = _Walker(layout)
    check(walker.expanded_size(root, {}, 0), MAX_SHAPES, "shapes on a page")
    if layout.canvas:
        x0, y0, x1, y1 = layout.canvas
        root.attrib.update(x=str(x0), y=str(y0), width=str(x1 - x0), height=str(y1 - y0))
        root.set("overflow", "visible")  # The view does the clipping; resvg's own takes four times as long.
    else:
        root.tag = "g"
    walker.visit(root, Identity, {})
    return layout


def _canvas(root: Element) -> Box | None:
    x, y, width, height = view_box(root)
    return (x, y, x + width, y + height) if width > 0 and height > 0 else None


class _Walker:
    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._styles = declared_styles(layout.root)
        self._by_link = {f"#{element.get('id')}": element for element in layout.root.iter()}
        x0, y0, x1, y1 = layout.canvas or (0, 0, 0, 0)
        self._width, self._height = x1 - x0, y1 - y0

    def expanded_size(self, element: Element, known: dict[Element, int], depth: int) -> int:
        """How many elements this one stands for once every `use` is expanded."""
        check(depth, MAX_ELEMENT_DEPTH, "elements within elements")
        if element not in known:
            parts = [*element, *self._target(element)]
            known[element] = 1 + sum(self.expanded_size(part, known, depth + 1) for part in parts)
        return known[element]

    def visit(
        self, element: Element, matrix: Transform, inherited: Style, use: Element | None = None
    ) -> None:
        style = self._style(element, inherited)
        if style.get("display") == "none":
            return
        matrix = matrix.transform(transform(element.get("transform", "")))
        if element.tag == "use":
            for target in self._target(element):
                self.visit(target, matrix.translate(*self._pair(element, "x", "y")), style, element)
        elif element.tag in _GROUPS or (element.tag == "symbol" and use is not None):
            if element.tag in ("svg", "symbol"):
                matrix = matrix.transform(self._viewport(element, use))
            for child in _shown_children(element):
                self.visit(child, matrix, style)
        elif style.get("visibility") == "hidden":
            return
        elif element.tag == "text":
            self._add_text(element, matrix, style)
        elif element.tag in _SHAPES and (points := self._outline(element)):
            self._add_shape(element, points, matrix, style)

    def _target(self, element: Element) -> list[Element]:
        target = self._by_link.get(element.get("href", "")) if element.tag == "use" else None
        return [] if target is None else [target]

    def _style(self, element: Element, inherited: Style) -> Style:
        own = self._styles[element]
        if "font-size" in own:
            outer = float(inherited.get("font-size", _FONT_SIZE))
            own = own | {"font-size": str(length(own["font-size"], outer, outer) or outer)}
        return inherited | own

    def _pair(self, element: Element, across: str, down: str) -> tuple[float, float]:
        return length(element.get(across), self._width), length(element.get(down), self._height)

    def _viewport(self, element: Element, use: Element | None) -> Transform:
        if element is self._layout.root:
            return Identity
        width, height = self._pair(element, "width", "height")
        given = (0, 0) if use is None else self._pair(use, "width", "height")
        size = given[0] or width or self._width, given[1] or height or self._height
        fit = fitted(
            numbers(element.get("viewBox", "")), size, element.get("preserveAspectRatio", "xMidYMid")
        )
        return Identity.translate(*self._pair(element, "x", "y")).transform(fit)

    def _outline(self, element: Element) -> Points:
        """Points that span the shape, in its own units. For curves these are the control points."""
        if element.tag == "path":
            return path_points(element.get("d", ""))
        if element.tag == "line":
            return [self._pair(element, "x1", "y1"), self._pair(element, "x2", "y2")]
        if element.tag in ("polyline", "polygon"):
            values = numbers(element.get("points", ""))
            return list(zip(values[0::2], values[1::2], strict=False))
        if element.tag in ("rect", "image"):
            (x, y), (width, height) = self._pair(element, "x", "y"), self._pair(element, "width", "height")
            if element.tag == "image" and not (width and height) and all(size := _picture_size(element)):
                zoom = width / size[0] or height / size[1] or 1
                width, height = zoom * size[0], zoom * size[1]
            return _corners(x, y, x + width, y + height)
        x, y = self._pair(element, "cx", "cy")
        rx, ry = self._pair(element, *(("r", "r") if element.tag == "circle" else ("rx", "ry")))
        return _corners(x - rx, y - ry, x + rx, y + ry)

    def _add_shape(self, element: Element, points: Points, matrix: Transform, style: Style) -> None:
        scale = math.sqrt(abs(matrix.xx * matrix.yy - matrix.xy * matrix.yx))
        stroked = style.get("stroke", "none") != "none"
        width = length(style.get("stroke-width", "1"), self._width) if stroked else 0.0
        fixed = self._styles[element].get("vector-effect") == "non-scaling-stroke"
        marked = any(value != "none" for name, value in style.items() if name.startswith("marker"))
        reach = 0 if fixed else width * scale * (_MARKER_REACH if marked else 0.5)
        box = _box(matrix.transformPoints(points), reach)
        if scale and math.isfinite(sum(box)):
            fill = _if_bright(style.get("fill", "")) if element.tag != "line" else None
            self._layout.marks.append(Mark(element, box, len(points) > 2, scale, width, fixed, fill))
        if element.tag == "image":
            self._note_picture(math.prod(_picture_size(element)), (box[2] - box[0]) * (box[3] - box[1]))

    def _note_picture(self, pixels: int, area: float) -> None:
        check(pixels, MAX_PIXELS, "pixels in an image")
        if area > self._width * self._height / 4:
            self._layout.picture_scale = max(self._layout.picture_scale, math.sqrt(pixels / area))

    def _add_text(self, element: Element, matrix: Transform, style: Style) -> None:
        for string, x, y, run_style in self._runs(element, style):
            size = float(run_style.get("font-size", _FONT_SIZE))
            width = lettering.width(string) * size
            x -= width * {"middle": 0.5, "end": 1}.get(run_style.get("text-anchor", ""), 0)
            height = size * _CAP_HEIGHT
            y += height * {"middle": 0.5, "central": 0.5, "hanging": 1}.get(
                run_style.get("dominant-baseline", ""), 0
            )
            box = _box(matrix.transformPoints(_corners(x, y - height, x + width, y)))
            self._layout.texts.append(Text(string, box))
            self._layout.marks.append(Mark(element, box, True))

    def _runs(self, text: Element, style: Style) -> Iterator[tuple[str, float, float, Style]]:
        """Each piece of a text element that starts at a place of its own, with that place."""
        string, x, y, run_style = "", 0.0, 0.0, style
        for span, span_style, piece in self._spans(text, style):
            if span is not None and span.attrib.keys() & {"x", "y", "dy"}:
                if string.strip():
                    yield " ".join(string.split()), x, y, run_style
                size = float(span_style.get("font-size", _FONT_SIZE))
                x = length(span.get("x", str(x)), self._width, size) + length(span.get("dx"), 0, size)
                y = length(span.get("y", str(y)), self._height, size) + length(span.get("dy"), 0, size)
                string = ""
            if not string.strip():
                run_style = span_style
            string += piece
        if string.strip():
            yield " ".join(string.split()), x, y, run_style

    def _spans(self, element: Element, style: Style) -> Iterator[tuple[Element | None, Style, str]]:
        """The characters in reading order, each piece with the element that it opens, if any."""
        yield element, style, element.text or ""
        for child in element:
            if child.tag in ("tspan", "a") and self._styles[child].get("display") != "none":
                yield from self._spans(child, self._style(child, style))
            yield None, style, child.tail or ""


def _shown_children(group: Element) -> list[Element]:
    """A `switch` shows the first child whose conditions resvg meets: English, and no extensions."""
    if group.tag != "switch":
        return list(group)
    return [
        child
        for child in group
        if child.tag in (*_GROUPS, *_SHAPES, "text", "use")
        and "requiredExtensions" not in child.attrib
        and "Extensibility" not in child.get("requiredFeatures", "")
        and re.search(r"\ben\b", child.get("systemLanguage", "en"))
    ][:1]


def _picture_size(image: Element) -> tuple[int, int]:
    """In pixels. An embedded SVG has none."""
    try:
        return Image.open(io.BytesIO(base64.b64decode(image.get("href", "").partition(",")[2]))).size
    except OSError:
        return 0, 0


def _corners(x0: float, y0: float, x1: float, y1: float) -> Points:
    return [(x0, y0), (x1, y0), (x1, y1), (x0, y1)]


def _box(points: Points, margin: float = 0.0) -> Box:
    xs, ys = zip(*points, strict=True)
    return min(xs) - margin, min(ys) - margin, max(xs) + margin, max(ys) + margin


@cache
def _if_bright(paint: str) -> str | None:
    with suppress(ValueError):  # None, or a gradient or pattern.
        return paint if is_bright_colour(*ImageColor.getrgb(paint)[:3]) else None
    return None
