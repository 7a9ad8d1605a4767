"""Association rules between symbols, rules between those rules, and groups of pages that they tell apart."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import permutations

import numpy as np
from efficient_apriori import apriori
from numpy.typing import NDArray

from inkgraph.types.discovery import Implication, Place, Rule, Symbol, Term

Transaction = frozenset[int]

LONGEST = 3  # symbols in a rule
MOST_RULES = 100  # of each kind
RULES_AS_TERMS = 20
STRONG = 0.9  # the confidence from which a rule's exceptions are worth listing
ALIKE = 0.7  # the Jaccard similarity at which a page joins a group


def rules_of(
    transactions: Sequence[Transaction], support: float, confidence: float, least: int = 1
) -> list[Rule]:
    """The rules between symbols, then the meta-rules, each best first.

    As in Barbu et al., support is that of the antecedent alone. It must also hold `least` times.
    """
    if not any(transactions):
        return []
    support, table = max(support, least / len(transactions)), _Table(transactions)
    # Apriori counts both sides together, which is the antecedent's support times the confidence.
    mined = apriori(
        list(map(tuple, transactions)), min(0.999 * support * confidence, 1), confidence, LONGEST
    )[1]
    simple = sorted((rule.lhs, *rule.rhs) for rule in mined if len(rule.rhs) == 1)
    rules = table.best([Implication(*rule) for rule in simple], support, confidence)
    pairs = [rule.implication for rule in rules if len(rule.implication.antecedent) == 1][:RULES_AS_TERMS]
    terms: list[Term] = [*table.symbols, *pairs]
    implications = (
        Implication((one,), other) for one, other in permutations(terms, 2) if _are_apart(one, other)
    )
    return rules + table.best([each for each in implications if each.is_meta], support, confidence)


def with_breaches(rule: Rule, transactions: Sequence[tuple[Place, Transaction]]) -> Rule:
    """The rule with the pages that break it, if it is a strong one between symbols."""
    if rule.implication.is_meta or rule.confidence < STRONG:
        return rule
    broken = {place for place, symbols in transactions if not holds(rule.implication, symbols)}
    return replace(rule, broken_on=tuple(sorted(broken)))


def holds(term: Term, symbols: Collection[int]) -> bool:
    """Whether a transaction has a symbol, or confirms an implication in the sense of logic."""
    if isinstance(term, int):
        return term in symbols
    return holds(term.consequent, symbols) or not all(holds(each, symbols) for each in term.antecedent)


def groups_of(symbols: Sequence[Symbol], rules: Sequence[Rule]) -> tuple[tuple[Place, ...], ...]:
    """Group the pages that have much the same symbols and break much the same rules, largest first."""
    traits: dict[Place, set[Term]] = defaultdict(set)
    for symbol in symbols:
        for hit in symbol.occurrences:
            traits[hit.document, hit.page].add(symbol.id)
    for rule in rules:
        for place in rule.broken_on:
            traits[place].add(rule.implication)
    kinds: dict[frozenset[Term], list[Place]] = defaultdict(list)
    for place in sorted(traits):
        kinds[frozenset(traits[place])].append(place)
    groups: dict[frozenset[Term], list[Place]] = {}  # each under its commonest kind of page
    for kind in sorted(kinds, key=lambda kind: -len(kinds[kind])):
        leader = next((each for each in groups if len(each & kind) >= ALIKE * len(each | kind)), kind)
        groups.setdefault(leader, []).extend(kinds[kind])
    return tuple(tuple(sorted(group)) for group in sorted(groups.values(), key=len, reverse=True))


class _Table:
    """In which transactions each term holds."""

    def __init__(self, transactions: Sequence[Transaction]) -> None:
        self.symbols = sorted(frozenset().union(*transactions))
        self._columns: Mapping[int, NDArray[np.bool_]] = {
            symbol: np.array([symbol in each for each in transactions]) for symbol in self.symbols
        }

    def best(self, implications: Sequence[Implication], support: float, confidence: float) -> list[Rule]:
        """Those that pass and tell something: the antecedent makes the consequent no less likely."""
        ranked = []
        for implication in implications:
            given, then = self._all(implication.antecedent), self._column(implication.consequent)
            if given.mean() < support or then.all() or (sure := then[given].mean()) < confidence:
                continue
            gain = sure - then.mean()
            if (gain > 0 if implication.is_meta else gain >= 0) and not self._is_padded(implication, sure):
                ranked.append((gain * given.mean(), Rule(implication, float(given.mean()), float(sure))))
        ranked.sort(key=lambda pair: (-round(pair[1].confidence, 1), -pair[0]))
        return [rule for _, rule in ranked[:MOST_RULES]]

    def _is_padded(self, implication: Implication, confidence: float) -> bool:
        """Whether one term of a longer antecedent would do as well."""
        terms, then = implication.antecedent, self._column(implication.consequent)
        return len(terms) > 1 and any(then[self._column(term)].mean() >= confidence for term in terms)

    def _column(self, term: Term) -> NDArray[np.bool_]:
        if isinstance(term, int):
            return self._columns[term]
        return self._column(term.consequent) | ~self._all(term.antecedent)

    def _all(self, terms: Sequence[Term]) -> NDArray[np.bool_]:
        return np.logical_and.reduce([self._column(term) for term in terms])


def _are_apart(*terms: Term) -> bool:
    """Terms that share a symbol would imply each other by logic alone."""
    parts = [part for t in terms for part in ([t] if isinstance(t, int) else [*t.antecedent, t.consequent])]
    return len(set(parts)) == len(parts)
