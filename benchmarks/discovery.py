"""How many of a labelled set's classes `discover` recovers, and in what time and memory.

    python benchmarks/discovery.py data/floorplans
    python benchmarks/discovery.py --generated 12 --seed 5

A class is recovered when one of the first 40 symbols covers its occurrences with F1 0.8 or more.
"""

import argparse
import resource
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

from labelled import iou_of

from inkgraph import Archive
from inkgraph.evaluation.scoring import Truth, located, score
from inkgraph.evaluation.truth import read_truth
from inkgraph.synthetic import cluttered_sheet, generate_symbols, write_labelled_set
from inkgraph.types.discovery import Discovery

FIRST, ENOUGH = 40, 0.8


def best_symbols(found: Discovery, truth: list[Truth], iou: float) -> dict[str, tuple[float, int]]:
    """For each class, the best F1 and the symbol that has it."""
    best = {}
    for label in sorted({row.label for row in truth}):
        own = [row for row in truth if row.label == label]
        renamed = (
            (s.id, [replace(hit, query=label) for hit in s.occurrences]) for s in found.symbols[:FIRST]
        )
        best[label] = max(((score(hits, own, iou).overall.f1, id) for id, hits in renamed), default=(0, 0))
    return best


def measure(folder: Path, archive: Archive) -> None:
    documents = archive.documents()
    start, processor = time.perf_counter(), time.process_time()
    found = archive.discover()
    elapsed, processor = time.perf_counter() - start, time.process_time() - processor
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    truth = located(read_truth(folder / "truth.csv"), [document.path for document in documents])
    best = best_symbols(found, truth, iou_of(folder))
    for label, (f1, id) in best.items():
        print(f"{label:24} F1 {f1:.2f}  symbol {id}")
    print(
        f"{sum(f1 >= ENOUGH for f1, _ in best.values())} of {len(best)} classes, {len(found.symbols)} symbols"
    )
    print(f"{elapsed:.1f} s, {processor:.1f} s of CPU in this process, {megabytes:.0f} MB at most")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("folder", nargs="?", type=Path, help="a folder with pages/ and truth.csv")
    source.add_argument("--generated", type=int, metavar="SHEETS", help="draw sheets with 24 of 16 symbols")
    parser.add_argument("--seed", type=int, default=5)
    parser.add_argument("--archive", help="ingest into this archive and keep it")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch, Archive(options.archive or f"benchmark-{uuid4().hex}") as archive:
        folder = options.folder or Path(scratch)
        if options.generated:
            symbols, seeds = generate_symbols(16, options.seed), range(options.generated)
            write_labelled_set(
                folder, (cluttered_sheet(20 * options.seed + n, symbols, 24) for n in seeds), symbols
            )
        archive.ingest(folder / "pages")
        try:
            measure(folder, archive)
        finally:
            if not options.archive:
                archive.drop()


if __name__ == "__main__":
    main()
