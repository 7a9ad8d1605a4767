from pathlib import Path

import numpy as np
import pytest

from inkgraph.errors import InputError
from inkgraph.ingest.outlines import RegionFolder, read_outlines
from inkgraph.sheet import Sheet

SHEET = Sheet(np.zeros((100, 200), np.uint8))
SCAN = Path("scan.png")

# Each has the word (10, 20, 50, 40). All but SVG have a picture too.
FILES = {
    "page.xml": """<PcGts xmlns="urn:page"><Page imageFilename="a/scan.tif" imageWidth="200"
        imageHeight="100"><TextRegion><Coords points="0,0 90,0 90,50"/><TextLine>
        <Coords points="5,5 80,5 80,45"/><Word id="w"><Coords points="10,20 50,20 50,40 10,40"/></Word>
        </TextLine></TextRegion><ImageRegion><Coords><Point x="100" y="0"/><Point x="200" y="0"/>
        <Point x="200" y="90"/></Coords></ImageRegion></Page></PcGts>""",
    "alto.xml": """<alto xmlns="urn:alto"><Layout><Page WIDTH="2000" HEIGHT="1000"><TextBlock><TextLine>
        <String ID="w" HPOS="100" VPOS="200" WIDTH="400" HEIGHT="200"/></TextLine></TextBlock>
        <Illustration HPOS="1000" VPOS="0" WIDTH="1000" HEIGHT="900"/></Page></Layout></alto>""",
    "ocr.html": """<body><DIV CLASS='first ocr_page' title='image "scan.png"; bbox 0 0 200 100'><br>&nbsp;
        <span class="ocrx_word" id=w title="bbox 10 20 50 40; x_wconf 9">a</span>
        <div class="ocr_photo" title="bbox 100 0 200 90">""",
    "gedi.xml": """<GEDI><DL_DOCUMENT><DL_PAGE width="200" height="100">
        <DL_ZONE gedi_type="Word" id="w" col="10" row="20" width="40" height="20"/>
        <DL_ZONE gedi_type="DLLogo" polygon="(100,0);(200,0);(200,90)"/></DL_PAGE></DL_DOCUMENT></GEDI>""",
    "shapes.svg": """<svg xmlns="http://www.w3.org/2000/svg"><defs><rect width="9" height="9"/></defs>
        <g transform="translate(10 20)"><path id="w" d="m0 0 h40 v20 h-40 z"/></g></svg>""",
}


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_outlines(tmp_path, name):
    outlines = read_outlines(write(tmp_path / name, FILES[name]), SCAN, 1, SHEET)

    def boxes(chosen):
        return [(o.level, *o.polygon.min(axis=0), *o.polygon.max(axis=0)) for o in chosen]

    assert boxes(o for o in outlines if o.id == "w") == [("word", 10, 20, 50, 40)]
    pictures = [] if name.endswith("svg") else [("block", 100, 0, 200, 90)]
    assert boxes(o for o in outlines if not o.is_text) == pictures


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_xml_may_have_a_byte_order_mark(tmp_path, encoding):
    (file := tmp_path / "a.xml").write_text(FILES["gedi.xml"], encoding, newline="\r\n")
    assert read_outlines(file, SCAN, 1, SHEET)[0].polygon[0].tolist() == [10, 20]


@pytest.mark.parametrize(
    ("text", "number", "cause"),
    [
        (FILES["page.xml"][:200], 1, "cannot be read"),
        ("<alto><MeasurementUnit>mm10</MeasurementUnit><Page/></alto>", 1, "measures in mm10"),
        ("<mets/>", 1, "not PAGE"),
        (FILES["gedi.xml"].replace('col="10"', 'col="nan"'), 1, "not a finite number"),
        (FILES["page.xml"].replace('"200"', '"100"'), 1, "another shape"),
        (FILES["page.xml"], 2, "no regions for page 2"),
    ],
)
def test_an_unusable_file_is_named_with_the_cause(tmp_path, text, number, cause):
    with pytest.raises(InputError, match=rf"bad\.xml.*{cause}"):
        read_outlines(write(tmp_path / "bad.xml", text), SCAN, number, SHEET)


def test_a_file_is_found_by_its_name_its_picture_or_its_folder(tmp_path):
    for name in ("Cover.alto.xml", "one/p.xml", "two/p.xml"):
        write(tmp_path / name, FILES["alto.xml"])
    write(tmp_path / "0001.xml", FILES["page.xml"])
    write(tmp_path / "mets.xml", "<mets/>")
    folder = RegionFolder(tmp_path)
    assert folder.find(Path("/scans/cover.jpg")) == tmp_path / "Cover.alto.xml"
    assert folder.find(Path("/scans/scan.jpg")) == tmp_path / "0001.xml"
    assert folder.find(Path("/scans/two/p.jpg")) == tmp_path / "two/p.xml"
    assert folder.find(Path("/scans/other.jpg")) is None
    with pytest.raises(InputError, match="both"):
        folder.find(Path("/scans/three/p.jpg"))
