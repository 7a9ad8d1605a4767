"""The near convex regions of a drawing, and their adjacency graph (thesis, 6.2.1).

Regions are the areas that the lines enclose, in a figure's pixels. Lines run on across gaps, and the
example's convex hull closes whatever is still open.
"""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from inkgraph.graphs import Floats, Indices
from inkgraph.jit import jit
from inkgraph.matching.methods.drawings import BORDER, Figure, Reals

SMALLEST = 14, 0.0006  # pixels, plus a share of the squared size
SLIVER = 2.0, 0.01  # an open region is wider than this: pixels, plus a share of the size
LEAKING = 0.12  # an area with more than this share outside the hull is open, as is one at the border
WALL = 7  # regions this many pixels apart, or fewer, are adjacent
DIRECTIONS = np.exp(2j * np.pi * np.arange(12) / 12).view(float).reshape(-1, 2)


class Areas(NamedTuple):
    """One row for each region."""

    picture: Indices  # each pixel's region, or -1
    labels: Reals  # (r, 5) roots of the first two Hu moments, solidity, Euler number, saliency
    extremes: Reals  # (r, 12, 2) its outermost point in each of the `DIRECTIONS`
    boundary: Reals  # the inked length around it and its holes
    edges: Reals  # (r, r) the boundary that two share, over the longer of theirs
    bearings: Reals  # (r, r) the direction in which that lies from the first


def areas_of(segments: Floats | Reals, figure: Figure) -> Areas:
    """The regions of segments that are given in the figure's pixels."""
    paper = np.ones((figure.hull.max(axis=0)[::-1] + BORDER).astype(int), np.uint8)
    pen = np.round((segments - 0.5) * 16).astype(np.int32).reshape(-1, 2, 2)
    cv2.polylines(paper, list(pen), False, (0,), 2, shift=4)
    _, faces, stats, centres = cv2.connectedComponentsWithStats(_closed(paper, figure), connectivity=4)
    kept = 1 + np.flatnonzero(stats[1:, cv2.CC_STAT_AREA] > SMALLEST[0] + SMALLEST[1] * figure.size**2)
    number = np.full(len(stats), -1, np.int32)
    number[kept] = np.arange(len(kept))
    picture = number[np.asarray(faces, np.int32)]
    labels, extremes = np.empty((len(kept), 5)), np.empty((len(kept), len(DIRECTIONS), 2))
    for row, (x, y, width, height, _) in enumerate(stats[kept].tolist()):
        labels[row, :4], outline = _shape(picture[y : y + height, x : x + width] == row)
        extremes[row] = outline[np.argmax(outline @ DIRECTIONS.T, axis=0)] + (x + 0.5, y + 0.5)
    around, inked, shared, places = _boundaries(picture, paper, len(kept))
    labels[:, 4] = inked / around
    middles = places / np.maximum(shared, 1) - centres[kept].view(complex)
    edges = shared / np.maximum(around[:, None], around)
    return Areas(picture, labels, extremes, inked, edges, np.angle(middles))


def _closed(paper: NDArray[np.uint8], figure: Figure) -> NDArray[np.uint8]:
    """The paper of the closed areas, and of the open ones what lies within the hull."""
    within = cv2.fillConvexPoly(np.zeros_like(paper), figure.hull.astype(np.int32), (1,))
    count, numbered = cv2.connectedComponents(paper, connectivity=4)
    faces = np.asarray(numbered, np.int32)
    is_open = np.bincount(faces[within == 0], minlength=count) > LEAKING * np.bincount(faces.ravel())
    is_open[faces[[0, -1]]] = is_open[faces[:, [0, -1]]] = True
    is_outdoors, width = is_open[faces], int(SLIVER[0] + SLIVER[1] * figure.size) | 1
    indoors = cv2.morphologyEx(
        paper * is_outdoors * within, cv2.MORPH_OPEN, np.ones((width, width), np.uint8)
    )
    return np.asarray(np.where(is_outdoors, indoors, paper), np.uint8)


def _shape(mask: NDArray[np.bool_]) -> tuple[list[float], Indices]:
    pixels = mask.view(np.uint8)
    moments = cv2.moments(pixels, True)
    first, second = cv2.HuMoments(moments).ravel()[:2].tolist()
    contours, _ = cv2.findContours(pixels, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    outline = cv2.convexHull(np.concatenate(contours))
    solidity = moments["m00"] / (cv2.contourArea(outline) + cv2.arcLength(outline, True) / 2 + 1)
    # Squeezed into 0 to 1, as thin regions have moments of any size.
    labels = [1 / (1 + first**0.5), second**0.5 / first, solidity, 1 / len(contours)]
    return labels, np.asarray(outline[:, 0], np.int32)


@jit
def _boundaries(
    picture: Indices, paper: NDArray[np.uint8], count: int
) -> tuple[Reals, Reals, Reals, NDArray[np.complex128]]:
    """Each region's boundary and the inked part of it, and what each two share and the sum of its places."""
    around, inked = np.zeros(count), np.zeros(count)
    shared, places = np.zeros((count, count)), np.zeros((count, count), np.complex128)
    height, width = picture.shape
    for y in range(1, height - 1):
        for x in range(1, width - 1):
            region = picture[y, x]
            for dx, dy in ((1, 0), (-1, 0), (0, 1), (0, -1)):
                if region < 0 or picture[y + dy, x + dx] == region:
                    continue
                around[region] += 1
                inked[region] += paper[y + dy, x + dx] == 0
                for step in range(2, WALL + 1):
                    other = picture[
                        min(max(y + step * dy, 0), height - 1), min(max(x + step * dx, 0), width - 1)
                    ]
                    if other >= 0:
                        shared[region, other] += other != region
                        places[region, other] += complex(x, y)
                        break
    return around, inked, shared, places
