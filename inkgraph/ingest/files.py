"""Finds the drawings under some paths, and tells a deleted file from one on a drive that is away."""

import hashlib
import os
import stat
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from inkgraph.ingest.readers import skip_reason
from inkgraph.types.documents import Document, Outcome, Status

HIDDEN_PREFIXES = (".", "~$")
SYSTEM_NAMES = {"$recycle.bin", "#recycle", "@eadir", "__macosx", "lost+found", "system volume information"}


@dataclass(frozen=True)
class File:
    path: str
    stamp: tuple[int, ...]


def walk(roots: Sequence[Path]) -> Iterator[File | Outcome]:
    """Each drawing once, and for everything else the reason why it is left out.

    Links are followed last, so that a folder with several names is known by its real one.
    """
    names: set[Path] = set()
    folders: set[tuple[int, int]] = set()
    waiting = list(reversed(roots))
    links: list[Path] = []
    while waiting or links:
        path = waiting.pop() if waiting else links.pop(0)
        if path in names:
            continue
        names.add(path)
        try:
            status = path.stat()
            if not stat.S_ISDIR(status.st_mode):
                yield _file(path, status)
            elif (status.st_dev, status.st_ino) in folders:
                yield _outcome(path, Status.SKIPPED, "a link to a folder that was read already")
            else:
                folders.add((status.st_dev, status.st_ino))
                for child in sorted(path.iterdir(), reverse=True):
                    if is_hidden(child) and child not in roots:
                        yield _outcome(child, Status.SKIPPED, "hidden, or the system's")
                    else:
                        (links if child.is_symlink() else waiting).append(child)
        except OSError as error:
            yield _unreadable(path, error, named=path in roots)


def has_changed(document: Document) -> bool:
    try:
        return (
            _stamp(Path(document.path).stat()) != document.stamp and digest(document.path) != document.digest
        )
    except OSError:
        return True


def digest(path: str) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def mount_point(folder: Path) -> str:
    folder = folder.resolve()
    return str(next((above for above in (folder, *folder.parents) if os.path.ismount(above)), folder.anchor))


def is_gone(path: str) -> bool:
    """Whether the file system says that there is no such file, which is more than failing to show it."""
    try:
        return stat.S_ISDIR(Path(path).stat().st_mode)
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)


def is_away(document: Document) -> bool:
    """Whether a file that is gone lay on a drive that is not mounted now, or behind a link that is dead."""
    dead_link = any(folder.is_symlink() and not folder.exists() for folder in Path(document.path).parents)
    return dead_link or not os.path.ismount(document.mount)


def _stamp(status: os.stat_result) -> tuple[int, ...]:
    """Tools such as `cp -p` keep a file's modification time, but none can keep its change time."""
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns


def is_hidden(path: Path) -> bool:
    """Whether a system, not the user, put this in its folder."""
    return path.name.startswith(HIDDEN_PREFIXES) or path.name.lower() in SYSTEM_NAMES


def _file(path: Path, status: os.stat_result) -> File | Outcome:
    if not stat.S_ISREG(status.st_mode):
        return _outcome(path, Status.SKIPPED, "not a regular file")
    if reason := skip_reason(path):
        return _outcome(path, Status.SKIPPED, reason)
    if _printable(path) != str(path):
        return _outcome(path, Status.FAILED, "the path is not valid UTF-8, so it cannot be stored; rename it")
    return File(str(path), _stamp(status))


def _unreadable(path: Path, error: OSError, named: bool) -> Outcome:
    if os.path.islink(path) and not isinstance(error, PermissionError):  # noqa: PTH114 (never raises)
        matters = named or skip_reason(path) is None
        return _outcome(path, Status.FAILED if matters else Status.SKIPPED, "a link that leads nowhere")
    return _outcome(path, Status.FAILED, error.strerror or str(error))


def _outcome(path: Path, status: Status, detail: str) -> Outcome:
    return Outcome(_printable(path), status, detail=detail)


def _printable(path: Path) -> str:
    return os.fsencode(path).decode(errors="backslashreplace")
