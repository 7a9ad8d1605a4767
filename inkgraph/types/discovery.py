"""What discovery is asked, and what it finds."""

from collections.abc import Mapping
from dataclasses import dataclass

from inkgraph.errors import UsageError, require_one_of
from inkgraph.types.hits import Hit

Place = tuple[str, int]
"""A document and a page number."""


@dataclass(frozen=True)
class Settings:
    """What counts as frequent, and as a rule."""

    least: int = 3  # occurrences of a symbol
    threshold: float = 0.0  # the share of the occurrences that could fit the graph, from 0 to 1
    max_edges: int = 9  # of a mined subgraph; the symbol that grows from it may be larger
    pages: int = 40  # that symbols are learnt from; they are then counted on all
    trials: int = 90  # patterns that are searched for
    transactions: str = "page"  # or "region"
    support: float = 0.1  # the share of the transactions in which a rule's antecedent holds
    confidence: float = 0.8

    def __post_init__(self) -> None:
        if self.least < 2 or min(self.pages, self.trials) < 1 or self.max_edges < 0:
            raise UsageError("least must be 2 or more, pages and trials 1 or more, and max_edges 0 or more")
        if not (0 <= self.threshold <= 1 and 0 < self.support <= 1 and 0 < self.confidence <= 1):
            raise UsageError("threshold must be from 0 to 1, and support and confidence above 0 and up to 1")
        require_one_of("unit of transactions", self.transactions, ("page", "region"))


@dataclass(frozen=True)
class Symbol:
    """Something that recurs. Each occurrence is a hit whose query is the symbol's label."""

    id: int  # its rank, from 1
    name: str | None  # given by the user
    picture: bytes  # a PNG
    occurrences: tuple[Hit, ...]

    @property
    def label(self) -> str:
        return label(self.id, self.name)


@dataclass(frozen=True)
class Implication:
    """Where all of the antecedent holds, so does the consequent. A term is a symbol's id or a rule."""

    antecedent: tuple["Term", ...]
    consequent: "Term"

    @property
    def is_meta(self) -> bool:
        return any(isinstance(term, Implication) for term in (*self.antecedent, self.consequent))

    def text(self, labels: Mapping[int, str]) -> str:
        """Such as `sink => (tub => toilet)`."""
        terms = (*self.antecedent, self.consequent)
        *given, then = (labels[term] if isinstance(term, int) else f"({term.text(labels)})" for term in terms)
        return f"{', '.join(given)} => {then}"


Term = int | Implication


@dataclass(frozen=True)
class Rule:
    """An implication, and how well it holds."""

    implication: Implication
    support: float  # the share of the transactions in which the antecedent holds
    confidence: float  # the share of those in which the consequent does
    broken_on: tuple[Place, ...] = ()  # listed for strong rules between symbols


@dataclass(frozen=True)
class Discovery:
    """Symbols and rules, best first, and groups of like pages, largest first."""

    symbols: tuple[Symbol, ...]
    rules: tuple[Rule, ...]
    groups: tuple[tuple[Place, ...], ...]
    complete: bool  # false if the pages or the trials ran out, so that rare symbols may be missing

    @property
    def labels(self) -> dict[int, str]:
        return {symbol.id: symbol.label for symbol in self.symbols}


def label(id: int, name: str | None) -> str:
    """What a symbol is called in tables, files and hits."""
    return name or f"symbol-{id:02}"
