"""Symbols by the hundred: each is a body, one or two marks inside it, and two fittings on its outline."""

from itertools import combinations, product

import numpy as np

from inkgraph.synthetic.shapes import Polyline, Symbol, arc, circle, line, polygon, rectangle, turn

_BODIES = (
    rectangle(-42, -42, 42, 42),
    rectangle(-54, -28, 54, 28),
    rectangle(-50, -36, 50, 36, 15),
    rectangle(-56, -29, 56, 29, 29),
    circle(0, 46),
    polygon(*(50 * turn(60 * i) for i in range(6))),
    polygon(-62, -48j, 62, 48j),
    polygon(-36 - 32j, 36 - 32j, 58 + 32j, -58 + 32j),
    polygon(-46 - 38j, *arc(12, 38, 90, -90), -46 + 38j),
    polygon(-50 - 32j, 30 - 32j, 60, 30 + 32j, -50 + 32j),
    polygon(-38 - 32j, 60 - 32j, 38 + 32j, -60 + 32j),
    polygon(-48 - 36j, 24 - 36j, 48 - 14j, 48 + 36j, -48 + 36j),
)

# Marks fit the unit circle.
_TRIANGLE = polygon(*(turn(120 * i + 90) for i in range(3)))
_SQUARE = rectangle(-0.7, -0.7, 0.7, 0.7)
_MARKS = (
    Symbol("ring", [circle(0, 0.9)]),
    Symbol("dot", [], [circle(0, 0.6)]),
    Symbol("triangle", [_TRIANGLE]),
    Symbol("wedge", [], [_TRIANGLE * turn(30)]),
    Symbol("square", [_SQUARE]),
    Symbol("bar", [], [rectangle(-0.3, -0.9, 0.3, 0.9)]),
    Symbol("cross", [line(-0.7 - 0.7j, 0.7 + 0.7j), line(-0.7 + 0.7j, 0.7 - 0.7j)]),
    Symbol("rails", [line(-0.8j, 0.8j) + x for x in (-0.45, 0.45)]),
    Symbol("zigzag", [line(-0.7 - 0.7j, 0.7 - 0.7j, -0.7 + 0.7j, 0.7 + 0.7j)]),
    Symbol("wave", [line(*arc(-0.5j, 0.5, 0, 270), *arc(0.5j, 0.5, 90, -180))]),
    Symbol("chevron", [line(-0.5 - 0.8j, 0.7, -0.5 + 0.8j)]),
    Symbol("cup", [line(-0.7 - 0.7j, *arc(0.2j, 0.7, 180, 360), 0.7 - 0.7j)]),
)

# Fittings start at the origin and point right.
_FITTINGS = (
    Symbol("flange", [line(0, 24), line(24 - 18j, 24 + 18j)]),
    Symbol("knob", [line(0, 12), circle(23, 11)]),
    Symbol("pin", [line(0, 20)], [circle(26, 7)]),
    Symbol("arrow", [line(0, 16)], [polygon(34, 16 - 10j, 16 + 10j)]),
    Symbol("funnel", [line(0, 8), polygon(8, 32 - 16j, 32 + 16j)]),
    Symbol("box", [line(0, 12), rectangle(12, -17, 31, 17)]),
    Symbol("fork", [line(0, 14), line(32 - 13j, 14 - 13j, 14 + 13j, 32 + 13j)]),
    Symbol("dome", [line(0, 14), polygon(*arc(14, 19, 90, -90))]),
    Symbol("flag", [line(0, 34, 24 - 22j, 14)]),
    Symbol("dish", [line(0, 16), arc(33, 17, 90, 270)]),
)


def generate_symbols(count: int, seed: int = 0) -> list[Symbol]:
    """Symbols of which no two have the same parts. A larger count extends the list of a smaller one."""
    insides = [*combinations(_MARKS, 1), *combinations(_MARKS, 2)]
    recipes = list(product(_BODIES, insides, combinations(_FITTINGS, 2)))
    if count > len(recipes):
        raise ValueError(f"there are only {len(recipes)} distinct symbols, not {count}")
    random = np.random.default_rng(seed)
    chosen = random.permutation(len(recipes))[:count]
    return [_assemble(f"symbol{i:03}", random, *recipes[recipe]) for i, recipe in enumerate(chosen)]


def _assemble(
    name: str,
    random: np.random.Generator,
    body: Polyline,
    marks: tuple[Symbol, ...],
    fittings: tuple[Symbol, ...],
) -> Symbol:
    body = body * random.uniform(0.9, 1.1)
    outline = np.linspace(body[:-1], body[1:], 100).ravel()
    parts: list[tuple[Symbol, complex, complex]] = []  # each with its factor and offset
    for mark, centre in zip(marks, [0] if len(marks) == 1 else random.permutation([-20, 20]), strict=True):
        room = 0.62 * np.abs(outline - centre).min()
        parts.append((mark, min(room, 15) if centre else room, centre))
    for fitting, side in zip(fittings, random.permutation([1, 1j, -1, -1j]), strict=False):
        parts.append((fitting, side, outline[np.abs(np.angle(outline / side)).argmin()]))
    return Symbol(
        name,
        [body, *(points * factor + offset for part, factor, offset in parts for points in part.lines)],
        [points * factor + offset for part, factor, offset in parts for points in part.fills],
    )
