"""Searches for whole pages. Each first brings its index up to date with the archive, if that has changed."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from inkgraph.cypher import layout, revisions
from inkgraph.cypher.connection import Database
from inkgraph.cypher.snapshot import Snapshot
from inkgraph.cypher.writer import Writer, writing
from inkgraph.types.documents import Progress
from inkgraph.workers.pools import Pool, local_pool

if TYPE_CHECKING:
    from inkgraph.jobs.similar.layout_search import LayoutSearch
    from inkgraph.jobs.similar.revisions import RevisionSearch


def keep_current(writer: Writer, pool: Pool, progress: Progress | None, start: bool = False) -> None:
    """After a change, update the layouts and their groups, if the archive has any or is to `start`.

    Fingerprints take longer to make, so they wait for the next search, which also looks for damaged ones.
    """
    revisions.set_stamp(writer.lease, None)
    if start or layout.state(writer.database, writer.archive)[1]:
        from inkgraph.jobs.similar.layout_index import refresh

        refresh(writer, pool, progress)


class Indexes:
    """An archive's two indexes of whole pages. Neither costs anything until it is first searched."""

    def __init__(self, database: Database, time_limit: float) -> None:
        self._database = database
        self._time_limit = time_limit
        self._layouts: LayoutSearch | None = None

    def layouts(self, snapshot: Snapshot, progress: Progress | None) -> LayoutSearch:
        from inkgraph.jobs.similar import layout_index as index
        from inkgraph.jobs.similar.layout_search import LayoutSearch

        search = self._layouts
        if search is None or search.snapshot.state != snapshot.state or not search.complete:
            whole = index.is_current(self._database, snapshot) or self._refresh(
                index.refresh, snapshot, progress
            )
            search = self._layouts = LayoutSearch(self._database, snapshot, whole)
        return search

    def revisions(self, snapshot: Snapshot, progress: Progress | None) -> RevisionSearch:
        from inkgraph.jobs.similar.revisions import RevisionSearch, is_current, refresh

        whole = is_current(self._database, snapshot) or self._refresh(refresh, snapshot, progress)
        return RevisionSearch(self._database, snapshot, whole)

    @contextmanager
    def changing(self, archive: str, progress: Progress | None = None) -> Iterator[Writer]:
        """The archive's writer, for a change that the groups have to follow."""
        with local_pool(None, self._time_limit) as pool, writing(self._database, archive) as writer:
            yield writer
            keep_current(writer, pool, progress)

    def _refresh(
        self,
        refresh: Callable[[Writer, Pool, Progress | None], bool],
        snapshot: Snapshot,
        progress: Progress | None,
    ) -> bool:
        with local_pool(None, self._time_limit) as pool, writing(self._database, snapshot.archive) as writer:
            return refresh(writer, pool, progress)
