"""`Archive.ingest` and `Archive.check`: a pipeline with its workers and the archive's lease."""

import os
from collections.abc import Iterable

from inkgraph import filenames
from inkgraph.errors import InputError, UsageError
from inkgraph.filenames import PathLike
from inkgraph.jobs.ingesting.kinds import Treatment
from inkgraph.jobs.ingesting.pipeline import Pipeline
from inkgraph.jobs.similar.indexes import keep_current
from inkgraph.jobs.store import Store
from inkgraph.types.documents import Progress, Report
from inkgraph.workers.pools import dask_pool, local_pool


def ingest(
    store: Store,
    sources: PathLike | Iterable[PathLike],
    kind: str | None,
    regions: PathLike | None,
    prune: bool,
    workers: int | None,
    scheduler: str | None,
    time_limit: float,
    progress: Progress | None,
) -> Report:
    if (workers is not None and workers < 1) or not time_limit > 0:
        raise UsageError("The number of workers and the time limit must be above 0.")
    treatment = Treatment(kind, regions)
    roots = [filenames.canonical(source) for source in filenames.listed(sources)]
    if roots and not any(map(os.path.lexists, roots)):
        raise InputError(roots[0], "there is no such file or folder")
    pooled = dask_pool(scheduler, time_limit) if scheduler else local_pool(workers, time_limit)
    with pooled as pool, store.writing(create=True) as writer:
        report = Pipeline(writer, pool, progress).ingest(roots, prune, treatment)
        keep_current(writer, pool, progress, start=kind == "layout")
    return report


def check(store: Store, progress: Progress | None) -> Report:
    with local_pool() as pool, store.writing() as writer:
        report = Pipeline(writer, pool, progress).check()
        keep_current(writer, pool, progress)
    return report
