"""What the routes exchange, where it is more than a type of the library."""

from base64 import b64decode, b64encode
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Self

from pydantic import BaseModel, Field, FiniteFloat

from inkgraph import Crop, InputError, skip_reason
from inkgraph.sheet import Placement, Sheet
from inkgraph.web.tiles import png
from inkgraph.web.workbench import Workbench

MOST_EXAMPLES = 50
LARGEST_EXAMPLE = 50_000_000  # pixels

Edges = tuple[FiniteFloat, FiniteFloat, FiniteFloat, FiniteFloat]


class PageBox(BaseModel):
    """A box on a page of the archive, in the source's units."""

    document: str = Field(min_length=1, pattern=r"^[^\x00]*$")
    page: int = Field(1, ge=1)
    box: Edges

    @property
    def crop(self) -> Crop:
        x0, y0, x1, y1 = self.box
        return Crop(self.document, self.page, (min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)))

    def sheet(self, bench: Workbench) -> Sheet:
        return _limited(self.crop.cut_from(bench.ink(self.document, self.page)), "The box")


class Picture(BaseModel):
    """An image, PDF, DXF or SVG file. Those that the service returns are PNG, and can be sent back."""

    data: str = Field(description="The file, in base64.")
    name: str = Field(default="example.png", max_length=255, description="Its ending tells the format.")
    pixel: float | None = Field(
        default=None, gt=1e-12, lt=1e12, description="A pixel's size in the source's units."
    )
    units: str = Field(default="px", max_length=20)
    key: str = Field(default="", description="What the `crop` of a page takes as `example`.")

    @classmethod
    def of(cls, sheet: Sheet, bench: Workbench) -> Self:
        data = png(sheet.pixels)
        bench.remember(key := sha256(data).hexdigest()[:20], sheet.pixels)
        pixel = abs(sheet.placement.sx * sheet.placement.sy) ** 0.5
        return cls(data=b64encode(data).decode(), pixel=pixel, units=sheet.units, key=key)

    @classmethod
    def of_png(cls, data: bytes) -> Self:
        return cls(data=b64encode(data).decode())

    def sheet(self, bench: Workbench) -> Sheet:
        with self.file() as file, bench.files:
            sheet = _limited(bench.archive.picture(file), self.name)
        return (
            replace(sheet, placement=Placement(self.pixel, self.pixel), units=self.units)
            if self.pixel
            else sheet
        )

    @contextmanager
    def file(self) -> Iterator[Path]:
        """The file on disk, under a name of ours. Errors call it by the user's."""
        if reason := skip_reason(Path(self.name)):
            raise InputError(self.name, reason)
        try:
            data = b64decode(self.data, validate=True)
        except ValueError:
            raise InputError(self.name, "the data is not base64") from None
        with TemporaryDirectory() as folder:
            (file := Path(folder, f"upload{Path(self.name).suffix}")).write_bytes(data)
            try:
                yield file
            except InputError as error:
                raise InputError(self.name, error.cause) from error


Examples = Annotated[list[PageBox | Picture], Field(max_length=MOST_EXAMPLES)]


def sheets(examples: Sequence[PageBox | Picture], bench: Workbench) -> list[Sheet]:
    return [example.sheet(bench) for example in examples]


def pictures(sheets: Sequence[Sheet], bench: Workbench) -> list[Picture]:
    return [Picture.of(sheet, bench) for sheet in sheets]


def _limited(sheet: Sheet, name: str) -> Sheet:
    if sheet.pixels.shape[0] * sheet.pixels.shape[1] > LARGEST_EXAMPLE:
        raise InputError(name, f"an example has at most {LARGEST_EXAMPLE:,} pixels; crop it to one symbol")
    return sheet
