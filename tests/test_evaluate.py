import json
from xml.etree import ElementTree

import pytest
from PIL import Image

from inkgraph import Archive, Hit, InputError, recognize
from inkgraph.evaluation.scoring import Truth, score
from inkgraph.evaluation.truth import read_truth
from inkgraph.synthetic import Drawing, Pose, example, generate_symbols, write_labelled_set

SYMBOLS = generate_symbols(3)
HEADER = "document,page,label,x0,y0,x1,y1"
VALVE = Truth("válve", "a.png", 1, (10.5, 20, 30.5, 60))


def hit(query, left, value, document="/plans/a.png"):
    return Hit(query, 0, document, 1, (left, 0, left + 10, 10), value, 0, 1, False, True, None, 1)


def test_figures_worked_by_hand():
    truth = [Truth("a", "a.png", 1, (x, 0, x + 10, 10)) for x in (0, 20, 40)]
    truth.append(Truth("b", "a", 1, (60, 0, 70, 10)))
    # Right, the same box again, right, too far off; and a symbol that is not there.
    hits = [hit("a", 20, 0.7), hit("a", 0, 0.9), hit("a", 1, 0.8), hit("a", 44, 0.6), hit("c", 60, 1)]
    scored = score(hits, truth)
    a = scored.symbols["a"]
    assert a.right == (True, False, True, False)
    assert (a.precision, a.recall, a.f1, a.ap) == pytest.approx((1 / 2, 2 / 3, 4 / 7, 5 / 9))
    assert scored.map == pytest.approx(5 / 18)
    assert (scored.overall.precision, scored.overall.recall) == (2 / 5, 2 / 4)
    assert score(hits, truth, iou=0.4).symbols["a"].found == 3


def test_a_name_must_mean_one_document():
    hits = [hit("a", 0, 1, "/old/a.png"), hit("a", 0, 0.9, "/new/a.png")]
    assert score(hits, [Truth("a", r"C:\new\a.png", 1, (0, 0, 10, 10))]).overall.right == (False, True)
    with pytest.raises(InputError, match="more of its path"):
        score(hits, [Truth("a", "a.png", 1, (0, 0, 10, 10))])


@pytest.mark.parametrize(
    "text",
    [
        f"\ufeff{HEADER}\r\na.png,1,válve,10.5,20,30.5,60\r\n,,,,,,\r\n",
        f"sep=;\n{HEADER.replace(',', ';')}\na.png;1,0;válve;10,5;20;30,5;60\n",
        "Boxes\n\nLabel\tNote\tDocument\tPage\tX0\tY0\tX1\tY1\nválve \t\ta.png\t1\t10.5\t20\t30.5\t6E1",
    ],
)
def test_tables_as_spreadsheets_save_them(tmp_path, text):
    (tmp_path / "truth.csv").write_bytes(text.encode())
    assert read_truth(tmp_path / "truth.csv") == [VALVE]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("t.csv", f"{HEADER}\na,1,válve,1,2,3,4".encode("cp1252"), "not UTF-8"),
        ("t.csv", f"{HEADER}\na,1,v,1,5,2,3,4".encode(), "line 2: there are more cells"),
        ("t.csv", f"{HEADER}\na,0,v,1,2,3,4".encode(), "line 2: the page is 0"),
        ("t.csv", f"{HEADER}\na,1,v,1,2,nan,4".encode(), "'nan' is not a plain number"),
        ("t.csv", f"{HEADER}\na,1,v,10,20,3,4".encode(), "is empty"),
        ("t.csv", f"{HEADER}\na,1,v,1,2,3,4".encode("utf-16"), "not UTF-8"),
        ("t.csv", f"{HEADER}\na,1,v,1,2,3,1.280".replace(",", ";").encode(), "may mean 1280 or 1,280"),
        ("t.csv", b"file,x,y", "no row names the columns"),
        ("t.json", b'{"images": []}', "'categories' is missing"),
        ("t.xml", b"<annotation/>", "SESYD"),
        ("t.txt", b"0 0.5 0.5 0.1 0.1", "classes.txt"),
    ],
)
def test_bad_truth_is_refused_with_its_cause(tmp_path, name, data, cause):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read_truth(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("classes.txt", "válve".encode("cp1252"), "not UTF-8"),
        ("classes.txt", b"pump\n\nvalve", "a name is empty"),
        ("data.yaml", b"", "names no classes"),
        ("data.yaml", b"names:\n\t0: pump", "line 2"),
    ],
)
def test_a_bad_list_of_classes_is_itself_named(tmp_path, name, data, cause):
    (tmp_path / name).write_bytes(data)
    (tmp_path / "a.txt").write_text("0 0.5 0.5 0.1 0.1")
    with pytest.raises(InputError, match=f"(?s){name}: .*{cause}"):
        read_truth(tmp_path)


def test_other_formats_give_the_same_box(tmp_path):
    coco = {
        "images": [{"id": 7, "file_name": "a.png"}],
        "categories": [{"id": 2, "name": " válve"}],
        "annotations": [{"image_id": 7, "category_id": 2, "bbox": [10.5, 20, 20, 40]}],
    }
    symbol = '<gom.std.OSymbol label="válve" x0="10.5" y0="20" x1="30.5" y1="60"/>'
    files = {
        "coco.json": json.dumps(coco),
        "sesyd/a.xml": f"<gom.OHL><ov><o>{symbol}</o></ov></gom.OHL>",
        "darknet/Classes.TXT": "\ufeffpump\r\nválve \r\n",
        "darknet/a.txt": "1 0.205 0.2 0.2 0.2\n",
        "yolo/data.yaml": "names:\n  0: pump\n  1: válve\n",
        "yolo/labels/a.txt": "1 0.205 0.2 0.2 0.2\n",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    for name in ("coco.json", "sesyd", "darknet", "yolo/labels"):
        (row,) = read_truth(tmp_path / name, lambda document: (0, 0, 100, 200))
        assert (row.label, row.document[0], row.box) == ("válve", "a", pytest.approx(VALVE.box))


@pytest.fixture(scope="module")
def labelled(tmp_path_factory, database):
    """Two sheets with three symbols each. The truth claims one more, where the paper is blank."""
    folder, sheets = tmp_path_factory.mktemp("labelled"), [Drawing(800, 300), Drawing(800, 300)]
    for turn, sheet in enumerate(sheets):
        for place, symbol in enumerate(SYMBOLS):
            sheet.plant(symbol, Pose(150 + 250 * place, 150, angle=25 + 70 * turn))
    write_labelled_set(folder, sheets, SYMBOLS)
    with (folder / "truth.csv").open("a") as truth:
        truth.write("sheet00002.png,1,symbol000,0,0,20,20\n")
    with Archive(f"test-evaluate-{id(folder)}") as archive:
        archive.ingest(folder / "pages", workers=1)
        yield folder, archive
        archive.drop()


def test_evaluate_reports_and_plots(labelled, cli, tmp_path):
    folder, archive = labelled
    asked = "evaluate", folder / "truth.csv", folder / "queries", "--archive", archive.name
    (report,) = cli(*asked, "--format", "json", "--plots", tmp_path).json()["methods"]
    assert [row["ap"] for row in report["symbols"]] == [0.6667, 1, 1]
    assert [report["overall"][key] for key in ("true", "found", "precision", "ap")] == [7, 6, 1, 0.8889]
    for plot in ("precision-recall.svg", "roc.svg"):
        assert "symbol002" in ElementTree.parse(tmp_path / plot).getroot().itertext()


def test_evaluate_leaves_out_what_was_not_searched(labelled, tmp_path):
    folder, archive = labelled
    one = archive.evaluate(folder / "truth.csv", folder / "queries/symbol000.png", documents="sheet00001.png")
    assert (list(one.symbols), one.overall.true, one.map) == (["symbol000"], 1, 1)
    (tmp_path / "other.csv").write_text(f"{HEADER}\nother.png,1,symbol000,1,2,3,4")
    with pytest.raises(InputError, match="none of its documents"):
        archive.evaluate(tmp_path / "other.csv", folder / "queries")


def test_recognize_names_turned_symbols_and_doubts_a_stranger(labelled):
    pictures = []
    for symbol in generate_symbols(4):
        drawing = Drawing(400, 400)
        drawing.plant(symbol, Pose(200, 200, angle=130, scale=1.6, mirrored=True))
        pictures.append(drawing.pixels)
    *known, stranger = recognize(pictures, labelled[0] / "queries")
    assert [(each.symbol, each.accepted) for each in known] == [(symbol.name, True) for symbol in SYMBOLS]
    assert not stranger.accepted


def test_a_line_through_a_symbol_does_not_make_it_doubtful(labelled):
    pictures = []
    for symbol in SYMBOLS:
        drawing = Drawing(200, 200)
        drawing.plant(symbol, Pose(100, 100, angle=40))
        drawing.rule(60j, 200 + 130j)
        pictures.append(drawing.pixels)
    answers = recognize(pictures, labelled[0] / "queries")
    assert [(each.symbol, each.accepted) for each in answers] == [(symbol.name, True) for symbol in SYMBOLS]


def test_one_bad_picture_does_not_stop_recognition(labelled, cli, tmp_path):
    Image.new("L", (50, 50), 255).save(tmp_path / "blank.png")
    Image.fromarray(example(SYMBOLS[1])).save(tmp_path / "cutting.png")
    run = cli("recognize", tmp_path, "--models", labelled[0] / "queries", "--format", "json")
    blank, cutting = json.loads(run.stdout)["results"]
    assert (run.status, blank["error"], cutting["symbol"]) == (3, "the example is blank", "symbol001")
