"""Read ground truth: a CSV of boxes, SESYD XML, COCO JSON or YOLO text files."""

import json
import math
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from xml.etree.ElementTree import fromstring

import yaml

from inkgraph.errors import InputError
from inkgraph.evaluation.scoring import Truth
from inkgraph.ingest.textfiles import Rows, read_text, reading, tables
from inkgraph.sheet import Box, Placement

EDGES = ("x0", "y0", "x1", "y1")
COLUMNS = ("document", "page", "label", *EDGES)
CLASS_LISTS = ("classes.txt", "obj.names", "data.yaml")
THOUSANDS = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")  # as they are written where decimals have a comma

PageBox = Callable[[str], Box | None]
"""The box of a named document's first page, or None if it is unknown."""


def read_truth(path: Path, page_box: PageBox = lambda name: None) -> list[Truth]:
    """The boxes in a file, or in a folder of SESYD or YOLO files. YOLO needs the size of each page."""
    files = [path]
    if path.is_dir():
        shown = [file for file in sorted(path.iterdir()) if not file.name.startswith(".")]
        labels = [file for file in shown if file.name.lower() not in CLASS_LISTS]
        files = [file for file in labels if file.suffix.lower() in (".xml", ".txt")]
    classes = next((_classes(file) for file in files if file.suffix.lower() == ".txt"), {})
    truth = [row for file in files for row in _read(file, classes, page_box)]
    if not truth:
        raise InputError(path, "it holds no true box; give a CSV or COCO file, or SESYD or YOLO files")
    return truth


def _read(path: Path, classes: dict[str, str], page_box: PageBox) -> list[Truth]:
    with reading(path):
        match path.suffix.lower():
            case ".csv" | ".tsv":
                return list(_table(path))
            case ".xml":
                return list(_sesyd(path))
            case ".json":
                return list(_coco(path))
            case ".txt":
                return list(_yolo(path, classes, page_box))
    raise InputError(path, "truth is a .csv, .tsv, SESYD .xml, COCO .json or YOLO .txt file")


def _table(path: Path) -> Iterator[Truth]:
    """The header row tells the delimiter. Whatever stands above it is a title."""
    for separator, rows in tables(path):
        for position, (_, cells) in enumerate(rows, 1):
            if set(COLUMNS) <= set(header := [cell.lower() for cell in cells]):
                return _body(header, rows[position:], decimal_comma=separator == ";")
    raise ValueError(f"no row names the columns {', '.join(COLUMNS)}")


def _body(header: list[str], rows: Rows, decimal_comma: bool) -> Iterator[Truth]:
    if repeated := [column for column in COLUMNS if header.count(column) > 1]:
        raise ValueError(f"two columns are called {repeated[0]}")
    for line, cells in rows:
        try:
            if len(cells) > len(header):
                raise ValueError("there are more cells than columns")
            yield _row(dict(zip(header, cells, strict=False)), decimal_comma)
        except ValueError as error:
            raise ValueError(f"line {line}: {error}") from error


def _row(cells: dict[str, str], decimal_comma: bool) -> Truth:
    if empty := [column for column in COLUMNS if not cells.get(column)]:
        raise ValueError(f"{empty[0]} is empty")
    number = _comma_number if decimal_comma else _number
    page, *edges = (number(cells[column]) for column in ("page", *EDGES))
    if page < 1 or page % 1:
        raise ValueError(f"the page is {page:g}, and pages count from 1")
    return Truth(cells["label"], cells["document"], int(page), _box(edges))


def _sesyd(path: Path) -> Iterator[Truth]:
    root = fromstring(path.read_bytes())
    if root.tag != "gom.OHL":
        raise ValueError(f"the root is <{root.tag}>, and that of a SESYD file is <gom.OHL>")
    for symbol in root.iter("gom.std.OSymbol"):
        box = _box(_number(symbol.attrib[edge]) for edge in EDGES)
        yield Truth(_name(symbol.attrib["label"]), path.stem, 1, box)


def _coco(path: Path) -> Iterator[Truth]:
    coco = json.loads(path.read_bytes())
    if not isinstance(coco, dict):
        raise ValueError("COCO truth is an object with images, categories and annotations")
    documents = {image["id"]: _name(image["file_name"]) for image in coco["images"]}
    labels = {category["id"]: _name(category["name"]) for category in coco["categories"]}
    for annotation in coco["annotations"]:
        image, category = annotation["image_id"], annotation["category_id"]
        if image not in documents or category not in labels:
            raise ValueError(f"an annotation's image {image!r} or category {category!r} is not listed")
        x, y, width, height = map(_number, annotation["bbox"])
        yield Truth(labels[category], documents[image], 1, _box((x, y, x + width, y + height)))


def _yolo(path: Path, classes: dict[str, str], page_box: PageBox) -> Iterator[Truth]:
    left, top, right, bottom = page_box(path.stem) or (0, 0, 1, 1)  # no hit can be on an unknown page
    page = Placement(right - left, bottom - top, left, top)
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if not (cells := line.split()):
            continue
        if len(cells) != 5 or cells[0] not in classes or not all(0 <= _number(c) <= 1 for c in cells[1:]):
            cause = f"a class from 0 to {len(classes) - 1}, and a centre and a size between 0 and 1"
            raise ValueError(f"line {number} is not {cause}")
        x, y, width, height = map(float, cells[1:])
        box = _box((x - width / 2, y - height / 2, x + width / 2, y + height / 2))
        yield Truth(classes[cells[0]], path.stem, 1, page.box(box))


def _classes(labels: Path) -> dict[str, str]:
    """YOLO's names by their numbers, from the nearest list: beside the labels, or up to two folders above."""
    nearby = (file for folder in labels.absolute().parents[:3] for file in sorted(folder.glob("*")))
    if not (file := next((file for file in nearby if file.name.lower() in CLASS_LISTS), None)):
        lists = ", ".join(CLASS_LISTS)
        raise InputError(labels, f"YOLO labels need one of {lists} beside or above them; a table is a .csv")
    with reading(file):
        text = read_text(file)
        names = _yaml_names(text) if file.suffix.lower() == ".yaml" else text.strip().splitlines()
        if not names or not isinstance(names, dict | list):
            raise ValueError("it names no classes")
        numbered = names.items() if isinstance(names, dict) else enumerate(names)
        return {str(number): _name(name) for number, name in numbered}


def _yaml_names(text: str) -> object:
    try:
        settings = yaml.load(text, yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise ValueError(error) from error
    return settings.get("names") if isinstance(settings, dict) else None


def _name(value: object) -> str:
    if value is None or not (name := str(value).strip()):
        raise ValueError("a name is empty")
    return name


def _number(text: str | float) -> float:
    with suppress(ValueError, TypeError):
        if math.isfinite(number := float(text)):
            return number
    raise ValueError(f"{text!r} is not a plain number such as 1280.5")


def _comma_number(text: str) -> float:
    if THOUSANDS.fullmatch(text):
        raise ValueError(f"{text} may mean {text.replace('.', '')} or {text.replace('.', ',')}; write which")
    return _number(text.replace(",", "."))


def _box(edges: Iterable[float]) -> Box:
    x0, y0, x1, y1 = edges
    if x0 >= x1 or y0 >= y1:
        raise ValueError(f"the box {x0:g},{y0:g},{x1:g},{y1:g} is empty; x0 and y0 are the lesser edges")
    return x0, y0, x1, y1
