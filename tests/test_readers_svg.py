"""SVG: where the ink and the text land, in the file's own units."""

import base64
import io

import pytest
from vectors import grey_at, ink, labels, near

from inkgraph.errors import InputError
from inkgraph.ingest.readers import count_pages, read_page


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
