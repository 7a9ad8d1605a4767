"""A planted symbol is found, once, with its pose, whatever the pose and the state of the page."""

import csv
import io
import math
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image
from spotting import centre, ingested, lattice, pictures, save

from inkgraph import Crop, InputError, Limits
from inkgraph.synthetic import SYMBOLS, Drawing, Pose, Symbol, cluttered_sheet, example, floor_plan
from inkgraph.synthetic.shapes import line

FLANGE = Symbol("flange", [line(-15j, 15j) + x for x in (-7, 7)])
CHIRAL = ("bed", "desk", "pump", "transistor")
DAMAGES = ("cracked", "grainy", "blurred", "yellowed", "negative")


def posed(name):
    random, drawing = np.random.default_rng(len(name)), Drawing(2000, 1000)
    for row, column in np.ndindex(2, 4):
        angle, scale = random.uniform(0, 360), math.exp(random.uniform(-0.5, 0.6))
        drawing.plant(SYMBOLS[name], Pose(250 + 500 * column, 250 + 500 * row, angle, scale, row == 1))
    return drawing


def damaged(kind):
    drawing, random = Drawing(1600, 500), np.random.default_rng(0)
    for column in range(3):
        drawing.plant(SYMBOLS["desk"], Pose(300 + 500 * column, 250, 40 * column, 2), line_width=7)
    pixels = drawing.pixels.astype(float)
    if kind == "cracked":
        pixels[np.arange(500) % 45 < 3] = 255
    elif kind == "grainy":
        pixels += random.normal(60, 55, pixels.shape)
    elif kind == "blurred":
        pixels = (cv2.GaussianBlur(pixels, (0, 0), 2) * 0.7 + 50) * np.linspace(0.7, 1, 1600)
    elif kind == "yellowed":
        pixels = (40, 30, 120) + pixels[..., None] / 255 * (195, 185, 40)
    else:
        pixels = (30, 35, 45) + (1 - pixels[..., None] / 255) * (0, 200, 0)
    drawing.pixels = pixels.clip(0, 255).astype(np.uint8)
    return drawing


def stretched():
    pump = SYMBOLS["pump"]
    wide = [[points.real * 1.35 + 1j * points.imag for points in part] for part in (pump.lines, pump.fills)]
    return lattice([Symbol("pump", *wide)] * 2, pitch=300, angle=25)


def overwritten():
    random, drawing = np.random.default_rng(1), Drawing(1800, 900)
    for row, column in np.ndindex(3, 6):
        x, y = 150 + 300 * column, 150 + 300 * row
        drawing.plant(SYMBOLS["door"], Pose(x, y, random.uniform(0, 360), random.uniform(0.9, 1.4)))
        drawing.write("RM-2046", x + random.uniform(-20, 20), y + random.uniform(-20, 20), height=24)
    return drawing


def piped():
    """Thinning kinks each short plate where its pipe meets it."""
    drawing = Drawing(1800, 200)
    for column in range(12):
        x = 80.3 + 140.1 * column
        drawing.plant(FLANGE, Pose(x, 100 + column / 7), line_width=4)
        drawing.draw(Symbol("pipes", [line(7 * side, 60 * side) + x + 100j for side in (-1, 1)]), 4)
    return drawing


@pytest.fixture(scope="module")
def sheets(database, tmp_path_factory):
    drawings = {name: posed(name) for name in CHIRAL} | {kind: damaged(kind) for kind in DAMAGES}
    drawings |= {f"cluttered-{seed}": cluttered_sheet(900 + seed, SYMBOLS.values()) for seed in range(3)}
    drawings |= {"solid": floor_plan(900), "hollow": floor_plan(901, hollow=True)}
    drawings |= {"stretched": stretched(), "blank": Drawing(300, 200)}
    drawings |= {"overwritten": overwritten(), "piped": piped()}
    drawings |= {"upright": lattice([SYMBOLS["table"], SYMBOLS["gate-valve"], SYMBOLS["hob"]], pitch=300)}
    with ingested(tmp_path_factory.mktemp("query"), drawings) as sheets:
        yield sheets


@pytest.mark.parametrize("name", CHIRAL)
def test_a_symbol_is_found_once_under_any_pose(sheets, name):
    results = sheets.query(name, pictures(name))
    assert results.complete
    assert sheets.tally(results.hits, name, name) == (8, 0, 0)
    for planted in sheets.drawings[name].truth:
        hit = min(results.hits, key=lambda hit: math.dist(centre(hit.box), centre(planted.box)))
        assert hit.mirrored == planted.pose.mirrored
        assert abs((hit.angle - planted.pose.angle + 180) % 360 - 180) < 3
        assert hit.scale == pytest.approx(planted.pose.scale, rel=0.05)
        assert hit.box == pytest.approx(planted.box, abs=6)


@pytest.mark.parametrize("kind", DAMAGES)
def test_damage_and_colour_do_not_hide_a_symbol(sheets, kind):
    assert sheets.tally(sheets.query(kind, pictures("desk")).hits, kind, "desk") == (3, 0, 0)


def test_a_stretched_symbol_has_the_geometric_mean_for_its_scale(sheets):
    hits = sheets.query("stretched", pictures("pump")).hits
    assert [hit.scale for hit in hits] == pytest.approx([1.35**0.5] * 2, rel=0.04)


@pytest.mark.parametrize("name", ["table", "gate-valve", "hob"])
def test_a_symmetric_symbol_that_is_upright_is_reported_so(sheets, name):
    (hit,) = sheets.query("upright", pictures(name)).hits
    assert not hit.mirrored
    assert min(hit.angle, 360 - hit.angle) < 2


@pytest.mark.parametrize("names", [("cluttered-0", "cluttered-1", "cluttered-2"), ("solid", "hollow")])
def test_symbols_crossed_by_lines_or_touching_walls_rank_first(sheets, names):
    limits = Limits([f"{name}.png" for name in names])
    results = sheets.archive.query(pictures(*SYMBOLS), k=100, limits=limits)
    assert sheets.judge(results.hits, *names).map >= 0.95


def test_text_through_an_open_symbol_does_not_hide_it(sheets):
    hits = sheets.query("overwritten", pictures("door")).hits
    assert sheets.tally(hits, "overwritten", "door") == (18, 0, 0)


def test_a_short_line_stays_whole_where_another_meets_it(sheets):
    hits = sheets.query("piped", {"flange": example(FLANGE)}, k=12).hits
    assert sheets.tally(hits, "piped", "flange") == (12, 0, 0)


def test_the_best_k_are_the_head_of_all_and_the_cut_is_told(sheets):
    everything, head = (sheets.query("pump", pictures("pump"), k=k) for k in (None, 3))
    assert head.hits == everything.hits[:3]
    assert [hit.rank for hit in head.hits] == [1, 2, 3]
    assert not head.complete
    assert sheets.query("pump", pictures("pump"), k=8).complete


def test_each_example_gets_what_it_would_get_alone_and_at_any_time(sheets):
    both = sheets.archive.query(pictures("basin", "sink-unit"), k=None).hits
    with ThreadPoolExecutor(2) as pool:
        alone = pool.map(lambda name: sheets.archive.query(pictures(name), k=None), ["basin", "sink-unit"])
    assert both == tuple(hit for results in alone for hit in results.hits)


def test_no_match_is_an_answer(sheets):
    for sheet in ("blank", "pump"):
        results = sheets.query(sheet, pictures("bed"))
        assert (results.hits, results.complete) == ((), True)


@pytest.mark.parametrize(
    ("limits", "wanted"),
    [
        ({"mirrored": True}, lambda pose: pose.mirrored),
        ({"mirrored": False}, lambda pose: not pose.mirrored),
        ({"scale": (0.1, 1.0)}, lambda pose: pose.scale <= 1),
        ({"scale": (1.0, 0.1)}, lambda pose: pose.scale <= 1),
        ({"area": (1000, 500, 0, 0)}, lambda pose: pose.x < 1000 and pose.y < 500),
        ({"angle": (270, 90)}, lambda pose: not 90 < pose.angle < 270),
        ({"area": (0, 0, 1000, 500)}, lambda pose: pose.x < 1000 and pose.y < 500),
        ({"pages": [2]}, lambda pose: False),
    ],
)
def test_limits_keep_exactly_the_hits_that_meet_them(sheets, limits, wanted):
    expected = sum(wanted(planted.pose) for planted in sheets.drawings["desk"].truth)
    hits = sheets.query("desk", pictures("desk"), **limits).hits
    assert sheets.tally(hits, "desk", "desk") == (expected, 0, 8 - expected)


def test_a_limit_is_met_by_way_of_a_symmetry(sheets):
    (hit,) = sheets.query("upright", pictures("gate-valve"), mirrored=True).hits
    assert hit.mirrored


def test_several_examples_of_one_symbol_give_each_occurrence_once(sheets):
    examples = {"pump": [example(SYMBOLS["pump"]), example(SYMBOLS["pump"], scale=2)]}
    assert sheets.tally(sheets.query("pump", examples).hits, "pump", "pump") == (8, 0, 0)


@pytest.mark.parametrize(
    ("pixels", "cause"),
    [
        (np.full((60, 60), 255, np.uint8), "blank"),
        (np.zeros((60, 60), np.uint8), "blank"),
        (np.pad(np.zeros((3, 80), np.uint8), 20, constant_values=255), "only a line"),
    ],
)
def test_an_example_without_a_shape_is_refused_by_name(sheets, tmp_path, pixels, cause):
    with pytest.raises(InputError, match=f"poor.png: .*{cause}"):
        sheets.archive.query(save(tmp_path / "poor.png", pixels))


def test_a_box_off_the_page_is_refused(sheets):
    with pytest.raises(InputError, match="not on the page"):
        sheets.archive.query(Crop("pump.png", 1, (5000, 5000, 5100, 5100)))


def test_a_query_needs_no_source_file(database, tmp_path):
    with ingested(tmp_path, {"gone": lattice([SYMBOLS["pump"]])}) as sheets:
        (tmp_path / "gone.png").unlink()
        assert len(sheets.query("gone", pictures("pump")).hits) == 1


def test_the_command_prints_the_contract(sheets, cli, tmp_path):
    file = save(tmp_path / "=pump.png", example(SYMBOLS["pump"]))
    ask = ("query", file, "--all", "--archive", sheets.archive.name, "--document", "pump.png")
    answer = cli(*ask, "--format", "json", "--images", tmp_path / "out").json()
    assert answer["complete"] is True
    first = answer["results"][0]
    assert (first["query"], first["rank"], first["page"]) == ("=pump", 1, 1)
    assert first["document"] == str(sheets.folder / "pump.png")
    assert {"box", "score", "angle", "scale", "mirrored"} <= set(first)
    rows = list(csv.DictReader(io.StringIO(cli(*ask, "--format", "csv").stdout)))
    assert [float(row["x0"]) for row in rows] == [hit["box"][0] for hit in answer["results"]]
    assert rows[0]["query"] == "'=pump"
    assert cli(*ask).stdout.count("pump.png") == 8
    assert len(list((tmp_path / "out").glob("*.png"))) == 2


def test_a_folder_is_one_query_named_after_it(sheets, cli, tmp_path):
    for name in ("pump", "bed"):
        save(tmp_path / "either" / f"{name}.png", example(SYMBOLS[name]))
    documents = ("--document", "pump.png", "--document", "bed.png")
    run = cli(
        "query",
        tmp_path / "either",
        "--all",
        *documents,
        "--archive",
        sheets.archive.name,
        "--format",
        "json",
    )
    assert [hit["query"] for hit in run.json()["results"]] == ["either"] * 16


@pytest.mark.parametrize(
    "arguments",
    [
        (),
        ("a.png", "-k", "3", "--all"),
        ("--box", "a.png:1:3,4"),
        ("a.png", "--page", "0"),
        ("a.png", "--scale", "x"),
    ],
)
def test_wrong_usage_has_status_2(cli, arguments):
    assert cli("query", *arguments).status == 2


def test_the_demo_finds_its_symbol_and_leaves_others_folders_alone(database, cli, tmp_path):
    hits = cli("demo", tmp_path / "demo", "--archive", "test-demo", "--format", "json").json()["results"]
    assert len(hits) == (tmp_path / "demo" / "truth.csv").read_text().count(",desk,") > 0
    assert list((tmp_path / "demo" / "results").glob("query-*.png"))
    assert cli("demo", tmp_path).status == 1


def test_one_picture_gives_the_same_hits_however_it_is_saved(archive, tmp_path):
    upright = Image.fromarray(lattice([SYMBOLS["pump"]] * 2, columns=2, angle=20).pixels)
    turned = Image.Exif()
    turned[ExifTags.Base.Orientation] = 6
    upright.save(tmp_path / "plain.png")
    upright.convert("RGB").save(tmp_path / "colour.webp", lossless=True)
    upright.convert("CMYK").save(tmp_path / "cmyk.tif")
    upright.convert("P").save(tmp_path / "palette.bmp")
    upright.rotate(90, expand=True).save(tmp_path / "turned.png", exif=turned)
    archive.ingest(tmp_path, workers=1)
    found = Counter((hit.box, hit.score) for hit in archive.query(pictures("pump"), k=None).hits)
    assert list(found.values()) == [5, 5]


def test_an_unusable_example_does_not_cost_the_others_their_answer(sheets, cli, tmp_path):
    pump = save(tmp_path / "pump.png", example(SYMBOLS["pump"]))
    blank = save(tmp_path / "blank.png", np.full((60, 60), 255, np.uint8))
    options = ("--archive", sheets.archive.name, "--document", "pump.png", "--format", "json")
    run = cli("query", blank, pump, tmp_path / "gone.png", "--images", tmp_path / "out", *options)
    assert (run.status, run.stdout) == (3, cli("query", pump, *options).stdout)
    assert "blank.png: the example is blank" in run.stderr and "gone.png" in run.stderr
    for wholly_failed in ("query", blank), ("query", pump, "--not", blank), ("count", pump, blank):
        run = cli(*wholly_failed, *options)
        assert (run.status, run.stdout) == (1, "")


def test_no_match_is_exported_in_every_format(sheets, cli, tmp_path):
    pump = save(tmp_path / "pump.png", example(SYMBOLS["pump"]))
    files = [tmp_path / f"none.{ending}" for ending in ("pdf", "csv", "json", "html")]
    exports = [f"--export={file}" for file in files]
    assert (
        cli("count", pump, "--archive", sheets.archive.name, "--document", "blank.png", *exports).status == 0
    )
    assert all(file.stat().st_size for file in files)


def test_a_name_that_is_not_utf8_is_exported(sheets, tmp_path):
    legend = {"caf\udce9": example(SYMBOLS["pump"])}
    sheets.archive.report(tmp_path / "count.csv", sheets.count("pump", legend), legend)
    assert "caf\\udce9,all,,8," in (tmp_path / "count.csv").read_text("utf-8")


def test_a_search_of_no_drawing_says_so(archive, cli, tmp_path):
    pump = save(tmp_path / "pump.png", example(SYMBOLS["pump"]))
    archive.ingest([])
    for command in "query", "count":
        run = cli(command, pump, "--archive", archive.name)
        assert run.status == 0 and "No drawing was searched" in run.stderr
