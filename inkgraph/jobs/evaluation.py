"""`Archive.evaluate`: search for each example, time it, and score the hits."""

import logging
import time
from collections.abc import Collection, Sequence
from pathlib import Path

from inkgraph.cypher.snapshot import Snapshot
from inkgraph.errors import InputError, UsageError
from inkgraph.evaluation.scoring import Evaluation, Names, Ranking, Truth, located, score
from inkgraph.evaluation.truth import read_truth
from inkgraph.filenames import PathLike
from inkgraph.jobs.examples import named
from inkgraph.jobs.store import Store
from inkgraph.jobs.symbols import query
from inkgraph.sheet import Box
from inkgraph.types.hits import Results
from inkgraph.types.requests import Examples, Limits

log = logging.getLogger(__name__)


def evaluate(
    store: Store,
    truth: Path,
    legend: Examples,
    k: int | None,
    method: str,
    iou: float,
    documents: PathLike | Sequence[PathLike],
) -> Evaluation:
    """Search for each symbol alone. The first search is made twice, so that no time includes a start-up."""
    if not 0 < iou <= 1:
        raise UsageError(f"The intersection over union is {iou}, and it must be above 0 and up to 1.")
    queries = named(legend, legend=True)
    boxes = store.read(lambda whole: _truth(truth, queries, whole, whole.only(documents)))

    def search(name: str) -> Results:
        return query(store, {name: queries[name]}, k, limits=Limits(documents), method=method)

    search(next(iter(queries)))
    results, seconds = [], {}
    for name in queries:
        start = time.perf_counter()
        results.append(search(name))
        seconds[name] = time.perf_counter() - start
    scored = score((hit for each in results for hit in each.hits), boxes, iou).symbols
    symbols = {name: scored.get(name, Ranking(0, (), ())) for name in sorted(queries)}
    return Evaluation(symbols, seconds, all(each.complete for each in results))


def _truth(path: Path, labels: Collection[str], whole: Snapshot, part: Snapshot) -> list[Truth]:
    """The true boxes that have these labels, less those on documents that the search leaves out."""
    resolve = Names(whole.documents)

    def page_box(name: str) -> Box | None:
        if not (document := resolve(name)):
            return None
        page_id = whole.page_id(document, 1)
        return whole.describe([page_id])[page_id].box

    truth = located(read_truth(path, page_box), whole.documents, labels)
    if not any(row.document in part.documents for row in truth):
        raise InputError(path, f"none of its documents, such as {truth[0].document}, is among those searched")
    truth = [row for row in truth if part is whole or row.document in part.documents]
    if unasked := sorted({row.label for row in truth} - set(labels)):
        if all(row.label not in labels for row in truth):
            raise InputError(path, f"no example is named after one of its labels, such as {unasked[0]!r}")
        log.warning("Labels with no example are left out: %s", ", ".join(unasked))
    if absent := sorted({row.document for row in truth} - set(whole.documents)):
        log.warning(
            "%d documents, such as %s, are not in the archive and count as missed.", len(absent), absent[0]
        )
    return [row for row in truth if row.label in labels]
