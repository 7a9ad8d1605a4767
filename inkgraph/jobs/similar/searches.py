"""`Archive.similar` and its kin. Each search first brings its index up to date with the archive."""

from collections.abc import Callable, Mapping
from typing import TypeVar

from inkgraph.cypher.snapshot import Snapshot
from inkgraph.errors import UsageError, require_one_of
from inkgraph.jobs.similar import layout_index, revisions
from inkgraph.jobs.similar.indexes import catch_up
from inkgraph.jobs.similar.layout_queries import Request
from inkgraph.jobs.similar.layout_search import LayoutSearch
from inkgraph.jobs.store import Store
from inkgraph.types.documents import Progress
from inkgraph.types.requests import require_k
from inkgraph.types.similarity import Assignment, Duplicates, Group, SimilarPages

Result = TypeVar("Result")


class PageSearches:
    """The layouts that were read are kept for as long as the archive stays the same."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._layouts: LayoutSearch | None = None

    def similar(
        self, request: Request, by: str, k: int, exhaustive: bool, progress: Progress | None
    ) -> SimilarPages:
        require_k(k)
        require_one_of("likeness", by, ("layout", "content"))
        if by == "layout":
            return self._by_layout(lambda search: search.similar(request, k, exhaustive), progress)
        file = request.source
        if isinstance(file, Mapping) or request.boxes or request.regions:
            raise UsageError("Sketches, boxes and regions go with a search by layout.")
        return self._by_content(lambda search: search.similar(file, request.page, k, exhaustive), progress)

    def assign(self, request: Request, progress: Progress | None) -> list[Assignment]:
        return self._by_layout(lambda search: search.assign(request), progress)

    def groups(self, progress: Progress | None) -> list[Group]:
        return self._by_layout(LayoutSearch.groups, progress)

    def duplicates(self, min_score: float, progress: Progress | None) -> Duplicates:
        if not 0 <= min_score <= 1:
            raise UsageError(f"The least score is {min_score}, and scores lie between 0 and 1.")
        return self._by_content(lambda search: search.duplicates(min_score, progress), progress)

    def _by_layout(self, work: Callable[[LayoutSearch], Result], progress: Progress | None) -> Result:
        def read(snapshot: Snapshot) -> Result:
            search, database = self._layouts, self._store.database
            if search is None or search.snapshot.state != snapshot.state or not search.complete:
                current = layout_index.is_current(database, snapshot)
                whole = current or catch_up(self._store, layout_index.refresh, progress)
                search = self._layouts = LayoutSearch(database, snapshot, whole)
            return work(search)

        return self._store.read(read)

    def _by_content(
        self, work: Callable[[revisions.RevisionSearch], Result], progress: Progress | None
    ) -> Result:
        def read(snapshot: Snapshot) -> Result:
            current = revisions.is_current(self._store.database, snapshot)
            whole = current or catch_up(self._store, revisions.refresh, progress)
            return work(revisions.RevisionSearch(self._store.database, snapshot, whole))

        return self._store.read(read)
