"""The right to change an archive, which one writer at a time holds, whatever machine it runs on.

An open transaction would be a simpler lock, but while one is open Neo4j reuses no freed space.
"""

import logging
import os
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Self, TypeVar
from uuid import uuid4

import psutil
from neo4j import ManagedTransaction, Record

from inkgraph.cypher.connection import Database
from inkgraph.errors import DatabaseError

TERM = 30
"""Seconds of silence after which a writer on another machine is taken for dead."""

POLL = 0.25

# Writing a property locks the node, so what is read after that is the last word.
_INSPECT = """
MERGE (lease:InkgraphLease {archive: $archive})
SET lease.expires = coalesce(lease.expires, 0)
RETURN lease.host, lease.pid, lease.expires > timestamp()
"""
_TAKE = """
MATCH (lease:InkgraphLease {archive: $archive})
SET lease += {token: $token, host: $host, pid: $pid, expires: timestamp() + $term * 1000}
RETURN lease.token
"""
_EXTEND = """
MATCH (lease:InkgraphLease {archive: $archive})
SET lease.expires = timestamp() + $term * 1000
RETURN lease.token
"""
_DELETE = "MATCH (lease:InkgraphLease {archive: $archive}) DELETE lease"

Result = TypeVar("Result")
log = logging.getLogger(__name__)


class Lease:
    """Entering waits for the lease. A writer that has lost it, say while asleep, can publish nothing."""

    def __init__(self, database: Database, archive: str) -> None:
        self.database = database
        self.archive = archive
        self._token = uuid4().hex
        self._released = threading.Event()

    def __enter__(self) -> Self:
        if holder := self.database.writing(self._take):
            log.info("Waiting for %s, which is changing the archive %r.", holder, self.archive)
            while self.database.writing(self._take):
                time.sleep(POLL)
        threading.Thread(target=self._keep, daemon=True).start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._released.set()
        with suppress(DatabaseError):  # then it runs out by itself
            self.write(_DELETE)

    def writing(self, work: Callable[[ManagedTransaction], Result]) -> Result:
        """Call `work` in a transaction that keeps the lease from changing hands."""

        def fenced(tx: ManagedTransaction) -> Result:
            if tx.run(_EXTEND, archive=self.archive, term=TERM).value() != [self._token]:
                raise DatabaseError(f"Another writer took over the archive {self.archive!r}. Run this again.")
            return work(tx)

        return self.database.writing(fenced)

    def write(self, statement: str, /, **parameters: Any) -> list[Record]:
        """Run one statement in such a transaction, with `$archive` bound."""
        return self.writing(lambda tx: list(tx.run(statement, parameters, archive=self.archive)))

    def _take(self, tx: ManagedTransaction) -> str | None:
        """Take the lease, or say who has it."""
        here = socket.gethostname()
        host, pid, running = tx.run(_INSPECT, archive=self.archive).single(strict=True)
        if running and (host != here or _alive(pid)):
            return f"process {pid} on {host}"
        taken = tx.run(_TAKE, archive=self.archive, token=self._token, host=here, pid=os.getpid(), term=TERM)
        # The last holder may have deleted the node while this transaction waited for its lock.
        return None if taken.value() == [self._token] else "the last writer"

    def _keep(self) -> None:
        while not self._released.wait(TERM / 6):
            with suppress(DatabaseError):  # the writer's own next transaction will report it
                self.writing(lambda tx: None)


def _alive(pid: int) -> bool:
    try:
        return bool(psutil.Process(pid).status() != psutil.STATUS_ZOMBIE)
    except psutil.NoSuchProcess:
        return False
