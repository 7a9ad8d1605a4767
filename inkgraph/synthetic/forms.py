"""Pages that share a layout: forms that are filled in and scanned, and templates of bare boxes."""

from dataclasses import dataclass
from itertools import pairwise
from string import ascii_lowercase

import cv2
import numpy as np
from numpy.typing import NDArray

from inkgraph.sheet import Pixels

WIDTH, HEIGHT, MARGIN = 1275, 1650, 110  # letter paper at 150 dpi


def form(kind: int, copy: int) -> Pixels:
    """A scan of a form. The kind fixes what is printed; the copy, the entries, the stamp and the scanner.

    All kinds have one house style, so their margins, type and general look are the same.
    """
    press, hand = np.random.default_rng(kind), np.random.default_rng([kind, copy, 1])
    page = np.full((HEIGHT, WIDTH), 255, np.uint8)
    _print(page, press, MARGIN, MARGIN + 30, press.uniform(400, 900), 1.4)
    tops = MARGIN + 70 + np.cumsum([0, *press.choice([60, 60, 90, 150], 24)])
    for top, bottom in pairwise(tops[tops < HEIGHT - MARGIN].tolist()):
        cuts = np.sort(press.choice(np.arange(2, 11, 2), press.integers(4), replace=False)) * 88
        boxed = press.random() < 0.6
        for left, right in pairwise([MARGIN, *(MARGIN + cuts).tolist(), WIDTH - MARGIN]):
            cv2.rectangle(page, (left, top if boxed else bottom), (right, bottom), 0, 2)
            _print(page, press, left + 8, top + 22, press.uniform(0.3, 0.9) * (right - left), 0.55)
            if hand.random() < 0.7:
                x, y = left + hand.uniform(10, 50), hand.uniform(top + 42, bottom + 4)
                _print(page, hand, x, y, hand.uniform(0.2, 1) * (right - left), hand.uniform(0.7, 1.2))
    stamp = hand.integers(MARGIN, (WIDTH - MARGIN, HEIGHT - MARGIN)).tolist()
    cv2.ellipse(page, (stamp, (260, 150), hand.uniform(-30, 30)), 0, 4)
    return scanned(page, hand)


def scanned(page: Pixels, random: np.random.Generator) -> Pixels:
    """The page a little turned, moved and resized, with heavier or lighter ink and specks."""
    height, width = page.shape
    pose = cv2.getRotationMatrix2D((width / 2, height / 2), random.uniform(-2, 2), random.uniform(0.94, 1.04))
    pose[:, 2] = pose[:, 2] + random.uniform(-0.03, 0.03, 2) * (width, height)
    blurred = cv2.GaussianBlur(cv2.warpAffine(page, pose, (width, height), borderValue=255), (0, 0), 0.7)
    scan = cv2.threshold(blurred, random.uniform(130, 190), 255, cv2.THRESH_BINARY)[1].astype(np.uint8)
    scan[random.integers(height, size=300), random.integers(width, size=300)] = 0
    return scan


def _print(page: Pixels, random: np.random.Generator, x: float, y: float, width: float, size: float) -> None:
    text = "".join(random.choice([*ascii_lowercase, *" " * 4], max(2, int(width / size / 17))))
    cv2.putText(page, text.capitalize(), (int(x), int(y)), cv2.FONT_HERSHEY_SIMPLEX, size, 0, 2, cv2.LINE_AA)


@dataclass(frozen=True)
class Template:
    """Cells of a page, each of which holds one region. That of a variable cell is there half the time."""

    cells: list[list[float]]  # x0, y0, x1, y1 as fractions of the page
    text: list[int]  # 1 for text and 0 for anything else
    variable: list[int]  # rows of `cells`

    def draw(self, random: np.random.Generator) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
        """One page's boxes and types. Each side of a box lies up to a fifth of its cell inside the cell."""
        cells, present = np.array(self.cells), np.ones(len(self.cells), bool)
        present[self.variable] = random.random(len(self.variable)) < 0.5
        inset = random.uniform(0, 0.2, cells.shape) * np.tile(cells[:, 2:] - cells[:, :2], 2) * (1, 1, -1, -1)
        return (cells + inset)[present], np.array(self.text)[present]


def _cells(columns: list[float], rows: list[float]) -> list[list[float]]:
    return [[x0, y0, x1, y1] for x0, x1 in pairwise(columns) for y0, y1 in pairwise(rows)]


TEMPLATES = {
    "journal": Template(_cells([0.05, 0.4, 0.95], [0.05, 0.28, 0.5, 0.72, 0.95]), [0] * 4 + [1] * 4, [3, 7]),
    "book": Template(
        [[0.05, 0.05, 0.25, 0.95], *_cells([0.25, 0.75], [0.05, 0.3, 0.7, 0.95]), [0.75, 0.05, 0.95, 0.95]],
        [0, 1, 1, 1, 0],
        [0, 4],
    ),
    "invoice": Template(
        [*_cells([0.05, 0.3, 0.7, 0.95], [0.05, 0.25]), *_cells([0.05, 0.95], [0.25, 0.75, 0.95])],
        [0, 1, 0, 1, 1],
        [2],
    ),
}
"""After the description of Base A by Chaieb et al. (2017), which gives the regions but not their sizes."""


def random_template(constant: int, variable: int, random: np.random.Generator) -> Template:
    """A page cut at random into cells, the largest first, as in their Base B."""
    cells = [[0.0, 0.0, 1.0, 1.0]]
    while len(cells) < constant + variable:
        cells.sort(key=lambda cell: (cell[2] - cell[0]) * (cell[3] - cell[1]))
        x0, y0, x1, y1 = cells.pop()
        x, y = x0 + (x1 - x0) * random.uniform(0.3, 0.7), y0 + (y1 - y0) * random.uniform(0.3, 0.7)
        cells += _cells([x0, x, x1], [y0, y1]) if x1 - x0 > 2 * (y1 - y0) else _cells([x0, x1], [y0, y, y1])
    chosen = random.choice(len(cells), variable, replace=False)
    return Template(cells, random.integers(2, size=len(cells)).tolist(), chosen.tolist())


def printed(boxes: NDArray[np.floating], text: NDArray[np.integer], random: np.random.Generator) -> Pixels:
    """A small page with random words in the boxes of text, and a framed random curve in the others."""
    page = np.full((HEIGHT // 2, WIDTH // 2), 255, np.uint8)
    corners = np.rint(boxes * np.tile(page.shape[::-1], 2)).astype(int).tolist()
    for (x0, y0, x1, y1), is_text in zip(corners, text, strict=True):
        region = page[y0:y1, x0:x1]
        if is_text:
            for y in range(12, y1 - y0, 15):
                _print(region, random, 0, y, 1.3 * (x1 - x0), 0.5)
        else:
            curve = random.integers((x1 - x0, y1 - y0), size=(12, 2), dtype=np.int32)
            cv2.polylines(region, [curve], True, 0, 3)
            cv2.rectangle(region, (0, 0), (x1 - x0, y1 - y0), 0, 14)
    return page


def gedi(boxes: NDArray[np.floating], text: NDArray[np.integer]) -> str:
    """The region file of a `printed` page."""
    width, height = size = WIDTH // 2, HEIGHT // 2
    zones = [
        f'<DL_ZONE gedi_type="{"Text" if is_text else "Figure"}"'
        f' col="{x0:.0f}" row="{y0:.0f}" width="{x1 - x0:.0f}" height="{y1 - y0:.0f}"/>'
        for (x0, y0, x1, y1), is_text in zip(boxes * np.tile(size, 2), text, strict=True)
    ]
    page = f'<DL_PAGE width="{width}" height="{height}">{"".join(zones)}</DL_PAGE>'
    return f"<GEDI><DL_DOCUMENT>{page}</DL_DOCUMENT></GEDI>"
