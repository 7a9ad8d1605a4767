"""Statements that users write, and their answers as plain Python values."""

import json
import logging
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import neo4j
from neo4j import graph, spatial, time

from inkgraph.cypher.connection import Database

DEFAULT_TIMEOUT = 60.0

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Node:
    id: str  # what `elementId` gives in Cypher
    labels: list[str]
    properties: dict[str, Any]

    def __str__(self) -> str:
        return f"({_pattern(self.labels, self.properties)})"


@dataclass(frozen=True)
class Relationship:
    id: str
    type: str
    start: str  # the ids of its nodes
    end: str
    properties: dict[str, Any]

    def __str__(self) -> str:
        return f"[{_pattern([self.type], self.properties)}]"


@dataclass(frozen=True)
class Path:
    nodes: list[Node]
    relationships: list[Relationship]

    def __str__(self) -> str:
        steps = (
            f"-{step}->{node}" if step.end == node.id else f"<-{step}-{node}"
            for step, node in zip(self.relationships, self.nodes[1:], strict=True)
        )
        return f"{self.nodes[0]}{''.join(steps)}"


class Rows(list[dict[str, Any]]):
    """A list of rows that knows its columns even when it is empty."""

    def __init__(self, columns: Iterable[str], rows: Iterable[dict[str, Any]]) -> None:
        super().__init__(rows)
        self.columns = list(columns)


def run(
    database: Database,
    statement: str,
    parameters: Mapping[str, Any] | None = None,
    write: bool = False,
    timeout: float | None = DEFAULT_TIMEOUT,
) -> Rows:
    """Run one statement, which the server stops after `timeout` seconds. Zero means never."""
    values = dict(parameters or {})
    with database.session(notifications_min_severity="WARNING") as session:
        if write:
            # Not managed: a user's write may not be safe to repeat, and may use CALL ... IN TRANSACTIONS.
            return _rows(session.run(neo4j.Query(statement, timeout=timeout), values))
        work = neo4j.unit_of_work(timeout=timeout)(lambda tx: _rows(tx.run(statement, values)))
        return session.execute_read(work)


def literal(value: Any) -> str:
    """A value much as Cypher writes it, with byte arrays reduced to their size."""
    match value:
        case Node() | Relationship() | Path():
            return str(value)
        case bytes():
            return f"<{len(value)} bytes>"
        case list():
            return f"[{', '.join(map(literal, value))}]"
        case dict():
            return "{" + ", ".join(f"{key}: {literal(item)}" for key, item in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False, default=str)


def _pattern(labels: list[str], properties: dict[str, Any]) -> str:
    names = "".join(f":{label}" for label in labels)
    return f"{names} {literal(properties)}".lstrip() if properties else names


def _rows(result: neo4j.Result) -> Rows:
    rows = Rows(result.keys(), (_plain(dict(record.items())) for record in result))
    _report(result.consume())
    return rows


def _report(summary: neo4j.ResultSummary) -> None:
    """Log what the rows do not show: a misspelt label, the plan that was asked for, the changes made."""
    for status in summary.gql_status_objects:
        if status.is_notification:
            log.warning("Neo4j: %s", status.status_description)
    if plan := summary.profile or summary.plan:
        log.info("%s", plan["args"]["string-representation"])
    changes = {name: count for name, count in vars(summary.counters).items() if not name.startswith("_")}
    if changes:
        log.info("%s", ", ".join(f"{name.replace('_', ' ')}: {count}" for name, count in changes.items()))


def _plain(value: Any) -> Any:
    match value:
        case graph.Node():
            return Node(value.element_id, sorted(value.labels), _plain(dict(sorted(value.items()))))
        case graph.Relationship():
            start, end = (node.element_id for node in value.nodes if node is not None)
            return Relationship(value.element_id, value.type, start, end, _plain(dict(sorted(value.items()))))
        case graph.Path():
            return Path(_plain(value.nodes), _plain(value.relationships))
        case spatial.Point():
            return {"srid": value.srid, "coordinates": list(value)}
        case time.Date() | time.Time() | time.DateTime() | time.Duration():
            return value.iso_format()
        case dict():
            return {key: _plain(item) for key, item in value.items()}
        case list() | tuple():
            return [_plain(item) for item in value]
    return value
