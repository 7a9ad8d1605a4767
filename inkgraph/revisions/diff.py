"""What was added to a page and what was removed, between two of its revisions."""

import cv2
import numpy as np
from PIL import Image

from inkgraph.graphs import LINE_WIDTH, Ink
from inkgraph.revisions.alignment import Alignment, Matrix, scale_of, warp
from inkgraph.revisions.fingerprint import inked
from inkgraph.sheet import Box, Pixels, Placement
from inkgraph.types.similarity import Change, Diff

SLACK = 0.7 * LINE_WIDTH  # how far ink may lie from its counterpart, if the pages align perfectly
SMALLEST_CHANGE = 2.5 * LINE_WIDTH**2  # pixels of ink; less is dust
CELL = 4
GATHER = 9  # cells: changes this near to each other share a box

COLOURS = {
    "paper": (255, 255, 255),
    "same": (150, 155, 165),
    "added": (0, 110, 235),
    "removed": (225, 35, 35),
}
MARGIN = 8  # between a change and its frame
PICTURE_PIXELS = 150e6


def diff(before: Ink, after: Ink, score: float, alignment: Alignment) -> Diff:
    """Compare two aligned pages. Each one's own ink is judged at its own resolution."""
    forward, backward = alignment.matrix, np.linalg.inv(alignment.matrix)
    old, new = inked(before.tones), inked(after.tones)
    slack = SLACK * max(1, scale_of(forward)) + 2 * alignment.error
    added = _uncovered(new, warp(old, forward, new.shape), slack)
    removed = _uncovered(old, warp(new, backward, old.shape), slack * scale_of(backward))
    found = [("added", _moved(box, backward), box) for box in _boxes(added)]
    found += [("removed", box, _moved(box, forward)) for box in _boxes(removed)]
    found.sort(key=lambda change: change[2][1::-1])
    changes = [Change(kind, before.placement.box(a), after.placement.box(b)) for kind, a, b in found]
    picture = _picture(new, added, removed, forward, [(kind, box) for kind, _, box in found])
    return Diff(tuple(changes), score, *pose(forward, before.placement, after.placement), picture)


def pose(matrix: Matrix, first: Placement, second: Placement) -> tuple[float, float]:
    """The angle, and the scale in source units, of a map between two pages' working pixels."""
    angle = np.degrees(np.arctan2(matrix[0, 1] - matrix[1, 0], matrix[0, 0] + matrix[1, 1]))
    units = abs(second.sx * second.sy / (first.sx * first.sy)) ** 0.5
    return round(float(angle), 2) % 360, scale_of(matrix) * units


def _uncovered(ink: Pixels, other: Pixels, slack: float) -> Pixels:
    """The ink that has none of the other's within `slack`, without the dust."""
    side = 2 * round(slack) + 1
    bare = cv2.subtract(ink, cv2.dilate(other, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side))))
    _, labels, stats, _ = cv2.connectedComponentsWithStats(bare)
    kept = np.where(stats[:, cv2.CC_STAT_AREA] >= SMALLEST_CHANGE, 255, 0).astype(np.uint8)
    kept[0] = 0
    return kept[np.asarray(labels, np.int32)]


def _boxes(changed: Pixels) -> list[Box]:
    y, x = np.nonzero(changed)
    cells = np.zeros([side // CELL + 1 for side in changed.shape], np.uint8)
    cells[y // CELL, x // CELL] = 1
    count, labels = cv2.connectedComponents(cv2.dilate(cells, np.ones((GATHER, GATHER), np.uint8)))
    low, high = np.full((count, 2), max(changed.shape)), np.zeros((count, 2), int)
    owner = labels[y // CELL, x // CELL].astype(int)
    np.minimum.at(low, owner, np.column_stack([x, y]))
    np.maximum.at(high, owner, np.column_stack([x, y]) + 1)
    return list(map(tuple, np.hstack([low, high])[1:].tolist()))


def _moved(box: Box, matrix: Matrix) -> Box:
    x, y, _ = matrix @ np.array([(x, y, 1) for x in box[0::2] for y in box[1::2]]).T
    return x.min(), y.min(), x.max(), y.max()


def _picture(
    new: Pixels, added: Pixels, removed: Pixels, forward: Matrix, boxes: list[tuple[str, Box]]
) -> Image.Image:
    """The paper is extended where ink was removed from beyond the later page's edge."""
    extent = np.array([(0, 0, *new.shape[::-1]), *(box for _, box in boxes)])
    low, high = np.floor(extent[:, :2].min(axis=0)), extent[:, 2:].max(axis=0)
    zoom = min(1, (PICTURE_PIXELS / np.prod(high - low)) ** 0.5)
    onto = np.diag([zoom, zoom, 1]) @ [[1, 0, -low[0]], [0, 1, -low[1]], [0, 0, 1]]
    canvas = np.zeros(np.ceil((high - low)[::-1] * zoom).astype(int), np.uint8)
    layers = {"same": (new, onto), "added": (added, onto), "removed": (removed, onto @ forward)}
    for colour, (kind, (ink, matrix)) in enumerate(layers.items(), 1):
        canvas[warp(ink, matrix, canvas.shape) > 0] = colour
        for box in (box for changed, box in boxes if changed == kind):
            x0, y0, x1, y1 = map(round, _moved(box, onto))
            cv2.rectangle(canvas, (x0 - MARGIN, y0 - MARGIN), (x1 + MARGIN, y1 + MARGIN), colour, 2)
    picture = Image.fromarray(canvas)
    picture.putpalette([channel for colour in COLOURS.values() for channel in colour])
    return picture
