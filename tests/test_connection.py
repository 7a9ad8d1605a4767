import os
import socket
from concurrent.futures import ThreadPoolExecutor
from uuid import uuid4

import pytest

from inkgraph.cypher import connection
from inkgraph.cypher.connection import Database
from inkgraph.cypher.server import Server
from inkgraph.errors import DatabaseError

CREATE = "CREATE (:Memo {id: $id})"
COUNT = "MATCH (m:Memo {id: $id}) RETURN count(m)"


@pytest.fixture
def memo(database):
    id = uuid4().hex
    yield id
    database.write("MATCH (m:Memo {id: $id}) DELETE m", id=id)


@pytest.fixture
def external(database, monkeypatch):
    """The tests' server, named through the environment as a user's cluster would be."""
    monkeypatch.setenv("NEO4J_PASSWORD", os.environ.get("NEO4J_PASSWORD") or Server().auth[1])
    monkeypatch.setenv("NEO4J_URI", database.uri.replace("bolt://", "neo4j://"))


def test_reads_see_earlier_writes_through_routing_from_any_thread(external, memo):
    def write_then_read(_):
        routed.writing(lambda tx: tx.run(CREATE, id=memo).consume())
        return routed.read(COUNT, id=memo)[0][0]

    with Database.connect() as routed, ThreadPoolExecutor(4) as pool:
        assert routed.uri.startswith("neo4j://")
        counts = list(pool.map(write_then_read, range(12)))
        assert min(counts) >= 1
        assert routed.read(COUNT, id=memo)[0][0] == max(counts) == 12


def test_work_that_raises_is_undone(database, memo):
    def fail(tx):
        tx.run(CREATE, id=memo).consume()
        raise KeyError

    with pytest.raises(KeyError):
        database.writing(fail)
    assert database.read(COUNT, id=memo)[0][0] == 0


def test_a_parameter_may_have_any_name(database):
    assert database.read("RETURN $statement + $database_", statement=1, database_=2)[0][0] == 3


def test_an_external_server_starts_no_managed_one_and_is_not_dumped(external, cli, monkeypatch, tmp_path):
    monkeypatch.setenv("INKGRAPH_HOME", str(tmp_path))
    assert cli("db", "status", "--format", "json").json()["managed"] is False
    assert "NEO4J_URI" in cli("db", "dump", tmp_path / "all.dump").stderr
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("variable", "value", "message"),
    [
        ("NEO4J_PASSWORD", "not the password", "Check NEO4J_USERNAME and NEO4J_PASSWORD"),
        ("NEO4J_URI", "plans", "scheme"),
        ("NEO4J_URI", "bolt://127.0.0.1:port", "port"),
        ("NEO4J_DATABASE", "missing", "missing"),
    ],
)
def test_a_wrong_setting_is_explained(external, monkeypatch, variable, value, message):
    monkeypatch.setenv(variable, value)
    with pytest.raises(DatabaseError, match=message), Database.connect() as database:
        database.read("RETURN 1")


def test_a_server_that_is_down_is_explained():
    with socket.socket() as closed, pytest.raises(DatabaseError, match="Cannot reach Neo4j"):
        closed.bind(("127.0.0.1", 0))
        Database(f"bolt://127.0.0.1:{closed.getsockname()[1]}", None)


def test_an_old_server_is_refused(database, monkeypatch):
    monkeypatch.setattr(connection, "OLDEST_VERSION", (9999, 1))
    with pytest.raises(DatabaseError, match=r"needs Neo4j 9999\.1"):
        Database.connect()
