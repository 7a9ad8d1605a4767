"""PDF, DXF and SVG: where the ink and the text land, in the file's own units."""

import base64
import io

import ezdxf
import numpy as np
import pytest
from PIL import Image

from inkgraph.errors import InkgraphError, InputError
from inkgraph.ingest import examples, extract
from inkgraph.ingest.readers import count_pages, read_example, read_page, skip_reason


def ink(sheet):
    """The box around the dark pixels, in source units."""
    dark = sheet.pixels < 128
    rows, columns = np.flatnonzero(dark.any(axis=1)), np.flatnonzero(dark.any(axis=0))
    return sheet.placement.box((columns[0], rows[0], columns[-1] + 1, rows[-1] + 1))


def near(box, sheet, pixels=2.5):
    return pytest.approx(box, abs=pixels * sheet.placement.sx)


def grey_at(sheet, x, y):
    column, row = sheet.placement.inverse().points([[x, y]])[0]
    return sheet.pixels[int(row), int(column)]


def labels(sheet):
    return {text.string: text.box for text in sheet.texts}


@pytest.fixture
def pdf(tmp_path):
    def write(content, page="/MediaBox [0 0 200 100]", form="", trailer="", more=(), pages=1, layers=""):
        resources = "/Font <</F <</Type /Font /Subtype /Type1 /BaseFont /Helvetica>> >> /XObject <</X 5 0 R>>"
        resources += " /Properties <</A 6 0 R /B 7 0 R>>" * bool(layers)
        objects = [
            f"<</Type /Catalog /Pages 2 0 R {layers}>>",
            f"<</Type /Pages /Count {pages} /Kids [{'3 0 R ' * pages}]>>",
            f"<</Type /Page /Parent 2 0 R /Contents 4 0 R /Resources <<{resources}>> {page}>>",
            f"<</Length {len(content)}>> stream\n{content}\nendstream",
            f"<</Subtype /Form /BBox [0 0 999 999] /Length {len(form)}>> stream\n{form}\nendstream",
            *more,
        ]
        text, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
        for number, body in enumerate(objects, 1):
            table += f"{len(text):010} 00000 n \n"
            text += f"{number} 0 obj {body} endobj\n"
        path = tmp_path / "a.pdf"
        table += f"trailer <</Size {len(objects) + 1} /Root 1 0 R {trailer}>>"
        path.write_text(f"{text}{table}\nstartxref\n{len(text)}\n%%EOF\n")
        return path

    return write


@pytest.fixture
def svg(tmp_path):
    def write(body, root='viewBox="0 0 200 100" width="20cm" height="10cm"'):
        namespaces = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
        path = tmp_path / "a.svg"
        path.write_text(f"<svg {namespaces} {root}>{body}</svg>", encoding="utf-8")
        return path

    return write


@pytest.fixture
def drawing():
    return ezdxf.new(setup=["linetypes"])


@pytest.fixture
def dxf(tmp_path, drawing):
    def write():
        drawing.saveas(tmp_path / "a.dxf")
        return tmp_path / "a.dxf"

    return write


@pytest.fixture
def noise():
    return Image.fromarray(np.random.default_rng(0).integers(0, 2, (150, 200), dtype=bool))


class TestPdf:
    @pytest.mark.parametrize(
        ("rotation", "box"),
        [(0, (20, 50, 60, 70)), (90, (10, 20, 30, 60)), (180, (120, 10, 160, 30)), (270, (50, 120, 70, 160))],
    )
    def test_boxes_are_points_on_the_page_as_displayed(self, pdf, rotation, box):
        page = f"/MediaBox [0 0 200 100] /CropBox [10 10 190 90] /Rotate {rotation}"
        sheet = read_page(pdf("30 20 40 20 re f", page), 1)
        assert (sheet.units, ink(sheet)) == ("pt", near(box, sheet))
        sheet = read_page(pdf("BT /F 12 Tf 30 20 Td (FV 101) Tj 0 900 Td (off the page) Tj ET", page), 1)
        assert labels(sheet) == {"FV 101": near(ink(sheet), sheet)}

    @pytest.mark.parametrize("page", ["[-10 -20 190 80]", "[190 80 -10 -20] /CropBox [300 300 -10 -20]"])
    def test_a_page_s_corners_may_lie_anywhere(self, pdf, page):
        sheet = read_page(pdf("30 20 40 20 re f", f"/MediaBox {page}"), 1)
        assert ink(sheet) == near((40, 40, 80, 60), sheet)

    @pytest.mark.parametrize(
        "mark", ["/Highlight /QuadPoints [20 50 80 50 20 10 80 10]", "/Square /IC [1 0 0] /CA 0.4", "/Text"]
    )
    def test_highlights_and_notes_do_not_blot_out_the_drawing(self, pdf, mark):
        annotations = (
            f"<</Rect [20 10 80 50] /C [1 1 0] /Subtype {mark}>> <</Rect [90 20 99 40] /Subtype /Square>>"
        )
        sheet = read_page(pdf("30 20 40 20 re f", f"/MediaBox [0 0 200 100] /Annots [{annotations}]"), 1)
        assert ink(sheet) == near((30, 60, 99, 80), sheet)

    def test_text_that_autocad_plots_as_lines_is_kept(self, pdf):
        comment = (
            "/Subtype /Square /Rect [30 40 70 20] /Border [0 0 0] /T (AutoCAD SHX Text) /Contents (FV-1)"
        )
        sheet = read_page(pdf("", f"/MediaBox [0 0 200 100] /Annots [<<{comment}>>]"), 1)
        assert (labels(sheet), sheet.pixels.min()) == ({"FV-1": (30, 60, 70, 80)}, 255)

    def test_a_wash_in_a_form_is_known_by_its_size_on_the_page(self, pdf):
        assert (
            grey_at(read_page(pdf("20 0 0 20 0 0 cm /X Do", form="1 1 0 rg 1 1 4 3 re f"), 1), 60, 50) > 220
        )
        assert (
            grey_at(read_page(pdf(".1 0 0 .1 0 0 cm /X Do", form="1 0 0 rg 0 0 60 60 re f"), 1), 3, 97) == 0
        )

    def test_a_file_cut_within_its_last_revision_is_refused(self, pdf):
        whole = (path := pdf("30 20 40 20 re f")).read_bytes()
        path.write_bytes(whole + bytes(2000))
        assert count_pages(path) == 1
        path.write_bytes(whole + b"6 0 obj <</Length 99>> stream\n0 0 m")
        with pytest.raises(InputError, match="truncated"):
            count_pages(path)

    def test_forms_too_deep_for_pdfium_are_refused_and_not_left_blank(self, pdf):
        def nested(depth):
            head = "<</Subtype /Form /BBox [0 0 99 99] /Length 5 /Resources <</XObject <</X {} 0 R>> >> >>"
            forms = [
                f"{head.format(number)} stream\n/X Do\nendstream" for number in [*range(7, depth + 5), 5]
            ]
            page = "/MediaBox [0 0 99 99] /Resources <</XObject <</X 6 0 R>> >>"
            return pdf("/X Do", page, "9 9 9 9 re f", more=forms)

        assert read_page(nested(40), 1).pixels.min() == 0
        with pytest.raises(InputError, match="limit of 40 forms"):
            read_page(nested(41), 1)

    def test_too_many_pages_are_refused(self, pdf):
        assert count_pages(pdf("", pages=10_000)) == 10_000
        with pytest.raises(InputError, match="limit of 10,000 pages"):
            count_pages(pdf("", pages=10_001))

    def test_too_many_shapes_are_refused(self, pdf, monkeypatch):
        monkeypatch.setattr("inkgraph.ingest.readers.pdf.MAX_SHAPES", 99)
        with pytest.raises(InputError, match="limit of 99 shapes"):
            read_page(pdf("/X Do " * 10, form="0 0 m 9 9 l S " * 10), 1)

    def test_a_larger_user_unit_gives_the_same_page(self, pdf):
        content = "BT /F 12 Tf 30 20 Td (FV) Tj ET"
        plain = read_page(pdf(content), 1)
        sheet = read_page(pdf(f".1 0 0 .1 0 0 cm {content}", "/MediaBox [0 0 20 10] /UserUnit 10"), 1)
        assert (sheet.pixels.shape, ink(sheet)) == (plain.pixels.shape, near(ink(plain), plain))
        assert labels(sheet)["FV"] == near(labels(plain)["FV"], plain)

    @pytest.mark.parametrize("name", [r"(Entw\374rfe)", "<FEFF041F043B0430043D>"])
    @pytest.mark.parametrize("state", ["/OFF [6 0 R]", "/BaseState /OFF /ON [7 0 R]"])
    def test_text_on_a_layer_that_is_off_is_no_label(self, pdf, state, name):
        content = (
            "/OC /A BDC BT /F 9 Tf 20 80 Td (old) Tj ET EMC /OC /B BDC BT /F 9 Tf 20 20 Td (new) Tj ET EMC"
        )
        more = [f"<</Type /OCG /Name {name}>>", "<</Type /OCG /Name (Tags)>>"]
        layers = f"/OCProperties <</OCGs [6 0 R 7 0 R] /D <<{state}>> >>"
        sheet = read_page(pdf(content, more=more, layers=layers), 1)
        assert set(labels(sheet)) == {"new"}
        assert ink(sheet) == near(labels(sheet)["new"], sheet)

    def test_text_splits_into_labels(self, pdf):
        content = (
            "BT /F 8 Tf 20 80 Td [(P1) -4000 (P2)] TJ 0 -9 Td (below) Tj 0 1 -1 0 150 20 Tm (going up) Tj ET"
        )
        assert set(labels(read_page(pdf(content), 1))) == {"P1", "P2", "below", "going up"}

    @pytest.mark.parametrize(("colour", "grey"), [("1 1 0 RG", 0), ("0.6 G", 153)])
    def test_a_hairline_in_a_form_is_drawn_in_full_ink(self, pdf, colour, grey):
        path = pdf("0.2 0 0 0.2 0 0 cm /X Do", form=f"{colour} 0 w 0 50 m 999 400 l S")
        cores = read_page(path, 1).pixels[:, 50:-50].min(axis=0)
        assert grey <= cores.min() <= cores.max() < grey + 10

    def test_a_wash_does_not_hide_the_lines_on_it(self, pdf):
        sheet = read_page(pdf("1 1 0 rg 10 10 180 80 re f 20 50 m 180 50 l S"), 1)
        assert grey_at(sheet, 100, 50) == 0
        assert grey_at(sheet, 100, 30) > 220
        assert ink(sheet) == near((10, 10, 190, 90), sheet)

    def test_a_dark_page_is_turned_to_white(self, pdf):
        sheet = read_page(pdf("0 0 200 100 re f 1 0 0 rg 30 20 10 20 re f"), 1)
        assert ink(sheet) == near((30, 60, 40, 80), sheet)

    def test_a_scan_keeps_its_own_pixels(self, tmp_path, noise):
        noise.save(
            path := tmp_path / "scan.pdf", resolution=150, save_all=True, append_images=[noise.rotate(180)]
        )
        assert count_pages(path) == 2
        assert np.array_equal(read_page(path, 2).pixels, noise.rotate(180).convert("L"))

    def test_an_a0_sheet_keeps_a_symbol_of_two_millimetres(self, pdf):
        sheet = read_page(pdf("0 w 3300 10 5.67 5.67 re S", "/MediaBox [0 0 3370 2384]"), 1)
        assert 5.67 / sheet.placement.sx > 23
        assert ink(sheet) == near((3300, 2368.33, 3305.67, 2374), sheet)

    def test_the_longest_page_is_not_blank(self, pdf):
        sheet = read_page(pdf("0 w 10 10 m 14390 90 l S", "/MediaBox [0 0 14400 100]"), 1)
        assert ink(sheet) == near((10, 10, 14390, 90), sheet)

    def test_encryption_is_named(self, pdf):
        key = f"<{'ab' * 32}>"
        lock = f"/Encrypt <</Filter /Standard /V 1 /R 2 /P -4 /O {key} /U {key}>> /ID [<01> <01>]"
        with pytest.raises(InputError, match="encrypted"):
            count_pages(pdf("", trailer=lock))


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


class TestSvg:
    def test_use_transforms_and_styles(self, svg):
        body = """<style>.pipe {stroke: yellow; stroke-width: 0.001; fill: none} .old {display: none}</style>
            <symbol id="s" viewBox="0 0 2 1"><path class="pipe" d="M0 0L2 1L2 0"/></symbol>
            <circle class="old" r="50"/>
            <g transform="translate(100 20) rotate(90)">
                <use xlink:href="#s" x="10" width="40" height="20"/>
            </g>"""
        sheet = read_page(svg(body), 1)
        assert ink(sheet) == near((80, 30, 100, 70), sheet)
        assert grey_at(sheet, 90, 50) < 64

    @pytest.mark.parametrize(
        "paint", ["light-dark(rgb(0, 0, 0), var(--dark, #fff))", "var(--absent, black)", "var(--pen, none)"]
    )
    def test_colours_chosen_by_css_functions_are_drawn(self, svg, paint):
        rules = f"svg {{--pen: light-dark(red, none)}} line {{stroke: {paint}}}"
        body = f'<path d="M10 10H90" style="stroke: {paint}"/><line x1="10" y1="15" x2="20" y2="15"/>'
        sheet = read_page(svg(f"<style>{rules}</style>{body}"), 1)
        assert ink(sheet) == near((10, 9.5, 90, 15.5), sheet)

    def test_only_text_that_is_shown_is_kept_at_its_size(self, svg):
        body = """<switch><foreignObject/><text systemLanguage="de" y="50">PUMPE</text>
            <text y="50" style="font: bold 30px serif">PUMP<tspan display="none">S</tspan></text>
            <text y="90">unused</text></switch>"""
        sheet = read_page(svg(body), 1)
        assert labels(sheet) == {"PUMP": pytest.approx(ink(sheet), abs=3)}

    def test_an_arrowhead_at_the_edge_of_the_drawing_is_whole(self, svg):
        head = '<marker id="m" refY="3" markerWidth="6" markerHeight="6"><path d="M0 0L6 3L0 6"/></marker>'
        sheet = read_page(svg(head + '<path d="M10 50H90" stroke="black" marker-end="url(#m)"/>'), 1)
        assert ink(sheet) == near((10, 47, 96, 53), sheet)

    def test_a_view_box_need_not_start_at_zero(self, svg):
        sheet = read_page(svg('<rect x="-40" y="510" width="10%" height="5"/>', 'viewBox="-50 500 80 40"'), 1)
        assert ink(sheet) == near((-40, 510, -32, 515), sheet)

    def test_a_non_scaling_stroke_stays_a_line(self, svg):
        circle = '<circle r="1" fill="none" stroke="red" vector-effect="non-scaling-stroke"/>'
        sheet = read_page(svg(f'<g transform="translate(50 50) scale(40)">{circle}</g>'), 1)
        assert ink(sheet) == near((10, 10, 90, 90), sheet)

    @pytest.mark.parametrize("paper", ["", '<rect width="100%" height="100%" fill="#123"/>'])
    def test_white_lines_come_out_dark_on_light(self, svg, paper):
        sheet = read_page(svg(paper + '<circle cx="50" cy="50" r="20" fill="none" stroke="white"/>'), 1)
        assert grey_at(sheet, 70, 50) == 0 < 200 < grey_at(sheet, 50, 50)

    def test_a_wash_does_not_hide_the_symbol_on_it(self, svg):
        body = '<rect width="90" height="90" fill="yellow"/><circle cx="50" cy="50" r="5"/>'
        sheet = read_page(svg(body), 1)
        assert grey_at(sheet, 50, 50) == 0 < 220 < grey_at(sheet, 20, 20)

    def test_text_is_drawn_and_kept_line_by_line(self, svg):
        text = """<text x="100" y="40" font-size="10" font-family="Absent" text-anchor="middle">
            PUMP <tspan fill="red">12</tspan><tspan x="100" dy="2em">B</tspan></text>"""
        sheet = read_page(svg(text), 1)
        first, second = labels(sheet)["PUMP 12"], labels(sheet)["B"]
        assert ink(sheet) == pytest.approx((*first[:3], second[3]), abs=1.5)

    @pytest.mark.parametrize("height", ['height="7.5"', ""])
    def test_an_embedded_picture_is_drawn(self, svg, noise, height):
        noise.crop((0, 0, 200, 15)).save(png := io.BytesIO(), "PNG")
        link = "data:image/png;base64," + base64.encodebytes(png.getvalue()).decode()
        sheet = read_page(svg(f'<image x="10" width="100" {height} xlink:href="{link}"/>'), 1)
        assert ink(sheet) == near((10, 0, 110, 7.5), sheet)

    def test_no_other_file_is_loaded(self, svg, tmp_path, noise):
        noise.save(outside := tmp_path / "outside.png")
        size = 'width="90" height="90"'
        inner = f'<svg xmlns="http://www.w3.org/2000/svg" {size}><image {size} href="{outside}"/></svg>'
        links = [
            outside,
            outside.as_uri(),
            f"data:image/svg+xml;base64,{base64.b64encode(inner.encode()).decode()}",
        ]
        body = "".join(
            f'<image {size} {name}="{link}"/>' for link in links for name in ("href", "xlink:href")
        )
        body += f'<filter id="f"><feImage href="{outside}"/></filter><rect {size} filter="url(#f)"/>'
        assert read_page(svg(body), 1).pixels.min() == 255

    def test_an_outside_entity_is_refused(self, tmp_path):
        (outside := tmp_path / "outside.txt").write_text("private")
        path = tmp_path / "a.svg"
        path.write_text(
            f'<!DOCTYPE svg [<!ENTITY e SYSTEM "{outside.as_uri()}">]><svg><text>&e;</text></svg>'
        )
        with pytest.raises(InputError, match="entity"):
            read_page(path, 1)

    def test_a_far_off_part_is_a_page_of_its_own(self, svg):
        path = svg('<circle r="1"/><circle cx="3" r="1"/><circle cx="90000" cy="90000" r="4"/>', root="")
        assert count_pages(path) == 2
        assert ink(sheet := read_page(path, 1)) == near((-1, -1, 4, 1), sheet)

    def test_uses_past_a_limit_are_refused_unexpanded(self, svg):
        levels = "".join(f'<g id="g{n + 1}">' + f'<use href="#g{n}"/>' * 10 + "</g>" for n in range(9))
        with pytest.raises(InputError, match="limit of 2,000,000 shapes"):
            count_pages(svg(f'<circle id="g0" r="1"/>{levels}'))
        with pytest.raises(InputError, match="elements within elements"):
            count_pages(svg('<g id="loop"><use href="#loop"/></g>'))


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
