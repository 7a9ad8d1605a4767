"""`inkgraph similar`: find whole pages."""

from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from inkgraph.commands.asking import box_of
from inkgraph.commands.batch import each_usable, exit_if_any_failed
from inkgraph.commands.options import ArchiveOption, Format, FormatOption
from inkgraph.commands.output import note
from inkgraph.commands.places import columns_of, print_listing
from inkgraph.commands.progress import progress


class By(StrEnum):
    LAYOUT = "layout"
    CONTENT = "content"


Files = Annotated[
    list[Path], typer.Argument(metavar="FILE", readable=False, help="Files, or documents of the archive.")
]
PageOption = Annotated[int | None, typer.Option(min=1, metavar="N", help="Only this page of each file.")]
RegionsOption = Annotated[
    Path | None, typer.Option(metavar="DIR", help="The files' regions, as GEDI, PAGE, ALTO or hOCR.")
]
LAYOUT_ONLY = "--box, --regions, --node-weight and --edge-weight go with --by layout"
SHOWN = {By.LAYOUT: ["group"], By.CONTENT: ["angle", "scale"]}


def similar(
    files: Files,
    by: Annotated[By, typer.Option(help="The same arrangement of regions, or the same drawing.")] = By.LAYOUT,
    k: Annotated[int, typer.Option("-k", min=1, metavar="N", help="Results for each page.")] = 10,
    exhaustive: Annotated[bool, typer.Option("--exhaustive", help="Compare with every page.")] = False,
    page: PageOption = None,
    box: Annotated[
        list[str] | None, typer.Option(metavar="X0,Y0,X1,Y1", help="Only this part of the page. Repeatable.")
    ] = None,
    regions: RegionsOption = None,
    node_weight: Annotated[
        float, typer.Option(min=0, metavar="WEIGHT", help="How much the regions themselves count.")
    ] = 1,
    edge_weight: Annotated[
        float, typer.Option(min=0, metavar="WEIGHT", help="How much their arrangement counts.")
    ] = 1,
    archive: ArchiveOption = "default",
    format: FormatOption = Format.TABLE,
) -> None:
    """Find pages with the same layout, or a drawing's revisions. A .json file is a sketch.

    Example: inkgraph similar sheet.pdf --by content
    """
    from inkgraph.archive import Archive
    from inkgraph.types.similarity import SimilarPage

    if by is By.CONTENT and (box or regions or (node_weight, edge_weight) != (1, 1)):
        raise typer.BadParameter(LAYOUT_ONLY)
    options: dict[str, Any] = {"k": k, "exhaustive": exhaustive, "page": page, "regions": regions}
    options |= {"boxes": [box_of(text, "--box") for text in box or ()], "weights": (node_weight, edge_weight)}
    with Archive(archive) as opened, progress("Comparing pages") as update:
        found = each_usable(files, lambda file: opened.similar(file, by, progress=update, **options))
    rows, complete = [asdict(hit) for one in found for hit in one.hits], all(one.complete for one in found)
    shown = ["query", "query_page", "rank", "document", "page", "score", *SHOWN[by]]
    columns = shown if format is Format.TABLE else columns_of(SimilarPage)
    print_listing({"complete": complete}, "results", rows, format, columns)
    if not rows:
        note("No match.")
    if not complete:
        note("The search was cut short, so there may be more matches. --exhaustive compares every page.")
    exit_if_any_failed(files, found)
