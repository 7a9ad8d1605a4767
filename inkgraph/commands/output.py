"""Results go to standard output, and notes to standard error. Users' text stays text in both."""

import json
import math
import os
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from inkgraph.commands.options import Format
from inkgraph.exports.records import cell_text, write_csv

Row = Mapping[str, Any]

# Control characters, and those that reverse the direction of text, could rewrite what a terminal shows.
UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
GAP = "  "  # between columns


def print_rows(rows: Sequence[Row], format: Format, columns: Sequence[str] | None = None) -> None:
    """Print rows as a table, a JSON list or CSV. `columns` defaults to the keys of the first row."""
    if columns is None:
        columns = list(rows[0]) if rows else []
    if format is Format.JSON:
        print_json([{column: row[column] for column in columns} for row in rows])
    elif columns:
        cells = [[row[column] for column in columns] for row in rows]
        with printing():
            (_print_csv if format is Format.CSV else _print_table)(columns, cells)


def print_json(value: Any, default: Callable[[Any], Any] = str) -> None:
    """Print strict JSON, with null for numbers that are not finite. `default` converts other types."""

    def strict(value: Any) -> Any:
        match value:
            case float():
                return value if math.isfinite(value) else None
            case str() | int() | None:
                return value
            case Mapping():
                return {key: strict(item) for key, item in value.items()}
            case list() | tuple():
                return [strict(item) for item in value]
        return strict(default(value))

    with printing():
        print(json.dumps(strict(value)))


@contextmanager
def printing() -> Iterator[None]:
    """A reader such as `head` may leave early. The command still writes its files, and keeps its status."""
    try:
        yield
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def note(message: str) -> None:
    print(_printable(message), file=sys.stderr)


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _print_table(names: Sequence[str], cells: list[list[Any]]) -> None:
    """Each row stays on one line, so that a path or a box can be copied, and grep and its kin work."""
    columns = [_column(name, [row[index] for row in cells]) for index, name in enumerate(names)]
    for line in zip(*columns, strict=True):
        print(GAP.join(line).rstrip())


def _column(name: str, values: list[Any]) -> list[str]:
    """The heading, a rule and the values, all of one width. Numbers stand to the right."""
    from rich.cells import cell_len

    texts = [_printable(cell_text(value)).replace("\n", r"\n") for value in (name, *values)]
    width = max(map(cell_len, texts))
    pad = str.rjust if all(isinstance(value, int | float | None) for value in values) else str.ljust
    heading, *rest = (pad(text, width + len(text) - cell_len(text)) for text in texts)
    return [heading, "─" * width, *rest]


def _print_csv(columns: Sequence[str], cells: list[list[Any]]) -> None:
    write_csv(sys.stdout, [columns, *cells])


def _printable(text: str) -> str:
    return UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)
