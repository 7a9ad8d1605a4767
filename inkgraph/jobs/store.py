"""One archive in Neo4j, as every job reads and changes it."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, TypeVar

from inkgraph.cypher.connection import Database
from inkgraph.cypher.schema import State
from inkgraph.cypher.snapshot import Snapshot
from inkgraph.errors import InkgraphError, UsageError
from inkgraph.filenames import PathLike
from inkgraph.graphs import Ink
from inkgraph.types.documents import Document, Page

if TYPE_CHECKING:
    from inkgraph.cypher.writer import Writer
    from inkgraph.matching.pages import PageCache

LONGEST_NAME = 200
READ_ATTEMPTS = 5

Result = TypeVar("Result")


class Store:
    """Gives each reader a consistent snapshot, and one writer at a time the lease. Usable from any thread."""

    def __init__(self, name: str) -> None:
        if not (0 < len(name) <= LONGEST_NAME and name.isprintable()):
            raise UsageError(f"An archive's name has 1 to {LONGEST_NAME} printable characters.")
        self.name = name
        self.database = Database.connect()
        self._snapshot: Snapshot | None = None
        self._pages: tuple[State, PageCache] | None = None

    def read(self, work: Callable[[Snapshot], Result]) -> Result:
        """Call `work` with the archive as it is now, and again if pages were deleted under it."""
        for _ in range(READ_ATTEMPTS):
            snapshot = self._snapshot = Snapshot.take(self.database, self.name, self._snapshot)
            try:
                result = work(snapshot)
            except Exception:
                if snapshot.intact():
                    raise
            else:
                if snapshot.intact():
                    return result
        raise InkgraphError(f"Documents keep leaving the archive {self.name!r} while it is read. Try again.")

    def search(
        self, work: Callable[[Snapshot], Result], documents: PathLike | Iterable[PathLike] = ()
    ) -> Result:
        """The same for some documents, or all, provided that their graphs and keys can be searched."""
        from inkgraph.ingest.extract import SETTINGS

        return self.read(lambda snapshot: work(snapshot.only(documents).searchable(SETTINGS["version"])))

    def writing(self, *, create: bool = False) -> "AbstractContextManager[Writer]":
        from inkgraph.cypher.writer import writing

        return writing(self.database, self.name, create=create)

    def document(self, pattern: PathLike) -> Document:
        return self.read(lambda snapshot: snapshot.document(pattern))

    def pages(self, document: PathLike) -> list[Page]:
        def read(snapshot: Snapshot) -> list[Page]:
            ids = snapshot.document(document).page_ids
            return list(map(snapshot.describe(ids).__getitem__, ids))

        return self.read(read)

    def ink(self, document: PathLike, page: int) -> Ink:
        return self.read(lambda snapshot: stored_ink(snapshot, snapshot.page_id(document, page)))

    def page_cache(self, snapshot: Snapshot) -> "PageCache":
        """A new one whenever the documents have changed, for `db load` can give an id to another page."""
        from inkgraph.matching.pages import PageCache

        if (cached := self._pages) is None or cached[0] != snapshot.state:
            cached = self._pages = snapshot.state, PageCache()
        return cached[1]


def stored_ink(snapshot: Snapshot, page_id: int) -> Ink:
    from inkgraph.packing import unpack_ink

    return Ink(unpack_ink(snapshot.tones(page_id)), snapshot.describe([page_id])[page_id].placement)
