"""Place a template's samples on a page, and assign each to the piece that is nearest in place and direction.

Samples are the columns of a table, and are handled sixteen at a time. The few pieces around a pose are
the rows of another.
"""

from typing import NamedTuple

import numpy as np

from inkgraph.graphs import Floats
from inkgraph.jit import inlined, lean
from inkgraph.lanes import WIDTH, Lanes, bits_of, load, spread, sqrt, store, trailing_zeros, where
from inkgraph.matching.affine import move, move_back, scale_of, turn, turn_back
from inkgraph.sheet import Box
from inkgraph.tiles import FIELDS, LENGTH, SURE, UX, UY, Tiles, X, Y

# The rows of a table of placed samples, after those of a piece: the squared distance to the best piece,
# and that piece's row.
GAP, BEST, PLACED = range(FIELDS, FIELDS + 3)

MOST_PIECES = 8192
LEVER = 1.55  # a turn of about 40 degrees counts as much as the whole reach


class Spots(NamedTuple):
    """Sixteen samples."""

    x: Lanes
    y: Lanes
    ux: Lanes
    uy: Lanes
    length: Lanes
    sure: Lanes


class Nearest(NamedTuple):
    """The best piece for each of sixteen samples."""

    gap: Lanes  # squared
    row: Lanes
    ux: Lanes
    uy: Lanes
    half: Lanes  # of its length
    along: Lanes  # how far its middle is from the sample, in its direction
    across: Lanes  # and at a right angle to that, towards (-uy, ux)


@inlined
def spots_at(table: Floats, at: int) -> Spots:
    x, y, ux, uy = load(table, X, at), load(table, Y, at), load(table, UX, at), load(table, UY, at)
    return Spots(x, y, ux, uy, load(table, LENGTH, at), load(table, SURE, at))


@inlined
def posed(spots: Spots, pose: Floats) -> Spots:
    (x, y), (ux, uy) = move(pose, spots.x, spots.y), turn(pose, spots.ux, spots.uy)
    norm = sqrt(ux * ux + uy * uy + 1e-12)
    return Spots(x, y, ux / norm, uy / norm, spots.length * norm, spots.sure)


@inlined
def nearest(spots: Spots, pieces: Floats, reach: float) -> Nearest:
    gap = spread(1e12)
    row = ux = uy = half = along = across = spread(0)
    lever = spots.sure * (LEVER * reach)
    sin, cos = spots.uy * lever, spots.ux * lever
    for k in range(len(pieces)):
        its_ux, its_uy, its_half = pieces[k, UX], pieces[k, UY], pieces[k, LENGTH] * np.float32(0.5)
        dx, dy = pieces[k, X] - spots.x, pieces[k, Y] - spots.y
        its_along, its_across = dx * its_ux + dy * its_uy, dy * its_ux - dx * its_uy
        past, turned = max(abs(its_along) - its_half, 0), (cos * its_uy - sin * its_ux) * pieces[k, SURE]
        its_gap = its_across * its_across + past * past + turned * turned
        wins = its_gap < gap
        gap, row, half = min(its_gap, gap), where(wins, k, row), where(wins, its_half, half)
        ux, uy = where(wins, its_ux, ux), where(wins, its_uy, uy)
        along, across = where(wins, its_along, along), where(wins, its_across, across)
    return Nearest(gap, row, ux, uy, half, along, across)


@lean
def place(samples: Floats, pose: Floats, placed: Floats) -> None:
    """Fill in the first rows of `placed` with the samples under a pose."""
    for at in range(0, placed.shape[1], WIDTH):
        for row, lanes in enumerate(posed(spots_at(samples, at), pose)):
            store(placed, row, at, lanes)


@lean
def assign(placed: Floats, count: int, pieces: Floats, reach: float) -> None:
    """Fill in the best piece of each of the first `count` samples."""
    for at in range(0, count, WIDTH):
        best = nearest(spots_at(placed, at), pieces, reach)
        store(placed, GAP, at, best.gap)
        store(placed, BEST, at, best.row)


@lean
def gather(tiles: Tiles, box: Box, pose: Floats, slack: float, pieces: Floats) -> int:
    """Copy to `pieces` those that come within `slack` pixels of a template's box, and say how many."""
    pad, boxes, every = slack / scale_of(pose), tiles.boxes, tiles.pieces
    u, v = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
    half_u, half_v = box[2] - u + pad, box[3] - v + pad
    x, y = move(pose, u, v)
    wide, high = abs(pose[0]) * half_u + abs(pose[1]) * half_v, abs(pose[3]) * half_u + abs(pose[4]) * half_v
    count = 0
    for first in range(0, boxes.shape[1], WIDTH):
        touches = (load(boxes, 0, first) < x + wide) & (load(boxes, 1, first) < y + high)
        touching = bits_of(
            touches & (load(boxes, 2, first) > max(x - wide, 0)) & (load(boxes, 3, first) > y - high)
        )
        while touching:
            at, touching = (first + trailing_zeros(touching)) * WIDTH, touching & touching - 1
            tile = spots_at(every, at)
            middle_u, middle_v = move_back(pose, tile.x, tile.y)
            du, dv = turn_back(pose, tile.ux * tile.length, tile.uy * tile.length)
            overlaps = (abs(middle_u - u) < half_u + abs(du) * 0.5) & (
                abs(middle_v - v) < half_v + abs(dv) * 0.5
            )
            near = bits_of(overlaps & (tile.length > 0))
            while near and count < len(pieces):
                column, near = at + trailing_zeros(near), near & near - 1
                for field in range(FIELDS):
                    pieces[count, field] = every[field, column]
                count += 1
    return count
