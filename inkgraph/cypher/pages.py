"""Page nodes, and the packed arrays that hang on them.

A page has the label `Page` only while it is published. Before and after that it is *hidden*.
"""

import zlib
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
from neo4j import ManagedTransaction
from numpy.typing import NDArray

from inkgraph.cypher.connection import Database
from inkgraph.cypher.postings import signatures
from inkgraph.graphs import Extraction
from inkgraph.sheet import Placement, Text
from inkgraph.types.documents import Page
from inkgraph.types.index import StoredPage

PAGE = "MATCH (page:InkgraphPage {archive: $archive, id: $id})"
PAGES = "UNWIND $ids AS id MATCH (page:InkgraphPage {archive: $archive, id: id})"
ALL_PAGES = "MATCH (page:InkgraphPage {archive: $archive}) WHERE page.id IS NOT NULL"

# One counter serves all archives and outlives them, so an id means one page for ever.
_CREATE = """
MERGE (counter:InkgraphCounter {name: 'page'})
ON CREATE SET counter.value = 0
SET counter.value = counter.value + 1
CREATE (page:InkgraphPage {archive: $archive, id: counter.value})-[:HAS_INK]->(ink:Ink)
SET page += $page, ink += $ink
RETURN page.id
"""
PLACEMENT = "[page.sx, page.sy, page.x0, page.y0]"
_DESCRIBE = f"{PAGES} RETURN id, page.number, page.size, {PLACEMENT}, page.units"
_PACKED = f"{PAGES}-[:HAS_INK]->(ink) RETURN id, {PLACEMENT}, ink.packed"
_TONES = f"{PAGE}-[:HAS_INK]->(ink) RETURN ink.tones"
_REGIONS = f"{PAGES}-[:HAS_INK]->(ink) WHERE ink.regions IS NOT NULL RETURN id, ink.regions"
_OUTLINES = f"{PAGE}-[:HAS_INK]->(ink) RETURN ink.outlines"
_KEYS = f"{PAGES}-[:HAS_INK]->(ink) WHERE ink.keys IS NOT NULL RETURN ink.keys"
_TEXTS = f"{PAGES}-[:HAS_TEXT]->(t) WITH id, t ORDER BY t.row RETURN id, collect([t.string, t.box])"
_HIDDEN = f"{ALL_PAGES} AND NOT page:Page RETURN page.id ORDER BY page.id"

DELETE = f"{PAGES} OPTIONAL MATCH (page)-[:HAS_INK]->(ink) DETACH DELETE ink, page"


def create(tx: ManagedTransaction, archive: str, number: int, extraction: Extraction) -> int:
    """Make a hidden page with its ink, and return its id. Ids ascend."""
    graph, hierarchy, postings = extraction.graph, extraction.hierarchy, extraction.postings
    links = graph.strokes, extraction.dual.edges, hierarchy.simplifies, hierarchy.lines
    page: dict[str, Any] = {name: float(value) for name, value in asdict(extraction.placement).items()} | {
        "number": number,
        "units": extraction.units,
        "size": list(map(int, extraction.size)),
        "box": list(extraction.placement.box((0, 0, *extraction.size))),
        "points": len(graph.points) + len(hierarchy.points),
        "strokes": len(graph.strokes),
        "texts": len(extraction.texts),
        "words": len(extraction.words or ()),
        "links": sum(map(len, links)),
    }
    keys = np.unique(postings.keys).astype("<i8").tobytes()
    ink = {
        "tones": extraction.ink,
        "packed": extraction.packed,
        "keys": keys,
        "regions": extraction.regions,
        "outlines": extraction.outlines,
        "checksums": [zlib.crc32(array) for array in (extraction.ink, extraction.packed, keys)],
        "signature": int(signatures(postings.keys, postings.records).sum()),
    }
    return int(tx.run(_CREATE, archive=archive, page=page, ink=ink).value()[0])


def describe(database: Database, archive: str, ids: Sequence[int]) -> dict[int, Page]:
    rows = database.read(_DESCRIBE, archive=archive, ids=ids)
    return {
        id: Page(id, number, tuple(size), Placement(*place), units) for id, number, size, place, units in rows
    }


def packed(database: Database, archive: str, ids: Sequence[int]) -> list[StoredPage]:
    rows = database.read(_PACKED, archive=archive, ids=ids)
    return [StoredPage(id, Placement(*place), packed) for id, place, packed in rows]


def tones(database: Database, archive: str, page_id: int) -> bytes | None:
    """The packed ink, or None if it is lost."""
    rows = database.read(_TONES, archive=archive, id=page_id)
    return rows[0][0] if rows else None


def regions(database: Database, archive: str, ids: Sequence[int]) -> dict[int, bytes]:
    """The packed regions of those pages that were ingested with a region file for their layout."""
    return {row[0]: row[1] for row in database.read(_REGIONS, archive=archive, ids=ids)}


def outlines(database: Database, archive: str, page_id: int) -> str | None:
    """The packed outlines of a page that was ingested with a region file for its words."""
    rows = database.read(_OUTLINES, archive=archive, id=page_id)
    return rows[0][0] if rows else None


def texts(database: Database, archive: str, ids: Sequence[int]) -> dict[int, tuple[Text, ...]]:
    rows = database.read(_TEXTS, archive=archive, ids=ids)
    return dict.fromkeys(ids, ()) | {id: tuple(Text(s, tuple(box)) for s, box in each) for id, each in rows}


def keys(database: Database, archive: str, ids: Sequence[int]) -> NDArray[np.int64]:
    """Every key under which these pages may have postings."""
    arrays = [
        np.frombuffer(keys, "<i8", len(keys) // 8)
        for (keys,) in database.read(_KEYS, archive=archive, ids=ids)
    ]
    return np.unique(np.concatenate([np.empty(0, np.int64), *arrays]))


def hidden(database: Database, archive: str) -> list[int]:
    return [id for (id,) in database.read(_HIDDEN, archive=archive)]
