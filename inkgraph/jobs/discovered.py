"""`Archive.discovered` and `Archive.name_symbol`: the result of the last discovery."""

import re

from inkgraph.cypher import discovery
from inkgraph.discovery.rules import groups_of
from inkgraph.errors import InkgraphError, UsageError
from inkgraph.jobs.store import Store
from inkgraph.types.discovery import Discovery

LONGEST_NAME = 60
UNNAMED = re.compile(r"symbol-\d+")


def read(store: Store) -> Discovery:
    symbols, rules = store.read(lambda snapshot: discovery.read(store.database, store.name, snapshot.places))
    return Discovery(
        symbols, rules, groups_of(symbols, rules), discovery.is_complete(store.database, store.name)
    )


def name_symbol(store: Store, id: int, name: str | None) -> None:
    """A blank name takes the name away. Names become files, so they must differ by more than case."""
    name = (name or "").strip()
    if len(name) > LONGEST_NAME or not name.isprintable() or UNNAMED.fullmatch(name.casefold()):
        raise UsageError(f"A name has up to {LONGEST_NAME} printable characters, and is not symbol-NUMBER.")
    with store.writing() as writer:
        names = discovery.names(store.database, store.name)
        if id not in names:
            raise InkgraphError(f"There is no symbol {id}. `inkgraph discover --last` lists the symbols.")
        for other, taken in names.items():
            if other != id and taken and taken.casefold() == name.casefold():
                raise InkgraphError(f"Symbol {other} is already called {taken!r}.")
        discovery.set_name(writer.lease, id, name or None)
