"""Put a page's candidate regions before a matcher, and keep what it makes of them."""

from typing import NamedTuple

import numpy as np

from inkgraph.graphs import Floats
from inkgraph.grid import Grid, near
from inkgraph.jit import jit
from inkgraph.matching.methods.drawings import Drawing, Figure, Figures, Reals, lengths
from inkgraph.matching.methods.windows import LOOSE, TOLERANCE, Matcher, Verdict, Window, moved, scale_of
from inkgraph.tiles import UX, UY, X, Y

SPOTS = 64  # points of the example at which a region must have strokes
LEAST_STOCK = 0.85  # the share of them that must find one
LEAST_NEARNESS = 0.58  # their mean nearness to it, from 0 at the end of their reach to 1
SAME = 0.07  # share of the size within which two poses show a matcher the same region
WORTH_REFITTING = 0.3  # the least score under a proposed pose
REFITS = 2  # the second is for a pose that the first has moved far
SETTLED = 0.75  # no other pose is tried on the very place of a match this good
MOST_STROKES = 600  # in a figure or in a region. The matchers' work grows with the square of this or faster.
CROWDED = 2.0  # times the example's length
BOLDER = 0.04  # a bolder figure is tried too if it loses this much more of the example's length
DETAIL = 0.3  # the power of the share of that length which a figure keeps
STRETCH = 0.6  # a stretch by e to this power costs a factor of e
BLURRED = 12.0  # and so does having a size of this many pixels, where line width hides all detail


class Findings(NamedTuple):
    """The scores of poses of one model on one page."""

    poses: Reals  # (f, 2, 3)
    scores: Reals
    complete: bool


def stocked(page: Drawing, figures: Figures, poses: Floats) -> Reals:
    """Those of (c, 6) poses under which the page has strokes for most of the example, the fullest first."""
    template = figures.model.template
    spots = np.ascontiguousarray(template.samples[[X, Y, UX, UY], : min(SPOTS, template.body)].T, float)
    matrices = poses.reshape(-1, 2, 3).astype(float)
    matrices = matrices[scale_of(matrices) >= template.smallest]
    reach = LOOSE * (TOLERANCE[0] + TOLERANCE[1] * template.size * scale_of(matrices))
    share, nearness = _stock(page.segments, page.grid, spots, matrices, reach)
    order = np.argsort(-nearness, kind="stable")
    return matrices[order[(share[order] >= LEAST_STOCK) & (nearness[order] >= LEAST_NEARNESS)]]


def verify(matcher: Matcher, page: Drawing, figures: Figures, poses: Reals) -> Findings:
    """Match each region loosely, fit the pose to that correspondence, and match again for the score."""
    core, size = figures.model.core, figures.model.template.size
    corners = np.array([core.min(axis=0), core.max(axis=0), (core[:, 0].min(), core[:, 1].max())])
    places = poses[:, :, :2] @ corners.T + poses[:, :, 2:]
    sizes, waiting = size * scale_of(poses), np.ones(len(poses), bool)
    found, scores, complete = [], [], True
    for row, proposed in enumerate(poses):
        if not waiting[row]:
            continue
        pose, score, finished = _judge(matcher, page, figures, proposed)
        complete &= finished
        for tried in (proposed, pose):
            waiting &= np.abs(places - moved(corners, tried).T).max(axis=(1, 2)) > SAME * sizes
        if score >= SETTLED:
            apart = np.hypot(*(poses[:, :, 2] - pose[:, 2]).T) + np.abs(sizes - size * scale_of(pose))
            waiting &= apart > 0.25 * sizes
        found.append(pose)
        scores.append(score)
    return Findings(np.reshape(found, (-1, 2, 3)), np.array(scores), complete)


def _judge(matcher: Matcher, page: Drawing, figures: Figures, pose: Reals) -> tuple[Reals, float, bool]:
    for _ in range(REFITS):
        window = Window(page, figures, pose, loose=True)
        if max(len(window.strokes), len(window.figure.segments)) > MOST_STROKES:
            return pose, 0.0, _is_crowded(window)
        rough = matcher(window)
        if rough.score < WORTH_REFITTING * window.figure.detail**2 or not rough.complete:
            return pose, 0.0, rough.complete
        pose = window.refitted(rough.anchors)
        if np.abs(moved(figures.model.core, pose - window.pose)).max() < window.tolerance:
            break
    fine = best_reading(matcher, page, figures, pose)
    return pose, fine.score, fine.complete


def _is_crowded(window: Window) -> bool:
    """Whether a region holds so much more line than the example that no matcher could accept it."""
    mine = lengths(moved(window.figure.segments, window.placing)).sum()
    return bool(window.inside(window.page.segments[window.strokes]).sum() > CROWDED * mine)


def best_reading(matcher: Matcher, page: Drawing, figures: Figures, pose: Reals) -> Verdict:
    """The verdict on a fitted pose. Lines of the example that almost touch may touch on the page."""
    windows = [Window(page, figures, pose)]
    if _has_bolder_reading(figures, windows[0]):
        windows.append(Window(page, figures, pose, bold=True))
    verdicts = list(map(matcher, windows))
    scores = [
        each.score * float(plausibility(pose, w.figure)) for each, w in zip(verdicts, windows, strict=True)
    ]
    best = verdicts[int(np.argmax(scores))]
    return best._replace(score=max(scores), complete=all(each.complete for each in verdicts))


def _has_bolder_reading(figures: Figures, window: Window) -> bool:
    return figures.sized(window.size, bold=True).detail < window.figure.detail - BOLDER


def plausibility(poses: Reals, figure: Figure) -> Reals:
    """What is left of the score of (..., 2, 3) poses when the symbol is stretched, tiny or blurred."""
    across, down = (poses[..., 0, axis] + 1j * poses[..., 1, axis] for axis in (0, 1))
    turned, mirrored = np.abs(across - 1j * down), np.abs(across + 1j * down)
    stretch = np.log((turned + mirrored) / np.maximum(np.abs(turned - mirrored), 1e-9))
    sizes = figure.size * figure.to_template[0, 0] * scale_of(poses)
    return np.asarray(
        figure.detail**DETAIL * np.exp(-((stretch / STRETCH) ** 2) - (BLURRED / np.maximum(sizes, 1)) ** 2)
    )


@jit
def _stock(segments: Floats, grid: Grid, spots: Reals, poses: Reals, reach: Reals) -> tuple[Reals, Reals]:
    """For each pose, the share of spots with a stroke of like direction in reach, and how near those are."""
    share, nearness = np.zeros(len(poses)), np.zeros(len(poses))
    seen, found = np.zeros(len(segments), np.int32), np.empty(len(segments), np.int32)
    for row in range(len(poses)):
        u, v = complex(poses[row, 0, 0], poses[row, 1, 0]), complex(poses[row, 0, 1], poses[row, 1, 1])
        r, misses = reach[row], 0
        for k in range(len(spots)):
            at = spots[k, 0] * u + spots[k, 1] * v + complex(poses[row, 0, 2], poses[row, 1, 2])
            heading, best = spots[k, 2] * u + spots[k, 3] * v, 1.0
            for s in near(grid, at.real - r, at.imag - r, at.real + r, at.imag + r, seen, found):
                start = complex(segments[s, 0], segments[s, 1])
                along = complex(segments[s, 2], segments[s, 3]) - start
                turn = along * heading.conjugate()
                if abs(turn.imag) < 0.7 * abs(turn.real):
                    gap = at - start - along * min(max(((at - start) / along).real, 0.0), 1.0)
                    best = min(best, (gap.real**2 + gap.imag**2) / r**2)
            misses += best == 1
            share[row] += (best < 1) / len(spots)
            nearness[row] += (1 - np.sqrt(best)) / len(spots)
            if misses > (1 - LEAST_STOCK) * len(spots):
                break
    return share, nearness
