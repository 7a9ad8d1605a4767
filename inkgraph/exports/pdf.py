"""The sheets that have hits as one PDF, with an annotation for each hit."""

import ctypes
import io
import logging
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import groupby
from pathlib import Path
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw
from PIL import Image, ImageDraw

from inkgraph.exports.pictures import colour_of
from inkgraph.exports.takeoff import Takeoff, standing
from inkgraph.ingest.files import has_changed
from inkgraph.ingest.readers.pdf_catalogue import setup_of
from inkgraph.sheet import Placement
from inkgraph.types.documents import Document
from inkgraph.types.hits import Hit

DPI = 200  # of a page that is made from stored ink, at which a thin line is 0.4 mm wide
LONGEST_SIDE = 200  # inches: the most that PDF allows
GRID = 1 << 24  # PDFium converts only whole device pixels, so the device is given this many each way

log = logging.getLogger(__name__)


def write_pdf(file: Path, takeoff: Takeoff) -> None:
    sheets = takeoff.sheets()
    if not sheets:
        _write_notice(file, "Nothing was found, so there is no sheet to mark up.")
        return
    with closing(pdfium.PdfDocument.new()) as pdf:
        for path, places in groupby(sheets, key=lambda place: place[0]):
            numbers = [number for _, number in places]
            pages = _append(pdf, takeoff.documents[path], numbers, takeoff)
            for number, (page, frame) in zip(numbers, pages, strict=True):
                for hit in sheets[path, number]:
                    _annotate(page, frame, hit, takeoff.count.symbols)
                page.close()
        pdf.save(file)


def _write_notice(file: Path, text: str) -> None:
    """A PDF must have a page, and an earlier export must not be left to pass for this one."""
    page = Image.new("1", (8 * DPI, 2 * DPI), "white")
    ImageDraw.Draw(page).text((4 * DPI, DPI), text, "black", anchor="mm", font_size=DPI / 5)
    page.save(file, "PDF", resolution=DPI)


def _append(
    pdf: pdfium.PdfDocument, document: Document, numbers: Sequence[int], takeoff: Takeoff
) -> Iterator[tuple[pdfium.PdfPage, Placement]]:
    """Add a document's pages. Each comes with the placement of the `GRID` on it, in source units."""
    is_pdf = document.path.lower().endswith(".pdf")
    if is_pdf and not has_changed(document):
        with closing(pdfium.PdfDocument(document.path)) as source:
            pdf.import_pages(source, [number - 1 for number in numbers])  # at once, so they share their fonts
        for index, number in enumerate(numbers, len(pdf) - len(numbers)):
            page, step = pdf[index], setup_of(Path(document.path), number).unit / GRID
            yield page, Placement(page.get_width() * step, page.get_height() * step)
        return
    if is_pdf:
        log.warning("%s has moved or changed, so its stored ink is marked in its place.", document.path)
    for number in numbers:
        ink, drawn = takeoff.ink_of(document.path, number), io.BytesIO()
        height, width = ink.tones.shape
        Image.fromarray(ink.tones == 0).save(
            drawn, "PDF", resolution=max(DPI, max(width, height) / LONGEST_SIDE)
        )
        with closing(pdfium.PdfDocument(drawn.getvalue())) as source:
            pdf.import_pages(source)
        yield pdf[len(pdf) - 1], ink.placement.resized(GRID / width, GRID / height)


def _annotate(page: pdfium.PdfPage, frame: Placement, hit: Hit, symbols: Sequence[str]) -> None:
    """A rectangle whose subject is the symbol, which is what mark-up programs list and total by."""
    x0, y0, x1, y1 = map(round, frame.inverse().box(hit.box))
    xs, ys = zip(_on_page(page, x0, y0), _on_page(page, x1, y1), strict=True)
    pen = max(max(xs) - min(xs), max(ys) - min(ys)) / 25
    left, bottom, right, top = min(xs) - 2 * pen, min(ys) - 2 * pen, max(xs) + 2 * pen, max(ys) + 2 * pen
    colour = colour_of(hit.query, symbols)
    subject = hit.query if hit.accepted else f"{hit.query} (doubtful)"
    note = ", ".join(filter(None, [subject, hit.tag, standing(hit)]))
    annotation = raw.FPDFPage_CreateAnnot(page, raw.FPDF_ANNOT_SQUARE)
    raw.FPDFAnnot_SetRect(annotation, raw.FS_RECTF(left, top, right, bottom))
    raw.FPDFAnnot_SetColor(annotation, raw.FPDFANNOT_COLORTYPE_Color, *colour, 255)
    raw.FPDFAnnot_SetBorder(annotation, 0, 0, pen)
    raw.FPDFAnnot_SetFlags(annotation, raw.FPDF_ANNOT_FLAG_PRINT)
    for key, text in {b"Subj": subject, b"Contents": note, b"T": "inkgraph"}.items():
        raw.FPDFAnnot_SetStringValue(annotation, key, _wide(text))
    outline = _numbers(left + pen / 2, bottom + pen / 2, right - left - pen, top - bottom - pen)
    dashes = "" if hit.accepted else _numbers(3 * pen)
    look = f"{_numbers(*(part / 255 for part in colour))} RG {pen:f} w [{dashes}] 0 d {outline} re S"
    raw.FPDFAnnot_SetAP(annotation, raw.FPDF_ANNOT_APPEARANCEMODE_NORMAL, _wide(look))
    raw.FPDFPage_CloseAnnot(annotation)


def _on_page(page: pdfium.PdfPage, x: int, y: int) -> tuple[float, float]:
    """A point of the page as displayed, in the PDF's own space, whatever its rotation and crop box."""
    across, up = ctypes.c_double(), ctypes.c_double()
    raw.FPDF_DeviceToPage(page, 0, 0, GRID, GRID, 0, x, y, across, up)
    return across.value, up.value


def _numbers(*values: float) -> str:
    return " ".join(f"{value:f}" for value in values)


def _wide(text: str) -> Any:
    return ctypes.cast(
        ctypes.create_string_buffer(f"{text}\0".encode("utf-16-le", "replace")), raw.FPDF_WIDESTRING
    )
