"""`Archive.evaluate`: search for each example, time it, and score the hits."""

import logging
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path

from inkgraph.cypher.snapshot import Snapshot
from inkgraph.errors import InputError
from inkgraph.evaluation.scoring import Evaluation, Names, Ranking, Truth, located, score
from inkgraph.evaluation.truth import read_truth
from inkgraph.sheet import Box
from inkgraph.types.hits import Results
from inkgraph.types.requests import Source

Queries = Mapping[str, Sequence[Source]]

log = logging.getLogger(__name__)


def truth_for(path: Path, labels: Collection[str], whole: Snapshot, part: Snapshot) -> list[Truth]:
    """The true boxes that have these labels, less those on documents that the search leaves out."""
    resolve = Names(whole.documents)

    def page_box(name: str) -> Box | None:
        if not (document := resolve(name)):
            return None
        page_id = whole.page_id(document, 1)
        return whole.describe([page_id])[page_id].box

    truth = located(read_truth(path, page_box), whole.documents)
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


def evaluate(
    search: Callable[[Queries], Results], queries: Queries, truth: Sequence[Truth], iou: float
) -> Evaluation:
    """Search for each symbol alone. The first search is made twice, so that no time includes a start-up."""
    search(dict([next(iter(queries.items()))]))
    results, seconds = [], {}
    for name, sources in queries.items():
        start = time.perf_counter()
        results.append(search({name: sources}))
        seconds[name] = time.perf_counter() - start
    scored = score((hit for each in results for hit in each.hits), truth, iou).symbols
    symbols = {name: scored.get(name, Ranking(0, (), ())) for name in sorted(queries)}
    return Evaluation(symbols, seconds, all(each.complete for each in results))
