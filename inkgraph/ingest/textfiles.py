"""The text files that users write or export: their faults, and tables as spreadsheets save them."""

import csv
import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from xml.etree.ElementTree import ParseError

from inkgraph.errors import InputError
from inkgraph.filenames import PathLike

Rows = list[tuple[int, list[str]]]
"""The number of the line on which each row ends, and its cells."""


@contextmanager
def reading(path: PathLike) -> Iterator[None]:
    """Report what goes wrong in parsing a file as an `InputError` that names it."""
    try:
        yield
    except UnicodeDecodeError as error:
        raise InputError(path, "the text is not UTF-8; save it as UTF-8 (in Excel, CSV UTF-8)") from error
    except KeyError as error:
        raise InputError(path, f"{error} is missing") from error
    except OSError as error:
        raise InputError(path, f"unreadable: {error.strerror}") from error
    except (ValueError, TypeError, LookupError, RecursionError, ParseError, csv.Error) as error:
        raise InputError(path, str(error)) from error


def read_text(path: Path) -> str:
    return path.read_text(encoding="utf-8-sig")


def tables(path: Path) -> Iterator[tuple[str, Rows]]:
    """Each separator that the file may have, with the rows that it gives. What they hold tells the right one.

    Cells are stripped, and lose the empty ones at a row's end. Empty rows are left out.
    """
    text = read_text(path)
    for separator in "\t;,":
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        yield separator, [(reader.line_num, cells) for row in reader if (cells := _trimmed(row))]


def _trimmed(row: list[str]) -> list[str]:
    cells = [cell.strip() for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return cells
