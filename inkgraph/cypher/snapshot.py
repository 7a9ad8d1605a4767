"""An archive as it stood at one moment: the `Index` that searches read."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Self

import numpy as np
from numpy.typing import NDArray

from inkgraph import filenames
from inkgraph.cypher import documents, pages, postings, scan, schema
from inkgraph.cypher.buckets import Buckets
from inkgraph.cypher.connection import Database
from inkgraph.errors import DatabaseError, InkgraphError, InputError
from inkgraph.graphs import Postings
from inkgraph.sheet import Text
from inkgraph.types.documents import Document, Page
from inkgraph.types.index import StoredPage


class Snapshot:
    """Whole documents, each in one version, whatever a writer does meanwhile. Usable from any thread.

    Pages that are replaced stay readable until their writer's last step. `intact` tells if that has come.
    """

    def __init__(
        self,
        database: Database,
        archive: str,
        state: schema.State,
        listed: Mapping[str, Document],
        numbers: Collection[int] | None = None,
        whole: int | None = None,
    ) -> None:
        self._database = database
        self.archive = archive
        self.state = state
        self.documents = listed
        self.places: dict[int, list[tuple[str, int]]] = {}
        """For each page id, the (document, page number) of each copy, in order of path."""
        for path, document in listed.items():
            for number, page_id in enumerate(document.page_ids, 1):
                if numbers is None or number in numbers:
                    self.places.setdefault(page_id, []).append((path, number))
        self._whole = whole or len(self.places)  # the pages of the archive, if this is a part
        self._versions = {document.extraction for document in listed.values()}
        self._visible = np.zeros(max(self.places, default=0) + 2, bool)  # the last stands for all newer ids
        self._visible[list(self.places)] = True

    @classmethod
    def take(cls, database: Database, archive: str, earlier: Self | None = None) -> Self:
        """The archive now. That is `earlier`, at the cost of one lookup, if nothing has changed."""
        state = schema.require(database, archive)
        if earlier and earlier.state == state:
            return earlier
        return cls(database, archive, state, documents.read(database, archive))

    def intact(self) -> bool:
        """Whether all that was read so far is sure to have been whole."""
        state = schema.find(self._database, self.archive)
        return state is not None and state.sweep == self.state.sweep

    def only(self, patterns: filenames.PathLike | Iterable[filenames.PathLike]) -> "Snapshot":
        """The part that these files, folders or globs pick out; the whole if there are none."""
        if not (wanted := filenames.listed(patterns)):
            return self
        chosen = {path: self.documents[path] for path in filenames.select(self.documents, wanted)}
        return Snapshot(self._database, self.archive, self.state, chosen, whole=self._whole)

    def only_pages(self, numbers: Collection[int] | None) -> "Snapshot":
        """The part in which documents have only the pages with these numbers; the whole for None."""
        return (
            self
            if numbers is None
            else Snapshot(self._database, self.archive, self.state, self.documents, numbers, self._whole)
        )

    def searchable(self, version: object) -> Self:
        """This snapshot, provided that all its graphs and keys are of this version of the extraction."""
        if self._versions - {version}:
            raise InkgraphError(
                f"The archive {self.archive!r} has pages that are damaged or that another version of inkgraph"
                " indexed. `inkgraph check` rebuilds them, and needs no source file for that."
            )
        return self

    def document(self, pattern: filenames.PathLike) -> Document:
        """The one document that a pattern picks out."""
        if document := self.documents.get(str(pattern)):
            return document
        path, *others = filenames.select(self.documents, [pattern])
        if others:
            raise InputError(pattern, f"this names {len(others) + 1} documents, such as {path}; name one")
        return self.documents[path]

    def page_id(self, pattern: filenames.PathLike, number: int) -> int:
        document = self.document(pattern)
        if not 1 <= number <= len(document.page_ids):
            raise InputError(
                document.path, f"there is no page {number}; the last is {len(document.page_ids)}"
            )
        return document.page_ids[number - 1]

    @property
    def size(self) -> int:
        return len(self.places)

    @property
    def share(self) -> float:
        return self.size / max(self._whole, 1)

    def counts(self, keys: Sequence[int]) -> dict[int, int]:
        """How many postings each key has in the whole archive, which is the cost of reading them."""
        return postings.counts(self._database, self.archive, keys)

    def postings(self, keys: Sequence[int]) -> dict[int, NDArray[np.void]]:
        """The records of each key on this snapshot's pages, in ascending order of page."""
        found = {}
        for key, records in postings.read(self._database, self.archive, keys):
            visible = self._visible.take(records["page"], mode="clip")
            if kept := np.count_nonzero(visible):
                found[key] = records if kept == len(records) else records.compress(visible)
        return found

    def postings_by_page(self, keys: Sequence[int]) -> Iterator[Postings]:
        """The same in parts of bounded size. Each has all that there is of its pages."""
        return scan.by_page(self._database, self.archive, keys, self._visible)

    def buckets(self) -> Buckets:
        """The hashed paths of this snapshot's pages."""
        return Buckets(self._database, self.archive, self.places.keys())

    def pages(self, ids: Sequence[int]) -> list[StoredPage]:
        """Those of the pages that are in this snapshot, as verification reads them."""
        wanted = [int(page_id) for page_id in ids if page_id in self.places]
        found = [
            page for page in pages.packed(self._database, self.archive, wanted) if page.packed is not None
        ]
        if len(found) < len(wanted):
            raise self._damaged()
        return found

    def describe(self, ids: Iterable[int]) -> dict[int, Page]:
        """The number, size, placement and units of pages."""
        wanted = set(map(int, ids))
        found = pages.describe(self._database, self.archive, list(wanted))
        if len(found) < len(wanted):
            raise self._damaged()
        return found

    def texts(self, page_id: int) -> tuple[Text, ...]:
        return self.texts_of([page_id])[page_id]

    def texts_of(self, ids: Iterable[int]) -> dict[int, tuple[Text, ...]]:
        return pages.texts(self._database, self.archive, list(map(int, ids)))

    def tones(self, page_id: int) -> bytes:
        """A page's ink, as `packing.unpack_ink` reads it."""
        tones = pages.tones(self._database, self.archive, int(page_id))
        if tones is None:
            raise self._damaged()
        return tones

    def _damaged(self) -> DatabaseError:
        return DatabaseError(
            f"A page of the archive {self.archive!r} is missing. `inkgraph check` repairs that."
        )
