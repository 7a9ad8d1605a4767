"""`Archive.words` and `Archive.word_graphs`: from the user's examples, through the store, to hits."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from inkgraph.cypher import words
from inkgraph.cypher.connection import Database
from inkgraph.cypher.schema import State
from inkgraph.cypher.snapshot import Snapshot
from inkgraph.errors import DatabaseError, InkgraphError, require_one_of
from inkgraph.filenames import PathLike
from inkgraph.graphs import Floats
from inkgraph.jobs import examples
from inkgraph.jobs.store import Store
from inkgraph.types.documents import WRITTEN
from inkgraph.types.hits import Hit, Results
from inkgraph.types.requests import Examples, InkOf, Source, require_k
from inkgraph.words.description import Description
from inkgraph.words.examples import probes_of
from inkgraph.words.graphs import GRAPHS, to_networkx
from inkgraph.words.ranking import ACCEPTED, Candidate, Match, Probe, rank

if TYPE_CHECKING:
    import networkx

MAX_K = 1_000_000  # the vector index counts in 32 bits
HELD_WORDS = 10_000  # about 130 MB


def search(
    store: Store,
    queries: Examples,
    k: int | None,
    documents: PathLike | Iterable[PathLike],
    pages: Collection[int] | None,
) -> Results:
    require_k(k)
    probes = _probes(examples.named(queries), store.ink)
    return store.search(
        lambda snapshot: StoredWords(store.database, snapshot.only_pages(pages)).search(probes, k), documents
    )


def graphs(store: Store, document: PathLike, page: int, kind: str, scaled: bool) -> list[networkx.Graph]:
    require_one_of("kind", kind, GRAPHS)

    def read(snapshot: Snapshot) -> list[networkx.Graph]:
        return StoredWords(store.database, snapshot).graphs(snapshot.page_id(document, page), kind, scaled)

    return store.search(read, document)


def _probes(queries: Mapping[str, Sequence[Source]], ink_of: InkOf) -> dict[str, list[Probe]]:
    """Read and describe each query's examples."""
    return {
        name: [p for each in sources for p in probes_of(examples.picture(each, ink_of), examples.label(each))]
        for name, sources in queries.items()
    }


@lru_cache(maxsize=2)
def _held(state: State) -> dict[str, Candidate]:
    """The words that were read lately, by key. Once the archive changes, a key may be another word's."""
    return {}


class StoredWords:
    """The words on a snapshot's pages: the `WordIndex` that ranking reads."""

    def __init__(self, database: Database, snapshot: Snapshot) -> None:
        written = [document for document in snapshot.documents.values() if document.kind in WRITTEN]
        if not written:
            raise InkgraphError(
                f"No document that was asked for in the archive {snapshot.archive!r} has words."
                " `inkgraph ingest --kind handwriting` finds them."
            )
        self._database, self._snapshot = database, snapshot
        self._ids = {
            page_id for document in written for page_id in document.page_ids
        } & snapshot.places.keys()

    def nearest(self, vector: Floats, count: int) -> list[str]:
        return words.nearest(self._database, self._snapshot.archive, self._ids, vector, count)

    def candidates(self, keys: Sequence[str]) -> dict[str, Candidate]:
        archive, held = self._snapshot.archive, _held(self._snapshot.state)
        found = {key: word for key in keys if (word := held.get(key))}
        if missing := [key for key in keys if key not in found]:
            for key, page_id, row, name, box, doubt, packed in words.read(self._database, missing):
                found[key] = Candidate(page_id, row, name, tuple(box), doubt, Description.unpack(packed))
            if len(found) < len(keys):
                raise DatabaseError(f"Words of the archive {archive!r} are damaged. Run `inkgraph check`.")
            if len(held) + len(missing) > HELD_WORDS:
                held.clear()
            if len(found) <= HELD_WORDS:
                held |= found
        return found

    def search(self, queries: Mapping[str, Sequence[Probe]], k: int | None) -> Results:
        """The k best words for each query, or all that are accepted."""
        hits, complete = [], True
        for name, probes in queries.items():
            matches, finished = rank(probes, self, k and min(k, MAX_K))
            found = self._hits(name, matches)
            shown = found[:k] if k else [hit for hit in found if hit.accepted]
            hits += shown
            complete &= finished and not any(hit.accepted for hit in found[len(shown) :])
        return Results(tuple(hits), complete)

    def graphs(self, page_id: int, kind: str, scaled: bool) -> list[networkx.Graph]:
        """One kind of graph of each word on a page, named after the word's outline or else its row."""
        stored = words.graphs(self._database, self._snapshot.archive, page_id, kind)
        return [
            to_networkx(name or str(row), np.column_stack([x, y]), zip(tails, heads, strict=True), scaled)
            for row, name, x, y, tails, heads in stored
        ]

    def _hits(self, query: str, matches: Sequence[Match]) -> list[Hit]:
        """One hit for each match and each path that its page is known by."""
        hits: list[Hit] = []
        for match in matches:
            word, score = match.word, match.score
            pose = 0.0, (word.box[2] - word.box[0]) / match.probe.width, False
            for document, number in self._snapshot.places[word.page_id]:
                where = query, len(hits) + 1, document, number, word.box
                hits.append(Hit(*where, score, *pose, score >= ACCEPTED, word.name, word.page_id))
        return hits
