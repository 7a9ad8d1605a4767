"""`inkgraph similar`, `groups`, `assign`, `duplicates` and `diff`: the commands that compare whole pages."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, fields
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from inkgraph.commands.options import FAILED, PARTLY_FAILED, ArchiveOption, Format, FormatOption
from inkgraph.commands.output import note, print_json, print_rows, progress
from inkgraph.errors import InputError

if TYPE_CHECKING:
    from inkgraph.sheet import Box

Result = TypeVar("Result")


class By(StrEnum):
    LAYOUT = "layout"
    CONTENT = "content"


class Source(StrEnum):
    FOLDERS = "folders"
    CLUSTERS = "clusters"


class Median(StrEnum):
    SET = "set"
    MEAN = "mean"
    MEDIAN = "median"
    MIN = "min"
    MAX = "max"


Files = Annotated[
    list[Path], typer.Argument(metavar="FILE...", readable=False, help="Files, or documents of the archive.")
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
    node_weight: Annotated[float, typer.Option(min=0, help="How much the regions themselves count.")] = 1,
    edge_weight: Annotated[float, typer.Option(min=0, help="How much their arrangement counts.")] = 1,
    archive: ArchiveOption = "default",
    format: FormatOption = Format.TABLE,
) -> None:
    """Find pages with the same layout, or other revisions of a drawing. A .json file is a sketch.

    Example: inkgraph similar sheet.pdf --by content
    """
    from inkgraph.archive import Archive
    from inkgraph.types.similarity import SimilarPage

    if by is By.CONTENT and (box or regions or (node_weight, edge_weight) != (1, 1)):
        raise typer.BadParameter(LAYOUT_ONLY)
    options: dict[str, Any] = {"k": k, "exhaustive": exhaustive, "page": page, "regions": regions}
    options |= {"boxes": list(map(_box, box or ())), "weights": (node_weight, edge_weight)}
    with Archive(archive) as opened, progress("Indexing") as update:
        found = _each(files, lambda file: opened.similar(file, by, progress=update, **options))
    rows, complete = [asdict(hit) for one in found for hit in one.hits], all(one.complete for one in found)
    shown = ["query", "query_page", "rank", "document", "page", "score", *SHOWN[by]]
    _print(
        {"complete": complete},
        "results",
        rows,
        format,
        shown if format is Format.TABLE else _names(SimilarPage),
    )
    if not rows:
        note("No similar page was found.")
    _end(files, found, complete)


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
    """List the groups of pages with one layout, or change how they are made.

    Example: inkgraph groups --labels kinds.csv
    """
    from inkgraph.archive import Archive

    with Archive(archive) as opened, progress("Indexing") as update:
        if labels or by or median:
            folders = None if by is None else by is Source.FOLDERS
            opened.regroup(labels=labels, folders=folders, median=median, progress=update)
        found = opened.groups(progress=update)
    if format is Format.TABLE:
        rows = [asdict(group) | {"pages": len(group.pages), "first": group.pages[0][0]} for group in found]
        print_rows(rows, format)
    else:
        columns = ["document", "page", "group", "source"]
        cells = [(*place, group.name, group.source) for group in found for place in group.pages]
        print_rows([dict(zip(columns, row, strict=True)) for row in cells], format, columns)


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

    with Archive(archive) as opened, progress("Indexing") as update:
        found = _each(files, lambda file: opened.assign(file, page=page, regions=regions, progress=update))
    print_rows([_rounded(asdict(page)) for pages in found for page in pages], format, _names(Assignment))
    _end(files, found)


def duplicates(
    min_score: Annotated[float, typer.Option(min=0.1, max=1, help="The least share of ink in common.")] = 0.8,
    archive: ArchiveOption = "default",
    format: FormatOption = Format.TABLE,
) -> None:
    """List the pairs of pages that are copies, rescans or near revisions of each other.

    Example: inkgraph duplicates --min-score 0.95
    """
    from inkgraph.archive import Archive
    from inkgraph.types.similarity import Duplicate

    with Archive(archive) as opened, progress("Pages") as update:
        found = opened.duplicates(min_score, progress=update)
    _print({"complete": found.complete}, "pairs", list(map(asdict, found.pairs)), format, _names(Duplicate))
    note(f"Pairs: {len(found.pairs):,}.")
    _end([], [], found.complete)


def diff(
    before: Annotated[
        Path, typer.Argument(metavar="A", readable=False, help="The earlier file or document.")
    ],
    after: Annotated[Path, typer.Argument(metavar="B", readable=False, help="The later one.")],
    pages: Annotated[tuple[int, int], typer.Option(metavar="M N", help="The page of A and that of B.")] = (
        1,
        1,
    ),
    picture: Annotated[
        Path | None, typer.Option(metavar="FILE.png", help="Write B with additions in blue, removals in red.")
    ] = None,
    archive: ArchiveOption = "default",
    format: FormatOption = Format.TABLE,
) -> None:
    """Align two revisions of a page, and show what was added and removed.

    Example: inkgraph diff rev-a.pdf rev-b.pdf --pages 3 3 --picture changes.png
    """
    from inkgraph.archive import Archive
    from inkgraph.jobs.similar.revisions import diff_files
    from inkgraph.types.similarity import Change

    if picture and (
        picture.suffix.lower() != ".png" or picture.resolve() in (before.resolve(), after.resolve())
    ):
        raise typer.BadParameter("--picture needs a name that ends in .png and is neither A nor B")
    if before.exists() and after.exists():
        found = diff_files(before, after, pages, None)
    else:
        with Archive(archive) as opened:
            found = opened.diff(before, after, pages)
    if picture:
        found.picture.save(picture, "PNG", compress_level=3)
    pose = {"score": found.score, "angle": found.angle, "scale": found.scale}
    _print(pose, "changes", list(map(asdict, found.changes)), format, _names(Change))
    added = sum(change.kind == "added" for change in found.changes)
    note(f"{added:,} added, {len(found.changes) - added:,} removed; {found.score:.0%} of the ink is common.")


def _box(text: str) -> "Box":
    try:
        x0, y0, x1, y1 = map(float, text.split(","))
    except ValueError:
        raise typer.BadParameter(f"--box is four numbers with commas between them, not {text!r}") from None
    return x0, y0, x1, y1


def _each(files: Sequence[Path], work: Callable[[Path], Result]) -> list[Result]:
    """The results for those files that can be used."""
    found = []
    for file in files:
        try:
            found.append(work(file))
        except InputError as error:
            note(f"Failed: {error}")
    if not found:
        raise typer.Exit(FAILED)
    return found


def _end(files: Sequence[Path], found: Sequence[object], complete: bool = True) -> None:
    if not complete:
        note("The search was cut short, so there may be more.")
    if len(found) < len(files):
        raise typer.Exit(PARTLY_FAILED)


def _print(
    head: dict[str, Any], name: str, rows: list[dict[str, Any]], format: Format, columns: list[str]
) -> None:
    if format is Format.JSON:
        print_json(head | {name: rows})
    elif format is Format.CSV:
        print_rows(rows, format, columns)
    elif rows:
        print_rows(list(map(_rounded, rows)), format, columns)


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _rounded(item) for key, item in value.items()}
    if isinstance(value, tuple):
        return list(map(_rounded, value))
    return round(value, 4) if isinstance(value, float) else value


def _names(record: type) -> list[str]:
    return [field.name for field in fields(record)]
