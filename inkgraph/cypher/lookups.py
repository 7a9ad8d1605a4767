"""Two small questions that an interactive client asks."""

from collections.abc import Sequence

from inkgraph.cypher.connection import Database

_PAGES_OF = """
UNWIND $ids AS id
MATCH (n) WHERE elementId(n) = id
MATCH (n)<-[:HAS_POINT|HAS_STROKE|HAS_TEXT*0..1]-(page:InkgraphPage:Page {archive: $archive})
RETURN id, page.id
"""


def ping(database: Database) -> None:
    """Raise `DatabaseError` at once if the server is away. Any other statement would wait for it."""
    with database.session(default_access_mode="READ") as session:
        session.run("RETURN 1").consume()


def pages_of(database: Database, archive: str, node_ids: Sequence[str]) -> dict[str, int]:
    return {row[0]: row[1] for row in database.read(_PAGES_OF, archive=archive, ids=node_ids)}
