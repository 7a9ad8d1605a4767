"""Results go to standard output, notes and progress to standard error. Users' text stays text in both."""

import json
import math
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
UNLIMITED_WIDTH = 1_000_000


def print_rows(rows: Sequence[Row], format: Format, columns: Sequence[str] | None = None) -> None:
    """Print rows as a table, a JSON list or CSV. `columns` defaults to the keys of the first row."""
    if columns is None:
        columns = list(rows[0]) if rows else []
    if format is Format.JSON:
        print_json([{column: row[column] for column in columns} for row in rows])
    elif columns:
        cells = [[row[column] for column in columns] for row in rows]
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

    print(json.dumps(strict(value)))


def note(message: str) -> None:
    print(_printable(message), file=sys.stderr)


@contextmanager
def progress(description: str) -> Iterator[Callable[[int, int], None]]:
    """Show a bar, if there is a terminal to see it. Yields `update(done, total)`."""
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    hidden = not console.is_terminal
    with Progress(*columns, console=console, transient=True, redirect_stdout=False, disable=hidden) as bar:
        task = bar.add_task(escape(_printable(description)), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _print_table(columns: Sequence[str], cells: list[list[Any]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, column in enumerate(columns):
        numeric = all(isinstance(row[index], int | float | None) for row in cells)
        table.add_column(Text(_printable(column)), justify="right" if numeric else "left", overflow="fold")
    for row in cells:
        table.add_row(*(Text(_printable(cell_text(cell))) for cell in row))
    # Through a pipe each row stays on one line, for grep and its kin.
    Console(width=None if sys.stdout.isatty() else UNLIMITED_WIDTH).print(table)


def _print_csv(columns: Sequence[str], cells: list[list[Any]]) -> None:
    write_csv(sys.stdout, [columns, *cells])


def _printable(text: str) -> str:
    return UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)
