"""The graphs behind a page, and Cypher that only reads."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from fastapi import APIRouter
from pydantic import BaseModel

from inkgraph.types.rows import Node, Path, Relationship, literal
from inkgraph.web.workbench import Bench

router = APIRouter(tags=["explore"])

SHOWN_ROWS, LONGEST_CELL = 1000, 500
TIMEOUT = 10.0  # seconds


@dataclass
class Figure:
    """Things to draw on a page, in the source's units."""

    points: list[tuple[float, float]] = field(default_factory=list)
    lines: list[tuple[float, float, float, float]] = field(default_factory=list)
    boxes: list[list[float]] = field(default_factory=list)


class Statement(BaseModel):
    statement: str
    parameters: dict[str, Any] = {}


@dataclass
class Answer:
    columns: list[str]
    rows: list[list[str]]
    complete: bool  # false if there are more rows
    pages: list[int | None]  # for each row, the id of a page that its nodes are on
    figures: dict[int, Figure]  # by page id


@router.get("/pages/{id}/graphs/{kind}")
def graph(bench: Bench, id: int, kind: Literal["attributed", "dual", "hierarchy"]) -> dict[str, Figure]:
    """A page's graph, with one figure for each type of relationship."""
    place = bench.place(id)
    found = bench.archive.graph(place.document.path, place.number, kind)
    at = {node: (properties["x"], properties["y"]) for node, properties in found.nodes(data=True)}
    figures: dict[str, Figure] = defaultdict(Figure)
    for tail, head, type in found.edges(data="type"):
        figures[type].lines.append((*at[tail], *at[head]))
    for node, simplified in found.nodes(data="level"):
        figures["SIMPLIFIES" if simplified else "DUAL" if kind == "dual" else "LINE"].points.append(at[node])
    return figures


@router.post("/cypher")
def cypher(bench: Bench, asked: Statement) -> Answer:
    """Run a statement that only reads. It sees the whole database, with `$archive` bound."""
    rows = bench.archive.cypher(asked.statement, asked.parameters, timeout=TIMEOUT, limit=SHOWN_ROWS + 1)
    shown = [list(row.values()) for row in rows[:SHOWN_ROWS]]
    parts = [list(_graph_parts(row)) for row in shown]
    nodes = {part.id: part for row in parts for part in row if isinstance(part, Node)}
    links = {part.id: part for row in parts for part in row if isinstance(part, Relationship)}
    located = bench.archive.locate(nodes.values())
    located |= {id: node.properties["page_id"] for id, node in nodes.items() if _is_decision(node)}
    return Answer(
        rows.columns,
        [list(map(_cell, row)) for row in shown],
        len(rows) == len(shown),
        [
            next((located[p.id] for p in row if isinstance(p, Node) and p.id in located), None)
            for row in parts
        ],
        _figures({id: nodes[id] for id in located}, list(links.values()), located),
    )


def _graph_parts(value: Any) -> Iterator[Node | Relationship]:
    match value:
        case Node() | Relationship():
            yield value
        case Path():
            yield from _graph_parts([value.nodes, value.relationships])
        case list() | dict():
            for item in value.values() if isinstance(value, dict) else value:
                yield from _graph_parts(item)


def _is_decision(node: Node) -> bool:
    return node.labels == ["Decision"] and node.properties.keys() >= {"page_id", "box", "imprint"}


def _figures(nodes: dict[str, Node], links: list[Relationship], pages: dict[str, int]) -> dict[int, Figure]:
    figures: dict[int, Figure] = defaultdict(Figure)
    at = {
        id: (node.properties["x"], node.properties["y"])
        for id, node in nodes.items()
        if "x" in node.properties
    }
    for id, node in nodes.items():
        if id in at:
            figures[pages[id]].points.append(at[id])
        else:
            figures[pages[id]].boxes.append(node.properties["box"])
    for link in links:
        if link.start in at and link.end in at:
            figures[pages[link.start]].lines.append((*at[link.start], *at[link.end]))
    return figures


def _cell(value: Any) -> str:
    text = value if isinstance(value, str) else literal(value)
    return text if len(text) <= LONGEST_CELL else f"{text[:LONGEST_CELL]}…"
