"""`Archive.discovered` and `Archive.name_symbol`: the result of the last discovery, and its legend."""

import re
from collections.abc import Sequence
from pathlib import Path

from inkgraph.cypher import discovery
from inkgraph.cypher.connection import Database
from inkgraph.cypher.lease import Lease
from inkgraph.cypher.snapshot import Snapshot
from inkgraph.discovery.results import Discovery, Symbol
from inkgraph.discovery.rules import groups_of
from inkgraph.errors import InkgraphError, InputError

LONGEST_NAME = 60
UNNAMED = re.compile(r"symbol-\d+")
# What some system refuses or hides in a file's name. The escape itself is escaped, so names stay distinct.
UNFILEABLE = re.compile(r'[<>:"/\\|?*%]|^\.|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$)).', re.IGNORECASE)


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


def write_legend(folder: Path, symbols: Sequence[Symbol]) -> list[Path]:
    """One PNG for each symbol, named after it. Nothing that is in the folder is replaced."""
    if folder.is_dir() and any(not entry.name.startswith(".") for entry in folder.iterdir()):
        raise InputError(folder, "the folder is not empty, and `count` would take its files for symbols too")
    folder.mkdir(parents=True, exist_ok=True)
    files = [folder / f"{UNFILEABLE.sub(lambda m: f'%{ord(m[0]):02X}', s.label)}.png" for s in symbols]
    for file, symbol in zip(files, symbols, strict=True):
        file.write_bytes(symbol.picture)
    return files
