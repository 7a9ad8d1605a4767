"""A count as a file to hand on. The file's ending chooses the format."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

from inkgraph.errors import InputError
from inkgraph.exports.records import count_record, tally_rows, write_csv
from inkgraph.exports.takeoff import Takeoff


def write(file: Path, takeoff: Takeoff) -> None:
    """Write a .csv, .json, .pdf or .html file. One that exists is replaced only when the new one is whole."""
    if not (writer := _WRITERS.get(file.suffix.lower())):
        raise InputError(file, f"an export's name ends in one of {', '.join(SUFFIXES)}")
    if str(file.resolve()) in takeoff.documents:
        raise InputError(file, "this is one of the archive's drawings; export to another file")
    file.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".", dir=file.parent) as folder:
        writer(draft := Path(folder, file.name), takeoff)
        draft.replace(file)


def _csv(file: Path, takeoff: Takeoff) -> None:
    columns = "query", "document", "page", "count", "doubtful"
    rows = ([row[column] for column in columns] for row in tally_rows(takeoff.count))
    # Excel needs the mark to read UTF-8.
    with file.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as opened:
        write_csv(opened, [columns, *rows])


def _json(file: Path, takeoff: Takeoff) -> None:
    file.write_text(json.dumps(count_record(takeoff.count)))


def _pdf(file: Path, takeoff: Takeoff) -> None:
    from inkgraph.exports.pdf import write_pdf

    write_pdf(file, takeoff)


def _html(file: Path, takeoff: Takeoff) -> None:
    from inkgraph.exports.report import write_report

    write_report(file, takeoff)


_WRITERS = {".csv": _csv, ".json": _json, ".pdf": _pdf, ".html": _html}
SUFFIXES = tuple(_WRITERS)
