"""`inkgraph duplicates` and `diff`: pages that are versions of each other."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from inkgraph.commands.options import ArchiveOption, Format, FormatOption
from inkgraph.commands.output import note, plural
from inkgraph.commands.places import columns_of, print_listing
from inkgraph.commands.progress import progress

FIRST_PAGES = 1, 1


def duplicates(
    min_score: Annotated[
        float, typer.Option(min=0.1, max=1, metavar="SHARE", help="The least share of ink in common.")
    ] = 0.8,
    archive: ArchiveOption = "default",
    format: FormatOption = Format.TABLE,
) -> None:
    """List pairs of pages that are copies, rescans or revisions.

    Example: inkgraph duplicates --min-score 0.95
    """
    from inkgraph.archive import Archive
    from inkgraph.types.similarity import Duplicate

    with Archive(archive) as opened, progress("Comparing pages") as update:
        found = opened.duplicates(min_score, progress=update)
    rows = list(map(asdict, found.pairs))
    print_listing({"complete": found.complete}, "pairs", rows, format, columns_of(Duplicate))
    note(f"Found {plural(len(rows), 'pair')}.")
    if not found.complete:
        note("The search was cut short, so there may be more.")


def diff(
    before: Annotated[
        Path, typer.Argument(metavar="A", readable=False, help="The earlier file or document.")
    ],
    after: Annotated[Path, typer.Argument(metavar="B", readable=False, help="The later one.")],
    pages: Annotated[
        tuple[int, int], typer.Option(metavar="M N", help="The page of A and that of B.")
    ] = FIRST_PAGES,
    picture: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE.png", dir_okay=False, help="Write B with additions in blue, removals in red."
        ),
    ] = None,
    archive: ArchiveOption = "default",
    format: FormatOption = Format.TABLE,
) -> None:
    """Show what was added and removed between two revisions.

    Example: inkgraph diff rev-a.pdf rev-b.pdf --pages 3 3 --picture changes.png
    """
    from inkgraph.archive import Archive
    from inkgraph.jobs.similar.revisions import diff_files
    from inkgraph.types.similarity import Change

    if min(pages) < 1:
        raise typer.BadParameter("pages count from 1", param_hint="--pages")
    if picture and (
        picture.suffix.lower() != ".png" or picture.resolve() in (before.resolve(), after.resolve())
    ):
        raise typer.BadParameter("it must end in .png and be neither A nor B", param_hint="--picture")
    if before.exists() and after.exists():
        with progress("Aligning"):
            found = diff_files(before, after, pages, None)
    else:
        with Archive(archive) as opened, progress("Aligning"):
            found = opened.diff(before, after, pages)
    pose = {"score": found.score, "angle": found.angle, "scale": found.scale}
    print_listing(pose, "changes", list(map(asdict, found.changes)), format, columns_of(Change))
    added = sum(change.kind == "added" for change in found.changes)
    note(f"{added:,} added, {len(found.changes) - added:,} removed; {found.score:.0%} of the ink is common.")
    if picture:
        picture.parent.mkdir(parents=True, exist_ok=True)
        found.picture.save(picture, "PNG", compress_level=3)
        note(f"Wrote {picture}")
