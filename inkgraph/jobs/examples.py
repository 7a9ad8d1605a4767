"""Gather the examples that a user names, and read them."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from inkgraph.errors import InputError, UsageError
from inkgraph.filenames import canonical
from inkgraph.ingest.files import is_hidden
from inkgraph.ingest.readers import read_example, skip_reason
from inkgraph.sheet import Sheet
from inkgraph.types.requests import Crop, Examples, InkOf, Source


def named(examples: Examples, legend: bool = False) -> dict[str, list[Source]]:
    """Each query's name and its examples. In a `legend`, each entry of a folder is a query of its own."""
    if isinstance(examples, Mapping):
        groups = [(name, listed(sources)) for name, sources in examples.items()]
    else:
        sources = [each for source in listed(examples) for each in (_entries(source) if legend else [source])]
        groups = [(_name(source), [source]) for source in sources]
    queries: dict[str, list[Source]] = {}
    for name, group in groups:
        if name in queries and isinstance(group[0], str | os.PathLike):
            raise InputError(
                group[0], f"another example is also called {name!r}; rename one, or put both in a folder"
            )
        if not group:
            raise InputError(name, "no example was given")
        queries[f"{name}-{len(queries) + 1}" if name in queries else name] = [
            f for s in group for f in files(s)
        ]
    if not queries:
        raise UsageError("No example was given.")
    return queries


def label(source: Source) -> str:
    """What to call an example in a message."""
    return "the picture" if isinstance(source, np.ndarray) else str(source)


def picture(source: Source, ink_of: InkOf) -> Sheet:
    """The pixels of one example."""
    if isinstance(source, Crop):
        return source.cut_from(ink_of(source.document, source.page))
    if not isinstance(source, np.ndarray):
        return read_example(Path(source))
    if source.dtype != np.uint8 or not source.size or source.ndim < 2 or source.shape[2:] not in ((), (3,)):
        raise InputError(
            label(source), "pixels must be uint8, of shape (height, width) or (height, width, 3)"
        )
    return Sheet(np.ascontiguousarray(source))


def listed(sources: Source | Iterable[Source]) -> list[Source]:
    """One example or many, as a list."""
    return [sources] if isinstance(sources, str | os.PathLike | Crop | np.ndarray) else list(sources)


def _name(source: Source) -> str:
    if isinstance(source, Crop | np.ndarray):
        return "box" if isinstance(source, Crop) else "example"
    path = Path(os.path.abspath(source))  # noqa: PTH100 - a link keeps its own name
    return path.name if path.is_dir() else path.stem


def _entries(source: Source) -> list[Source]:
    """The drawings and subfolders of a folder. Anything else stands for itself."""
    if isinstance(source, Crop | np.ndarray) or not canonical(source).is_dir():
        return [source]
    shown = [path for path in sorted(Path(source).iterdir()) if not is_hidden(path)]
    if entries := [path for path in shown if path.is_dir() or not skip_reason(path)]:
        return list(entries)
    raise InputError(source, "the folder holds no image, PDF, DXF or SVG file")


def files(source: Source) -> list[Source]:
    """The drawings at any depth of a folder. Anything else stands for itself."""
    entries = _entries(source)
    return entries if entries[0] is source else [file for entry in entries for file in files(entry)]
