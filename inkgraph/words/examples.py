"""Describe an example of a word, by the same steps as the words of a page."""

import numpy as np

from inkgraph.errors import InputError
from inkgraph.graphs import BLACK, Ink
from inkgraph.ingest.examples import SMALLEST
from inkgraph.sheet import WORKING, Sheet
from inkgraph.words.description import Description, describe
from inkgraph.words.frame import frame
from inkgraph.words.graphs import Shape
from inkgraph.words.ink import Cutting, handwriting, whole, without_neighbours
from inkgraph.words.ranking import Probe


def probes_of(sheet: Sheet, source: str) -> list[Probe]:
    """The example as it is, and without what may be the ends of its neighbours."""
    if sheet.units == WORKING:  # cut from a stored page
        ink = Ink((255 - sheet.pixels) // np.uint8(255 // BLACK), sheet.placement)
    else:
        ink = handwriting(sheet)
    word = whole(ink.tones, source)
    if word is None or max(word.tones.shape) * abs(ink.placement.sx / sheet.placement.sx) < SMALLEST:
        raise InputError(source, "the example is blank, or too small to show a word")
    alone = without_neighbours(ink.tones)
    readings = [word, None if alone is None else whole(alone, source)]
    return [_probe(reading, ink) for reading in readings if reading]


def _probe(cutting: Cutting, ink: Ink) -> Probe:
    framed = frame(cutting.tones)
    vector, packed = describe(framed, Shape(framed.ink))
    return Probe(vector, Description.unpack(packed), cutting.tones.shape[1] * abs(ink.placement.sx))
