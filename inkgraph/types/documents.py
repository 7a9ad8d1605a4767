"""What an archive holds, and what a change to it did."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

from inkgraph.sheet import Box, Placement

WRITTEN = ("handwriting", "word")
"""The kinds of document that have words in place of strokes."""

Progress = Callable[[int, int], None]
"""Called with the number of pages that are done and the number in all."""


@dataclass(frozen=True)
class Document:
    """A file in an archive. Copies of one file have the same pages."""

    path: str
    page_ids: tuple[int, ...]  # `Page.id` of page 1, 2, ...
    digest: str  # SHA-256 of the file
    stamp: tuple[int, ...]  # its size and times: while they stay the same it is not read again
    mount: str  # where its drive was mounted
    extraction: int | None  # the version of its graphs and keys; None if they are damaged
    kind: str = "drawing"  # what its pages were taken for
    regions: str | None = None  # the file that outlines them
    regions_digest: str | None = None

    @property
    def content(self) -> tuple[str, str, str | None]:
        """All that its pages depend on. Documents with the same share them."""
        return self.digest, self.kind, self.regions_digest


@dataclass(frozen=True)
class Page:
    """A page of one or more documents."""

    id: int
    number: int
    size: tuple[int, int]  # width and height in working pixels
    placement: Placement  # working pixels to source units
    units: str

    @property
    def box(self) -> Box:
        """The whole page in source units."""
        return self.placement.box((0, 0, *self.size))


class Status(StrEnum):
    ADDED = "added"
    REPLACED = "replaced"
    UNCHANGED = "unchanged"
    MOVED = "moved"
    COPIED = "copied"
    REBUILT = "rebuilt"
    PRUNED = "pruned"
    KEPT = "kept"
    SKIPPED = "skipped"
    FAILED = "failed"


@dataclass(frozen=True)
class Outcome:
    """What became of one path. `detail` is the cause, or the path that it was moved or copied from."""

    path: str
    status: Status
    pages: int = 0
    detail: str = ""


@dataclass(frozen=True)
class Report:
    """The outcomes of a run in order of path, and the faults that it found in the archive."""

    outcomes: tuple[Outcome, ...]
    faults: tuple[str, ...] = ()

    def paths(self, status: Status | str) -> list[str]:
        """The paths that have this status."""
        return [outcome.path for outcome in self.outcomes if outcome.status is Status(status)]

    @property
    def failed(self) -> dict[str, str]:
        """The cause of each failure, by path."""
        return {outcome.path: outcome.detail for outcome in self.outcomes if outcome.status is Status.FAILED}
