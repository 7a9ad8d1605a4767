from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from inkgraph.exports.pictures import HITS_PER_SHEET, crop, marked_page, write_pictures
from inkgraph.graphs import Ink
from inkgraph.sheet import Placement
from inkgraph.synthetic import SYMBOLS, Drawing, Pose, example
from inkgraph.types.hits import Hit

DESK = example(SYMBOLS["desk"])
PIXELS, Y_UP = Placement(), Placement(0.25, -0.25, -40, 900)


def found(pose, placement=PIXELS, size=(1200, 700), **changes):
    """The ink of a page with one desk on it, and the hit that finds the desk."""
    drawing = Drawing(*size)
    box = placement.box(drawing.plant(SYMBOLS["desk"], pose, 3 * pose.scale).box)
    hit = Hit("desk", 1, "plan.png", 1, box, 0.9, pose.angle, pose.scale, pose.mirrored, True, None, 1)
    return Ink((255 - drawing.pixels) // 64, placement), replace(hit, **changes)


def dark(picture):
    return np.asarray(picture.convert("L")) < 140


def coloured(picture):
    return np.ptp(np.asarray(picture), axis=2) > 60


def overlap(a, b):
    return (a & b).sum() / (a | b).sum()


@pytest.mark.parametrize("placement", [PIXELS, Y_UP])
@pytest.mark.parametrize(
    "pose", [Pose(300, 300, 90), Pose(500, 350, 37, 3.5), Pose(90, 90, 200, 0.8, mirrored=True)]
)
def test_a_crop_stands_as_the_example_does(pose, placement):
    upright = dark(crop(*found(Pose(300, 300)), DESK))
    assert overlap(dark(crop(*found(pose, placement), DESK)), upright) > 0.65
    assert overlap(np.fliplr(upright), upright) < 0.5


def test_a_crop_needs_no_example_and_takes_a_light_one():
    ink, hit = found(Pose(300, 300, 90, mirrored=True))
    assert overlap(dark(crop(ink, hit)), dark(crop(ink, hit, DESK))) > 0.8
    assert crop(ink, hit, np.dstack([255 - DESK] * 3)) == crop(ink, hit, DESK)


@pytest.mark.parametrize("box", [(-90, -90, -50, -50), (5, 5, 5, 5), (2000, 900, 2100, 950)])
def test_a_box_with_nothing_in_it_gives_a_blank_crop_and_an_unharmed_page(box):
    ink, hit = found(Pose(300, 300), box=box)
    assert not dark(crop(ink, hit, DESK)).any()
    assert marked_page(ink, [hit], ["desk"]).size == (1200, 700)


@pytest.mark.parametrize("placement", [PIXELS, Y_UP])
def test_the_mark_is_where_the_hit_is(placement):
    ink, hit = found(Pose(900, 200), placement)
    y, x = np.nonzero(coloured(marked_page(ink, [hit], ["desk"])))
    assert (x.min(), x.max(), y.max()) == pytest.approx((827, 973, 255), abs=4)
    assert not coloured(marked_page(ink, [], ["desk"])).any()


def test_queries_and_doubtful_hits_look_different():
    ink, hit = found(Pose(900, 200))
    page = marked_page(ink, [hit], ["desk"])
    assert page != marked_page(ink, [hit], ["bed", "desk"])
    doubtful = marked_page(ink, [replace(hit, accepted=False)], ["desk"])
    assert 0 < coloured(doubtful).sum() < coloured(page).sum() / 2


def test_a_long_page_is_shrunk_with_its_marks():
    ink, hit = found(Pose(39_000, 200), size=(40_000, 400))
    page = marked_page(ink, [hit], ["desk"])
    assert page.size == (4000, 40)
    assert coloured(page)[15:25, 3890:3910].any()


def test_any_names_give_separate_files_inside_the_folder(tmp_path):
    ink, hit = found(Pose(100, 100), size=(1200, 200))
    names = ["a/b", "a_b", "A_B", "../../up", "", "CON", "ü" * 900, "図面\n\0", "bad\udcff"]
    hits = [replace(hit, query=name, document=name) for name in names]
    files = write_pictures(tmp_path / "out", hits, dict.fromkeys(names, DESK), lambda *_: ink)
    assert len({file.name.casefold() for file in files}) == 2 * len(names)
    assert set(tmp_path.rglob("*")) == {tmp_path / "out", *files}


def test_many_hits_fill_several_sheets_and_each_page_is_loaded_once(tmp_path):
    ink, hit = found(Pose(100, 100), size=(1200, 200))
    hits = [replace(hit, rank=rank + 1, page=1 + rank % 2) for rank in range(HITS_PER_SHEET + 1)]
    loaded = []

    def ink_of(document, page):
        loaded.append((document, page))
        return ink

    files = write_pictures(tmp_path, hits, {"desk": DESK, "absent": DESK}, ink_of)
    assert loaded == [("plan.png", 1), ("plan.png", 2)]
    assert [file.name for file in files] == [
        "query-001-desk-001.png",
        "query-001-desk-002.png",
        "query-002-absent-001.png",
        "page-0001-plan-p1.png",
        "page-0002-plan-p2.png",
    ]
    _, last, empty = (dark(Image.open(file))[100:280, 240:420] for file in files[:3])
    assert last.any() and not empty.any()
