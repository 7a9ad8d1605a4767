"""Measures ingest and search beside template matching. docs/performance.md has the method and the figures.

python benchmarks/search.py WORK                       generated archives of 100 and 1,000 sheets
python benchmarks/search.py WORK --sheets 10000        about an hour the first time; it resumes if stopped
python benchmarks/search.py WORK --sheets --set DIR    labelled sets, each with pages/, queries/ and truth.csv
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import compress
from pathlib import Path
from typing import TypeVar

import every_pose
import psutil
import sheets
from PIL import Image
from template_matching import Page, TemplateMatcher

from inkgraph import Archive, Limits
from inkgraph.evaluation.scoring import IOU, Truth, located, score
from inkgraph.evaluation.truth import read_truth
from inkgraph.jobs.symbols import patterns_of
from inkgraph.matching.pages import PageCache
from inkgraph.synthetic import Symbol, example
from inkgraph.synthetic.shapes import rectangle

Result = TypeVar("Result")

RANKS = (0, 1, 3, 7, 15, 30, 50, 75, 100, 125, 150, 175, 200, 250, 299)  # of the examples, commonest first
SQUARE = Symbol("square", [rectangle(0, 0, 60, 60)])
CYPHER = "MATCH (d:Document {archive: $archive})-[:HAS_PAGE]->(p) RETURN count(d), sum(p.strokes)"


def timed(work: Callable[..., Result], *arguments: object, **options: object) -> tuple[float, Result]:
    start = time.perf_counter()
    result = work(*arguments, **options)
    return time.perf_counter() - start, result


def command(*arguments: object) -> tuple[float, float]:
    """The seconds and the peak megabytes of a whole process."""
    start = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen([sys.executable, "-m", "inkgraph", *map(str, arguments)], **quiet)
    peak = 0
    while process.poll() is None:  # the kernel's own peak would include this process, which it forked from
        with suppress(psutil.Error):
            peak = max(peak, psutil.Process(process.pid).memory_info().rss)
        time.sleep(0.01)
    if process.returncode:
        sys.exit(f"failed: inkgraph {arguments}")
    return time.perf_counter() - start, peak / 2**20


def row(name: str, value: str) -> None:
    print(f"  {name:58} {value}", flush=True)


def race(archive: Archive, examples: Sequence[Path], truth: list[Truth], iou: float, ours: float) -> None:
    """Run the peer on the fullest page. `ours` is inkgraph's seconds per example and page."""
    ((place, _),) = Counter((each.document, each.page) for each in truth).most_common(1)
    local = [each for each in truth if (each.document, each.page) == place]
    present = [file for file in examples if any(each.label == file.stem for each in local)]
    present = present[:: -(-len(present) // 8)]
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


def labelled(folder: Path) -> None:
    print(folder.name)
    settings = folder / "scoring.json"
    iou = json.loads(settings.read_text())["iou"] if settings.exists() else IOU
    examples = sorted((folder / "queries").iterdir())
    with Archive(f"bench-{folder.name}-{os.getpid()}") as archive:
        seconds, _ = timed(archive.ingest, folder / "pages")
        documents = archive.documents()
        pages = sum(len(document.page_ids) for document in documents)
        row(f"ingest of {pages} pages", f"{pages / seconds:.2f} pages/s")
        truth = located(read_truth(folder / "truth.csv"), [document.path for document in documents])
        row("mAP at -k 1000", f"{score(archive.query(examples, k=1000).hits, truth, iou).map:.3f}")
        seconds, counted = timed(archive.count, examples)
        row("count", f"F1 {score(counted.hits, truth, iou).overall.f1:.3f} in {seconds:.2f} s")
        each = min(timed(archive.query, examples, k=None)[0] for _ in range(3)) / len(examples) / pages
        row("--all, per example and page, warm", f"{1000 * each:.2f} ms")
        race(archive, examples, truth, iou, each)
        archive.drop()


def generated(work: Path, size: int) -> None:
    print(f"{size:,} generated sheets")
    files = [
        _saved(work, symbol) for symbol in [*(sheets.PLANTED[rank] for rank in RANKS), sheets.ABSENT, SQUARE]
    ]
    *examples, absent, square = files
    with sheets.archive(work, size) as archive:
        named = ("--archive", archive.name)
        truth = located(sheets.truth(work, size), [document.path for document in archive.documents()])
        archive.query(_saved(work, sheets.PLANTED[40]))
        first = [timed(archive.query, file) for file in examples]
        again = statistics.median(timed(archive.query, file)[0] for file in examples)
        median, worst = statistics.median(s for s, _ in first), max(s for s, _ in first)
        row("top 20, new examples: median, worst", f"{1000 * median:.0f} ms, {1000 * worst:.0f} ms")
        row("top 20, asked again: median", f"{1000 * again:.0f} ms")
        for name, file in (("occurs nowhere", absent), ("is a plain square", square)):
            row(f"top 20, an example that {name}", f"{1000 * timed(archive.query, file)[0]:.0f} ms")
        _early_stopping(archive, examples, [results.hits for _, results in first], truth)
        row("count of 3 symbols", f"{timed(archive.count, examples[4:7])[0]:.2f} s")
        row(
            "cypher, a sum over all pages",
            f"{1000 * min(timed(archive.cypher, CYPHER)[0] for _ in 'ab'):.0f} ms",
        )
        for name, arguments in {
            "--help": ("--help",),
            "query": ("query", examples[7], *named),
            "query --all": ("query", examples[7], "--all", *named),
            "count of 3 symbols": ("count", *examples[4:7], *named),
            "cypher": ("cypher", CYPHER, *named),
            "ingest, nothing changed": ("ingest", *sheets.batches(work, size), *named),
        }.items():
            row(
                f"whole process: {name}",
                "{:.2f} s, {:.0f} MB".format(*min(command(*arguments) for _ in "ab")),
            )
        row("ingest of 100 more", f"{sheets.ingest_rate(archive, work):.2f} sheets/s")
        if size == sheets.BATCH:
            race(archive, examples[:4], truth, IOU, median / size)
            _index_loss(archive, examples[:4])


def _early_stopping(archive: Archive, examples: list[Path], tops: list, truth: list[Truth]) -> None:
    runs = [timed(archive.query, file, k=None) for file in examples]
    row("--all: median", f"{1000 * statistics.median(seconds for seconds, _ in runs):.0f} ms")
    labels = {file.stem for file in examples}
    truth = [each for each in truth if each.label in labels]
    everything = [hit for _, results in runs for hit in results.hits]
    row(
        "--all: precision, recall",
        "{0.precision:.3f}, {0.recall:.3f}".format(score(everything, truth).overall),
    )
    heads = [hit for hit in everything if hit.rank <= 20]
    early = [hit for top in tops for hit in top if hit.accepted]
    right = (score(hits, truth).overall.found for hits in (early, heads))
    row("true hits in the top 20: stopping early / exhaustive", "{} / {}".format(*right))
    means = (statistics.mean(hit.score for hit in hits) for hits in (early, heads))
    row("their mean score", "{:.3f} / {:.3f}".format(*means))


def _index_loss(archive: Archive, examples: list[Path]) -> None:
    indexed = exhaustive = 0
    patterns = patterns_of({file.stem: [file] for file in examples}, archive.ink)
    for document in archive.documents()[:3]:
        ids = document.page_ids
        (page,) = archive._store.search(
            lambda index, ids=ids: PageCache().load(index, ids)
        ).values()
        hits = archive.query(examples, k=None, limits=Limits(document.path, scale=(0.45, 3.2))).hits
        indexed += len(hits)
        for pattern in patterns:
            working = pattern.models[0].tracing.ink.placement.sx / placement.sx
            exhaustive += len(every_pose.occurrences(page, pattern, (0.5 * working, 3 * working)).page)
    row("accepted on 3 sheets: by the index / by every pose", f"{indexed} / {exhaustive}")


def _saved(work: Path, symbol: Symbol) -> Path:
    work.mkdir(parents=True, exist_ok=True)
    Image.fromarray(example(symbol)).save(work / f"{symbol.name}.png")
    return work / f"{symbol.name}.png"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("work", type=Path, help="where the generated sheets are kept between runs")
    parser.add_argument("--sheets", type=int, nargs="*", default=[100, 1000], help="multiples of 100")
    parser.add_argument("--set", type=Path, nargs="*", default=[])
    options = parser.parse_args()
    for folder in options.set:
        labelled(folder.resolve())
    for size in options.sheets:
        generated(options.work.resolve(), size)
