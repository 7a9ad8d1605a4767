"""Hits as a table, JSON, CSV or pictures."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from inkgraph.commands.options import Format
from inkgraph.commands.output import note, print_json, print_rows
from inkgraph.exports.records import record

if TYPE_CHECKING:
    from inkgraph.archive import Archive
    from inkgraph.types.hits import Hit, Results
    from inkgraph.types.requests import Source

EDGES = ("x0", "y0", "x1", "y1")
WHERE, HOW = ("query", "rank", "document", "page"), ("score", "angle", "scale", "mirrored")
CSV_COLUMNS = (*WHERE, *EDGES, *HOW, "accepted", "tag", "page_id")
TABLE_COLUMNS = (*WHERE, "box", *HOW, "tag")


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
        rows = [row | dict(zip(EDGES, row["box"], strict=True)) for row in rows]
        print_rows(rows, format, CSV_COLUMNS + ("strokes",) * explained)
    elif rows:
        print_rows(list(map(_for_the_eye, rows)), format, TABLE_COLUMNS + ("page_id", "strokes") * explained)


def _for_the_eye(row: dict[str, Any]) -> dict[str, Any]:
    return row | {
        "document": nearby(row["document"]),
        "box": ",".join(f"{edge:.10g}" for edge in row["box"]),
        "score": f"{row['score']:.2f}{'' if row['accepted'] else '?'}",
        "angle": round(row["angle"]) % 360,
        "scale": float(f"{row['scale']:.3g}"),
        "mirrored": "yes" if row["mirrored"] else "",
    }


def nearby(document: str) -> str:
    """A path below the working directory is shown from there."""
    path = Path(document)
    return str(path.relative_to(Path.cwd())) if path.is_relative_to(Path.cwd()) else document


def write_images(
    archive: "Archive", folder: Path | None, hits: Sequence["Hit"], queries: Mapping[str, Sequence["Source"]]
) -> None:
    if folder is not None:
        written = archive.draw(folder, hits, queries)
        note(f"Wrote {len(written)} pictures to {folder}")
