"""`inkgraph query`, `count` and `takeoff`: the commands that find symbols."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from inkgraph.commands import asking
from inkgraph.commands.batch import ask_usable, exit_if_any_failed
from inkgraph.commands.hits import print_count, print_results, write_exports, write_images
from inkgraph.commands.options import ArchiveOption, Format, FormatOption
from inkgraph.commands.output import note, plural
from inkgraph.commands.progress import progress
from inkgraph.errors import InkgraphError
from inkgraph.matching.methods import Method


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
        dir_okay=False,
        callback=_export_files,
        help="Also write counts by sheet (.csv, .json), marked-up sheets (.pdf) or a report (.html).",
    ),
]
TotalsOption = Annotated[bool, typer.Option("--totals", help="In CSV, the totals instead of the hits.")]


def query(
    examples: asking.ExamplesArgument = None,
    box: asking.BoxOption = None,
    k: asking.KOption = None,
    every: asking.AllOption = False,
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
    from inkgraph.archive import Archive

    k = asking.wanted(k, every)
    queries, rivals = asking.queries_of(examples, box), asking.counter_examples(unlike)
    limits = asking.limits_of(document, page, area, scale, angle, mirrored)
    with Archive(archive) as opened:
        asking.require_pages(opened, limits)
        search = partial(
            opened.query,
            k=k,
            unlike=rivals,
            ignore_text=ignore_text,
            limits=limits,
            method=method,
            explain=explain,
        )
        with progress("Searching"):
            results, usable = ask_usable(queries, search)
        print_results(results, format)
        asking.note_if_no_drawing(opened, limits)
        write_images(opened, images, results.hits, usable)
        if explain and images is None:
            note("With --images DIR, each hit's correspondence is drawn too.")
        write_exports(opened, export, results, usable)
    exit_if_any_failed(queries, usable)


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
    totals: TotalsOption = False,
    images: asking.ImagesOption = None,
    export: ExportOption = None,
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
        asking.require_pages(opened, limits)
        with progress("Counting"):
            counted = opened.count(legend, unlike=rivals, ignore_text=ignore_text, limits=limits)
        print_count(counted, format, totals)
        asking.note_if_no_drawing(opened, limits)
        write_images(opened, images, counted.hits + counted.doubtful, legend)
        write_exports(opened, export, counted, legend)


def takeoff(
    document: asking.DocumentOption = None,
    page: asking.PageOption = None,
    totals: TotalsOption = False,
    images: asking.ImagesOption = None,
    export: ExportOption = None,
    archive: ArchiveOption = "default",
    format: FormatOption = Format.TABLE,
) -> None:
    """Count the symbols that were named in the workbench. The decisions that were made there apply.

    Example: inkgraph takeoff --export counts.csv --export marked.pdf
    """
    from inkgraph.archive import Archive

    limits = asking.limits_of(document, page)
    with Archive(archive) as opened:
        legend = {symbol.name: [symbol.examples[0].pixels] for symbol in opened.library.symbols()}
        with progress("Counting"):
            review = opened.library.count(limits)
        if not review.symbols:
            raise InkgraphError("The archive has no named symbol. Name some with `inkgraph serve`.")
        asking.require_pages(opened, limits)
        print_count(review, format, totals)
        if review.lapsed:
            lapsed = plural(len(review.lapsed), "decision")
            note(f"A revision changed the ink under {lapsed}, now set aside. `inkgraph serve` shows where.")
        write_images(opened, images, review.hits + review.doubtful, legend)
        write_exports(opened, export, review, legend)
