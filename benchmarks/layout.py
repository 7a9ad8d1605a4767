"""Measures layout retrieval through Neo4j. docs/layout.md has the method and the figures.

python benchmarks/layout.py labelled FOLDER    FOLDER has pages/ and classes.csv (document,class)
python benchmarks/layout.py forms
python benchmarks/layout.py templates [PAGES]
python benchmarks/layout.py median
"""

import csv
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4

import numpy as np
from PIL import Image

from inkgraph import Archive
from inkgraph.layout.graph import layout_of
from inkgraph.layout.medians import SIZES, generalized_median
from inkgraph.synthetic.forms import TEMPLATES, form, gedi, printed, random_template


def labelled(folder: str) -> None:
    with Path(folder, "classes.csv").open(newline="") as file:
        pages = Path(folder, "pages").resolve()
        _retrieval({str(pages / row["document"]): row["class"] for row in csv.DictReader(file)})


def forms() -> None:
    with TemporaryDirectory() as folder:
        classes = {}
        for kind, copy in np.ndindex(20, 6):
            path = Path(folder, f"{100 + kind}-{copy}.png").resolve()
            Image.fromarray(form(100 + kind, copy)).save(path)
            classes[str(path)] = str(kind)
        _retrieval(classes)


def templates(pages: str = "1000") -> None:
    """Base A: a folder for each template, with region files. The queries are new pages."""
    random, count = np.random.default_rng(0), int(pages)
    with TemporaryDirectory() as temporary:
        root = Path(temporary).resolve()
        for part, size in ("pages", count), ("queries", 20):
            for name, template in TEMPLATES.items():
                for number in range(size):
                    path, (boxes, text) = (
                        root / part / name / f"{part}-{name}-{number}.png",
                        template.draw(random),
                    )
                    path.parent.mkdir(parents=True, exist_ok=True)
                    Image.fromarray(printed(boxes, text, random) > 127).save(path)
                    path.with_suffix(".xml").write_text(gedi(boxes, text))
        with _ingested([root / "pages"], regions=root / "pages") as archive:
            queries = sorted((root / "queries").rglob("*.png"))
            for exhaustive in False, True:
                found = [
                    archive.similar(q, k=count, regions=q.parent, exhaustive=exhaustive) for q in queries
                ]
                right = [
                    [h.group == q.parent.name for h in f.hits] for q, f in zip(queries, found, strict=True)
                ]
                print(f"exhaustive={exhaustive}: accuracy {np.mean(right):.4f}")
            stored = [document.path for document in archive.documents()[:: max(1, count // 20)]]
            _time("stored page, k=10", archive, stored, k=10)
            _time(f"stored page, k={count}", archive, stored, k=count)
            _time(f"stored page, k={count}, exhaustive", archive, stored, k=count, exhaustive=True)
            _time(f"new file, k={count}", archive, queries, k=count, regions=root / "queries")


def median() -> None:
    """Base B: 3,000 graphs from a random template with 59 constant and 9 variable regions."""
    random = np.random.default_rng(0)
    template = random_template(59, 9, random)
    layouts = [layout_of(*template.draw(random)) for _ in range(3000)]
    for size in SIZES:
        start, cpu = time.perf_counter(), time.process_time()
        nodes = len(generalized_median(layouts, size))
        seconds = f"{time.perf_counter() - start:.2f} s, {time.process_time() - cpu:.2f} s of CPU"
        print(f"{sum(map(len, layouts)):,} nodes, K by {size}: {nodes} nodes in {seconds}")


def _retrieval(classes: Mapping[str, str]) -> None:
    """Each page against the rest. The archive is never told the classes."""
    paths = list(classes)
    thumbnails = np.array([Image.open(p).convert("L").resize((32, 32), Image.Resampling.BOX) for p in paths])
    nearest = np.argsort(-np.corrcoef(thumbnails.reshape(len(paths), -1)))
    _report("thumbnail", classes, [[paths[row] for row in rows] for rows in nearest])
    with _ingested(paths) as archive:
        settings: list[dict[str, Any]] = [{}, {"weights": (1, 0)}, {"weights": (0, 1)}, {"k": 6}]
        for options in settings:
            found = [archive.similar(path, **{"k": len(paths)} | options) for path in paths]
            title = f"{options or 'default'}, {np.mean([one.compared for one in found]):.0f} pages compared"
            _report(title, classes, [[hit.document for hit in one.hits] for one in found])
        kinds = [[classes[path] for path, _ in group.pages] for group in archive.groups()]
        pure = sum(max(map(group.count, group)) for group in kinds) / len(paths)
        print(f"{len(kinds)} clusters for {len(set(classes.values()))} classes, purity {pure:.3f}")


def _report(title: str, classes: Mapping[str, str], rankings: Sequence[Sequence[str]]) -> None:
    averages, first = [], []
    for (query, kind), ranking in zip(classes.items(), rankings, strict=True):
        right = np.array([classes[path] == kind for path in ranking if path != query])
        precision = np.cumsum(right) / np.arange(1, len(right) + 1)
        averages.append(precision[right].sum() / (list(classes.values()).count(kind) - 1))
        first.append(right[:5].mean())
    print(f"{title}: mAP {np.mean(averages):.3f}, precision at 5 {np.mean(first):.3f}")


def _time(title: str, archive: Archive, queries: Sequence[str | Path], **options: Any) -> None:
    times = []
    for query in [*queries] * 5:
        start = time.perf_counter()
        archive.similar(query, **options)
        times.append(1000 * (time.perf_counter() - start))
    print(f"{title}: median {np.median(times):.1f} ms, 90% within {np.percentile(times, 90):.1f} ms")


@contextmanager
def _ingested(sources: Sequence[str | Path], regions: Path | None = None) -> Iterator[Archive]:
    with Archive(f"benchmark-{uuid4().hex}") as archive:
        start = time.perf_counter()
        try:
            report = archive.ingest(sources, kind="layout", regions=regions)
            print(f"{len(report.paths('added')):,} files ingested in {time.perf_counter() - start:.0f} s")
            yield archive
        finally:
            archive.drop()


if __name__ == "__main__":
    benchmarks: dict[str, Any] = {run.__name__: run for run in (labelled, forms, templates, median)}
    if len(sys.argv) < 2 or sys.argv[1] not in benchmarks:
        sys.exit(__doc__)
    benchmarks[sys.argv[1]](*sys.argv[2:])
