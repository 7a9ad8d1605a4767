"""Write drawings as a labelled set: `pages/`, `queries/` and `truth.csv`."""

import csv
from collections.abc import Iterable
from pathlib import Path

from PIL import Image

from inkgraph.synthetic.drawing import Drawing, example
from inkgraph.synthetic.shapes import Symbol


def write_labelled_set(folder: Path, drawings: Iterable[Drawing], symbols: Iterable[Symbol]) -> None:
    """Write a PNG for each drawing and for each symbol's example. Drawings are taken one at a time."""
    for part in ("pages", "queries"):
        (folder / part).mkdir(parents=True, exist_ok=True)
    for symbol in symbols:
        Image.fromarray(example(symbol)).save(folder / "queries" / f"{symbol.name}.png")
    with (folder / "truth.csv").open("w", newline="", encoding="utf-8") as file:
        truth = csv.writer(file, lineterminator="\n")
        truth.writerow(["document", "page", "label", "x0", "y0", "x1", "y1"])
        for number, drawing in enumerate(drawings, start=1):
            document = f"sheet{number:05}.png"
            Image.fromarray(drawing.pixels).save(folder / "pages" / document, compress_level=1)
            for planted in drawing.truth:
                truth.writerow([document, 1, planted.label, *(round(edge, 2) for edge in planted.box)])
