"""A symbol's picture: the ink of its cleanest occurrence, less whatever the other occurrences lack.

Laying the occurrences of a part over one another brings out all that always goes with it, and drops
the lines and text that cross only some.
"""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from inkgraph.discovery.rasters import (
    Affine,
    affine,
    drawn,
    filled,
    ink_under,
    magnification,
    mapped,
    scaling,
    turning,
    warped,
    widened,
)
from inkgraph.discovery.shapes import SIZES
from inkgraph.graphs import Floats, Indices
from inkgraph.matching.roles import hull_of
from inkgraph.packing import PackedPage
from inkgraph.sheet import Pixels

CELLS = 160  # across the grid in which occurrences are compared
REACH = 0.7  # how far a picture may grow in one step, in lengths of its body
ALWAYS = 0.75  # the share of the occurrences that have the ink, since damage hides it in some
DETACHED = 0.3  # how far from the body a separate piece may lie, likewise
MARGIN = 4
WALL = 9  # working pixels: ink this thick that runs out of view is a wall
WALLED = 0.35  # a picture with this share of wall is of a room


class View(NamedTuple):
    """An occurrence."""

    page: PackedPage
    letters: Floats  # the segments of the page's lettering
    pose: Affine  # from the symbol's frame to the page


def cutting(page: PackedPage, segments: Floats) -> Pixels | None:
    """All the ink within the hull of some strokes, turned to lie square. None if much of it is wall."""
    turn = turning(_tilt(page, hull_of(segments)))
    hull = hull_of(segments) @ turn[:2, :2]
    corner = hull.min(axis=0) - 2 * MARGIN
    size = np.ceil(hull.max(axis=0) - corner + 2 * MARGIN)
    ink = ink_under(page, turn @ scaling(1, corner), size)
    cut = ink * filled(hull - corner, size, 2)
    return None if _is_walled(cut, _walls(ink)) else 255 - cut


def consensus(views: Sequence[View], core: Floats, symmetries: Floats, reach: float) -> Pixels | None:
    """The picture that the views agree on, up to `reach` lengths beyond the hull of the body."""
    length = float(np.ptp(core, axis=0).max())
    half = (0.5 + REACH) * length
    grid = scaling(2 * half / CELLS, (-half, -half))
    poses, inks = _aligned(views, grid, symmetries)
    near = np.array([widened(ink, _slack(pose @ grid)) for pose, ink in zip(poses, inks, strict=True)])
    common = near.mean(axis=0) >= ALWAYS
    body = filled((core + half) / grid[0, 0], (CELLS, CELLS), 2) > 0
    letters = np.array(
        [drawn(view.letters, pose @ grid, (CELLS, CELLS)) for view, pose in zip(views, poses, strict=True)]
    )
    text = (letters & body) > 0
    text &= text.any(axis=(1, 2)).mean() > 0.5  # most hold a text that changes: keep one as a sample
    best = _cleanest(poses, inks * ~text, near, common, body)
    common |= text[best]
    if reach < REACH:
        common &= filled((core + half) / grid[0, 0], (CELLS, CELLS), 2 + reach * length / grid[0, 0]) > 0
    return _picture(views[best]._replace(pose=poses[best]), core, common, poses[best] @ grid)


def _picture(view: View, core: Floats, common: NDArray[np.bool_], grid: Affine) -> Pixels | None:
    """The view's ink where it is common, at the page's scale. `grid` takes `common` to the page."""
    turn = turning(_tilt(view.page, mapped(core, view.pose)))
    hull = mapped(core, turn.T @ view.pose)
    if (length := float(np.ptp(hull, axis=0).max())) > SIZES[1]:
        return None
    corner, size = np.floor(hull.min(axis=0) - REACH * length), np.ptp(hull, axis=0) + 2 * REACH * length
    frame, hull = turn @ scaling(1, corner), hull - corner
    ink = ink_under(view.page, frame, size)
    walls = _walls(ink)
    foreign = walls | drawn(view.letters, frame, size)
    agreed = warped(255 * common.astype(np.uint8), np.linalg.inv(grid) @ frame, size) > 127
    kept = ink * (agreed & (filled(hull, size, 2) >= foreign))
    return None if _is_walled(kept, walls) else _cropped(kept * _belonging(kept, ink, hull, length), ink)


def _aligned(views: Sequence[View], grid: Affine, symmetries: Floats) -> tuple[list[Affine], Pixels]:
    """A symmetric part fits in several ways. Take for each view the one in which its surroundings agree."""
    turns = [affine(symmetry) for symmetry in symmetries]
    seen = [ink_under(view.page, view.pose @ grid, (CELLS, CELLS)) for view in views]
    on_grid = [np.linalg.inv(grid) @ turn @ grid for turn in turns]
    options = [
        np.array([warped(ink, turn, (CELLS, CELLS)) > 40 for turn in on_grid], np.uint8) for ink in seen
    ]
    chosen, total = [0] * len(views), np.zeros((CELLS, CELLS), np.float32)
    for sweep in range(2):
        for row, option in enumerate(options):
            total -= sweep * widened(option[chosen[row]], 1)
            chosen[row] = int(np.argmax(option.reshape(len(turns), -1) @ total.ravel() ** 2))
            total += widened(option[chosen[row]], 1)
    poses = [view.pose @ turns[turn] for view, turn in zip(views, chosen, strict=True)]
    return poses, np.array([option[turn] for option, turn in zip(options, chosen, strict=True)])


def _cleanest(poses: list[Affine], inks: Pixels, near: Pixels, common: NDArray, body: NDArray) -> int:
    """Of the larger half of the views, the one that lacks least and has least drawn across or against it."""
    scales = np.array([magnification(pose) for pose in poses])
    lacking = (near[:, common] == 0).sum(axis=1) / max(common.sum(), 1)
    around = body | (widened(common.astype(np.uint8), 3) > 0)
    crossed = inks[:, around & ~common].sum(axis=1) / np.maximum(inks[:, body].sum(axis=1), 1)
    tilted = np.array([abs(np.sin(2 * np.arctan2(pose[1, 0], pose[0, 0]))) > 0.1 for pose in poses])
    return int(np.argmin(lacking + 2 * crossed + 0.03 * tilted + (scales < 0.95 * np.median(scales))))


def _belonging(kept: Pixels, ink: Pixels, hull: Floats, length: float) -> NDArray[np.bool_]:
    """The pieces near the body that are large, or else whole. The rest agree by chance."""
    (piece, stats), (source, sources) = _pieces(kept), _pieces(ink)
    count = len(stats)
    whole = np.zeros(count)
    whole[piece] = sources[source, cv2.CC_STAT_AREA]
    is_large, is_whole = np.hypot(stats[:, 2], stats[:, 3]) > 0.4 * length, stats[:, 4] > 0.8 * whole
    is_near = np.bincount(piece[filled(hull, kept.shape[::-1], DETACHED * length) > 0], minlength=count) > 0
    belongs = is_near & (is_large | is_whole) & (np.arange(count) > 0)
    return widened(belongs[piece].astype(np.uint8), 1) > 0


def _pieces(ink: Pixels) -> tuple[Indices, Indices]:
    """The piece of each pixel, and the x, y, width, height and area of each piece."""
    _, piece, stats, _ = cv2.connectedComponentsWithStats((ink > 64).astype(np.uint8))
    return np.asarray(piece, np.int32), np.asarray(stats, np.int32)


def _cropped(kept: Pixels, ink: Pixels) -> Pixels | None:
    """With a margin, except where a line was cut: a line that leaves the picture is read as a lead."""
    x, y, width, height = cv2.boundingRect((kept > 127).astype(np.uint8))
    if min(width, height) <= MARGIN:
        return None
    picture, around = (
        kept[y : y + height, x : x + width],
        np.pad(ink, 3, "edge")[y : y + height + 6, x : x + width + 6],
    )
    sides = [(np.rot90(picture, turn)[0], np.rot90(around, turn)[0, 3:-3]) for turn in range(4)]
    for edge, beyond in sides:
        is_cut = 0 < np.count_nonzero(np.minimum(edge, beyond) > 127) < WALL
        picture = np.rot90(_shortened(picture) if is_cut else np.pad(picture, ((MARGIN, 0), (0, 0))))
    return np.ascontiguousarray(255 - picture)


def _shortened(picture: Pixels) -> Pixels:
    """With the lead at its top no longer than befits its width. Symbols on long pipes all have long leads."""
    inked = picture > 127
    lead = int(np.argmax(inked.sum(axis=1) > 2 * inked[:3].sum(axis=1).max()))
    return picture[max(lead - int(REACH * inked.any(axis=0).sum()), 0) :]


def _walls(ink: Pixels) -> Pixels:
    thick = cv2.morphologyEx((ink > 127).astype(np.uint8), cv2.MORPH_OPEN, np.ones((WALL, WALL), np.uint8))
    piece = cv2.connectedComponents(thick)[1]
    at_edge = np.concatenate([piece[0], piece[-1], piece[:, 0], piece[:, -1]])
    return widened(np.isin(piece, at_edge[at_edge > 0]).astype(np.uint8), 2)


def _is_walled(ink: Pixels, walls: Pixels) -> bool:
    return bool((ink * walls).sum() > WALLED * ink.sum())


def _slack(to_page: Affine) -> int:
    """The cells by which ink may be out of place: about a pixel of the page, and at least one."""
    return max(1, round(1.2 / magnification(to_page)))


def _tilt(page: PackedPage, hull: NDArray) -> float:
    """The commonest direction of the strokes that reach into a hull, with a bias to the page's own."""
    low, high = hull.min(axis=0) - MARGIN, hull.max(axis=0) + MARGIN
    ends = page.strokes[:, :4].reshape(-1, 2, 2)
    steps = np.diff(ends[((ends > low) & (ends < high)).all(axis=2).any(axis=1)], axis=1)[:, 0] @ (1, 1j)
    angles = np.radians(np.arange(-45, 45))
    agreement = np.exp(20 * (np.cos(4 * (angles[:, None] - np.angle(steps))) - 1))
    votes = agreement @ np.minimum(np.abs(steps), (high - low).max())
    return float(angles[np.argmax(votes * (4 + np.cos(4 * angles)))])
