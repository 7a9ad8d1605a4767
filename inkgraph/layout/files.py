"""The two small files that users write: a sketch of boxes, and a list of labels."""

import json
import unicodedata
from collections.abc import Mapping
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np

from inkgraph.errors import InputError
from inkgraph.filenames import composed
from inkgraph.ingest.textfiles import Rows, reading, tables
from inkgraph.layout.graph import MAX_REGIONS, Layout, layout_of

TYPES = {"text": 1.0, "non-text": 0.0, "any": 0.5}
SKETCH = '{"width": 210, "height": 297, "regions": [{"type": "text", "box": [20, 40, 190, 120]}]}'
OVERHANG = 0.1  # of the page: how far a box may pass its edge


def read_sketch(path: Path) -> Layout:
    with reading(path):
        return sketch_layout(json.loads(path.read_bytes()), str(path))


def sketch_layout(sketch: Mapping[str, Any], source: str = "the sketch") -> Layout:
    """The graph of a sketch. Its width and height are 1 unless given."""
    try:
        sketch = _lower_case(sketch)
        regions = list(map(_lower_case, sketch["regions"]))
        size = np.array([sketch.get("width", 1), sketch.get("height", 1)], float)
        corners = np.array([region["box"] for region in regions], float).reshape(len(regions), 2, 2)
        text = [TYPES[region.get("type", "any").strip().lower()] for region in regions]
    except (AttributeError, LookupError, TypeError, ValueError, OverflowError) as error:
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


def _lower_case(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name.strip().lower(): value for name, value in fields.items()}


def read_labels(path: Path) -> dict[str, str]:
    """A table's first two columns: a document's path or the end of it, and its group.

    A header or a title names no document, so it does no harm. Groups that differ only in letter case are one.
    """
    with reading(path):
        rows = max((_pairs(rows) for _, rows in tables(path)), key=len)
    labels: dict[str, str] = {}
    spellings: dict[str, str] = {}
    for line, (document, group) in rows:
        group = spellings.setdefault(unicodedata.normalize("NFKC", group).casefold(), group)
        if labels.setdefault(PureWindowsPath(composed(document)).as_posix(), group) != group:
            raise InputError(path, f"line {line}: {document} has two groups; paths go in the first column")
    return labels


def _pairs(rows: Rows) -> Rows:
    return [(line, cells[:2]) for line, cells in rows if len(cells) > 1 and all(cells[:2])]
