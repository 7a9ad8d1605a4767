"""What a search needs from the store."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from inkgraph.graphs import Postings
from inkgraph.sheet import Placement


@dataclass(frozen=True)
class StoredPage:
    """A searchable page. Its id is never reused and what is stored under an id never changes."""

    id: int
    placement: Placement
    packed: bytes


class Index(Protocol):
    """Lookups by path key and by page."""

    @property
    def size(self) -> int:
        """How many pages are searchable."""

    @property
    def share(self) -> float:
        """Their share of the pages whose postings `counts` counts."""

    def counts(self, keys: Sequence[int]) -> dict[int, int]:
        """How many postings each key has. Keys with none are left out."""

    def postings(self, keys: Sequence[int]) -> dict[int, NDArray[np.void]]:
        """The `POSTING` records of each key, in ascending order of page."""

    def postings_by_page(self, keys: Sequence[int]) -> Iterator[Postings]:
        """The same in parts of bounded size. Each has all that there is of its pages."""

    def pages(self, ids: Sequence[int]) -> list[StoredPage]:
        """Those of the pages that are searchable."""
