"""The command line. Commands import the library when they run, so that `--help` is instant."""

import io
import logging
import sys

import typer

from inkgraph.commands import (
    cypher,
    db,
    demo,
    discover,
    documents,
    evaluate,
    ingest,
    query,
    serve,
    similar,
    words,
)
from inkgraph.commands.options import FAILED
from inkgraph.commands.output import note
from inkgraph.errors import InkgraphError

app = typer.Typer(
    help="Search archives of line drawings by example.\n\nExample: inkgraph query valve.png -k 20",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

# One line for each command, as in: app.command()(module.function)
app.command()(ingest.ingest)
app.command()(demo.demo)
app.command()(query.query)
app.command()(query.count)
app.command()(words.words)
app.command()(words.word_graphs)
app.command()(query.takeoff)
app.command()(similar.similar)
app.command()(similar.groups)
app.command()(similar.assign)
app.command()(similar.duplicates)
app.command()(similar.diff)
app.command("list")(documents.list_documents)
app.command()(documents.remove)
app.command()(ingest.check)
app.command()(documents.export)
app.command()(discover.discover)
app.command()(evaluate.evaluate)
app.command()(evaluate.recognize)
app.command()(cypher.cypher)
app.command()(serve.serve)
app.add_typer(db.app, name="db")


class _Notes(logging.Handler):
    """Shows the user what the library logs."""

    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


def main(arguments: list[str] | None = None) -> None:
    """Run one command and exit: 0 done, 1 failed, 2 wrong usage, 3 done but some files failed."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
    library = logging.getLogger("inkgraph")
    library.handlers = [_Notes()]
    library.setLevel(logging.INFO)
    try:
        app(arguments, prog_name="inkgraph")
    except (InkgraphError, OSError) as error:
        note(f"Error: {error}")
        sys.exit(FAILED)
