"""Apply a person's decisions to a symbol's hits."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from inkgraph.sheet import Box
from inkgraph.types.hits import Hit
from inkgraph.types.library import Decision, Mark, Symbol, Verdict

SAME_OCCURRENCE = 0.4
"""The overlap from which a decision is about a hit. A box drawn by hand is loose."""


def reviewed(symbol: Symbol, hits: Sequence[Hit], decisions: Iterable[Decision]) -> list[Mark]:
    """One symbol's hits under its threshold and decisions. A decided mark has the box that was decided on."""
    marks = [
        replace(Mark(**vars(hit)), query=symbol.name, accepted=hit.score >= symbol.threshold) for hit in hits
    ]
    undecided = defaultdict(list)
    for row, mark in enumerate(marks):
        undecided[mark.document, mark.page].append(row)
    for decision in decisions:
        counts, rows = decision.verdict is not Verdict.REJECTED, undecided[decision.document, decision.page]
        best, row = max(((overlap(marks[row].box, decision.box), row) for row in rows), default=(0, 0))
        if best >= SAME_OCCURRENCE:
            verdict = Verdict.ACCEPTED if counts else Verdict.REJECTED
            marks[row] = replace(marks[row], box=decision.box, accepted=counts, decision=verdict)
            rows.remove(row)
        elif counts:
            marks.append(_added(decision, rank=len(marks) + 1))
    return marks


def overlap(one: Box, other: Box) -> float:
    """Intersection over union."""
    common = _area((*map(max, one[:2], other[:2]), *map(min, one[2:], other[2:])))
    return common and common / (_area(one) + _area(other) - common)


def _area(box: Sequence[float]) -> float:
    return max(box[2] - box[0], 0) * max(box[3] - box[1], 0)


def _added(decision: Decision, rank: int) -> Mark:
    place = decision.symbol, rank, decision.document, decision.page, decision.box
    return Mark(*place, 1.0, 0.0, 1.0, False, True, None, decision.page_id, Verdict.ADDED)
