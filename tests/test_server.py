"""The managed server's life, on a server apart from the one that the other tests share."""

import json
import os
import random
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from inkgraph.cypher import adhoc, java
from inkgraph.cypher.connection import Database
from inkgraph.cypher.server import Server
from inkgraph.errors import DatabaseError


@pytest.fixture(scope="module")
def first_use(tmp_path_factory):
    """Two commands, started at once in an empty home."""
    home = tmp_path_factory.mktemp("server") / "Zoë's plans"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("INKGRAPH_HOME", str(home))
        patch.setenv("LC_ALL", "C")
        patch.delenv("NEO4J_URI", raising=False)
        command = [sys.executable, "-m", "inkgraph", "db", "start"]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        commands = [subprocess.Popen(command, **pipes) for _ in range(2)]
        uris, notes = zip(*(command.communicate() for command in commands), strict=True)
        yield SimpleNamespace(uris=[uri.strip() for uri in uris], notes="".join(notes))
    Server(home).stop()


@pytest.fixture
def server(first_use):
    return Server()


def remember(word):
    with Database.connect() as database:
        database.write("MERGE (m:Memo) SET m.word = $word", word=word)


def recall():
    with Database.connect() as database:
        return database.read("MATCH (m:Memo) RETURN m.word")[0][0]


def test_two_commands_at_once_start_one_server_and_say_so_once(first_use, server):
    assert first_use.uris == [server.running().uri] * 2, first_use.notes
    assert first_use.notes.count("inkgraph db stop") == 1


def test_it_listens_on_loopback_only_and_keeps_its_password_private(server):
    instance = server.start()
    process = psutil.Process(instance.pid)
    addresses = [socket.laddr for socket in process.net_connections() if socket.status == psutil.CONN_LISTEN]
    assert [(ip.removeprefix("::ffff:"), port) for ip, port in addresses] == [("127.0.0.1", instance.port)]
    assert server.auth[1] not in " ".join(process.cmdline())
    if os.name == "posix":
        assert server.password_file.stat().st_mode & 0o077 == 0


def test_status_is_enough_to_connect_another_tool(server, cli):
    status = cli("db", "status", "--format", "json").json()
    auth = status["username"], Path(status["password_file"]).read_text()
    with Database(status["uri"], auth, status["database"]) as database:
        assert database.read("RETURN 1")[0][0] == 1


@pytest.mark.parametrize("source", ["{file}", "file:///memo.csv", "jar:{file}!/a", "{web}", "{named_web}"])
def test_cypher_reads_no_file_and_fetches_no_address(server, website, source):
    (server.folder / "import").mkdir(exist_ok=True)
    for folder in website.folder, server.folder / "import":
        (folder / "memo.csv").write_text("confidential\n")
    web = f"{website.url}/memo.csv"
    file = (website.folder / "memo.csv").as_uri()
    url = source.format(file=file, web=web, named_web=web.replace("127.0.0.1", "localhost"))
    with Database.connect() as database, pytest.raises(DatabaseError, match=r"load from URL|Invalid URL"):
        adhoc.run(database, "LOAD CSV FROM $url AS row RETURN row", {"url": url}, write=True)
    assert website.requests == []


def test_a_killed_server_is_restarted_on_its_port_with_its_data(server):
    remember("before the kill")
    killed = server.running()
    process = psutil.Process(killed.pid)
    process.kill()
    while server.running():
        pass
    assert recall() == "before the kill"
    assert server.running().pid != killed.pid
    assert server.running().port == killed.port


def test_a_dump_restores_the_database_and_no_mistake_loses_it(server, cli, tmp_path):
    folder = tmp_path / "Zoë #1, 100%"
    dump, truncated = folder / "all plans.dump", tmp_path / "truncated.dump"
    remember("dumped")
    assert cli("db", "dump", dump).status == 0
    remember("later")
    truncated.write_bytes(dump.read_bytes()[: dump.stat().st_size // 2])

    assert "exists already" in cli("db", "dump", dump).stderr
    assert "--replace" in cli("db", "load", dump).stderr
    assert "truncated.dump: it cannot be loaded" in cli("db", "load", truncated, "--replace").stderr
    assert recall() == "later"

    assert cli("db", "load", dump, "--replace").status == 0
    assert recall() == "dumped"
    assert (server.folder / "replaced" / "databases" / "neo4j").is_dir()


def test_a_dump_that_does_not_fit_on_the_disk_fails_and_leaves_no_file(server, cli, tmp_path, monkeypatch):
    resource = pytest.importorskip("resource")
    admin, usual = java.admin, resource.getrlimit(resource.RLIMIT_FSIZE)

    def starved(*arguments, **options):
        resource.setrlimit(resource.RLIMIT_FSIZE, (2**21, usual[1]))
        try:
            admin(*arguments, **options)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, usual)

    remember(random.Random(0).randbytes(2**22))
    monkeypatch.setattr(java, "admin", starved)
    run = cli("db", "dump", tmp_path / "all.dump")
    assert run.status == 1 and "File too large" in run.stderr, run.stderr
    assert list(tmp_path.iterdir()) == []
    assert server.running().ready


def test_stop_ends_the_process(server, cli):
    process = psutil.Process(server.start().pid)
    assert "has stopped" in cli("db", "stop").stderr
    assert not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    assert cli("db", "status", "--format", "json").json()["running"] is False
    assert "was not running" in cli("db", "stop").stderr


def test_data_that_cannot_be_opened_is_reported_at_the_start(server):
    server.stop()
    (server.folder / "data" / "databases" / "neo4j" / "neostore").write_bytes(b"x" * 8192)
    with pytest.raises(DatabaseError, match=r"(?s)cannot open its data.*inkgraph db load"):
        server.start()
    assert server.running() is None


def test_a_process_that_inherited_the_id_is_left_alone(tmp_path):
    server = Server(tmp_path)
    server.make_folder()
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as other:
        (server.folder / "instance.json").write_text(json.dumps({"pid": other.pid, "port": 0, "ready": True}))
        assert server.running() is None
        assert not server.stop()
        other.communicate(b"\n")
    assert other.returncode == 0
