"""Region files: the outlines of words, lines and blocks in PAGE, ALTO, hOCR, SVG and GEDI.

Only the geometry is read. Transcriptions are left alone.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from html.parser import HTMLParser
from pathlib import Path, PureWindowsPath
from typing import Literal
from xml.etree.ElementTree import Element, ParseError, fromstring

import numpy as np
from fontTools.misc.transform import Identity, Transform
from numpy.typing import ArrayLike, NDArray

from inkgraph.errors import InputError
from inkgraph.filenames import composed
from inkgraph.ingest.readers.limits import MAX_MARKUP_BYTES, Refusal, check
from inkgraph.ingest.readers.svg_values import length, numbers, path_points, transform, view_box
from inkgraph.sheet import Sheet

Level = Literal["word", "line", "block"]

SUFFIXES = (".xml", ".hocr", ".html", ".xhtml", ".svg")
SHAPE_TOLERANCE = 0.03  # how far a file's page and the picture may differ in width over height

_ALTO: dict[str, tuple[Level, bool]] = {
    "String": ("word", True),
    "TextLine": ("line", True),
    "TextBlock": ("block", True),
    "Illustration": ("block", False),
    "GraphicalElement": ("block", False),
}
_HOCR: dict[str, tuple[Level, bool]] = {
    **dict.fromkeys(("ocrx_word", "ocr_word"), ("word", True)),
    **dict.fromkeys(("ocr_line", "ocrx_line", "ocr_header", "ocr_caption", "ocr_textfloat"), ("line", True)),
    **dict.fromkeys(("ocr_carea", "ocrx_block"), ("block", True)),
    **dict.fromkeys(("ocr_image", "ocr_photo", "ocr_linedrawing", "ocr_separator"), ("block", False)),
}
_GEDI_GRAPHICS = re.compile("logo|signature|stamp|image|photo|figure|graphic|picture|rule|noise")


@dataclass(frozen=True)
class Outline:
    polygon: NDArray[np.float64]  # (n, 2) x and y
    level: Level
    is_text: bool
    id: str  # what the file calls it, if anything


@dataclass
class _Page:
    image: str  # the picture's file, as the region file names it
    box: list[float]  # x, y, width and height in the file's own units; flat if it does not say
    outlines: list[Outline] = field(default_factory=list)

    def add(self, points: ArrayLike, level: Level, is_text: bool, id: str | None) -> None:
        polygon = np.array(points, np.float64).reshape(-1, 2)
        if not np.isfinite(polygon).all():
            raise ValueError("a coordinate is not a finite number")
        if len(polygon) >= 3:
            self.outlines.append(Outline(polygon, level, is_text, id or ""))


class RegionFolder:
    """The region files in a folder and below it."""

    def __init__(self, folder: Path) -> None:
        if not folder.is_dir():
            raise InputError(folder, "there is no such folder of region files")
        found = (path for path in folder.rglob("[!.]*") if path.suffix.lower() in SUFFIXES)
        self.files = sorted(filter(Path.is_file, found))

    def find(self, document: Path) -> Path | None:
        """The file named after a document, or else one that names it as its picture.

        Of several, it is the one in folders that are named like the document's.
        """
        stem = _folded(document.stem)
        candidates = self._by_name.get(stem) or self._by_picture.get(stem, [])
        folders = set(map(composed, document.parent.parts))
        agreement = {file: len(folders.intersection(map(composed, file.parent.parts))) for file in candidates}
        best = [file for file in candidates if agreement[file] == max(agreement.values())]
        if other := next((file for file in best if file.parent != best[0].parent), None):
            raise InputError(document, f"both {best[0]} and {other} may be its regions; name one folder")
        return best[0] if best else None

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        files = defaultdict(list)
        for file in self.files:
            files[_folded(file.stem)].append(file)
            if re.fullmatch(r"\.(page|alto|hocr|gedi|png|jpe?g|tiff?|pdf)", Path(file.stem).suffix.lower()):
                files[_folded(Path(file.stem).stem)].append(file)
        return files

    @cached_property
    def _by_picture(self) -> dict[str, list[Path]]:
        files = defaultdict(list)
        for file in self.files:
            with suppress(InputError):  # such folders also hold METS and other files
                for stem in {_stem(page.image) for page in _read(file)}:
                    files[stem].append(file)
        return files


def read_outlines(file: Path, document: Path, number: int, sheet: Sheet) -> list[Outline]:
    """The outlines on page `number` of a document, in the pixels of its `sheet` and in the file's order."""
    pages = _read(file)
    pages = [page for page in pages if _stem(page.image) == _folded(document.stem)] or pages
    if number > len(pages):
        raise InputError(document, f"{file} has no regions for page {number}")
    page = pages[number - 1]
    corner, size = np.reshape(page.box, (2, 2))
    if (size > 0).all():
        scale = np.array(sheet.pixels.shape[1::-1]) / size
        if abs(np.log(scale[0] / scale[1])) > SHAPE_TOLERANCE:
            raise InputError(document, f"{file} is for a page of another shape, {size[0]:g} by {size[1]:g}")
        return [replace(outline, polygon=(outline.polygon - corner) * scale) for outline in page.outlines]
    to_pixels = sheet.placement.inverse()
    return [replace(outline, polygon=to_pixels.points(outline.polygon)) for outline in page.outlines]


def _stem(image: str) -> str:
    return _folded(PureWindowsPath(image).stem)  # which takes either kind of slash


def _folded(name: str) -> str:
    return composed(name).casefold()


def _read(file: Path) -> list[_Page]:
    try:
        check(file.stat().st_size, MAX_MARKUP_BYTES, "bytes")
        markup = file.read_bytes()
        if re.search(rb"""(?i)class\s*=\s*["']?[\w -]*ocr_page""", markup):
            return _Hocr(markup.decode(errors="replace")).pages
        root = fromstring(markup)
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
        if root.tag not in _READERS:
            raise Refusal("it is not PAGE, ALTO, SVG, GEDI, or hOCR in UTF-8")
        return list(_READERS[root.tag](root))
    except (OSError, ParseError, Refusal, ValueError, LookupError, RecursionError) as error:
        raise InputError(file, f"the region file {file.name} cannot be read: {error}") from error


def _floats(element: Element, *names: str) -> list[float]:
    return [float(element.get(name) or 0) for name in names]


def _rectangle(x: float, y: float, width: float, height: float) -> list[float]:
    return [x, y, x + width, y, x + width, y + height, x, y + height] if width > 0 and height > 0 else []


def _page_xml(root: Element) -> Iterator[_Page]:
    for source in root.iter("Page"):
        page = _Page(source.get("imageFilename", ""), [0, 0, *_floats(source, "imageWidth", "imageHeight")])
        for element in source.iter():
            if (coords := element.find("Coords")) is None:
                continue
            listed = [value for point in coords for value in _floats(point, "x", "y")]  # before 2013
            points = numbers(coords.get("points", "")) or listed
            if element.tag in ("Word", "TextLine"):
                page.add(points, "word" if element.tag == "Word" else "line", True, element.get("id"))
            elif element.tag.endswith("Region"):
                page.add(points, "block", element.tag == "TextRegion", element.get("id"))
        yield page


def _alto(root: Element) -> Iterator[_Page]:
    unit = root.findtext(".//MeasurementUnit", "pixel").strip()
    for source in root.iter("Page"):
        if unit != "pixel" and not all(_floats(source, "WIDTH", "HEIGHT")):
            raise Refusal(f"it measures in {unit}, so each Page needs its WIDTH and HEIGHT")
        page = _Page(root.findtext(".//fileName", "").strip(), [0, 0, *_floats(source, "WIDTH", "HEIGHT")])
        for element in source.iter():
            if element.tag in _ALTO:
                shape = element.find("Shape/Polygon")
                box = _rectangle(*_floats(element, "HPOS", "VPOS", "WIDTH", "HEIGHT"))
                points = box if shape is None else numbers(shape.get("POINTS", ""))
                page.add(points, *_ALTO[element.tag], element.get("ID"))
        yield page


def _gedi(root: Element) -> Iterator[_Page]:
    for source in root.iter("DL_PAGE"):
        page = _Page(source.get("src", ""), [0, 0, *_floats(source, "width", "height")])
        for zone in source.iter("DL_ZONE"):
            kind = zone.get("gedi_type", "").lower()
            level: Level = "word" if "word" in kind else "line" if "textline" in kind else "block"
            box = _rectangle(*_floats(zone, "col", "row", "width", "height"))
            points = numbers(zone.get("polygon", "")) or box
            page.add(points, level, not _GEDI_GRAPHICS.search(kind), zone.get("id"))
        yield page


def _svg(root: Element) -> Iterator[_Page]:
    """SVG has no levels, so each shape is a word."""
    page = _Page("", view_box(root))

    def visit(element: Element, matrix: Transform) -> None:
        matrix = matrix.transform(transform(element.get("transform", "")))
        corners = np.reshape(_svg_corners(element), (-1, 2)).tolist()
        page.add(matrix.transformPoints(corners), "word", True, element.get("id"))
        for child in element if element.tag in ("svg", "g", "a") else ():
            visit(child, matrix)

    visit(root, Identity)
    yield page


def _svg_corners(element: Element) -> list[float]:
    if element.tag == "path":
        return [value for point in path_points(element.get("d", "")) for value in point]
    if element.tag == "rect":
        return _rectangle(*(length(element.get(name)) for name in ("x", "y", "width", "height")))
    return numbers(element.get("points", ""))


class _Hocr(HTMLParser):
    """hOCR is HTML, which need not be well-formed XML."""

    def __init__(self, markup: str) -> None:
        super().__init__()
        self.pages: list[_Page] = []
        self.feed(markup)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = {name: value or "" for name, value in attrs}
        title = dict(re.findall(r'(\w+)\s+("[^"]*"|[^;]*)', attributes.get("title", "")))
        x0, y0, x1, y1 = numbers(title.get("bbox", "")) or [0.0] * 4
        for name in attributes.get("class", "").split():
            if name == "ocr_page":
                self.pages.append(_Page(title.get("image", "").strip('" '), [x0, y0, x1 - x0, y1 - y0]))
            elif name in _HOCR and self.pages:
                points = numbers(title.get("poly", "")) or _rectangle(x0, y0, x1 - x0, y1 - y0)
                self.pages[-1].add(points, *_HOCR[name], attributes.get("id"))


_READERS: dict[str, Callable[[Element], Iterator[_Page]]] = {
    "PcGts": _page_xml,
    "alto": _alto,
    "GEDI": _gedi,
    "svg": _svg,
}
