"""What the workers are asked to do."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from inkgraph.errors import InputError
from inkgraph.graphs import Extraction, Ink
from inkgraph.ingest import extract, readers
from inkgraph.packing import pack_ink, unpack_ink
from inkgraph.sheet import Sheet, Text
from inkgraph.types.documents import WRITTEN, Document, Page
from inkgraph.words.ink import handwriting


@dataclass(frozen=True)
class Kept:
    """All that the store keeps of a page's files. The first two are None where it is damaged."""

    page: Page | None
    tones: bytes | None
    texts: tuple[Text, ...]
    regions: bytes | None
    outlines: str | None


def extract_page(document: Document, number: int) -> Extraction:
    sheet = readers.read_page(Path(document.path), number)
    if document.kind in WRITTEN:
        ink = handwriting(sheet)
        return _written(document, ink, sheet.units, sheet.texts, _outlines(document, number, ink))
    if document.kind == "layout":
        from inkgraph.layout.given import read_regions

        regions = read_regions(document.regions, Path(document.path), number, sheet)
        return replace(_untraced(extract.ink_of(sheet), sheet.units, sheet.texts), regions=regions)
    return extract.extract(sheet)


def rebuild_page(document: Document, kept: Kept) -> Extraction:
    """The same again, without a look at any file."""
    if kept.page is None or kept.tones is None:
        raise InputError("the archive", "its stored ink is missing; `inkgraph check` repairs that")
    ink, units = Ink(unpack_ink(kept.tones), kept.page.placement), kept.page.units
    if document.kind in WRITTEN:
        return _written(document, ink, units, kept.texts, kept.outlines)
    if document.kind == "layout":
        return replace(_untraced(ink, units, kept.texts), regions=kept.regions)
    return extract.rebuild(ink, units, kept.texts)


def _outlines(document: Document, number: int, ink: Ink) -> str | None:
    from inkgraph.ingest.outlines import read_outlines
    from inkgraph.words.extraction import pack_outlines

    if not document.regions:
        return None
    sheet = Sheet(ink.tones, ink.placement)
    return pack_outlines(read_outlines(Path(document.regions), Path(document.path), number, sheet))


def _written(
    document: Document, ink: Ink, units: str, texts: tuple[Text, ...], outlines: str | None
) -> Extraction:
    """A handwritten page has its ink and its words."""
    from inkgraph.words.extraction import page_words, single_word, unpack_outlines

    if document.kind == "word":
        words = single_word(ink, document.path)
    else:
        words = page_words(ink, unpack_outlines(outlines))
    return replace(_untraced(ink, units, texts), words=words, outlines=outlines)


def _untraced(ink: Ink, units: str, texts: tuple[Text, ...]) -> Extraction:
    """A page that has its ink, and is blank as a drawing."""
    blank = extract.rebuild(Ink(np.zeros((1, 1), np.uint8), ink.placement), units, texts)
    height, width = ink.tones.shape
    return replace(blank, size=(width, height), ink=pack_ink(ink.tones))
