"""The tests share one real Neo4j: a managed server of their own, or a container with --container."""

import json
import os
from dataclasses import dataclass
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from types import SimpleNamespace
from uuid import uuid4

import pytest

from inkgraph.cli import main
from inkgraph.cypher.connection import Database
from inkgraph.cypher.java import QUICK_COMPILER
from inkgraph.cypher.server import Server

pytest_plugins = ["vectors"]


def pytest_addoption(parser):
    parser.addoption("--container", action="store_true", help="test against Neo4j in Docker")


@pytest.fixture(scope="session", autouse=True)
def environment(tmp_path_factory):
    """Keep the tests away from the developer's own data. INKGRAPH_TEST_HOME keeps a server between runs."""
    kept_home = os.environ.get("INKGRAPH_TEST_HOME")
    with pytest.MonkeyPatch.context() as patch:
        for name in ("URI", "USERNAME", "PASSWORD", "DATABASE"):
            patch.delenv(f"NEO4J_{name}", raising=False)
        patch.setenv("INKGRAPH_HOME", kept_home or str(tmp_path_factory.mktemp("home")))
        patch.setenv("INKGRAPH_TRACEBACK", "1")  # or a crash could pass for a refusal
        # No server lives long enough here for Java's optimising compiler to repay the core that it takes.
        patch.setenv("JAVA_TOOL_OPTIONS", QUICK_COMPILER)
        server = Server()
        yield patch
    if not kept_home:
        server.stop()


@pytest.fixture(scope="session")
def container(environment):
    from testcontainers.community.neo4j import Neo4jContainer

    with Neo4jContainer("neo4j:5.26-community") as neo4j:
        environment.setenv("NEO4J_URI", neo4j.get_connection_url())
        environment.setenv("NEO4J_PASSWORD", neo4j.password)
        yield


@pytest.fixture(scope="session")
def database(request):
    if request.config.getoption("--container"):
        request.getfixturevalue("container")
    with Database.connect() as database:
        yield database


@pytest.fixture
def archive(database):
    """An empty archive with a name of its own."""
    from inkgraph.archive import Archive

    with Archive(f"test-{uuid4().hex}") as archive:
        yield archive


@pytest.fixture
def website(tmp_path):
    """A local web server for the files in `website.folder`. It lists the paths asked for in `requests`."""
    site = SimpleNamespace(folder=tmp_path / "website", requests=[])
    site.folder.mkdir()

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            site.requests.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=site.folder)) as server:
        site.url = f"http://127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield site
        server.shutdown()


@dataclass
class Run:
    status: int
    stdout: str
    stderr: str

    def json(self):
        assert self.status == 0, self.stderr
        return json.loads(self.stdout)


@pytest.fixture
def cli(capsys):
    """Run the command line in this process: `cli("list", "--archive", archive.name)` gives a `Run`."""

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return Run(stopped.value.code, *capsys.readouterr())

    return run
