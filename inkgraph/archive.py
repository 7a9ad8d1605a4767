"""The public interface: one class that does all that the commands do."""

from __future__ import annotations

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

from inkgraph import filenames
from inkgraph.cypher import adhoc, graphs, lookups
from inkgraph.cypher.connection import Database
from inkgraph.cypher.snapshot import Snapshot
from inkgraph.errors import InkgraphError, InputError
from inkgraph.filenames import PathLike
from inkgraph.graphs import Ink
from inkgraph.matching.methods import Method
from inkgraph.sheet import Box, Text
from inkgraph.types.documents import Document, Page, Progress, Report
from inkgraph.types.hits import Count, Explained, Hit, Results
from inkgraph.types.requests import Examples, Limits, Source
from inkgraph.types.rows import Node, Rows
from inkgraph.types.similarity import Assignment, Duplicates, Group, SimilarPages

if TYPE_CHECKING:
    import networkx

    from inkgraph.evaluation.scoring import Evaluation
    from inkgraph.exports.pictures import Pixels
    from inkgraph.jobs.ingesting.pipeline import Pipeline
    from inkgraph.jobs.library import Library
    from inkgraph.jobs.similar.indexes import Indexes
    from inkgraph.jobs.symbols import Spotter
    from inkgraph.matching.pages import PageCache
    from inkgraph.matching.pattern import Pattern
    from inkgraph.types.discovery import Discovery, Settings
    from inkgraph.types.similarity import Diff

TIME_LIMIT = 600.0
"""Seconds that one page may take."""

NO_LIMITS = Limits()
LONGEST_NAME = 200
READ_ATTEMPTS = 5

Result = TypeVar("Result")


class Archive:
    """A named collection of drawings in Neo4j. The first `ingest` creates it.

    Where a method takes documents, each is a path, a folder or a glob such as `plans/*.pdf`.
    """

    def __init__(self, name: str = "default") -> None:
        if not (0 < len(name) <= LONGEST_NAME and name.isprintable()):
            raise InkgraphError(f"An archive's name has 1 to {LONGEST_NAME} printable characters.")
        self.name = name
        self._database = Database.connect()
        self._snapshot: Snapshot | None = None
        self._pages: PageCache | None = None

    def close(self) -> None:
        self._database.close()

    def ping(self) -> None:
        """Raise `DatabaseError` at once if Neo4j is not answering. Other methods wait a while for it."""
        lookups.ping(self._database)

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
        from inkgraph.jobs.ingesting.kinds import Treatment

        treatment = Treatment(kind, regions)
        roots = [filenames.canonical(source) for source in filenames.listed(sources)]
        if roots and not any(map(os.path.lexists, roots)):
            raise InputError(roots[0], "there is no such file or folder")
        with self._pipeline(progress, workers, scheduler, time_limit, create=True, kind=kind) as pipeline:
            return pipeline.ingest(roots, prune, treatment)

    def check(self, *, progress: Progress | None = None) -> Report:
        """Find and repair whatever is damaged, half-written or made by another version of inkgraph."""
        with self._pipeline(progress) as pipeline:
            return pipeline.check()

    def remove(self, documents: PathLike | Iterable[PathLike]) -> list[str]:
        """Forget documents, and return their paths. Relative patterns start at the working directory."""
        with self._indexes.changing(self.name) as writer:
            chosen = filenames.select(
                writer.documents(), map(filenames.canonical, filenames.listed(documents))
            )
            writer.publish([], chosen)
        return chosen

    def drop(self) -> None:
        """Delete the whole archive. No file is touched."""
        from inkgraph.cypher import library
        from inkgraph.cypher.writer import writing

        with writing(self._database, self.name) as writer:
            writer.lease.write(library.DROP)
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
        if k is not None and k < 1:
            raise ValueError(f"k is {k}; it must be at least 1, or None for all")
        if method not in list(Method):
            raise InkgraphError(f"The method is {method!r}, not one of {', '.join(Method)}.")
        if ignore_text and method != Method.DEFAULT:
            raise InkgraphError("Only the default method can ignore text.")
        patterns, rivals = self._patterns(examples), self._rivals(unlike)
        return self._spot(
            lambda spotter: spotter.by(Method(method)).query(patterns, rivals, k, explain),
            limits,
            ignore_text,
        )

    def count(
        self,
        legend: Examples,
        *,
        unlike: Source | Iterable[Source] = (),
        ignore_text: bool = False,
        limits: Limits = NO_LIMITS,
    ) -> Count:
        """Every occurrence of several symbols, which compete for ink. A folder's entries are the symbols."""
        patterns, rivals = self._patterns(legend, legend=True), self._rivals(unlike)
        return self._spot(lambda spotter: spotter.count(patterns, rivals), limits, ignore_text)

    def words(
        self,
        examples: Examples,
        *,
        k: int | None = 20,
        documents: PathLike | Iterable[PathLike] = (),
        pages: Collection[int] | None = None,
    ) -> Results:
        """The k handwritten words most like each query's examples. With `k=None`, all accepted ones."""
        from inkgraph.jobs.examples import named
        from inkgraph.jobs.words import StoredWords, read_probes

        if k is not None and k < 1:
            raise ValueError(f"k is {k}; it must be at least 1, or None for all")
        queries = read_probes(named(examples), self.ink)
        return self._search(
            lambda index: StoredWords(self._database, index.only_pages(pages)).search(queries, k), documents
        )

    def word_graphs(
        self, document: PathLike, page: int = 1, kind: str = "keypoint", *, scaled: bool = False
    ) -> list[networkx.Graph]:
        """One of the six graphs of each word on a page: centred, or centred and `scaled`."""
        from inkgraph.jobs.words import StoredWords

        def read(index: Snapshot) -> list[networkx.Graph]:
            return StoredWords(self._database, index).graphs(index.page_id(document, page), kind, scaled)

        return self._search(read, document)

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
        if k < 1:
            raise ValueError(f"k is {k}; it must be at least 1")
        if by == "layout":
            from inkgraph.jobs.similar.layout_queries import Request

            request = Request(source, page, boxes, regions, weights)
            return self._read(
                lambda now: self._indexes.layouts(now, progress).similar(request, k, exhaustive)
            )
        if by != "content" or isinstance(source, Mapping) or len(boxes) or regions:
            raise ValueError("by is 'layout', or else 'content' with a file and no boxes or regions")
        return self._read(
            lambda now: self._indexes.revisions(now, progress).similar(source, page, k, exhaustive)
        )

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

        request = Request(source, page, regions=regions)
        return self._read(lambda now: self._indexes.layouts(now, progress).assign(request))

    def groups(self, *, progress: Progress | None = None) -> list[Group]:
        """The groups of pages with one layout, the largest first."""
        return self._read(lambda now: self._indexes.layouts(now, progress).groups())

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

        with self._indexes.changing(self.name, progress) as writer:
            regroup(writer, labels, folders, median)

    def duplicates(self, min_score: float = 0.8, *, progress: Progress | None = None) -> Duplicates:
        """The pairs of pages that have at least this share of their ink in common."""
        return self._read(lambda now: self._indexes.revisions(now, progress).duplicates(min_score, progress))

    def diff(self, before: PathLike, after: PathLike, pages: tuple[int, int] = (1, 1)) -> Diff:
        """What was added and removed between a page of one file or document and a page of another."""
        from inkgraph.jobs.similar.revisions import diff_files

        return self._read(partial(diff_files, before, after, pages))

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
        from inkgraph.jobs import evaluation as trial
        from inkgraph.jobs.examples import named

        queries, limits = named(legend, legend=True), Limits(documents)
        boxes = self._read(lambda whole: trial.truth_for(Path(truth), queries, whole, whole.only(documents)))
        return trial.evaluate(partial(self.query, k=k, limits=limits, method=method), queries, boxes, iou)

    def discover(self, settings: Settings | None = None, *, progress: Progress | None = None) -> Discovery:
        """Find the recurring symbols and their rules, in place of the last result. Names stay."""
        from inkgraph.cypher import discovery
        from inkgraph.cypher.writer import writing
        from inkgraph.jobs.discovery import discover
        from inkgraph.types.discovery import Settings

        with writing(self._database, self.name) as writer:
            snapshot, named = self._search(lambda whole: whole), discovery.named(self._database, self.name)
            found = discover(snapshot, named, settings or Settings(), progress)
            discovery.replace(writer.lease, *found, snapshot.places)
        return self.discovered()

    def discovered(self) -> Discovery:
        """The result of the last `discover`. It is empty if there was none."""
        from inkgraph.jobs.discovered import read

        return self._read(lambda snapshot: read(self._database, snapshot))

    def name_symbol(self, id: int, name: str | None) -> None:
        """Name a discovered symbol, so that later runs keep it. None takes the name away."""
        from inkgraph.cypher.writer import writing
        from inkgraph.jobs.discovered import name_symbol

        with writing(self._database, self.name) as writer:
            name_symbol(writer.lease, id, name)

    def draw(self, folder: PathLike, hits: Iterable[Hit], examples: Examples) -> list[Path]:
        """Write contact sheets of the hits beside their examples, and the pages with the hits marked.

        Each hit that is `Explained` also gets a picture of its correspondence.
        """
        from inkgraph.exports.explanations import write_explanations
        from inkgraph.exports.pictures import write_pictures

        hits = list(hits)
        files = write_pictures(Path(folder), hits, self._pictures(examples, hits), self.ink)
        explained = [hit for hit in hits if isinstance(hit, Explained)]
        return files + write_explanations(Path(folder), explained, self.ink)

    def report(self, file: PathLike, found: Results | Count, examples: Examples | None = None) -> None:
        """Write counts by sheet (.csv, .json), marked-up sheets (.pdf) or a self-contained report (.html).

        `examples` are those that were searched for, by default the library's.
        """
        from inkgraph.exports.counts import write
        from inkgraph.exports.takeoff import Takeoff, as_count

        if examples is None:
            pictures = {symbol.name: symbol.examples[0].pixels for symbol in self.library.symbols()}
        else:
            pictures = self._pictures(examples, found.hits, legend=isinstance(found, Count))
        count = found if isinstance(found, Count) else as_count(found, pictures)
        documents = {document.path: document for document in self.documents()}
        write(Path(file), Takeoff(self.name, count, pictures, documents, self.ink))

    @cached_property
    def library(self) -> Library:
        """The named symbols, and the decisions that were made on their hits."""
        from inkgraph.jobs.library import Library

        return Library(
            self._database, self.name, self.ink, self._read, partial(self._spot, ignore_text=False)
        )

    def documents(self, documents: PathLike | Iterable[PathLike] = ()) -> list[Document]:
        """Some documents, or all, in order of path."""
        return self._read(lambda snapshot: list(snapshot.only(documents).documents.values()))

    def pages(self, document: PathLike) -> list[Page]:
        """A document's pages, with their ids, sizes and units."""

        def read(snapshot: Snapshot) -> list[Page]:
            ids = snapshot.document(document).page_ids
            return list(map(snapshot.describe(ids).__getitem__, ids))

        return self._read(read)

    def ink(self, document: PathLike, page: int = 1) -> Ink:
        """A page as it was stored, at working resolution."""
        from inkgraph.packing import unpack_ink

        def read(snapshot: Snapshot) -> Ink:
            page_id = snapshot.page_id(document, page)
            return Ink(unpack_ink(snapshot.tones(page_id)), snapshot.describe([page_id])[page_id].placement)

        return self._read(read)

    def texts(self, document: PathLike, page: int = 1) -> tuple[Text, ...]:
        """The real text on a page."""
        return self._read(lambda snapshot: snapshot.texts(snapshot.page_id(document, page)))

    def graph(self, document: PathLike, page: int = 1, kind: str = "attributed") -> networkx.Graph:
        """A page's `attributed`, `dual` or `hierarchy` graph, with the properties that it has in Cypher."""
        from inkgraph.exports.graph_files import to_networkx

        if kind not in graphs.VIEWS:
            raise ValueError(f"kind is {kind!r}, not one of {', '.join(graphs.VIEWS)}")

        def read(snapshot: Snapshot) -> networkx.Graph:
            nodes, edges = graphs.read(self._database, self.name, snapshot.page_id(document, page), kind)
            return to_networkx(nodes, edges, directed=kind == "hierarchy")

        return self._read(read)

    def cypher(
        self,
        statement: str,
        parameters: Mapping[str, Any] | None = None,
        *,
        write: bool = False,
        timeout: float | None = adhoc.DEFAULT_TIMEOUT,
    ) -> Rows:
        """Run a statement on the whole database, with `$archive` bound to this archive's name."""
        values = {"archive": self.name, **(parameters or {})}
        return adhoc.run(self._database, statement, values, write, timeout)

    def locate(self, nodes: Iterable[Node]) -> dict[str, int]:
        """The id of the page of each node that is a page, point, stroke or text here, by the node's id."""
        return lookups.pages_of(self._database, self.name, [node.id for node in nodes])

    @cached_property
    def _indexes(self) -> Indexes:
        from inkgraph.jobs.similar.indexes import Indexes

        return Indexes(self._database, TIME_LIMIT)

    def _pictures(self, examples: Examples, hits: Iterable[Hit], legend: bool = False) -> dict[str, Pixels]:
        """One picture of each query. The hits show whether a folder was one query or a legend."""
        from inkgraph.jobs.examples import named, picture

        queries = named(examples, legend)
        if any(hit.query not in queries for hit in hits):
            queries = named(examples, legend=True)
        return {name: picture(sources[0], self.ink).pixels for name, sources in queries.items()}

    def _patterns(self, examples: Examples, legend: bool = False) -> list[Pattern]:
        from inkgraph.jobs.examples import named
        from inkgraph.jobs.symbols import patterns_of

        return patterns_of(named(examples, legend), self.ink)

    def _rivals(self, unlike: Source | Iterable[Source]) -> list[Pattern]:
        from inkgraph.jobs.examples import listed

        return [pattern for source in listed(unlike) for pattern in self._patterns(source, legend=True)]

    def _spot(self, work: Callable[[Spotter], Result], limits: Limits, ignore_text: bool) -> Result:
        from inkgraph.jobs.symbols import Spotter
        from inkgraph.matching.pages import PageCache

        cache = self._pages = self._pages or PageCache()
        return self._search(lambda index: work(Spotter(index, cache, limits, ignore_text)), limits.documents)

    def _search(
        self, work: Callable[[Snapshot], Result], documents: PathLike | Iterable[PathLike] = ()
    ) -> Result:
        """Call `work` with the index of some documents, or of all."""
        from inkgraph.ingest.extract import SETTINGS

        return self._read(lambda snapshot: work(snapshot.only(documents).searchable(SETTINGS["version"])))

    def _read(self, work: Callable[[Snapshot], Result]) -> Result:
        """Call `work` with the archive as it is now, and again if pages were deleted under it."""
        for _ in range(READ_ATTEMPTS):
            snapshot = self._snapshot = Snapshot.take(self._database, self.name, self._snapshot)
            try:
                result = work(snapshot)
            except Exception:
                if snapshot.intact():
                    raise
            else:
                if snapshot.intact():
                    return result
        raise InkgraphError(f"Documents keep leaving the archive {self.name!r} while it is read. Try again.")

    @contextmanager
    def _pipeline(
        self,
        progress: Progress | None,
        workers: int | None = None,
        scheduler: str | None = None,
        time_limit: float = TIME_LIMIT,
        create: bool = False,
        kind: str | None = None,
    ) -> Iterator[Pipeline]:
        from inkgraph.cypher.writer import writing
        from inkgraph.jobs.ingesting.pipeline import Pipeline
        from inkgraph.jobs.similar.indexes import keep_current
        from inkgraph.workers.pools import dask_pool, local_pool

        pooled = dask_pool(scheduler, time_limit) if scheduler else local_pool(workers, time_limit)
        with pooled as pool, writing(self._database, self.name, create=create) as writer:
            yield Pipeline(writer, pool, progress)
            keep_current(writer, pool, progress, start=kind == "layout")
