"""The symbols that the archive finds in itself."""

from dataclasses import dataclass

from fastapi import APIRouter
from pydantic import BaseModel

from inkgraph import Hit
from inkgraph.types.discovery import Discovery
from inkgraph.web.models import Picture
from inkgraph.web.workbench import Bench

router = APIRouter(tags=["discovery"])


@dataclass
class Entry:
    id: int
    name: str | None
    label: str
    picture: Picture
    occurrences: tuple[Hit, ...]


@dataclass
class Regularity:
    text: str
    support: float
    confidence: float
    broken_on: tuple[tuple[str, int], ...]


@dataclass
class Legend:
    symbols: list[Entry]
    rules: list[Regularity]
    complete: bool


class Naming(BaseModel):
    name: str | None


@router.get("/discovery")
def discovered(bench: Bench) -> Legend:
    """The result of the last run, which is empty if there was none."""
    return _legend(bench.archive.discovered())


@router.post("/discovery")
def discover(bench: Bench) -> Legend:
    """Find the recurring symbols afresh. Names stay."""
    return _legend(bench.archive.discover())


@router.patch("/discovery/{id}")
def name(bench: Bench, id: int, naming: Naming) -> Legend:
    """Name a discovered symbol. Null takes the name away."""
    bench.archive.name_symbol(id, naming.name)
    return discovered(bench)


def _legend(found: Discovery) -> Legend:
    symbols = [
        Entry(each.id, each.name, each.label, Picture.of_png(each.picture), each.occurrences)
        for each in found.symbols
    ]
    rules = [
        Regularity(rule.implication.text(found.labels), rule.support, rule.confidence, rule.broken_on)
        for rule in found.rules
    ]
    return Legend(symbols, rules, found.complete)
