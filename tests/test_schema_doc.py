"""The statements in docs/schema.md, run on a drawing whose answers are known."""

import math
import re
from pathlib import Path

import numpy as np
import pytest

DOC = (Path(__file__).parents[1] / "docs" / "schema.md").read_text()
DRAWING = """
<svg xmlns="http://www.w3.org/2000/svg" viewBox="1000 2000 600 400" fill="none" stroke="black">
  <path d="M1050 2050 h100 v100 h-100 z"/>
  <path d="M1450 2100 h100 M1500 2050 v100  M1050 2300 h100 m3 0 h100"/>
  <text x="1400" y="2300" font-size="20" fill="black" stroke="none">P-101</text>
</svg>
"""


def test_the_ten_statements_give_the_right_answers(archive, tmp_path):
    paths = [tmp_path / "a.svg", tmp_path / "b.svg"]
    for path in paths:
        path.write_text(DRAWING)
    assert not archive.ingest(tmp_path).failed
    statements = re.findall(r"```cypher\n(.*?)```", DOC, re.DOTALL)
    values = {"page": archive.pages("a.svg")[0].id, "text": "P-1", "box": [1040, 2040, 1160, 2160]}
    turn = [(1450, 2100), (1500, 2100), (1500, 2050)]
    points = {row: (point["x"], point["y"]) for row, point in archive.graph("a.svg").nodes.items()}
    for name, place in (("from", turn[0]), ("to", turn[-1])):
        values[name] = min((math.dist(place, point), row) for row, point in points.items())[1]
    answers = [archive.cypher(statement, values) for statement in statements[:-1]]
    documents, copies, tags, square, junctions, routes, corners, simplified, keys = answers

    assert [row["pages"] for row in documents] == [1, 1]
    assert [sorted(row["copies"]) for row in copies] == [list(map(str, paths))]
    assert [row["text"] for row in tags] == ["P-101", "P-101"]
    lengths = [np.hypot(*np.subtract(row["start"], row["end"])) for row in square]
    assert [length for length in lengths if length > 3] == pytest.approx([100] * 4, abs=3)
    assert [1500, 2100, 4] in [pytest.approx(list(row.values()), abs=1.5) for row in junctions]
    assert np.array(routes[0]["points"]) == pytest.approx(np.array(turn), abs=3)
    assert any(row["length"] == pytest.approx(100, abs=3) for row in corners)
    assert simplified and all(row["replaces"] and 0 < row["plausibility"] <= 1 for row in simplified)

    places = archive.cypher(statements[-1], {"hash": keys[0]["hash"]})
    assert len(places) == 2 * keys[0]["occurrences"]
    assert all(1000 < row["x"] < 1600 and 2000 < row["y"] < 2400 for row in places)
