"""Decide what in a careless crop is the symbol. Nothing is thrown away; the lesser roles only weigh less."""

import cv2
import numpy as np
from numpy.typing import NDArray

from inkgraph.graphs import LINE_WIDTH, Floats, Tracing
from inkgraph.packing import EXTENT, stroke_table

BODY, LEAD, MARK, CLUTTER = range(4)
"""A stroke is the symbol itself, a wire that leaves the crop, a small detached piece such as a letter,
or a scrap of some neighbour that the crop cuts."""

Roles = NDArray[np.intp]

LETTER = 65.0  # working pixels: no letter is larger, at about twenty line widths
AT_EDGE = 1.6 * LINE_WIDTH  # thinning leaves a cut line's end up to this far from the edge
SCRAP = 0.2  # of the symbol's size: the longest branch that is taken for a scrap


def roles_of(tracing: Tracing) -> Roles:
    """The role of each stroke. Some are always the body's."""
    graph = tracing.graph
    corner = np.array(tracing.ink.tones.shape[::-1])
    to_edge = np.minimum(graph.points, corner - graph.points).min(axis=1)
    roles, lengths = _component_roles(tracing, to_edge), lengths_of(graph.segments)
    trimmed = _branch_roles(tracing, to_edge, roles)
    return trimmed if lengths[trimmed == BODY].sum() > 0.3 * lengths[roles == BODY].sum() else roles


def lengths_of(segments: Floats) -> Floats:
    return np.hypot(*(segments[:, 2:] - segments[:, :2]).T)


def hull_of(points: NDArray[np.number]) -> Floats:
    """The convex hull of points, or of the ends of segments."""
    return np.asarray(cv2.convexHull(points.reshape(-1, 2).astype(np.float32))[:, 0], np.float32)


def _component_roles(tracing: Tracing, to_edge: Floats) -> Roles:
    graph, component = tracing.graph, tracing.component

    def share(flags: NDArray[np.bool_]) -> NDArray[np.float64]:
        return (np.bincount(component, flags) / np.bincount(component))[component]

    extent, middles = stroke_table(tracing)[:, EXTENT], graph.points[graph.strokes].mean(axis=1)
    main = hull_of(graph.segments[component == component[np.argmax(extent)]])
    enclosed = share(np.array([cv2.pointPolygonTest(main, xy, False) > 0 for xy in middles.tolist()])) > 0.7
    small = extent < np.minimum(max(LETTER, 0.2 * extent.max()), np.where(enclosed, 0.7, 0.45) * extent.max())
    cut = small & ~enclosed & (share(to_edge[graph.strokes].min(axis=1) < 1 + graph.width / 2) > 0)
    if cut.any():  # a letter beside a cut one belongs to the same word
        to_cut = np.linalg.norm(middles[:, None] - graph.segments[cut].reshape(-1, 2), axis=2).min(axis=1)
        cut = small & ~enclosed & (share(cut | (to_cut < 0.45 * extent)) > 0)
    return np.where(cut, CLUTTER, np.where(small, MARK, BODY))


def _branch_roles(tracing: Tracing, to_edge: Floats, roles: Roles) -> Roles:
    """Walk in from each free end at the edge. A fork whose other branches were scraps is an end too."""
    graph, roles = tracing.graph, roles.copy()
    lengths, degree = lengths_of(graph.segments), np.bincount(graph.strokes.ravel())
    size = np.hypot(*np.ptp(graph.segments[roles == BODY].reshape(-1, 2), axis=0))
    ends = np.flatnonzero((degree == 1) & (to_edge < AT_EDGE)).tolist()
    for end in ends:
        branch, fork = _branch(graph.strokes, roles == BODY, degree, end)
        if not branch:
            continue
        longest = branch[int(np.argmax(lengths[branch][:2]))]
        straight = [s for s in branch if np.array_equal(tracing.lines[s], tracing.lines[longest])]
        is_short, is_cut = lengths[branch].sum() < SCRAP * size, to_edge[end] >= AT_EDGE
        if is_cut or _runs_off(tracing, graph.points[end], tracing.lines[longest], graph.width[longest]):
            roles[branch if is_short else [branch[0], *straight]] = LEAD
        elif is_short and _touches_edge(tracing, graph.points[end]):
            roles[branch] = CLUTTER
            if degree[fork] > 2 and np.count_nonzero(graph.strokes[roles == BODY] == fork) == 1:
                ends.append(fork)
    return roles


def _branch(
    strokes: NDArray[np.int32], open_: NDArray[np.bool_], degree: NDArray[np.intp], point: int
) -> tuple[list[int], int]:
    """The open strokes from a point up to the next fork or end, and that point."""
    branch: list[int] = []
    while not branch or degree[point] == 2:
        onward = np.flatnonzero(open_ & (strokes == point).any(axis=1))
        if not len(onward):
            break
        open_[onward[0]] = False
        branch.append(int(onward[0]))
        point = int(strokes[onward[0]].sum()) - point
    return branch, point


def _edge_ink(tracing: Tracing, end: Floats, sideways: bool, reach: float) -> int:
    """The ink pixels near a free end on the left or right edge, or else on the top or bottom one."""
    tones, (along, across) = (tracing.ink.tones.T, end) if sideways else (tracing.ink.tones, end[::-1])
    if min(along, len(tones) - along) >= AT_EDGE:
        return 0
    edge = tones[0 if along < len(tones) / 2 else -1]
    return int(np.count_nonzero(edge[max(int(across - reach), 0) : int(across + reach) + 1]))


def _touches_edge(tracing: Tracing, end: Floats) -> bool:
    return any(_edge_ink(tracing, end, sideways, LINE_WIDTH) for sideways in (False, True))


def _runs_off(tracing: Tracing, end: Floats, line: Floats, width: float) -> bool:
    """Whether a line meets the edge squarely and at full width. A drawn end narrows or stops short."""
    dx, dy = np.abs(line[2:] - line[:2])
    return bool(min(dx, dy) < 0.35 * max(dx, dy) and _edge_ink(tracing, end, dx > dy, width) >= 0.7 * width)
