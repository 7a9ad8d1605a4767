"""The options with which searches are asked: boxes as examples, counter-examples and limits."""

import math
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from inkgraph.commands.output import note, plural
from inkgraph.errors import InkgraphError

if TYPE_CHECKING:
    from inkgraph.archive import Archive
    from inkgraph.types.requests import Crop, Limits, Source

BOX = re.compile(r"(?:(?P<name>[^=/\\]+)=)?(?P<document>.+):(?P<page>\d+):(?P<edges>[^:]+)", re.DOTALL)
BOX_FORM = "[NAME=]DOCUMENT:PAGE:X0,Y0,X1,Y1"
DEFAULT_K = 20

ExamplesArgument = Annotated[
    list[Path] | None,
    typer.Argument(metavar="EXAMPLE", readable=False, help="Pictures of symbols, or folders of them."),
]
BoxOption = Annotated[
    list[str] | None,
    typer.Option(
        "--box",
        metavar=BOX_FORM,
        help="An example boxed on an ingested page. Boxes of one name are one query.",
    ),
]
NotOption = Annotated[
    list[str] | None,
    typer.Option(
        "--not", metavar="EXAMPLE", help="A counter-example: a file, a folder, or a box as for --box."
    ),
]
IgnoreTextOption = Annotated[bool, typer.Option("--ignore-text", help="Ignore letters inside the symbol.")]
DocumentOption = Annotated[
    list[str] | None,
    typer.Option("--document", metavar="PATTERN", help="Search only this file, folder or glob."),
]
PageOption = Annotated[str | None, typer.Option("--page", metavar="1,3-5", help="Search only these pages.")]
AreaOption = Annotated[
    str | None, typer.Option("--area", metavar="X0,Y0,X1,Y1", help="Keep hits whose centre is in this box.")
]
ScaleOption = Annotated[
    str | None, typer.Option("--scale", metavar="MIN,MAX", help="Keep hits of this scale.")
]
AngleOption = Annotated[
    str | None, typer.Option("--angle", metavar="FROM,TO", help="Keep hits turned by so many degrees.")
]
MirroredOption = Annotated[
    bool | None, typer.Option("--mirrored/--no-mirrored", help="Keep only mirrored hits, or only the others.")
]
ImagesOption = Annotated[
    Path | None,
    typer.Option(
        "--images", metavar="DIR", file_okay=False, help="Write contact sheets and marked pages here."
    ),
]
KOption = Annotated[
    int | None,
    typer.Option(
        "-k", min=1, metavar="N", help=f"The N best hits, doubtful ones too. [default: {DEFAULT_K}]"
    ),
]
AllOption = Annotated[bool, typer.Option("--all", help="Every accepted hit, however many.")]


def wanted(k: int | None, every: bool) -> int | None:
    """How many hits to ask for, or None for all."""
    if every and k is not None:
        raise typer.BadParameter("give -k or --all, not both", param_hint="--all")
    return None if every else k or DEFAULT_K


def queries_of(
    files: list[Path] | None, boxes: list[str] | None, legend: bool = False
) -> "dict[str, list[Source]]":
    """The examples of each query, by name."""
    from inkgraph.jobs.examples import named

    if not files and not boxes:
        raise typer.BadParameter("give a picture to search for, or --box", param_hint="EXAMPLE")
    queries = named(files, legend) if files else {}
    for number, text in enumerate(boxes or (), 1):
        if not (match := BOX.fullmatch(text)):
            raise typer.BadParameter(f"{text!r} is not {BOX_FORM}", param_hint="--box")
        name = match["name"] or ("box" if number == 1 else f"box-{number}")
        queries.setdefault(name, []).append(_crop(match, "--box"))
    return queries


def counter_examples(texts: list[str] | None) -> "list[Source]":
    matches = [None if Path(text).exists() else BOX.fullmatch(text) for text in texts or ()]
    return [
        _crop(match, "--not") if match else text for text, match in zip(texts or (), matches, strict=True)
    ]


def limits_of(
    documents: list[str] | None,
    pages: str | None,
    area: str | None = None,
    scale: str | None = None,
    angle: str | None = None,
    mirrored: bool | None = None,
) -> "Limits":
    from inkgraph.types.requests import Limits

    return Limits(
        documents=documents or (),
        pages=None if pages is None else _pages(pages),
        area=None if area is None else box_of(area, "--area"),
        scale=None if scale is None else _scales(scale),
        angle=None if angle is None else ((both := _numbers(angle, 2, "--angle"))[0], both[1]),
        mirrored=mirrored,
    )


def require_pages(archive: "Archive", limits: "Limits") -> None:
    """A search of no page at all would look like one that found nothing."""
    if limits.pages:
        longest = max((len(each.page_ids) for each in archive.documents(limits.documents)), default=0)
        if min(limits.pages) > longest:
            raise InkgraphError(
                f"There is no page {min(limits.pages)}: the longest document has {plural(longest, 'page')}."
            )


def note_if_no_drawing(archive: "Archive", limits: "Limits") -> None:
    """Explain a search for symbols that could not have found any."""
    if not any(each.kind == "drawing" for each in archive.documents(limits.documents)):
        note("No drawing was searched. Symbols are found only in what was ingested with --kind drawing.")


def box_of(text: str, option: str) -> tuple[float, float, float, float]:
    x0, y0, x1, y1 = _numbers(text, 4, option)
    return min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)


def _crop(match: re.Match[str], option: str) -> "Crop":
    from inkgraph.types.requests import Crop

    return Crop(match["document"], int(match["page"]), box_of(match["edges"], option))


def _numbers(text: str, count: int, option: str) -> list[float]:
    try:
        numbers = [float(part) for part in text.split(",")]
    except ValueError:
        numbers = []
    if len(numbers) != count or not all(map(math.isfinite, numbers)):
        raise typer.BadParameter(f"{text!r} is not {count} numbers with commas between", param_hint=option)
    return numbers


def _scales(text: str) -> tuple[float, float]:
    least, most = sorted(_numbers(text, 2, "--scale"))
    if least < 0 or most == 0:
        raise typer.BadParameter("a scale is above 0", param_hint="--scale")
    return least, most


def _pages(text: str) -> set[int]:
    pages: set[int] = set()
    for part in text.split(","):
        match = re.fullmatch(r"\s*([1-9]\d{0,5})\s*(?:-\s*(\d{1,6})\s*)?", part)
        if not match or int(match[2] or match[1]) < int(match[1]):
            raise typer.BadParameter(
                f"{part!r} is not a page from 1 or a range such as 3-5", param_hint="--page"
            )
        pages.update(range(int(match[1]), int(match[2] or match[1]) + 1))
    return pages
