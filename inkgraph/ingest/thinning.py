"""Reduce ink to a skeleton one pixel wide: hollow the fills, thin, drop whiskers and close small gaps.

The loops work on a flattened image with a blank margin, and visit ink pixels only.
"""

from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray

from inkgraph.graphs import Integers
from inkgraph.jit import jit
from inkgraph.sheet import Pixels

MARGIN = 10
FILL_DIAMETER = 9  # ink that holds a disc this wide is a fill, not a line
WHISKER = 3  # a branch of no more pixels than this is a bump on a line's edge
GAP_TO_END, GAP_TO_SIDE = 7.0, 4.5  # how far a free end reaches; it lies half a line inside its ink

RING = ((0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1))  # clockwise from north


def _deletable() -> NDArray[np.bool_]:
    """By neighbourhood code: the two passes of Guo and Hall (1989), then the corners of staircases."""
    n, ne, e, se, s, sw, w, nw = bits = (np.arange(256) >> np.arange(8)[:, None]) & 1
    pieces = (1 - n & (ne | e)) + (1 - e & (se | s)) + (1 - s & (sw | w)) + (1 - w & (nw | n))
    pairs = np.minimum((nw | n) + (ne | e) + (se | s) + (sw | w), (n | ne) + (e | se) + (s | sw) + (w | nw))
    border = (pieces == 1) & (pairs >= 2) & (pairs <= 3)
    first, second = (s | sw | 1 - nw) & w, (n | ne | 1 - se) & e
    stair = (pieces == 1) & (bits.sum(axis=0) >= 2) & ((n & e) | (e & s) | (s & w) | (w & n) == 1)
    return np.array([border & (first == 0), border & (second == 0), stair])


DELETABLE = _deletable()


def fills(tones: Pixels, diameter: int = FILL_DIAMETER) -> Pixels:
    """1 where ink lies in a filled area, more than a line's width from its outline."""
    ink = cv2.threshold(tones, 0, 1, cv2.THRESH_BINARY)[1]
    cv2.erode(ink, _disc(diameter), dst=ink, borderType=cv2.BORDER_CONSTANT, borderValue=0)
    return np.asarray(cv2.dilate(ink, _disc(diameter - 4), dst=ink), np.uint8)


@cache
def _disc(diameter: int) -> Pixels:
    y, x = np.indices((diameter, diameter)) - diameter // 2
    return (np.hypot(x, y) <= diameter / 2).astype(np.uint8)


def skeleton(tones: Pixels, filled: Pixels) -> tuple[Pixels, Integers]:
    """The skeleton, with a margin of `MARGIN` pixels, and the flat indices of its pixels."""
    image = np.zeros((tones.shape[0] + 2 * MARGIN, tones.shape[1] + 2 * MARGIN), np.uint8)
    np.greater(tones, 0, out=image[MARGIN:-MARGIN, MARGIN:-MARGIN].view(np.bool_))
    image[MARGIN:-MARGIN, MARGIN:-MARGIN] -= filled
    flat, ring = image.ravel(), ring_offsets(image)
    pixels = _thin(flat, np.flatnonzero(flat.view(np.bool_)), ring, DELETABLE)
    _shave(flat, pixels, ring)
    pixels = _thin(flat, pixels, ring, DELETABLE)
    bridges = _bridge(flat, pixels, ring, image.shape[1])
    return image, _thin(flat, np.sort(np.concatenate([pixels, bridges])), ring, DELETABLE)


def ring_offsets(image: Pixels) -> Integers:
    """What to add to a flat index to reach each of its eight neighbours."""
    return np.array([dy * image.shape[1] + dx for dx, dy in RING])


@jit
def degree(flat: Pixels, pixel: int, ring: Integers) -> int:
    """How many of a pixel's neighbours are set."""
    count = 0
    for k in range(8):
        count += flat[pixel + ring[k]] != 0
    return count


@jit
def onward(flat: Pixels, pixel: int, previous: int, ring: Integers) -> int:
    """A set neighbour other than `previous`, or -1."""
    for k in range(8):
        if flat[pixel + ring[k]] and pixel + ring[k] != previous:
            return pixel + ring[k]
    return -1


@jit
def _code(flat: Pixels, pixel: int, ring: Integers) -> int:
    code = 0
    for k in range(8):
        code |= flat[pixel + ring[k]] << k
    return code


@jit
def _thin(flat: Pixels, pixels: Integers, ring: Integers, deletable: NDArray[np.bool_]) -> Integers:
    doomed = np.empty(len(pixels), np.int64)
    side = idle = 0
    while idle < 2:
        kept = count = 0
        for pixel in pixels:
            if flat[pixel] and deletable[side, _code(flat, pixel, ring)]:
                doomed[count] = pixel
                count += 1
            elif flat[pixel]:
                pixels[kept] = pixel
                kept += 1
        for pixel in doomed[:count]:
            flat[pixel] = 0
        pixels, side, idle = pixels[:kept], 1 - side, 0 if count else idle + 1
    kept = 0
    for pixel in pixels:
        if deletable[2, _code(flat, pixel, ring)]:
            flat[pixel] = 0
        else:
            pixels[kept] = pixel
            kept += 1
    return pixels[:kept]


@jit
def _walk(flat: Pixels, end: int, ring: Integers, trail: Integers) -> int:
    """Follow a line from its free end until it forks, ends or fills `trail`. Returns the pixels passed."""
    previous, pixel, count = -1, end, 0
    while count < len(trail) and pixel >= 0 and degree(flat, pixel, ring) <= 2:
        trail[count] = pixel
        count += 1
        previous, pixel = pixel, onward(flat, pixel, previous, ring)
    return count


@jit
def _shave(flat: Pixels, pixels: Integers, ring: Integers) -> None:
    """Erase whiskers and specks."""
    trail = np.empty(WHISKER + 1, np.int64)
    doomed = []
    for pixel in pixels:
        if degree(flat, pixel, ring) <= 1:
            count = _walk(flat, pixel, ring, trail)
            for k in range(count if count <= WHISKER else 0):
                doomed.append(trail[k])
    for pixel in doomed:
        flat[pixel] = 0


@jit
def _bridge(flat: Pixels, pixels: Integers, ring: Integers, width: int) -> Integers:
    """Join each free end to what lies just ahead of it. Returns the pixels drawn."""
    trail = np.empty(6, np.int64)
    drawn = []
    for end in pixels:
        count = _walk(flat, end, ring, trail) if degree(flat, end, ring) == 1 else 0
        if count < 3:
            continue
        back = trail[count - 1]
        dx, dy = _gap(flat, end, end % width - back % width, end // width - back // width, ring, width)
        steps = max(abs(dx), abs(dy))
        for k in range(1, steps):
            pixel = end + round(dy * k / steps) * width + round(dx * k / steps)
            if not flat[pixel]:
                flat[pixel] = 1
                drawn.append(pixel)
    return np.array(drawn, np.int64)


@jit
def _gap(flat: Pixels, end: int, ux: int, uy: int, ring: Integers, width: int) -> tuple[int, int]:
    """The step from a free end, heading along (ux, uy), to the best pixel to join; (0, 0) for none."""
    best, step, reach = 1.0, (0, 0), int(GAP_TO_END)
    for dy in range(-reach, reach + 1):
        for dx in range(-reach, reach + 1):
            if flat[end + dy * width + dx] and dx * ux + dy * uy > 0:
                distance = np.hypot(dx, dy)
                is_end = degree(flat, end + dy * width + dx, ring) == 1
                cost = distance / (GAP_TO_END if is_end else GAP_TO_SIDE)
                if cost < best and dx * ux + dy * uy > 0.7 * distance * np.hypot(ux, uy):
                    best, step = cost, (dx, dy)
    return step
