"""A PDF page's annotations: those that would blot out the drawing, and those that hold its text."""

import ctypes
from collections.abc import Iterator
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from inkgraph.sheet import Box

_NO_DRAWING = {raw.FPDF_ANNOT_HIGHLIGHT, raw.FPDF_ANNOT_TEXT, raw.FPDF_ANNOT_FILEATTACHMENT}


def hide_highlights(page: pdfium.PdfPage) -> None:
    """Hide the icons of notes, and whatever a reader sees through. As ink, they would cover the drawing."""
    for annotation in _annotations(page):
        if raw.FPDFAnnot_GetSubtype(annotation) in _NO_DRAWING or _is_translucent(annotation):
            raw.FPDFAnnot_SetFlags(annotation, raw.FPDF_ANNOT_FLAG_HIDDEN)


def stroked_texts(page: pdfium.PdfPage) -> Iterator[tuple[str, Box]]:
    """AutoCAD plots text in its own fonts as lines, and puts the words into an unseen comment on them."""
    edges = raw.FS_RECTF()
    for annotation in _annotations(page):
        if _string(annotation, b"T") == "AutoCAD SHX Text" and raw.FPDFAnnot_GetRect(annotation, edges):
            (x0, x1), (y0, y1) = sorted((edges.left, edges.right)), sorted((edges.bottom, edges.top))
            yield " ".join(_string(annotation, b"Contents").split()), (x0, y0, x1, y1)


def _annotations(page: pdfium.PdfPage) -> Iterator[Any]:
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        yield annotation
        raw.FPDFPage_CloseAnnot(annotation)


def _is_translucent(annotation: Any) -> bool:
    opacity = ctypes.c_float()
    return _string(annotation, b"BM") == "Multiply" or any(
        raw.FPDFAnnot_GetNumberValue(annotation, key, opacity) and opacity.value < 1
        for key in (b"CA", b"ca", b"FillOpacity")
    )


def _string(annotation: Any, key: bytes) -> str:
    size = raw.FPDFAnnot_GetStringValue(annotation, key, None, 0)
    units = (raw.FPDF_WCHAR * (size // 2))()
    raw.FPDFAnnot_GetStringValue(annotation, key, units, size)
    return bytes(units)[:-2].decode("utf-16-le", "replace")
