"""`inkgraph discover`."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from inkgraph.commands.hits import print_hits
from inkgraph.commands.options import ArchiveOption, Format, FormatOption
from inkgraph.commands.output import note, plural, print_json
from inkgraph.commands.places import print_places
from inkgraph.commands.progress import progress
from inkgraph.exports.records import record

if TYPE_CHECKING:
    from inkgraph.types.discovery import Discovery, Place


class Transactions(StrEnum):
    PAGE = "page"
    REGION = "region"


class Show(StrEnum):
    SYMBOLS = "symbols"
    OCCURRENCES = "occurrences"
    RULES = "rules"
    BREACHES = "breaches"
    GROUPS = "groups"


COLUMNS = {
    Show.SYMBOLS: ("id", "symbol", "occurrences", "pages"),
    Show.RULES: ("rule", "support", "confidence"),
    Show.BREACHES: ("document", "page", "rule", "support", "confidence"),
    Show.GROUPS: ("group", "document", "page"),
}


def discover(
    least: Annotated[int, typer.Option(min=2, metavar="N", help="The fewest occurrences of a symbol.")] = 3,
    threshold: Annotated[
        float,
        typer.Option(min=0, max=1, metavar="SHARE", help="The share of the graph that a pattern must fill."),
    ] = 0,
    max_edges: Annotated[
        int, typer.Option(min=0, max=20, metavar="N", help="The size of the largest mined subgraph.")
    ] = 9,
    pages: Annotated[int, typer.Option(min=1, metavar="N", help="How many pages to learn from.")] = 40,
    trials: Annotated[int, typer.Option(min=1, metavar="N", help="How many patterns to search for.")] = 90,
    by: Annotated[Transactions, typer.Option(help="What a rule's symbols share.")] = Transactions.PAGE,
    support: Annotated[
        float, typer.Option(min=0.001, max=1, metavar="SHARE", help="The least support of a rule.")
    ] = 0.1,
    confidence: Annotated[
        float, typer.Option(min=0.01, max=1, metavar="SHARE", help="The least confidence of a rule.")
    ] = 0.8,
    last: Annotated[
        bool, typer.Option("--last", help="Show the stored result instead of a new one.")
    ] = False,
    name: Annotated[
        list[str] | None, typer.Option(metavar="ID=NAME", help="Name a symbol of the stored result.")
    ] = None,
    show: Annotated[Show, typer.Option(help="What a table or CSV lists. JSON has it all.")] = Show.SYMBOLS,
    images: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR", file_okay=False, help="Write a legend that `count` reads to this new folder."
        ),
    ] = None,
    archive: ArchiveOption = "default",
    format: FormatOption = Format.TABLE,
) -> None:
    """Find the symbols that recur, and the rules between them. No example is needed.

    Example: inkgraph discover --images legend/
    """
    from inkgraph.archive import Archive
    from inkgraph.exports.legend import write_legend
    from inkgraph.types.discovery import Settings

    names = list(map(_naming, name or ()))
    if images:
        write_legend(images, [])  # refuse a folder before the search, not after it
    with Archive(archive) as opened:
        for naming in names:
            opened.name_symbol(*naming)
        if last or names:
            found = opened.discovered()
        else:
            with progress("Discovering") as update:
                settings = Settings(least, threshold, max_edges, pages, trials, by.value, support, confidence)
                found = opened.discover(settings, progress=update)
    _print(found, show, format)
    if not found.symbols:
        note("No symbols are stored." if last else f"Nothing occurs {least} times or more.")
    if not found.complete:
        note("Rare symbols may be missing. Larger --pages and --trials look further.")
    if images:
        note(f"Wrote {plural(len(write_legend(images, found.symbols)), 'picture')} to {images}")


def _naming(text: str) -> tuple[int, str]:
    id, equals, name = text.partition("=")
    if not (equals and id.strip().isdecimal()):
        raise typer.BadParameter(f"{text!r} is not ID=NAME, such as 3=valve", param_hint="--name")
    return int(id), name


def _print(found: "Discovery", show: Show, format: Format) -> None:
    if format is Format.JSON:
        print_json(_document(found), default=vars)
    elif show is Show.OCCURRENCES:
        print_hits([hit for symbol in found.symbols for hit in symbol.occurrences], format)
    else:
        print_places(_rows(found, show), format, COLUMNS[show])


def _document(found: "Discovery") -> dict[str, Any]:
    symbols = [
        {"id": symbol.id, "name": symbol.name, "occurrences": list(map(record, symbol.occurrences))}
        for symbol in found.symbols
    ]
    rules = [
        {"text": rule.implication.text(found.labels), **vars(rule.implication)}
        | {
            "support": rule.support,
            "confidence": rule.confidence,
            "broken_on": list(map(_place, rule.broken_on)),
        }
        for rule in found.rules
    ]
    return {
        "complete": found.complete,
        "symbols": symbols,
        "rules": rules,
        "groups": [list(map(_place, group)) for group in found.groups],
    }


def _rows(found: "Discovery", show: Show) -> list[dict[str, Any]]:
    if show is Show.SYMBOLS:
        return [
            {"id": symbol.id, "symbol": symbol.label, "occurrences": len(symbol.occurrences)}
            | {"pages": len({(hit.document, hit.page) for hit in symbol.occurrences})}
            for symbol in found.symbols
        ]
    if show is Show.GROUPS:
        groups = enumerate(found.groups, 1)
        return [{"group": number, **_place(place)} for number, group in groups for place in group]
    rows = [
        {"rule": rule.implication.text(found.labels)}
        | {"support": round(rule.support, 3), "confidence": round(rule.confidence, 3)}
        for rule in found.rules
    ]
    if show is Show.RULES:
        return rows
    pairs = zip(found.rules, rows, strict=True)
    return [_place(place) | row for rule, row in pairs for place in rule.broken_on]


def _place(place: "Place") -> dict[str, Any]:
    return {"document": place[0], "page": place[1]}
