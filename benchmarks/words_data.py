"""The George Washington letters, as the word benchmarks read them.

The folder holds pages/PPP.jpg, words/PPP.svg, transcription.txt and folds/cv1 to cv4.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from inkgraph.ingest.outlines import read_outlines
from inkgraph.ingest.readers import read_page
from inkgraph.sheet import Box


@dataclass(frozen=True)
class TrueWord:
    page: str
    text: str
    box: Box  # of the ink in its outline, by Otsu's threshold
    picture: NDArray[np.uint8]  # white outside the outline


@dataclass(frozen=True)
class Fold:
    examples: dict[str, list[str]]  # the ids of each keyword's training words
    test: list[str]


def read_words(folder: Path) -> dict[str, TrueWord]:
    texts, words = _texts(folder / "transcription.txt"), {}
    for page in sorted((folder / "pages").iterdir()):
        sheet = read_page(page, 1)
        for outline in read_outlines(folder / "words" / f"{page.stem}.svg", page, 1, sheet):
            polygon = outline.polygon.round().clip(0).astype(np.int32)
            x, y, width, height = cv2.boundingRect(polygon)
            picture = sheet.pixels[y : y + height, x : x + width].copy()
            inside = cv2.fillPoly(np.zeros_like(picture), [polygon - (x, y)], 1) > 0
            level = cv2.threshold(picture[inside], 0, 1, cv2.THRESH_OTSU)[0]
            picture[~inside] = 255
            left, top, width, height = cv2.boundingRect((picture <= level).astype(np.uint8))
            box = x + left, y + top, x + left + width, y + top + height
            words[outline.id] = TrueWord(page.stem, texts[outline.id], box, picture)
    return words


def read_folds(folder: Path) -> Iterator[Fold]:
    for fold in sorted((folder / "folds").iterdir()):
        train, keywords = _texts(fold / "train.txt"), (fold / "keywords.txt").read_text().split()
        examples = {keyword: [id for id, text in train.items() if text == keyword] for keyword in keywords}
        yield Fold(examples, list(_texts(fold / "test.txt")))


def average_precision(correct: Sequence[bool], relevant: int) -> float:
    """Relevant words that were not ranked count as never found."""
    ranks = np.flatnonzero(correct) + 1
    return float(np.sum(np.arange(1, len(ranks) + 1) / ranks) / relevant)


def _texts(file: Path) -> dict[str, str]:
    return dict(line.split() for line in file.read_text().splitlines() if line.strip())
