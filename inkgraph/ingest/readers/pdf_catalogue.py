"""What PDFium does not tell of a PDF: the size of each page's unit, and which layers are off."""

import logging
import math
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from pypdf import PdfReader

logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # It remarks on every flaw that it gets past.


class PageSetup(NamedTuple):
    """How one page is to be read."""

    unit: float  # points in one of its units; sheets over 200 inches long have more than 1
    hidden_layers: frozenset[bytes]  # undecoded, for PDFium and pypdf decode names differently


def setup_of(path: Path, number: int) -> PageSetup:
    status = path.stat()
    units, hidden = _read(path, (status.st_ino, status.st_size, status.st_ctime_ns))
    unit = units.get(number, 1.0)
    return PageSetup(unit if 0 < unit < math.inf else 1.0, hidden)


@lru_cache(maxsize=1)
def _read(path: Path, _version: tuple[int, ...]) -> tuple[dict[int, float], frozenset[bytes]]:
    units, hidden = {}, frozenset[bytes]()
    with suppress(Exception), path.open("rb") as file:  # PDFium reads damaged files that pypdf does not.
        reader = PdfReader(file)
        units = {number: float(page.user_unit) for number, page in enumerate(reader.pages, 1)}
        if "/OCProperties" in reader.root_object:
            hidden = _hidden_layers(reader.root_object["/OCProperties"])
    return units, hidden


def _hidden_layers(layers: Any) -> frozenset[bytes]:
    """The names that only layers which are off have."""
    default = layers["/D"]
    is_off_at_first = default.get("/BaseState") == "/OFF"
    listed = default.get("/ON" if is_off_at_first else "/OFF")
    turned = set(listed.get_object()) if listed else set()
    names = {layer: layer["/Name"].original_bytes for layer in layers["/OCGs"]}
    shown = {name for layer, name in names.items() if (layer in turned) == is_off_at_first}
    return frozenset(names.values()) - shown
