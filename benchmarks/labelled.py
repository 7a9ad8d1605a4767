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

RACED = 16  # examples at most, for the peer is slow
PEERS = {  # whether it is told each symbol's own scales, and its angles
    "the set's scales": (False, False),
    "each symbol's scales": (True, False),
    "those, and right angles": (True, True),
}


def measure(folder: Path, raced: int) -> None:
    """The folder has pages/, queries/ and truth.csv, and may have another `iou` in scoring.json."""
    print(folder.name)
    with Archive(f"benchmark-{uuid4().hex}") as archive:
        try:
            _measure(archive, folder, iou_of(folder), raced)
        finally:
            archive.drop()


def iou_of(folder: Path) -> float:
    settings = folder / "scoring.json"
    return json.loads(settings.read_text())["iou"] if settings.exists() else IOU


def _measure(archive: Archive, folder: Path, iou: float, raced: int) -> None:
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
    race(archive, examples, truth, iou, raced)


def _pace(archive: Archive, examples: Sequence[Path]) -> float:
    """The seconds that `--all` takes for one example and page."""
    pages = sum(len(document.page_ids) for document in archive.documents())
    return (
        statistics.median(timed(archive.query, examples, k=None)[0] for _ in range(7)) / len(examples) / pages
    )


def race(
    archive: Archive, examples: Sequence[Path], truth: list[Truth], iou: float, most: int = RACED
) -> None:
    """Both are given the same examples. The peer searches only the fullest page."""
    ((place, _),) = Counter((each.document, each.page) for each in truth).most_common(1)
    raced = [file for file in examples if any(each.label == file.stem for each in truth)]
    raced = raced[:: -(-len(raced) // most)]
    names = {file.stem for file in raced}
    local = [each for each in truth if (each.document, each.page) == place and each.label in names]
    hits, page = archive.query(raced, k=1000).hits, Page(*place)
    rankings = score(hits, truth, iou).symbols
    own_map = score([hit for hit in hits if (hit.document, hit.page) == place], local, iou).map
    known = {
        name: list(compress((h for h in hits if h.query == name), rankings[name].right)) for name in names
    }
    for told, (knows_scales, knows_angles) in PEERS.items():
        runs = []
        for file in raced:
            scales = [hit.scale for name in ([file.stem] if knows_scales else names) for hit in known[name]]
            runs.append(timed(TemplateMatcher(file, known[file.stem], scales, knows_angles).search, page))
        seconds = statistics.mean(spent for spent, _ in runs)
        ratio, peer_map = (
            seconds / _pace(archive, raced),
            score([h for _, own in runs for h in own], local, iou).map,
        )
        row(f"peer told {told}: per example and page", f"{1000 * seconds:.0f} ms, {ratio:.0f} times ours")
        row(f"  mAP of {len(raced)} examples there: ours / peer", f"{own_map:.3f} / {peer_map:.3f}")
