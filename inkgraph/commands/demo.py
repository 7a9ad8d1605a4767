"""`inkgraph demo`: a first search, on drawings that it makes itself."""

from pathlib import Path
from typing import Annotated

import typer

from inkgraph.commands.hits import print_results, write_images
from inkgraph.commands.options import Format, FormatOption
from inkgraph.commands.output import note
from inkgraph.commands.progress import progress
from inkgraph.commands.startup import announce_first_extraction

FOLDER = Path("inkgraph-demo")
PLANS = 6
SOUGHT = "desk"


def demo(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", file_okay=False, help="Where the drawings and pictures go.")
    ] = FOLDER,
    archive: Annotated[str, typer.Option(metavar="NAME", help="The archive to put them in.")] = "demo",
    format: FormatOption = Format.TABLE,
) -> None:
    """Draw a few floor plans, ingest them, and find every desk.

    Example: inkgraph demo
    """
    from inkgraph.archive import Archive
    from inkgraph.errors import InputError
    from inkgraph.synthetic import FURNITURE, floor_plan, write_labelled_set

    mark = folder / ".inkgraph-demo"
    if folder.is_dir() and any(folder.iterdir()) and not mark.exists():
        raise InputError(folder, "the folder holds other files; name a new one")
    folder.mkdir(parents=True, exist_ok=True)
    mark.touch()
    note(f"Drawing {PLANS} floor plans in {folder / 'pages'}")
    write_labelled_set(folder, (floor_plan(seed, hollow=seed % 2 == 1) for seed in range(PLANS)), FURNITURE)
    example = folder / "queries" / f"{SOUGHT}.png"
    with Archive(archive) as opened:
        note("Ingesting them")
        announce_first_extraction()
        with progress("Ingesting pages") as update:
            report = opened.ingest(folder / "pages", progress=update)
        for path, cause in report.failed.items():
            raise InputError(path, cause)
        note(f"Searching for {example}")
        with progress("Searching"):
            results = opened.query(example, k=None)
        print_results(results, format)
        write_images(opened, folder / "results", results.hits, {SOUGHT: [example]})
    note(f"Next: inkgraph count {folder / 'queries'} --archive {archive}")
