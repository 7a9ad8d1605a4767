"""The result of the last discovery: symbols linked to the pages that they occur on, and rules to both.

An occurrence is a relationship, so it goes when its page does.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from neo4j import ManagedTransaction

from inkgraph.cypher.connection import Database
from inkgraph.cypher.lease import Lease
from inkgraph.cypher.schema import ARCHIVE
from inkgraph.types.discovery import Implication, Place, Rule, Symbol, Term, label
from inkgraph.types.hits import Hit

Places = Mapping[int, Sequence[Place]]
"""The document and number of each copy of each page."""

AT_ONCE = 5000
_MEASURES = ("score", "angle", "scale", "mirrored")

_SYMBOLS = f"{ARCHIVE}-[:DISCOVERED]->(symbol:DiscoveredSymbol)"
_PAGE = "MATCH (page:InkgraphPage {archive: $archive, id: page_id})"

DELETE = f"{ARCHIVE}-[:DISCOVERED]->(found) DETACH DELETE found"

_CREATE_SYMBOLS = f"""
{ARCHIVE} UNWIND $symbols AS properties
CREATE (a)-[:DISCOVERED]->(symbol:DiscoveredSymbol {{archive: $archive}})
SET symbol += properties
"""
_CREATE_OCCURRENCES = f"""
{_SYMBOLS} WHERE symbol.id = $id
UNWIND $rows AS row WITH symbol, row[0] AS page_id, row[1] AS properties
{_PAGE}
CREATE (symbol)-[occurrence:OCCURS_ON]->(page)
SET occurrence = properties
"""
_CREATE_RULES = f"""
{ARCHIVE} UNWIND $rules AS row
CREATE (a)-[:DISCOVERED]->(rule:Rule {{archive: $archive}})
SET rule += row.properties
WITH rule, row UNWIND row.broken AS page_id
{_PAGE}
CREATE (rule)-[:BROKEN_ON]->(page)
"""
_LINK_RULES = f"""
{ARCHIVE}-[:DISCOVERED]->(found)
WITH found ORDER BY found:Rule, found.id
WITH collect(found) AS nodes UNWIND $links AS link
WITH nodes[link.rule] AS rule, [row IN link.given | nodes[row]] AS given, nodes[link.then] AS consequent
CREATE (rule)-[:THEN]->(consequent)
FOREACH (term IN given | CREATE (rule)-[:IF]->(term))
"""
_READ = f"""
{ARCHIVE}-[:DISCOVERED]->(found)
RETURN found:Rule, properties(found), [(found)-[link]->(page:InkgraphPage) | [page.id, properties(link)]]
ORDER BY found.id
"""
_SET_COMPLETE = f"{ARCHIVE} SET a.discovery_complete = $complete"
_COMPLETE = f"{ARCHIVE} RETURN coalesce(a.discovery_complete, true)"
_NAMED = f"{_SYMBOLS} WHERE symbol.name IS NOT NULL RETURN symbol.name, symbol.picture ORDER BY symbol.id"
_NAMES = f"{_SYMBOLS} RETURN symbol.id, symbol.name"
_NAME = f"{_SYMBOLS} WHERE symbol.id = $id SET symbol.name = $name"


def replace(
    lease: Lease, symbols: Sequence[Symbol], rules: Sequence[Rule], complete: bool, places: Places
) -> None:
    """Store a result in place of the last, in one transaction. Symbols are numbered from 1 in order."""

    def write(tx: ManagedTransaction) -> None:
        def run(statement: str, **parameters: Any) -> None:
            tx.run(statement, parameters, archive=lease.archive).consume()

        run(DELETE)
        run(_SET_COMPLETE, complete=complete)
        run(_CREATE_SYMBOLS, symbols=[{"id": s.id, "name": s.name, "picture": s.picture} for s in symbols])
        for symbol in symbols:
            rows = _occurrences(symbol, places)
            for start in range(0, len(rows), AT_ONCE):
                run(_CREATE_OCCURRENCES, id=symbol.id, rows=rows[start : start + AT_ONCE])
        run(_CREATE_RULES, rules=list(_rules(rules, places)))
        run(_LINK_RULES, links=_links(symbols, rules))

    lease.writing(write)


def read(database: Database, archive: str, places: Places) -> tuple[tuple[Symbol, ...], tuple[Rule, ...]]:
    """The stored result, less what lies on pages that have left the archive."""
    symbols, rules = [], []
    for is_rule, node, links in database.read(_READ, archive=archive):
        shown = [(place, id, link) for id, link in links for place in places.get(id, ())]
        if is_rule:
            broken = tuple(sorted(place for place, _, _ in shown))
            rules.append(
                Rule(_implication(json.loads(node["terms"])), node["support"], node["confidence"], broken)
            )
        else:
            hits = _hits(label(node["id"], node.get("name")), shown)
            symbols.append(Symbol(node["id"], node.get("name"), node["picture"], hits))
    return tuple(symbols), tuple(rules)


def is_complete(database: Database, archive: str) -> bool:
    return all(row[0] for row in database.read(_COMPLETE, archive=archive))


def named(database: Database, archive: str) -> dict[str, bytes]:
    """The picture of each symbol that has a name."""
    return {row[0]: row[1] for row in database.read(_NAMED, archive=archive)}


def names(database: Database, archive: str) -> dict[int, str | None]:
    return {row[0]: row[1] for row in database.read(_NAMES, archive=archive)}


def set_name(lease: Lease, id: int, name: str | None) -> None:
    lease.write(_NAME, id=id, name=name)


def _occurrences(symbol: Symbol, places: Places) -> list[tuple[int, dict[str, Any]]]:
    """Copies of a document share its pages, so only the first copy's hits are stored."""
    return [
        (
            hit.page_id,
            {"box": list(hit.box), "tag": hit.tag, **{name: getattr(hit, name) for name in _MEASURES}},
        )
        for hit in symbol.occurrences
        if (hit.document, hit.page) == places[hit.page_id][0]
    ]


def _hits(query: str, shown: list[tuple[Place, int, dict[str, Any]]]) -> tuple[Hit, ...]:
    shown.sort(key=lambda row: (-row[2]["score"], row[0], row[2]["box"]))
    hits = []
    for rank, ((document, number), id, link) in enumerate(shown, 1):
        measures = {name: link[name] for name in _MEASURES}
        hits.append(
            Hit(
                query,
                rank,
                document,
                number,
                tuple(link["box"]),
                accepted=True,
                tag=link.get("tag"),
                page_id=id,
                **measures,
            )
        )
    return tuple(hits)


def _rules(rules: Sequence[Rule], places: Places) -> Iterator[dict[str, Any]]:
    page_ids = {place: id for id, copies in places.items() for place in copies}
    for id, rule in enumerate(rules, 1):
        figures = {"support": rule.support, "confidence": rule.confidence}
        properties = {"id": id, "terms": json.dumps(rule.implication, default=vars), **figures}
        yield {"properties": properties, "broken": sorted({page_ids[place] for place in rule.broken_on})}


def _links(symbols: Sequence[Symbol], rules: Sequence[Rule]) -> list[dict[str, Any]]:
    implications = [rule.implication for rule in rules]
    terms: list[Term] = [*(symbol.id for symbol in symbols), *implications]
    row = {term: number for number, term in enumerate(terms)}
    return [
        {"rule": row[each], "given": [row[term] for term in each.antecedent], "then": row[each.consequent]}
        for each in implications
    ]


def _implication(stored: dict[str, Any]) -> Implication:
    terms = (*stored["antecedent"], stored["consequent"])
    *given, then = (term if isinstance(term, int) else _implication(term) for term in terms)
    return Implication(tuple(given), then)
