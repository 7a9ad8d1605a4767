"""The real text of a PDF page, gathered from characters into labels."""

import ctypes
import math
from collections.abc import Iterator, Set
from dataclasses import dataclass
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from inkgraph.ingest.readers.pdf_annotations import stroked_texts
from inkgraph.sheet import Box, Text

_LABEL_GAP = 0.5  # Characters further apart than this many line heights belong to different labels.


@dataclass(frozen=True)
class _Character:
    string: str  # With the space before it, if there is one.
    ink: Box
    cell: Box  # As high as the line and as wide as the advance.
    angle: float


def page_texts(page: pdfium.PdfPage, hidden_layers: Set[bytes]) -> tuple[Text, ...]:
    """The labels that lie on the page, with boxes in points from its top left as displayed."""
    labels: list[list[_Character]] = []
    for character in _characters(page.get_textpage(), hidden_layers):
        if labels and _continues(labels[-1][-1], character):
            labels[-1].append(character)
        else:
            labels.append([character])
    width, height = page.get_size()
    bounds, rotation = page.get_bbox(), page.get_rotation()
    found = [*((_string(label), _ink(label)) for label in labels), *stroked_texts(page)]
    texts = (Text(string, _displayed(box, bounds, rotation)) for string, box in found if string)
    return tuple(t for t in texts if t.box[2] > 0 and t.box[3] > 0 and t.box[0] < width and t.box[1] < height)


def _characters(text: pdfium.PdfTextPage, hidden_layers: Set[bytes]) -> Iterator[_Character]:
    space = ""
    for index in range(text.count_chars()):
        if hidden_layers and not hidden_layers.isdisjoint(_layers(raw.FPDFText_GetTextObject(text, index))):
            continue
        string = chr(min(raw.FPDFText_GetUnicode(text, index), 0x10FFFF))
        if string.isspace():
            space = " " if string not in "\r\n" else space
        elif string >= " ":
            ink, cell = text.get_charbox(index), text.get_charbox(index, loose=True)
            yield _Character(space + string, ink, cell, raw.FPDFText_GetCharAngle(text, index))
            space = ""


def _layers(item: Any) -> Iterator[bytes]:
    """The names in an object's marks. The mark of optional content has its layer's."""
    name, size = (ctypes.c_ubyte * 1024)(), ctypes.c_ulong()
    for index in range(raw.FPDFPageObj_CountMarks(item)):
        mark = raw.FPDFPageObj_GetMark(item, index)
        if raw.FPDFPageObjMark_GetParamBlobValue(mark, b"Name", name, len(name), size):
            yield bytes(name)[: size.value]


def _continues(previous: _Character, following: _Character) -> bool:
    """Whether the second character is the next along the first one's line."""
    cos, sin = math.cos(previous.angle), math.sin(previous.angle)  # Clockwise, with y up.
    (ax0, ay0, ax1, ay1), (bx0, by0, bx1, by1) = previous.cell, following.cell
    dx, dy = (bx0 + bx1 - ax0 - ax1) / 2, (by0 + by1 - ay0 - ay1) / 2
    line_height = abs(sin) * (ax1 - ax0) + abs(cos) * (ay1 - ay0)
    gap = max(bx0 - ax1, ax0 - bx1, by0 - ay1, ay0 - by1)
    return (
        math.cos(following.angle - previous.angle) > 0.99
        and abs(dx * sin + dy * cos) < line_height / 3
        and gap < _LABEL_GAP * line_height
    )


def _string(label: list[_Character]) -> str:
    # PDFium hands over characters beyond the basic plane as pairs of surrogates.
    units = "".join(character.string for character in label).strip()
    return units.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _ink(label: list[_Character]) -> Box:
    x0, y0, x1, y1 = zip(*(character.ink for character in label), strict=True)
    return min(x0), min(y0), max(x1), max(y1)


def _displayed(box: Box, page: Box, rotation: int) -> Box:
    """A box in the page's own space, as it lies once the page is cropped and turned clockwise."""
    left, bottom, right, top = page
    x0, y0, x1, y1 = box[0] - left, top - box[3], box[2] - left, top - box[1]
    width, height = right - left, top - bottom
    for _ in range(rotation // 90):
        x0, y0, x1, y1 = height - y1, x0, height - y0, x1
        width, height = height, width
    return x0, y0, x1, y1
