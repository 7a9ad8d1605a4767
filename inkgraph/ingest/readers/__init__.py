"""Files to sheets of pixels, with one reader for each format.

Every function here raises `InputError`, naming the file and the cause, when a file cannot be used.
A format's library is imported when the first file of that format is read.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Protocol, cast

from inkgraph.errors import InputError
from inkgraph.ingest.readers.limits import MAX_PAGES, Refusal, check
from inkgraph.sheet import Sheet

__all__ = ["SUFFIXES", "count_pages", "read_example", "read_page", "skip_reason"]

_READERS = {
    **dict.fromkeys((".bmp", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"), "image"),
    ".pdf": "pdf",
    ".dxf": "dxf",
    ".svg": "svg",
}
_REMEDIES = {
    ".dwg": "save it as DXF in a CAD program, or convert it with ODA File Converter or LibreDWG's dwg2dxf",
    ".djvu": "convert it with `ddjvu -format=tiff`",
}

SUFFIXES = frozenset(_READERS)
"""The endings that are read, in lower case. A file's own may be in any case."""


class _Reader(Protocol):
    """What each format's module provides."""

    def count_pages(self, path: Path) -> int: ...
    def read_page(self, path: Path, number: int) -> Sheet: ...
    def read_example(self, path: Path) -> Sheet: ...


def skip_reason(path: Path) -> str | None:
    """Why files with this ending are not read, or None if they are."""
    suffix = path.suffix.lower()
    if suffix in _READERS:
        return None
    if suffix in _REMEDIES:
        return f"{suffix[1:].upper()} is not read: {_REMEDIES[suffix]}"
    return "not an image, PDF, DXF or SVG file"


def count_pages(path: Path) -> int:
    """How many pages the file has. Nothing is rendered."""
    with _reader_for(path) as reader:
        pages = reader.count_pages(path)
        check(pages, MAX_PAGES, "pages")
        return pages


def read_page(path: Path, number: int) -> Sheet:
    """One page, counted from 1."""
    with _reader_for(path) as reader:
        return reader.read_page(path, number)


def read_example(path: Path) -> Sheet:
    """The first page. A vector drawing of one symbol is cut out and drawn at a size that suits it."""
    with _reader_for(path) as reader:
        return reader.read_example(path)


@contextmanager
def _reader_for(path: Path) -> Iterator[_Reader]:
    """The file's reader, with whatever goes wrong in it reported as the file's fault."""
    if reason := skip_reason(path):
        raise InputError(path, reason if path.exists() else "there is no such file or folder")
    reader = cast(_Reader, import_module(f"{__name__}.{_READERS[path.suffix.lower()]}"))
    try:
        with path.open("rb") as file:
            if not file.read(1):
                raise Refusal("the file is empty")
        yield reader
    except Refusal as refusal:
        raise InputError(path, str(refusal)) from refusal
    except MemoryError as error:
        raise InputError(path, "there is not enough memory to read it") from error
    except Exception as error:  # Parsers fail on damaged input with exceptions of every kind.
        detail = getattr(error, "strerror", None) or str(error) or type(error).__name__
        raise InputError(path, f"unreadable: {detail}") from error
