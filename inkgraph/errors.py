"""The exceptions that inkgraph raises on purpose."""

from os import PathLike


class InkgraphError(Exception):
    """The root of them all. The message is written for the user."""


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
