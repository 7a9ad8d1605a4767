"""DXF drawings. Model space is page 1; layouts with drawing of their own and far-off parts follow."""

import io
import logging
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import BinaryIO

import cv2
import ezdxf
import numpy as np
from ezdxf.audit import AuditError
from ezdxf.document import Drawing
from ezdxf.filemanagement import readfile
from ezdxf.lldxf.tagger import ascii_tags_loader
from ezdxf.lldxf.types import DXFTag
from ezdxf.lldxf.validator import is_binary_dxf_file
from ezdxf.math import Vec2
from ezdxf.math.clipping import ClippingRect2d
from ezdxf.recover import safe_tag_loader
from numpy.typing import NDArray

from inkgraph.ingest.readers.dxf_shapes import Shape, Tracing, trace
from inkgraph.ingest.readers.framing import (
    BLANK,
    SYMBOL_SHAPES,
    View,
    bounds,
    enclosed,
    page_views,
    symbol_view,
)
from inkgraph.ingest.readers.limits import MAX_MARKUP_BYTES, Refusal, check, check_page
from inkgraph.ingest.readers.pixels import PEN, WASH_OPACITY, WASH_SIDE, Pixels
from inkgraph.sheet import Placement, Sheet

logging.getLogger("ezdxf").setLevel(logging.ERROR)  # It warns of every tag that it repairs.

_FRACTION_BITS = 4  # OpenCV takes fixed-point coordinates.
_REACH = 100_000  # Shapes that reach further, in pixels, are clipped before they overflow those.


@dataclass(frozen=True)
class _Page:
    tracing: Tracing
    view: View
    units: str


def count_pages(path: Path) -> int:
    return len(_pages(path))


def read_page(path: Path, number: int) -> Sheet:
    pages = _pages(path)
    check_page(number, len(pages))
    return _sheet(pages[number - 1])


def read_example(path: Path) -> Sheet:
    page = _pages(path)[0]
    boxes = page.tracing.boxes[enclosed(page.tracing.boxes, page.view.window)]
    if 0 < len(boxes) <= SYMBOL_SHAPES:
        page = _Page(page.tracing, symbol_view(bounds(boxes)), page.units)
    return _sheet(page)


def _pages(path: Path) -> list[_Page]:
    status = path.stat()
    check(status.st_size, MAX_MARKUP_BYTES, "bytes")
    return _traced_pages(path, (status.st_ino, status.st_size, status.st_ctime_ns))


@lru_cache(maxsize=1)
def _traced_pages(path: Path, _version: tuple[int, ...]) -> list[_Page]:
    """Counting pages takes all the geometry, so the last file's is kept for reading them."""
    document = _load(path)
    first, further = [], []
    for name in document.layout_names_in_taborder():
        layout = document.layout(name)
        tracing = trace(layout)
        views = page_views(tracing.boxes, np.array([shape.figure for shape in tracing.shapes], bool))
        units = (layout.is_modelspace and _units(document)) or "units"
        pages = [_Page(tracing, view, units) for view in views or [BLANK] * layout.is_modelspace]
        first += pages[:1]
        further += pages[1:]
    return first + further


def _units(document: Drawing) -> str | None:
    """R12 has none. To a file without a header, which counts as R12, ezdxf gives metres."""
    stated = document.dxfversion > ezdxf.const.DXF12 and document.units in list(ezdxf.units.InsertUnits)
    return ezdxf.units.decode(document.units) if stated else None


def _load(path: Path) -> Drawing:
    try:
        document = readfile(path) if is_binary_dxf_file(str(path)) else _load_ascii(path)
    except (ezdxf.DXFError, IndexError, ValueError, StopIteration, struct.error) as error:
        raise Refusal("truncated, damaged or not a DXF") from error
    document.audit()  # Drops what cannot be drawn, such as inserts of missing blocks.
    return document


def _load_ascii(path: Path) -> Drawing:
    """Forgives other programs' tags as `ezdxf.recover` does, but not a missing end or a guessed number."""
    repairs: list[tuple[int, str]] = []
    with path.open("rb") as file:
        document = Drawing.from_tags(safe_tag_loader(file, _raw_tags, repairs))
    if AuditError.INVALID_FLOATING_POINT_VALUE in dict(repairs):
        raise Refusal("a number is damaged, or has a decimal comma where DXF needs a point")
    return document


def _raw_tags(file: BinaryIO) -> Iterator[DXFTag]:
    """Tags with their bytes, for ezdxf to decode as the header says. Only text keeps its padding."""
    previous = None
    for code, value in ascii_tags_loader(io.TextIOWrapper(file, "utf-8-sig", "surrogateescape")):
        data = value.encode(errors="surrogateescape")
        is_text = code in (1, 3) and previous != 9  # Which names a variable of the header.
        yield DXFTag(code, data if is_text else data.strip())
        if (code, data.strip()) == (0, b"EOF"):
            return
        previous = code


def _sheet(page: _Page) -> Sheet:
    tracing, view, down = page.tracing, page.view, page.view.placement
    placement = Placement(down.sx, -down.sy, down.x0, view.window[3])
    to_pixels = placement.inverse()
    pixels = np.full(view.size[::-1], 255, np.uint8)
    shown = view.shows(tracing.boxes)
    washes = {index for index in shown if _is_wash(tracing, index, view.scale)}
    for index in sorted(shown, key=lambda index: index not in washes):
        _draw(pixels, tracing.shapes[index], to_pixels, index in washes)
    return Sheet(pixels, placement, view.texts(tracing.texts), page.units)


def _is_wash(tracing: Tracing, index: int, scale: float) -> bool:
    """Whether a fill is a large one with drawing of another colour on it."""
    fill = tracing.shapes[index]
    x0, y0, x1, y1 = tracing.boxes[index]
    if not fill.filled or fill.grey == 255 or min(x1 - x0, y1 - y0) * scale < WASH_SIDE:
        return False
    inside = enclosed(tracing.boxes, (x0, y0, x1, y1))
    return any(tracing.shapes[other].colour != fill.colour for other in inside)


def _fixed_point(line: NDArray[np.float64], closed: bool) -> list[NDArray[np.int32]]:
    """The line as OpenCV takes it, with pixels' centres at whole numbers."""
    parts = [line]
    if np.abs(line).max() > _REACH:
        reach = ClippingRect2d(Vec2(-_REACH, -_REACH), Vec2(_REACH, _REACH))
        clipped = (reach.clip_polygon if closed else reach.clip_polyline)(Vec2.list(line))
        parts = [np.array([tuple(point) for point in part]) for part in clipped if len(part)]
    return [np.rint((part - 0.5) * (1 << _FRACTION_BITS)).astype(np.int32) for part in parts]


def _draw(pixels: Pixels, shape: Shape, to_pixels: Placement, wash: bool) -> None:
    lines = [part for line in shape.lines for part in _fixed_point(to_pixels.points(line), shape.filled)]
    if shape.filled and lines:
        grey = 255 - WASH_OPACITY * (255 - shape.grey) if wash else shape.grey
        cv2.fillPoly(pixels, lines, (grey,), cv2.LINE_AA, _FRACTION_BITS)
    if wash or not shape.filled:
        cv2.polylines(pixels, lines, wash, (shape.grey,), round(PEN), cv2.LINE_AA, _FRACTION_BITS)
