"""What the workers are asked to do."""

from pathlib import Path

from inkgraph.errors import InputError
from inkgraph.graphs import Extraction, Ink
from inkgraph.ingest import extract, readers
from inkgraph.packing import unpack_ink
from inkgraph.reports import Page
from inkgraph.sheet import Text


def extract_page(path: str, number: int) -> Extraction:
    return extract.extract(readers.read_page(Path(path), number))


def rebuild_page(page: Page | None, tones: bytes | None, texts: tuple[Text, ...]) -> Extraction:
    if page is None or tones is None:
        raise InputError("the archive", "its stored ink is missing; `inkgraph check` repairs that")
    return extract.rebuild(Ink(unpack_ink(tones), page.placement), page.units, texts)
