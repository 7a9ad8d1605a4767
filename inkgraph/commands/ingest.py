"""`inkgraph ingest` and `check`: the commands that extract pages."""

from collections import Counter
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from inkgraph.commands.options import PARTLY_FAILED, ArchiveOption, Format, FormatOption
from inkgraph.commands.output import note
from inkgraph.commands.places import print_places
from inkgraph.commands.progress import progress
from inkgraph.commands.startup import announce_first_extraction

if TYPE_CHECKING:
    from inkgraph.types.documents import Report

# On a terminal these are only counted, and failures go to standard error.
UNLISTED = {"added", "unchanged", "rebuilt", "failed"}


class Kind(StrEnum):
    DRAWING = "drawing"
    HANDWRITING = "handwriting"
    WORD = "word"
    LAYOUT = "layout"


def ingest(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH", readable=False, help="Files and folders.")],
    kind: Annotated[
        Kind | None, typer.Option(help="What the files are. By default what they were, or drawings if new.")
    ] = None,
    regions: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The pages' outlines: PAGE, ALTO, hOCR, SVG or GEDI.")
    ] = None,
    prune: Annotated[
        bool, typer.Option("--prune", help="Forget files that were deleted below PATH.")
    ] = False,
    workers: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Worker processes. One for each core by default.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Extract on the Dask cluster with this scheduler.")
    ] = None,
    time_limit: Annotated[
        float, typer.Option(min=1, max=86_400, metavar="SECONDS", help="The longest that a page may take.")
    ] = 600,
    archive: ArchiveOption = "default",
    format: FormatOption = Format.TABLE,
) -> None:
    """Add drawings to an archive, or bring it up to date.

    Example: inkgraph ingest plans/ scan.tiff --prune
    """
    from inkgraph.archive import Archive

    if regions and kind in (None, Kind.DRAWING, Kind.WORD):
        raise typer.BadParameter("it goes with --kind handwriting or --kind layout", param_hint="--regions")
    if not scheduler and kind is not Kind.LAYOUT:
        announce_first_extraction()
    with Archive(archive) as opened, progress("Ingesting pages") as update:
        report = opened.ingest(
            paths,
            kind=kind.value if kind else None,
            regions=regions,
            prune=prune,
            workers=workers,
            scheduler=scheduler,
            time_limit=time_limit,
            progress=update,
        )
    _finish(report, format, "No files were found.")


def check(archive: ArchiveOption = "default", format: FormatOption = Format.TABLE) -> None:
    """Find and repair damage in an archive.

    Example: inkgraph check --archive plant
    """
    from inkgraph.archive import Archive

    with Archive(archive) as opened, progress("Checking pages") as update:
        report = opened.check(progress=update)
    for fault in report.faults:
        note(f"Found: {fault}")
    _finish(report, format, "Repaired." if report.faults else "The archive is sound.")


def _finish(report: "Report", format: Format, if_empty: str) -> None:
    rows = [asdict(o) for o in report.outcomes if format is not Format.TABLE or o.status not in UNLISTED]
    print_places(rows, format, ["status", "path", "pages", "detail"])
    for path, cause in report.failed.items():
        note(f"Failed: {path}: {cause}")
    totals = Counter(outcome.status for outcome in report.outcomes)
    summary = ", ".join(f"{count:,} {status}" for status, count in totals.most_common())
    note(f"Files: {summary}." if totals else if_empty)
    if report.failed:
        raise typer.Exit(PARTLY_FAILED)
