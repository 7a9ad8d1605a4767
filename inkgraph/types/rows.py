"""The answers to users' Cypher, as plain Python values."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Node:
    id: str  # what `elementId` gives in Cypher
    labels: list[str]
    properties: dict[str, Any]

    def __str__(self) -> str:
        return f"({_pattern(self.labels, self.properties)})"


@dataclass(frozen=True)
class Relationship:
    id: str
    type: str
    start: str  # the ids of its nodes
    end: str
    properties: dict[str, Any]

    def __str__(self) -> str:
        return f"[{_pattern([self.type], self.properties)}]"


@dataclass(frozen=True)
class Path:
    nodes: list[Node]
    relationships: list[Relationship]

    def __str__(self) -> str:
        steps = (
            f"-{step}->{node}" if step.end == node.id else f"<-{step}-{node}"
            for step, node in zip(self.relationships, self.nodes[1:], strict=True)
        )
        return f"{self.nodes[0]}{''.join(steps)}"


class Rows(list[dict[str, Any]]):
    """A list of rows that knows its columns even when it is empty."""

    def __init__(self, columns: Iterable[str], rows: Iterable[dict[str, Any]]) -> None:
        super().__init__(rows)
        self.columns = list(columns)


def literal(value: Any) -> str:
    """A value much as Cypher writes it, with byte arrays reduced to their size."""
    match value:
        case Node() | Relationship() | Path():
            return str(value)
        case bytes():
            return f"<{len(value)} bytes>"
        case list():
            return f"[{', '.join(map(literal, value))}]"
        case dict():
            return "{" + ", ".join(f"{key}: {literal(item)}" for key, item in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False, default=str)


def _pattern(labels: list[str], properties: dict[str, Any]) -> str:
    names = "".join(f":{label}" for label in labels)
    return f"{names} {literal(properties)}".lstrip() if properties else names
