"""The two small modules on which every hot loop rests."""

import subprocess
import sys

import numba
import numpy as np
import pytest

from inkgraph.lanes import WIDTH, bits_of, load, ones, pixels, spread, store, total, where


def test_a_cached_loop_is_compiled_again_when_a_callee_in_another_file_changes(tmp_path):
    def run(value):
        (tmp_path / "callee.py").write_text(f"from inkgraph.jit import jit\n@jit\ndef f(): return {value}\n")
        report = "import caller; print(caller.g(), sum(caller.g.stats.cache_hits.values()))"
        return subprocess.check_output([sys.executable, "-B", "-c", report], cwd=tmp_path, text=True).split()

    (tmp_path / "caller.py").write_text("from callee import f, jit\n@jit\ndef g(): return f()\n")
    assert [run(1), run(1), run(2)] == [["1", "0"], ["1", "1"], ["2", "0"]]


@numba.njit
def blend(table, out):
    whole, count = spread(0), 0
    for at in range(0, table.shape[1], WIDTH):
        a, b = load(table, 0, at), load(table, 1, at)
        store(out, 0, at, where(a < b, max(a, 0.5) * 2, -abs(b) / 4))
        whole, count = whole + a, count + ones(bits_of((a > 0.3) & (b > 0.3)))
    return total(whole), count


@pytest.mark.parametrize("length", [0, 1, 15, 16, 17, 50])
def test_lanes_agree_with_numpy_and_stop_at_the_end_of_a_row(length):
    a, b = table = np.random.default_rng(length).random((2, length), np.float32)
    out = np.zeros_like(table)
    assert blend(table, out) == (pytest.approx(a.sum()), np.count_nonzero((a > 0.3) & (b > 0.3)))
    assert out[0] == pytest.approx(np.where(a < b, np.maximum(a, 0.5) * 2, -b / 4))
    assert not out[1].any()


def test_points_off_a_bitmap_are_paper():
    read = numba.njit(lambda bits, xy, at: bits_of(pixels(bits, load(xy, 0, at), load(xy, 1, at))))
    random = np.random.default_rng(0)
    ink, points = random.random((8, 16)) < 0.5, random.integers(-5, 22, (2, 20 * WIDTH))
    bits, expected = np.packbits(ink, axis=1, bitorder="little"), np.pad(ink, 16)[*(points[::-1] + 16)]
    words = [read(bits, points.astype(np.float32), at) for at in range(0, points.shape[1], WIDTH)]
    assert np.array(words, "<u2").tobytes() == np.packbits(expected, bitorder="little").tobytes()
