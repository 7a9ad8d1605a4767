"""Pages' layouts, their groups and the groups' medians.

A `Layout` node holds the packed graph that searches read, and leads to the same graph as `Region` nodes.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from neo4j import ManagedTransaction

from inkgraph.cypher.connection import Database
from inkgraph.cypher.lease import Lease
from inkgraph.cypher.pages import ALL_PAGES, PAGES
from inkgraph.cypher.schema import ARCHIVE
from inkgraph.sheet import Box

AT_ONCE = 200

_GROUPS = "MATCH (group:InkgraphGroup {archive: $archive}) WHERE group.name IS NOT NULL"
_STATE = f"{ARCHIVE} RETURN a.grouped, a.grouping"
_SET_STATE = f"{ARCHIVE} SET a.grouped = $stamp, a.grouping = $grouping"
_MISSING = f"""
{ALL_PAGES} AND page:Page AND NOT EXISTS {{
    (page)-[:HAS_LAYOUT]->(layout {{version: $version}})
    WHERE layout.regions = COUNT {{ (layout)-[:HAS_REGION]->() }} AND layout.packed IS NOT NULL
}}
RETURN page.id ORDER BY page.id
"""
# Follows a statement that has bound `layout` and `graph`.
_FILL = """
SET layout += graph.layout
WITH layout, graph UNWIND graph.regions AS properties
CREATE (layout)-[:HAS_REGION]->(region:Region)
SET region = properties
WITH graph, collect(region) AS regions UNWIND graph.edges AS edge
WITH regions[edge[0]] AS one, regions[edge[1]] AS other, edge[2] AS memberships
CREATE (one)-[link:NEIGHBOUR]->(other)
SET link = memberships
"""
_CREATE = f"""
UNWIND $graphs AS graph
CALL (graph) {{
    MATCH (page:InkgraphPage {{archive: $archive, id: graph.page}})
    CREATE (page)-[:HAS_LAYOUT]->(layout:Layout)
    {_FILL}
}}
"""
_CREATE_GROUP = f"""
CREATE (group:InkgraphGroup:LayoutGroup {{archive: $archive, name: $name, source: $source, page_ids: $ids}})
CREATE (group)-[:HAS_MEDIAN]->(layout:Layout)
WITH group, layout
CALL (group) {{ {PAGES} CREATE (page)-[:IN_GROUP]->(group) }}
WITH layout, $graph AS graph
{_FILL}
"""
_READ = f"{PAGES}-[:HAS_LAYOUT]->(layout) RETURN collect([id, layout.packed, page.box])"
_READ_GROUPS = f"""
{_GROUPS}
OPTIONAL MATCH (group)-[:HAS_MEDIAN]->(layout)
RETURN group.name, group.source, group.page_ids, layout.packed, layout.version ORDER BY group.name
"""
_DELETE_LAYOUT = (
    "FOREACH (region IN [(layout)-[:HAS_REGION]->(r) | r] | DETACH DELETE region) DETACH DELETE layout"
)
_DELETE_GROUPS = f"""
{_GROUPS} AND ($names IS NULL OR group.name IN $names)
OPTIONAL MATCH (group)-[:HAS_MEDIAN]->(layout)
{_DELETE_LAYOUT}, group
"""

DELETE = f"{PAGES}-[:HAS_LAYOUT]->(layout) {_DELETE_LAYOUT}"

Graph = dict[str, Any]
"""The `layout`'s properties, each of its `regions`' properties, and `edges` as two rows and properties."""


@dataclass(frozen=True)
class StoredGroup:
    name: str
    source: str
    page_ids: list[int]  # ascending
    median: bytes | None
    version: str | None  # of the median


def state(database: Database, archive: str) -> tuple[str | None, str | None]:
    """The stamp and the settings that `set_state` recorded."""
    stamp, grouping = database.read(_STATE, archive=archive)[0]
    return stamp, grouping


def set_state(lease: Lease, stamp: str | None, grouping: str) -> None:
    lease.write(_SET_STATE, stamp=stamp, grouping=grouping)


def missing(lease: Lease, version: str) -> list[int]:
    """The pages that have no whole layout of this version. What they have instead is deleted."""
    ids = [page_id for (page_id,) in lease.write(_MISSING, version=version)]
    for start in range(0, len(ids), AT_ONCE):
        lease.write(DELETE, ids=ids[start : start + AT_ONCE])
    return ids


def create(lease: Lease, graphs: Sequence[Graph]) -> None:
    """Store layouts. Each names its `page`."""
    lease.write(_CREATE, graphs=graphs)


def read(database: Database, archive: str, ids: Sequence[int]) -> dict[int, tuple[bytes, Box]]:
    """The packed layout and the box of each page that has a layout."""
    rows = database.read(_READ, archive=archive, ids=ids)[0][0]
    return {page_id: (packed, tuple(box)) for page_id, packed, box in rows}


def groups(database: Database, archive: str) -> list[StoredGroup]:
    return [StoredGroup(*row) for row in database.read(_READ_GROUPS, archive=archive)]


def put_group(lease: Lease, name: str, source: str, ids: Sequence[int], median: Graph) -> None:
    """Store a group, in place of any with its name."""

    def replace(tx: ManagedTransaction) -> None:
        tx.run(_DELETE_GROUPS, archive=lease.archive, names=[name])
        tx.run(_CREATE_GROUP, archive=lease.archive, name=name, source=source, ids=ids, graph=median)

    lease.writing(replace)


def delete_groups(lease: Lease, names: Sequence[str] | None = None) -> None:
    """Delete some groups, or all."""
    lease.write(_DELETE_GROUPS, names=names)
