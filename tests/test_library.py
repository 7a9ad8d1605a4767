"""Named symbols, decisions and exports."""

import csv
import json
import shutil
from contextlib import closing

import numpy as np
import pypdfium2 as pdfium
import pytest
from PIL import Image
from workbench import FIRST, HOSTILE, drawing_set, sheet

from inkgraph import Archive, Crop, InkgraphError
from inkgraph.synthetic import SYMBOLS, example


def test_symbols_and_decisions_outlive_a_restart_a_revision_and_a_move(archive, tmp_path, cli):
    folder = tmp_path / "set"
    boxes = [Crop("a.png", 1, box) for box in drawing_set(archive, folder)]
    library = archive.library
    library.add("pump", [boxes[0]])
    library.add("bed", boxes[2], unlike=boxes[1])
    assert library.count().totals == {"pump": 5, "bed": 2}
    (tmp_path / "pumps").mkdir()
    Image.fromarray(example(SYMBOLS["pump"])).save(tmp_path / "pumps" / "a.png")
    assert sum(hit.accepted for hit in library.preview(str(tmp_path / "pumps")).hits) == 5
    for verdict in ("accepted", "rejected"):
        library.decide("pump", boxes[1], verdict)
    library.decide("bed", boxes[4], "added")
    library.change("pump", rename="=pump")
    with Archive(archive.name) as reopened:
        assert reopened.library.count().totals == {"=pump": 4, "bed": 3}
    kept = "MATCH (:NamedSymbol {archive: $archive})-[:HAS_DECISION]->(d) RETURN d.verdict AS v ORDER BY v"
    assert [row["v"] for row in archive.cypher(kept)] == ["added", "rejected"]

    # The pump that was boxed is gone, and so is what was added by hand. The rejected pump is still there.
    sheet(folder / "a.png", [None, *FIRST[1:4], "hob", "bed"])
    archive.ingest(folder, workers=1)
    review = library.count()
    assert review.totals == {"=pump": 3, "bed": 3}
    assert [decision.verdict for decision in review.lapsed] == ["added"]

    (folder / HOSTILE).rename(folder / "moved.png")
    (hit, *_) = (hit for hit in review.hits if hit.document.endswith(HOSTILE) and hit.query == "bed")
    library.decide("bed", Crop(hit.document, 1, hit.box), "rejected")
    archive.ingest(folder, workers=1)
    run = cli("takeoff", "--archive", archive.name, "--format", "json", "--export", tmp_path / "count.csv")
    assert run.json()["totals"] == {"=pump": 3, "bed": 2}
    rows = list(csv.reader((tmp_path / "count.csv").read_text("utf-8-sig").splitlines()))
    assert ["'=pump", "all", "", "3", "0"] in rows

    with pytest.raises(InkgraphError, match="another symbol has this name"):
        library.change("bed", rename="=pump")
    with pytest.raises(InkgraphError, match="blank"):
        library.add("nothing", [np.full((50, 50), 255, np.uint8)])
    whole, part = example(SYMBOLS["bed"]), example(SYMBOLS["bed"])
    part[25:60, 28:110] = 255
    for unlike, beds in ([], 2), ([whole], 0):
        library.change("bed", examples=[part], unlike=unlike)
        assert library.count().totals["bed"] == beds
    archive.drop()
    assert library.symbols() == []


def test_decisions_count_once_when_copies_become_one_and_follow_a_move_through_a_rebuild(archive, tmp_path):
    boxes = drawing_set(archive, folder := tmp_path / "set")
    library = archive.library
    library.add("pump", [Crop("a.png", 1, boxes[0])])
    shutil.copy(folder / "a.png", folder / "copy.png")
    archive.ingest(folder, workers=1)
    for name in "a.png", "copy.png":
        library.decide("pump", Crop(name, 1, list(boxes[0])), "accepted")
    library.decide("pump", Crop("a.png", 1, boxes[1][2:] + boxes[1][:2]), "rejected")
    (folder / "copy.png").unlink()
    archive.ingest(folder, prune=True, workers=1)
    assert library.count().totals == {"pump": 4}

    archive.ingest(folder.rename(tmp_path / "moved"), workers=1)
    archive.cypher("MATCH (d:Document {archive: $archive}) SET d.extraction = 0", write=True)
    assert len(archive.check().paths("rebuilt")) == 2
    assert library.count().totals == {"pump": 4}

    archive.report(tmp_path / "out.html", archive.query({"other": example(SYMBOLS["pump"])}, k=None))
    report = (tmp_path / "out.html").read_text()
    assert report.count("<figure") == 5 and ">pump<" not in report


def rendered(page, zoom):
    with closing(page.render(zoom)) as bitmap:
        return np.asarray(bitmap.to_pil().convert("RGB")).astype(int).T


def test_exports_mark_the_original_pages_wherever_they_are_turned_and_cropped(archive, tmp_path, cli):
    drawing_set(archive, folder := tmp_path / "set")
    Image.open(folder / "a.png").save(tmp_path / "plain.pdf", resolution=100)
    with closing(pdfium.PdfDocument(tmp_path / "plain.pdf")) as turned:
        turned[0].set_rotation(90)
        turned[0].set_cropbox(20, 10, 640, 425)
        turned.save(folder / "c.pdf")
    archive.ingest(folder, workers=1)
    Image.fromarray(example(SYMBOLS["pump"])).save(pump := tmp_path / "<pump>.png")
    exports = [
        part for ending in ("pdf", "json", "html") for part in ("--export", tmp_path / f"out.{ending}")
    ]
    assert cli("query", pump, "--all", "--archive", archive.name, *exports).status == 0

    counted = json.loads((tmp_path / "out.json").read_text())
    assert [tally["count"] for tally in counted["sheets"]] == [3, 2, 3]
    with closing(pdfium.PdfDocument(tmp_path / "out.pdf")) as marked:
        assert [pdfium.raw.FPDFPage_GetAnnotCount(page) for page in marked] == [3, 2, 3]
        assert marked[2].get_rotation() == 90
        shown = {"a.png": rendered(marked[0], 900 / marked[0].get_width()), "c.pdf": rendered(marked[2], 1)}
    for name, (red, _, blue) in shown.items():
        xs, ys = np.nonzero(blue - red > 60)
        boxes = np.array([hit["box"] for hit in counted["results"] if hit["document"].endswith(name)])
        expected = [*boxes[:, :2].min(axis=0), *boxes[:, 2:].max(axis=0)]
        assert [xs.min(), ys.min(), xs.max(), ys.max()] == pytest.approx(expected, abs=16)
    report = (tmp_path / "out.html").read_text()
    assert report.count("<figure") == 8
    assert "&lt;pump&gt;" in report and "<img src=x" not in report

    assert cli("count", pump, "--archive", archive.name, "--export", tmp_path / "out.xls").status == 2
    assert (
        "archive's drawings"
        in cli("count", pump, "--archive", archive.name, "--export", folder / "c.pdf").stderr
    )
    (folder / "c.pdf").unlink()
    run = cli("count", pump, "--archive", archive.name, "--export", tmp_path / "out.pdf")
    assert run.status == 0 and "c.pdf has moved or changed" in run.stderr
