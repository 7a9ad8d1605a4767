"""`inkgraph db`: look after the managed server."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from inkgraph.commands.options import Format, FormatOption
from inkgraph.commands.output import note, print_json, print_rows
from inkgraph.commands.progress import progress
from inkgraph.errors import DatabaseError, InputError

if TYPE_CHECKING:
    from inkgraph.cypher.server import Server

app = typer.Typer(
    help="Look after the managed Neo4j server.\n\nExample: inkgraph db status", no_args_is_help=True
)


@app.command()
def start() -> None:
    """Start the server and print its address. Other commands start it when they need it.

    Example: inkgraph db start
    """
    print(_managed_server().start().uri)


@app.command()
def stop() -> None:
    """Stop the server. Its data stays.

    Example: inkgraph db stop
    """
    from inkgraph.cypher.server import Server

    note("The managed server has stopped." if Server().stop() else "The managed server was not running.")


@app.command()
def status(format: FormatOption = Format.TABLE) -> None:
    """Tell whether the server runs, and how to connect to it.

    Example: inkgraph db status --format json
    """
    facts = _external_status() if os.environ.get("NEO4J_URI") else _managed_status()
    if format is Format.JSON:
        print_json(facts)
    else:
        print_rows([{"property": name, "value": value} for name, value in facts.items()], format)
    if "password_file" in facts:
        note("Connect any Bolt client to the URI, with the username and the password in that file.")


@app.command()
def dump(file: Annotated[Path, typer.Argument(metavar="FILE", help="The file to write.")]) -> None:
    """Back up every archive into one file. The server pauses meanwhile.

    Example: inkgraph db dump plans.dump
    """
    from inkgraph.cypher import backup

    file.parent.mkdir(parents=True, exist_ok=True)
    with progress("Dumping"):
        backup.dump(_managed_server(), file)
    note(f"Wrote {file}")


@app.command()
def load(
    file: Annotated[Path, typer.Argument(metavar="FILE", readable=False, help="A file from `db dump`.")],
    replace: Annotated[bool, typer.Option("--replace", help="Replace a database that is in use.")] = False,
) -> None:
    """Restore every archive from a dump.

    Example: inkgraph db load plans.dump
    """
    from inkgraph.cypher import backup

    if not file.is_file():
        raise InputError(file, "there is no such file")
    with progress("Loading"):
        replaced = backup.load(_managed_server(), file, replace=replace)
    note(f"Loaded {file}")
    if replaced:
        note(f"The earlier database stays in {replaced} until you delete it or load again.")


def _managed_server() -> "Server":
    from inkgraph.cypher.server import Server

    if os.environ.get("NEO4J_URI"):
        raise DatabaseError(
            "This command is for the managed server, but NEO4J_URI selects another. Unset it."
        )
    return Server()


def _managed_status() -> dict[str, Any]:
    from inkgraph.cypher.server import DATABASE, USERNAME

    server = _managed_server()
    instance = server.running()
    if not instance:
        return {"managed": True, "running": False, "folder": server.folder}
    return {
        "managed": True,
        "running": instance.ready,
        "uri": instance.uri,
        "username": USERNAME,
        "password_file": server.password_file,
        "database": DATABASE,
        "pid": instance.pid,
        "folder": server.folder,
    }


def _external_status() -> dict[str, Any]:
    from inkgraph.cypher.connection import Database

    with Database.connect() as database:
        return {"managed": False, "running": True, "uri": database.uri, "version": database.version}
