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

# Those who wait only read. If they locked the node they would deadlock with the holder's DELETE.
# A node that is deleted while it is read loses its properties one by one.
_HOLDER = """
MATCH (lease:InkgraphLease {archive: $archive})
WITH [lease.host, lease.pid, lease.token, lease.expires, timestamp()] AS facts
WHERE all(fact IN facts WHERE fact IS NOT NULL)
RETURN facts
"""
_TAKE = """
MERGE (lease:InkgraphLease {archive: $archive})
ON CREATE SET lease += {token: $token, host: $host, pid: $pid, expires: timestamp() + $term * 1000}
RETURN lease.token
"""
# Writing a property locks the node, so what is read after that is the last word.
_BREAK = """
MATCH (lease:InkgraphLease {archive: $archive})
SET lease.expires = lease.expires
WITH lease WHERE lease.token = $token AND lease.expires = $expires
DELETE lease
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
        if holder := self._take():
            log.info("Waiting for %s, which is changing the archive %r.", holder, self.archive)
            while self._take():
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

    def _take(self) -> str | None:
        """Take the lease, or say who has it."""
        database, here = self.database, socket.gethostname()
        for ((host, pid, token, expires, now),) in database.read(_HOLDER, archive=self.archive):
            if expires > now and (host != here or _alive(pid)):
                return f"process {pid} on {host}"
            database.write(_BREAK, archive=self.archive, token=token, expires=expires)
        own = {"token": self._token, "host": here, "pid": os.getpid(), "term": TERM}
        return (
            None
            if database.write(_TAKE, archive=self.archive, **own)[0][0] == self._token
            else "another writer"
        )

    def _keep(self) -> None:
        while not self._released.wait(TERM / 6):
            with suppress(DatabaseError):  # the writer's own next transaction will report it
                self.writing(lambda tx: None)


def _alive(pid: int) -> bool:
    try:
        return bool(psutil.Process(pid).status() != psutil.STATUS_ZOMBIE)
    except psutil.NoSuchProcess:
        return False
