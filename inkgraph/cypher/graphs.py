"""A page's three graphs and its texts as nodes and relationships, in source units.

Values travel as columns, and relationships find their ends in a list of nodes, so no index is needed.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from neo4j import ManagedTransaction
from numpy.typing import NDArray

from inkgraph.cypher.connection import Database
from inkgraph.cypher.pages import PAGE
from inkgraph.graphs import SIMPLIFICATIONS, Extraction, Indices

CHUNK = 4000
"""Nodes and relationships in a transaction. Larger ones are slower, and may fill the heap."""

OWNED = "HAS_POINT|HAS_STROKE|HAS_TEXT"
LINKS = "LINE|DUAL|SIMPLIFIES|SIMPLIFIED_LINE"

VIEWS = {
    "attributed": ("-[:HAS_POINT]->(n:!Simplified)", "LINE"),
    "dual": ("-[:HAS_STROKE]->(n)", "DUAL"),
    "hierarchy": ("-[:HAS_POINT]->(n)", "LINE|SIMPLIFIES|SIMPLIFIED_LINE"),
}

_CREATE_NODES = """
UNWIND range(0, size($row) - 1) AS i
CREATE (page)-[:{owner}]->(n:{labels} {properties})
RETURN collect(elementId(n))
"""
_CREATE_LINKS = """
UNWIND $ids AS id
MATCH (n) WHERE elementId(n) = id
WITH collect(n) AS nodes
UNWIND range(0, size($tail) - 1) AS i
WITH i, nodes[$tail[i]] AS a, nodes[$head[i]] AS b
CREATE (a)-[:{type} {properties}]->(b)
"""
_DELETE = f"{PAGE} MATCH (page)-[:{OWNED}]->(n) WITH n LIMIT $limit DETACH DELETE n RETURN count(*)"

Columns = Mapping[str, NDArray[Any]]
Step = tuple[int, Callable[[ManagedTransaction], None]]
"""A statement that can be run again if its transaction is undone, and how many things it creates."""


@dataclass(frozen=True)
class _Nodes:
    owner: str  # the type of the relationship from the page
    labels: str
    columns: Columns


@dataclass(frozen=True)
class _Links:
    type: str
    pairs: Indices
    columns: Columns


def write(database: Database, archive: str, page_id: int, extraction: Extraction) -> None:
    """Hang the graphs and the texts on a staged page. Different pages can be written at once."""
    page = {"archive": archive, "id": page_id}
    batch: list[Step] = []

    def commit(tx: ManagedTransaction) -> None:
        for _, run in batch:
            run(tx)

    for nodes, links in (_points(extraction), _strokes(extraction), _texts(extraction)):
        for step in _steps(page, nodes, links):
            batch.append(step)
            if sum(size for size, _ in batch) >= CHUNK:
                database.writing(commit)
                batch.clear()
    database.writing(commit)


def read(database: Database, archive: str, page_id: int, view: str) -> tuple[list[Any], list[Any]]:
    """One of the `VIEWS`: the properties of its nodes, and (row, row, type, properties) of its edges."""
    nodes, types = VIEWS[view]
    match = f"{PAGE} MATCH (page){nodes}"
    edges = f"{match}-[r:{types}]->(m) RETURN collect([n.row, m.row, type(r), properties(r)])"
    page = {"archive": archive, "id": page_id}
    properties = database.read(f"{match} RETURN collect(properties(n))", **page)[0][0]
    return properties, database.read(edges, **page)[0][0]


def delete(database: Database, archive: str, page_id: int) -> None:
    """Take the graphs and the texts off a hidden page."""
    limit = CHUNK // 2
    while database.write(_DELETE, archive=archive, id=page_id, limit=limit)[0][0] == limit:
        pass


def _points(page: Extraction) -> tuple[list[_Nodes], list[_Links]]:
    graph, hierarchy = page.graph, page.hierarchy
    plausibility = _rounded(hierarchy.plausibility)
    simplified = _places(page, hierarchy.points, first_row=len(graph.points)) | {
        "kind": np.array(SIMPLIFICATIONS)[hierarchy.kind],
        "level": hierarchy.level,
        "plausibility": plausibility,
    }
    lines = {
        "row": np.arange(len(graph.strokes)),
        "width": _in_units(page, graph.width * abs(page.placement.sx)),
        "tone": _rounded(graph.tone),
        "solid": graph.solid,
    }
    simplifies = {"plausibility": plausibility[hierarchy.simplifies[:, 0] - len(graph.points)]}
    nodes = [
        _Nodes("HAS_POINT", "Point", _places(page, graph.points)),
        _Nodes("HAS_POINT", "Point:Simplified", simplified),
    ]
    return nodes, [
        _Links("LINE", graph.strokes, lines),
        _Links("SIMPLIFIES", hierarchy.simplifies, simplifies),
        _Links("SIMPLIFIED_LINE", hierarchy.lines, {}),
    ]


def _strokes(page: Extraction) -> tuple[list[_Nodes], list[_Links]]:
    starts, ends = np.hsplit(page.graph.segments.astype(np.float64), 2)
    dx, dy = ((ends - starts) * np.abs([page.placement.sx, page.placement.sy])).T
    strokes = _places(page, (starts + ends) / 2) | {
        "length": _in_units(page, np.hypot(dx, dy)),
        "angle": _rounded(np.degrees(np.arctan2(-dy, dx)) % 180) % 180,
    }
    dual = page.dual
    labels = {
        "angle": _rounded(dual.angle),
        "ratio": _rounded(dual.ratio),
        "distance": _rounded(dual.distance),
    }
    return [_Nodes("HAS_STROKE", "Stroke", strokes)], [
        _Links("DUAL", dual.edges, {"steps": dual.steps} | labels)
    ]


def _texts(page: Extraction) -> tuple[list[_Nodes], list[_Links]]:
    # A broken font can yield half a surrogate pair, which no UTF-8 string can hold.
    strings = [text.string.encode(errors="replace").decode() for text in page.texts]
    boxes = np.array([text.box for text in page.texts], np.float64)
    columns = {"row": np.arange(len(strings)), "string": np.array(strings, object), "box": boxes}
    return [_Nodes("HAS_TEXT", "Text", columns)], []


def _places(page: Extraction, pixels: NDArray[np.floating], first_row: int = 0) -> dict[str, NDArray[Any]]:
    x, y = _in_units(page, page.placement.points(pixels)).T
    return {"row": first_row + np.arange(len(x)), "x": x, "y": y}


def _in_units(page: Extraction, values: NDArray[np.floating]) -> NDArray[np.float64]:
    """Rounded to a hundredth of a working pixel or finer, which reads better and loses nothing."""
    return _rounded(values, 2 - math.floor(math.log10(abs(page.placement.sx))))


def _rounded(values: NDArray[np.floating], digits: int = 3) -> NDArray[np.float64]:
    return values.astype(np.float64).round(digits)


def _steps(page: Mapping[str, Any], nodes: list[_Nodes], links: list[_Links]) -> Iterator[Step]:
    ids = np.empty(sum(len(table.columns["row"]) for table in nodes), object)  # element ids, by row

    def create_nodes(table: _Nodes, rows: slice, tx: ManagedTransaction) -> None:
        properties, values = _bound(table.columns, rows)
        statement = _CREATE_NODES.format(owner=table.owner, labels=table.labels, properties=properties)
        ids[table.columns["row"][rows]] = tx.run(PAGE + statement, values, **page).value()[0]

    def create_links(table: _Links, rows: slice, tx: ManagedTransaction) -> None:
        properties, values = _bound(table.columns, rows)
        used, places = np.unique(table.pairs[rows], return_inverse=True)
        tail, head = places.reshape(-1, 2).T.tolist()
        statement = _CREATE_LINKS.format(type=table.type, properties=properties)
        tx.run(statement, values, ids=ids[used].tolist(), tail=tail, head=head).consume()

    for table in nodes:
        for size, rows in _chunks(len(table.columns["row"])):
            yield size, partial(create_nodes, table, rows)
    for link in links:
        for size, rows in _chunks(len(link.pairs)):
            yield size, partial(create_links, link, rows)


def _bound(columns: Columns, rows: slice) -> tuple[str, dict[str, Any]]:
    """The map of properties for row `i`, and the parameters that it reads."""
    properties = ", ".join(f"{name}: ${name}[i]" for name in columns)
    return f"{{{properties}}}", {name: column[rows].tolist() for name, column in columns.items()}


def _chunks(length: int) -> Iterator[tuple[int, slice]]:
    for start in range(0, length, CHUNK):
        yield min(CHUNK, length - start), slice(start, start + CHUNK)
