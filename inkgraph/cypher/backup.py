"""Dump the managed server's database to one file, and load it again."""

import os
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from inkgraph.cypher import java
from inkgraph.cypher.connection import Database
from inkgraph.cypher.server import DATABASE, Server
from inkgraph.errors import DatabaseError, InputError


def dump(server: Server, file: Path) -> None:
    """Write every archive to `file`, which appears only when it is whole. The server pauses meanwhile."""
    if file.exists():
        raise InputError(file, "it exists already, and a dump overwrites nothing")
    with TemporaryDirectory(prefix="dumping-", dir=file.parent.resolve()) as staging:
        server.start()  # which recovers from a crash, as the admin tool cannot
        with server.offline():
            # With --to-stdout the tool would not notice a full disk, and call half a dump a success.
            java.admin(server.folder, "database", "dump", f"--to-path={staging}", DATABASE)
        draft = Path(staging, f"{DATABASE}.dump")
        with draft.open("rb+") as written:
            os.fsync(written)
        draft.replace(file)


def load(server: Server, file: Path, *, replace: bool = False) -> Path | None:
    """Make the dump in `file` the server's database. Returns the folder that keeps the replaced one.

    The dump is unpacked beside the database, so a damaged one changes nothing.
    """
    data, replaced = server.folder / "data", server.folder / "replaced"
    if not replace and data.exists() and _holds_data(server):
        raise DatabaseError(
            "The database is not empty. Pass --replace to swap all its archives for the dump."
        )
    server.make_folder()
    with TemporaryDirectory(prefix="loading-", dir=server.folder) as staging:
        _unpack(file, Path(staging))
        with server.offline():
            if had_data := data.exists():
                shutil.rmtree(replaced, ignore_errors=True)
                data.rename(replaced)
            Path(staging, "data").rename(data)
    return replaced if had_data else None


def _holds_data(server: Server) -> bool:
    with Database(server.start().uri, server.auth, DATABASE) as database:
        return bool(database.read("MATCH (n) RETURN 1 LIMIT 1"))


def _unpack(file: Path, home: Path) -> None:
    java.configure(home)
    with file.open("rb") as source:
        try:
            java.admin(home, "database", "load", "--from-stdin", DATABASE, stdin=source)
        except DatabaseError as error:
            raise InputError(file, f"it cannot be loaded, and the database is unchanged. {error}") from error
