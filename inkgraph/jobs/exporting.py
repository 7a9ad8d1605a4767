"""`Archive.draw` and `Archive.report`: gather the ink and the examples that an export shows."""

from collections.abc import Iterable
from pathlib import Path

from inkgraph.cypher import library
from inkgraph.errors import UsageError
from inkgraph.exports import counts
from inkgraph.exports.explanations import write_explanations
from inkgraph.exports.pictures import write_pictures
from inkgraph.exports.takeoff import Takeoff, as_count
from inkgraph.jobs.examples import named, picture
from inkgraph.jobs.store import Store
from inkgraph.sheet import Pixels
from inkgraph.types.hits import Count, Explained, Hit, Results
from inkgraph.types.library import Review
from inkgraph.types.requests import Examples


def draw(store: Store, folder: Path, hits: Iterable[Hit], examples: Examples) -> list[Path]:
    hits = list(hits)
    files = write_pictures(folder, hits, _pictures(store, examples, hits), store.ink)
    return files + write_explanations(folder, [hit for hit in hits if isinstance(hit, Explained)], store.ink)


def report(store: Store, file: Path, found: Results | Count, examples: Examples | None) -> None:
    if examples is not None:
        pictures = _pictures(store, examples, found.hits, legend=isinstance(found, Count))
    else:
        symbols = library.symbols(store.database, store.name) if isinstance(found, Review) else []
        pictures = {symbol.name: symbol.examples[0].pixels for symbol in symbols}
    count = found if isinstance(found, Count) else as_count(found, pictures)
    documents = store.read(lambda snapshot: snapshot.documents)
    counts.write(file, Takeoff(store.name, count, pictures, documents, store.ink))


def _pictures(
    store: Store, examples: Examples, hits: Iterable[Hit], legend: bool = False
) -> dict[str, Pixels]:
    """One picture of each query. The hits show whether a folder was one query or a legend."""
    asked, queries = {hit.query for hit in hits}, named(examples, legend)
    if asked - queries.keys():
        queries = named(examples, legend=True)
    if unknown := asked - queries.keys():
        raise UsageError(f"There are hits of {min(unknown)!r}, and none of the examples has that name.")
    return {name: picture(sources[0], store.ink).pixels for name, sources in queries.items()}
