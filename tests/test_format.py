"""An archive that was stored in format 1 opens whole. Never regenerate its file: write a migration.

It has documents of all four kinds, a copy, region files, groups, fingerprints, buckets, a discovery with a
named symbol, and a kept symbol with a counter-example and each verdict. None of its files exists.
"""

import base64
import gzip
import json
import re
from collections import defaultdict
from datetime import datetime
from pathlib import Path

import cv2
import numpy as np
import pytest
from spotting import centre, pictures

from inkgraph import Archive

HERE = Path(__file__).parent
COUNTER = """
MERGE (counter:InkgraphCounter {name: 'page'})
SET counter.value = CASE WHEN counter.value > $last THEN counter.value ELSE $last END
"""
LINK = """
UNWIND $rows AS row
MATCH (a) WHERE elementId(a) = row[0]
MATCH (b) WHERE elementId(b) = row[1]
CREATE (a)-[link:{type}]->(b) SET link = row[2]
"""


def decoded(value):
    if "datetime" in value:
        return datetime.fromisoformat(value["datetime"])
    return base64.b64decode(value["base64"]) if "base64" in value else value


STORED = json.loads(gzip.decompress((HERE / "data" / "format-1.json.gz").read_bytes()), object_hook=decoded)


def restore(tx):
    nodes, links, ids = defaultdict(list), defaultdict(list), {}
    for row, (labels, values) in enumerate(STORED["nodes"]):
        nodes[":".join(labels)].append([row, values])
    for labels, rows in nodes.items():
        create = f"UNWIND $rows AS row CREATE (n:{labels}) SET n = row[1] RETURN row[0], elementId(n)"
        ids.update(tx.run(create, rows=rows).values())
    for start, type, end, values in STORED["relationships"]:
        links[type].append([ids[start], ids[end], values])
    for type, rows in links.items():
        tx.run(LINK.format(type=type), rows=rows)
    tx.run(COUNTER, last=max(values["id"] for _, values in nodes["InkgraphPage:Page"]))


@pytest.fixture(scope="module")
def restored(database):
    """The archive, and its discovery as it was before `check`, since occurrences go with rebuilt pages."""
    database.writing(restore)
    with Archive("format-1") as archive:
        discovery = archive.discovered()
        # The file holds nodes and relationships, but no index of the database.
        assert archive.check().faults == ("the index of words was missing",)
        yield archive, discovery
        archive.drop()


@pytest.fixture(scope="module", params=["as stored", "rebuilt"])
def stored(restored, request):
    """The second is what a later version of the extraction makes of it."""
    archive = restored[0]
    if request.param == "rebuilt":
        archive.cypher("MATCH (d:Document {archive: $archive}) SET d.extraction = 0", write=True)
        assert len(archive.check().paths("rebuilt")) == 8
    return archive


def written(text):
    return cv2.putText(np.full((90, 300), 255, np.uint8), text, (20, 60), cv2.FONT_HERSHEY_SIMPLEX, 2, 0, 2)


def test_its_drawings_are_searched_and_their_graphs_and_texts_are_read(stored):
    hits = {Path(hit.document).name: hit for hit in stored.query(pictures("pump"), k=None).hits}
    assert hits.keys() == {"plan.png", "copy.png", "set.tiff"}
    assert hits["plan.png"].angle == pytest.approx(30, abs=2)
    assert centre(hits["plan.png"].box) == pytest.approx((130, 120), abs=15)
    assert all(stored.graph("plan.png", kind=kind).edges for kind in ("attributed", "dual", "hierarchy"))
    assert [text.string for text in stored.texts("tag.svg")] == ["P1"]


def test_its_words_are_found(stored):
    river, house = (stored.words(written(text), k=1).hits[0] for text in ("river", "house"))
    assert (river.document, house.document, house.tag) == (
        "/drawings/river.png",
        "/drawings/letter.png",
        "w2",
    )


def test_its_groups_and_given_regions_are_kept(stored):
    groups = {g.name: (g.source, g.pages, g.regions) for g in stored.groups() if g.source != "cluster"}
    assert groups == {
        "invoices": ("folder", (("/drawings/invoices/a.png", 1),), 7),
        "urgent": ("label", (("/drawings/orders/b.png", 1),), 4),
    }
    assert stored.assign("orders/b.png")[0].group == "urgent"


def test_its_named_symbol_and_decisions_are_kept(stored):
    (symbol,), review = stored.library.symbols(), stored.library.count()
    assert (symbol.name, symbol.threshold, len(symbol.examples), len(symbol.unlike)) == ("pump", 0.8, 1, 1)
    assert {(Path(mark.document).name, mark.page): mark.decision for mark in review.marks} == {
        ("copy.png", 1): None,
        ("plan.png", 1): "accepted",
        ("set.tiff", 1): "rejected",
        ("set.tiff", 2): "added",
    }


def test_its_discovery_is_kept(restored):
    archive, discovery = restored
    assert [len(symbol.occurrences) for symbol in discovery.symbols] == [3, 2, 3]
    now = archive.discovered()
    rules = [rule.implication.text(now.labels) for rule in now.rules]
    assert rules == ["symbol-01 => found pump", "found pump => symbol-01"]
    assert now.symbols[2].picture.startswith(b"\x89PNG")


def test_the_schema_page_names_all_that_is_stored():
    names = {name for labels, values in STORED["nodes"] for name in (*labels, *values)}
    names |= {name for _, type, _, values in STORED["relationships"] for name in (type, *values)}
    page = (HERE.parent / "docs" / "schema.md").read_text()
    documented = set(re.findall(r"\w+", " ".join(re.findall(r"`[^`\n]+`|\n    \(.*", page))))
    assert {re.sub(r"(?<=InkgraphWord_)\w+", "", name) for name in names} - documented == set()
