"""Archives of distinct generated sheets, built once and reused. An interrupted build resumes."""

import json
import time
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
from PIL import Image

from inkgraph import Archive, synthetic
from inkgraph.evaluation.scoring import Truth
from inkgraph.synthetic import cluttered_sheet, generate_symbols, write_labelled_set, zipf
from inkgraph.synthetic.drawing import Drawing

KINDS = 300
SYMBOLS = generate_symbols(KINDS + 1, seed=0)
PLANTED, ABSENT = SYMBOLS[:KINDS], SYMBOLS[KINDS]
"""The first is the commonest, and the n-th is n times rarer. `ABSENT` is on no sheet."""
BATCH = 100


def batch(folder: Path, number: int) -> Path:
    """A folder of `BATCH` sheets, with their truth beside it."""
    sheets, truth = folder / f"{number:03}", folder / f"{number:03}.json"
    if not truth.exists():
        sheets.mkdir(parents=True, exist_ok=True)
        rows = []
        for seed in range(number * BATCH, (number + 1) * BATCH):
            drawing = cluttered_sheet(seed, PLANTED, weights=zipf(KINDS))
            Image.fromarray(drawing.pixels).save(sheets / f"{seed}.png", compress_level=1)
            rows += [(f"{seed}.png", planted.label, planted.box) for planted in drawing.truth]
        truth.write_text(json.dumps(rows))
    return sheets


def batches(folder: Path, size: int) -> list[Path]:
    """The folders of the first `size` sheets."""
    return [batch(folder, number) for number in range(size // BATCH)]


def truth(folder: Path, size: int) -> list[Truth]:
    """Every symbol on the first `size` sheets."""
    rows = [
        row for each in batches(folder, size) for row in json.loads(each.with_suffix(".json").read_text())
    ]
    return [Truth(label, name, 1, tuple(box)) for name, label, box in rows]


def archive(folder: Path, size: int) -> Archive:
    """The archive of the first `size` sheets."""
    opened = Archive(f"bench-{size}")
    opened.ingest(batches(folder, size))
    return opened


def ingest_rate(opened: Archive, folder: Path) -> float:
    """Sheets a second when one more batch goes into an archive. It is taken out again."""
    extra = batch(folder, 999)
    start = time.perf_counter()
    opened.ingest(extra)
    seconds = time.perf_counter() - start
    opened.remove(extra)
    return BATCH / seconds


def labelled_sets(folder: Path) -> list[Path]:
    """Twenty sheets of 4 MP, two dense ones nine times as large, and twenty with open and twin symbols."""
    symbols = generate_symbols(16, seed=7)
    small = [cluttered_sheet(700_000 + seed, symbols) for seed in range(38)]
    write_labelled_set(folder / "small", small[:20], symbols)
    write_labelled_set(folder / "dense", [_mosaic(small[20:29]), _mosaic(small[29:])], symbols)
    drawn = list(synthetic.SYMBOLS.values())
    write_labelled_set(folder / "drawn", (cluttered_sheet(800_000 + n, drawn) for n in range(20)), drawn)
    return [folder / name for name in ("small", "dense", "drawn")]


def _mosaic(parts: list[Drawing]) -> Drawing:
    height, width = parts[0].pixels.shape
    whole = Drawing(3 * width, 3 * height)
    for part, (x, y) in zip(
        parts, product(range(0, 3 * width, width), range(0, 3 * height, height)), strict=True
    ):
        whole.pixels[y : y + height, x : x + width] = part.pixels
        whole.truth += [replace(each, box=tuple(np.add(each.box, (x, y, x, y)))) for each in part.truth]
    return whole
