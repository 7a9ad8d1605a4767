"""Check the three edit distances against the published distances of GREC graphs.

The folder holds graphs/*.gxl and distances/*.csv of Abu-Aisheh, Raveaux and Ramel (2015).
"""

import argparse
import csv
import math
import time
from collections import Counter
from pathlib import Path

import numpy as np

from inkgraph.exports.graph_files import read_gxl
from inkgraph.matching.edit_distance import Costs, bipartite, exact, hausdorff
from inkgraph.matching.edit_distance_costs import Attributes

TOLERANCE = 0.01  # the published distances were summed in single precision


def node_substitution(a: Attributes, b: Attributes) -> float:
    return math.hypot(a["x"] - b["x"], a["y"] - b["y"]) / 2 if a["type"] == b["type"] else 90


def edge_substitution(a: Attributes, b: Attributes) -> float:
    ours, theirs = (Counter(edge[f"type{n}"] for n in range(edge["frequency"])) for edge in (a, b))
    return 7.5 * ((ours - theirs) + (theirs - ours)).total()


GREC = Costs(
    node_substitution=node_substitution,
    node_deletion=45,
    node_insertion=45,
    edge_substitution=edge_substitution,
    edge_deletion=lambda edge: 7.5 * edge["frequency"],
    edge_insertion=lambda edge: 7.5 * edge["frequency"],
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    graphs = {path.name: read_gxl(path) for path in (folder / "graphs").glob("*.gxl")}
    tables = (path.read_text().splitlines() for path in sorted((folder / "distances").glob("*.csv")))
    rows = [row for table in tables for row in csv.DictReader(table, delimiter=";")]
    rows = [row for row in rows if row["optimal solution found"] == "true"]
    published = np.array([float(row[" distance"]) for row in rows])
    for solve in (exact, bipartite, hausdorff):
        start = time.process_time()
        results = [solve(graphs[row["Graph1 Name"]], graphs[row["Graph2 Name"]], GREC) for row in rows]
        found = np.array([getattr(result, "distance", result) for result in results])
        below, above = found < published - TOLERANCE, found > published + TOLERANCE
        print(
            f"{solve.__name__}: {np.sum(~below & ~above)} of {len(rows)} equal, {below.sum()} below,"
            f" {above.sum()} above; {found.sum() / published.sum():.3f} of the published sum;"
            f" {1000 * (time.process_time() - start) / len(rows):.1f} ms a pair"
        )
        for row in np.flatnonzero(below | above) if solve is exact else ():
            print(
                f"  {rows[row]['Graph1 Name']} {rows[row]['Graph2 Name']}: {found[row]}, not {published[row]}"
            )


if __name__ == "__main__":
    main()
