"""Counting as an estimator does, and the ways in which other tools are reported to fail at it."""

import ezdxf
import numpy as np
import pytest
from PIL import Image
from spotting import centre, ingested, lattice, pictures, save

from inkgraph import Crop, InputError
from inkgraph.synthetic import SYMBOLS, Drawing, Pose, Symbol, cluttered_sheet, example
from inkgraph.synthetic.shapes import circle, line, polygon, rectangle, turn

TRIANGLE = Symbol("triangle", [polygon(-30 + 25j, 30 + 25j, -28j)])
BOXED = Symbol("boxed", [*TRIANGLE.lines, rectangle(-42, -42, 42, 42)])
RECEPTACLE = Symbol("receptacle", [circle(0, 18), line(-7 - 17j, -7 + 34j), line(7 - 17j, 7 + 34j)])
DRAIN = Symbol("drain", [line(a, b) for a, b in zip(circle(0, 30)[:-1], circle(0, 30)[1:], strict=True)])
FITTING = Symbol("fitting", [rectangle(-80, -40, 80, 40), line(-40j, 40j)])
FRAME = Symbol("frame", [rectangle(-45, -28, 45, 28)])
THERMOSTAT = Symbol("thermostat", [circle(0, 30), line(-12 - 13j, 12 - 13j), line(-13j, 17j)])
HEXAGON = Symbol("hexagon", [polygon(*(34 * turn(60 * corner) for corner in range(6)))])
WORDS = ["RS", "SI", "RS", "K7", "SI", "RS"]


def lettered(*words, frame=FRAME):
    drawing = lattice([frame] * len(words), columns=len(words), pitch=110 if len(words) == 1 else 220)
    for planted, word in zip(drawing.truth, words, strict=True):
        drawing.write(word, *centre(planted.box), height=30)
    return drawing


def thermostats():
    drawing = Drawing(1300, 260)
    for n in range(6):
        drawing.plant(THERMOSTAT, Pose(130 + 200 * n, 130, angle=7 + 53 * n, scale=1.5))
    return drawing


def ceiling():
    drawing = Drawing(1200, 640)
    for x in range(0, 1200, 80):
        drawing.rule(x, x + 640j)
        drawing.rule(x * 1j, 1200 + x * 1j)
    drawing.pixels = np.maximum(drawing.pixels, 160)
    for x in (240, 560, 880):
        drawing.plant(FITTING, Pose(x, 280))
    return drawing


def wired():
    drawing = lattice([SYMBOLS["pump"]] * 4, pitch=260)
    drawing.rule(130j, 1500 + 130j)
    drawing.write("P-101", 150, 70)
    return drawing


def walled():
    drawing = lattice([SYMBOLS["desk"]] * 3, pitch=260)
    top = round(drawing.truth[0].box[1])
    drawing.pixels[top - 30 : top + 2, :260] = 0
    return drawing


def near_misses():
    other = Symbol("other", [BOXED.lines[1], line(-30 + 25j, -28j, 30 + 25j)])
    return lattice([BOXED, BOXED, other])


def write_dxf(path):
    """Four inserts of a block, two of them mirrored by a negative extrusion, each with a tag."""
    document = ezdxf.new()
    block = document.blocks.new("PUMP")
    for points in [*SYMBOLS["pump"].lines, *SYMBOLS["pump"].fills]:
        block.add_lwpolyline([(z.real, -z.imag) for z in points])
    for place in range(4):
        x, flip = 5000 + 400 * place, -1 if place % 2 else 1
        document.modelspace().add_blockref("PUMP", (flip * x, 300), {"extrusion": (0, 0, flip)})
        document.modelspace().add_text(f"P-{place}", height=18).set_placement((x - 20, 390))
    document.saveas(path)


def write_large_pdf(path):
    """An A0 page with three triangles of 2.5 mm."""
    shapes = "".join(f"{x} 900 m {x + 7} 900 l {x + 3.5} 906.2 l s\n" for x in (100, 1700, 3300))
    content = f"0.3 w {shapes}"
    path.write_text(
        "%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
        "2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
        "3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 3370 2384]/Contents 4 0 R>>endobj\n"
        f"4 0 obj<</Length {len(content)}>>stream\n{content}\nendstream endobj\n"
        "trailer<</Root 1 0 R>>\nstartxref\n0\n%%EOF\n"
    )


@pytest.fixture(scope="module")
def sheets(database, tmp_path_factory):
    folder = tmp_path_factory.mktemp("count")
    write_dxf(folder / "cad.dxf")
    write_large_pdf(folder / "large.pdf")
    twins = [SYMBOLS[name] for name in ("gate-valve", "check-valve", "basin", "sink-unit")]
    drawings = {
        "receptacles": lattice([RECEPTACLE] * 62, columns=10, pitch=110),
        "drains": lattice([DRAIN] * 5),
        "triangles": lattice([TRIANGLE] * 4 + [BOXED] * 3),
        "twins": lattice(twins * 3, pitch=300, angle=30),
        "lettered": lettered(*WORDS),
        "keynotes": lettered(*"4726", frame=HEXAGON),
        "thermostats": thermostats(),
        "ceiling": ceiling(),
        "wired": wired(),
        "walled": walled(),
        "near": near_misses(),
        "cluttered": cluttered_sheet(950, SYMBOLS.values()),
    }
    with ingested(folder, drawings) as sheets:
        yield sheets


def test_there_is_no_hidden_cap(sheets):
    legend = {"receptacle": example(RECEPTACLE)}
    counted = sheets.count("receptacles", legend)
    assert (counted.totals, counted.complete) == ({"receptacle": 62}, True)
    assert len(sheets.query("receptacles", legend).hits) == 62
    assert not sheets.query("receptacles", legend, k=20).complete


def test_a_round_symbol_of_short_segments_counts_once(sheets):
    assert sheets.count("drains", {"drain": example(DRAIN)}).totals == {"drain": 5}


def test_a_careless_box_on_the_sheet_counts_itself_and_the_others(sheets):
    counted = sheets.count("wired", {"pump": Crop("wired.png", 1, (50, 68, 215, 195))})
    assert sorted(round(centre(hit.box)[0] / 130) for hit in counted.hits) == [1, 3, 5, 7]


def test_a_wall_that_the_box_cuts_is_no_part_of_the_symbol(sheets):
    x0, y0, x1, y1 = sheets.drawings["walled"].truth[0].box
    counted = sheets.count("walled", {"desk": Crop("walled.png", 1, (x0 - 6, y0 - 14, x1 + 6, y1 + 6))})
    assert sheets.tally(counted.hits, "walled", "desk") == (3, 0, 0)


@pytest.mark.parametrize("line_width", [3, 36])
def test_an_example_twelve_times_larger_is_found(sheets, line_width):
    hits = sheets.count("receptacles", {"receptacle": example(RECEPTACLE, 12, line_width)}).hits
    assert [hit.scale for hit in hits] == pytest.approx([1 / 12] * 62, rel=0.08)


def test_a_part_is_not_counted_inside_its_whole(sheets):
    legend = {"triangle": example(TRIANGLE), "boxed": example(BOXED)}
    assert sheets.count("triangles", legend).totals == {"triangle": 4, "boxed": 3}


def test_a_counter_example_takes_away_what_it_explains_better(sheets):
    hits = sheets.query("triangles", {"triangle": example(TRIANGLE)}, unlike=example(BOXED)).hits
    assert sheets.tally(hits, "triangles", "triangle") == (4, 0, 0)


def test_near_twins_go_to_the_better_fit_and_an_absent_symbol_counts_zero(sheets):
    names = ("gate-valve", "check-valve", "basin", "sink-unit")
    counted = sheets.count("twins", pictures(*names, "bed"))
    assert counted.totals == dict.fromkeys(names, 3) | {"bed": 0}
    assert sheets.judge(counted.hits, "twins").overall.f1 == 1


def test_a_cluttered_sheet_is_counted(sheets):
    assert sheets.judge(sheets.count("cluttered", pictures(*SYMBOLS)).hits, "cluttered").overall.f1 >= 0.9


def test_an_example_eight_pixels_wide_is_refused(sheets, tmp_path):
    with pytest.raises(InputError, match=r"tiny\.png: the example is only \d+ pixels across"):
        sheets.archive.count(save(tmp_path / "tiny.png", example(TRIANGLE, 0.11, 1)))


def test_a_whole_sheet_is_refused_as_an_example(sheets):
    sheet = Drawing(3000, 3000)
    for x, y in np.ndindex(20, 20):
        sheet.plant(TRIANGLE, Pose(100 + 140 * x, 100 + 140 * y))
    with pytest.raises(InputError, match="a whole drawing, of 400 parts"):
        sheets.archive.count({"sheet": sheet.pixels})


def test_a_circle_in_the_legend_does_not_make_a_hexagon_strict_about_its_text(sheets):
    legend = {"keynote": lettered("4", frame=HEXAGON).pixels, "thermostat": example(THERMOSTAT)}
    assert sheets.count("keynotes", legend).totals == {"keynote": 4, "thermostat": 0}


def test_a_round_symbol_takes_its_angle_from_its_letter(sheets):
    hits = sheets.count("thermostats", {"thermostat": example(THERMOSTAT)}).hits
    angles = [hit.angle for hit in sorted(hits, key=lambda hit: hit.box)]
    assert angles == pytest.approx([7 + 53 * n for n in range(6)], abs=5)


def test_a_grey_grid_does_not_match_black_fittings(sheets):
    hits = sheets.count("ceiling", {"fitting": example(FITTING)}).hits
    assert sheets.tally(hits, "ceiling", "fitting") == (3, 0, 0)


def test_near_misses_are_listed_apart(sheets):
    counted = sheets.count("near", {"boxed": example(BOXED)})
    assert (counted.totals, len(counted.doubtful)) == ({"boxed": 2}, 1)
    assert [(tally.count, tally.doubtful) for tally in counted.sheets] == [(2, 1)]


@pytest.mark.parametrize("shade", [0, 255])
def test_a_crop_with_a_transparent_background_is_found(sheets, tmp_path, shade):
    pixels = example(RECEPTACLE)
    Image.fromarray(np.dstack([np.full_like(pixels, shade)] * 3 + [255 - pixels])).save(tmp_path / "r.png")
    assert sheets.count("receptacles", tmp_path / "r.png").totals == {"r": 62}


def test_mirrored_blocks_stay_in_place_and_report_their_tags(sheets):
    hits = sorted(
        sheets.count("cad", Crop("cad.dxf", 1, (4915, 220, 5085, 380))).hits, key=lambda hit: hit.box
    )
    assert [centre(hit.box)[0] for hit in hits] == pytest.approx([5000, 5400, 5800, 6200], abs=25)
    assert [(hit.mirrored, hit.tag) for hit in hits] == [(n % 2 == 1, f"P-{n}") for n in range(4)]


def test_a_small_symbol_survives_on_a_very_large_page(sheets):
    hits = sheets.count("large", {"triangle": example(TRIANGLE)}).hits
    assert sorted(centre(hit.box) for hit in hits) == [
        pytest.approx((x + 3.5, 2384 - 903.1), abs=1) for x in (100, 1700, 3300)
    ]


def words_of(hits):
    return [WORDS[int(centre(hit.box)[0] // 220)] for hit in hits]


def test_equal_text_ranks_first_and_other_text_next_unless_it_is_ignored(sheets):
    hits = sheets.query("lettered", lettered("RS").pixels).hits
    assert (words_of(hits)[:3], len(hits)) == (["RS"] * 3, 6)
    assert hits[2].score - hits[3].score > 0.05
    blind = sheets.query("lettered", lettered("RS").pixels, ignore_text=True).hits
    assert blind[0].score - blind[5].score < 0.05


def test_text_must_match_only_where_it_tells_the_legend_apart(sheets):
    assert sheets.count("lettered", {"any": lettered("RS").pixels}).totals == {"any": 6}
    counted = sheets.count("lettered", {word: lettered(word).pixels for word in ("RS", "SI")})
    assert counted.totals == {"RS": 3, "SI": 2}
    assert words_of(counted.hits) == [hit.query for hit in counted.hits]


def test_the_command_takes_a_legend_folder(sheets, cli, tmp_path):
    save(tmp_path / "triangle.png", example(TRIANGLE))
    save(tmp_path / "boxed" / "small.png", example(BOXED))
    save(tmp_path / "boxed" / "large.png", example(BOXED, 2))
    (tmp_path / "notes.txt").write_text("not a symbol")
    ask = ("count", tmp_path, "--archive", sheets.archive.name, "--document", "triangles.png")
    answer = cli(*ask, "--format", "json").json()
    assert answer["totals"] == {"boxed": 3, "triangle": 4}
    assert (len(answer["results"]), answer["complete"]) == (7, True)
    assert [(row["query"], row["count"]) for row in answer["sheets"]] == [("boxed", 3), ("triangle", 4)]
    assert ["triangle", "all", "4", "0"] in [row.split() for row in cli(*ask).stdout.splitlines()]
