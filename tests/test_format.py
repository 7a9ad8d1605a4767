"""An archive that was stored in format 1 opens whole. Never regenerate its file: write a migration."""

import base64
import gzip
import json
from datetime import datetime
from pathlib import Path

import cv2
import numpy as np
import pytest
from spotting import centre, pictures

from inkgraph import Archive

STORED = Path(__file__).parent / "data" / "format-1.json.gz"


def decoded(value):
    if "datetime" in value:
        return datetime.fromisoformat(value["datetime"])
    return base64.b64decode(value["base64"]) if "base64" in value else value


def restore(tx):
    stored = json.loads(gzip.decompress(STORED.read_bytes()), object_hook=decoded)
    ids = [
        tx.run(f"CREATE (n:{':'.join(labels)} $values) RETURN elementId(n)", values=values).value()[0]
        for labels, values in stored["nodes"]
    ]
    for start, kind, end, values in stored["relationships"]:
        ends = "MATCH (a), (b) WHERE elementId(a) = $a AND elementId(b) = $b"
        tx.run(f"{ends} CREATE (a)-[:{kind} $values]->(b)", a=ids[start], b=ids[end], values=values)


@pytest.fixture(scope="module")
def stored(database):
    database.writing(restore)
    with Archive("format-1") as archive:
        # The file holds nodes and relationships, but no index of the database.
        assert archive.check().faults == ("the index of words was missing",)
        yield archive
        archive.drop()


def test_its_drawing_is_searched_and_its_graphs_are_read(stored):
    (hit,) = stored.query(pictures("pump"), k=None).hits
    assert (hit.document, hit.angle) == ("/drawings/plan.png", pytest.approx(30, abs=2))
    assert centre(hit.box) == pytest.approx((130, 120), abs=15)
    assert all(stored.graph("plan.png", kind=kind).edges for kind in ("attributed", "dual", "hierarchy"))


def test_its_word_is_found(stored):
    word = cv2.putText(
        np.full((90, 300), 255, np.uint8), "river", (20, 60), cv2.FONT_HERSHEY_SIMPLEX, 2, 0, 2
    )
    assert [hit.document for hit in stored.words(word, k=None).hits] == ["/drawings/river.png"]


def test_its_named_symbol_and_decision_are_kept(stored):
    assert stored.library.count().totals == {"pump": 2}
