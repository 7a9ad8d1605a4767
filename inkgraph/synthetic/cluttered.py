"""Sheets of symbols in every pose, with lines and text running through them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from inkgraph.synthetic.drawing import Drawing, Planted, Pose
from inkgraph.synthetic.shapes import Symbol, bounds, turn

WIDTH, HEIGHT = 2400, 1700
SMALLEST, LARGEST = 0.5, 3.0

CROSSED, LETTERED = 0.3, 0.2
"""The shares of symbols through which a line or a tag is drawn on purpose. Others are hit by chance."""


def zipf(count: int) -> list[float]:
    """Weights under which the n-th symbol is n times rarer than the first, as in a real archive."""
    return [1 / rank for rank in range(1, count + 1)]


def cluttered_sheet(
    seed: int, symbols: Iterable[Symbol], count: int = 25, weights: Sequence[float] | None = None
) -> Drawing:
    """A 4 MP sheet with `count` symbols, or as many as fit. They are equally likely unless weighted."""
    random, choices = np.random.default_rng(seed), list(symbols)
    chances = None if weights is None else np.divide(weights, sum(weights))
    drawing = Drawing(WIDTH, HEIGHT)
    # The large ones go first, while there is room.
    scales = np.sort(np.exp(random.uniform(np.log(SMALLEST), np.log(LARGEST), count)))[::-1]
    for choice, scale in zip(random.choice(len(choices), count, p=chances), scales, strict=True):
        _plant_anywhere(drawing, choices[choice], float(scale), random)
    for planted in drawing.truth:
        _deface(drawing, planted, random)
    for _ in range(8):
        start, end = _anywhere(random), _anywhere(random)
        drawing.rule(start, complex(end.real, start.imag), end)
    for _ in range(20):
        _tag(drawing, _anywhere(random), random)
    return drawing


def _plant_anywhere(drawing: Drawing, symbol: Symbol, scale: float, random: np.random.Generator) -> None:
    pose = Pose(angle=random.uniform(0, 360), scale=scale, mirrored=random.random() < 0.5)
    points = pose.apply(symbol).points
    for _ in range(100):
        centre = _anywhere(random)
        if drawing.is_clear(bounds(points + centre), margin=12):
            drawing.plant(symbol, replace(pose, x=centre.real, y=centre.imag), random.uniform(2.5, 3.5))
            return


def _deface(drawing: Drawing, planted: Planted, random: np.random.Generator) -> None:
    x0, y0, x1, y1 = planted.box
    inside = complex(planted.pose.x, planted.pose.y) + complex(*random.uniform(-0.3, 0.3, 2)) * (x1 - x0)
    if random.random() < CROSSED:
        reach = turn(random.uniform(0, 180)) * max(x1 - x0, y1 - y0)
        drawing.rule(inside - reach * random.uniform(1, 3), inside + reach * random.uniform(1, 3))
    if random.random() < LETTERED:
        _tag(drawing, inside, random)


def _tag(drawing: Drawing, at: complex, random: np.random.Generator) -> None:
    letters = "".join(random.choice(list("ABCDEFHKLMPRSTVX"), 2))
    drawing.write(f"{letters}-{random.integers(10, 1000)}", at.real, at.imag, random.uniform(18, 30))


def _anywhere(random: np.random.Generator) -> complex:
    return complex(random.uniform(0, WIDTH), random.uniform(0, HEIGHT))
