"""Measures the search for revisions among look-alike sheets. docs/revisions.md has the figures.

python benchmarks/layout_scale.py WORK SHEETS
"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import sheets
from PIL import Image

from inkgraph import Archive
from inkgraph.synthetic import cluttered_sheet
from inkgraph.synthetic.forms import scanned

QUERIES = 20
UNUSED_SEED = 10**6


def rescanned_revision(document: str, seed: int, folder: str) -> Path:
    """A sheet with its left third drawn anew, as a scanner might give it on its side."""
    pixels, path = np.array(Image.open(document)), Path(folder, f"{seed}.png")
    third = pixels.shape[1] // 3
    pixels[:, :third] = cluttered_sheet(UNUSED_SEED + seed, sheets.PLANTED).pixels[:, :third]
    Image.fromarray(np.rot90(scanned(pixels, np.random.default_rng(seed)))).save(path)
    return path


def measure(archive: Archive) -> None:
    documents = [document.path for document in archive.documents()]
    archive.similar(documents[0], "content")  # which makes the fingerprints
    start = time.process_time()
    wrong = sum(len(archive.similar(document, "content").hits) for document in documents[:QUERIES])
    print(f"a stored page: {(time.process_time() - start) / QUERIES:.2f} s of CPU, {wrong} wrong results")
    alone = 0
    with TemporaryDirectory() as folder:
        for seed, document in enumerate(documents[:QUERIES]):
            hits = archive.similar(rescanned_revision(document, seed, folder), "content").hits
            alone += [hit.document for hit in hits] == [document]
    print(f"{alone} of {QUERIES} rescanned revisions find their sheet and no other")
    start = time.process_time()
    pairs = archive.duplicates().pairs
    print(f"duplicates: {time.process_time() - start:.0f} s of CPU, {len(pairs)} wrong pairs")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    with Archive(f"look-alikes-{sys.argv[2]}") as opened:
        opened.ingest(sheets.batches(Path(sys.argv[1]), int(sys.argv[2])), kind="layout")
        measure(opened)
