"""Pages' fingerprints, and the LSH bands that lead to them."""

from collections.abc import Sequence
from typing import Any

from inkgraph.cypher.connection import Database
from inkgraph.cypher.lease import Lease
from inkgraph.cypher.pages import ALL_PAGES, PAGE, PAGES, PLACEMENT
from inkgraph.cypher.schema import ARCHIVE

COMMONEST = 1000
"""A band with more pages than this is part of a title block or a font, and is read only in part."""

_STAMP = f"{ARCHIVE} RETURN a.fingerprinted"
_SET_STAMP = f"{ARCHIVE} SET a.fingerprinted = $stamp"
_MISSING = f"""
{ALL_PAGES} AND page:Page AND NOT EXISTS {{
    (page)-[:HAS_FINGERPRINT]->(print {{version: $version}})
    WHERE size(print.bands) = COUNT {{ (print)-[:IN_BAND]->() }}
}}
RETURN page.id ORDER BY page.id
"""
_CREATE = f"""
{PAGE}
CREATE (page)-[:HAS_FINGERPRINT]->(print:Fingerprint)
SET print = $properties, print.page = $id
WITH print UNWIND print.bands AS hash
MERGE (band:InkgraphBand {{archive: $archive, hash: hash}})
SET band:Band
CREATE (print)-[:IN_BAND]->(band)
"""
_READ = f"{PAGES}-[:HAS_FINGERPRINT]->(print) RETURN id, properties(print), page.box, {PLACEMENT}"
# A band counts for less the more pages it has. One list is far quicker to receive than as many rows.
_CANDIDATES = """
UNWIND $bands AS hash
MATCH (band:InkgraphBand {archive: $archive, hash: hash})
WITH band, 1 / sqrt(COUNT { (band)<-[:IN_BAND]-() }) AS weight
UNWIND COLLECT { MATCH (band)<-[:IN_BAND]-(print) RETURN print.page LIMIT $commonest } AS id
WITH id, sum(weight) AS evidence, count(*) AS shared WHERE shared >= $fewest
WITH id ORDER BY evidence DESC, id
RETURN collect(id)
"""

DELETE = f"""
{PAGES}-[:HAS_FINGERPRINT]->(print)
WITH print, [(print)-[:IN_BAND]->(band) | band] AS bands
DETACH DELETE print
WITH collect(bands) AS lists UNWIND lists AS bands UNWIND bands AS band
WITH DISTINCT band WHERE NOT (band)<-[:IN_BAND]-()
DELETE band
"""


def stamp(database: Database, archive: str) -> str | None:
    """What `set_stamp` recorded when every page last had its fingerprint."""
    return database.read(_STAMP, archive=archive)[0][0]


def set_stamp(lease: Lease, stamp: str | None) -> None:
    lease.write(_SET_STAMP, stamp=stamp)


def missing(lease: Lease, version: str) -> list[int]:
    """The pages that have no whole fingerprint of this version. What they have instead is deleted."""
    ids = [page_id for (page_id,) in lease.write(_MISSING, version=version)]
    for start in range(0, len(ids), 200):
        lease.write(DELETE, ids=ids[start : start + 200])
    return ids


def create(lease: Lease, page_id: int, properties: dict[str, Any]) -> None:
    lease.write(_CREATE, id=page_id, properties=properties)


def read(database: Database, archive: str, ids: Sequence[int]) -> dict[int, Sequence[Any]]:
    """For those pages that have a fingerprint, its properties and the page's box and placement."""
    return {page_id: rest for page_id, *rest in database.read(_READ, archive=archive, ids=ids)}


def candidates(database: Database, archive: str, bands: Sequence[int], fewest: int) -> list[int]:
    """The pages that are in at least `fewest` of these bands, the likeliest first."""
    rows = database.read(_CANDIDATES, archive=archive, bands=bands, fewest=fewest, commonest=COMMONEST)
    return list(rows[0][0])
