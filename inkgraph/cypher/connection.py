"""The connection to Neo4j, be it the managed server or the one that NEO4J_URI names."""

import logging
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Self, TypeVar

from neo4j import Driver, GraphDatabase, ManagedTransaction, Record, RoutingControl, Session
from neo4j.exceptions import (
    AuthError,
    DriverError,
    Neo4jError,
    ResultFailedError,
    ServiceUnavailable,
    SessionExpired,
)

from inkgraph.errors import DatabaseError

OLDEST_VERSION = (5, 26)
RETRY_TIME = 15  # seconds: enough for a cluster to elect a leader. The managed server has only deadlocks
# After a write that fails with the first words, Neo4j refuses all work with the second.
PANIC = re.compile("Could not append transaction|needs to be restarted")
FULL_DISK = (
    "Neo4j could not write, as happens when the disk is full, and has been stopped."
    " Nothing is lost: make room and run the command again."
)

Result = TypeVar("Result")

# The driver logs each retry, which would otherwise reach the terminal.
logging.getLogger("neo4j").addHandler(logging.NullHandler())


class Database:
    """One database, usable from any thread.

    All work runs in managed transactions, which the driver routes and retries, so it must be safe to repeat.
    They share their bookmarks: a read sees every earlier write, whichever member of a cluster serves it.
    """

    def __init__(
        self,
        uri: str,
        auth: tuple[str, str] | None,
        name: str | None = None,
        on_panic: Callable[[], object] | None = None,
    ) -> None:
        self._on_panic, self._has_panicked = on_panic, False
        self.uri = uri
        self.name = name
        with self._explained():
            self._driver: Driver = GraphDatabase.driver(
                uri,
                auth=auth,
                fetch_size=-1,
                max_transaction_retry_time=RETRY_TIME / 3 if on_panic else RETRY_TIME,
                notifications_min_severity="OFF",
                telemetry_disabled=True,
            )
        try:
            self.version = self._supported_version()
        except DatabaseError:
            self.close()
            raise

    @classmethod
    def connect(cls) -> Self:
        """Connect to NEO4J_URI, or else to the managed server, which is started if need be."""
        if uri := os.environ.get("NEO4J_URI"):
            password = os.environ.get("NEO4J_PASSWORD")
            auth = (os.environ.get("NEO4J_USERNAME") or "neo4j", password) if password else None
            return cls(uri, auth, os.environ.get("NEO4J_DATABASE") or None)

        from inkgraph.cypher.server import DATABASE, Server

        server = Server()
        return cls(server.start().uri, server.auth, DATABASE, on_panic=server.stop)

    def read(self, statement: str, /, **parameters: Any) -> list[Record]:
        """Run one statement that only reads."""
        return self._execute(statement, parameters, RoutingControl.READ)

    def write(self, statement: str, /, **parameters: Any) -> list[Record]:
        """Run one statement in a transaction of its own."""
        return self._execute(statement, parameters, RoutingControl.WRITE)

    def writing(self, work: Callable[[ManagedTransaction], Result]) -> Result:
        """Call `work` in a transaction, which is committed if it returns and undone if it raises."""
        with self.session() as session:
            return _unmasked(lambda: session.execute_write(work))

    @contextmanager
    def session(self, **options: Any) -> Iterator[Session]:
        """A session of the driver that shares this connection's bookmarks and error messages."""
        bookmarks = self._driver.execute_query_bookmark_manager
        with (
            self._explained(),
            self._driver.session(database=self.name, bookmark_manager=bookmarks, **options) as session,
        ):
            yield session

    def close(self) -> None:
        self._driver.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _execute(self, statement: str, parameters: dict[str, Any], routing: RoutingControl) -> list[Record]:
        with self._explained():
            return _unmasked(
                lambda: self._driver.execute_query(
                    statement, parameters, routing_=routing, database_=self.name, result_transformer_=list
                )
            )

    def _supported_version(self) -> str:
        with self._explained():
            try:
                agent = self._driver.get_server_info().agent
            except ValueError as error:  # the driver's word for an address that does not resolve
                raise ServiceUnavailable(error) from error
        version = agent.removeprefix("Neo4j/")
        if tuple(map(int, re.findall(r"\d+", version))) < OLDEST_VERSION:
            oldest = ".".join(map(str, OLDEST_VERSION))
            raise DatabaseError(f"{self.uri} runs {agent}, and inkgraph needs Neo4j {oldest} or later.")
        return version

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except AuthError as error:
            raise DatabaseError(
                f"Neo4j at {self.uri} refused the login. Check NEO4J_USERNAME and NEO4J_PASSWORD."
            ) from error
        except (ServiceUnavailable, SessionExpired) as error:
            if self._has_panicked:  # in another thread
                raise DatabaseError(FULL_DISK) from error
            raise DatabaseError(
                f"Cannot reach Neo4j at {self.uri}: {error}\n"
                "Run the command again, which restarts the managed server, or check NEO4J_URI if you set it."
            ) from error
        except Neo4jError as error:
            if PANIC.search(str(error.message)) and self._on_panic:
                self._has_panicked = True
                self._on_panic()
                raise DatabaseError(FULL_DISK) from error
            raise DatabaseError(f"Neo4j: {error.message}") from error
        except (OverflowError, UnicodeEncodeError) as error:
            raise DatabaseError(f"Neo4j takes only 64-bit integers and valid Unicode: {error}") from error
        except DriverError as error:
            raise DatabaseError(f"Neo4j at {self.uri}: {error}") from error


def _unmasked(transaction: Callable[[], Result]) -> Result:
    """Run a managed transaction, and treat its true error as the driver would.

    The driver frees a failed transaction's connection before it rolls back. If another thread has taken
    the connection by then, the rollback raises `ResultFailedError` in place of the server's error.
    """
    while True:
        try:
            return transaction()
        except ResultFailedError as error:
            cause = error.__cause__
            if not isinstance(cause, Neo4jError | DriverError):
                raise
            if not cause.is_retryable():
                raise cause from None
