"""What holds for PDF, DXF and SVG alike: examples, blank pages, faults and limits."""

import numpy as np
import pytest
from vectors import ink

from inkgraph.errors import InkgraphError, InputError
from inkgraph.ingest import examples, extract
from inkgraph.ingest.readers import count_pages, read_example, read_page, skip_reason


@pytest.mark.parametrize("size", [4, 80])
def test_an_example_has_a_symbol_s_size_whatever_its_format_and_units(pdf, svg, drawing, dxf, size):
    drawing.modelspace().add_lwpolyline([(0, 0), (size, 0), (size, size / 2), (0, size / 2)], close=True)
    outline = (
        f'<rect x="9" y="9" width="{size}" height="{size / 2}" fill="none" stroke="red" stroke-width="1e-4"/>'
    )
    for path in (dxf(), svg(outline), pdf(f"0 w 9 9 {size} {size / 2} re S")):
        sheet = read_example(path)
        x0, y0, x1, y1 = sheet.placement.inverse().box(ink(sheet))
        assert (x1 - x0, y1 - y0) == pytest.approx((300, 150), rel=0.1), path.suffix
        assert min(x0, y0) > 8
        assert np.mean(sheet.pixels < 128) < 0.06


def test_blank_pages_are_white(pdf, svg, dxf):
    for path in (pdf(""), svg(""), dxf()):
        assert count_pages(path) == 1
        assert read_page(path, 1).pixels.min() == read_example(path).pixels.min() == 255


def test_faults_name_the_file_and_the_cause(tmp_path, pdf, svg, dxf, noise):
    noise.save(png := tmp_path / "a.png")
    for path in (pdf("0 0 9 9 re f"), svg('<circle r="1"/>'), dxf(), png):
        whole = path.read_bytes()
        for content, cause in [
            (whole[: len(whole) // 2], "truncated"),
            (b"", "empty"),
            (b"minutes", "not a"),
        ]:
            path.write_bytes(content)
            with pytest.raises(InputError, match=cause) as raised:
                read_page(path, 1)
            assert raised.value.source == str(path)
    with pytest.raises(InputError, match="unreadable: No such file"):
        count_pages(tmp_path / "absent.png")


@pytest.mark.parametrize("name", ["a.dxf", "a.svg"])
def test_a_huge_file_is_refused_unparsed(tmp_path, name):
    with (tmp_path / name).open("wb") as file:
        file.truncate(500_000_001)
    with pytest.raises(InputError, match="limit of 500,000,000 bytes"):
        count_pages(tmp_path / name)
    (tmp_path / name).unlink()


def test_too_many_strokes_are_refused(svg, monkeypatch):
    sheet = read_example(svg('<path d="M0 0H9M0 3H9M0 6H9" stroke="black" stroke-width=".1"/>'))
    for module in (extract, examples):
        monkeypatch.setattr(module, "MAX_STROKES", 2)
    with pytest.raises(InkgraphError, match="page has 3 strokes, and the limit is 2"):
        extract.extract(sheet)
    with pytest.raises(InputError, match="example has 3 strokes, and the limit is 2"):
        examples.example_of(sheet, "a.svg")


def test_other_types_are_skipped_with_a_reason(tmp_path):
    assert skip_reason(tmp_path / "plan.DXF") is None
    assert "dwg2dxf" in skip_reason(tmp_path / "plan.DWG")
    assert skip_reason(tmp_path / "notes.txt")
