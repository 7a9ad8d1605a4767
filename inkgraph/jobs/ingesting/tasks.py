"""What the workers are asked to do."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from inkgraph.errors import InputError
from inkgraph.graphs import Extraction, Ink
from inkgraph.ingest import extract, readers
from inkgraph.packing import pack_ink, unpack_ink
from inkgraph.sheet import Sheet, Text
from inkgraph.types.documents import WRITTEN, Document, Page
from inkgraph.words.ink import handwriting


def extract_page(document: Document, number: int) -> Extraction:
    sheet = readers.read_page(Path(document.path), number)
    if document.kind in WRITTEN:
        return _written(document, number, handwriting(sheet), sheet.units, sheet.texts)
    if document.kind == "layout":
        from inkgraph.layout.given import read_regions

        regions = read_regions(document.regions, Path(document.path), number, sheet)
        return replace(_untraced(extract.ink_of(sheet), sheet.units, sheet.texts), regions=regions)
    return extract.extract(sheet)


def rebuild_page(
    document: Document, page: Page | None, tones: bytes | None, texts: tuple[Text, ...], regions: bytes | None
) -> Extraction:
    if page is None or tones is None:
        raise InputError("the archive", "its stored ink is missing; `inkgraph check` repairs that")
    ink = Ink(unpack_ink(tones), page.placement)
    if document.kind in WRITTEN:
        return _written(document, page.number, ink, page.units, texts)
    if document.kind == "layout":
        return replace(_untraced(ink, page.units, texts), regions=regions)
    return extract.rebuild(ink, page.units, texts)


def _written(document: Document, number: int, ink: Ink, units: str, texts: tuple[Text, ...]) -> Extraction:
    """A handwritten page has its ink and its words."""
    from inkgraph.ingest.outlines import read_outlines
    from inkgraph.words.extraction import page_words, single_word

    if document.kind == "word":
        words = single_word(ink, document.path)
    elif document.regions:
        sheet = Sheet(ink.tones, ink.placement)
        words = page_words(ink, read_outlines(Path(document.regions), Path(document.path), number, sheet))
    else:
        words = page_words(ink, [])
    return replace(_untraced(ink, units, texts), words=words)


def _untraced(ink: Ink, units: str, texts: tuple[Text, ...]) -> Extraction:
    """A page that has its ink, and is blank as a drawing."""
    blank = extract.rebuild(Ink(np.zeros((1, 1), np.uint8), ink.placement), units, texts)
    height, width = ink.tones.shape
    return replace(blank, size=(width, height), ink=pack_ink(ink.tones))
