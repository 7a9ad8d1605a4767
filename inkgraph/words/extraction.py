"""The words of a handwritten page, as they are stored."""

import json
from collections.abc import Sequence

import numpy as np

from inkgraph.graphs import Ink, Word, WordGraph
from inkgraph.ingest.outlines import Outline
from inkgraph.sheet import Placement
from inkgraph.words.description import describe
from inkgraph.words.frame import frame
from inkgraph.words.graphs import GRAPHS, Shape
from inkgraph.words.ink import Cutting, cut, whole
from inkgraph.words.segmentation import segment


def page_words(ink: Ink, outlines: Sequence[Outline]) -> tuple[Word, ...]:
    """The words in these outlines, which are in working pixels. If none is a word's, those that are found."""
    given = _of_words(outlines)
    cuttings = [cut(ink.tones, each.polygon, each.id) for each in given] if given else segment(ink.tones)
    return tuple(_word(cutting, ink.placement) for cutting in cuttings if cutting)


def single_word(ink: Ink, source: str) -> tuple[Word, ...]:
    """The word that a picture shows, unless it is blank."""
    cutting = whole(ink.tones, source)
    return (_word(cutting, ink.placement),) if cutting else ()


def pack_outlines(outlines: Sequence[Outline]) -> str | None:
    """The id and the polygon of each that is a word's, as JSON. None if there are none."""
    given = _of_words(outlines)
    return json.dumps([[each.id, each.polygon.tolist()] for each in given]) if given else None


def unpack_outlines(packed: str | None) -> list[Outline]:
    return [Outline(np.array(polygon), "word", True, id) for id, polygon in json.loads(packed or "[]")]


def _of_words(outlines: Sequence[Outline]) -> list[Outline]:
    return [outline for outline in outlines if outline.level == "word" and outline.is_text]


def _word(cutting: Cutting, placement: Placement) -> Word:
    framed = frame(cutting.tones)
    shape = Shape(framed.ink)

    def on_page(graph: WordGraph) -> WordGraph:
        points = framed.unframed(graph.points) + np.array([cutting.x, cutting.y])
        return WordGraph(points.astype(np.float32), graph.edges)

    # Other readings of the same ink are only searched, so they need no graphs to be read.
    graphs = {} if cutting.doubt else {kind: on_page(getattr(shape, kind)) for kind in GRAPHS}
    return Word(cutting.name, placement.box(cutting.box), cutting.doubt, *describe(framed, shape), graphs)
