"""Document nodes, and the one transaction that changes what an archive shows."""

from collections.abc import Sequence
from dataclasses import asdict

from neo4j import ManagedTransaction

from inkgraph.cypher import schema
from inkgraph.cypher.connection import Database
from inkgraph.cypher.pages import PAGES
from inkgraph.types.documents import Document

ALL_DOCUMENTS = "MATCH (document:InkgraphDocument {archive: $archive}) WHERE document.path IS NOT NULL"
_NAMED = "UNWIND $paths AS path MATCH (document:InkgraphDocument {archive: $archive, path: path})"

_LIST = f"""
{ALL_DOCUMENTS}
RETURN collect([
    document.path, document.page_ids, document.digest, document.stamp, document.mount, document.extraction,
    coalesce(document.kind, 'drawing'), document.regions, document.regions_digest
])
"""
_UNLINK = f"{_NAMED}-[link:HAS_PAGE]->(page:InkgraphPage) DELETE link RETURN collect(DISTINCT page.id)"
_DELETE = f"{_NAMED} DETACH DELETE document"
_LINK = """
UNWIND $documents AS row
MERGE (document:InkgraphDocument {archive: $archive, path: row.path})
SET document:Document, document += row
WITH document, row UNWIND row.page_ids AS id
MATCH (page:InkgraphPage {archive: $archive, id: id})
CREATE (document)-[:HAS_PAGE]->(page)
SET page:Page
"""
RETIRE = f"{PAGES} WHERE NOT (page)<-[:HAS_PAGE]-(:InkgraphDocument) REMOVE page:Page"


def read(database: Database, archive: str) -> dict[str, Document]:
    """Every document, by path and in that order.

    Neo4j lets a reader see part of a commit. So a document's pages are read from one property, which is
    old or new, and not from its relationships, which could be some of each.
    """
    rows = sorted(database.read(_LIST, archive=archive)[0][0], key=lambda row: row[0] or "")
    return {
        path: Document(path, tuple(ids or ()), digest, tuple(stamp or ()), *rest)
        for path, ids, digest, stamp, *rest in rows
        if path
    }


def change(
    tx: ManagedTransaction, archive: str, documents: Sequence[Document], forgotten: Sequence[str]
) -> None:
    """Show these documents with their pages, forget those paths, and hide the pages that nothing has now."""
    paths = [*forgotten, *(document.path for document in documents)]
    unlinked = tx.run(_UNLINK, archive=archive, paths=paths).value()[0]
    tx.run(_DELETE, archive=archive, paths=forgotten)
    tx.run(_LINK, archive=archive, documents=[asdict(document) for document in documents])
    tx.run(RETIRE, archive=archive, ids=unlinked)
    tx.run(schema.REVISE, archive=archive)
