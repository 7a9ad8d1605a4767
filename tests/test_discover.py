import numpy as np
import pytest
from PIL import Image

from inkgraph import Archive, InkgraphError
from inkgraph.sheet import overlap
from inkgraph.synthetic import Drawing, Pose, generate_symbols
from inkgraph.types.discovery import Settings

A, B, C = SYMBOLS = generate_symbols(3, seed=1)
ROOMS = [[(A, B), (C,)], [(A, B), (C,)], [(A, B), (C,)], [(A, B), (A, B)], [(C,), (C,)]]


def sheet(number, rooms):
    """Two rooms, each with its symbols and a caption. On every other sheet a line crosses them."""
    drawing = Drawing(1000, 620)
    for row, symbols in enumerate(rooms):
        top = 20 + 300j * row + 20j
        drawing.rule(top, top + 950, top + 950 + 270j, top + 270j, top)
        drawing.write("ROOM 101 ROOM 110", 700, top.imag + 60, 22)
        for place, symbol in enumerate(symbols):
            x, angle = 150 + 260 * place + 23 * number, 67 * number + 140 * row + 31 * place * number
            drawing.plant(symbol, Pose(x, top.imag + 135, angle=angle, scale=1 + 0.05 * number))
    if number % 2:
        drawing.rule(60 + 140j, 600 + 170j)
    return drawing


@pytest.fixture(scope="module")
def plans(database, tmp_path_factory):
    folder, boxes = tmp_path_factory.mktemp("plans"), {symbol.name: [] for symbol in SYMBOLS}
    for number, rooms in enumerate(ROOMS):
        drawing = sheet(number, rooms)
        Image.fromarray(drawing.pixels).save(folder / f"{number}.png")
        for planted in drawing.truth:
            boxes[planted.label].append((f"{folder}/{number}.png", planted.box))
    with Archive(f"test-discover-{id(folder)}") as archive:
        archive.ingest(folder, workers=1)
        yield archive, archive.discover(Settings(transactions="region")), boxes
        archive.drop()
        assert not archive.cypher("MATCH (n:DiscoveredSymbol|Rule {archive: $archive}) RETURN n")


def covers(hits, boxes):
    return len(hits) == len(boxes) and all(
        any(hit.document == document and overlap(hit.box, box) > 0.8 for hit in hits)
        for document, box in boxes
    )


def ids(found, boxes):
    return [next(s.id for s in found.symbols if covers(s.occurrences, boxes[each.name])) for each in SYMBOLS]


def test_whole_symbols_are_found_and_no_parts_or_letters(plans):
    _, found, boxes = plans
    assert sorted(ids(found, boxes)) == [symbol.id for symbol in found.symbols] == [1, 2, 3]


def test_rules_hold_by_region_and_pages_are_grouped(plans):
    _, found, boxes = plans
    a, b, _ = ids(found, boxes)
    rules = {(*r.implication.antecedent, r.implication.consequent): r for r in found.rules}
    assert {terms for terms, rule in rules.items() if not rule.implication.is_meta} == {(a, b), (b, a)}
    assert (rules[a, b].support, rules[a, b].confidence) == (0.5, 1)
    assert [[document[-5] for document, _ in group] for group in found.groups] == [
        ["0", "1", "2"],
        ["3"],
        ["4"],
    ]


def test_the_result_is_a_graph(plans):
    archive, found, boxes = plans
    rows = archive.cypher(
        """
        MATCH (given:DiscoveredSymbol {archive: $archive})<-[:IF]-(:Rule)-[:THEN]->(then:DiscoveredSymbol)
        RETURN given.id AS given, then.id AS then, COUNT { (given)-[:OCCURS_ON]->(:Page) } AS occurrences
        """
    )
    a, b, _ = ids(found, boxes)
    assert sorted(tuple(row.values()) for row in rows) == sorted([(a, b, 5), (b, a, 5)])


def test_count_reads_the_legend(plans, cli, tmp_path):
    archive, *_ = plans
    asked = "discover", "--last", "--archive", archive.name
    printed = cli(*asked, "--images", tmp_path / "legend", "--format", "json").json()
    assert {"document", "page", "box"} < set(printed["symbols"][0]["occurrences"][0])
    assert list(archive.count(tmp_path / "legend").totals.values()) == [5, 5, 5]
    assert "not empty" in cli(*asked, "--images", tmp_path / "legend").stderr
    assert " => " in cli(*asked, "--show", "rules").stdout


def test_names_survive_another_run(plans, cli, tmp_path):
    archive, found, boxes = plans
    name, (a, b, _) = "../pump: 50%", ids(found, boxes)
    assert (
        name
        in cli("discover", "--name", f"{a}={name}", "--images", tmp_path, "--archive", archive.name).stdout
    )
    assert len(archive.count(tmp_path).totals) == 3
    for id, wrong, cause in (
        (b, name.upper(), "already called"),
        (9, "x", "no symbol 9"),
        (b, "a\nb", "printable"),
    ):
        with pytest.raises(InkgraphError, match=cause):
            archive.name_symbol(id, wrong)
    (kept,) = archive.discover(Settings(least=40)).symbols
    assert kept.name == name
    assert covers(kept.occurrences, boxes[A.name])
    assert archive.discovered().symbols == (kept,)


def test_a_limit_is_reported(plans):
    archive, found, _ = plans
    assert found.complete
    assert not archive.discover(Settings(trials=1)).complete


def test_textures_text_and_blank_pages_have_no_symbols(archive, tmp_path):
    y, x = np.indices((400, 400))
    inks = {"grid": (x % 24 < 3) | (y % 24 < 3), "hatching": (x % 14 < 3) | (y % 396 < 3), "blank": x < 0}
    for name, ink in inks.items():
        Image.fromarray(np.pad(~ink, 20, constant_values=True)).save(tmp_path / f"{name}.png")
    text = Drawing(500, 200)
    for row in range(3):
        text.write("B O A R D  8 0 8", 250, 50 + 50 * row, 30)
    Image.fromarray(text.pixels).save(tmp_path / "text.png")
    archive.ingest(tmp_path, workers=1)
    assert archive.discover().symbols == ()


def test_symbols_that_are_often_wired_together_are_found_apart(archive, tmp_path):
    """Every ground but two hangs from a capacitor, so that a plate, a wire and a ground are one piece."""
    drawing, truth = Drawing(1500, 900), {"capacitor": [], "ground": []}
    for place in range(10):
        at = 150 + 280 * (place % 5) + 1j * (150 + 420 * (place // 5) + 17 * place)
        if place < 8:
            drawing.rule(at - 90j, at - 10j)
            drawing.rule(at + 10j, at + 100j)
            for side in (-1, 1):
                drawing.rule(at + 10j * side - 30, at + 10j * side + 30)
            truth["capacitor"].append(at)
        if place > 2:
            drawing.rule(at + 50j, at + 100j, at + 100j + 30, at + 135j, at + 100j - 30, at + 100j)
            truth["ground"].append(at + 115j)
    Image.fromarray(drawing.pixels).save(tmp_path / "circuit.png")
    archive.ingest(tmp_path, workers=1)
    places = np.array([*truth["capacitor"], *truth["ground"]])
    held = [
        sorted(
            int(row)
            for x0, y0, x1, y1 in (hit.box for hit in symbol.occurrences)
            for row in np.flatnonzero(
                (x0 < places.real) & (places.real < x1) & (y0 < places.imag) & (places.imag < y1)
            )
        )
        for symbol in archive.discover().symbols
    ]
    assert sorted(held) == [list(range(8)), list(range(8, 15))]
