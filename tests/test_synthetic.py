import csv
from collections import Counter
from itertools import combinations

import numpy as np
import pytest
from PIL import Image

from inkgraph.synthetic import (
    FURNITURE,
    SYMBOLS,
    Drawing,
    Pose,
    cluttered_sheet,
    example,
    floor_plan,
    generate_symbols,
    write_labelled_set,
    zipf,
)


def planted_alone(symbol, pose, line_width=3):
    drawing = Drawing(400, 400)
    drawing.plant(symbol, pose, line_width)
    return drawing


def ink(pixels):
    return 1 - pixels / 255


@pytest.mark.parametrize("symbol", [*SYMBOLS.values(), *generate_symbols(4)], ids=lambda symbol: symbol.name)
def test_the_true_box_bounds_the_ink(symbol):
    drawing = planted_alone(symbol, Pose(190, 210, angle=33, scale=1.7, mirrored=True), line_width=5)
    y, x = np.nonzero(drawing.pixels < 128)
    assert drawing.truth[0].box == pytest.approx((x.min(), y.min(), x.max() + 1, y.max() + 1), abs=1)


def test_a_pose_mirrors_and_then_turns_counter_clockwise():
    upright = planted_alone(SYMBOLS["desk"], Pose(200, 200)).pixels
    posed = planted_alone(SYMBOLS["desk"], Pose(200, 200, angle=90, mirrored=True)).pixels
    assert np.abs(ink(posed) - ink(np.rot90(np.fliplr(upright)))).sum() < 0.2 * ink(posed).sum()


@pytest.mark.parametrize("width", [1, 2, 3, 4.5, 8])
def test_line_width_is_in_pixels_at_any_scale(width):
    pixels = planted_alone(SYMBOLS["resistor"], Pose(200, 200, scale=2), width).pixels
    assert ink(pixels[:, 70]).sum() == pytest.approx(width, abs=0.3)


def test_a_symbol_may_hang_over_the_edge_or_miss_the_sheet():
    whole = planted_alone(SYMBOLS["pump"], Pose(200, 200)).pixels
    assert ink(planted_alone(SYMBOLS["pump"], Pose(0, 0)).pixels).sum() == pytest.approx(
        ink(whole[200:, 200:]).sum(), rel=0.02
    )
    assert planted_alone(SYMBOLS["pump"], Pose(-300, 900)).pixels.min() == 255


def test_generated_symbols_differ_and_keep_their_order():
    pictures = [example(symbol).tobytes() for symbol in generate_symbols(200, seed=3)]
    assert len(set(pictures)) == 200
    assert [example(symbol).tobytes() for symbol in generate_symbols(5, seed=3)] == pictures[:5]
    with pytest.raises(ValueError, match="distinct symbols"):
        generate_symbols(10**6)


@pytest.mark.parametrize("make", [floor_plan, lambda seed: cluttered_sheet(seed, SYMBOLS.values())])
def test_sheets_are_seeded_and_their_symbols_lie_apart(make):
    drawing = make(5)
    assert np.array_equal(drawing.pixels, make(5).pixels)
    assert not np.array_equal(drawing.pixels, make(6).pixels)
    assert len(drawing.truth) >= 20
    for a, b in combinations([planted.box for planted in drawing.truth], 2):
        assert a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1]


def test_hollow_walls_change_only_the_walls():
    solid, hollow = floor_plan(2), floor_plan(2, hollow=True)
    assert solid.truth == hollow.truth
    assert {planted.label for planted in solid.truth} <= {symbol.name for symbol in FURNITURE}
    assert ink(hollow.pixels).sum() < 0.6 * ink(solid.pixels).sum()


def test_weights_set_how_often_symbols_occur():
    symbols = generate_symbols(20)
    sheets = (cluttered_sheet(seed, symbols, weights=zipf(20)) for seed in range(12))
    counts = Counter(planted.label for sheet in sheets for planted in sheet.truth)
    assert counts.total() == 300
    assert counts[symbols[0].name] / 300 == pytest.approx(1 / sum(zipf(20)), abs=0.07)


def test_a_labelled_set_holds_pages_queries_and_truth(tmp_path):
    drawing = planted_alone(SYMBOLS["basin"], Pose(100, 200))
    write_labelled_set(tmp_path, [drawing], [SYMBOLS["basin"]])
    (row,) = csv.DictReader((tmp_path / "truth.csv").read_text().splitlines())
    assert list(row) == ["document", "page", "label", "x0", "y0", "x1", "y1"]
    assert list(row.values())[1:] == ["1", "basin", "56.5", "160.5", "143.5", "239.5"]
    assert np.array_equal(Image.open(tmp_path / "pages" / row["document"]), drawing.pixels)
    assert np.array_equal(Image.open(tmp_path / "queries" / "basin.png"), example(SYMBOLS["basin"]))
