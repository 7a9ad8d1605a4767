"""What the searches for whole pages return."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from inkgraph.sheet import Box

if TYPE_CHECKING:
    from PIL.Image import Image


@dataclass(frozen=True, slots=True)
class SimilarPage:
    """A page that is like one page of a query. Boxes and scales are in source units."""

    query: str
    query_page: int
    rank: int
    document: str
    page: int
    box: Box  # the whole page
    score: float  # 0 to 1
    page_id: int  # `Page.id` in Cypher
    group: str | None = None  # by layout: the page's group
    angle: float = 0.0  # by content: degrees counter-clockwise as displayed, from the query to the page
    scale: float = 1.0  # by content: page units per query unit
    mirrored: bool = False


@dataclass(frozen=True)
class SimilarPages:
    """Pages by the query's page and then by rank. `complete` is false when a limit cut the search."""

    hits: tuple[SimilarPage, ...]
    complete: bool
    compared: int  # how many times a query's page was compared with a stored one


@dataclass(frozen=True)
class Group:
    """Pages that one median stands for."""

    name: str
    source: str  # label, folder or cluster
    pages: tuple[tuple[str, int], ...]  # document and page number
    regions: int  # the median's


@dataclass(frozen=True)
class Assignment:
    """The group whose median is nearest to a page, and the one that came second."""

    query: str
    query_page: int
    group: str | None  # None if no median has anything in common with the page
    score: float
    next_group: str | None
    next_score: float


@dataclass(frozen=True)
class Duplicate:
    """Two pages with nearly the same ink."""

    document: str
    page: int
    other_document: str
    other_page: int
    score: float


@dataclass(frozen=True)
class Duplicates:
    """The most alike first."""

    pairs: tuple[Duplicate, ...]
    complete: bool


@dataclass(frozen=True)
class Change:
    """One place where ink was `added` or `removed`, in the source units of each page."""

    kind: str
    box_before: Box
    box_after: Box


@dataclass(frozen=True)
class Diff:
    """The changes from top to bottom, and the pose that takes the earlier page to the later."""

    changes: tuple[Change, ...]
    score: float  # the share of their ink that the pages have in common
    angle: float  # degrees counter-clockwise as displayed
    scale: float  # later units per earlier unit
    picture: "Image"  # the later page in grey, with additions in blue and removals in red
