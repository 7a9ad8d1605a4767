"""`inkgraph query` and `count`: the commands that find symbols."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from inkgraph.commands import asking
from inkgraph.commands.hits import nearby, print_hits, print_results, write_images
from inkgraph.commands.options import ArchiveOption, Format, FormatOption
from inkgraph.commands.output import note, print_json, print_rows
from inkgraph.commands.startup import prepare
from inkgraph.errors import InkgraphError
from inkgraph.exports.records import count_record, tally_rows
from inkgraph.matching.methods import Method

if TYPE_CHECKING:
    from inkgraph.types.hits import Count

DEFAULT_K = 20


def _export_files(files: list[Path] | None) -> list[Path] | None:
    """A wrong ending is refused before the search, not after it."""
    for file in files or ():
        from inkgraph.exports.counts import SUFFIXES

        if file.suffix.lower() not in SUFFIXES:
            raise typer.BadParameter(f"{file} does not end in one of {', '.join(SUFFIXES)}")
    return files


ExportOption = Annotated[
    list[Path] | None,
    typer.Option(
        metavar="FILE",
        callback=_export_files,
        help="Also write counts by sheet (.csv, .json), marked-up sheets (.pdf) or a report (.html).",
    ),
]


def query(
    examples: asking.ExamplesArgument = None,
    box: asking.BoxOption = None,
    k: Annotated[
        int | None,
        typer.Option("-k", min=1, metavar="N", help="The N best regions, doubtful ones too. [default: 20]"),
    ] = None,
    every: Annotated[bool, typer.Option("--all", help="Every accepted region, however many.")] = False,
    method: Annotated[
        Method, typer.Option(help="The matcher. docs/methods.md compares them.")
    ] = Method.DEFAULT,
    explain: Annotated[
        bool, typer.Option("--explain", help="List each hit's matched strokes, and picture them in --images.")
    ] = False,
    unlike: asking.NotOption = None,
    ignore_text: asking.IgnoreTextOption = False,
    document: asking.DocumentOption = None,
    page: asking.PageOption = None,
    area: asking.AreaOption = None,
    scale: asking.ScaleOption = None,
    angle: asking.AngleOption = None,
    mirrored: asking.MirroredOption = None,
    images: asking.ImagesOption = None,
    export: ExportOption = None,
    archive: ArchiveOption = "default",
    format: FormatOption = Format.TABLE,
) -> None:
    """Find a symbol at any angle, scale and mirroring. Each file or folder is a query of its own.

    Example: inkgraph query valve.png --all --images hits/
    """
    prepare()
    from inkgraph.archive import Archive

    if every and k is not None:
        raise typer.BadParameter("give -k or --all, not both", param_hint="--all")
    queries, rivals = asking.queries_of(examples, box), asking.counter_examples(unlike)
    limits = asking.limits_of(document, page, area, scale, angle, mirrored)
    with Archive(archive) as opened:
        wanted = None if every else k or DEFAULT_K
        results = opened.query(
            queries,
            k=wanted,
            unlike=rivals,
            ignore_text=ignore_text,
            limits=limits,
            method=method,
            explain=explain,
        )
        print_results(results, format)
        write_images(opened, images, results.hits, queries)
        if explain and images is None:
            note("With --images FOLDER, each hit's correspondence is drawn too.")
        for file in export or ():
            opened.report(file, results, queries)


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
    export: ExportOption = None,
    archive: ArchiveOption = "default",
    format: FormatOption = Format.TABLE,
) -> None:
    """Count a legend's symbols on each sheet. A folder is a legend, and each subfolder one symbol.

    Example: inkgraph count legend/ --document 'level-2/*' --images counted/
    """
    prepare()
    from inkgraph.archive import Archive

    legend, rivals = asking.queries_of(examples, box, legend=True), asking.counter_examples(unlike)
    limits = asking.limits_of(document, page, area, scale, angle, mirrored)
    with Archive(archive) as opened:
        counted = opened.count(legend, unlike=rivals, ignore_text=ignore_text, limits=limits)
        _print_count(counted, format, totals)
        write_images(opened, images, counted.hits + counted.doubtful, legend)
        for file in export or ():
            opened.report(file, counted, legend)


def takeoff(
    document: asking.DocumentOption = None,
    page: asking.PageOption = None,
    export: ExportOption = None,
    archive: ArchiveOption = "default",
    format: FormatOption = Format.TABLE,
) -> None:
    """Count the symbols that were named in the workbench, under the decisions that were made there.

    Example: inkgraph takeoff --export counts.csv --export marked.pdf
    """
    prepare()
    from inkgraph.archive import Archive

    limits = asking.limits_of(document, page, None, None, None, None)
    with Archive(archive) as opened:
        review = opened.library.count(limits)
        if not review.symbols:
            raise InkgraphError("The archive has no named symbol. Name some with `inkgraph serve`.")
        _print_count(review, format, only_totals=True)
        if review.lapsed:
            note(f"{len(review.lapsed)} decisions were not applied, because their sheets have changed there.")
        for file in export or ():
            opened.report(file, review)


def _print_count(counted: "Count", format: Format, only_totals: bool) -> None:
    if format is Format.JSON:
        print_json(count_record(counted))
        return
    if format is Format.TABLE:
        print_rows([row | {"document": nearby(row["document"])} for row in tally_rows(counted)], format)
    elif only_totals:
        print_rows(tally_rows(counted), format)
    else:
        print_hits(counted.hits, format)
    if counted.doubtful:
        note(
            f"{len(counted.doubtful)} doubtful matches are not counted. --images and --format json show them."
        )
