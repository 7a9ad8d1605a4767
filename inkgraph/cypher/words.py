"""Handwritten words: their nodes, their graphs, and the vector index that finds them.

A vector index covers a label and cannot be filtered. So each archive's words have a label of their own.
"""

import hashlib
from collections.abc import Collection, Sequence
from typing import Any

from inkgraph.cypher.connection import Database
from inkgraph.cypher.pages import PAGE, PAGES
from inkgraph.errors import DatabaseError
from inkgraph.graphs import Extraction, Floats, Word

AT_ONCE = 250
"""Words in a transaction."""

FEW_PAGES = 8
"""So many pages are read whole, which is quicker than to sift their words from a large archive's."""

INTACT = """
coalesce(page.words, 0) = COUNT {
    (page)-[:HAS_WORD]->(word)
    WHERE word.graphs = COUNT { (word)-[:HAS_GRAPH]->() } AND word.vector IS NOT NULL
        AND word.packed IS NOT NULL AND word.box IS NOT NULL
}
"""

_INDEXED = "SHOW VECTOR INDEXES YIELD name WHERE name = $name RETURN name"
_INDEX = """
CREATE VECTOR INDEX {label} IF NOT EXISTS FOR (word:{label}) ON word.vector
OPTIONS {{indexConfig: {{`vector.similarity_function`: 'cosine', `vector.quantization.enabled`: false}}}}
"""
_CREATE = """
UNWIND $words AS row
CREATE (page)-[:HAS_WORD]->(word:Word:{label})
SET word = row.word
FOREACH (properties IN row.graphs | CREATE (word)-[:HAS_GRAPH]->(graph:WordGraph) SET graph = properties)
WITH word, row CALL db.create.setNodeVectorProperty(word, 'vector', row.vector)
"""
_DELETE = f"""
{PAGES}-[:HAS_WORD]->(word) WITH word LIMIT $limit
FOREACH (graph IN [(word)-[:HAS_GRAPH]->(each) | each] | DETACH DELETE graph)
DETACH DELETE word RETURN count(*)
"""
_NEAREST = """
CALL db.index.vector.queryNodes($index, $count, $vector) YIELD node
OPTIONAL MATCH (page)-[:HAS_WORD]->(node)
RETURN collect([elementId(node), page.id])
"""
_NEAREST_ON_PAGES = f"""
{PAGES}-[:HAS_WORD]->(word)
WITH word ORDER BY vector.similarity.cosine(word.vector, $vector) DESC, id, word.row LIMIT $count
RETURN collect(elementId(word))
"""
_READ = """
UNWIND $keys AS key
MATCH (word) WHERE elementId(word) = key
MATCH (page)-[:HAS_WORD]->(word) WHERE word.packed IS NOT NULL AND word.box IS NOT NULL
RETURN collect([key, page.id, word.row, word.name, word.box, word.doubt, word.packed])
"""
_GRAPHS = f"""
{PAGE}-[:HAS_WORD]->(word)-[:HAS_GRAPH]->(graph {{kind: $kind}})
RETURN word.row, word.name, graph.x, graph.y, graph.tail, graph.head ORDER BY word.row
"""


def has_index(database: Database, archive: str) -> bool:
    return bool(database.read(_INDEXED, name=_label(archive)))


def create_index(database: Database, archive: str) -> bool:
    """Make the archive's vector index. Returns whether it was missing."""
    if has_index(database, archive):
        return False
    database.write(_INDEX.format(label=_label(archive)))
    database.read("CALL db.awaitIndex($name, 3600)", name=_label(archive))
    return True


def drop_index(database: Database, archive: str) -> None:
    database.write(f"DROP INDEX {_label(archive)} IF EXISTS")


def write(database: Database, archive: str, page_id: int, extraction: Extraction) -> None:
    """Hang the words on a staged page."""
    statement = PAGE + _CREATE.format(label=_label(archive))
    rows = [_row(row, word, extraction) for row, word in enumerate(extraction.words or ())]
    for start in range(0, len(rows), AT_ONCE):
        database.write(statement, archive=archive, id=page_id, words=rows[start : start + AT_ONCE])


def delete(database: Database, archive: str, ids: Sequence[int]) -> None:
    """Take the words off hidden pages."""
    while database.write(_DELETE, archive=archive, ids=ids, limit=AT_ONCE)[0][0] == AT_ONCE:
        pass


def nearest(database: Database, archive: str, ids: Collection[int], vector: Floats, count: int) -> list[str]:
    """The keys of the words on these pages whose vectors are nearest, in that order."""
    values = vector.tolist()
    if len(ids) <= FEW_PAGES:
        rows = database.read(_NEAREST_ON_PAGES, archive=archive, ids=list(ids), vector=values, count=count)
        return list(rows[0][0])
    asked = count
    while True:
        found = _indexed(database, archive, values, asked)
        keys = [key for key, page_id in found if page_id in ids]
        if len(keys) >= count or len(found) < asked:
            return keys[:count]
        asked *= 4


def read(database: Database, keys: Sequence[str]) -> list[list[Any]]:
    """Each word's key, page id, row, name, box, doubt and packed description."""
    return list(database.read(_READ, keys=keys)[0][0])


def graphs(database: Database, archive: str, page_id: int, kind: str) -> list[Any]:
    """Each word's row and name, and the x, y, tail and head of its graph of this kind."""
    return database.read(_GRAPHS, archive=archive, id=page_id, kind=kind)


def _indexed(database: Database, archive: str, vector: list[float], count: int) -> list[list[Any]]:
    try:
        return list(database.read(_NEAREST, index=_label(archive), vector=vector, count=count)[0][0])
    except DatabaseError as error:
        if has_index(database, archive):
            raise
        raise DatabaseError(
            f"The archive {archive!r} has lost its index of words. Run `inkgraph check`."
        ) from error


def _label(archive: str) -> str:
    return f"InkgraphWord_{hashlib.sha256(archive.encode()).hexdigest()[:20]}"


def _row(row: int, word: Word, page: Extraction) -> dict[str, Any]:
    stored = []
    for kind, graph in word.graphs.items():
        x, y = page.placement.points(graph.points).T.tolist()
        tail, head = graph.edges.T.tolist()
        stored.append({"kind": kind, "x": x, "y": y, "tail": tail, "head": head})
    properties = {"row": row, "name": word.name or None, "box": list(word.box), "doubt": word.doubt}
    return {
        "word": properties | {"graphs": len(stored), "packed": word.packed},
        "vector": word.vector.tolist(),
        "graphs": stored,
    }
