"""A count as one HTML file that needs nothing else: totals, marked sheets and a picture of each hit."""

import io
from base64 import b64encode
from collections import Counter
from collections.abc import Iterator
from datetime import date
from itertools import islice
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader
from PIL import Image

from inkgraph.exports import pictures
from inkgraph.exports.takeoff import Takeoff, standing

PICTURED_SHEETS = 200
"""A browser cannot open many more. The tables hold every sheet, and the report says when pictures stop."""

PAGE_SIDE, CROP_SIDE = 2400, 128


def write_report(file: Path, takeoff: Takeoff) -> None:
    count = takeoff.count
    environment = Environment(
        loader=PackageLoader(__package__, ""), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters |= {"file_name": lambda path: Path(path).name, "standing": standing}
    report = environment.get_template("report.html").stream(
        archive=takeoff.archive,
        today=date.today(),
        count=count,
        doubtful=Counter(hit.query for hit in count.doubtful),
        colours={name: pictures.colour_of(name, count.symbols) for name in count.symbols},
        examples={
            name: _inline(Image.fromarray(pixels), CROP_SIDE) for name, pixels in takeoff.examples.items()
        },
        numbers={place: number for number, place in enumerate(takeoff.sheets(), 1)},
        pictured=PICTURED_SHEETS,
        sheets=islice(_sheets(takeoff), PICTURED_SHEETS),
    )
    report.dump(str(file), "utf-8", errors="replace")


def _sheets(takeoff: Takeoff) -> Iterator[dict[str, Any]]:
    for (document, page), hits in takeoff.sheets().items():
        ink = takeoff.ink_of(document, page)
        crops = (pictures.crop(ink, hit, takeoff.examples.get(hit.query), CROP_SIDE) for hit in hits)
        yield {
            "document": document,
            "page": page,
            "picture": _inline(pictures.marked_page(ink, hits, takeoff.count.symbols), PAGE_SIDE),
            "hits": zip(hits, (_inline(crop, CROP_SIDE) for crop in crops), strict=True),
        }


def _inline(picture: Image.Image, side: int) -> str:
    picture.thumbnail((side, side))
    picture.convert("RGB").quantize(128, Image.Quantize.FASTOCTREE).save(file := io.BytesIO(), "PNG")
    return f"data:image/png;base64,{b64encode(file.getvalue()).decode()}"
