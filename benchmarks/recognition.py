"""Measures `recognize` on generated symbols. docs/evaluate.md has the method and the figures.

python benchmarks/recognition.py [SEED]
"""

import sys
import time
from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

from inkgraph import recognize
from inkgraph.sheet import Pixels
from inkgraph.synthetic import SYMBOLS, Drawing, Pose, example, generate_symbols
from inkgraph.synthetic.shapes import Symbol, turn

MODELS, STRANGERS = 100, 50
SCALES = 0.6, 2.5


def posed(symbol: Symbol, random: Generator, scales: tuple[float, float] = SCALES, pen: float = 3) -> Pixels:
    """At any angle, mirrored or not, with a margin of 15 pixels."""
    scale = float(np.exp(random.uniform(*np.log(scales))))
    pose = Pose(angle=random.uniform(0, 360), scale=scale, mirrored=random.random() < 0.5)
    return np.pad(example(pose.apply(symbol), line_width=pen), 4, constant_values=255)


def small(symbol: Symbol, random: Generator) -> Pixels:
    return posed(symbol, random, (0.3, 0.45), pen=1.5)


def scanned(symbol: Symbol, random: Generator) -> Pixels:
    """Blurred, noisy and cut to black and white, which leaves ragged lines and specks."""
    grey = cv2.GaussianBlur(posed(symbol, random), (0, 0), 1)
    return (grey + random.normal(0, 35, grey.shape) > random.uniform(130, 170)) * np.uint8(255)


def broken(symbol: Symbol, random: Generator) -> Pixels:
    """Round gaps of 7 pixels, centred on one in 150 of the ink's pixels."""
    pixels = posed(symbol, random)
    ink = np.argwhere(pixels < 128)
    for y, x in random.permutation(ink)[: len(ink) // 150].tolist():
        cv2.circle(pixels, (x, y), 3, 255, cv2.FILLED)
    return pixels


def crossed(symbol: Symbol, random: Generator) -> Pixels:
    """A line runs through the picture."""
    drawing = Drawing(0, 0)
    drawing.pixels = posed(symbol, random)
    inside = complex(*random.uniform(0.3, 0.7, 2) * drawing.pixels.shape[::-1])
    reach = 1000 * turn(random.uniform(0, 180))
    drawing.rule(inside - reach, inside + reach)
    return drawing.pixels


def wobbly(symbol: Symbol, random: Generator) -> Pixels:
    """As if by hand: 5 x 5 points of the picture move by 1.5% of its size, and the rest follows smoothly."""
    pixels = posed(symbol, random)
    moves = random.normal(0, 0.015 * max(pixels.shape), (5, 5, 2))
    field = cv2.resize(moves, pixels.shape[::-1], interpolation=cv2.INTER_CUBIC)
    sources = (np.dstack(np.indices(pixels.shape)[::-1]) + field).astype(np.float32)
    return cv2.remap(pixels, sources, None, cv2.INTER_LINEAR, borderValue=255)


DAMAGE: list[Callable[[Symbol, Generator], Pixels]] = [posed, small, scanned, broken, crossed, wobbly]


def measure(seed: int) -> None:
    symbols = [*SYMBOLS.values(), *generate_symbols(MODELS + STRANGERS, seed)][: MODELS + STRANGERS]
    models = {symbol.name: example(symbol) for symbol in symbols[:MODELS]}
    recognize(example(symbols[0]), models)  # so that no time includes compiling
    print("pictures  right  right and accepted  wrong and accepted  strangers accepted  CPU ms a picture")
    for number, damage in enumerate(DAMAGE):
        random = np.random.default_rng([seed, number])
        pictures = [damage(symbol, random) for symbol in symbols]
        start = time.process_time()
        answers = recognize(pictures, models)
        seconds = (time.process_time() - start) / len(pictures)
        right = np.array([each.symbol == name for each, name in zip(answers, models, strict=False)])
        accepted, strangers = np.split([each.accepted for each in answers], [MODELS])
        shares = right, right & accepted, ~right & accepted, strangers
        print(
            f"{damage.__name__:8}", *(f"{share.mean():12.2f}" for share in shares), f"{seconds * 1e3:12.0f}"
        )


if __name__ == "__main__":
    measure(int(sys.argv[1]) if sys.argv[1:] else 1)
