"""Takes files, or stored ink, through the workers and into the store, a whole document at a time."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from inkgraph.cypher import library, pages, schema
from inkgraph.cypher.audit import audit, purge
from inkgraph.cypher.writer import Writer
from inkgraph.graphs import Extraction
from inkgraph.ingest import extract, files, readers
from inkgraph.jobs.ingesting import tasks
from inkgraph.jobs.ingesting.kinds import Treatment
from inkgraph.jobs.ingesting.plan import make_plan
from inkgraph.types.documents import Document, Outcome, Progress, Report, Status
from inkgraph.workers.pools import Pool
from inkgraph.workers.worker import Failure

PUBLISH_EVERY = 30.0
"""Seconds between publications: about the most work that a killed run loses."""


@dataclass
class _Job:
    """The pages of one file, which its copies share."""

    documents: list[Document]
    statuses: list[Status]  # of each document, if all goes well
    pages: int
    task: Callable[[int], Callable[[], Extraction]]  # makes the call for a page number
    staged: list[int] = field(default_factory=list)
    failure: str | None = None


class Pipeline:
    """One run on one archive."""

    def __init__(self, writer: Writer, pool: Pool, progress: Progress | None = None) -> None:
        self._writer = writer
        self._pool = pool
        self._progress = progress or (lambda done, total: None)
        self._version = int(extract.SETTINGS["version"])
        self._outcomes: dict[str, Outcome] = {}
        schema.record_settings(writer.database, writer.archive, extract.SETTINGS)

    def ingest(self, roots: Sequence[Path], prune: bool, treatment: Treatment) -> Report:
        """Bring the archive up to date with this version of inkgraph and with the files under `roots`."""
        self._writer.sweep()  # first, in case the last run ended on a full disk
        self._rebuild_outdated()
        self._read(roots, prune, treatment)
        return self._report()

    def check(self) -> Report:
        """Find damage, and repair it from the stored ink or else from the files."""
        found = audit(self._writer)
        listed = self._writer.documents().values()
        lost = [d.path for d in listed if found.lost.intersection(d.page_ids) or not d.page_ids]
        damaged = [d for d in listed if found.damaged.intersection(d.page_ids) and d.path not in lost]
        self._writer.publish([replace(document, extraction=None) for document in damaged], lost)
        self._rebuild_outdated()
        self._read([Path(path) for path in lost], prune=False, treatment=Treatment(forgotten=listed))
        for path in lost:
            if self._outcomes[path].status is Status.FAILED:
                cause = (
                    f"damaged and removed, as the file cannot be read again: {self._outcomes[path].detail}"
                )
                self._note([Outcome(path, Status.FAILED, detail=cause)])
        purge(self._writer, found)
        return self._report(found.faults)

    def _read(self, roots: Sequence[Path], prune: bool, treatment: Treatment) -> None:
        known = self._writer.documents()
        plan = make_plan(roots, known, self._version, prune, treatment)
        if moves := {o.detail: o.path for o in plan.outcomes if o.status is Status.MOVED}:
            library.follow(self._writer.lease, moves)
        self._writer.publish(plan.linked, sorted(plan.forgotten))
        self._note(
            o for o in plan.outcomes if o.status is not Status.UNCHANGED or o.path not in self._outcomes
        )
        jobs = []
        counts = (
            (copies, partial(readers.count_pages, Path(copies[0].path))) for copies in plan.new.values()
        )
        for copies, count in self._pool.map(counts):
            if isinstance(count, Failure) or not count:
                self._fail(copies, count.cause if isinstance(count, Failure) else "it has no pages")
                continue
            fresh = [Status.ADDED] + [Status.COPIED] * (len(copies) - 1)
            statuses = [Status.REPLACED if d.path in known else s for d, s in zip(copies, fresh, strict=True)]
            jobs.append(_Job(copies, statuses, count, partial(partial, tasks.extract_page, copies[0])))
        self._run(jobs)

    def _rebuild_outdated(self) -> None:
        groups: dict[tuple[int, ...], list[Document]] = {}
        for document in self._writer.documents().values():
            if document.extraction != self._version and document.page_ids:
                groups.setdefault(document.page_ids, []).append(replace(document, extraction=self._version))
        self._run(
            [
                _Job(copies, [Status.REBUILT] * len(copies), len(ids), partial(self._rebuild_task, copies[0]))
                for ids, copies in groups.items()
            ]
        )

    def _rebuild_task(self, document: Document, number: int) -> Callable[[], Extraction]:
        database, archive = self._writer.database, self._writer.archive
        page_id = document.page_ids[number - 1]
        kept = tasks.Kept(
            page=pages.describe(database, archive, [page_id]).get(page_id),
            tones=pages.tones(database, archive, page_id),
            texts=pages.texts(database, archive, [page_id])[page_id],
            regions=pages.regions(database, archive, [page_id]).get(page_id),
            outlines=pages.outlines(database, archive, page_id),
        )
        return partial(tasks.rebuild_page, document, kept)

    def _run(self, jobs: list[_Job]) -> None:
        if not jobs:
            return
        ready: list[Document] = []
        published = time.monotonic()
        done, total = 0, sum(job.pages for job in jobs)
        self._progress(done, total)
        for (job, number), result in self._pool.map(_calls(jobs)):
            if job.failure:
                continue
            self._stage(job, number, result)
            if job.failure:
                self._fail(job.documents, job.failure)
                done += job.pages - number
            elif number == job.pages:
                ready += self._finish(job)
            if ready and time.monotonic() - published > PUBLISH_EVERY:
                self._writer.publish(ready)
                ready, published = [], time.monotonic()
            done += 1
            self._progress(done, total)
        self._writer.publish(ready)

    def _stage(self, job: _Job, number: int, result: Extraction | Failure) -> None:
        if isinstance(result, Failure):
            named = job.pages == 1 or result.cause.startswith("page ")
            job.failure = result.cause if named else f"page {number}: {result.cause}"
        elif (
            number == job.pages and Status.REBUILT not in job.statuses and files.has_changed(job.documents[0])
        ):
            job.failure = "it changed while it was being read; ingest it again"
        else:
            job.staged.append(self._writer.stage(number, result))

    def _finish(self, job: _Job) -> list[Document]:
        self._note(
            Outcome(
                document.path, status, job.pages, job.documents[0].path if status is Status.COPIED else ""
            )
            for document, status in zip(job.documents, job.statuses, strict=True)
        )
        return [replace(document, page_ids=tuple(job.staged)) for document in job.documents]

    def _fail(self, documents: Iterable[Document], cause: str) -> None:
        self._note(Outcome(document.path, Status.FAILED, detail=cause) for document in documents)

    def _note(self, outcomes: Iterable[Outcome]) -> None:
        self._outcomes.update({outcome.path: outcome for outcome in outcomes})

    def _report(self, faults: Iterable[str] = ()) -> Report:
        return Report(tuple(self._outcomes[path] for path in sorted(self._outcomes)), tuple(faults))


def _calls(jobs: Iterable[_Job]) -> Iterator[tuple[tuple[_Job, int], Callable[[], Extraction]]]:
    for job in jobs:
        for number in range(1, job.pages + 1):
            if not job.failure:
                yield (job, number), job.task(number)
