"""`Archive.remove`, `graph` and `source`: single documents, as they are stored and as their files are now."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from inkgraph import filenames
from inkgraph.cypher import graphs
from inkgraph.cypher.snapshot import Snapshot
from inkgraph.errors import InputError, require_one_of
from inkgraph.filenames import PathLike
from inkgraph.ingest import files, readers
from inkgraph.jobs.similar.indexes import changing
from inkgraph.jobs.store import Store
from inkgraph.sheet import Sheet
from inkgraph.types.documents import Document

if TYPE_CHECKING:
    import networkx


def remove(store: Store, documents: PathLike | Iterable[PathLike]) -> list[str]:
    with changing(store) as writer:
        chosen = filenames.select(writer.documents(), map(filenames.canonical, filenames.listed(documents)))
        writer.publish([], chosen)
    return chosen


def graph(store: Store, document: PathLike, page: int, kind: str) -> "networkx.Graph":
    from inkgraph.exports.graph_files import to_networkx

    require_one_of("kind", kind, graphs.VIEWS)

    def read(snapshot: Snapshot) -> "networkx.Graph":
        nodes, edges = graphs.read(store.database, store.name, snapshot.page_id(document, page), kind)
        return to_networkx(nodes, edges, directed=kind == "hierarchy")

    return store.read(read)


def source(document: Document, page: int) -> Sheet:
    if fault := source_trouble(document):
        raise InputError(document.path, f"the file is {fault}")
    return readers.read_page(Path(document.path), page)


def source_trouble(document: Document) -> str | None:
    return "missing" if files.is_gone(document.path) else "changed" if files.has_changed(document) else None
