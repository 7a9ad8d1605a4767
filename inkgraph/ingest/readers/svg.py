"""SVG drawings, rendered by resvg from a copy that refers to nothing outside itself."""

import base64
import re
from collections.abc import Callable
from pathlib import Path
from urllib.parse import unquote_to_bytes
from xml.etree.ElementTree import Element, ParseError, fromstring, tostring

import cv2
import numpy as np
from resvg_py import svg_to_bytes

from inkgraph.ingest.readers.framing import BLANK, SYMBOL_SHAPES, View, enclosed, page_views, symbol_view
from inkgraph.ingest.readers.lettering import FAMILY, FONT, drawable
from inkgraph.ingest.readers.limits import MAX_MARKUP_BYTES, Refusal, check, check_page
from inkgraph.ingest.readers.pixels import (
    PEN,
    WASH_OPACITY,
    WASH_SIDE,
    Pixels,
    assemble,
    dark_on_white,
    ground_for,
    ink_box,
)
from inkgraph.ingest.readers.svg_layout import Layout, Mark, lay_out
from inkgraph.ingest.readers.svg_styles import resolve_choices
from inkgraph.sheet import Box, Sheet

_NAMESPACE = "http://www.w3.org/2000/svg"
_EMBEDDED = re.compile(r"data:image/(png|jpe?g|gif|webp|svg\+xml)(;[^,]*)?,(.*)", re.DOTALL)
_BAND_PIXELS = 32_000_000
_THUMBNAIL_SIDE = 500


def count_pages(path: Path) -> int:
    return len(_views(_load(path)))


def read_page(path: Path, number: int) -> Sheet:
    layout = _load(path)
    views = _views(layout)
    check_page(number, len(views))
    _fade_washes(layout, views[number - 1].scale)
    return _sheet(layout, views[number - 1])


def read_example(path: Path) -> Sheet:
    layout = _load(path)
    sheet = _sheet(layout, _views(layout)[0])
    if len(layout.marks) <= SYMBOL_SHAPES and (ink := ink_box(sheet.pixels)):
        return _sheet(_load(path), symbol_view(sheet.placement.box(ink)))  # Afresh, with the file's own pens.
    return sheet


def _load(path: Path) -> Layout:
    check(path.stat().st_size, MAX_MARKUP_BYTES, "bytes")
    layout = lay_out(_self_contained(path.read_bytes()))
    for text in layout.root.iter("text"):
        for span in text.iter():
            span.text, span.tail = drawable(span.text or ""), drawable(span.tail or "")
    return layout


def _self_contained(markup: bytes) -> Element:
    """The document without namespaces, and without links, which resvg would follow to local files."""
    try:
        root = fromstring(markup)
    except ParseError as error:
        raise Refusal(f"truncated, damaged or not an SVG ({error})") from error
    for element in root.iter():
        element.tag = element.tag.removeprefix(f"{{{_NAMESPACE}}}")
        for name in [name for name in element.attrib if name.rpartition("}")[2] == "href"]:
            if link := _inside_link(element.attrib.pop(name).strip(), element.tag):
                element.set("href", link)
    if root.tag != "svg":
        raise Refusal("not an SVG")
    resolve_choices(root)
    return root


def _inside_link(link: str, tag: str) -> str | None:
    """The link if it stays within the file. Data is written anew: resvg takes a malformed URL for a path."""
    if tag not in ("image", "feImage"):
        return link if link.startswith("#") else None
    if not (embedded := _EMBEDDED.match(link)):
        return None
    kind, parameters, payload = embedded.groups("")
    data = unquote_to_bytes(payload)
    if parameters.endswith("base64"):
        data = base64.b64decode(data + b"==")
    if kind == "svg+xml":
        drawing = _self_contained(data)
        drawing.set("xmlns", _NAMESPACE)
        data = tostring(drawing)
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"


def _views(layout: Layout) -> list[View]:
    boxes, figures = layout.boxes, np.array([mark.figure for mark in layout.marks], bool)
    if layout.canvas:
        on_canvas = View(layout.canvas, 1).shows(boxes)
        shown = [index for index in on_canvas if not _is_paper(layout.marks[index], layout.canvas)]
        boxes = np.clip(boxes[shown], layout.canvas[:2] * 2, layout.canvas[2:] * 2)
        figures = figures[shown]
    return page_views(boxes, figures, layout.picture_scale) or [BLANK]


def _is_paper(mark: Mark, canvas: Box) -> bool:
    return mark.element.tag == "rect" and not mark.stroke_width and np.allclose(mark.box, canvas)


def _sheet(layout: Layout, view: View) -> Sheet:
    _widen_hairlines(layout, view.scale)
    markup = tostring(layout.root, encoding="unicode")
    thumbnail = View(view.window, view.scale * _THUMBNAIL_SIDE / max(view.size))
    blue, green, red = ground_for(_rendered(markup, view.window, thumbnail.size))
    (width, height), placement = view.size, view.placement

    def render(to_grey: Callable[[Pixels], Pixels]) -> Pixels:
        def band(top: int, bottom: int) -> Pixels:
            window = placement.box((0, top, width, bottom))
            return to_grey(_rendered(markup, window, (width, bottom - top), f"rgb({red},{green},{blue})"))

        return assemble(width, height, _BAND_PIXELS, band)

    return Sheet(dark_on_white(render), placement, view.texts(layout.texts), "units")


def _rendered(markup: str, window: Box, size: tuple[int, int], ground: str | None = None) -> Pixels:
    """The window as BGRA."""
    (x0, y0, x1, y1), (width, height) = window, size
    png = svg_to_bytes(
        f'<svg xmlns="{_NAMESPACE}" width="{width}" height="{height}" preserveAspectRatio="none" '
        f'viewBox="{x0} {y0} {x1 - x0} {y1 - y0}">{markup}</svg>',
        background=ground,
        dpi=96,
        skip_system_fonts=True,
        font_files=[str(FONT)],
        font_family=FAMILY,
        serif_family=FAMILY,  # What every font that is not found falls back to.
    )
    return np.asarray(cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_UNCHANGED), np.uint8)


def _widen_hairlines(layout: Layout, scale: float) -> None:
    """Give thin strokes the width of the pen, and those that do not scale their own, which resvg lacks."""
    widths: dict[Element, float] = {}
    for mark in layout.marks:
        if mark.stroke_width and mark.scale:
            pixels_per_unit = mark.scale * scale
            pixels = mark.stroke_width * (1 if mark.fixed_width else pixels_per_unit)
            if pixels < PEN or mark.fixed_width:
                widths[mark.element] = max(widths.get(mark.element, 0), max(pixels, PEN) / pixels_per_unit)
    for element, width in widths.items():
        _restyle(element, f"stroke-width:{width}")


def _fade_washes(layout: Layout, scale: float) -> None:
    """Turn large areas of bright colour that have drawing on them into outlines."""
    for mark in layout.marks:
        x0, y0, x1, y1 = mark.box
        large = min(x1 - x0, y1 - y0) * scale > WASH_SIDE
        if large and mark.bright_fill and enclosed(layout.boxes, mark.box).size:
            _restyle(mark.element, f"fill-opacity:{WASH_OPACITY}")
            if not mark.stroke_width:
                _restyle(mark.element, f"stroke:{mark.bright_fill};stroke-width:{PEN / (mark.scale * scale)}")


def _restyle(element: Element, declarations: str) -> None:
    element.set("style", ";".join(filter(None, (element.get("style", "").strip("; \n"), declarations))))
