"""Prepare a tracing of an example for verification: what in it is the symbol, and points to test."""

from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from inkgraph.graphs import LINE_WIDTH, Floats, Paths, Tracing
from inkgraph.keys import Shapes, shapes_of
from inkgraph.matching.roles import BODY, CLUTTER, MARK, Roles, hull_of, lengths_of, roles_of
from inkgraph.sheet import Box
from inkgraph.tiles import SURE, SURE_LENGTH

# The rows of `Template.samples` are a piece's up to `SURE`, and then these.
ROLE, THICKNESS, SHADE, SPAN = range(SURE + 1, SURE + 5)  # the last is the length of its stroke

GOLDEN = (5**0.5 - 1) / 2
PATHS = 24  # that are looked up
TIPS = 12
SAMPLES = 224
SPACING = (2.5, 0.04)  # the least distance between samples, in pixels and as a share of the size
PROBES = 96
MARGIN = 8  # pixels around the crop in which the clearance is exact
SMALLEST = 15.0  # working pixels across: below five line widths any shape is a blob
SURROUND = 0.3  # of the symbol's size: how far around it attached strokes are looked for


class Template(NamedTuple):
    """Positions are in the example's working pixels, measured from the centre of its body."""

    samples: Floats  # (10, n) points along the strokes; the body's come first, in well-spread order
    tips: Floats  # (6, t) the body's free ends likewise, pointing outwards
    body: int  # how many are the body's
    strokes: int  # that they were taken from
    lengths: tuple[float, ...]  # of the strokes in each role
    size: float  # the diagonal of the body's box
    box: Box  # around all the samples
    origin: tuple[float, float]  # where the centre lies in the two maps
    outside: Floats  # map of the distance from the body's convex hull, negative within it
    clearance: Floats  # map of the distance from the ink, negative within it; large beyond the crop
    probes: Floats  # (4, p) points in the hull, their clearance, and the area that each stands for
    lettering: Box  # around the marks
    crop: Box
    smallest: float  # the least scale at which its lines stay apart


class Model(NamedTuple):
    """A template with what is needed to propose poses for it and to report them."""

    template: Template
    tracing: Tracing
    roles: Roles  # by stroke
    paths: Paths  # to look up, from the centre
    centre: Floats  # in the tracing
    outline: Floats  # (h, 2) convex hull of all the ink, from the centre
    core: Floats  # (h, 2) convex hull of the body, from the centre
    inked: Floats  # the samples of the body and the marks


def model_of(tracing: Tracing) -> Model | None:
    """Assign roles, take samples and choose paths. None if the tracing has no path with a shape."""
    shapes = shapes_of(tracing.paths)
    if not len(shapes.usable()):
        return None
    roles = roles_of(tracing)
    core = hull_of(tracing.graph.segments[roles == BODY])
    centre = (core.min(axis=0) + core.max(axis=0)) / 2
    template = _template(tracing, roles, centre, float(np.hypot(*np.ptp(core, axis=0))))
    pixels = hull_of(
        np.concatenate(cv2.findContours(tracing.ink.tones, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0])
    )
    outline = hull_of(pixels[:, None] + np.array([(0, 0), (0, 1), (1, 0), (1, 1)]))
    paths = _telling_paths(tracing.paths, shapes, template, centre)
    inked = template.samples[:, np.isin(template.samples[ROLE], (BODY, MARK))]
    return Model(template, tracing, roles, paths, centre, outline - centre, core - centre, inked)


def _template(tracing: Tracing, roles: Roles, centre: Floats, size: float) -> Template:
    segments, pad = tracing.graph.segments, int(SURROUND * size)
    ink = np.pad(tracing.ink.tones > 0, MARGIN).astype(np.uint8)
    corners = hull_of(segments[np.isin(roles, (BODY, MARK))]) + MARGIN + pad
    beyond = cv2.fillConvexPoly(np.ones(np.add(ink.shape, 2 * pad), np.uint8), corners.astype(np.int32), (0,))
    outside, clearance = _distance(beyond) - 0.5, _distance(1 - ink) - _distance(ink) + ink - 0.5
    is_within, samples = (
        beyond[pad : len(beyond) - pad, pad : beyond.shape[1] - pad] == 0,
        _samples(tracing, roles, centre, size),
    )
    pen = min(float(np.percentile(samples[THICKNESS], 25)), 5.0)
    areas, origin = (
        (is_within & (clearance > 1), is_within & (clearance < -0.6 - pen / 2)),
        centre + MARGIN + pad,
    )
    lengths = np.bincount(roles, lengths_of(segments), 4)
    inked = LINE_WIDTH * lengths[:CLUTTER].sum() / np.count_nonzero(outside < 2)
    return Template(
        samples=samples,
        tips=_tips(tracing, roles, centre),
        body=int(np.count_nonzero(samples[ROLE] == BODY)),
        strokes=len(segments),
        lengths=tuple(lengths.tolist()),
        size=size,
        box=_box(samples[:2].T),
        origin=(float(origin[0]), float(origin[1])),
        outside=outside,
        clearance=np.asarray(
            cv2.copyMakeBorder(clearance, pad, pad, pad, pad, cv2.BORDER_CONSTANT, value=size), np.float32
        ),
        probes=np.hstack([_probes(area, clearance, centre + MARGIN) for area in areas]),
        lettering=_box(samples[:2, samples[ROLE] == MARK].T, 0.08 * size),
        crop=_box(np.array([(0, 0), tracing.ink.tones.shape[::-1]]) - centre),
        smallest=float(max(SMALLEST / size, min(inked / 0.9, 0.6))),
    )


def _box(points: NDArray[np.floating], margin: float = 0.0) -> Box:
    if not len(points):
        return 0.0, 0.0, 0.0, 0.0
    left, top = (points.min(axis=0) - margin).tolist()
    right, bottom = (points.max(axis=0) + margin).tolist()
    return left, top, right, bottom


def _telling_paths(paths: Paths, shapes: Shapes, template: Template, centre: Floats) -> Paths:
    """Large paths that the crop has not shaped, each unlike those already chosen."""
    rows, segments = shapes.usable(), paths.segments - np.tile(centre, 2)
    x, y = (segments.reshape(-1, 2) + template.origin).astype(int).T
    is_astray = np.add.reduceat(template.outside[y, x] > 3, 2 * paths.starts[:-1])[rows] > 0
    is_pair, radius, middle = np.diff(paths.starts)[rows] == 2, shapes.radius[rows], shapes.centre[rows]
    worth = np.minimum(radius, 0.3 * template.size) * np.where(is_astray, 0.3, 1) * np.where(is_pair, 0.7, 1)
    chosen = []
    for _ in range(min(PATHS, len(rows))):
        best = int(np.argmax(worth))
        chosen.append(segments[paths.starts[rows[best]] : paths.starts[rows[best] + 1]])
        apart = np.hypot(*(middle - middle[best]).T) / radius[best]
        worth *= np.where(is_pair == is_pair[best], 0.93 - 0.2 * np.exp(-4 * apart**2), 1)
        worth[best] = -1
    return Paths(np.concatenate(chosen), np.cumsum([0, *map(len, chosen)]).astype(np.int32))


def _distance(mask: NDArray[Any]) -> Floats:
    """From each pixel to the nearest that is 0."""
    return np.asarray(cv2.distanceTransform(mask, cv2.DIST_L2, 5), np.float32)


def _samples(tracing: Tracing, roles: Roles, centre: Floats, size: float) -> Floats:
    """Evenly spaced points along the strokes of each role."""
    graph, lengths = tracing.graph, lengths_of(tracing.graph.segments)
    spacing = max(SPACING[0], SPACING[1] * size, lengths.sum() / SAMPLES)
    parts = []
    for role in np.unique(roles):
        strokes = np.flatnonzero(roles == role)
        reach = np.cumsum(lengths[strokes])
        count = int(reach[-1] / spacing) + 1
        spread = np.argsort(np.arange(count) * GOLDEN % 1)  # so that any first few cover the whole
        distance = (np.argsort(spread) + 0.5) * reach[-1] / count
        place = np.searchsorted(reach, distance)
        stroke = strokes[place]
        segment = graph.segments[stroke]
        unit = (segment[:, 2:] - segment[:, :2]) / lengths[stroke, None]
        xy = segment[:, 2:] - unit * (reach[place] - distance)[:, None] - centre
        share, sure = np.full(count, reach[-1] / count), np.minimum(lengths[stroke] / SURE_LENGTH, 1)
        parts.append(
            np.column_stack(
                [
                    xy,
                    unit,
                    share,
                    sure,
                    roles[stroke],
                    graph.width[stroke],
                    graph.tone[stroke],
                    lengths[stroke],
                ]
            )
        )
    return np.ascontiguousarray(np.concatenate(parts).T, np.float32)


def _tips(tracing: Tracing, roles: Roles, centre: Floats) -> Floats:
    graph = tracing.graph
    lengths = lengths_of(graph.segments)
    is_free = np.bincount(graph.strokes.ravel())[graph.strokes] == 1
    stroke, side = np.nonzero(is_free & ((roles == BODY) & (lengths > 2 * LINE_WIDTH))[:, None])
    stroke, side = stroke[:TIPS], side[:TIPS]
    tip, back = graph.points[graph.strokes[stroke, side]], graph.points[graph.strokes[stroke, 1 - side]]
    table = np.column_stack([tip - centre, (tip - back) / lengths[stroke, None], np.ones((len(tip), 2))])
    return np.ascontiguousarray(table.T, np.float32)


def _probes(area: NDArray[np.bool_], clearance: NDArray[np.floating], origin: Floats) -> Floats:
    """Points spread over an area of the maps."""
    pixels = np.flatnonzero(area)
    count = min(len(pixels), PROBES)
    y, x = np.divmod(pixels[(np.arange(count) * GOLDEN % 1 * len(pixels)).astype(int)], area.shape[1])
    share = np.full(count, len(pixels) / max(count, 1))
    return np.array([x + 0.5 - origin[0], y + 0.5 - origin[1], clearance[y, x], share], np.float32)
