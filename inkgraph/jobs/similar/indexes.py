"""Keeps the two indexes of whole pages up to date. Neither costs anything until it is first searched."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from inkgraph.cypher import layout, revisions
from inkgraph.cypher.writer import Writer
from inkgraph.jobs.store import Store
from inkgraph.types.documents import Progress
from inkgraph.workers.pools import Pool, local_pool

Refresh = Callable[[Writer, Pool, Progress | None], bool]
"""Brings an index up to date, and says whether it covers every page."""


def keep_current(writer: Writer, pool: Pool, progress: Progress | None, start: bool = False) -> None:
    """After a change, update the layouts and their groups, if the archive has any or is to `start`.

    Fingerprints take longer to make, so they wait for the next search, which also looks for damaged ones.
    """
    revisions.set_stamp(writer.lease, None)
    if start or layout.state(writer.database, writer.archive)[1]:
        from inkgraph.jobs.similar.layout_index import refresh

        refresh(writer, pool, progress)


@contextmanager
def changing(store: Store, progress: Progress | None = None) -> Iterator[Writer]:
    """The archive's writer, for a change that the groups have to follow."""
    with local_pool() as pool, store.writing() as writer:
        yield writer
        keep_current(writer, pool, progress)


def catch_up(store: Store, refresh: Refresh, progress: Progress | None) -> bool:
    """Refresh an index for a search that has found it out of date."""
    with local_pool() as pool, store.writing() as writer:
        return refresh(writer, pool, progress)
