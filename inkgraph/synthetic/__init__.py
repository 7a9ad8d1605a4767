"""Seeded drawings with known answers, for the demo, tests and benchmarks.

drawing = Drawing(800, 600)
truth = drawing.plant(SYMBOLS["pump"], Pose(400, 300, angle=30, scale=1.5))
query = example(SYMBOLS["pump"])
"""

from inkgraph.synthetic.cluttered import cluttered_sheet, zipf
from inkgraph.synthetic.drawing import Drawing, Planted, Pose, example
from inkgraph.synthetic.generator import generate_symbols
from inkgraph.synthetic.labelled import write_labelled_set
from inkgraph.synthetic.plans import floor_plan
from inkgraph.synthetic.shapes import Symbol
from inkgraph.synthetic.symbols import FURNITURE, SYMBOLS

__all__ = [
    "FURNITURE",
    "SYMBOLS",
    "Drawing",
    "Planted",
    "Pose",
    "Symbol",
    "cluttered_sheet",
    "example",
    "floor_plan",
    "generate_symbols",
    "write_labelled_set",
    "zipf",
]
