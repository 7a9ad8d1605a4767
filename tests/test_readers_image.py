import struct
import zlib

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, TiffImagePlugin

from inkgraph.errors import InputError
from inkgraph.ingest.readers import count_pages, read_page

# What a camera or scanner stores so that a viewer, obeying the tag, shows the picture upright.
STORED_AS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


@pytest.fixture
def flag():
    """A black flag on white, which no turn or flip leaves the same."""
    picture = Image.new("L", (90, 60), 255)
    ImageDraw.Draw(picture).line([(10, 55), (10, 5), (70, 15), (10, 30)], fill=0, width=3)
    return picture


def read(picture, path, **options):
    picture.save(path, **options)
    return read_page(path, 1).pixels


@pytest.mark.parametrize(
    ("name", "mode", "options"),
    [
        ("a.png", "1", {}),
        ("a.PNG", "P", {}),
        ("a.png", "LA", {}),
        ("a.png", "RGBA", {}),
        ("a.bmp", "RGB", {}),
        ("a.webp", "RGB", {"lossless": True}),
        ("a.tif", "1", {"compression": "group4"}),
        ("a.tif", "1", {"compression": "group3", "tiffinfo": {262: 0}}),
        ("a.tif", "L", {"big_tiff": True}),
        ("a.tiff", "CMYK", {"compression": "tiff_lzw"}),
        ("really-a-png.jpg", "L", {"format": "PNG"}),
    ],
)
def test_every_encoding_gives_the_same_grey(tmp_path, flag, name, mode, options):
    assert np.array_equal(read(flag.convert(mode), tmp_path / name, **options), flag)


@pytest.mark.parametrize("name", ["a.png", "a.tif"])
@pytest.mark.parametrize("white", [4095, 65535])
def test_deep_grey_is_scaled_to_the_range_in_use(tmp_path, name, white):
    ramp = np.tile(np.arange(256), (4, 1))
    deep = Image.fromarray(np.rint(ramp * white / 255).astype(np.uint16))
    assert np.array_equal(read(deep, tmp_path / name), ramp)


@pytest.mark.parametrize("name", ["a.png", "a.tif"])
@pytest.mark.parametrize("channels", [3, 4])
@pytest.mark.parametrize(("bits", "error"), [(10, 64), (12, 16), (14, 4), (16, 0)])
def test_deep_colour_is_scaled_to_the_range_in_use(tmp_path, name, channels, bits, error):
    ramp = np.tile(np.arange(256), (4, 1))
    colour = np.dstack([ramp, ramp // 2, 255 - ramp])
    deep = np.rint(colour[..., ::-1] * (2**bits - 1) / 255)
    cv2.imwrite(tmp_path / name, np.dstack([deep, 0 * ramp + 65535])[..., :channels].astype(np.uint16))
    assert abs(read_page(tmp_path / name, 1).pixels - colour).max() <= error


@pytest.mark.parametrize("orientation", STORED_AS)
@pytest.mark.parametrize(
    ("name", "options"), [("a.tif", {}), ("a.tif", {"compression": "tiff_lzw"}), ("a.jpg", {"quality": 95})]
)
def test_orientation_is_obeyed(tmp_path, flag, orientation, name, options):
    exif = Image.Exif()
    exif[274] = orientation
    pixels = read(flag.transpose(STORED_AS[orientation]), tmp_path / name, exif=exif, **options)
    assert np.array_equal(pixels > 128, np.asarray(flag) > 128)


def test_colour_is_kept_even_far_down_a_tall_picture(tmp_path):
    picture = Image.new("RGB", (2000, 2500), (90, 90, 90))
    picture.putpixel((5, 2499), (255, 0, 0))
    assert np.array_equal(read(picture, tmp_path / "a.bmp"), picture)


@pytest.mark.parametrize(("ink", "ground"), [(0, 255), (255, 0)])
def test_transparency_contrasts_with_the_ink(tmp_path, flag, ink, ground):
    lines = Image.merge("LA", [Image.new("L", flag.size, ink), flag.point(lambda grey: 255 - grey)])
    assert np.array_equal(read(lines, tmp_path / "a.png"), np.where(flag, ground, ink))


def test_a_cut_out_keeps_its_own_dark_paper(tmp_path, flag):
    negative = flag.point(lambda grey: 255 - grey)
    cut_out = negative.convert("LA")
    cut_out.paste((99, 0), (75, 45, 90, 60))
    assert np.array_equal(read(cut_out, tmp_path / "a.png"), negative)


def test_deep_grey_may_have_zero_for_white(tmp_path, flag):
    deep = Image.fromarray(~np.asarray(flag) * np.uint16(257))
    assert np.array_equal(read(deep, tmp_path / "a.tif", tiffinfo={262: 0}), flag)


def test_a_photo_s_preview_is_no_page(tmp_path, flag):
    flag.save(path := tmp_path / "a.jpg", "MPO", save_all=True, append_images=[flag.resize((9, 6))])
    assert (count_pages(path), read_page(path, 1).pixels.shape) == (1, (60, 90))


def write_tiff(path, *frames):
    """Each frame is a picture and its tags."""
    with TiffImagePlugin.AppendingTiffWriter(path, new=True) as file:
        for picture, tags in frames:
            picture.save(file, "TIFF", tiffinfo=tags)
            file.newFrame()
    return path


@pytest.mark.parametrize(
    ("position", "tags"), [(0, {254: 1}), (1, {254: 1}), (1, {255: 2}), (1, {254: 4, 262: 4})]
)
def test_tiff_pages_leave_out_thumbnails_and_masks(tmp_path, flag, position, tags):
    frames = [(flag, {}), (flag.rotate(180), {})]
    frames.insert(position, (Image.new("1", (9, 6)), tags))
    path = write_tiff(tmp_path / "a.tif", *frames)
    assert count_pages(path) == 2
    assert np.array_equal([read_page(path, number).pixels for number in (1, 2)], [flag, flag.rotate(180)])
    with pytest.raises(InputError, match="no page 3"):
        read_page(path, 3)


def test_a_tiff_of_reduced_pictures_alone_loses_none(tmp_path, flag):
    assert count_pages(write_tiff(tmp_path / "a.tif", (flag, {254: 3}), (flag, {254: 3}))) == 2


@pytest.mark.parametrize("unit", [1, 2, 3])
def test_a_fax_gets_square_pixels_and_keeps_its_coordinates(tmp_path, flag, unit):
    path = write_tiff(tmp_path / "fax.tif", (flag, {282: 200, 283: 100, 296: unit}), (flag, {296: 1}))
    sheet = read_page(path, 1)
    assert (sheet.pixels.shape, read_page(path, 2).pixels.shape) == ((120, 90), (60, 90))
    assert sheet.placement.box((0, 0, 90, 120)) == (0, 0, 90, 60)


def test_tiffs_that_pillow_would_misread_are_refused(tmp_path, flag):
    with pytest.raises(InputError, match="limit of 16 bits"):
        read(flag.convert("F"), tmp_path / "a.tif")
    (tmp_path / "a.tif").write_bytes(b"MM\0+\0\x08\0\0")
    with pytest.raises(InputError, match="big-endian BigTIFF"):
        count_pages(tmp_path / "a.tif")


def test_a_tiff_cut_anywhere_is_refused_or_whole(tmp_path, flag):
    pages = [flag.convert("1"), flag.rotate(180).convert("1")]
    pages[0].save(path := tmp_path / "a.tif", compression="group4", save_all=True, append_images=pages[1:])
    whole = path.read_bytes()
    for size in range(1, len(whole)):
        path.write_bytes(whole[:size])
        try:
            found = [read_page(path, number + 1).pixels > 0 for number in range(count_pages(path))]
        except InputError as error:
            assert "truncated" in error.cause
        else:
            assert np.array_equal(found, pages)


def test_too_many_pixels_are_refused_from_the_header(tmp_path, flag):
    flag.save(path := tmp_path / "a.png")
    png = path.read_bytes()
    header = b"IHDR" + struct.pack(">II", 100_000, 100_000) + png[24:29]
    path.write_bytes(png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:])
    with pytest.raises(InputError, match="limit of 700,000,000 pixels"):
        read_page(path, 1)
