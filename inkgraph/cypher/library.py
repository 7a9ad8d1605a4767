"""Named symbols, with their pictures and decisions. They refer to pages by value, and so outlive them.

(:NamedSymbol {archive, name, threshold})-[:HAS_EXAMPLE|HAS_COUNTER_EXAMPLE]->(:Example {png})
(:NamedSymbol)-[:HAS_DECISION]->(:Decision {verdict, document, page, box, page_id, at})
"""

import io
from collections.abc import Callable, Mapping, Sequence
from dataclasses import astuple
from typing import Any

import numpy as np
from neo4j import ManagedTransaction
from neo4j.exceptions import ConstraintError
from PIL import Image

from inkgraph.cypher.connection import Database
from inkgraph.cypher.lease import Lease
from inkgraph.errors import InputError
from inkgraph.sheet import Placement, Sheet
from inkgraph.types.library import Decision, Symbol, Verdict

_ALL = "MATCH (symbol:InkgraphNamedSymbol {archive: $archive}) WHERE symbol.name IS NOT NULL"
_ONE = "MATCH (symbol:InkgraphNamedSymbol {archive: $archive, name: $name})"
_SYMBOLS = f"""
{_ALL}
RETURN symbol.name,
    COLLECT {{ MATCH (symbol)-[:HAS_EXAMPLE]->(e) RETURN properties(e) ORDER BY e.row }},
    COLLECT {{ MATCH (symbol)-[:HAS_COUNTER_EXAMPLE]->(e) RETURN properties(e) ORDER BY e.row }},
    symbol.threshold, symbol.version
ORDER BY symbol.created, symbol.name
"""
_CREATE = """
CREATE (:InkgraphNamedSymbol:NamedSymbol {
    archive: $archive, name: $name, threshold: $threshold, created: datetime()
})
"""
_LOCK = f"{_ONE} SET symbol.changed = datetime() RETURN count(symbol)"
_SET = f"""
{_ONE}
SET symbol.name = coalesce($rename, symbol.name), symbol.threshold = coalesce($threshold, symbol.threshold)
"""
_SET_PICTURES = """
SET symbol.version = randomUUID()
FOREACH (old IN [(symbol)-[:{link}]->(e) | e] | DETACH DELETE old)
FOREACH (picture IN $pictures | CREATE (symbol)-[:{link}]->(e:Example) SET e = picture)
"""
_DELETE = """
FOREACH (part IN [(symbol)-[:HAS_EXAMPLE|HAS_COUNTER_EXAMPLE|HAS_DECISION]->(n) | n] | DETACH DELETE part)
DETACH DELETE symbol
"""
_DECISION = "symbol.name, d.verdict, d.document, d.page, d.box, d.page_id, d.imprint"
_DECISIONS = f"{_ALL} MATCH (symbol)-[:HAS_DECISION]->(d) RETURN {_DECISION} ORDER BY d.page_id, d.at"
_EARLIER = f"{_ONE}-[:HAS_DECISION]->(d {{page: $page}}) RETURN elementId(d), {_DECISION}"
_UNDECIDE = f"{_ONE}-[:HAS_DECISION]->(d) WHERE elementId(d) IN $ids DETACH DELETE d"
_DECIDE = f"{_ONE} CREATE (symbol)-[:HAS_DECISION]->(d:Decision) SET d = $decision, d.at = datetime()"
_FOLLOW = f"""
{_ALL} MATCH (symbol)-[:HAS_DECISION]->(d) WHERE $moves[d.document] IS NOT NULL
SET d.document = $moves[d.document]
"""

DROP = _ALL + _DELETE


def symbols(database: Database, archive: str) -> list[Symbol]:
    return [
        Symbol(name, tuple(map(_sheet, examples)), tuple(map(_sheet, unlike)), threshold, version)
        for name, examples, unlike, threshold, version in database.read(_SYMBOLS, archive=archive)
    ]


def add(
    database: Database,
    archive: str,
    name: str,
    examples: Sequence[Sheet],
    unlike: Sequence[Sheet],
    threshold: float,
) -> None:
    def work(tx: ManagedTransaction) -> None:
        _claim(tx, name, _CREATE, {"archive": archive, "name": name, "threshold": threshold})
        _set_pictures(tx, archive, name, examples, unlike)

    database.writing(work)


def change(
    database: Database,
    archive: str,
    name: str,
    rename: str | None,
    examples: Sequence[Sheet] | None,
    unlike: Sequence[Sheet] | None,
    threshold: float | None,
) -> None:
    """Set whatever is not None."""

    def work(tx: ManagedTransaction) -> None:
        _lock(tx, archive, name)
        _set_pictures(tx, archive, name, examples, unlike)
        _claim(
            tx,
            rename or name,
            _SET,
            {"archive": archive, "name": name, "rename": rename, "threshold": threshold},
        )

    database.writing(work)


def remove(database: Database, archive: str, name: str) -> None:
    def work(tx: ManagedTransaction) -> None:
        _lock(tx, archive, name)
        tx.run(_ONE + _DELETE, archive=archive, name=name)

    database.writing(work)


def decisions(database: Database, archive: str) -> list[Decision]:
    """Every decision, page by page and the oldest first."""
    return [_decision(*row) for row in database.read(_DECISIONS, archive=archive)]


def decide(
    database: Database,
    archive: str,
    name: str,
    page: int,
    is_replaced: Callable[[Decision], bool],
    decision: Decision | None,
) -> None:
    """Delete some of a symbol's decisions on pages with this number, and store another, in one step."""

    def work(tx: ManagedTransaction) -> None:
        _lock(tx, archive, name)
        earlier = tx.run(_EARLIER, archive=archive, name=name, page=page)
        ids = [id for id, *row in earlier if is_replaced(_decision(*row))]
        tx.run(_UNDECIDE, archive=archive, name=name, ids=ids)
        if decision:
            plain = {"symbol": None, "verdict": decision.verdict.value, "box": list(map(float, decision.box))}
            tx.run(_DECIDE, archive=archive, name=name, decision=vars(decision) | plain)

    database.writing(work)


def follow(lease: Lease, moves: Mapping[str, str]) -> None:
    """Give the decisions on files that were moved their new paths, which outlast the pages' ids."""
    lease.write(_FOLLOW, moves=moves)


def _lock(tx: ManagedTransaction, archive: str, name: str) -> None:
    if not tx.run(_LOCK, archive=archive, name=name).value()[0]:
        raise InputError(name, "the archive has no symbol of this name")


def _claim(tx: ManagedTransaction, name: str, statement: str, parameters: dict[str, Any]) -> None:
    try:
        tx.run(statement, parameters).consume()
    except ConstraintError:
        raise InputError(name, "another symbol has this name") from None


def _set_pictures(
    tx: ManagedTransaction,
    archive: str,
    name: str,
    examples: Sequence[Sheet] | None,
    unlike: Sequence[Sheet] | None,
) -> None:
    for link, sheets in ("HAS_EXAMPLE", examples), ("HAS_COUNTER_EXAMPLE", unlike):
        if sheets is not None:
            pictures = [_properties(row, sheet) for row, sheet in enumerate(sheets)]
            tx.run(_ONE + _SET_PICTURES.format(link=link), archive=archive, name=name, pictures=pictures)


def _properties(row: int, sheet: Sheet) -> dict[str, Any]:
    Image.fromarray(sheet.pixels).save(png := io.BytesIO(), "PNG")
    placement = list(map(float, astuple(sheet.placement)))
    return {"row": row, "png": png.getvalue(), "placement": placement, "units": sheet.units}


def _sheet(stored: dict[str, Any]) -> Sheet:
    pixels = np.array(Image.open(io.BytesIO(stored["png"])))
    return Sheet(pixels, Placement(*stored["placement"]), units=stored["units"])


def _decision(
    symbol: str, verdict: str, document: str, page: int, box: list[float], page_id: int, imprint: bytes
) -> Decision:
    x0, y0, x1, y1 = box
    return Decision(symbol, Verdict(verdict), document, page, (x0, y0, x1, y1), page_id, imprint)
