"""`Archive.discover`: learn the symbols from a sample, count them on every page, and mine the rules."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice

from inkgraph.cypher import discovery
from inkgraph.cypher.snapshot import Snapshot
from inkgraph.discovery.candidates import Candidate, Grower
from inkgraph.discovery.choice import choose
from inkgraph.discovery.regions import PAGE, Regions
from inkgraph.discovery.rules import Transaction, rules_of, with_breaches
from inkgraph.discovery.sample import Sample
from inkgraph.discovery.seeds import Shapes
from inkgraph.jobs.store import Store
from inkgraph.jobs.symbols import Spotter
from inkgraph.matching.pages import PageCache
from inkgraph.packing import pack_ink, unpack_ink, unpack_page
from inkgraph.types.discovery import Place, Rule, Settings, Symbol, label
from inkgraph.types.documents import Progress
from inkgraph.types.hits import Hit
from inkgraph.types.requests import Limits


def discover(store: Store, settings: Settings, progress: Progress | None) -> None:
    """Store a new result. The lease is held throughout, so no page can leave meanwhile."""
    with store.writing() as writer:
        snapshot, named = store.search(lambda whole: whole), discovery.named(store.database, store.name)
        discovery.replace(writer.lease, *_found(snapshot, named, settings, progress), snapshot.places)


def _found(
    snapshot: Snapshot, named: Mapping[str, bytes], settings: Settings, progress: Progress | None
) -> tuple[list[Symbol], list[Rule], bool]:
    """The symbols, the rules and whether no limit was reached. The `named` pictures are kept as they are."""
    sample = Sample(snapshot, list(snapshot.places), snapshot.texts, settings.pages)
    legend, complete = _learn(sample, named, settings, progress)
    symbols = _count(snapshot, legend, settings.least) if legend else []
    transactions = list(_transactions(snapshot, symbols, settings.transactions == "region"))
    rules = rules_of(
        [each for _, each in transactions], settings.support, settings.confidence, settings.least
    )
    return symbols, [with_breaches(rule, transactions) for rule in rules], complete


def _learn(
    sample: Sample, named: Mapping[str, bytes], settings: Settings, progress: Progress | None
) -> tuple[list[Candidate], bool]:
    grower = Grower(sample, settings.least)
    candidates = [grower.candidate(unpack_ink(picture), name) for name, picture in named.items()]
    done = 0
    if graphs := {page: graph for page, graph in sample.graphs.items() if len(graph.boxes)}:
        shapes = Shapes(graphs)
        trials = grower.trials(shapes, shapes.seeds(settings), tuple(candidates))
        for done, grown in enumerate(islice(trials, settings.trials), 1):
            candidates += [grown] if grown else []
            if progress:
                progress(done, settings.trials + 1)  # the count is the last step
    return choose(candidates, settings.least), sample.is_whole and done < settings.trials


def _count(snapshot: Snapshot, legend: Sequence[Candidate], least: int) -> list[Symbol]:
    patterns = [replace(candidate.pattern, name=str(row)) for row, candidate in enumerate(legend)]
    found = Spotter(snapshot, PageCache(), Limits(), ignore_text=False).count(patterns, ()).hits
    symbols: list[Symbol] = []
    for pattern, candidate in zip(patterns, legend, strict=True):
        id = len(symbols) + 1
        hits = tuple(
            replace(hit, query=label(id, candidate.name)) for hit in found if hit.query == pattern.name
        )
        if candidate.name or len(hits) >= least:
            symbols.append(Symbol(id, candidate.name, pack_ink(candidate.picture), hits))
    return symbols


def _transactions(
    snapshot: Snapshot, symbols: Sequence[Symbol], by_region: bool
) -> Iterator[tuple[Place, Transaction]]:
    """The symbols of each page, or of each region, that has any."""
    pages: dict[Place, list[tuple[int, Hit]]] = defaultdict(list)
    for symbol in symbols:
        for hit in symbol.occurrences:
            pages[hit.document, hit.page].append((symbol.id, hit))
    for place, rows in sorted(pages.items()):
        ids, hits = zip(*rows, strict=True)
        regions: dict[int, set[int]] = defaultdict(set)
        for id, region in zip(ids, _regions(snapshot, hits) if by_region else [PAGE] * len(ids), strict=True):
            regions[region].add(id)
        yield from ((place, frozenset(members)) for members in regions.values())


def _regions(snapshot: Snapshot, hits: Sequence[Hit]) -> list[int]:
    (page,) = snapshot.pages([hits[0].page_id])
    boxes = [page.placement.inverse().box(hit.box) for hit in hits]
    return Regions(unpack_page(page.packed).strokes[:, :4]).around(boxes)
