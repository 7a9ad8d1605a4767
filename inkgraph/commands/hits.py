"""Hits and counts as a table, JSON, CSV, pictures or exported files."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from inkgraph.commands.batch import Queries
from inkgraph.commands.options import Format
from inkgraph.commands.output import note, plural, print_json
from inkgraph.commands.places import print_places
from inkgraph.commands.progress import progress
from inkgraph.exports.records import count_record, record, tally_rows

if TYPE_CHECKING:
    from inkgraph.archive import Archive
    from inkgraph.types.hits import Count, Hit, Results

COLUMNS = ("query", "rank", "document", "page", "box", "score", "angle", "scale", "mirrored")
TALLY_COLUMNS = ("query", "document", "page", "count", "doubtful")


def print_results(results: "Results", format: Format) -> None:
    """The contract's JSON object, or one row a hit. Notes say if there is none or the list was cut."""
    if format is Format.JSON:
        print_json({"complete": results.complete, "results": list(map(record, results.hits))})
    else:
        print_hits(results.hits, format)
    if not any(hit.accepted for hit in results.hits):
        note("No match." + " The regions listed are doubtful." * bool(results.hits))
    if not results.complete:
        note("The list was cut, so there may be more matches. --all lifts the limits that -k sets.")


def print_hits(hits: Sequence["Hit"], format: Format) -> None:
    """One row a hit, as CSV or as a table in which a doubtful score has a question mark."""
    rows = list(map(record, hits))
    explained = bool(rows) and "strokes" in rows[0]
    if format is Format.CSV:
        print_places(rows, format, (*COLUMNS, "accepted", "tag", "page_id") + ("strokes",) * explained)
    else:
        shown = (*COLUMNS, "tag") + ("page_id", "strokes") * explained
        print_places(list(map(_for_the_eye, rows)), format, shown)


def print_count(counted: "Count", format: Format, totals: bool) -> None:
    """A table gives the totals, and so does CSV with `totals`. JSON has it all."""
    if format is Format.JSON:
        print_json(count_record(counted))
        return
    if format is Format.TABLE or totals:
        print_places(tally_rows(counted), format, TALLY_COLUMNS)
    else:
        print_hits(counted.hits, format)
    if counted.doubtful:
        note(f"Not counted: {plural(len(counted.doubtful), 'doubtful hit')}. See --images or --format json.")


def write_images(archive: "Archive", folder: Path | None, hits: Sequence["Hit"], queries: Queries) -> None:
    if folder is not None:
        with progress("Drawing"):
            written = archive.draw(folder, hits, queries)
        note(f"Wrote {plural(len(written), 'picture')} to {folder}")


def write_exports(
    archive: "Archive", files: list[Path] | None, found: "Results | Count", queries: Queries
) -> None:
    for file in files or ():
        with progress("Exporting"):
            archive.report(file, found, queries)
        note(f"Wrote {file}")


def _for_the_eye(row: dict[str, Any]) -> dict[str, Any]:
    return row | {
        "score": f"{row['score']:.2f}{'' if row['accepted'] else '?'}",
        "angle": round(row["angle"]) % 360,
        "mirrored": "yes" if row["mirrored"] else "",
    }
