"""The managed server: a private Neo4j that starts on demand and outlives the command that started it."""

import json
import logging
import os
import secrets
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import psutil
from platformdirs import user_data_path

from inkgraph.errors import DatabaseError

USERNAME = DATABASE = "neo4j"
START_TIMEOUT = 600  # seconds; a start after a crash replays the transaction log first
STOP_TIMEOUT = 120
PORT_TIMEOUT = 10  # a killed server holds its port until its memory is freed
POLL_INTERVAL = 0.05

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Instance:
    """One run of the server."""

    pid: int
    port: int
    ready: bool

    @property
    def uri(self) -> str:
        return f"bolt://127.0.0.1:{self.port}"


class Server:
    """The server that keeps its data in `home`, by default INKGRAPH_HOME or the user's data folder."""

    def __init__(self, home: Path | None = None) -> None:
        home = home or Path(os.environ.get("INKGRAPH_HOME") or user_data_path("inkgraph"))
        self.folder = home.expanduser().resolve() / "neo4j"
        self.password_file = self.folder / "password"
        self.log_file = self.folder / "console.log"
        self._instance_file = self.folder / "instance.json"

    @property
    def auth(self) -> tuple[str, str]:
        return USERNAME, self.password_file.read_text("utf-8")

    def make_folder(self) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    def running(self) -> Instance | None:
        """The instance that is running or starting now, if any."""
        instance = self._last_instance()
        return instance if instance and self._process(instance) else None

    def start(self) -> Instance:
        """Return the running instance, after starting one if need be."""
        instance = self.running()
        if instance and instance.ready:
            return instance
        with self._exclusive():
            return self._start()

    def stop(self) -> bool:
        """Shut down cleanly, and say whether there was anything to stop."""
        with self._exclusive():
            return self._stop()

    @contextmanager
    def offline(self) -> Iterator[None]:
        """Keep the server stopped and other commands waiting, then restart it if it was running."""
        with self._exclusive():
            was_running = self._stop()
            try:
                yield
            finally:
                if was_running:
                    self._start()

    @contextmanager
    def _exclusive(self) -> Iterator[None]:
        from filelock import FileLock

        self.make_folder()
        with FileLock(self.folder / "instance.lock"):
            yield

    def _start(self) -> Instance:
        instance = self.running() or self._launch()
        if not instance.ready:
            self._await(instance)
            instance = self._record(replace(instance, ready=True))
            log.info("Neo4j is running at %s, and stays so until `inkgraph db stop`.", instance.uri)
        return instance

    def _stop(self) -> bool:
        instance = self._last_instance()
        if not instance or not (process := self._process(instance)):
            return False
        self._record(replace(instance, ready=False))
        process.terminate()
        deadline = time.monotonic() + STOP_TIMEOUT
        while not _has_ended(instance.pid):
            if time.monotonic() > deadline:
                raise DatabaseError(f"Neo4j (process {instance.pid}) does not stop. See {self.log_file}.")
            time.sleep(POLL_INTERVAL)
        return True

    def _launch(self) -> Instance:
        from inkgraph.cypher import java

        log.info("Starting Neo4j in %s", self.folder)
        last = self._last_instance()
        port = _free_port(preferred=last.port if last else 0)
        java.configure(self.folder, port)
        if not self.password_file.exists():
            _write_private(self.password_file, secrets.token_hex(24))
        if not (self.folder / "data" / "databases" / "system").exists():  # where Neo4j keeps its users
            # Passed as a file, the password stays out of the process list.
            java.admin(self.folder, "dbms", "set-initial-password", f"@{self.password_file.name}")
        return self._record(Instance(java.launch_server(self.folder, self.log_file), port, ready=False))

    def _await(self, instance: Instance) -> None:
        from inkgraph.cypher.java import database_failure, last_words

        deadline = time.monotonic() + START_TIMEOUT
        while b" Started." not in self.log_file.read_bytes():
            if _has_ended(instance.pid) or time.monotonic() > deadline:
                cause = last_words(self.log_file.read_bytes())
                raise DatabaseError(f"Neo4j did not start. The end of {self.log_file}:\n{cause}")
            time.sleep(POLL_INTERVAL)
        if failure := database_failure(self.folder):
            self._stop()  # or it would never try again
            raise DatabaseError(
                f"Neo4j cannot open its data in {self.folder}: {failure}\n"
                "If the disk is full, make room. Otherwise see logs/debug.log there, or restore a backup "
                "with `inkgraph db load FILE --replace`."
            )

    def _process(self, instance: Instance) -> psutil.Process | None:
        """The instance's process, unless it has ended or its id now belongs to another program."""
        with suppress(psutil.Error):
            process = psutil.Process(instance.pid)
            if f"--home-dir={self.folder}" in process.cmdline():
                return process
        return None

    def _last_instance(self) -> Instance | None:
        try:
            return Instance(**json.loads(self._instance_file.read_bytes()))
        except (FileNotFoundError, json.JSONDecodeError):
            return None

    def _record(self, instance: Instance) -> Instance:
        _write_private(self._instance_file, json.dumps(asdict(instance)))
        return instance


def _write_private(file: Path, text: str) -> None:
    """Replace a file in one step, with one that only this user can read."""
    draft = file.with_suffix(".new")
    draft.touch(mode=0o600)
    draft.write_text(text, "utf-8")
    draft.replace(file)


def _has_ended(pid: int) -> bool:
    try:
        process = psutil.Process(pid)
        return process.status() == psutil.STATUS_ZOMBIE and process.num_threads() <= 1
    except psutil.NoSuchProcess:
        return True


def _free_port(preferred: int) -> int:
    """The port of the last run if it can be had, so that open and saved connections keep working."""
    deadline = time.monotonic() + PORT_TIMEOUT
    while time.monotonic() < deadline:
        with suppress(OSError):
            return _probe(preferred)
        time.sleep(POLL_INTERVAL)
    return _probe(0)


def _probe(port: int) -> int:
    with socket.create_server(("127.0.0.1", port)) as probe:
        return probe.getsockname()[1]
