"""Time, memory and what stopping early loses, on an archive of generated sheets."""

import statistics
from pathlib import Path

import every_pose
import sheets
from labelled import race
from measure import process_row, row, timed
from PIL import Image

from inkgraph import Archive, Limits
from inkgraph.evaluation.scoring import IOU, Truth, located, score
from inkgraph.jobs.symbols import patterns_of
from inkgraph.packing import unpack_page
from inkgraph.synthetic import Symbol, example
from inkgraph.synthetic.shapes import rectangle

RANKS = (0, 1, 3, 7, 15, 30, 50, 75, 100, 125, 150, 175, 200, 250, 299)  # of the examples, commonest first
SQUARE = Symbol("square", [rectangle(0, 0, 60, 60)])
CYPHER = "MATCH (d:Document {archive: $archive})-[:HAS_PAGE]->(p) RETURN count(d), sum(p.strokes)"
FEATURES_UP_TO = 1000  # sheets


def measure(work: Path, size: int) -> None:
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
        process_row("--help", "--help")
        process_row("query", "query", examples[7], *named)
        process_row("query --all", "query", examples[7], "--all", *named)
        process_row("count of 3 symbols", "count", *examples[4:7], *named)
        process_row("cypher", "cypher", CYPHER, *named)
        process_row("ingest, nothing changed", "ingest", *sheets.batches(work, size), *named)
        row("ingest of 100 more", f"{sheets.ingest_rate(archive, work):.2f} sheets/s")
        if size == sheets.BATCH:
            race(archive, examples[:4], truth, IOU)
            _index_loss(archive, examples[:4])
        if size <= FEATURES_UP_TO:
            _other_features(archive, examples[3])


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
        (stored,) = archive._store.search(lambda index, ids=ids: index.pages(ids))
        page, placement = unpack_page(stored.packed), stored.placement
        hits = archive.query(examples, k=None, limits=Limits(document.path, scale=(0.45, 3.2))).hits
        indexed += len(hits)
        for pattern in patterns:
            working = pattern.models[0].tracing.ink.placement.sx / placement.sx
            exhaustive += len(every_pose.occurrences(page, pattern, (0.5 * working, 3 * working)).page)
    row("accepted on 3 sheets: by the index / by every pose", f"{indexed} / {exhaustive}")


def _other_features(archive: Archive, example: Path) -> None:
    """Their own benchmarks measure their accuracy. The first search for pages builds its index."""
    first, second = (document.path for document in archive.documents()[:2])
    few = Limits([document.path for document in archive.documents()[:10]])
    row("--all in 10 of the sheets", f"{1000 * timed(archive.query, example, k=None, limits=few)[0]:.0f} ms")
    archive.query(example, limits=few, method="ensemble")
    row(
        "  with --method ensemble",
        f"{timed(archive.query, example, k=None, limits=few, method='ensemble')[0]:.2f} s",
    )
    for by in ("layout", "content"):
        archive.similar(first, by)
        row(f"similar --by {by}", f"{1000 * timed(archive.similar, second, by)[0]:.0f} ms")
    row("discover", f"{timed(archive.discover)[0]:.1f} s")


def _saved(work: Path, symbol: Symbol) -> Path:
    work.mkdir(parents=True, exist_ok=True)
    Image.fromarray(example(symbol)).save(work / f"{symbol.name}.png")
    return work / f"{symbol.name}.png"
