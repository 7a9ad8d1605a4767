"""`inkgraph groups` and `assign`: the groups of pages with one layout."""

from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from inkgraph.commands.batch import each_usable, exit_if_any_failed
from inkgraph.commands.options import ArchiveOption, Format, FormatOption
from inkgraph.commands.output import note
from inkgraph.commands.places import columns_of, print_places
from inkgraph.commands.progress import progress
from inkgraph.commands.similar import Files, PageOption, RegionsOption


class Source(StrEnum):
    FOLDERS = "folders"
    CLUSTERS = "clusters"


class Median(StrEnum):
    SET = "set"
    MEAN = "mean"
    MEDIAN = "median"
    MIN = "min"
    MAX = "max"


def groups(
    labels: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Group by a CSV file of documents and their groups.")
    ] = None,
    by: Annotated[Source | None, typer.Option(help="Forget the labels, and group in this way.")] = None,
    median: Annotated[
        Median | None, typer.Option(help="The set median, or how many regions the generalized median has.")
    ] = None,
    archive: ArchiveOption = "default",
    format: FormatOption = Format.TABLE,
) -> None:
    """List the groups of pages with one layout, or regroup them.

    Example: inkgraph groups --labels kinds.csv
    """
    from inkgraph.archive import Archive

    with Archive(archive) as opened, progress("Grouping pages") as update:
        if labels or by or median:
            folders = None if by is None else by is Source.FOLDERS
            opened.regroup(labels=labels, folders=folders, median=median, progress=update)
        found = opened.groups(progress=update)
    if format is Format.TABLE:
        rows = [asdict(group) | {"pages": len(group.pages), "first": group.pages[0][0]} for group in found]
        print_places(rows, format, ["name", "source", "pages", "regions", "first"])
    else:
        columns = ["document", "page", "group", "source"]
        cells = [(*place, group.name, group.source) for group in found for place in group.pages]
        print_places([dict(zip(columns, row, strict=True)) for row in cells], format, columns)
    if not found:
        note("The archive has no groups.")


def assign(
    files: Files,
    page: PageOption = None,
    regions: RegionsOption = None,
    archive: ArchiveOption = "default",
    format: FormatOption = Format.TABLE,
) -> None:
    """Name the group whose layout is nearest to each page. Nothing is ingested.

    Example: inkgraph assign scan.tiff
    """
    from inkgraph.archive import Archive
    from inkgraph.types.similarity import Assignment

    with Archive(archive) as opened, progress("Comparing pages") as update:
        found = each_usable(
            files, lambda file: opened.assign(file, page=page, regions=regions, progress=update)
        )
    print_places([asdict(page) for pages in found for page in pages], format, columns_of(Assignment))
    exit_if_any_failed(files, found)
