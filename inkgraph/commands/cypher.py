"""`inkgraph cypher`: ask the graph anything."""

import json
import sys
from base64 import b64encode
from dataclasses import is_dataclass
from typing import Annotated, Any

import typer

from inkgraph.commands.options import ArchiveOption, Format, FormatOption
from inkgraph.commands.output import note, print_json, print_rows
from inkgraph.commands.progress import progress
from inkgraph.errors import DatabaseError, ReadOnlyError, TimedOutError


def cypher(
    statement: Annotated[
        str, typer.Argument(metavar="STATEMENT", help="One statement, or - to read standard input.")
    ] = "-",
    param: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="Bind $NAME. VALUE is read as JSON, or else as text."),
    ] = None,
    write: Annotated[bool, typer.Option("--write", help="Allow changes to the database.")] = False,
    timeout: Annotated[
        float, typer.Option(min=0, metavar="SECONDS", help="Stop it after so long; 0 for never.")
    ] = 60,
    archive: ArchiveOption = "default",
    format: FormatOption = Format.TABLE,
) -> None:
    """Run a Cypher statement. It sees the whole database, with $archive bound to the archive's name.

    \b
    Example:
      inkgraph cypher 'MATCH (p:Page {archive: $archive}) RETURN count(p) AS pages'
    """
    from inkgraph.archive import Archive

    parameters = dict(map(_parameter, param or []))
    if statement == "-":
        statement = _standard_input()
    if not statement.strip():
        raise typer.BadParameter("it is empty", param_hint="STATEMENT")
    try:
        with Archive(archive) as opened, progress("Running"):
            rows = opened.cypher(statement, parameters, write=write, timeout=timeout)
    except ReadOnlyError as error:
        raise DatabaseError(f"{error} --write allows changes.") from error
    except TimedOutError as error:
        raise DatabaseError(f"{error} --timeout allows it more.") from error
    if format is Format.JSON:
        print_json(rows, default=_as_json)
    else:
        print_rows(
            [{name: _cell(value) for name, value in row.items()} for row in rows], format, rows.columns
        )


def _parameter(assignment: str) -> tuple[str, Any]:
    name, equals, text = assignment.partition("=")
    if not name or not equals:
        raise typer.BadParameter(f"{assignment!r} is not NAME=VALUE", param_hint="--param")
    try:
        return name, json.loads(text, parse_constant=str)
    except ValueError:
        return name, text


def _standard_input() -> str:
    if sys.stdin.isatty():
        note("Type a statement, and end it with Ctrl-D (Ctrl-Z on Windows).")
    try:
        return sys.stdin.buffer.read().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise typer.BadParameter("standard input is not UTF-8 text") from None


def _as_json(value: Any) -> Any:
    if isinstance(value, bytes):
        return b64encode(value).decode()
    return vars(value) if is_dataclass(value) else str(value)


def _cell(value: Any) -> Any:
    from inkgraph.types.rows import literal

    return value if isinstance(value, str | int | float | None) else literal(value)
