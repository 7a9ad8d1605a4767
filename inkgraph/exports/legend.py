"""Discovered symbols as a folder of pictures that `count` takes as a legend."""

import re
from collections.abc import Sequence
from pathlib import Path

from inkgraph.errors import InputError
from inkgraph.types.discovery import Symbol

# What some system refuses or hides in a file's name. The escape itself is escaped, so names stay distinct.
UNFILEABLE = re.compile(r'[<>:"/\\|?*%]|^\.|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$)).', re.IGNORECASE)


def write_legend(folder: Path, symbols: Sequence[Symbol]) -> list[Path]:
    """One PNG for each symbol, named after it. Nothing that is in the folder is replaced."""
    if folder.is_dir() and any(not entry.name.startswith(".") for entry in folder.iterdir()):
        raise InputError(folder, "the folder is not empty, and `count` would take its files for symbols too")
    folder.mkdir(parents=True, exist_ok=True)
    files = [folder / f"{UNFILEABLE.sub(lambda m: f'%{ord(m[0]):02X}', s.label)}.png" for s in symbols]
    for file, symbol in zip(files, symbols, strict=True):
        file.write_bytes(symbol.picture)
    return files
