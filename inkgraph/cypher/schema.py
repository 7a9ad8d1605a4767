"""The constraints, and the node that stands for an archive. docs/schema.md has the whole picture.

Others may keep nodes labelled Document or Page in the same database. So ours have a second label that
starts with Inkgraph, and every constraint and every statement starts from such a label.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from inkgraph.cypher.connection import Database
from inkgraph.errors import InkgraphError

FORMAT = 1
"""The version of the nodes, the relationships, the packed ink and the posting records."""

UNIQUE = {
    "InkgraphArchive": "n.name",
    "InkgraphCounter": "n.name",
    "InkgraphLease": "n.archive",
    "InkgraphDocument": "n.archive, n.path",
    "InkgraphPage": "n.archive, n.id",
    "InkgraphKey": "n.archive, n.hash",
    "InkgraphBucket": "n.archive, n.hash",
    "InkgraphBand": "n.archive, n.hash",
    "InkgraphGroup": "n.archive, n.name",
    "InkgraphNamedSymbol": "n.archive, n.name",
}

ARCHIVE = "MATCH (a:InkgraphArchive {name: $archive})"

_STATE = f"{ARCHIVE} RETURN a.format, a.revision, a.sweep"
_NAMES = "MATCH (a:InkgraphArchive) RETURN a.name ORDER BY a.name"
_CREATE = """
MERGE (a:InkgraphArchive {name: $archive})
ON CREATE SET a.format = $format, a.revision = randomUUID(), a.sweep = randomUUID()
"""
_RECORD = f"{ARCHIVE} SET a.settings = $settings"

REVISE = f"{ARCHIVE} SET a.revision = randomUUID()"
ANNOUNCE_SWEEP = f"{ARCHIVE} SET a.sweep = randomUUID()"
DELETE = f"{ARCHIVE} DETACH DELETE a"


@dataclass(frozen=True)
class State:
    revision: str  # changes whenever the documents do
    sweep: str  # changes before any page is deleted


def find(database: Database, archive: str) -> State | None:
    """The state of an archive, if there is one. An unknown format is refused."""
    for version, revision, sweep in database.read(_STATE, archive=archive):
        if version != FORMAT:
            raise InkgraphError(
                f"The archive {archive!r} has format version {version}, and this inkgraph knows version"
                f" {FORMAT}. Use the inkgraph that wrote it, or ingest the files into another archive."
            )
        return State(revision, sweep)
    return None


def require(database: Database, archive: str) -> State:
    """The state of an archive that must exist."""
    if state := find(database, archive):
        return state
    others = ", ".join(repr(name) for (name,) in database.read(_NAMES))
    remedy = f"The archives are {others}." if others else "`inkgraph ingest` makes one."
    raise InkgraphError(f"There is no archive named {archive!r}. {remedy}")


def constrain(database: Database) -> None:
    """Create the constraints that are missing. Each brings its index."""
    present = {name for (name,) in database.read("SHOW CONSTRAINTS YIELD name")}
    for label, key in UNIQUE.items():
        if label not in present:
            database.write(
                f"CREATE CONSTRAINT {label} IF NOT EXISTS FOR (n:{label}) REQUIRE ({key}) IS UNIQUE"
            )


def create(database: Database, archive: str) -> None:
    """Make an archive unless it exists."""
    database.write(_CREATE, archive=archive, format=FORMAT)


def record_settings(database: Database, archive: str, settings: Mapping[str, Any]) -> None:
    database.write(_RECORD, archive=archive, settings=json.dumps(settings, sort_keys=True))
