"""TIFF, PNG, JPEG, BMP and WebP, through Pillow."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError
from PIL import TiffImagePlugin as tiff
from PIL.ExifTags import Base as Tag

from inkgraph.ingest.readers.limits import MAX_PAGES, MAX_PIXELS, Refusal, check
from inkgraph.ingest.readers.pixels import Pixels, assemble, ground_for
from inkgraph.sheet import Placement, Sheet

Image.MAX_IMAGE_PIXELS = None  # Pillow's guard refuses an A0 scan; MAX_PIXELS takes its place.

_FORMATS = ("TIFF", "PNG", "JPEG", "BMP", "WEBP")
_BAND_PIXELS = 4_000_000
_COLOUR_PIXELS = 200_000_000  # A colour picture with more is halved: A0 then still has 300 dpi.
_SAMPLE_SIDE = 1000


def count_pages(path: Path) -> int:
    with _opened(path) as image:
        return sum(1 for _ in _turn_pages(image))


def read_page(path: Path, number: int) -> Sheet:
    with _opened(path) as image:
        if number not in _turn_pages(image):
            raise Refusal(f"it has no page {number}")
        check(image.width * image.height, MAX_PIXELS, "pixels on a page")
        aspect = _pixel_aspect(image)
        warnings.simplefilter("ignore")  # The page is found, and damaged camera data does not harm it.
        ImageOps.exif_transpose(image, in_place=True)
        sheet = _opaque_sheet(image)
        image.close()
    return _with_square_pixels(sheet, aspect)


def read_example(path: Path) -> Sheet:
    return read_page(path, 1)


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    with path.open("rb") as file, warnings.catch_warnings():
        # Of a TIFF directory that is cut short Pillow only warns, and then decodes the wrong page.
        is_tiff = file.read(4) in tiff.PREFIXES
        warnings.filterwarnings("ignore", module="PIL")
        warnings.filterwarnings("error" if is_tiff else "ignore", "Corrupt EXIF|Truncated File")
        try:
            yield Image.open(file, formats=_FORMATS)
        except UnidentifiedImageError as error:
            raise Refusal("truncated, or not a TIFF, PNG, JPEG, BMP or WebP image") from error
        except (OSError, SyntaxError, UserWarning) as error:
            raise Refusal(f"truncated or damaged image ({str(error).strip()})") from error


def _turn_pages(image: Image.Image) -> Iterator[int]:
    """Move the image to each of its pages in turn, and yield that page's number.

    Only TIFF has pages. Its thumbnails are none, nor are other formats' previews and animations.
    """
    if not isinstance(image, tiff.TiffImageFile):
        yield 1
        return
    numbers = count(1)
    for frame in range(2 * MAX_PAGES + 2):
        try:
            image.seek(frame)
        except EOFError:
            return
        if frame == 0 or not image.tag_v2.get(Tag.NewSubfileType, 0) & 1:
            yield next(numbers)


def _pixel_aspect(image: Image.Image) -> float:
    """The height of a pixel of the upright picture over its width. A fax has tall ones."""
    across, down = map(float, image.info.get("dpi", (1, 1)))
    if not isinstance(image, tiff.TiffImageFile) or not (across > 1 and down > 1):
        return 1.0
    on_its_side = image.tag_v2.get(Tag.Orientation, 1) > 4
    return down / across if on_its_side else across / down


def _with_square_pixels(sheet: Sheet, aspect: float) -> Sheet:
    if not 1.05 < max(aspect, 1 / aspect) < 4.5:
        return sheet
    height, width = sheet.pixels.shape[:2]
    size = round(width * max(1, 1 / aspect)), round(height * max(1, aspect))
    check(size[0] * size[1], MAX_PIXELS, "pixels on a page")
    pixels = np.asarray(cv2.resize(sheet.pixels, size), np.uint8)
    return Sheet(pixels, sheet.placement.resized(size[0] / width, size[1] / height))


def _opaque_sheet(image: Image.Image) -> Sheet:
    convert = _converter(image)
    step = 2 if Image.getmodebase(image.mode) != "L" and image.width * image.height > _COLOUR_PIXELS else 1
    width, height = -(-image.width // step), -(-image.height // step)

    def band(top: int, bottom: int) -> Pixels:
        rows = image.crop((0, top * step, image.width, min(bottom * step, image.height)))
        return np.asarray(convert(rows).reduce(step))

    return Sheet(assemble(width, height, _BAND_PIXELS, band), Placement(step, step))


def _converter(image: Image.Image) -> Callable[[Image.Image], Image.Image]:
    """The function that takes any part of this image to opaque 8-bit grey or RGB."""
    if image.mode.startswith(("I", "F")):
        white = _white_level(np.asarray(_sample(image)))
        return lambda part: _eight_bits(part, white)
    if image.has_transparency_data:
        ground = ground_for(np.asarray(_sample(image).convert("RGBA")))
        return lambda part: _laid_on(ground, part)
    return lambda part: part.convert("L" if image.mode in ("1", "L") else "RGB")


def _sample(image: Image.Image) -> Image.Image:
    size = min(image.width, _SAMPLE_SIDE), min(image.height, _SAMPLE_SIDE)
    return image.resize(size, Image.Resampling.NEAREST)


def _white_level(values: np.ndarray) -> float:
    """The top of the range in use: scanners often put 10, 12 or 14 bits into a file of 16."""
    brightest = float(np.nanmax(values))
    return 1.0 if brightest <= 1 else 2 ** max(8, int(brightest).bit_length()) - 1


def _eight_bits(part: Image.Image, white: float) -> Image.Image:
    values = np.asarray(part, np.float32)
    grey = np.clip(values * (255 / white) + 0.5, 0, 255).astype(np.uint8)
    if "transparency" in part.info:
        grey[values == part.info["transparency"]] = 255
    return Image.fromarray(grey)


def _laid_on(ground: tuple[int, ...], part: Image.Image) -> Image.Image:
    ink = part.convert("RGBA")
    paper = Image.new("RGB", part.size, ground)
    paper.paste(ink, mask=ink)
    return paper
