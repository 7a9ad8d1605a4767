"""Why a hit is one: a picture of the strokes that were matched."""

from collections.abc import Sequence
from itertools import groupby
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from inkgraph.exports.pictures import BOLD, DARK, FONT, GREY, WHITE, Colour, nth_colour, slug
from inkgraph.graphs import Ink
from inkgraph.sheet import Pixels
from inkgraph.types.hits import Explained, Hit, Segment
from inkgraph.types.requests import InkOf

PANEL, HEADER = 640, 64
FILL = 0.8  # the share of a panel's side that the hit's box takes
FAINT = 205, 209, 216


def write_explanations(folder: Path, hits: Sequence[Explained], ink_of: InkOf) -> list[Path]:
    """Write a picture for each hit, into a folder that exists."""
    queries, files = list(dict.fromkeys(hit.query for hit in hits)), []

    def page_of(hit: Hit) -> tuple[str, int]:
        return hit.document, hit.page

    for page, found in groupby(sorted(hits, key=page_of), page_of):
        ink = ink_of(*page)
        for hit in found:
            number = queries.index(hit.query) + 1
            files.append(folder / f"explain-{number:03}-{slug(hit.query)}-{hit.rank:04}.png")
            picture(hit, ink).save(files[-1], compress_level=3)
    return files


def picture(hit: Explained, ink: Ink) -> Image.Image:
    """The posed example beside the page. Matched parts share a colour, and strokes show their rows."""
    to_pixels = ink.placement.inverse()
    box = np.reshape(to_pixels.box(hit.box), (2, 2))
    zoom = FILL * PANEL / max(np.ptp(box, axis=0).max(), 1)
    shift = PANEL / 2 - zoom * box.mean(axis=0)

    def shown(segments: Sequence[Segment]) -> list[NDArray[np.int32]]:
        return list(
            (to_pixels.points(np.reshape(segments, (-1, 2))) * zoom + shift)
            .astype(np.int32)
            .reshape(-1, 2, 2)
        )

    left = np.full((PANEL, PANEL, 3), WHITE, np.uint8)
    cv2.polylines(left, shown(hit.example), False, FAINT, 7, cv2.LINE_AA)
    view = cv2.warpAffine(ink.tones, np.column_stack([zoom * np.eye(2), shift + zoom / 2]), (PANEL, PANEL))
    right = np.where(view[..., None] > 1, FAINT, WHITE).astype(np.uint8)
    labels: dict[int, tuple[NDArray[np.int32], Colour]] = {}
    for number, pair in enumerate(hit.pairs):
        colour = nth_colour(number)
        cv2.polylines(left, shown(pair.example), False, colour, 3, cv2.LINE_AA)
        cv2.polylines(right, shown(pair.segments), False, colour, 3, cv2.LINE_AA)
        labels |= {row: (ends, colour) for row, ends in zip(pair.strokes, shown(pair.segments), strict=True)}
    for row, (ends, colour) in labels.items():
        if np.hypot(*(ends[1] - ends[0])) > 40:
            x, y = ends.mean(axis=0).astype(int).tolist()
            cv2.putText(right, str(row), (x + 5, y - 5), colour, cv2.FontFace(FONT), 13, BOLD)
    return Image.fromarray(np.vstack([_header(hit), np.hstack([left, right])]))


def _header(hit: Explained) -> Pixels:
    header = np.full((HEADER, 2 * PANEL, 3), WHITE, np.uint8)
    titles = (
        f"{hit.query[:30]} #{hit.rank}, score {hit.score:.2f}",
        f"{Path(hit.document).name}, p. {hit.page}",
    )
    notes = (
        "The example, as posed. Grey is unmatched.",
        f"Page id {hit.page_id}: {len(hit.strokes)} strokes matched",
    )
    for x, title, note in zip((16, PANEL + 16), titles, notes, strict=True):
        cv2.putText(
            header, title.encode(errors="replace").decode(), (x, 30), DARK, cv2.FontFace(FONT), 22, BOLD
        )
        cv2.putText(header, note, (x, 54), GREY, cv2.FontFace(FONT), 15)
    return header
