"""`inkgraph words` and `word-graphs`: the commands for handwriting."""

from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from inkgraph.commands import asking
from inkgraph.commands.batch import ask_usable, exit_if_any_failed
from inkgraph.commands.hits import print_results, write_images
from inkgraph.commands.options import ArchiveOption, Format, FormatOption
from inkgraph.commands.output import note, plural
from inkgraph.commands.progress import progress


class WordGraphKind(StrEnum):
    KEYPOINT = "keypoint"
    GRID_NEIGHBOURS = "grid_neighbours"
    GRID_TREE = "grid_tree"
    GRID_DELAUNAY = "grid_delaunay"
    PROJECTION = "projection"
    SPLIT = "split"


def words(
    examples: Annotated[
        list[Path] | None,
        typer.Argument(metavar="EXAMPLE", readable=False, help="Pictures of words, or folders of them."),
    ] = None,
    box: asking.BoxOption = None,
    k: asking.KOption = None,
    every: asking.AllOption = False,
    document: asking.DocumentOption = None,
    page: asking.PageOption = None,
    images: asking.ImagesOption = None,
    archive: ArchiveOption = "default",
    format: FormatOption = Format.TABLE,
) -> None:
    """Find a handwritten word. Each file is a query of its own, and a folder holds examples of one word.

    Example: inkgraph words regiment.png -k 50 --images hits/
    """
    from inkgraph.archive import Archive

    k = asking.wanted(k, every)
    queries = asking.queries_of(examples, box)
    limits = asking.limits_of(document, page)
    with Archive(archive) as opened:
        asking.require_pages(opened, limits)
        search = partial(opened.words, k=k, documents=limits.documents, pages=limits.pages)
        with progress("Searching"):
            results, usable = ask_usable(queries, search)
        print_results(results, format)
        write_images(opened, images, results.hits, usable)
    exit_if_any_failed(queries, usable)


def word_graphs(
    document: Annotated[str, typer.Argument(metavar="DOCUMENT", help="Its path, or the end of it.")],
    folder: Annotated[Path, typer.Argument(metavar="DIR", file_okay=False, help="Where to write.")],
    page: Annotated[int, typer.Option(min=1, metavar="N", help="The page, counted from 1.")] = 1,
    graph: Annotated[WordGraphKind, typer.Option(help="Which of the six.")] = WordGraphKind.KEYPOINT,
    scaled: Annotated[bool, typer.Option("--scaled", help="Divide x and y by their deviations.")] = False,
    archive: ArchiveOption = "default",
) -> None:
    """Write a graph of each word on a page as a GXL file. The graphs are centred.

    Example: inkgraph word-graphs 270.jpg graphs/ --graph projection --scaled
    """
    from inkgraph.archive import Archive
    from inkgraph.exports.graph_files import write_gxl

    with Archive(archive) as opened:
        stem = Path(opened.documents(document)[0].path).stem
        graphs = opened.word_graphs(document, page, graph.value, scaled=scaled)
    folder.mkdir(parents=True, exist_ok=True)
    for number, found in enumerate(graphs, 1):
        with (folder / f"{stem}-p{page}-{graph}-{number:04}.gxl").open("wb") as file:
            write_gxl(found, file)
    note(f"Wrote {plural(len(graphs), 'graph')} to {folder}")
