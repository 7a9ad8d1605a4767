"""Accuracy and time on a labelled set, beside template matching."""

import json
import random
import statistics
from collections import Counter
from collections.abc import Sequence
from itertools import compress
from pathlib import Path
from uuid import uuid4

from measure import process_row, row, timed
from template_matching import Page, TemplateMatcher

from inkgraph import Archive, Hit
from inkgraph.evaluation.scoring import IOU, Truth, located, score
from inkgraph.evaluation.truth import read_truth

PATIENCE = 40  # seconds, after which the slowest peer is given no further example
PEERS = {  # whether it is told each symbol's own scales, and its angles
    "the set's scales": (False, False),
    "each symbol's scales": (True, False),
    "those, and right angles": (True, True),
}


def measure(folder: Path) -> None:
    """The folder has pages/, queries/ and truth.csv, and may have another `iou` in scoring.json."""
    print(folder.name)
    with Archive(f"benchmark-{uuid4().hex}") as archive:
        try:
            _measure(archive, folder, iou_of(folder))
        finally:
            archive.drop()


def iou_of(folder: Path) -> float:
    settings = folder / "scoring.json"
    return json.loads(settings.read_text())["iou"] if settings.exists() else IOU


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
    alone = statistics.mean(timed(archive.query, file, k=None)[0] for file in examples)
    row("--all, per example and page, warm", f"{1000 * _pace(archive, examples):.2f} ms")
    row("  with one example in each call", f"{1000 * alone / pages:.2f} ms")
    process_row("count", "count", folder / "queries", "--archive", archive.name)
    race(archive, examples, truth, iou)


def _pace(archive: Archive, examples: Sequence[Path]) -> float:
    """The seconds that `--all` takes for one example and page."""
    pages = sum(len(document.page_ids) for document in archive.documents())
    return (
        statistics.median(timed(archive.query, examples, k=None)[0] for _ in range(7)) / len(examples) / pages
    )


def race(archive: Archive, examples: Sequence[Path], truth: list[Truth], iou: float) -> None:
    """Both are given the same examples. The peer searches only the fullest page."""
    ((place, _),) = Counter((each.document, each.page) for each in truth).most_common(1)
    hits, page = archive.query(examples, k=1000).hits, Page(*place)
    rankings = score(hits, truth, iou).symbols
    local = [each for each in truth if (each.document, each.page) == place]
    own = [hit for hit in hits if (hit.document, hit.page) == place]
    known = {
        file: list(compress((hit for hit in hits if hit.query == file.stem), rankings[file.stem].right))
        for file in examples
        if any(each.label == file.stem for each in local)
    }
    raced = random.Random(0).sample(list(known), len(known))
    for told, knowledge in PEERS.items():
        raced, seconds, found = _run_peer(page, raced, known, *knowledge)
        wanted = [each for each in local if each.label in {file.stem for file in raced}]
        ratio = seconds / _pace(archive, raced)
        ours, theirs = score(own, wanted, iou).map, score(found, wanted, iou).map
        row(f"peer told {told}: per example and page", f"{1000 * seconds:.0f} ms, {ratio:.0f} times ours")
        row(f"  mAP of {len(raced)} examples there: ours / peer", f"{ours:.3f} / {theirs:.3f}")


def _run_peer(
    page: Page, files: list[Path], known: dict[Path, list[Hit]], knows_scales: bool, knows_angles: bool
) -> tuple[list[Path], float, list[Hit]]:
    """The examples that the peer got through, its seconds for each, and its hits."""
    done, seconds, found = [], 0.0, []
    for file in files:
        scales = [hit.scale for other in ([file] if knows_scales else known) for hit in known[other]]
        spent, hits = timed(TemplateMatcher(file, known[file], scales, knows_angles).search, page)
        done, seconds, found = [*done, file], seconds + spent, found + hits
        if seconds > PATIENCE and not knows_scales:
            break
    return done, seconds / len(done), found
