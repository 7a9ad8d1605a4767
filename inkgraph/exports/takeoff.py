"""All that an export is made from."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from inkgraph.types.documents import Document
from inkgraph.types.hits import Count, Hit, Results
from inkgraph.types.library import Mark, Verdict
from inkgraph.types.requests import InkOf


@dataclass(frozen=True)
class Takeoff:
    """A count, the pictures of its symbols where they are known, and the archive that it was made in."""

    archive: str
    count: Count
    examples: Mapping[str, NDArray[np.uint8]]
    documents: Mapping[str, Document]  # by path
    ink_of: InkOf

    def sheets(self) -> dict[tuple[str, int], list[Hit]]:
        """The hits, doubtful ones last, by document and page and in that order."""
        sheets = defaultdict(list)
        for hit in self.count.hits + self.count.doubtful:
            sheets[hit.document, hit.page].append(hit)
        return dict(sorted(sheets.items()))


def as_count(results: Results, queries: Iterable[str]) -> Count:
    accepted, doubtful = (
        tuple(hit for hit in results.hits if hit.accepted is side) for side in (True, False)
    )
    symbols = dict.fromkeys([*queries, *(hit.query for hit in results.hits)])
    return Count(tuple(symbols), accepted, doubtful, results.complete)


def standing(hit: Hit) -> str:
    """What speaks for a hit: its score, and what a reviewer said."""
    decision = hit.decision if isinstance(hit, Mark) else None
    if decision is Verdict.ADDED:
        return "added by hand"
    return f"score {hit.score:.2f}" + (f", {decision}" if decision else "")
