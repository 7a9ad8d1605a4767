"""How files are named in an archive, and how users pick them out."""

import fnmatch
import os
import unicodedata
from collections.abc import Collection, Iterable
from pathlib import Path

from inkgraph.errors import InputError

PathLike = str | os.PathLike[str]


def listed(paths: PathLike | Iterable[PathLike]) -> list[PathLike]:
    """One path or many, as a list."""
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


def composed(name: PathLike) -> str:
    """The form in which names are compared. A keyboard gives é as one character, and macOS stores two."""
    return unicodedata.normalize("NFC", os.fspath(name))


def canonical(path: PathLike) -> Path:
    """The absolute path, with links to folders resolved. A link to a file keeps its name and ending."""
    if not os.fspath(path):
        raise InputError("''", "the path is empty")
    path = Path(path)
    if path.is_dir():
        return Path(os.path.realpath(path))
    return Path(os.path.realpath(path.parent), path.name)


def within(paths: Iterable[str], root: Path) -> list[str]:
    """Those of the paths that are `root` or lie below it."""
    name = str(root)
    below = name.rstrip(os.sep) + os.sep
    return [path for path in paths if path == name or path.startswith(below)]


def select(paths: Collection[str], patterns: Iterable[PathLike]) -> list[str]:
    """The paths that any pattern picks out, sorted. A pattern that picks out none is an error.

    A pattern is a file or a folder. Failing that it is the end of a path, or a glob for that: `plans/*.pdf`.
    """
    chosen: set[str] = set()
    for pattern in patterns:
        if not (found := within(paths, canonical(pattern)) or _resembling(paths, pattern)):
            raise InputError(pattern, "no document in the archive has this name; `inkgraph list` shows them")
        chosen.update(found)
    return sorted(chosen)


def _resembling(paths: Collection[str], pattern: PathLike) -> list[str]:
    names = list(map(composed, paths))
    root, tail = Path(composed(canonical(pattern))), Path(composed(pattern))
    ending = f"{os.sep}{tail}"
    found = set(
        within(names, root)
        or [name for name in names if name.endswith(ending)]
        or [name for glob in (root, "*" / tail) for name in fnmatch.filter(names, str(glob))]
    )
    return [path for path, name in zip(paths, names, strict=True) if name in found]
