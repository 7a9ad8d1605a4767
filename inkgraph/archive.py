"""The public interface: one class that does all that the commands do.

Each method hands over to a job, which it imports then, so that a process loads only what it uses.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from inkgraph.cypher import adhoc, lookups
from inkgraph.filenames import PathLike
from inkgraph.graphs import Ink
from inkgraph.jobs.store import Store
from inkgraph.matching.methods import Method
from inkgraph.sheet import Box, Sheet, Text
from inkgraph.types.discovery import Discovery, Settings
from inkgraph.types.documents import Document, Page, Progress, Report
from inkgraph.types.hits import Count, Hit, Results
from inkgraph.types.requests import NO_LIMITS, Examples, Limits, Source
from inkgraph.types.rows import Node, Rows
from inkgraph.types.similarity import Assignment, Diff, Duplicates, Group, SimilarPages
from inkgraph.workers import TIME_LIMIT

if TYPE_CHECKING:
    import networkx

    from inkgraph.evaluation.scoring import Evaluation
    from inkgraph.jobs.library import Library
    from inkgraph.jobs.similar.searches import PageSearches


class Archive:
    """A named collection of drawings in Neo4j. The first `ingest` creates it.

    Where a method takes documents, each is a path, a folder or a glob such as `plans/*.pdf`.
    """

    def __init__(self, name: str = "default") -> None:
        self.name = name
        self._store = Store(name)

    def close(self) -> None:
        self._store.database.close()

    def ping(self) -> None:
        """Raise `DatabaseError` at once if Neo4j is not answering. Other methods wait a while for it."""
        lookups.ping(self._store.database)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def ingest(
        self,
        sources: PathLike | Iterable[PathLike],
        *,
        kind: str | None = None,
        regions: PathLike | None = None,
        prune: bool = False,
        workers: int | None = None,
        scheduler: str | None = None,
        time_limit: float = TIME_LIMIT,
        progress: Progress | None = None,
    ) -> Report:
        """Add files and folders, or bring them up to date. A file that fails is reported, not raised.

        `prune` forgets the documents below `sources` whose files were deleted. Pages are extracted by
        `workers` processes, one for each core by default, or on the Dask cluster at `scheduler`.

        `kind` says what the files are, and `regions` is a folder of files that outline their parts. Without
        a kind, documents stay what they were and new files are drawings.
        """
        from inkgraph.jobs.ingesting.runs import ingest

        return ingest(self._store, sources, kind, regions, prune, workers, scheduler, time_limit, progress)

    def check(self, *, progress: Progress | None = None) -> Report:
        """Find and repair whatever is damaged, half-written or made by another version of inkgraph."""
        from inkgraph.jobs.ingesting.runs import check

        return check(self._store, progress)

    def remove(self, documents: PathLike | Iterable[PathLike]) -> list[str]:
        """Forget documents, and return their paths. Relative patterns start at the working directory."""
        from inkgraph.jobs.documents import remove

        return remove(self._store, documents)

    def drop(self) -> None:
        """Delete the whole archive. No file is touched."""
        with self._store.writing() as writer:
            writer.drop()

    def query(
        self,
        examples: Examples,
        *,
        k: int | None = 20,
        unlike: Source | Iterable[Source] = (),
        ignore_text: bool = False,
        limits: Limits = NO_LIMITS,
        method: str = Method.DEFAULT,
        explain: bool = False,
    ) -> Results:
        """The k best regions for each query, doubtful ones included. With `k=None`, all accepted ones.

        Regions that a counter-example in `unlike` explains better are left out. `method` names one of
        the matchers in docs/methods.md. With `explain` the hits are `Explained`: they list their strokes.
        """
        from inkgraph.jobs.symbols import query

        return query(self._store, examples, k, unlike, ignore_text, limits, method, explain)

    def count(
        self,
        legend: Examples,
        *,
        unlike: Source | Iterable[Source] = (),
        ignore_text: bool = False,
        limits: Limits = NO_LIMITS,
    ) -> Count:
        """Every occurrence of several symbols, which compete for ink. A folder's entries are the symbols."""
        from inkgraph.jobs.symbols import count

        return count(self._store, legend, unlike, ignore_text, limits)

    def words(
        self,
        examples: Examples,
        *,
        k: int | None = 20,
        documents: PathLike | Iterable[PathLike] = (),
        pages: Collection[int] | None = None,
    ) -> Results:
        """The k handwritten words most like each query's examples. With `k=None`, all accepted ones."""
        from inkgraph.jobs.words import search

        return search(self._store, examples, k, documents, pages)

    def word_graphs(
        self, document: PathLike, page: int = 1, kind: str = "keypoint", *, scaled: bool = False
    ) -> list[networkx.Graph]:
        """One of the six graphs of each word on a page: centred, or centred and `scaled`."""
        from inkgraph.jobs.words import graphs

        return graphs(self._store, document, page, kind, scaled)

    def similar(
        self,
        source: PathLike | Mapping[str, Any],
        by: str = "layout",
        *,
        k: int = 10,
        page: int | None = None,
        exhaustive: bool = False,
        boxes: Sequence[Box] = (),
        regions: PathLike | None = None,
        weights: tuple[float, float] = (1, 1),
        progress: Progress | None = None,
    ) -> SimilarPages:
        """The k pages most like each page of a file or document, by `layout` or by `content`.

        By layout, `source` may be a sketch, `boxes` choose parts of the page, `regions` is a folder of region
        files, and `weights` are those of the nodes and of the edges.
        """
        from inkgraph.jobs.similar.layout_queries import Request

        request = Request(source, page, tuple(boxes), regions, weights)
        return self._pages.similar(request, by, k, exhaustive, progress)

    def assign(
        self,
        source: PathLike | Mapping[str, Any],
        *,
        page: int | None = None,
        regions: PathLike | None = None,
        progress: Progress | None = None,
    ) -> list[Assignment]:
        """The group with the nearest median, for each page of a file or for a sketch."""
        from inkgraph.jobs.similar.layout_queries import Request

        return self._pages.assign(Request(source, page, regions=regions), progress)

    def groups(self, *, progress: Progress | None = None) -> list[Group]:
        """The groups of pages with one layout, the largest first."""
        return self._pages.groups(progress)

    def regroup(
        self,
        *,
        labels: PathLike | None = None,
        folders: bool | None = None,
        median: str | None = None,
        progress: Progress | None = None,
    ) -> None:
        """Group by a CSV file of `labels`, or forget the labels and say whether `folders` are groups.

        `median` is `set`, or the generalized median's size: `mean`, `median`, `min` or `max`.
        """
        from inkgraph.jobs.similar.layout_index import regroup

        regroup(self._store, labels, folders, median, progress)

    def duplicates(self, min_score: float = 0.8, *, progress: Progress | None = None) -> Duplicates:
        """The pairs of pages that have at least this share of their ink in common."""
        return self._pages.duplicates(min_score, progress)

    def diff(self, before: PathLike, after: PathLike, pages: tuple[int, int] = (1, 1)) -> Diff:
        """What was added and removed between a page of one file or document and a page of another."""
        from inkgraph.jobs.similar.revisions import diff_files

        return self._store.read(partial(diff_files, before, after, pages))

    def evaluate(
        self,
        truth: PathLike,
        legend: Examples,
        *,
        k: int | None = None,
        method: str = Method.DEFAULT,
        iou: float = 0.5,
        documents: PathLike | Sequence[PathLike] = (),
    ) -> Evaluation:
        """Score a query for each of a legend's symbols against the true boxes of the same name."""
        from inkgraph.jobs.evaluation import evaluate

        return evaluate(self._store, Path(truth), legend, k, method, iou, documents)

    def discover(self, settings: Settings | None = None, *, progress: Progress | None = None) -> Discovery:
        """Find the recurring symbols and their rules, in place of the last result. Names stay."""
        from inkgraph.jobs.discovery import discover

        discover(self._store, settings or Settings(), progress)
        return self.discovered()

    def discovered(self) -> Discovery:
        """The result of the last `discover`. It is empty if there was none."""
        from inkgraph.jobs.discovered import read

        return read(self._store)

    def name_symbol(self, id: int, name: str | None) -> None:
        """Name a discovered symbol, so that later runs keep it. None takes the name away."""
        from inkgraph.jobs.discovered import name_symbol

        name_symbol(self._store, id, name)

    def draw(self, folder: PathLike, hits: Iterable[Hit], examples: Examples) -> list[Path]:
        """Write contact sheets of the hits beside their examples, and the pages with the hits marked.

        Each hit that is `Explained` also gets a picture of its correspondence.
        """
        from inkgraph.jobs.exporting import draw

        return draw(self._store, Path(folder), hits, examples)

    def report(self, file: PathLike, found: Results | Count, examples: Examples | None = None) -> None:
        """Write counts by sheet (.csv, .json), marked-up sheets (.pdf) or a self-contained report (.html).

        `examples` are those that were searched for, which the report shows. The library's count needs none.
        """
        from inkgraph.jobs.exporting import report

        report(self._store, Path(file), found, examples)

    @cached_property
    def library(self) -> Library:
        """The named symbols, and the decisions that were made on their hits."""
        from inkgraph.jobs.library import Library

        return Library(self._store)

    def documents(self, documents: PathLike | Iterable[PathLike] = ()) -> list[Document]:
        """Some documents, or all, in order of path."""
        return self._store.read(lambda snapshot: list(snapshot.only(documents).documents.values()))

    def pages(self, document: PathLike) -> list[Page]:
        """A document's pages, with their ids, sizes and units."""
        return self._store.pages(document)

    def ink(self, document: PathLike, page: int = 1) -> Ink:
        """A page as it was stored, at working resolution."""
        return self._store.ink(document, page)

    def source(self, document: PathLike, page: int = 1) -> Sheet:
        """A page as its file shows it, provided that the file is still what was ingested."""
        from inkgraph.jobs.documents import source

        return source(self._store.document(document), page)

    def source_trouble(self, document: PathLike) -> str | None:
        """`missing` or `changed` if a document's file is not what was ingested."""
        from inkgraph.jobs.documents import source_trouble

        return source_trouble(self._store.document(document))

    def picture(self, example: Source) -> Sheet:
        """The pixels of one example, as a search reads them."""
        from inkgraph.jobs.examples import picture

        return picture(example, self._store.ink)

    def texts(self, document: PathLike, page: int = 1) -> tuple[Text, ...]:
        """The real text on a page."""
        return self._store.read(lambda snapshot: snapshot.texts(snapshot.page_id(document, page)))

    def graph(self, document: PathLike, page: int = 1, kind: str = "attributed") -> networkx.Graph:
        """A page's `attributed`, `dual` or `hierarchy` graph, with the properties that it has in Cypher."""
        from inkgraph.jobs.documents import graph

        return graph(self._store, document, page, kind)

    def cypher(
        self,
        statement: str,
        parameters: Mapping[str, Any] | None = None,
        *,
        write: bool = False,
        timeout: float | None = adhoc.DEFAULT_TIMEOUT,
        limit: int | None = None,
    ) -> Rows:
        """Run a statement on the whole database, with `$archive` bound to this archive's name.

        With a `limit`, only so many rows are fetched.
        """
        values = {"archive": self.name, **(parameters or {})}
        return adhoc.run(self._store.database, statement, values, write, timeout, limit)

    def locate(self, nodes: Iterable[Node]) -> dict[str, int]:
        """The id of the page of each node that is a page, point, stroke or text here, by the node's id."""
        return lookups.pages_of(self._store.database, self.name, [node.id for node in nodes])

    @cached_property
    def _pages(self) -> PageSearches:
        from inkgraph.jobs.similar.searches import PageSearches

        return PageSearches(self._store)
