"""The order of writes that lets a run be killed at any moment.

1. A page is *staged*: made hidden, with a list of its keys, and then given its graphs and its postings.
2. One small transaction *publishes* whole documents, and hides the pages that they replace.
3. Hidden pages are *swept* away, postings first and the page last.

Searches ignore hidden pages, so a killed run leaves nothing but work for the next sweep.
"""

import os
import shutil
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial

from inkgraph.cypher import (
    buckets,
    discovery,
    documents,
    graphs,
    layout,
    library,
    pages,
    postings,
    revisions,
    schema,
    words,
)
from inkgraph.cypher.connection import Database
from inkgraph.cypher.lease import Lease
from inkgraph.cypher.server import Server
from inkgraph.errors import DatabaseError
from inkgraph.graphs import Extraction, Postings
from inkgraph.types.documents import Document

THREADS = min(4, os.cpu_count() or 1)
"""Pages whose graphs are written or deleted at once. Neo4j runs each transaction on one core."""

HELD_POSTINGS = 2_000_000
"""Postings gather in memory, up to about 100 MB, because a key takes many as cheaply as one."""

SWEPT_AT_ONCE = 200

DISK_RESERVE = 200 * 2**20
"""Bytes that ingest leaves free for the managed server, which cannot go on after a write has failed."""

STROKE_BYTES = 3000  # in the store and in the transaction log


class Writer:
    """The one writer of an archive. `writing` makes it."""

    def __init__(self, lease: Lease, threads: ThreadPoolExecutor) -> None:
        self.lease = lease
        self.database = lease.database
        self.archive = lease.archive
        self._threads = threads
        self._graphs: deque[Future[None]] = deque()
        self._postings: dict[int, Postings] = {}
        self._has_word_index = False

    def documents(self) -> dict[str, Document]:
        return documents.read(self.database, self.archive)

    def stage(self, number: int, extraction: Extraction) -> int:
        """Begin to store a page, and return its id."""
        self._await_graphs(leaving=THREADS)
        _require_room(STROKE_BYTES * THREADS * len(extraction.graph.strokes))
        page_id = self.lease.writing(lambda tx: pages.create(tx, self.archive, number, extraction))
        self._graphs.append(
            self._threads.submit(graphs.write, self.database, self.archive, page_id, extraction)
        )
        if extraction.words is not None:
            self._stage_words(page_id, extraction)
        self._postings[page_id] = extraction.postings
        if sum(len(held.keys) for held in self._postings.values()) > HELD_POSTINGS:
            self._flush_postings()
        return page_id

    def publish(self, shown: Sequence[Document], forgotten: Sequence[str] = ()) -> None:
        """Show some documents, in place of any with their paths, and forget others, all in one step."""
        if shown or forgotten:
            self._flush_postings()
            self._await_graphs()
            self.lease.writing(lambda tx: documents.change(tx, self.archive, shown, forgotten))
            # Once more, for a reader that saw the new revision before the rest of that commit.
            self.lease.write(schema.REVISE)

    def sweep(self) -> None:
        """Delete the hidden pages. Searches that began before they were hidden have to start again."""
        self._postings.clear()
        self._await_graphs()
        hidden = pages.hidden(self.database, self.archive)
        if hidden:
            self.lease.write(schema.ANNOUNCE_SWEEP)
        for start in range(0, len(hidden), SWEPT_AT_ONCE):
            ids = hidden[start : start + SWEPT_AT_ONCE]
            postings.remove(self.lease, pages.keys(self.database, self.archive, ids).tolist(), ids)
            list(self._threads.map(partial(graphs.delete, self.database, self.archive), ids))
            words.delete(self.database, self.archive, ids)
            self.lease.write(layout.DELETE, ids=ids)
            self.lease.write(revisions.DELETE, ids=ids)
            self.lease.write(pages.DELETE, ids=ids)
            self.lease.write(buckets.DELETE_EMPTY)

    def drop(self) -> None:
        """Delete the archive itself."""
        self.lease.write(library.DROP)
        self.publish([], list(self.documents()))
        self.sweep()
        words.drop_index(self.database, self.archive)
        layout.delete_groups(self.lease)
        self.lease.write(discovery.DELETE)
        self.lease.write(schema.DELETE)

    def _stage_words(self, page_id: int, extraction: Extraction) -> None:
        if not self._has_word_index:
            words.create_index(self.database, self.archive)
            self._has_word_index = True
        self._graphs.append(
            self._threads.submit(words.write, self.database, self.archive, page_id, extraction)
        )

    def _flush_postings(self) -> None:
        if self._postings:
            postings.append(self.lease, self._postings)
            self._postings = {}

    def _await_graphs(self, leaving: int = 0) -> None:
        while len(self._graphs) > leaving:
            self._graphs.popleft().result()


def _require_room(needed: int) -> None:
    folder = Server().folder
    if not os.environ.get("NEO4J_URI") and (free := shutil.disk_usage(folder).free) < DISK_RESERVE + needed:
        raise DatabaseError(
            f"Only {free >> 20} MB are free on the disk that holds {folder}."
            " Make room and run the command again; it goes on where it stopped."
        )


@contextmanager
def writing(database: Database, archive: str, *, create: bool = False) -> Iterator[Writer]:
    """Wait for the archive's other writers, and sweep up at the end."""
    (schema.find if create else schema.require)(database, archive)
    schema.constrain(database)
    with Lease(database, archive) as lease:
        if create:
            schema.create(database, archive)
        threads = ThreadPoolExecutor(THREADS)
        try:
            writer = Writer(lease, threads)
            yield writer
            writer.sweep()
        finally:
            threads.shutdown(cancel_futures=True)
