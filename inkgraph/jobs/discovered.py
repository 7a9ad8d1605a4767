"""`Archive.discovered` and `Archive.name_symbol`: the result of the last discovery."""

import re

from inkgraph.cypher import discovery
from inkgraph.cypher.connection import Database
from inkgraph.cypher.lease import Lease
from inkgraph.cypher.snapshot import Snapshot
from inkgraph.discovery.rules import groups_of
from inkgraph.errors import InkgraphError
from inkgraph.types.discovery import Discovery

LONGEST_NAME = 60
UNNAMED = re.compile(r"symbol-\d+")


def read(database: Database, snapshot: Snapshot) -> Discovery:
    symbols, rules = discovery.read(database, snapshot.archive, snapshot.places)
    return Discovery(
        symbols, rules, groups_of(symbols, rules), discovery.is_complete(database, snapshot.archive)
    )


def name_symbol(lease: Lease, id: int, name: str | None) -> None:
    """A blank name takes the name away. Names become files, so they must differ by more than case."""
    names, name = discovery.names(lease.database, lease.archive), (name or "").strip()
    if id not in names:
        raise InkgraphError(f"There is no symbol {id}. `inkgraph discover --last` lists the symbols.")
    if len(name) > LONGEST_NAME or not name.isprintable() or UNNAMED.fullmatch(name.casefold()):
        raise InkgraphError(
            f"A name has up to {LONGEST_NAME} printable characters, and is not symbol-NUMBER."
        )
    for other, taken in names.items():
        if other != id and taken and taken.casefold() == name.casefold():
            raise InkgraphError(f"Symbol {other} is already called {taken!r}.")
    discovery.set_name(lease, id, name or None)
