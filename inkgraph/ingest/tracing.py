"""The steps that a page and an example share: from ink to strokes, lines and paths."""

from inkgraph.graphs import Ink, Tracing
from inkgraph.grid import grid_of
from inkgraph.ingest.lines import straight_lines
from inkgraph.ingest.paths import PAGE_PARTNERS, paths_of
from inkgraph.ingest.thinning import FILL_DIAMETER
from inkgraph.ingest.vectorise import components, vectorise


def trace(ink: Ink, fill_diameter: int = FILL_DIAMETER, partners: int = PAGE_PARTNERS) -> Tracing:
    """Vectorise ink and group its strokes."""
    graph = vectorise(ink.tones, fill_diameter)
    lines, line_of = straight_lines(graph.segments, graph.tone, grid_of(graph.segments))
    component = components(len(graph.points), graph.strokes)[graph.strokes[:, 0]]
    return Tracing(ink, graph, lines[line_of], component, paths_of(graph, lines, component, partners))
