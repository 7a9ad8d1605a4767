"""Measures the search for revisions through Neo4j. docs/revisions.md has the method and the figures.

python benchmarks/layout_revisions.py OLD.pdf NEW.pdf [OTHER_DRAWINGS...]

Two pages are revisions of each other if their KiCad title blocks have the same "Sheet:" line.
"""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

import numpy as np
from PIL import Image

from inkgraph import Archive
from inkgraph.ingest.readers import read_page
from inkgraph.synthetic.forms import scanned

SCAN_WIDTH = 2340  # A4 at 200 dpi


def sheet_names(archive: Archive, document: str) -> list[str]:
    pages = (archive.texts(document, page.number) for page in archive.pages(document))
    return [next(text.string for text in texts if text.string.startswith("Sheet:")) for texts in pages]


def rescan(document: str, number: int, folder: str) -> Path:
    """The page as a scanner might give it, lying on its side."""
    page = Image.fromarray(read_page(Path(document), number).pixels).convert("L")
    page.thumbnail((SCAN_WIDTH, SCAN_WIDTH))
    path = Path(folder, f"scan-{number}.png")
    Image.fromarray(np.rot90(scanned(np.asarray(page), np.random.default_rng(number)))).save(path)
    return path


def measure(archive: Archive, old: str, new: str) -> None:
    start = time.perf_counter()
    archive.similar(old, "content", page=1)
    pages = sum(len(document.page_ids) for document in archive.documents())
    print(f"the first query, which indexes {pages} pages, took {time.perf_counter() - start:.0f} s")
    revisions = {name: number for number, name in enumerate(sheet_names(archive, new), 1)}
    with TemporaryDirectory() as folder:
        for number, name in enumerate(sheet_names(archive, old), 1):
            start = time.perf_counter()
            hits = archive.similar(old, "content", page=number).hits
            seconds = time.perf_counter() - start
            from_scan = archive.similar(rescan(old, number, folder), "content").hits
            places = [(hit.document, hit.page) for hit in hits]
            verdict = (
                f"first {places[:1] == [(new, revisions[name])]}" if name in revisions else "no revision"
            )
            rescanned = (old, number) in [(hit.document, hit.page) for hit in from_scan[:2]]
            print(
                f"{name:18} {verdict}, scores {[round(hit.score, 2) for hit in hits]},"
                f" {seconds:.2f} s; its rescan finds it {rescanned}"
            )


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    sources = [str(Path(argument).resolve()) for argument in sys.argv[1:]]
    with Archive(f"benchmark-{uuid4().hex}") as opened:
        try:
            opened.ingest(sources, kind="layout")  # which skips the stroke graphs
            measure(opened, *sources[:2])
        finally:
            opened.drop()
