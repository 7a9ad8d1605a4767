"""PDF pages, vector, scanned or both, rendered by PDFium."""

import ctypes
import math
import mmap
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import astuple, dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from inkgraph.ingest.readers.framing import SYMBOL_SHAPES, View, symbol_view
from inkgraph.ingest.readers.limits import MAX_FORM_DEPTH, MAX_PIXELS, MAX_SHAPES, Refusal, check, check_page
from inkgraph.ingest.readers.pdf_annotations import hide_highlights
from inkgraph.ingest.readers.pdf_catalogue import PageSetup, setup_of
from inkgraph.ingest.readers.pdf_text import page_texts
from inkgraph.ingest.readers.pixels import (
    COLOUR_PIXELS,
    PEN,
    WASH_OPACITY,
    WASH_SIDE,
    Pixels,
    assemble,
    dark_on_white,
    ink_box,
    is_bright_colour,
)
from inkgraph.sheet import Box, Placement, Sheet

_POINTS_PER_INCH = 72
_A3, _A0 = 842 * 1191, 2384 * 3370  # Areas in square points.
_DPI_AT_A3, _DPI_AT_A0 = 400, 300
_VECTOR_PIXELS = 300_000_000  # Holds 300 dpi up to twice A0.
_VECTOR_SIDE = 32_000  # PDFium draws no line beyond column 32,767.
_BAND_PIXELS = 32_000_000


class _Object(NamedTuple):
    handle: Any
    kind: int
    area: float  # On the page, of the unit square of its own space,
    outer_area: float  # and of that of the form that holds it.


@dataclass
class _Contents:
    """What a page draws, as far as it bears on the resolution."""

    shapes: int = 0
    paths: list[_Object] = field(default_factory=list)
    image_area: float = 0.0
    scan_scale: float = 0.0  # Pixels per point of the finest large image.


def count_pages(path: Path) -> int:
    with _opened(path) as document:
        return len(document)


def read_page(path: Path, number: int) -> Sheet:
    with _opened(path) as document:
        page, setup = _page(document, number), setup_of(path, number)
        return _in_points(_whole_page(page, _survey(page), setup.unit), page, setup)


def read_example(path: Path) -> Sheet:
    with _opened(path) as document:
        page, setup = _page(document, 1), setup_of(path, 1)
        contents = _survey(page)
        sheet = _whole_page(page, contents, setup.unit)
        if 0 < contents.shapes <= SYMBOL_SHAPES and sheet.pixels.ndim == 2 and (ink := ink_box(sheet.pixels)):
            page = _page(document, 1)  # Afresh, for the hairlines were widened to suit the whole page.
            sheet = _vector_sheet(page, _survey(page), symbol_view(sheet.placement.box(ink)))
        return _in_points(sheet, page, setup)


def _in_points(sheet: Sheet, page: pdfium.PdfPage, setup: PageSetup) -> Sheet:
    """The sheet with its text, from the page's own units."""
    unit, shown = setup.unit, page_texts(page, setup.hidden_layers)
    texts = tuple(replace(text, box=Placement(unit, unit).box(text.box)) for text in shown)
    placement = Placement(*(unit * value for value in astuple(sheet.placement)))
    return replace(sheet, placement=placement, texts=texts)


@contextmanager
def _opened(path: Path) -> Iterator[pdfium.PdfDocument]:
    try:
        document = pdfium.PdfDocument(path)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Refusal("encrypted: save a copy without the password") from error
        raise Refusal("truncated, damaged or not a PDF") from error
    with closing(document):
        if _is_cut_short(path):
            raise Refusal("truncated: its end is missing")
        document.init_forms()
        yield document


def _is_cut_short(path: Path) -> bool:
    """PDFium makes do with the objects that are there, and shows blank pages or an earlier revision."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        return data.find(b" 0 obj", max(data.rfind(b"startxref"), data.rfind(b"%%EOF")) + 1) >= 0


def _page(document: pdfium.PdfDocument, number: int) -> pdfium.PdfPage:
    check_page(number, len(document))
    page = document[number - 1]
    if not all(page.get_size()):
        raise Refusal(f"the crop box of page {number} lies off the page")
    hide_highlights(page)
    return page


def _page_box(page: pdfium.PdfPage) -> Box:
    return 0, 0, page.get_width(), page.get_height()


def _survey(page: pdfium.PdfPage) -> _Contents:
    contents = _Contents()
    page_area = math.prod(page.get_size())
    width, height = ctypes.c_uint(), ctypes.c_uint()
    for item in _walk(page.raw, raw.FPDFPage_CountObjects, raw.FPDFPage_GetObject):
        if item.kind == raw.FPDF_PAGEOBJ_IMAGE:
            raw.FPDFImageObj_GetImagePixelSize(item.handle, width, height)
            check(pixels := width.value * height.value, MAX_PIXELS, "pixels in an image")
            contents.image_area += item.area
            if item.area > page_area / 100:
                contents.scan_scale = max(contents.scan_scale, math.sqrt(pixels / item.area))
        elif item.kind == raw.FPDF_PAGEOBJ_PATH:
            contents.shapes += 1
            contents.paths.append(item)
        elif raw.FPDFTextObj_GetTextRenderMode(item.handle) != raw.FPDF_TEXTRENDERMODE_INVISIBLE:
            contents.shapes += 1
    check(contents.shapes, MAX_SHAPES, "shapes on a page")
    return contents


def _walk(
    parent: Any, count: Callable[..., int], child: Callable[..., Any], area: float = 1.0, depth: int = 0
) -> Iterator[_Object]:
    """Each object, those in forms too.

    This goes through PDFium's own calls: a plan has 100,000 objects, and their wrappers are slow.
    """
    check(depth, MAX_FORM_DEPTH, "forms within forms")
    matrix = raw.FS_MATRIX()
    for index in range(count(parent)):
        item = child(parent, index)
        kind = raw.FPDFPageObj_GetType(item)
        placed = raw.FPDFPageObj_GetMatrix(item, matrix)
        own_area = area * abs(matrix.a * matrix.d - matrix.b * matrix.c) if placed else area
        if kind == raw.FPDF_PAGEOBJ_FORM:
            yield from _walk(
                item, raw.FPDFFormObj_CountObjects, raw.FPDFFormObj_GetObject, own_area, depth + 1
            )
        else:
            yield _Object(item, kind, own_area, area)


def _whole_page(page: pdfium.PdfPage, contents: _Contents, unit: float) -> Sheet:
    width, height = page.get_size()
    area, scale = width * height, _vector_scale(width * unit, height * unit) * unit
    if contents.image_area < area / 2 or not contents.scan_scale:
        _fade_washes(contents, scale)
        return _vector_sheet(page, contents, View(_page_box(page), scale))
    if contents.shapes:
        scale = min(max(contents.scan_scale, scale), _VECTOR_SIDE / max(width, height))
    else:
        scale = contents.scan_scale
    view = View(_page_box(page), min(scale, math.sqrt(MAX_PIXELS / area)))
    _widen_hairlines(contents, view.scale)
    pixels = _render(page, view, None if math.prod(view.size) > COLOUR_PIXELS else lambda colour: colour)
    return Sheet(pixels, view.placement, units="pt")


def _vector_scale(width: float, height: float) -> float:
    """Pixels per point. Large sheets get fewer, but a symbol of 2 mm still has 24."""
    dpi = np.interp(math.log(width * height), np.log([_A3, _A0]), [_DPI_AT_A3, _DPI_AT_A0])
    within_budget = math.sqrt(_VECTOR_PIXELS / (width * height))
    return min(float(dpi) / _POINTS_PER_INCH, within_budget, _VECTOR_SIDE / max(width, height))


def _vector_sheet(page: pdfium.PdfPage, contents: _Contents, view: View) -> Sheet:
    _widen_hairlines(contents, view.scale)
    return Sheet(dark_on_white(lambda to_grey: _render(page, view, to_grey)), view.placement, units="pt")


def _widen_hairlines(contents: _Contents, scale: float) -> None:
    """PDFium draws a hairline one pixel wide, which smoothing leaves half grey."""
    width = ctypes.c_float()
    for path in contents.paths:
        pixels_per_unit = math.sqrt(path.area) * scale
        raw.FPDFPageObj_GetStrokeWidth(path.handle, width)
        if pixels_per_unit and width.value * pixels_per_unit < PEN:
            raw.FPDFPageObj_SetStrokeWidth(path.handle, PEN / pixels_per_unit)


def _fade_washes(contents: _Contents, scale: float) -> None:
    """Turn large areas of bright colour, such as marked rooms, into outlines."""
    fill_mode, stroked = ctypes.c_int(), ctypes.c_int()
    rgba, edges = [ctypes.c_uint() for _ in range(4)], [ctypes.c_float() for _ in range(4)]
    for path, _, _, outer_area in contents.paths:
        if not (raw.FPDFPath_GetDrawMode(path, fill_mode, stroked) and fill_mode.value):
            continue
        raw.FPDFPageObj_GetBounds(path, *edges)  # In the space of its form.
        left, bottom, right, top = (edge.value for edge in edges)
        side = min(right - left, top - bottom) * math.sqrt(outer_area) * scale
        if side < WASH_SIDE or not raw.FPDFPageObj_GetFillColor(path, *rgba):
            continue
        *colour, alpha = (channel.value for channel in rgba)
        if is_bright_colour(*colour):
            raw.FPDFPageObj_SetFillColor(path, *colour, round(alpha * WASH_OPACITY))
            if not stroked.value:
                raw.FPDFPageObj_SetStrokeColor(path, *colour, alpha)
                raw.FPDFPageObj_SetStrokeWidth(path, 0)
                raw.FPDFPath_SetDrawMode(path, fill_mode, True)


def _render(page: pdfium.PdfPage, view: View, convert: Callable[[Pixels], Pixels] | None) -> Pixels:
    """The view, drawn in colour and converted band by band, or without `convert` drawn in grey."""
    width, height = view.size
    left, top, right, bottom = map(round, view.placement.inverse().box(_page_box(page)))
    layout = raw.FPDFBitmap_BGR if convert else raw.FPDFBitmap_Gray
    flags = raw.FPDF_ANNOT | (raw.FPDF_REVERSE_BYTE_ORDER if convert else 0)

    def band(first: int, last: int) -> Pixels:
        bitmap = pdfium.PdfBitmap.new_native(width, last - first, layout)
        rows = bitmap.to_numpy()
        rows.fill(255)
        arguments = (bitmap, page, left, top - first, right - left, bottom - top, 0, flags)
        raw.FPDF_RenderPageBitmap(*arguments)
        if page.formenv:
            raw.FPDF_FFLDraw(page.formenv, *arguments)
        return convert(rows) if convert else rows

    return assemble(width, height, _BAND_PIXELS, band)
