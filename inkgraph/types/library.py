"""Named symbols, what a person decides about their hits, and the count that follows."""

from dataclasses import dataclass
from enum import StrEnum

from inkgraph.sheet import Box, Sheet
from inkgraph.types.hits import Count, Hit


class Verdict(StrEnum):
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    ADDED = "added"  # counted although the search has no hit there


@dataclass(frozen=True)
class Symbol:
    """A named symbol. It holds its own pictures, so it outlives the pages that they were cut from."""

    name: str
    examples: tuple[Sheet, ...]
    unlike: tuple[Sheet, ...]  # counter-examples
    threshold: float  # hits that nobody has decided on count from this score
    version: str  # changes when its pictures do


@dataclass(frozen=True)
class Decision:
    symbol: str
    verdict: Verdict
    document: str
    page: int
    box: Box
    page_id: int  # of the page as it was then
    imprint: bytes  # of the ink in the box


@dataclass(frozen=True)
class Mark(Hit):
    """A hit under review. `accepted` tells whether it counts. One that was added by hand scores 1."""

    decision: Verdict | None = None


@dataclass(frozen=True)
class Review(Count):
    """A count with the decisions applied. `hits` are counted, and `doubtful` ones await a decision."""

    marks: tuple[Mark, ...]  # those two kinds and the rejected ones, by symbol and then by rank
    lapsed: tuple[Decision, ...]  # not applied, because a revision changed the ink in their boxes
