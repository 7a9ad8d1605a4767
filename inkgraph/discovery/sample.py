"""The pages that symbols are learnt from, held in memory as an index of their own."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from inkgraph.discovery.shapes import ShapeGraph, shape_graph
from inkgraph.graphs import Postings
from inkgraph.packing import PackedPage, unpack_page
from inkgraph.sheet import Text
from inkgraph.types.index import Index, StoredPage

STROKES = 5000  # for each page asked for: a sample of dense pages has fewer


class Sample:
    """An `Index` of pages drawn at random. Many searches share keys, so each is fetched only once."""

    def __init__(
        self, whole: Index, ids: Sequence[int], texts_of: Callable[[int], Sequence[Text]], pages: int
    ) -> None:
        self._whole, self._texts_of = whole, texts_of
        self._stored: dict[int, StoredPage] = {}
        self._postings: dict[int, NDArray[np.void] | None] = {}
        self.packed: dict[int, PackedPage] = {}
        self.graphs: dict[int, ShapeGraph] = {}
        waiting, strokes = np.random.default_rng(0).permutation(ids).tolist()[::-1], 0
        while waiting and len(self.packed) < pages and strokes < pages * STROKES:
            strokes += self._add(*whole.pages([waiting.pop()]))
        self.is_whole = not waiting

    def _add(self, stored: StoredPage) -> int:
        page, to_pixels = unpack_page(stored.packed), stored.placement.inverse()
        if len(page.strokes):
            texts = np.array([to_pixels.box(text.box) for text in self._texts_of(stored.id)], np.float32)
            self._stored[stored.id], self.packed[stored.id] = stored, page
            self.graphs[stored.id] = shape_graph(page, texts.reshape(-1, 4))
        return len(page.strokes)

    @property
    def size(self) -> int:
        return len(self.packed)

    @property
    def share(self) -> float:
        return 1.0

    def counts(self, keys: Sequence[int]) -> dict[int, int]:
        return {key: len(records) for key, records in self.postings(keys).items()}

    def postings(self, keys: Sequence[int]) -> dict[int, NDArray[np.void]]:
        if missing := [key for key in keys if key not in self._postings]:
            self._postings |= dict.fromkeys(missing)
            for key, records in self._whole.postings(missing).items():
                self._postings[key] = records[np.isin(records["page"], list(self.packed), kind="table")]
        return {key: found for key in keys if (found := self._postings[key]) is not None and len(found)}

    def postings_by_page(self, keys: Sequence[int]) -> Iterator[Postings]:
        yield Postings.of(self.postings(keys))

    def pages(self, ids: Sequence[int]) -> list[StoredPage]:
        return [self._stored[page_id] for page_id in ids]
