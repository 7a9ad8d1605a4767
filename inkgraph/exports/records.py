"""Results as the plain records that JSON and CSV hold."""

from __future__ import annotations

import csv
import json
import re
from collections.abc import Iterable, Sequence
from typing import IO, TYPE_CHECKING, Any

if TYPE_CHECKING:  # `inkgraph --help` imports this module, and must not load NumPy
    from inkgraph.types.hits import Count, Hit

FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")


def record(hit: Hit) -> dict[str, Any]:
    """A hit with no more digits than were measured."""
    rounded = {"box": rounded_box(hit.box), "scale": float(f"{hit.scale:.4g}")}
    pairs = {"pairs": list(map(vars, hit.pairs))} if hasattr(hit, "pairs") else {}
    return vars(hit) | rounded | pairs


def rounded_box(box: Sequence[float]) -> list[float]:
    """To four digits of the box's size, for source units can be of any size."""
    size = max(box[2] - box[0], box[3] - box[1])
    digits = 3 - int(f"{size:e}".split("e")[1])
    return [round(edge, digits) for edge in box]


def count_record(count: Count) -> dict[str, Any]:
    """The hits of a count, with its totals by symbol and by sheet."""
    return {
        "complete": count.complete,
        "results": list(map(record, count.hits)),
        "doubtful": list(map(record, count.doubtful)),
        "totals": count.totals,
        "sheets": [vars(tally) for tally in count.sheets],
    }


def tally_rows(count: Count) -> list[dict[str, Any]]:
    """For each symbol, a row for each of its sheets and then one for `all`, which has no page."""
    rows, sheets = [], count.sheets
    for symbol, total in count.totals.items():
        own = [vars(tally) for tally in sheets if tally.query == symbol]
        doubtful = sum(row["doubtful"] for row in own)
        rows += [
            *own,
            {"query": symbol, "document": "all", "page": None, "count": total, "doubtful": doubtful},
        ]
    return rows


def write_csv(file: IO[str], rows: Iterable[Sequence[Any]]) -> None:
    csv.writer(file).writerows(map(_spreadsheet_cell, row) for row in rows)


def cell_text(value: Any) -> str:
    if value is None:
        return ""
    if isinstance(value, bool | list | tuple | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def _spreadsheet_cell(value: Any) -> str:
    """A leading apostrophe stops a spreadsheet from running text as a formula. Numbers stay numbers."""
    text = cell_text(value)
    return f"'{text}" if FORMULA.match(text) and not isinstance(value, int | float) else text
