"""Commands that are given several files go on when one of them fails."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import typer

from inkgraph.commands.options import FAILED, PARTLY_FAILED
from inkgraph.commands.output import note
from inkgraph.errors import InputError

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


def exit_if_any_failed(files: Sequence[Path], found: Sequence[object]) -> None:
    if len(found) < len(files):
        raise typer.Exit(PARTLY_FAILED)
