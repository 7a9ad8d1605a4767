"""Measures ingest and search beside template matching. docs/performance.md has the method and the figures.

python benchmarks/run.py WORK                  generated sheets: labelled sets, archives of 100 and 1,000
python benchmarks/run.py WORK --sheets 10000   about 40 minutes the first time; it resumes if stopped
python benchmarks/run.py WORK --set DIR...     labelled sets, each with pages/, queries/ and truth.csv
"""

import argparse
from pathlib import Path

import labelled
import scale
import sheets

if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("work", type=Path, help="where the generated sheets are kept between runs")
    parser.add_argument("--sheets", type=int, nargs="+", default=[], help="multiples of 100")
    parser.add_argument("--set", type=Path, nargs="+", default=[])
    options = parser.parse_args()
    work, is_default = options.work.resolve(), not options.set and not options.sheets
    for folder in sheets.labelled_sets(work) if is_default else options.set:
        labelled.measure(folder.resolve())
    for size in (100, 1000) if is_default else options.sheets:
        scale.measure(work, size)
