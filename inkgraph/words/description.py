"""What a search knows of a word: a vector to look it up by, and graphs whose nodes carry their context.

Both come from maps of the direction of the ink's edges. The vector pools them over the whole word, and a
node's context samples them around the node.
"""

import struct
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from inkgraph.graphs import Floats, WordGraph
from inkgraph.jit import jit
from inkgraph.words.frame import Frame
from inkgraph.words.graphs import Shape

DIRECTIONS = 8
SMOOTHING, POOLING = 0.8, 2.5  # before and after the directions are taken, in framed pixels
AROUND = np.array([(x, y) for x in (-9, -3, 3, 9) for y in (-6, 0, 6)], np.float32)
POWER = 0.5  # lets faint edges count
CONTEXT = len(AROUND) * DIRECTIONS
ENDS = 0.3  # extra weight towards the ends, where similar words differ

COLUMNS, ROWS = 12, 4  # of the vector's cells

# The columns of `Labelled.nodes`. Places are centred and scaled, and SCALE gives a context unit length.
X, Y, WEIGHT, DEGREE, SCALE = range(5)
Contexts = NDArray[np.uint8]

NODE = np.dtype([("label", "<f4", 5), ("context", "u1", CONTEXT // 2)])
HEADER = struct.Struct("<fI")  # the aspect, and how many of the nodes are the first graph's


@dataclass(frozen=True)
class Labelled:
    """A graph as the Hausdorff edit distance reads it. Of the edges it needs only the degrees."""

    nodes: Floats  # (n, 5)
    contexts: Contexts  # (n, CONTEXT) from 0 to 15


@dataclass(frozen=True)
class Description:
    aspect: float
    graphs: tuple[Labelled, Labelled]  # Keypoint and Grid

    @classmethod
    def unpack(cls, packed: bytes) -> Self:
        aspect, first = HEADER.unpack_from(packed)
        records = np.frombuffer(packed, NODE, offset=HEADER.size)
        nodes = records["label"].astype(np.float32)
        contexts = np.concatenate([records["context"] >> 4, records["context"] & 15], axis=1)
        parts = slice(first), slice(first, None)
        keypoint, grid = (Labelled(nodes[part], contexts[part]) for part in parts)
        return cls(aspect, (keypoint, grid))


def describe(word: Frame, shape: Shape) -> tuple[Floats, bytes]:
    """A word's vector of unit length, and its packed `Description`."""
    smooth = cv2.GaussianBlur(word.tones, (0, 0), SMOOTHING)
    maps = _directions(np.asarray(smooth, np.float32))
    pooled = np.asarray(cv2.GaussianBlur(maps, (0, 0), POOLING / 2), np.float32)
    bold = np.asarray(cv2.GaussianBlur(smooth, (0, 0), 1.3), np.float32)
    first, second = (_nodes(graph, word, pooled, bold) for graph in (shape.keypoint, shape.grid_neighbours))
    return _vector(maps, word), HEADER.pack(word.aspect, len(first)) + first.tobytes() + second.tobytes()


def _nodes(graph: WordGraph, word: Frame, maps: Floats, bold: Floats) -> NDArray[np.void]:
    contexts = (
        _sample(maps, (graph.points[:, None] + AROUND).reshape(-1, 2) / 2).reshape(-1, CONTEXT) ** POWER
    )
    levels = np.round(15 * contexts / (contexts.max(axis=1, keepdims=True) + 1e-9))
    x, y = ((graph.points - word.centre) / word.spread).T
    # Hairlines come and go with the pen's pressure, so a node weighs as much as the ink under it.
    weight = (_sample(bold[..., None], graph.points)[:, 0] + 0.01) * (1 + ENDS * x**2)
    degree = np.bincount(graph.edges.ravel(), minlength=len(x))
    nodes = np.empty(len(x), NODE)
    nodes["label"] = np.column_stack([x, y, weight, degree, 1 / np.linalg.norm(levels, axis=1).clip(1)])
    nodes["context"] = 16 * levels[:, : CONTEXT // 2] + levels[:, CONTEXT // 2 :]
    return nodes


def _vector(maps: Floats, word: Frame) -> Floats:
    def windows(axis: int, count: int, reach: float, softness: float) -> Floats:
        """Gaussian windows that divide `reach` deviations on each side of the centre."""
        places = (2 * np.arange(maps.shape[1 - axis]) + 1 - word.centre[axis]) / (reach * word.spread[axis])
        steps = count * (places + 1) - (2 * np.arange(count)[:, None] + 1)
        return np.exp(-0.5 * (steps / softness) ** 2).astype(np.float32)

    bands = np.tensordot(windows(1, ROWS, reach=2.2, softness=0.8), maps, 1)
    cells = np.sqrt(windows(0, COLUMNS, reach=2.0, softness=1.6) @ bands)
    # What is the same all along a word tells of the hand, not of the word.
    vector = (cells - 0.5 * cells.mean(axis=1, keepdims=True)).ravel() + np.float32(1e-9)
    return vector / np.linalg.norm(vector)


@jit
def _directions(tones: Floats) -> Floats:
    """The strength of the gradient in each direction, at half the resolution."""
    height, width = tones.shape
    maps = np.zeros((height // 2 + 1, width // 2 + 1, DIRECTIONS), np.float32)
    for y in range(1, height - 1):
        for x in range(1, width - 1):
            dx, dy = tones[y, x + 1] - tones[y, x - 1], tones[y + 1, x] - tones[y - 1, x]
            strength = np.sqrt(dx * dx + dy * dy)
            if strength > 0.02:
                turn = (np.arctan2(dy, dx) / (2 * np.pi) + 1) * DIRECTIONS
                below = int(turn)
                maps[y // 2, x // 2, below % DIRECTIONS] += strength * (below + 1 - turn)
                maps[y // 2, x // 2, (below + 1) % DIRECTIONS] += strength * (turn - below)
    return maps


@jit
def _sample(maps: Floats, points: Floats) -> Floats:
    """Interpolate every channel at each point. Beyond the edges there is nothing."""
    values = np.zeros((len(points), maps.shape[2]), np.float32)
    for i in range(len(points)):
        u, v = points[i, 0] - 0.5, points[i, 1] - 0.5
        if 0 <= u < maps.shape[1] - 1 and 0 <= v < maps.shape[0] - 1:
            for y in range(int(v), int(v) + 2):
                for x in range(int(u), int(u) + 2):
                    for k in range(maps.shape[2]):
                        values[i, k] += (1 - abs(u - x)) * (1 - abs(v - y)) * maps[y, x, k]
    return values
