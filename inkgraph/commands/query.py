"""`inkgraph query` and `count`: the commands that find symbols."""

from typing import TYPE_CHECKING, Annotated

import typer

from inkgraph.commands import asking
from inkgraph.commands.hits import nearby, print_hits, print_results, record, write_images
from inkgraph.commands.options import ArchiveOption, Format, FormatOption
from inkgraph.commands.output import note, print_json, print_rows

if TYPE_CHECKING:
    from inkgraph.results import Count

DEFAULT_K = 20


def query(
    examples: asking.ExamplesArgument = None,
    box: asking.BoxOption = None,
    k: Annotated[
        int | None,
        typer.Option("-k", min=1, metavar="N", help="The N best regions, doubtful ones too. [default: 20]"),
    ] = None,
    every: Annotated[bool, typer.Option("--all", help="Every accepted region, however many.")] = False,
    unlike: asking.NotOption = None,
    ignore_text: asking.IgnoreTextOption = False,
    document: asking.DocumentOption = None,
    page: asking.PageOption = None,
    area: asking.AreaOption = None,
    scale: asking.ScaleOption = None,
    angle: asking.AngleOption = None,
    mirrored: asking.MirroredOption = None,
    images: asking.ImagesOption = None,
    archive: ArchiveOption = "default",
    format: FormatOption = Format.TABLE,
) -> None:
    """Find a symbol at any angle, scale and mirroring. Each file or folder is a query of its own.

    Example: inkgraph query valve.png --all --images hits/
    """
    from inkgraph.archive import Archive

    if every and k is not None:
        raise typer.BadParameter("give -k or --all, not both", param_hint="--all")
    queries, rivals = asking.queries_of(examples, box), asking.counter_examples(unlike)
    limits = asking.limits_of(document, page, area, scale, angle, mirrored)
    with Archive(archive) as opened:
        wanted = None if every else k or DEFAULT_K
        results = opened.query(queries, k=wanted, unlike=rivals, ignore_text=ignore_text, limits=limits)
        print_results(results, format)
        write_images(opened, images, results.hits, queries)


def count(
    examples: asking.ExamplesArgument = None,
    box: asking.BoxOption = None,
    unlike: asking.NotOption = None,
    ignore_text: asking.IgnoreTextOption = False,
    document: asking.DocumentOption = None,
    page: asking.PageOption = None,
    area: asking.AreaOption = None,
    scale: asking.ScaleOption = None,
    angle: asking.AngleOption = None,
    mirrored: asking.MirroredOption = None,
    totals: Annotated[bool, typer.Option("--totals", help="In CSV, the totals instead of the hits.")] = False,
    images: asking.ImagesOption = None,
    archive: ArchiveOption = "default",
    format: FormatOption = Format.TABLE,
) -> None:
    """Count a legend's symbols on each sheet. A folder is a legend, and each subfolder one symbol.

    Example: inkgraph count legend/ --document 'level-2/*' --images counted/
    """
    from inkgraph.archive import Archive

    legend, rivals = asking.queries_of(examples, box, legend=True), asking.counter_examples(unlike)
    limits = asking.limits_of(document, page, area, scale, angle, mirrored)
    with Archive(archive) as opened:
        counted = opened.count(legend, unlike=rivals, ignore_text=ignore_text, limits=limits)
        _print_count(counted, format, totals)
        write_images(opened, images, counted.hits + counted.doubtful, legend)


def _print_count(counted: "Count", format: Format, only_totals: bool) -> None:
    sheets = [vars(tally) for tally in counted.sheets]
    if format is Format.JSON:
        hits = {"results": list(map(record, counted.hits)), "doubtful": list(map(record, counted.doubtful))}
        print_json({"complete": counted.complete, **hits, "totals": counted.totals, "sheets": sheets})
        return
    if format is Format.CSV and not only_totals:
        print_hits(counted.hits, format)
    else:
        rows = []
        for symbol, total in counted.totals.items():
            own = [row for row in sheets if row["query"] == symbol]
            if format is Format.TABLE:
                own = [row | {"document": nearby(row["document"])} for row in own]
            doubtful = sum(row["doubtful"] for row in own)
            rows += [
                *own,
                {"query": symbol, "document": "all", "page": None, "count": total, "doubtful": doubtful},
            ]
        print_rows(rows, format)
    if counted.doubtful:
        note(
            f"{len(counted.doubtful)} doubtful matches are not counted. --images and --format json show them."
        )
