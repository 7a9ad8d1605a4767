"""Accuracy and time on a labelled set, beside template matching."""

import json
import statistics
from collections import Counter
from collections.abc import Sequence
from itertools import compress
from pathlib import Path
from uuid import uuid4

from measure import process_row, row, timed
from template_matching import Page, TemplateMatcher

from inkgraph import Archive
from inkgraph.evaluation.scoring import IOU, Truth, located, score
from inkgraph.evaluation.truth import read_truth

RACED = 8  # examples


def measure(folder: Path) -> None:
    """The folder has pages/, queries/ and truth.csv, and may have another `iou` in scoring.json."""
    print(folder.name)
    settings = folder / "scoring.json"
    iou = json.loads(settings.read_text())["iou"] if settings.exists() else IOU
    with Archive(f"benchmark-{uuid4().hex}") as archive:
        try:
            _measure(archive, folder, iou)
        finally:
            archive.drop()


def _measure(archive: Archive, folder: Path, iou: float) -> None:
    examples = sorted((folder / "queries").iterdir())
    seconds, _ = timed(archive.ingest, folder / "pages")
    documents = archive.documents()
    pages = sum(len(document.page_ids) for document in documents)
    row(f"ingest of {pages} pages", f"{pages / seconds:.2f} pages/s")
    truth = located(read_truth(folder / "truth.csv"), [document.path for document in documents])
    row("mAP at -k 1000", f"{score(archive.query(examples, k=1000).hits, truth, iou).map:.3f}")
    seconds, counted = timed(archive.count, examples)
    row("count", f"F1 {score(counted.hits, truth, iou).overall.f1:.3f} in {seconds:.2f} s")
    together = statistics.median(timed(archive.query, examples, k=None)[0] for _ in range(7)) / len(examples)
    alone = statistics.mean(timed(archive.query, file, k=None)[0] for file in examples)
    row("--all, per example and page, warm", f"{1000 * together / pages:.2f} ms")
    row("  with one example in each call", f"{1000 * alone / pages:.2f} ms")
    process_row("count", "count", folder / "queries", "--archive", archive.name)
    race(archive, examples, truth, iou, together / pages)


def race(archive: Archive, examples: Sequence[Path], truth: list[Truth], iou: float, ours: float) -> None:
    """Run the peer on the fullest page. `ours` is inkgraph's seconds per example and page."""
    ((place, _),) = Counter((each.document, each.page) for each in truth).most_common(1)
    local = [each for each in truth if (each.document, each.page) == place]
    present = [file for file in examples if any(each.label == file.stem for each in local)]
    present = present[:: -(-len(present) // RACED)]
    local = [each for each in local if each.label in {file.stem for file in present}]
    hits, page = archive.query(present, k=1000).hits, Page(*place)
    rankings = score(hits, truth, iou).symbols
    own_map = score([hit for hit in hits if (hit.document, hit.page) == place], local, iou).map
    for told, knows_angles in (("scales", False), ("scales and right angles", True)):
        runs = []
        for file in present:
            known = compress((hit for hit in hits if hit.query == file.stem), rankings[file.stem].right)
            runs.append(timed(TemplateMatcher(file, list(known), knows_angles).search, page))
        seconds = statistics.mean(spent for spent, _ in runs)
        peer_map = score([hit for _, found in runs for hit in found], local, iou).map
        row(
            f"peer told {told}: per example and page",
            f"{1000 * seconds:.0f} ms, {seconds / ours:.0f} times ours",
        )
        row(f"  mAP of {len(present)} examples there: ours / peer", f"{own_map:.3f} / {peer_map:.3f}")
