"""A symbol's picture: the ink of its cleanest occurrence, less whatever the other occurrences lack.

Laying the occurrences of a part over one another brings out all that always goes with it, and drops
the lines and text that cross only some. Maps here are 3 x 3 affine matrices, and ink is 0 to 255.
"""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from inkgraph.graphs import Floats, Indices
from inkgraph.matching.roles import hull_of
from inkgraph.packing import PackedPage

Pixels = NDArray[np.uint8]
Affine = NDArray[np.float64]
Pair = Sequence[float] | NDArray[np.number]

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
    turn = _turn(_tilt(page, hull_of(segments)))
    hull = hull_of(segments) @ turn[:2, :2]
    corner = hull.min(axis=0) - 2 * MARGIN
    size = np.ceil(hull.max(axis=0) - corner + 2 * MARGIN)
    ink = _ink(page, turn @ _scaled(1, corner), size)
    cut = ink * _filled(hull - corner, size, 2)
    return None if _is_walled(cut, _walls(ink)) else 255 - cut


def consensus(views: Sequence[View], core: Floats, symmetries: Floats, grow: bool) -> Pixels | None:
    """The picture that the views agree on, within the hull of the body or around it too."""
    length = float(np.ptp(core, axis=0).max())
    half = (0.5 + REACH) * length
    grid = _scaled(2 * half / CELLS, (-half, -half))
    poses, inks = _aligned(views, grid, symmetries)
    near = np.array([_widened(ink, _slack(pose @ grid)) for pose, ink in zip(poses, inks, strict=True)])
    common = near.mean(axis=0) >= ALWAYS
    body = _filled((core + half) / grid[0, 0], (CELLS, CELLS), 2) > 0
    best = _cleanest(poses, inks, near, common, body)

    letters = [
        _drawn(view.letters, pose @ grid, (CELLS, CELLS)) & body
        for view, pose in zip(views, poses, strict=True)
    ]
    if np.mean([each.any() for each in letters]) > 0.5:  # it holds a text that changes: keep one as a sample
        common |= letters[best] > 0
    return _picture(views[best]._replace(pose=poses[best]), core, common & (body | grow), poses[best] @ grid)


def _picture(view: View, core: Floats, common: NDArray[np.bool_], grid: Affine) -> Pixels | None:
    """The view's ink where it is common, at the page's scale. `grid` takes `common` to the page."""
    turn = _turn(_tilt(view.page, _mapped(core, view.pose)))
    hull = _mapped(core, turn.T @ view.pose)
    length = float(np.ptp(hull, axis=0).max())
    corner, size = np.floor(hull.min(axis=0) - REACH * length), np.ptp(hull, axis=0) + 2 * REACH * length
    frame, hull = turn @ _scaled(1, corner), hull - corner
    ink = _ink(view.page, frame, size)
    walls = _walls(ink)
    foreign = walls | _drawn(view.letters, frame, size)
    agreed = _warped(255 * common.astype(np.uint8), np.linalg.inv(grid) @ frame, size) > 127
    kept = ink * (agreed & (_filled(hull, size, 2) >= foreign))
    return None if _is_walled(kept, walls) else _cropped(kept * _belonging(kept, ink, hull, length), ink)


def _aligned(views: Sequence[View], grid: Affine, symmetries: Floats) -> tuple[list[Affine], Pixels]:
    """A symmetric part fits in several ways. Take for each view the one in which its surroundings agree."""
    turns = [affine(symmetry) for symmetry in symmetries]
    seen = [_ink(view.page, view.pose @ grid, (CELLS, CELLS)) for view in views]
    on_grid = [np.linalg.inv(grid) @ turn @ grid for turn in turns]
    options = [
        np.array([_warped(ink, turn, (CELLS, CELLS)) > 40 for turn in on_grid], np.uint8) for ink in seen
    ]
    chosen, total = [0] * len(views), np.zeros((CELLS, CELLS), np.float32)
    for sweep in range(2):
        for row, option in enumerate(options):
            total -= sweep * _widened(option[chosen[row]], 1)
            chosen[row] = int(np.argmax(option.reshape(len(turns), -1) @ total.ravel() ** 2))
            total += _widened(option[chosen[row]], 1)
    poses = [view.pose @ turns[turn] for view, turn in zip(views, chosen, strict=True)]
    return poses, np.array([option[turn] for option, turn in zip(options, chosen, strict=True)])


def _cleanest(poses: list[Affine], inks: Pixels, near: Pixels, common: NDArray, body: NDArray) -> int:
    """Of the larger half of the views, the one that lacks least and has least drawn across or against it."""
    scales = np.array([_scale(pose) for pose in poses])
    lacking = (near[:, common] == 0).sum(axis=1) / max(common.sum(), 1)
    around = body | (_widened(common.astype(np.uint8), 3) > 0)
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
    is_near = np.bincount(piece[_filled(hull, kept.shape[::-1], DETACHED * length) > 0], minlength=count) > 0
    belongs = is_near & (is_large | is_whole) & (np.arange(count) > 0)
    return _widened(belongs[piece].astype(np.uint8), 1) > 0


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
    return _widened(np.isin(piece, at_edge[at_edge > 0]).astype(np.uint8), 2)


def _is_walled(ink: Pixels, walls: Pixels) -> bool:
    return bool((ink * walls).sum() > WALLED * ink.sum())


def _drawn(segments: Floats, to_page: Affine, size: Pair) -> Pixels:
    ends = _mapped(segments.reshape(-1, 2, 2), np.linalg.inv(to_page))
    ends = ends[np.any(np.all((ends > 0) & (ends < size), axis=2), axis=1)]
    return np.asarray(cv2.polylines(_blank(size), list(ends.astype(np.int32)), False, (1,), 7), np.uint8)


def _ink(page: PackedPage, to_page: Affine, size: Pair) -> Pixels:
    """What a picture of this size shows of the page. Only that part of the bitmap is unpacked."""
    corners = _mapped(np.array([(0, 0), (1, 0), (0, 1), (1, 1)]) * size, to_page)
    left, top = np.maximum(corners.min(axis=0) - 2, 0).astype(int)
    right, bottom = np.maximum(corners.max(axis=0) + 2, 0).astype(int)
    ink = 255 * np.unpackbits(page.bits[top:bottom, left // 8 : right // 8 + 1], axis=1, bitorder="little")
    if not ink.size:
        return _blank(size)
    if (step := round(_scale(to_page))) > 1:
        ink = np.asarray(cv2.blur(ink, (step | 1, step | 1)), np.uint8)
    return _warped(ink, _scaled(1, (-(left // 8 * 8), -top)) @ to_page, size)


def _warped(pixels: Pixels, to_pixels: Affine, size: Pair) -> Pixels:
    centred = _scaled(1, (-0.5, -0.5)) @ to_pixels @ _scaled(1, (0.5, 0.5))  # OpenCV counts from centres
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return np.asarray(
        cv2.warpAffine(pixels, centred[:2], (int(size[0]), int(size[1])), flags=flags), np.uint8
    )


def _filled(hull: NDArray, size: Pair, beyond: float) -> Pixels:
    mask, corners = _blank(size), hull.astype(np.int32)
    cv2.fillConvexPoly(mask, corners, (1,))
    return np.asarray(cv2.polylines(mask, [corners], True, (1,), int(2 * beyond) + 1), np.uint8)


def _blank(size: Pair) -> Pixels:
    return np.zeros((int(size[1]), int(size[0])), np.uint8)


def _widened(mask: Pixels, by: int) -> Pixels:
    return np.asarray(cv2.dilate(mask, np.ones((2 * by + 1, 2 * by + 1), np.uint8)), np.uint8)


def _slack(to_page: Affine) -> int:
    """The cells by which ink may be out of place: about a pixel of the page, and at least one."""
    return max(1, round(1.2 / _scale(to_page)))


def affine(pose: Floats) -> Affine:
    return np.vstack([pose.reshape(2, 3), (0, 0, 1)]).astype(np.float64)


def _scaled(factor: float, shift: Pair) -> Affine:
    return np.array([[factor, 0, shift[0]], [0, factor, shift[1]], [0, 0, 1]], np.float64)


def _scale(matrix: Affine) -> float:
    return float(np.sqrt(abs(np.linalg.det(matrix[:2, :2]))))


def _turn(angle: float) -> Affine:
    return np.array([[np.cos(angle), -np.sin(angle), 0], [np.sin(angle), np.cos(angle), 0], [0, 0, 1]])


def _tilt(page: PackedPage, hull: NDArray) -> float:
    """The commonest direction of the strokes that reach into a hull, with a bias to the page's own."""
    low, high = hull.min(axis=0) - MARGIN, hull.max(axis=0) + MARGIN
    ends = page.strokes[:, :4].reshape(-1, 2, 2)
    steps = np.diff(ends[((ends > low) & (ends < high)).all(axis=2).any(axis=1)], axis=1)[:, 0] @ (1, 1j)
    angles = np.radians(np.arange(-45, 45))
    agreement = np.exp(20 * (np.cos(4 * (angles[:, None] - np.angle(steps))) - 1))
    votes = agreement @ np.minimum(np.abs(steps), (high - low).max())
    return float(angles[np.argmax(votes * (4 + np.cos(4 * angles)))])


def _mapped(points: NDArray, matrix: NDArray[np.floating]) -> NDArray[np.float64]:
    return points @ matrix[:2, :2].T + matrix[:2, 2]
