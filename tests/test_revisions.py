"""Finding revisions, rescans and copies of a drawing, and what changed between two."""

import shutil
from types import SimpleNamespace
from uuid import uuid4

import cv2
import numpy as np
import pytest
from archives import count_nodes
from PIL import Image

from inkgraph import Archive
from inkgraph.synthetic import Drawing, Pose, generate_symbols

SYMBOLS = generate_symbols(60)
ANGLE, SCALE = 91.5, 0.8


def sheet(seed, empty):
    """A frame with symbols in 12 places, of which one is left empty."""
    drawing, random = Drawing(1000, 760), np.random.default_rng(seed)
    for place, symbol in enumerate(random.permutation(60)[:12]):
        x, y = np.add((170 + 220 * (place % 4), 160 + 220 * (place // 4)), random.uniform(-15, 15, 2))
        if place != empty:
            drawing.plant(SYMBOLS[symbol], Pose(x, y, angle=30.0 * place))
    cv2.rectangle(drawing.pixels, (20, 20), (980, 740), 0, 3)
    return drawing


def rescan(pixels):
    pose = cv2.getRotationMatrix2D((500, 380), ANGLE, SCALE)
    pose[:, 2] += (-150, 60)
    turned = cv2.GaussianBlur(cv2.warpAffine(pixels, pose, (700, 880), borderValue=255), (0, 0), 0.6)
    return (turned + np.random.default_rng(0).normal(0, 12, turned.shape) > 150).astype(np.uint8) * 255, pose


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder, old, new = tmp_path_factory.mktemp("sheets"), sheet(1, empty=11), sheet(1, empty=0)
    scan, pose = rescan(new.pixels)
    others = [Image.fromarray(sheet(seed, empty=5).pixels) for seed in (2, 4)] + [
        Image.new("L", (300, 200), 255)
    ]
    Image.fromarray(old.pixels).save(folder / "old.png")
    Image.fromarray(scan).save(folder / "scan.png")
    others[0].save(
        folder / "set.tif", save_all=True, append_images=[Image.fromarray(new.pixels), *others[1:]]
    )
    shutil.copy(folder / "old.png", folder / "copy.png")
    named = {path.stem: str(path) for path in folder.iterdir()}
    return SimpleNamespace(
        **named, folder=folder, pose=pose, removed=old.truth[0].box, added=new.truth[-1].box
    )


@pytest.fixture(scope="module")
def sheets(database, files):
    with Archive(f"test-{uuid4().hex}") as archive:
        archive.ingest(files.folder, workers=1)
        yield archive


def places(found):
    return [(hit.document, hit.page) for hit in found.hits]


def test_a_copy_a_revision_and_a_rescan_are_found_and_nothing_else(sheets, files, cli):
    answer = cli("similar", files.old, "--by", "content", "--archive", sheets.name, "--format", "json").json()
    rows = {(row["document"], row["page"]): row for row in answer["results"]}
    assert answer["complete"] and rows.keys() == {(files.copy, 1), (files.set, 2), (files.scan, 1)}
    assert (rows[files.copy, 1]["rank"], rows[files.copy, 1]["score"]) == pytest.approx((1, 1))
    assert 0.8 < rows[files.set, 2]["score"] < 0.99
    assert (rows[files.scan, 1]["angle"], rows[files.scan, 1]["scale"]) == pytest.approx(
        (ANGLE, SCALE), rel=0.003
    )


def test_each_page_of_a_file_is_a_query_and_the_bands_lose_nothing(sheets, files):
    found, everything = (
        sheets.similar(files.set, "content"),
        sheets.similar(files.set, "content", exhaustive=True),
    )
    assert [hit.query_page for hit in found.hits] == [2, 2, 2] and places(found)[0] == (files.scan, 1)
    assert found.hits == everything.hits and found.compared < everything.compared


def test_a_crop_that_was_never_ingested_finds_its_sheet(sheets, files, tmp_path):
    Image.fromarray(sheet(4, empty=5).pixels[:, 280:]).save(tmp_path / "crop.png")
    assert places(sheets.similar(tmp_path / "crop.png", "content")) == [(files.set, 3)]


def test_a_scan_whose_lines_are_broken_finds_its_sheet(sheets, files, tmp_path):
    pixels = sheet(2, empty=5).pixels
    y, x = np.indices(pixels.shape)
    pixels[(x + 2 * y) % 23 < 4] = 255
    Image.fromarray(pixels).save(tmp_path / "faint.png")
    assert places(sheets.similar(tmp_path / "faint.png", "content")) == [(files.set, 1)]


def test_near_duplicates_are_listed_once(sheets, files, cli):
    answer = cli("duplicates", "--min-score", 0.97, "--archive", sheets.name, "--format", "json").json()
    pairs = [(p["document"], p["page"], p["other_document"], p["other_page"]) for p in answer["pairs"]]
    assert sorted(pairs) == [(files.copy, 1, files.old, 1), (files.scan, 1, files.set, 2)]


def test_diff_boxes_what_was_added_and_removed_in_each_pages_units(files, cli, tmp_path):
    answer = cli("diff", files.old, files.scan, "--picture", tmp_path / "diff.png", "--format", "json").json()
    assert sorted(change["kind"] for change in answer["changes"]) == ["added", "removed"]
    with Image.open(tmp_path / "diff.png") as picture:
        pixels = np.asarray(picture.convert("RGB")).astype(int)
    for change in answer["changes"]:
        assert change["box_before"] == pytest.approx(getattr(files, change["kind"]), abs=6)
        centre = np.reshape(change["box_after"], (2, 2)).mean(axis=0)
        assert centre == pytest.approx(
            files.pose @ [*np.reshape(change["box_before"], (2, 2)).mean(0), 1], abs=2
        )
        blue_over_red = (pixels[..., 2] - pixels[..., 0]) * (1 if change["kind"] == "added" else -1)
        coloured = np.argwhere(blue_over_red > 100)[:, ::-1] * 700 / pixels.shape[1]
        assert (coloured.min(axis=0) + coloured.max(axis=0)) / 2 == pytest.approx(centre, abs=4)


def test_a_rescan_has_no_changes_and_documents_need_no_file(sheets):
    assert sheets.diff("set.tif", "scan.png", pages=(2, 1)).changes == ()


@pytest.mark.parametrize(("page", "message"), [(4, "too little in common"), (9, "there is no page 9")])
def test_diff_says_why_it_cannot_compare(files, cli, page, message):
    run = cli("diff", files.old, files.set, "--pages", 1, page)
    assert run.status == 1 and message in run.stderr


def test_fingerprints_follow_the_pages_and_archives_stay_apart(sheets, archive, database, files, tmp_path):
    nodes, path = count_nodes(database), tmp_path / "sheet.png"
    for seed, expected in (1, [(str(path), 1)]), (2, []):
        Image.fromarray(sheet(seed, empty=3).pixels).save(path)
        archive.ingest(path, kind="layout", workers=1)
        assert places(archive.similar(files.old, "content")) == expected
    archive.remove(path)
    assert archive.cypher("MATCH (b:Band {archive: $archive}) RETURN b") == []
    archive.drop()
    assert count_nodes(database) == nodes
