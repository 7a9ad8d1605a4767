"""Apply a person's decisions to a symbol's hits."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from inkgraph.sheet import overlap
from inkgraph.types.hits import Hit
from inkgraph.types.library import Decision, Mark, Symbol, Verdict

SAME_OCCURRENCE = 0.4
"""The overlap from which a decision is about a hit. A box drawn by hand is loose."""

SAME_BOX = 0.9
"""The overlap from which two boxes are one, but for rounding."""


def reviewed(symbol: Symbol, hits: Sequence[Hit], decisions: Iterable[Decision]) -> list[Mark]:
    """One symbol's hits under its threshold and decisions. A decided mark has the box that was decided on."""
    marks = [
        replace(Mark(**vars(hit)), query=symbol.name, accepted=hit.score >= symbol.threshold) for hit in hits
    ]
    undecided = defaultdict(list)
    for row, mark in enumerate(marks):
        undecided[mark.document, mark.page].append(row)
    for decision in _latest(decisions):
        counts, rows = decision.verdict is not Verdict.REJECTED, undecided[decision.document, decision.page]
        best, row = max(((overlap(marks[row].box, decision.box), row) for row in rows), default=(0, 0))
        if best >= SAME_OCCURRENCE:
            verdict = Verdict.ACCEPTED if counts else Verdict.REJECTED
            marks[row] = replace(marks[row], box=decision.box, accepted=counts, decision=verdict)
            rows.remove(row)
        elif counts:
            marks.append(_added(decision, rank=len(marks) + 1))
    return marks


def _latest(decisions: Iterable[Decision]) -> list[Decision]:
    """The last for each box. One box has several when two copies of a sheet have become one document."""
    pages: dict[tuple[str, int], list[Decision]] = defaultdict(list)
    for decision in decisions:
        page = pages[decision.document, decision.page]
        page[:] = [*(old for old in page if overlap(old.box, decision.box) < SAME_BOX), decision]
    return [decision for place in sorted(pages) for decision in pages[place]]


def _added(decision: Decision, rank: int) -> Mark:
    place = decision.symbol, rank, decision.document, decision.page, decision.box
    return Mark(*place, 1.0, 0.0, 1.0, False, True, None, decision.page_id, Verdict.ADDED)
