"""What searches return."""

from collections import Counter
from dataclasses import dataclass

from inkgraph.sheet import Box

Segment = tuple[float, float, float, float]
"""x0, y0, x1, y1 of a straight stroke, in source units."""


@dataclass(frozen=True)
class Hit:
    """One occurrence of an example. Boxes and scales are in source units."""

    query: str
    rank: int
    document: str
    page: int
    box: Box
    score: float  # 0 to 1, with the same meaning for every example
    angle: float  # degrees counter-clockwise as displayed, 0 to 360, applied after mirroring
    scale: float  # page units per example unit; the geometric mean where the symbol is stretched
    mirrored: bool  # flipped left to right
    accepted: bool  # the score passes the acceptance score; otherwise the hit is doubtful
    tag: str | None  # the nearest real text
    page_id: int  # `Page.id` in Cypher


@dataclass(frozen=True)
class Correspondence:
    """A part of an example, such as a line, a region or a path, and what it matches on the page."""

    example: tuple[Segment, ...]  # as posed on the page
    strokes: tuple[int, ...]  # `Stroke.row` in Cypher
    segments: tuple[Segment, ...]  # of those strokes


@dataclass(frozen=True)
class Explained(Hit):
    """A hit, and the correspondence behind it."""

    strokes: tuple[int, ...]  # all that are matched
    pairs: tuple[Correspondence, ...]
    example: tuple[Segment, ...]  # all of it, as posed on the page


@dataclass(frozen=True)
class Results:
    """Hits by query and then by rank. `complete` is false when a limit cut the search."""

    hits: tuple[Hit, ...]
    complete: bool


@dataclass(frozen=True)
class Tally:
    """How often one symbol occurs on one sheet."""

    query: str
    document: str
    page: int
    count: int
    doubtful: int


@dataclass(frozen=True)
class Count:
    """Every accepted occurrence of a legend's symbols, and apart from them the doubtful ones."""

    symbols: tuple[str, ...]
    hits: tuple[Hit, ...]
    doubtful: tuple[Hit, ...]
    complete: bool

    @property
    def totals(self) -> dict[str, int]:
        """Accepted occurrences by symbol, zeros included."""
        return dict.fromkeys(self.symbols, 0) | Counter(hit.query for hit in self.hits)

    @property
    def sheets(self) -> list[Tally]:
        """The same for each sheet on which a symbol has a hit of either kind."""
        sure, unsure = (
            Counter((h.query, h.document, h.page) for h in hits) for hits in (self.hits, self.doubtful)
        )
        return [Tally(*place, sure[place], unsure[place]) for place in sorted(sure | unsure)]
