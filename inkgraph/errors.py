"""The exceptions that inkgraph raises on purpose."""

from collections.abc import Collection
from os import PathLike


class InkgraphError(Exception):
    """The root of them all. The message is written for the user."""


class UsageError(InkgraphError, ValueError):
    """An argument that makes no sense, whatever the archive and the files hold."""


class InputError(InkgraphError):
    """A file or an example that cannot be used, and why."""

    def __init__(self, source: str | PathLike[str], cause: str) -> None:
        super().__init__(source, cause)
        self.source = str(source)
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.source}: {self.cause}"


class DatabaseError(InkgraphError):
    """Neo4j cannot be fetched, started or reached, or it refused a statement."""


class ReadOnlyError(DatabaseError):
    """A user's statement would write where it may only read."""


class TimedOutError(DatabaseError):
    """A user's statement was stopped at its time limit."""


def require_one_of(name: str, value: object, choices: Collection[str]) -> None:
    """Refuse an argument that is not among its choices."""
    if value not in list(choices):
        raise UsageError(f"The {name} is {value!r}, not one of {', '.join(choices)}.")
