"""The command line. Commands import the library when they run, so that `--help` is instant."""

import io
import logging
import os
import sys
from typing import Annotated

import typer

from inkgraph.commands import (
    cypher,
    db,
    demo,
    discover,
    documents,
    evaluate,
    groups,
    ingest,
    query,
    revisions,
    serve,
    similar,
    words,
)
from inkgraph.commands.options import FAILED, WRONG_USAGE
from inkgraph.commands.output import note
from inkgraph.commands.startup import Command, CompiledCommand, insist_on_utf8
from inkgraph.errors import InkgraphError, UsageError

app = typer.Typer(
    help="Search archives of line drawings by example.\n\nExample: inkgraph query valve.png -k 20",
    no_args_is_help=True,
    context_settings={"help_option_names": ["-h", "--help"]},
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

compiled = app.command(cls=CompiledCommand)
compiled(demo.demo)
compiled(ingest.ingest)
compiled(query.query)
compiled(query.count)
compiled(serve.serve)
compiled(query.takeoff)
compiled(discover.discover)
compiled(words.words)
compiled(words.word_graphs)
compiled(similar.similar)
compiled(groups.groups)
compiled(groups.assign)
compiled(revisions.duplicates)
compiled(revisions.diff)
compiled(evaluate.evaluate)
compiled(evaluate.recognize)
compiled(ingest.check)
app.command("list", cls=Command)(documents.list_documents)
app.command(cls=Command)(documents.remove)
app.command(cls=Command)(documents.export)
app.command(cls=Command)(cypher.cypher)
app.add_typer(db.app, name="db")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"inkgraph {version('inkgraph')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


class _Notes(logging.Handler):
    """Shows the user what the library logs."""

    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


def main(arguments: list[str] | None = None) -> None:
    """Run one command and exit: 0 done, 1 failed, 2 wrong usage, 3 done but some files failed."""
    if arguments is None:
        insist_on_utf8()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
    library = logging.getLogger("inkgraph")
    library.handlers = [_Notes()]
    library.setLevel(logging.INFO)
    try:
        app(arguments, prog_name="inkgraph")
    except Exception as error:
        if not isinstance(error, InkgraphError | OSError) and os.environ.get("INKGRAPH_TRACEBACK"):
            raise
        note(f"Error: {_explained(error)}")
        sys.exit(WRONG_USAGE if isinstance(error, UsageError) else FAILED)


def _explained(error: Exception) -> str:
    match error:
        case OSError(filename=str(file), strerror=str(cause)):
            return f"{file}: {cause}"
        case InkgraphError() | OSError():
            return str(error)
        case MemoryError():
            return "There is not enough memory."
    return (
        f"{type(error).__name__}: {error}\n"
        "This is a fault in inkgraph. Set INKGRAPH_TRACEBACK=1 to see where, and please report it."
    )
