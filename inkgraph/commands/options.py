"""The options and exit statuses that commands share."""

from enum import StrEnum
from typing import Annotated

import typer

FAILED = 1
WRONG_USAGE = 2  # as Typer gives it
PARTLY_FAILED = 3  # done, but some files failed


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"


ArchiveOption = Annotated[str, typer.Option("--archive", metavar="NAME", help="The archive to work on.")]
FormatOption = Annotated[Format, typer.Option("--format", help="How to print the results.")]
