"""Pictures for checking results by eye: upright crops, contact sheets and marked pages."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor

from inkgraph.graphs import BLACK, Ink
from inkgraph.sheet import Pixels
from inkgraph.types.hits import Hit
from inkgraph.types.requests import InkOf

Points = NDArray[np.float64]
Colour = tuple[int, ...]

WHITE, DARK, GREY, PALE = (255, 255, 255), (28, 33, 43), (105, 114, 128), (241, 243, 247)
AMBER, CREAM = (176, 92, 0), (255, 240, 208)
PALETTE = "2563eb dc2626 059669 9333ea ea580c 0891b2 db2777 65a30d 4338ca 92400e 0f766e 9f1239 ca8a04 475569"
FONT, REGULAR, BOLD = "sans", 400, 600

CROP, CAPTION, GUTTER, HEADER = 200, 78, 16, 92
COLUMNS = 7
HITS_PER_SHEET = 8 * COLUMNS - 1

FILL = 0.76
"""The share of a crop's side that the symbol takes. The rest shows what surrounds it."""

PAGE_SIDES = 1200, 4000
"""A marked page's longer side is brought within these, so that labels can be read and files opened."""


def write_pictures(
    folder: Path, hits: Iterable[Hit], examples: Mapping[str, Pixels], ink_of: InkOf
) -> list[Path]:
    """Write contact sheets for each example, and each page that has hits. Returns the files in that order.

    `examples` holds a grey or RGB picture for every query. `ink_of(document, page)` is called once a page.
    """
    by_page, by_query = defaultdict(list), defaultdict(list)
    for hit in sorted(hits, key=lambda hit: hit.rank):
        by_page[hit.document, hit.page].append(hit)
        by_query[hit.query].append(hit)
    folder.mkdir(parents=True, exist_ok=True)
    queries, sheets, pages = list(examples), [], []
    outlines = {query: _outline(picture) for query, picture in examples.items()}
    # Crops are cut in order of page and shown in order of rank. They wait on disk in between.
    with TemporaryDirectory() as waiting:
        crops: dict[Hit, Path] = {}
        for number, ((document, page), found) in enumerate(sorted(by_page.items()), start=1):
            ink = ink_of(document, page)
            pages.append(folder / f"page-{number:04}-{slug(Path(document).stem)}-p{page}.png")
            marked_page(ink, found, queries).save(pages[-1], compress_level=3)
            for hit in found:
                file = crops.setdefault(hit, Path(waiting, f"{len(crops)}.png"))
                _crop(ink, hit, outlines[hit.query], CROP).save(file, compress_level=1)
        for number, query in enumerate(queries, start=1):
            found, colour = by_query[query], colour_of(query, queries)
            for part, start in enumerate(range(0, len(found) or 1, HITS_PER_SHEET), start=1):
                shown = {hit: crops[hit] for hit in found[start : start + HITS_PER_SHEET]}
                sheets.append(folder / f"query-{number:03}-{slug(query)}-{part:03}.png")
                _contact_sheet(query, _summary(found), colour, examples[query], shown).save(sheets[-1])
    return sheets + pages


def crop(ink: Ink, hit: Hit, example: Pixels | None = None, side: int = CROP) -> Image.Image:
    """A square picture of the hit, turned and mirrored to stand as its example does, on faded surroundings.

    Given the example's picture, the crop fits the symbol; otherwise it fits the hit's box.
    """
    return _crop(ink, hit, None if example is None else _outline(example), side)


def marked_page(ink: Ink, hits: Sequence[Hit], queries: Sequence[str]) -> Image.Image:
    """The page with each hit boxed and labelled, in a colour set by its query's place in `queries`.

    An accepted hit is tinted and has a filled label. A doubtful one has a dashed box and a question mark.
    """
    longest = max(ink.tones.shape)
    zoom = float(np.clip(longest, *PAGE_SIDES)) / longest
    darkness = _darkness(ink.tones, zoom)
    page = _paint(darkness, GREY if hits else DARK)
    boxes = np.round(np.reshape([ink.placement.inverse().box(hit.box) for hit in hits], (-1, 4)) * zoom)
    typical = np.median(np.max(boxes[:, 2:] - boxes[:, :2], axis=1)) if hits else 0
    size = int(np.clip(typical / 4, 11, max(page.shape) / 100))
    pad = size // 4
    boxes = np.clip(np.add(boxes, (-pad, -pad, pad, pad)), 0, page.shape[1::-1] * 2).astype(int)
    marks = sorted(zip(hits, boxes.tolist(), strict=True), key=lambda mark: mark[0].accepted)
    for hit, (x0, y0, x1, y1) in marks:
        if hit.accepted:
            colour = colour_of(hit.query, queries)
            page[y0:y1, x0:x1] = _paint(darkness[y0:y1, x0:x1], colour, _tint(colour, 0.1))
    for hit, box in marks:
        _frame(page, hit, box, colour_of(hit.query, queries), size)
    for hit, box in marks:
        _label(page, hit, box, colour_of(hit.query, queries), size)
    return Image.fromarray(page)


def _outline(example: Pixels) -> Points:
    """The convex hull of an example's ink, be it dark on light or light on dark."""
    grey = np.asarray(Image.fromarray(example).convert("L"))
    contrast = cv2.absdiff(grey, np.full_like(grey, np.median(grey)))
    ink = (contrast >= contrast.max() / 3).astype(np.uint8)
    borders, _ = cv2.findContours(ink, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    return cv2.convexHull(np.concatenate(borders)).reshape(-1, 2).astype(np.float64)


def _crop(ink: Ink, hit: Hit, outline: Points | None, side: int) -> Image.Image:
    box = np.reshape(ink.placement.inverse().box(hit.box), (2, 2))
    cos, sin = np.cos(np.radians(hit.angle)), np.sin(np.radians(hit.angle))
    # Row vectors times `pose` go from the example to the page. Its transpose brings them back.
    pose = np.diag([-1 if hit.mirrored else 1, 1]) @ [[cos, -sin], [sin, cos]]
    posed = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) if outline is None else outline @ pose
    posed = box[0] + (posed - posed.min(axis=0)) * (box[1] - box[0]) / np.ptp(posed, axis=0).clip(1e-6)
    upright = posed @ pose.T
    middle = (upright.min(axis=0) + upright.max(axis=0)) / 2
    zoom = FILL * side / max(np.ptp(upright, axis=0).max(), 1)
    darkness = _view(ink.tones, middle @ pose, pose, zoom, side)
    inside = np.zeros_like(darkness)
    corners = np.round((upright - middle) * zoom + side / 2).astype(np.int32)
    cv2.fillConvexPoly(inside, corners, 255)
    cv2.polylines(inside, [corners], True, 255, max(1, side // 25))
    faded = darkness * np.maximum(cv2.blur(inside, (5, 5)) / 255, 0.25)
    return Image.fromarray(_paint(faded.astype(np.uint8), DARK))


def _view(tones: Pixels, centre: Points, pose: Points, zoom: float, side: int) -> Pixels:
    """The darkness of a square of the page, with its pose undone. Only that part of the page is read."""
    reach = 0.75 * side / zoom + 2  # past the square's corners
    x0, y0, x1, y1 = np.concatenate([centre - reach, centre + reach]).clip(0).astype(int)
    window = tones[y0:y1, x0:x1]
    if not window.size:
        return np.zeros((side, side), np.uint8)
    darkness = _darkness(window, zoom)
    stretch = np.divide(darkness.shape, window.shape)[::-1]
    linear = (pose * stretch / zoom).T
    # OpenCV counts from the centres of pixels.
    offset = (centre - (x0, y0)) * stretch - 0.5 - linear @ np.full(2, side / 2 - 0.5)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpAffine(darkness, np.column_stack([linear, offset]), (side, side), flags=flags))


def _darkness(tones: Pixels, zoom: float) -> Pixels:
    """Tones as 0 to 255, resized. Lines that shrink to less than a pixel are darkened to stay visible."""
    size = max(1, round(tones.shape[1] * zoom)), max(1, round(tones.shape[0] * zoom))
    method = cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC
    resized = cv2.resize(tones * np.uint8(255 // BLACK), size, interpolation=method)
    return np.asarray(cv2.convertScaleAbs(resized, alpha=float(np.clip(0.5 / zoom, 1, 4))))


def _paint(darkness: Pixels, ink: Colour, paper: Colour = WHITE) -> Pixels:
    return np.linspace(paper, ink, 256).round().astype(np.uint8)[darkness]


def _frame(page: Pixels, hit: Hit, box: Sequence[int], colour: Colour, size: int) -> None:
    x0, y0, x1, y1 = box
    thickness = max(1, size // 10)
    if hit.accepted:
        cv2.rectangle(page, (x0, y0), (x1, y1), colour, thickness)
    else:
        for start, end in pairwise(np.array([(x0, y0), (x1, y0), (x1, y1), (x0, y1), (x0, y0)])):
            stops = np.linspace(start, end, 2 * int(np.abs(end - start).max() // size) + 2, dtype=np.int32)
            cv2.polylines(page, list(stops.reshape(-1, 2, 2)), False, colour, thickness)


def _label(page: Pixels, hit: Hit, box: Sequence[int], colour: Colour, size: int) -> None:
    x0, y0, _, y1 = box
    label = f"{_fit(hit.query, size, BOLD, 12 * size)}{'' if hit.accepted else '?'} {hit.score:.2f}"
    width, height = _width(label, size, BOLD) + 2 * (size // 3), size * 3 // 2
    x, y = max(0, min(x0 - size // 20, page.shape[1] - width)), y0 - height if y0 >= height else y1
    cv2.rectangle(page, (x, y), (x + width, y + height), colour if hit.accepted else _tint(colour, 0.15), -1)
    _write(page, label, x + size // 3, y + size * 11 // 10, size, WHITE if hit.accepted else colour, BOLD)


def _contact_sheet(
    query: str, summary: str, colour: Colour, example: Pixels, crops: Mapping[Hit, Path]
) -> Image.Image:
    cards = [_example_card(example, colour), *(_hit_card(hit, file) for hit, file in crops.items())]
    across, down = CROP + GUTTER, CROP + CAPTION + GUTTER
    width = GUTTER + across * int(np.clip(len(cards), 3, COLUMNS))
    sheet = np.full((HEADER + down * -(-len(cards) // COLUMNS), width, 3), PALE, np.uint8)
    _write(sheet, _fit(query, 32, BOLD, width - 2 * GUTTER), GUTTER, 46, 32, colour, BOLD)
    _write(sheet, summary, GUTTER, 73, 17, GREY)
    for place, card in enumerate(cards):
        x, y = GUTTER + across * (place % COLUMNS), HEADER + down * (place // COLUMNS)
        sheet[y - 1 : y + CROP + CAPTION + 1, x - 1 : x + CROP + 1] = _tint(GREY, 0.28)
        sheet[y : y + CROP + CAPTION, x : x + CROP] = card
    return Image.fromarray(sheet)


def _example_card(example: Pixels, colour: Colour) -> Pixels:
    card = np.full((CROP + CAPTION, CROP, 3), WHITE, np.uint8)
    side = int(CROP * 0.88)
    picture = Image.fromarray(example).convert("RGB")
    fitted = picture.resize([max(1, round(edge * side / max(picture.size))) for edge in picture.size])
    x, y = (CROP - fitted.width) // 2, (CROP - fitted.height) // 2
    card[y : y + fitted.height, x : x + fitted.width] = np.asarray(fitted)
    card[CROP:] = colour
    _write(card, "Example", (CROP - _width("Example", 20, BOLD)) // 2, CROP + 46, 20, WHITE, BOLD)
    return card


def _hit_card(hit: Hit, file: Path) -> Pixels:
    card = np.full((CROP + CAPTION, CROP, 3), WHITE if hit.accepted else CREAM, np.uint8)
    with Image.open(file) as picture:
        card[:CROP] = np.asarray(picture)
    card[CROP] = PALE
    colour, room = DARK if hit.accepted else AMBER, CROP - 20
    score, page = f"{hit.score:.2f}", f", p. {hit.page}"
    document = _fit(Path(hit.document).name, 14, REGULAR, room - _width(page, 14, REGULAR))
    pose = f"{round(hit.angle) % 360}°, scale {hit.scale:.3g}{', mirrored' if hit.mirrored else ''}"
    _write(card, f"#{hit.rank}{'' if hit.accepted else ' doubtful'}", 10, CROP + 25, 17, colour, BOLD)
    _write(card, score, CROP - 10 - _width(score, 17, BOLD), CROP + 25, 17, colour, BOLD)
    _write(card, document + page, 10, CROP + 47, 14, DARK)
    _write(card, _fit(pose, 13, REGULAR, room), 10, CROP + 66, 13, GREY)
    return card


def _summary(hits: Sequence[Hit]) -> str:
    accepted = [hit for hit in hits if hit.accepted]
    pages, doubtful = len({(hit.document, hit.page) for hit in accepted}), len(hits) - len(accepted)
    found = f"{len(accepted):,} found on {pages:,} page{'s' * (pages != 1)}" if accepted else "None found"
    return f"{found}, {doubtful:,} doubtful" if doubtful else found


def colour_of(query: str, queries: Sequence[str]) -> Colour:
    return nth_colour(queries.index(query))


def nth_colour(number: int) -> Colour:
    codes = PALETTE.split()
    return ImageColor.getrgb(f"#{codes[number % len(codes)]}")


def _tint(colour: Colour, strength: float) -> Colour:
    return tuple(round(255 - (255 - channel) * strength) for channel in colour)


def _write(
    picture: Pixels, text: str, x: int, y: int, size: int, colour: Colour, weight: int = REGULAR
) -> None:
    cv2.putText(picture, text, (x, y), colour, cv2.FontFace(FONT), size, weight)


def _width(text: str, size: int, weight: int) -> int:
    return cv2.getTextSize((0, 0), text, (0, 0), cv2.FontFace(FONT), size, weight)[2]


def _fit(name: str, size: int, weight: int, width: int) -> str:
    """A user's name for something, on one line, with its middle left out if it is too wide."""
    text = name = "".join(letter if letter.isprintable() else "?" for letter in name)
    keep = min(len(name) // 2, width // 4)
    while keep and _width(text, size, weight) > width:
        text, keep = f"{name[:keep]}…{name[-keep:]}", keep - 1
    return text


def slug(name: str) -> str:
    """A reminder of the name that is safe in a file name. The number before it keeps files apart."""
    return re.sub(r"\W+", "-", name)[:40].strip("-")
