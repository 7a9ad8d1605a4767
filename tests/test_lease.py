from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from inkgraph.cypher.lease import Lease
from inkgraph.cypher.schema import constrain
from inkgraph.errors import DatabaseError


def test_writers_take_turns_and_never_overlap(database, monkeypatch):
    monkeypatch.setattr("inkgraph.cypher.lease.POLL", 0)
    constrain(database)
    inside = []

    def take_turns(writer):
        for _ in range(8):
            with Lease(database, "contested") as lease:
                inside.append(writer)
                lease.write("RETURN 1")
                assert inside == [writer]
                inside.clear()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(take_turns, range(4)))


def failing(database, stack, statement):
    """Work that fails once, and whose connection someone else takes before it is rolled back."""
    statements = iter([statement, "RETURN 'again'"])

    def work(tx):
        try:
            return tx.run(next(statements)).single()[0]
        except Exception:
            for _ in range(8):
                stack.enter_context(stack.enter_context(database.session()).begin_transaction())
            raise

    return work


def test_an_error_keeps_its_cause_when_threads_share_the_driver(database):
    with ExitStack() as stack, pytest.raises(DatabaseError, match="by zero"):
        database.writing(failing(database, stack, "UNWIND [0] AS n RETURN 1 / n"))


def test_a_passing_error_is_retried_when_threads_share_the_driver(database, monkeypatch):
    monkeypatch.setattr("neo4j.exceptions.ClientError.is_retryable", lambda self: True)
    with ExitStack() as stack:
        assert database.writing(failing(database, stack, "UNWIND [0] AS n RETURN 1 / n")) == "again"
