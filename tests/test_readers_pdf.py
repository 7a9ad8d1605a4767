"""PDF: where the ink and the text land, in the file's own units."""

import numpy as np
import pytest
from vectors import grey_at, ink, labels, near

from inkgraph.errors import InputError
from inkgraph.ingest.readers import count_pages, read_page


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
