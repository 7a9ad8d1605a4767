"""Read ground truth: a CSV of boxes, SESYD XML, COCO JSON or YOLO text files."""

import csv
import io
import json
import math
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from xml.etree.ElementTree import ParseError, fromstring

import yaml

from inkgraph.errors import InputError
from inkgraph.evaluation.scoring import Truth
from inkgraph.sheet import Box

EDGES = ("x0", "y0", "x1", "y1")
COLUMNS = ("document", "page", "label", *EDGES)
CLASS_LISTS = ("classes.txt", "obj.names", "data.yaml")

PageBox = Callable[[str], Box | None]
"""The box of a named document's first page, or None if it is unknown."""


def read_truth(path: Path, page_box: PageBox = lambda name: None) -> list[Truth]:
    """The boxes in a file, or in a folder of SESYD or YOLO files. YOLO needs the size of each page."""
    files = [path]
    if path.is_dir():
        shown = [file for file in sorted(path.iterdir()) if not file.name.startswith(".")]
        files = [f for f in shown if f.suffix.lower() in (".xml", ".txt") and f.name not in CLASS_LISTS]
    truth = [row for file in files for row in _read(file, page_box)]
    if not truth:
        raise InputError(path, "it holds no true box; give a CSV or COCO file, or SESYD or YOLO files")
    return truth


def _read(path: Path, page_box: PageBox) -> list[Truth]:
    try:
        match path.suffix.lower():
            case ".csv" | ".tsv":
                return list(_table(path))
            case ".xml":
                return list(_sesyd(path))
            case ".json":
                return list(_coco(path))
            case ".txt":
                return list(_yolo(path, page_box))
    except UnicodeDecodeError as error:
        raise InputError(path, "the text is not UTF-8; save it as UTF-8 (in Excel, CSV UTF-8)") from error
    except KeyError as error:
        raise InputError(path, f"{error} is missing") from error
    except (ValueError, TypeError, ParseError, csv.Error, yaml.YAMLError) as error:
        raise InputError(path, str(error)) from error
    raise InputError(path, "truth is a .csv, .tsv, SESYD .xml, COCO .json or YOLO .txt file")


def _table(path: Path) -> Iterator[Truth]:
    """The header row tells the delimiter. Whatever stands above it is a title."""
    text = path.read_text(encoding="utf-8-sig")
    for delimiter in ",;\t":
        rows = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        headers = ([cell.strip().lower() for cell in row] for row in rows)
        if header := next((each for each in headers if set(COLUMNS) <= set(each)), None):
            break
    else:
        raise ValueError(f"no row names the columns {', '.join(COLUMNS)}")
    if repeated := [column for column in COLUMNS if header.count(column) > 1]:
        raise ValueError(f"two columns are called {repeated[0]}")
    for row in rows:
        cells = dict(zip(header, map(str.strip, row), strict=False))
        try:
            if any(cell.strip() for cell in row[len(header) :]):
                raise ValueError("there are more cells than columns")
            if any(cells.values()):
                yield _row(cells, decimal_comma=delimiter == ";")
        except ValueError as error:
            raise ValueError(f"line {rows.line_num}: {error}") from error


def _row(cells: dict[str, str], decimal_comma: bool) -> Truth:
    if empty := [column for column in COLUMNS if not cells.get(column)]:
        raise ValueError(f"{empty[0]} is empty")
    page, *edges = (
        _number(cells[column].replace(",", ".") if decimal_comma else cells[column])
        for column in ("page", *EDGES)
    )
    if page < 1 or page % 1:
        raise ValueError(f"the page is {page:g}, and pages count from 1")
    return Truth(cells["label"], cells["document"], int(page), _box(edges))


def _sesyd(path: Path) -> Iterator[Truth]:
    root = fromstring(path.read_bytes())
    if root.tag != "gom.OHL":
        raise ValueError(f"the root is <{root.tag}>, and that of a SESYD file is <gom.OHL>")
    for symbol in root.iter("gom.std.OSymbol"):
        yield Truth(symbol.attrib["label"], path.stem, 1, _box(_number(symbol.attrib[e]) for e in EDGES))


def _coco(path: Path) -> Iterator[Truth]:
    coco = json.loads(path.read_bytes())
    if not isinstance(coco, dict):
        raise ValueError("COCO truth is an object with images, categories and annotations")
    documents = {image["id"]: str(image["file_name"]) for image in coco["images"]}
    labels = {category["id"]: str(category["name"]) for category in coco["categories"]}
    for annotation in coco["annotations"]:
        image, category = annotation["image_id"], annotation["category_id"]
        if image not in documents or category not in labels:
            raise ValueError(f"an annotation's image {image!r} or category {category!r} is not listed")
        x, y, width, height = map(_number, annotation["bbox"])
        yield Truth(labels[category], documents[image], 1, _box((x, y, x + width, y + height)))


def _yolo(path: Path, page_box: PageBox) -> Iterator[Truth]:
    labels = _class_names(path)
    left, top, right, bottom = page_box(path.stem) or (0, 0, 1, 1)  # no hit can be on an unknown page
    for number, line in enumerate(path.read_text(encoding="utf-8-sig").splitlines(), 1):
        if not (cells := line.split()):
            continue
        if len(cells) != 5 or cells[0] not in labels or not all(0 <= _number(c) <= 1 for c in cells[1:]):
            cause = f"a class from 0 to {len(labels) - 1}, and a centre and a size between 0 and 1"
            raise ValueError(f"line {number} is not {cause}")
        x, y, width, height = (
            float(cell) * (right - left, bottom - top)[k % 2] for k, cell in enumerate(cells[1:])
        )
        x, y = left + x - width / 2, top + y - height / 2
        yield Truth(labels[cells[0]], path.stem, 1, _box((x, y, x + width, y + height)))


def _class_names(path: Path) -> dict[str, str]:
    """From the nearest list of classes: beside the labels, or up to two folders above."""
    lists = (folder / name for folder in path.absolute().parents[:3] for name in CLASS_LISTS)
    if not (file := next(filter(Path.is_file, lists), None)):
        raise ValueError(f"YOLO labels need one of {', '.join(CLASS_LISTS)} beside or above them")
    text = file.read_text(encoding="utf-8-sig")
    names = yaml.load(text, yaml.BaseLoader)["names"] if file.suffix == ".yaml" else text.strip().splitlines()
    numbered = names.items() if isinstance(names, dict) else enumerate(names)
    return {str(number): str(name).strip() for number, name in numbered}


def _number(text: str | float) -> float:
    try:
        if math.isfinite(number := float(text)):
            return number
    except ValueError:
        pass
    raise ValueError(f"{text!r} is not a plain number such as 1280.5")


def _box(edges: Iterable[float]) -> Box:
    x0, y0, x1, y1 = edges
    if x0 >= x1 or y0 >= y1:
        raise ValueError(f"the box {x0:g},{y0:g},{x1:g},{y1:g} is empty; x0 and y0 are the lesser edges")
    return x0, y0, x1, y1
