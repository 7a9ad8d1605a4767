"""Regions that come from a file, in place of inkgraph's own segmentation."""

from pathlib import Path

import numpy as np

from inkgraph.filenames import PathLike
from inkgraph.layout.graph import Layout
from inkgraph.layout.segment import describe, segment
from inkgraph.sheet import Pixels, Sheet


def read_regions(file: PathLike | None, document: Path, number: int, sheet: Sheet) -> bytes | None:
    """A page's blocks and lines, or failing those its words: for each a box and a type, as five floats."""
    if file is None:
        return None
    from inkgraph.ingest.outlines import read_outlines

    outlines, size = read_outlines(Path(file), document, number, sheet), sheet.pixels.shape[1::-1]
    rows = [
        [*each.polygon.min(axis=0) / size, *each.polygon.max(axis=0) / size, each.is_text]
        for each in [each for each in outlines if each.level != "word"] or outlines
    ]
    return np.array(rows).clip(0, 1).astype("<f4").tobytes()


def page_layout(tones: Pixels, regions: bytes | None) -> Layout:
    """The layout of a page with these packed regions. If there are none, it is segmented."""
    if not regions:
        return segment(tones)
    rows = np.unique(np.frombuffer(regions, "<f4").reshape(-1, 5), axis=0)
    return describe(tones, rows[:, :4], rows[:, 4])
