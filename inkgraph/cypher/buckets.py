"""The hash tables of the method `paths`. A page's paths hang on its relationships to their buckets."""

from collections.abc import Callable, Collection, Mapping, Sequence

from inkgraph.cypher import schema
from inkgraph.cypher.connection import Database
from inkgraph.cypher.lease import Lease
from inkgraph.cypher.pages import PAGE, PAGES

_MISSING = f"""
{PAGES} WHERE NOT coalesce(page.buckets = [$version, COUNT {{ (page)-[:IN_BUCKET]->() }}], false)
RETURN id ORDER BY id
"""
_STORE = f"""
{PAGE}
FOREACH (old IN [(page)-[each:IN_BUCKET]->() | each] | DELETE old)
SET page.buckets = [$version, size($keys)]
WITH page UNWIND range(0, size($keys) - 1) AS i
MERGE (bucket:InkgraphBucket {{archive: $archive, hash: $keys[i]}})
ON CREATE SET bucket:PathBucket
CREATE (page)-[:IN_BUCKET {{hash: $keys[i], records: $records[i]}}]->(bucket)
"""
_PAGES = """
UNWIND $keys AS key
MATCH (:InkgraphBucket {archive: $archive, hash: key})<-[:IN_BUCKET]-(page)
RETURN DISTINCT page.id
"""
_READ = f"{PAGES}-[link:IN_BUCKET]->() WHERE link.hash IN $keys RETURN id, collect(link.records)"

DELETE_EMPTY = """
MATCH (bucket:InkgraphBucket {archive: $archive}) WHERE bucket.hash IS NOT NULL AND NOT (bucket)<--()
DELETE bucket
"""


class Buckets:
    """The buckets, as far as some pages are in them. A page's links to them are deleted with the page."""

    def __init__(self, database: Database, archive: str, ids: Collection[int]) -> None:
        self._database, self._archive, self._ids = database, archive, ids

    def fill(self, version: int, hashed: Callable[[int], Mapping[int, bytes]]) -> None:
        """Store `hashed(id)` for each page that lacks whole buckets of this version."""
        if missing := self._missing(list(self._ids), version):
            schema.constrain(self._database)
            with Lease(self._database, self._archive) as lease:
                for page_id in self._missing(missing, version):
                    found = hashed(page_id)
                    lease.write(_STORE, id=page_id, version=version, keys=[*found], records=[*found.values()])
                lease.write(DELETE_EMPTY)

    def pages(self, keys: Sequence[int]) -> set[int]:
        """The pages that have a path in any of these buckets."""
        rows = self._database.read(_PAGES, archive=self._archive, keys=keys)
        return {page_id for (page_id,) in rows if page_id in self._ids}

    def read(self, ids: Sequence[int], keys: Sequence[int]) -> dict[int, bytes]:
        """Each page's records in these buckets. A path that is in several is repeated."""
        rows = self._database.read(_READ, archive=self._archive, ids=ids, keys=keys)
        return {page_id: b"".join(parts) for page_id, parts in rows}

    def _missing(self, ids: Sequence[int], version: int) -> list[int]:
        rows = self._database.read(_MISSING, archive=self._archive, ids=ids, version=version)
        return [page_id for (page_id,) in rows]
