"""Pages that are ready for verification, kept for the next search."""

from collections import OrderedDict
from collections.abc import Sequence
from threading import Lock

from inkgraph.packing import PackedPage, unpack_page
from inkgraph.sheet import Placement
from inkgraph.types.index import Index

CAPACITY = 192 << 20  # bytes

Pages = dict[int, tuple[PackedPage, Placement]]


class PageCache:
    """The pages used most recently, by id. What is stored under an id never changes. Thread-safe."""

    def __init__(self) -> None:
        self._pages: OrderedDict[int, tuple[PackedPage, Placement]] = OrderedDict()
        self.placements: dict[int, Placement] = {}  # of every page that was ever loaded
        self._bytes = 0
        self._lock = Lock()

    def load(self, index: Index, ids: Sequence[int]) -> Pages:
        """These pages, fetching in one lookup those that are not at hand."""
        with self._lock:
            pages = {id: self._pages[id] for id in ids if id in self._pages}
        if missing := [id for id in ids if id not in pages]:
            pages |= {page.id: (unpack_page(page.packed), page.placement) for page in index.pages(missing)}
        with self._lock:
            for id, page in pages.items():
                self._bytes += 0 if id in self._pages else page[0].nbytes
                self._pages[id], self.placements[id] = page, page[1]
                self._pages.move_to_end(id)
            while self._bytes > CAPACITY:
                self._bytes -= self._pages.popitem(last=False)[1][0].nbytes
        return pages
