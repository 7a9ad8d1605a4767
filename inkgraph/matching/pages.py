"""Pages that are ready for verification, kept for the next search."""

from collections.abc import Sequence
from threading import Lock

from cachetools import LRUCache

from inkgraph.packing import PackedPage, unpack_page
from inkgraph.sheet import Placement
from inkgraph.types.index import Index

CAPACITY = 192 << 20  # bytes

Pages = dict[int, PackedPage]


class PageCache:
    """The pages used most recently, by id. What is stored under an id never changes. Thread-safe."""

    def __init__(self) -> None:
        self._pages: LRUCache[int, PackedPage] = LRUCache(CAPACITY, lambda page: min(page.nbytes, CAPACITY))
        self.placements: dict[int, Placement] = {}  # of every page that was ever loaded
        self._lock = Lock()

    def load(self, index: Index, ids: Sequence[int], keep: bool = True) -> Pages:
        """These pages, fetching in one lookup those that are not at hand."""
        with self._lock:
            pages = {id: self._pages[id] for id in ids if id in self._pages}
        if missing := [id for id in ids if id not in pages]:
            for stored in index.pages(missing):
                pages[stored.id], self.placements[stored.id] = unpack_page(stored.packed), stored.placement
        if keep:
            with self._lock:
                self._pages.update(pages)
        return pages
