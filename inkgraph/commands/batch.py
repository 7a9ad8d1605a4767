"""Commands that are given several files go on when one of them fails."""

from collections.abc import Callable, Mapping, Sequence, Sized
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import typer

from inkgraph.commands.options import FAILED, PARTLY_FAILED
from inkgraph.commands.output import note
from inkgraph.errors import InputError

if TYPE_CHECKING:
    from inkgraph.types.requests import Source

Queries = Mapping[str, Sequence["Source"]]
Result = TypeVar("Result")


def each_usable(files: Sequence[Path], work: Callable[[Path], Result]) -> list[Result]:
    """The results for those files that can be used. If there is none, the command has failed."""
    found = []
    for file in files:
        try:
            found.append(work(file))
        except InputError as error:
            note(f"Failed: {error}")
    if not found:
        raise typer.Exit(FAILED)
    return found


def ask_usable(queries: Queries, search: Callable[[Queries], Result]) -> tuple[Result, Queries]:
    """One search for the queries whose examples can be used, and which those are. None is an error."""
    while True:
        try:
            return search(queries), queries
        except InputError as error:
            others = {name: own for name, own in queries.items() if error.source not in map(str, own)}
            if len(others) in (0, len(queries)):
                raise
            note(f"Failed: {error}")
            queries = others


def exit_if_any_failed(given: Sized, done: Sized) -> None:
    if len(done) < len(given):
        raise typer.Exit(PARTLY_FAILED)
