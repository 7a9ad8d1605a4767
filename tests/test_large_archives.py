"""The ways of searching that only a large archive calls for, on a small one with the limits lowered."""

import pytest
from spotting import ingested, lattice, pictures, save

from inkgraph import Limits
from inkgraph.synthetic import SYMBOLS, Drawing, Pose, cluttered_sheet
from inkgraph.synthetic.shapes import Symbol, rectangle

NAMES = ("pump", "door", "hob")


@pytest.fixture(scope="module")
def archive(database, tmp_path_factory):
    drawings = {
        f"{n:02}": lattice([SYMBOLS[name] for name in NAMES], pitch=300, angle=30 * n) for n in range(12)
    }
    with ingested(tmp_path_factory.mktemp("large"), drawings) as sheets:
        yield sheets.archive


def places(results):
    return sorted((hit.query, hit.document, round(hit.box[0] / 10)) for hit in results.hits if hit.accepted)


def test_postings_that_come_in_many_parts_give_the_same_hits(archive, monkeypatch):
    whole = archive.query(pictures(*NAMES), k=None)
    monkeypatch.setattr("inkgraph.cypher.scan.POSTINGS_AT_ONCE", 100)
    assert archive.query(pictures(*NAMES), k=None) == whole
    assert len(whole.hits) == 36


def test_each_example_finds_what_it_finds_alone(archive):
    alone = [hit for name in NAMES for hit in archive.query(pictures(name), k=None).hits]
    assert list(archive.query(pictures(*NAMES), k=None).hits) == alone


def test_stopping_early_says_so_and_finds_clear_hits(archive, monkeypatch):
    monkeypatch.setattr("inkgraph.matching.search.FEW_PAGES", 0)
    results = archive.query(pictures("pump"), k=5)
    assert not results.complete
    assert [hit.accepted for hit in results.hits] == [True] * 5


def test_a_small_part_of_an_archive_is_searched_whole(archive, monkeypatch):
    monkeypatch.setattr("inkgraph.matching.search.FEW_PAGES", -100)
    monkeypatch.setattr("inkgraph.matching.search.BUDGETS", (0,))
    results = archive.query(pictures("pump"), limits=Limits("07.png"))
    assert results.complete
    assert [document[-6:] for _, document, _ in places(results)] == ["07.png"]


def test_an_open_archive_notices_when_a_loaded_dump_gives_an_id_to_another_page(database, tmp_path):
    with ingested(tmp_path, {"a": lattice([SYMBOLS["pump"]])}) as sheets:
        archive = sheets.archive
        (before,) = archive.query(pictures("pump"), k=None).hits
        archive.remove(tmp_path)
        database.write("MATCH (c:InkgraphCounter {name: 'page'}) SET c.value = c.value - 1")
        archive.ingest(save(tmp_path / "b.png", lattice([SYMBOLS["hob"]]).pixels))
        assert [hit.page_id for hit in archive.query(pictures("hob"), k=None).hits] == [before.page_id]


def test_a_high_bar_does_not_lose_a_hit_that_clears_it(database, tmp_path):
    with ingested(tmp_path, {"busy": cluttered_sheet(10, SYMBOLS.values(), 40)}) as sheets:
        examples = pictures(*SYMBOLS)
        assert places(sheets.query("busy", examples)) == places(sheets.query("busy", examples, k=1000))


def test_an_example_of_very_many_strokes_finds_itself(database, tmp_path):
    plate = Drawing(560, 560)
    plate.plant(Symbol("plate", [rectangle(-240, -240, 240, 240)]), Pose(280, 280))
    for row in range(19):
        plate.write("S83G6 S92B5 S08R3 G6S9", 280, 64 + 24 * row, height=18)
    with ingested(tmp_path, {"plate": plate}) as sheets:
        assert len(sheets.query("plate", {"plate": plate.pixels}).hits) == 1
