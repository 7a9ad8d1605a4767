"""What the tests of the vector readers share: files to read, and where their ink and text land."""

import ezdxf
import numpy as np
import pytest
from PIL import Image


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
