"""Documents and boxes look the same in every command's table, and in every command's CSV."""

from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from inkgraph.commands.options import Format
from inkgraph.commands.output import Row, print_json, print_rows
from inkgraph.exports.records import rounded_box

DOCUMENTS = {"document", "other_document", "path", "first"}  # the columns that hold one
EDGES = ("x0", "y0", "x1", "y1")


def print_places(rows: Sequence[Row], format: Format, columns: Sequence[str]) -> None:
    """Like `print_rows`, but CSV gives each edge of a box a column, and a table is made for the eye."""
    if format is Format.JSON:
        print_rows(rows, format, columns)
    elif format is Format.CSV:
        flat = [part for column in columns for part in _edge_columns(column) or [column]]
        print_rows(list(map(_with_edges, rows)), format, flat)
    elif rows:
        print_rows([{name: _for_the_eye(name, row[name]) for name in columns} for row in rows], format)


def print_listing(head: Row, name: str, rows: Sequence[Row], format: Format, columns: Sequence[str]) -> None:
    """In JSON the rows are the list `name` in an object that also holds `head`."""
    if format is Format.JSON:
        print_json({**head, name: rows})
    else:
        print_places(rows, format, columns)


def columns_of(record: type) -> list[str]:
    return [field.name for field in fields(record)]


def _edge_columns(column: str) -> list[str]:
    """`box` has x0 to y1, and `box_after` has x0_after to y1_after."""
    return [column.replace("box", edge) for edge in EDGES] if column.startswith("box") else []


def _with_edges(row: Row) -> Row:
    edges = (zip(_edge_columns(name), row[name], strict=True) for name in row if name.startswith("box"))
    return {**row, **{name: edge for box in edges for name, edge in box}}


def _for_the_eye(column: str, value: Any) -> Any:
    if column in DOCUMENTS:
        return _nearby(value)
    if column.startswith("box"):  # as --box takes it
        return ",".join(f"{edge:.10g}" for edge in rounded_box(value))
    return float(f"{value:.3g}") if isinstance(value, float) else value


def _nearby(document: str) -> str:
    """A path below the working directory is shown from there."""
    path = Path(document)
    return str(path.relative_to(Path.cwd())) if path.is_relative_to(Path.cwd()) else document
