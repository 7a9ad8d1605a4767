"""Everything that is computed from one page."""

from inkgraph.errors import InkgraphError
from inkgraph.graphs import LINE_WIDTH, Extraction, Ink
from inkgraph.grid import grid_of
from inkgraph.ingest.dual import dual_graph
from inkgraph.ingest.hierarchy import hierarchy
from inkgraph.ingest.ink import binarise, darkness
from inkgraph.ingest.tracing import trace
from inkgraph.keys import postings_of
from inkgraph.packing import pack_ink, pack_page, packed_page
from inkgraph.sheet import Sheet, Text

SETTINGS = {"version": 1, "line_width": LINE_WIDTH}
"""Recorded with each archive. The version changes whenever graphs or keys made from the same ink would."""

MAX_STROKES = 2_000_000


def extract(sheet: Sheet) -> Extraction:
    """A page's ink, graphs and postings."""
    return rebuild(ink_of(sheet), sheet.units, sheet.texts)


def ink_of(sheet: Sheet) -> Ink:
    """A page at working resolution."""
    dark = darkness(sheet)
    return binarise(dark, dark.zoom)


def rebuild(ink: Ink, units: str, texts: tuple[Text, ...]) -> Extraction:
    """The same, from ink that is already at working resolution."""
    tracing = trace(ink)
    graph = tracing.graph
    if len(graph.strokes) > MAX_STROKES:
        raise InkgraphError(f"the page has {len(graph.strokes):,} strokes, and the limit is {MAX_STROKES:,}")
    return Extraction(
        size=(ink.tones.shape[1], ink.tones.shape[0]),
        placement=ink.placement,
        units=units,
        texts=texts,
        ink=pack_ink(ink.tones),
        packed=pack_page(packed_page(tracing)),
        graph=graph,
        dual=dual_graph(graph),
        hierarchy=hierarchy(graph),
        postings=postings_of(tracing.paths, graph.segments, grid_of(graph.segments)),
    )
