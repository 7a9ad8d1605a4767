"""A name that a user types finds a file whose accents are stored the other way, as they are on macOS."""

import os
from pathlib import Path
from unicodedata import normalize

import pytest

from inkgraph import Hit
from inkgraph.evaluation.scoring import Truth, score
from inkgraph.filenames import select
from inkgraph.ingest.outlines import RegionFolder
from inkgraph.layout.files import read_labels
from inkgraph.layout.groups import Grouping

either_way = pytest.mark.parametrize(("typed", "stored"), [("NFC", "NFD"), ("NFD", "NFC")])


@either_way
@pytest.mark.parametrize("pattern", ["{root}/étage", "étage/café.png", "caf?.png", "é*/*.png"])
def test_patterns(tmp_path, typed, stored, pattern):
    path = normalize(stored, str(tmp_path / "étage" / "café.png"))
    paths = [path, str(tmp_path / "etage" / "other.png")]
    assert select(paths, [normalize(typed, pattern.format(root=tmp_path))]) == [path]


def test_of_two_paths_that_look_alike_the_exact_one_is_meant(tmp_path):
    paths = [normalize(form, os.fspath(tmp_path / "café.png")) for form in ("NFC", "NFD")]
    assert [select(paths, [path]) for path in paths] == [paths[:1], paths[1:]]


@either_way
def test_labels(tmp_path, typed, stored):
    (tmp_path / "labels.csv").write_text(normalize(typed, "étage/café.png,menu"), encoding="utf-8")
    grouping, path = Grouping(read_labels(tmp_path / "labels.csv")), normalize(stored, "/étage/café.png")
    assert grouping.label(path) == "menu" and grouping.unused([path]) == []


@either_way
def test_the_documents_and_labels_of_truth(typed, stored):
    label, box = normalize(stored, "évier"), (0, 0, 10, 10)
    hit = Hit(label, 1, normalize(stored, "/plans/café.png"), 1, box, 1, 0, 1, False, True, None, 1)
    scored = score([hit], [Truth(normalize(typed, "évier"), normalize(typed, "café"), 1, box)])
    assert list(scored.symbols) == [label] and scored.map == 1


@either_way
def test_region_files(tmp_path, typed, stored):
    page = '<PcGts><Page imageFilename="thé.png" imageWidth="9" imageHeight="9"/></PcGts>'
    for name in "été/café.xml", "hiver/café.xml", "été/1.xml":
        (file := tmp_path / normalize(typed, name)).parent.mkdir(exist_ok=True)
        file.write_text(normalize(typed, page), encoding="utf-8")
    for document, name in ("/été/café.png", "été/café.xml"), ("/été/thé.png", "été/1.xml"):
        found = RegionFolder(tmp_path).find(Path(normalize(stored, document)))
        assert found.samefile(tmp_path / normalize(typed, name))
