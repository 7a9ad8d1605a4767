"""Compares the matchers on a labelled set. docs/methods.md has the method and the figures.

python benchmarks/methods.py FOLDER ARCHIVE [METHOD...]

FOLDER has queries/ and truth.csv. ARCHIVE holds the sheets of it that are to be searched.
"""

import sys
import time
from pathlib import Path

from inkgraph import Archive
from inkgraph.matching.methods import Method
from inkgraph.matching.score import ACCEPTED

K = 200


def main(folder: str, name: str, *methods: str) -> None:
    queries, truth = Path(folder, "queries"), Path(folder, "truth.csv")
    print("| Method | mAP | F1 | CPU ms per example and sheet | Lowest AP |\n|---|---|---|---|---|")
    with Archive(name) as archive:
        sheets = [document.path for document in archive.documents()]
        searches = len(list(queries.iterdir())) * sum(len(each.page_ids) for each in archive.documents())
        for method in methods or Method:
            # Loads the compiled loops, and stores the keys of `paths`.
            archive.query(min(queries.iterdir()), method=method)
            start = time.process_time()
            scored = archive.evaluate(truth, queries, k=K, method=method, documents=sheets)
            milliseconds = 1000 * (time.process_time() - start) / searches
            overall = scored.overall
            accepted = [
                right for score, right in zip(overall.scores, overall.right, strict=True) if score >= ACCEPTED
            ]
            f1 = 2 * sum(accepted) / (len(accepted) + overall.true)
            ap, symbol = min((each.ap, symbol) for symbol, each in scored.symbols.items() if each.true)
            cells = f"{scored.map:.3f}", f"{f1:.2f}", f"{milliseconds:.0f}", f"{ap:.2f} {symbol}"
            print("|", " | ".join([f"`{method}`", *cells]), "|", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
