"""`inkgraph list`, `remove` and `export`: the commands that work on stored documents."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from inkgraph.commands.options import ArchiveOption, Format, FormatOption
from inkgraph.commands.output import note, printing
from inkgraph.commands.places import print_places
from inkgraph.commands.progress import progress

Documents = Annotated[list[str] | None, typer.Argument(metavar="DOCUMENT", help="Files, folders or globs.")]


class GraphKind(StrEnum):
    ATTRIBUTED = "attributed"
    DUAL = "dual"
    HIERARCHY = "hierarchy"


class GraphFormat(StrEnum):
    GRAPHML = "graphml"
    GXL = "gxl"


def list_documents(
    documents: Documents = None, archive: ArchiveOption = "default", format: FormatOption = Format.TABLE
) -> None:
    """List the documents in an archive.

    Example: inkgraph list '*.pdf' --format csv
    """
    from inkgraph.archive import Archive

    with Archive(archive) as opened:
        rows = [
            {"document": found.path, "pages": len(found.page_ids), "sha256": found.digest}
            for found in opened.documents(documents or ())
        ]
    print_places(rows, format, ["document", "pages"] + ([] if format is Format.TABLE else ["sha256"]))
    if not rows:
        note("The archive is empty.")


def remove(
    documents: Documents = None,
    everything: Annotated[bool, typer.Option("--all", help="Delete the whole archive.")] = False,
    archive: ArchiveOption = "default",
    format: FormatOption = Format.TABLE,
) -> None:
    """Forget documents, or a whole archive. No file is touched.

    Example: inkgraph remove plans/superseded/
    """
    if everything == bool(documents):
        raise typer.BadParameter("name the documents, or give --all, but not both")
    from inkgraph.archive import Archive

    with Archive(archive) as opened, progress("Removing"):
        if documents:
            removed = opened.remove(documents)
        else:
            removed = [document.path for document in opened.documents()]
            opened.drop()
    print_places([{"document": path} for path in removed], format, ["document"])
    note(f"Deleted the archive {archive!r}." if everything else f"Files: {len(removed):,} removed.")


def export(
    document: Annotated[str, typer.Argument(metavar="DOCUMENT", help="Its path, or the end of it.")],
    page: Annotated[int, typer.Option(min=1, metavar="N", help="The page, counted from 1.")] = 1,
    graph: Annotated[GraphKind, typer.Option(help="Which of the page's graphs.")] = GraphKind.ATTRIBUTED,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="FILE", dir_okay=False, help="Write here, not to standard output."
        ),
    ] = None,
    format: Annotated[
        GraphFormat | None, typer.Option(help="GraphML by default, or GXL if FILE ends in .gxl.")
    ] = None,
    archive: ArchiveOption = "default",
) -> None:
    """Write one of a page's graphs as GraphML or GXL. For counts and marked-up sheets, see `count --export`.

    Example: inkgraph export plan.pdf --page 2 --graph dual -o plan.graphml
    """
    from inkgraph.archive import Archive
    from inkgraph.exports.graph_files import write_graphml, write_gxl

    with Archive(archive) as opened, progress("Reading the graph"):
        found = opened.graph(document, page, graph)
    if format is None and output and output.suffix.lower() == ".gxl":
        format = GraphFormat.GXL
    write = write_gxl if format is GraphFormat.GXL else write_graphml
    if output is None:
        with printing():
            write(found, sys.stdout.buffer)
        return
    output.parent.mkdir(parents=True, exist_ok=True)
    with output.open("wb") as file:
        write(found, file)
    note(f"Wrote {output}")
