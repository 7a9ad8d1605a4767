"""`inkgraph db`: look after the managed server."""

import typer

from inkgraph.commands.output import note

app = typer.Typer(
    help="Look after the managed Neo4j server.\n\nExample: inkgraph db status", no_args_is_help=True
)


@app.command()
def start() -> None:
    """Start the managed server. Other commands do so when they need it.

    Example: inkgraph db start
    """
    from inkgraph.cypher.server import Server

    print(Server().start().uri)


@app.command()
def stop() -> None:
    """Stop the managed server.

    Example: inkgraph db stop
    """
    from inkgraph.cypher.server import Server

    note("Neo4j has stopped." if Server().stop() else "Neo4j was not running.")
