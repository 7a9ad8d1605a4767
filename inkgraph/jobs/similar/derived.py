"""What is computed from a page's ink only once a search needs it, for stored pages and for queries."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TypeVar

from inkgraph import filenames
from inkgraph.cypher import pages
from inkgraph.cypher.snapshot import Snapshot
from inkgraph.cypher.writer import Writer
from inkgraph.errors import InputError
from inkgraph.graphs import Ink
from inkgraph.ingest import files, readers
from inkgraph.ingest.extract import ink_of
from inkgraph.jobs.store import stored_ink
from inkgraph.types.documents import Progress
from inkgraph.workers.pools import Pool
from inkgraph.workers.worker import Failure

Result = TypeVar("Result")
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class QueryPage:
    """A page of a file. If an archive has it as it is, `stored` is that archive and the page's id."""

    path: Path
    number: int
    stored: tuple[Snapshot, int] | None = None

    @cached_property
    def ink(self) -> Ink:
        if self.stored:
            return stored_ink(*self.stored)
        return ink_of(readers.read_page(self.path, self.number))


def query_pages(file: filenames.PathLike, page: int | None, snapshot: Snapshot | None) -> Iterator[QueryPage]:
    """One page or all. Where there is no such file, the name is that of a document in the archive."""
    path, ids = filenames.canonical(file), None
    if snapshot and not path.exists():
        document = snapshot.document(file)
        path, ids = Path(document.path), document.page_ids
    elif snapshot and (known := snapshot.documents.get(str(path))) and not files.has_changed(known):
        ids = known.page_ids
    count = len(ids) if ids else readers.count_pages(path)
    if page is not None and not 1 <= page <= count:
        raise InputError(path, f"there is no page {page}; the last is {count}")
    for number in range(1, count + 1) if page is None else [page]:
        yield QueryPage(path, number, (snapshot, ids[number - 1]) if snapshot and ids else None)


def derive(
    writer: Writer,
    pool: Pool,
    ids: Sequence[int],
    compute: Callable[[int], Callable[[bytes], Result]],
    progress: Progress | None,
) -> Iterable[tuple[int, Result]]:
    """Have the workers call `compute(id)` on each page's packed ink. A page that fails is left out."""
    inks = ((page_id, pages.tones(writer.database, writer.archive, page_id)) for page_id in ids)
    calls = ((page_id, partial(compute(page_id), tones or b"")) for page_id, tones in inks)
    for done, (page_id, result) in enumerate(pool.map(calls), 1):
        if isinstance(result, Failure):
            log.warning("Page %d is left out, and `inkgraph check` may repair it: %s", page_id, result.cause)
        else:
            yield page_id, result
        if progress:
            progress(done, len(ids))
