"""What the tests of `query` and `count` share."""

from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

from PIL import Image

from inkgraph import Archive, Limits
from inkgraph.evaluation.scoring import Truth, score
from inkgraph.synthetic import SYMBOLS, Drawing, Pose, example


@dataclass
class Sheets:
    """An archive of drawings, each saved under its name."""

    archive: Archive
    folder: Path
    drawings: dict

    def query(self, sheet, examples, k=None, unlike=(), ignore_text=False, **limits):
        limits = Limits(f"{sheet}.*", **limits)
        return self.archive.query(examples, k=k, unlike=unlike, ignore_text=ignore_text, limits=limits)

    def count(self, sheet, legend, **options):
        return self.archive.count(legend, limits=Limits(f"{sheet}.*"), **options)

    def judge(self, hits, *sheets):
        truth = [Truth(p.label, name, 1, p.box) for name in sheets for p in self.drawings[name].truth]
        return score(hits, truth)

    def tally(self, hits, sheet, label):
        """How many of a label's hits are right, how many wrong, and how many occurrences were missed."""
        ranking = self.judge(hits, sheet).symbols[label]
        return ranking.found, ranking.returned - ranking.found, ranking.true - ranking.found


@contextmanager
def ingested(folder, drawings):
    for name, drawing in drawings.items():
        save(folder / f"{name}.png", drawing.pixels)
    with Archive(f"test-{uuid4().hex}") as archive:
        assert archive.ingest(folder).failed == {}
        yield Sheets(archive, folder, drawings)


def save(path, pixels):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path, compress_level=1)
    return path


def lattice(symbols, columns=6, pitch=220, **pose):
    """A drawing with the symbols in rows."""
    drawing = Drawing(columns * pitch, -(-len(symbols) // columns) * pitch)
    for place, symbol in enumerate(symbols):
        row, column = divmod(place, columns)
        drawing.plant(symbol, Pose((column + 0.5) * pitch, (row + 0.5) * pitch, **pose))
    return drawing


def pictures(*names):
    return {name: example(SYMBOLS[name]) for name in names}


def centre(box):
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
