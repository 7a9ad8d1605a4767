"""TIFF, PNG, JPEG, BMP and WebP, through Pillow."""

import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import cv2
import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError
from PIL import TiffImagePlugin as tiff
from PIL.ExifTags import Base as Tag

from inkgraph.ingest.readers.limits import MAX_PAGES, MAX_PIXELS, Refusal, check, check_page
from inkgraph.ingest.readers.pixels import COLOUR_PIXELS, Pixels, assemble, ground_for
from inkgraph.sheet import Placement, Sheet

Image.MAX_IMAGE_PIXELS = None  # Pillow's guard refuses an A0 scan; MAX_PIXELS takes its place.

_FORMATS = ("TIFF", "PNG", "JPEG", "BMP", "WEBP")
_BAND_PIXELS = 4_000_000
_SAMPLE_SIDE = 1000
_REDUCED, _MASK = 1, 4  # Bits of a TIFF directory's NewSubfileType.
_BIG_TIFF = 43  # The version in its header.


def count_pages(path: Path) -> int:
    with _opened(path) as image:
        return len(_page_frames(image))


def read_page(path: Path, number: int) -> Sheet:
    with _opened(path) as image:
        frames = _page_frames(image)
        check_page(number, len(frames))
        image.seek(frames[number - 1])
        check(image.width * image.height, MAX_PIXELS, "pixels on a page")
        aspect, is_cut = _pixel_aspect(image), _is_cut_to_8_bits(image)
        warnings.simplefilter("ignore")  # The page is found, and damaged camera data does not harm it.
        ImageOps.exif_transpose(image, in_place=True)
        sheet = _opaque_sheet(_stretched(image) if is_cut else image)
        image.close()
    return _with_square_pixels(sheet, aspect)


def read_example(path: Path) -> Sheet:
    return read_page(path, 1)


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    with path.open("rb") as file, warnings.catch_warnings():
        # Of a TIFF directory that is cut short Pillow only warns, and then decodes the wrong page.
        is_tiff = (prefix := file.read(4)) in tiff.PREFIXES
        if prefix == b"MM\0+":  # Pillow takes it for a damaged ordinary TIFF.
            raise Refusal("a big-endian BigTIFF is not read: convert it with `tiffcp -L -8`")
        warnings.filterwarnings("ignore", module="PIL")
        warnings.filterwarnings("error" if is_tiff else "ignore", "Corrupt EXIF|Truncated File")
        try:
            yield Image.open(file, formats=_FORMATS)
        except UnidentifiedImageError as error:
            raise Refusal("truncated, or not a kind of TIFF, PNG, JPEG, BMP or WebP that is read") from error
        except (OSError, SyntaxError, UserWarning) as error:
            raise Refusal(f"truncated or damaged image ({str(error).strip()})") from error


def _page_frames(image: Image.Image) -> list[int]:
    """Only TIFF has pages. Thumbnails, masks, previews and the frames of animations are none."""
    if not isinstance(image, tiff.TiffImageFile) or image.fp is None:
        return [0]
    types = list(_subfile_types(image.fp))
    full = [frame for frame, bits in enumerate(types) if not bits & (_REDUCED | _MASK)]
    return full or [frame for frame, bits in enumerate(types) if not bits & _MASK]


def _subfile_types(file: IO[bytes]) -> Iterator[int]:
    """The type of each directory of a TIFF. Pillow cannot seek to a mask, so only the tags are read."""
    file.seek(0)
    header = file.read(16)
    tags, seen = tiff.ImageFileDirectory_v2(header if header[2] == _BIG_TIFF else header[:8]), {0}
    while tags.next not in seen and len(seen) <= 3 * MAX_PAGES + 3:
        seen.add(file.seek(tags.next))
        tags.load(file)
        before_tiff_5 = _REDUCED if tags.get(Tag.SubfileType) == 2 else 0
        yield tags.get(Tag.NewSubfileType, before_tiff_5)


def _pixel_aspect(image: Image.Image) -> float:
    """The height of a pixel of the upright picture over its width. A fax has tall ones."""
    tags = getattr(image, "tag_v2", {})  # Not `info`, which keeps the resolution of an earlier page.
    across, down = (float(tags.get(tag, 0)) for tag in (Tag.XResolution, Tag.YResolution))
    if not (across > 1 and down > 1):
        return 1.0
    on_its_side = tags.get(Tag.Orientation, 1) > 4
    return down / across if on_its_side else across / down


def _is_cut_to_8_bits(image: Image.Image) -> bool:
    """Whether the file has colour of 16 bits, whose upper 8 Pillow keeps. Ask before the pixels are read."""
    raw_modes = (str(tile.args) for tile in getattr(image, "tile", ()))
    return len(image.getbands()) > 1 and any(re.search(";16[BLN]", mode) for mode in raw_modes)


def _stretched(image: Image.Image) -> Image.Image:
    """Scales deep colour to the range in use, as `_deep_converter` does grey. Alpha has its own range."""
    bands, counts = image.getbands(), np.reshape(image.histogram(), (-1, 256))
    brightest = [int(np.flatnonzero(row)[-1]) for row in counts]
    colour = max(value for band, value in zip(bands, brightest, strict=True) if band != "A")
    used = [value if band == "A" else colour for band, value in zip(bands, brightest, strict=True)]
    if min(used) > 127:
        return image
    tops = [2 ** max(value, 1).bit_length() - 1 for value in used]
    return image.point([min(255, round(level * 255 / top)) for top in tops for level in range(256)])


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
    step = 2 if Image.getmodebase(image.mode) != "L" and image.width * image.height > COLOUR_PIXELS else 1
    width, height = -(-image.width // step), -(-image.height // step)

    def band(top: int, bottom: int) -> Pixels:
        rows = image.crop((0, top * step, image.width, min(bottom * step, image.height)))
        return np.asarray(convert(rows).reduce(step))

    return Sheet(assemble(width, height, _BAND_PIXELS, band), Placement(step, step))


def _converter(image: Image.Image) -> Callable[[Image.Image], Image.Image]:
    """The function that takes any part of this image to opaque 8-bit grey or RGB."""
    if image.mode.startswith(("I", "F")):
        return _deep_converter(image)
    if image.has_transparency_data:
        ground = ground_for(np.asarray(_sample(image).convert("RGBA")))
        return lambda part: _laid_on(ground, part)
    return lambda part: part.convert("L" if image.mode in ("1", "L") else "RGB")


def _sample(image: Image.Image) -> Image.Image:
    size = min(image.width, _SAMPLE_SIDE), min(image.height, _SAMPLE_SIDE)
    return image.resize(size, Image.Resampling.NEAREST)


def _deep_converter(image: Image.Image) -> Callable[[Image.Image], Image.Image]:
    """Scales to the range in use: scanners often put 10, 12 or 14 bits into a file of 16."""
    tags = getattr(image, "tag_v2", {})
    check(max(tags.get(Tag.BitsPerSample, [16])), 16, "bits in a sample")
    brightest = int(np.asarray(_sample(image)).max())
    top = 1 if brightest <= 1 else 2 ** max(8, brightest.bit_length()) - 1
    zero_is_white = tags.get(Tag.PhotometricInterpretation) == 0  # Pillow obeys this only up to 8 bits.

    def convert(part: Image.Image) -> Image.Image:
        values = np.asarray(part, np.float32)
        grey = np.clip(values * (255 / top) + 0.5, 0, 255).astype(np.uint8)
        if "transparency" in part.info:
            grey[values == part.info["transparency"]] = 255
        return Image.fromarray(~grey if zero_is_white else grey)

    return convert


def _laid_on(ground: tuple[int, ...], part: Image.Image) -> Image.Image:
    ink = part.convert("RGBA")
    paper = Image.new("RGB", part.size, ground)
    paper.paste(ink, mask=ink)
    return paper
