"""DXF: where the ink and the text land, in the file's own units."""

import ezdxf
import numpy as np
import pytest
from vectors import grey_at, ink, labels, near

from inkgraph.errors import InputError
from inkgraph.ingest.readers import count_pages, read_page


class TestDxf:
    @pytest.mark.parametrize(("version", "encoding"), [("R12", "asc"), ("R12", "bin"), ("R2018", "bin")])
    def test_far_off_coordinates_keep_their_place_with_y_up(self, tmp_path, version, encoding):
        drawing = ezdxf.new(version)
        drawing.modelspace().add_arc((5e5, 6e6), 2, 0, 90, dxfattribs={"color": 2})
        drawing.saveas(tmp_path / "a.dxf", fmt=encoding)
        sheet = read_page(tmp_path / "a.dxf", 1)
        assert ink(sheet) == near((5e5, 6e6, 5e5 + 2, 6e6 + 2), sheet)
        assert grey_at(sheet, 5e5 + 2**0.5, 6e6 + 2**0.5) == 0

    def test_nested_blocks_mirrored_by_extrusion(self, drawing, dxf):
        drawing.blocks.new("inner").add_lwpolyline([(0, 0), (2, 0), (0, 1)], close=True)
        drawing.blocks.new("outer").add_blockref("inner", (1, 0), {"xscale": 2, "yscale": 3})
        drawing.modelspace().add_blockref("outer", (-100, 10), {"extrusion": (0, 0, -1)})
        sheet = read_page(dxf(), 1)
        assert ink(sheet) == near((95, 10, 99, 13), sheet)

    def test_an_array_is_scaled_and_mirrored_with_its_block(self, drawing, dxf):
        drawing.blocks.new("seat").add_circle((0, 0), 1)
        drawing.blocks.new("row").add_blockref("seat", (0, 0)).grid((2, 3), (3, 10))
        drawing.modelspace().add_blockref("row", (0, 0), {"xscale": -2, "yscale": 2})
        assert ink(sheet := read_page(dxf(), 1)) == near((-42, -2, 2, 8), sheet)

    def test_attributes_are_shown_as_cad_shows_them(self, drawing, dxf):
        block = drawing.blocks.new("tag")
        for flags, text in enumerate(["default", "hidden", "constant", "hidden constant"]):
            block.add_attdef(f"T{flags}", (0, 3 * flags), text, dxfattribs={"flags": flags})
        drawing.modelspace().add_blockref("tag", (0, 0)).add_attrib("T0", "FV-1")
        assert sorted(text.string for text in read_page(dxf(), 1).texts) == ["FV-1", "constant"]

    @pytest.mark.parametrize(("version", "encoding"), [("R12", "cp1251"), ("R2018", "utf-8")])
    @pytest.mark.parametrize(
        ("start", "line_end"), [(b"\xef\xbb\xbf", b"\r\n"), (b"", b"\r"), (b"", b"  \n")]
    )
    def test_ascii_as_other_programs_save_it(self, tmp_path, version, encoding, start, line_end):
        drawing = ezdxf.new(version)
        drawing.encoding = "cp1251"
        drawing.modelspace().add_text("Шлюз")
        drawing.saveas(path := tmp_path / "a.dxf")
        assert "Шлюз".encode(encoding) in path.read_bytes()
        path.write_bytes(start + path.read_bytes().replace(b"\n", line_end))
        assert list(labels(read_page(path, 1))) == ["Шлюз"]

    def test_a_bare_file_has_no_units_and_no_number_is_guessed(self, tmp_path):
        tags = "0 SECTION 2 ENTITIES 0 LINE 10 0 11 40.5 20 1 21 2 0 ENDSEC 0 EOF".replace(" ", "\n")
        (path := tmp_path / "a.dxf").write_text(tags)
        assert (ink(sheet := read_page(path, 1)), sheet.units) == (near((0, 1, 40.5, 2), sheet), "units")
        path.write_text(tags.replace(".", ",") + "\n")
        with pytest.raises(InputError, match="decimal comma"):
            read_page(path, 1)

    def test_text_is_drawn_and_kept_also_from_blocks(self, drawing, dxf):
        drawing.blocks.new("tag").add_text("阀 Ø25", height=1)
        drawing.modelspace().add_blockref("tag", (10, 0)).add_attrib("ID", "FV-1", (10, 5), {"height": 1})
        drawing.modelspace().add_mtext(r"{\fArial|b1;PUMP}\PHOUSE", {"insert": (0, 20), "char_height": 1})
        sheet = read_page(dxf(), 1)
        assert set(labels(sheet)) == {"阀 Ø25", "FV-1", "PUMP", "HOUSE"}
        boxes = np.array(list(labels(sheet).values()))
        assert ink(sheet) == pytest.approx((*boxes.min(axis=0)[:2], *boxes.max(axis=0)[2:]), abs=0.2)

    def test_strays_do_not_shrink_the_drawing_and_figures_are_not_lost(self, drawing, dxf):
        model = drawing.modelspace()
        for x in range(10):
            model.add_circle((x, 0), 0.3)
        alone = read_page(dxf(), 1)
        model.add_line((-5e6, 0), (-5e6, 1))
        model.add_point((0, 9e6))
        model.add_circle((5e6, 5e6), 1)
        assert count_pages(path := dxf()) == 2
        assert np.array_equal(read_page(path, 1).pixels, alone.pixels)
        assert ink(read_page(path, 2)) == pytest.approx((5e6 - 1, 5e6 - 1, 5e6 + 1, 5e6 + 1), abs=0.01)
        model.add_line((0, 0), (1e9, 0), {"linetype": "DASHED"})
        model.add_text("note").set_placement((0, -2e7))
        assert count_pages(dxf()) == 3
        sheet = read_page(dxf(), 1)
        assert (sheet.placement, grey_at(sheet, 4.5, 0)) == (alone.placement, 0)

    def test_only_layouts_with_drawing_of_their_own_are_pages(self, drawing, dxf):
        drawing.modelspace().add_circle((0, 0), 1)
        for name in ("view only", "detail"):
            drawing.layouts.new(name).add_viewport((50, 50), (80, 80), (0, 0), 4)
        drawing.layout("detail").add_circle((200, 100), 10)
        assert count_pages(path := dxf()) == 2
        assert ink(sheet := read_page(path, 2)) == near((190, 90, 210, 110), sheet)

    def test_widths_do_not_blot_but_dots_and_arrows_stay_solid(self, drawing, dxf):
        model = drawing.modelspace()
        model.add_lwpolyline([(0, 0), (20, 0), (20, 9)], dxfattribs={"const_width": 2, "lineweight": 211})
        model.add_lwpolyline([(9, 5, 1), (11, 5, 1)], "xyb", close=True, dxfattribs={"const_width": 2})
        model.add_lwpolyline([(0, 9, 0, 0), (9, 9, 2, 0), (15, 9)], "xyse")
        sheet = read_page(dxf(), 1)
        assert [grey_at(sheet, 10, y) for y in (0, 0.5, 5.5, 9.5)] == [0, 255, 0, 0]

    def test_hatches(self, drawing, dxf):
        for x, scale in enumerate([None, 0.05, 1e-7]):
            hatch = drawing.modelspace().add_hatch(color=3)
            hatch.paths.add_polyline_path([(2 * x, 0), (2 * x + 1, 0), (2 * x + 1, 1), (2 * x, 1)])
            if scale:
                hatch.set_pattern_fill("ANSI31", scale=scale)
        sheet = read_page(dxf(), 1)
        solid, pattern, too_dense = (
            np.mean([grey_at(sheet, x + step, 0.5) < 128 for step in np.linspace(0.1, 0.9, 300)])
            for x in (0, 2, 4)
        )
        assert solid == 1 > 0.3 > pattern > 0 == too_dense
        assert np.array_equal(read_page(dxf(), 1).pixels, sheet.pixels)

    def test_a_wash_does_not_hide_the_symbol_on_it(self, drawing, dxf):
        drawing.modelspace().add_circle((5, 5), 1)
        drawing.modelspace().add_solid([(0, 0), (9, 0), (0, 9), (9, 9)], {"color": 2})
        sheet = read_page(dxf(), 1)
        assert grey_at(sheet, 6, 5) == 0 < 220 < grey_at(sheet, 5, 5)

    def test_frozen_layers_are_not_drawn(self, drawing, dxf):
        drawing.layers.add("old").freeze()
        drawing.modelspace().add_circle((0, 0), 1, {"layer": "old"})
        assert read_page(dxf(), 1).pixels.min() == 255

    @pytest.mark.parametrize(("state", "darkest"), [("freeze", 255), ("off", 0)])
    def test_only_freezing_hides_an_insert_s_parts_on_other_layers(self, drawing, dxf, state, darkest):
        getattr(drawing.layers.add("old"), state)()
        drawing.blocks.new("lamp").add_circle((0, 0), 1, {"layer": "lights"})
        drawing.modelspace().add_blockref("lamp", (0, 0), {"layer": "OLD"})
        assert read_page(dxf(), 1).pixels.min() == darkest

    @pytest.mark.parametrize(("levels", "copies", "cause"), [(70, 1, "blocks within"), (9, 10, "shapes")])
    def test_blocks_past_a_limit_are_refused_unexpanded(self, drawing, dxf, levels, copies, cause):
        drawing.blocks.new("0").add_circle((0, 0), 1)
        for level in range(1, levels):
            block = drawing.blocks.new(str(level))
            for copy in range(copies):
                block.add_blockref(str(level - 1), (copy, 0))
        drawing.modelspace().add_blockref(str(levels - 1), (0, 0))
        with pytest.raises(InputError, match=f"past the limit of .* {cause}"):
            count_pages(dxf())
