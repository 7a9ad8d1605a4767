"""Keyword spotting through the store and the command line."""

import shutil
from types import SimpleNamespace
from uuid import uuid4

import cv2
import manuscript
import numpy as np
import pytest

from inkgraph import Archive, InkgraphError, InputError
from inkgraph.exports.graph_files import read_gxl
from inkgraph.sheet import Sheet, overlap
from inkgraph.types.requests import Crop
from inkgraph.words import ranking
from inkgraph.words.graphs import GRAPHS
from inkgraph.words.ink import handwriting

COUNT_WORDS = "MATCH (:InkgraphPage {archive: $archive})-[:HAS_WORD]->(w) RETURN count(w) AS n"
COUNT_ORPHANS = """
MATCH (n:Word|WordGraph) WHERE NOT EXISTS { (:InkgraphPage)-[:HAS_WORD|HAS_GRAPH*1..2]->(n) }
RETURN count(n) AS n
"""


@pytest.fixture(scope="module")
def letters(database, tmp_path_factory):
    """Two pages, segmented by inkgraph, with each word twice on each."""
    folder = tmp_path_factory.mktemp("letters")
    pages = {str(folder / f"{seed}.png"): manuscript.page(seed, skew=3 * seed) for seed in (0, 1)}
    for seed, page in enumerate(pages.values()):
        page.save(folder / f"{seed}.png")
    with Archive(f"test-{uuid4().hex}") as archive:
        assert not archive.ingest(folder, kind="handwriting", workers=1).failed
        yield SimpleNamespace(archive=archive, pages=pages)


def texts(hits, pages):
    """The true word under each hit."""
    return [
        next((text for text, box in pages[hit.document].words if overlap(box, hit.box) > 0.7), None)
        for hit in hits
    ]


def statuses(report):
    return [outcome.status for outcome in report.outcomes]


def test_every_occurrence_comes_first_and_once(letters):
    for text in manuscript.WORDS:
        hits = letters.archive.words(manuscript.word(text, zoom=2), k=6).hits
        assert [found == text for found in texts(hits, letters.pages)] == [True] * 4 + [False] * 2
        assert [hit.scale for hit in hits[:4]] == pytest.approx([0.5] * 4, rel=0.25)
        assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)


def test_the_list_says_when_it_was_cut(letters):
    example = manuscript.word("glade")
    everything, two = (letters.archive.words(example, k=k) for k in (None, 2))
    assert texts(everything.hits, letters.pages) == ["glade"] * 4
    assert everything.complete and not two.complete
    assert two.hits == everything.hits[:2]
    assert not letters.archive.words(manuscript.word("tctctc"), k=None).hits


def test_a_box_finds_itself_first_even_with_a_piece_of_the_next_word(letters):
    document, page = next(iter(letters.pages.items()))
    text, (x0, y0, x1, y1) = page.words[1]
    hits = letters.archive.words(Crop(document, 1, (x0 - 8, y0 - 5, x1 + 65, y1 + 5)), k=4).hits
    assert texts(hits, letters.pages) == [text] * 4
    assert overlap(hits[0].box, (x0, y0, x1, y1)) > 0.8 and hits[0].score > 0.9


def test_the_command_takes_a_folder_of_examples_and_draws_the_hits(letters, cli, tmp_path):
    (tmp_path / "either").mkdir()
    for text in ("mink", "chief"):
        cv2.imwrite(str(tmp_path / "either" / f"{text}.png"), manuscript.word(text))
    options = "--archive", letters.archive.name, "--format", "json", "--images", tmp_path / "seen"
    results = cli("words", tmp_path / "either", "-k", 4, "--document", "1.png", *options).json()["results"]
    assert [(hit["query"], hit["rank"], hit["page"]) for hit in results] == [
        ("either", n, 1) for n in (1, 2, 3, 4)
    ]
    found = texts([SimpleNamespace(**hit) for hit in results], letters.pages)
    assert sorted(found) == ["chief", "chief", "mink", "mink"]
    assert len(list((tmp_path / "seen").glob("*.png"))) == 2


def test_the_six_graphs_are_stored_and_written_as_gxl(letters, cli, tmp_path):
    rows = letters.archive.cypher("""
        MATCH (:Page {archive: $archive})-[:HAS_WORD]->(w:Word {doubt: 0})-[:HAS_GRAPH]->(g:WordGraph)
        WHERE all(x IN g.x WHERE w.box[0] - 2 < x < w.box[2] + 2) AND size(g.tail) > 10
        RETURN g.kind AS kind, count(*) AS words""")
    assert {row["kind"]: row["words"] for row in rows} == dict.fromkeys(GRAPHS, 40)
    run = cli(
        "word-graphs", "0.png", tmp_path, "--graph", "split", "--scaled", "--archive", letters.archive.name
    )
    assert run.status == 0, run.stderr
    centred = letters.archive.word_graphs("0.png", kind="split")
    for file, plain in zip(sorted(tmp_path.iterdir()), centred, strict=True):
        scaled = read_gxl(file)
        x, true_x = (np.array([x for _, x in graph.nodes(data="x")]) for graph in (scaled, plain))
        assert (x.mean(), x.std(), scaled.size()) == pytest.approx((0, 1, plain.size()))
        assert x * scaled.graph["x_std"] == pytest.approx(true_x)


def test_bad_requests_are_explained(letters, archive, cli, tmp_path):
    with pytest.raises(InputError, match="blank"):
        letters.archive.words(np.full((40, 90), 200, np.uint8))
    with pytest.raises(InputError, match="too small"):
        letters.archive.words(255 - 255 * np.pad(np.eye(8, dtype=np.uint8), 4))
    with pytest.raises(InputError, match="too much ink"):
        letters.archive.words(np.tile(manuscript.word("lemon"), (12, 10)))
    with pytest.raises(InputError, match="no such folder"):
        archive.ingest(tmp_path, kind="handwriting", regions=tmp_path / "absent")
    assert cli("ingest", tmp_path, "--regions", tmp_path).status == 2
    archive.ingest(tmp_path)
    with pytest.raises(InkgraphError, match="--kind handwriting"):
        archive.words(manuscript.word("lemon"))


def test_words_follow_their_document_and_its_regions(archive, tmp_path):
    page = manuscript.page(2, lines=2)
    scan, outlines = page.save(tmp_path / "scan.png"), page.outline(tmp_path / "scan.svg")
    text = page.words[0][0]

    def ingest(**options):
        return [s for s in statuses(archive.ingest(tmp_path, workers=1, **options)) if s != "skipped"]

    def found():
        return archive.words(manuscript.word(text), k=100).hits

    assert ingest(kind="handwriting", regions=tmp_path) == ["added"]
    assert (len(found()), found()[0].tag) == (8, f"{text}-0")
    assert ingest(kind="handwriting", regions=tmp_path) == ["unchanged"]
    page.outline(outlines, count=3)
    assert statuses(archive.ingest(scan, workers=1)) == ["replaced"]
    outlines.write_text("<svg")
    assert "scan.svg" in archive.ingest(scan, workers=1).failed[str(scan)]
    assert len(found()) == 3

    outlines.unlink()
    before = [(hit.tag, hit.box, hit.score) for hit in found()]
    archive.cypher("MATCH (d:Document {archive: $archive}) SET d.extraction = 0", write=True)
    assert statuses(archive.check()) == ["rebuilt"]
    assert [(hit.tag, hit.box, hit.score) for hit in found()] == before
    shutil.copy(scan, tmp_path / "twin.png")
    assert ingest() == ["unchanged", "copied"]
    assert [hit.document for hit in found()[:2]] == [str(scan), str(tmp_path / "twin.png")]
    assert statuses(archive.ingest(scan, kind="word", workers=1)) == ["replaced"]
    assert len(found()) == 3 + 1
    archive.remove(tmp_path)
    assert archive.cypher(COUNT_WORDS)[0]["n"] == archive.cypher(COUNT_ORPHANS)[0]["n"] == 0


def test_the_vector_index_serves_one_archive_and_is_repaired(letters, archive, tmp_path, monkeypatch):
    for text in manuscript.WORDS:
        for seed in (1, 2):
            cv2.imwrite(str(tmp_path / f"{text}-{seed}.png"), manuscript.word(text, seed))
    assert statuses(archive.ingest(tmp_path, kind="word", workers=1)) == ["added"] * 20
    monkeypatch.setattr(ranking, "CANDIDATES", 2)

    def found(**options):
        hits = archive.words(manuscript.word("hijack"), **options).hits
        return [hit.document.removeprefix(f"{tmp_path}/") for hit in hits]

    def index_names():
        return {row["name"] for row in archive.cypher("SHOW VECTOR INDEXES YIELD name")}

    assert sorted(found(k=None)) == ["hijack-1.png", "hijack-2.png"]
    assert len(found(k=500)) == 20
    assert [name[-5:] for name in found(k=10, documents="*-2.png")] == ["2.png"] * 10

    words = (
        "MATCH (d:Document {archive: $archive})-->(:Page)-->(w:Word) WHERE d.path ENDS WITH 'hijack-1.png'"
    )
    (index,) = index_names() & set(archive.cypher(f"{words} RETURN labels(w) AS labels")[0]["labels"])
    archive.cypher(f"{words} REMOVE w.vector", write=True)
    archive.cypher(f"DROP INDEX {index}", write=True)
    with pytest.raises(InkgraphError, match="inkgraph check"):
        found(k=2)
    assert len(archive.check().faults) == 2
    assert sorted(found(k=2)) == ["hijack-1.png", "hijack-2.png"]
    archive.drop()
    assert index not in index_names()
    assert letters.archive.words(manuscript.word("hijack"), k=1).hits[0].accepted


@pytest.mark.parametrize("pitch", range(9, 17))
def test_a_tight_crop_of_close_set_letters_keeps_its_ink(pitch):
    minims = np.full((24, 56), 225, np.uint8)
    for x in range(0, 56, pitch):
        minims[:, x : x + 4] = 80
    minims = cv2.GaussianBlur(minims, (0, 0), 0.8)
    assert np.mean(handwriting(Sheet(minims)).tones > 0) == pytest.approx(4.5 / pitch, abs=0.1)
