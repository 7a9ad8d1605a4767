"""The two small files that users write: a sketch of boxes, and a list of labels."""

import csv
import json
from collections.abc import Mapping
from pathlib import Path, PurePath
from typing import Any

import numpy as np

from inkgraph.errors import InputError
from inkgraph.layout.graph import MAX_REGIONS, Layout, layout_of

TYPES = {"text": 1.0, "non-text": 0.0, "any": 0.5}
SKETCH = '{"width": 210, "height": 297, "regions": [{"type": "text", "box": [20, 40, 190, 120]}]}'
OVERHANG = 0.1  # of the page: how far a box may pass its edge


def read_sketch(path: Path) -> Layout:
    try:
        return sketch_layout(json.loads(path.read_bytes()), str(path))
    except (OSError, ValueError, RecursionError) as error:
        raise InputError(path, f"unreadable: {getattr(error, 'strerror', None) or error}") from error


def sketch_layout(sketch: Mapping[str, Any], source: str = "the sketch") -> Layout:
    """The graph of a sketch. Its width and height are 1 unless given."""
    try:
        regions = sketch["regions"]
        size = np.array([sketch.get("width", 1), sketch.get("height", 1)], float)
        corners = np.array([region["box"] for region in regions], float).reshape(len(regions), 2, 2)
        text = [TYPES[region.get("type", "any")] for region in regions]
    except (LookupError, TypeError, ValueError, OverflowError) as error:
        raise InputError(
            source, f"a sketch has the types {', '.join(TYPES)} and looks like {SKETCH}"
        ) from error
    if not 1 <= len(regions) <= MAX_REGIONS:
        raise InputError(source, f"a sketch has 1 to {MAX_REGIONS} regions, and this has {len(regions)}")
    if not ((size > 0).all() and (abs(corners / size - 0.5) <= 0.5 + OVERHANG).all()):
        raise InputError(
            source, f"a box lies off the page, whose width and height are {size[0]:g} and {size[1]:g}"
        )
    return layout_of(np.sort(corners, axis=1) / size, text)


def read_labels(path: Path) -> dict[str, str]:
    """A CSV file's first two columns: a document's path or the end of it, and its group."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows = [[cell.strip() for cell in row] for row in csv.reader(file)]
    except (OSError, UnicodeError, csv.Error) as error:
        raise InputError(
            path, f"unreadable as CSV in UTF-8: {getattr(error, 'strerror', None) or error}"
        ) from error
    labels: dict[str, str] = {}
    for document, group, *_ in (row for row in rows if len(row) > 1 and all(row[:2])):
        if labels.setdefault(PurePath(document).as_posix(), group) != group:
            raise InputError(path, f"{document} has two groups")
    return labels
