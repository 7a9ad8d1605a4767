"""Statements that users write."""

import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any
from uuid import uuid4

import neo4j
from neo4j import graph, spatial, time
from neo4j.exceptions import ClientError

from inkgraph.cypher.connection import Database
from inkgraph.errors import ReadOnlyError, TimedOutError
from inkgraph.types.rows import Node, Path, Relationship, Rows

DEFAULT_TIMEOUT = 60.0

_TERMINATE = """
SHOW TRANSACTIONS YIELD transactionId AS id, metaData WHERE metaData.inkgraph = $tag
TERMINATE TRANSACTIONS id YIELD message
RETURN message
"""

log = logging.getLogger(__name__)


def run(
    database: Database,
    statement: str,
    parameters: Mapping[str, Any] | None = None,
    write: bool = False,
    timeout: float | None = DEFAULT_TIMEOUT,
    limit: int | None = None,
) -> Rows:
    """Run one statement, which the server stops after `timeout` seconds. Zero means never.

    No more than `limit` rows are fetched, and a statement that only reads ends there.
    """
    values, tag = dict(parameters or {}), uuid4().hex
    metadata = {"inkgraph": tag}
    batch = limit or -1  # which means all

    def fetch(start: Callable[[], neo4j.Result]) -> Rows:
        try:
            return _rows(start(), limit)
        except KeyboardInterrupt:
            database.read(_TERMINATE, tag=tag)  # or the driver would wait for the statement's end
            with suppress(ClientError):  # that it was terminated, which would hide the interruption
                session.close()
            raise

    with database.session(notifications_min_severity="WARNING", fetch_size=batch) as session, _explained():
        if write:
            # Not managed: a user's write may not be safe to repeat, and may use CALL ... IN TRANSACTIONS.
            return fetch(lambda: session.run(neo4j.Query(statement, metadata, timeout), values))
        work = neo4j.unit_of_work(metadata, timeout)(lambda tx: fetch(lambda: tx.run(statement, values)))
        return session.execute_read(work)


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except ClientError as error:
        match error.code:
            case "Neo.ClientError.Statement.AccessMode":
                raise ReadOnlyError("The statement would change the database, and may only read.") from error
            case "Neo.ClientError.Transaction.TransactionTimedOutClientConfiguration":
                raise TimedOutError("The statement ran out of time and was stopped.") from error
        raise


def _rows(result: neo4j.Result, limit: int | None) -> Rows:
    rows = Rows(result.keys(), (_plain(dict(record.items())) for record in islice(result, limit)))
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
