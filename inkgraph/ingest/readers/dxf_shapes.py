"""A DXF layout flattened to polylines, polygons and text, by ezdxf's drawing front end."""

import math
import random
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from ezdxf import decode_dxf_unicode
from ezdxf.addons.drawing.backend import Backend, BkPath2d, BkPoints2d, ImageData
from ezdxf.addons.drawing.config import BackgroundPolicy, Configuration, ImagePolicy
from ezdxf.addons.drawing.frontend import UniversalFrontend
from ezdxf.addons.drawing.pipeline import RenderPipeline2d
from ezdxf.addons.drawing.properties import BackendProperties, Properties, RenderContext
from ezdxf.colors import RGB
from ezdxf.entities import DXFGraphic, Insert, Line, LWPolyline, Polyline
from ezdxf.entities.polygon import DXFPolygon
from ezdxf.fonts.font_manager import DEFAULT_FONTS
from ezdxf.fonts.fonts import font_manager
from ezdxf.layouts import Layout
from ezdxf.math import AnyVec, BoundingBox, Matrix44, Vec2
from ezdxf.path import Path, make_path
from numpy.typing import NDArray

from inkgraph.ingest.readers.dxf_blocks import prepare_blocks
from inkgraph.ingest.readers.framing import Boxes, as_boxes
from inkgraph.ingest.readers.lettering import FONT, drawable
from inkgraph.ingest.readers.limits import MAX_SHAPES, check
from inkgraph.sheet import Box, Text

# ezdxf looks fonts up in one table for the process. Every style now falls back to ours.
font_manager.clear()
font_manager.build([str(FONT.parent)], support_dirs=False)
font_manager.add_synonyms({FONT.name: DEFAULT_FONTS[0]}, reverse=False)

_CONFIGURATION = Configuration(
    background_policy=BackgroundPolicy.WHITE,
    image_policy=ImagePolicy.IGNORE,
    min_dash_length=1e-9,  # ezdxf's own minimums assume millimetres.
    min_hatch_line_distance=1e-9,
    hatching_timeout=math.inf,  # Or a busy machine would draw another page.
)
# A viewport would repeat model space, and the others are aids to drawing or lie in other files.
_NOT_DRAWN = {"VIEWPORT", "POINT", "XLINE", "RAY", "IMAGE", "OLE2FRAME"}
_PALEST_LINE = 150  # Pale greys are bright lines on the black screen of a CAD program.
_DASHES = 1_000  # A line with more is drawn solid.
_HATCH_LINES = 20_000  # A hatch with more is a mere tone, and only its outline is drawn.
_SOLID_WIDTH = 0.2  # A polyline wider than this share of its size is a dot or a bar, not a line.


@dataclass(frozen=True, slots=True)
class Shape:
    """What one entity draws: lines, or the even-odd fill of them."""

    lines: list[NDArray[np.float64]]
    colour: str
    filled: bool
    grey: int

    @property
    def figure(self) -> bool:
        """Whether it is more than a straight line."""
        return self.filled or any(len(line) > 2 for line in self.lines)


@dataclass(frozen=True)
class Tracing:
    """A layout's shapes in drawing order, their boxes, and its text."""

    shapes: list[Shape]
    boxes: Boxes
    texts: list[Text]


def trace(layout: Layout) -> Tracing:
    """What the layout shows, with its blocks expanded and its hidden layers left out."""
    prepare_blocks(layout)
    recorder = _Recorder()
    pipeline = _Pipeline(recorder)
    state = random.getstate()
    random.seed(0)  # ezdxf shifts hatch patterns by a random hair.
    try:
        _Frontend(RenderContext(layout.doc), pipeline, _CONFIGURATION).draw_layout(
            layout, filter_func=lambda entity: entity.dxftype() not in _NOT_DRAWN
        )
    finally:
        random.setstate(state)
    return Tracing(recorder.shapes, as_boxes(recorder.boxes), pipeline.texts)


class _Frontend(UniversalFrontend):
    """Entities to primitives, without the widths and tones that would blot out symbols."""

    def draw_entity(self, entity: DXFGraphic, properties: Properties) -> None:
        if entity.dxftype() not in _NOT_DRAWN and not _is_frozen_insert(entity, properties.layer):
            super().draw_entity(entity, properties)

    def draw_polyline_entity(self, entity: DXFGraphic, properties: Properties) -> None:
        if not (isinstance(entity, LWPolyline | Polyline) and entity.has_width):
            super().draw_polyline_entity(entity, properties)
            return
        centre_line, widths = make_path(entity), _widths(entity)
        if np.max(widths, initial=0) > _SOLID_WIDTH * _size([centre_line]):
            super().draw_polyline_entity(entity, properties)
        self.pipeline.draw_path(centre_line, properties)
        for segment, (first, last) in zip(entity.virtual_entities(), widths, strict=False):
            if first != last and isinstance(segment, Line):  # An arrowhead, which ezdxf loses after a shaft.
                start, end = segment.dxf.start.vec2, segment.dxf.end.vec2
                side = Vec2.from_angle((end - start).angle).orthogonal() / 2
                head = [start + side * first, end + side * last, end - side * last, start - side * first]
                self.pipeline.draw_filled_polygon(head, properties)

    def draw_hatch_pattern(self, polygon: DXFPolygon, paths: list[Path], properties: Properties) -> None:
        size, lines = _size(paths), 0.0
        for line in polygon.pattern.lines if polygon.pattern else ():
            period = sum(map(abs, line.dash_length_items))
            spacing = abs(Vec2.from_deg_angle(line.angle).det(line.offset))
            lines += (size / spacing if spacing else math.inf) * (max(1, size / period) if period else 1)
        if lines <= _HATCH_LINES:
            super().draw_hatch_pattern(polygon, paths, properties)
            return
        for path in paths:
            self.pipeline.draw_path(path, properties)


def _is_frozen_insert(entity: DXFGraphic, layer: str) -> bool:
    """Freezing hides a whole insert, whatever the layers of its parts. ezdxf takes it for switching off."""
    if not isinstance(entity, Insert) or entity.doc is None or layer not in entity.doc.layers:
        return False
    return entity.doc.layers.get(layer).is_frozen()


def _widths(polyline: LWPolyline | Polyline) -> list[tuple[float, ...]]:
    """The widths at the start and the end of each segment."""
    if isinstance(polyline, LWPolyline):
        defaults = (polyline.dxf.const_width,) * 2
        ends = [tuple(pair) for pair in polyline.get_points("se")]
    else:
        defaults = polyline.dxf.default_start_width, polyline.dxf.default_end_width
        ends = [(vertex.dxf.start_width, vertex.dxf.end_width) for vertex in polyline.vertices]
    segments = ends if polyline.is_closed else ends[:-1]
    return [pair if any(pair) else defaults for pair in segments]


def _size(paths: Iterable[Path]) -> float:
    box = BoundingBox(vertex for path in paths for vertex in path.control_vertices())
    return max(box.size.x, box.size.y) if box.has_data else 0.0


class _Pipeline(RenderPipeline2d):
    """Clips and dashes the primitives, and notes the text on the way."""

    def __init__(self, recorder: "_Recorder") -> None:
        super().__init__(recorder)
        self.texts: list[Text] = []

    def draw_line(self, start: AnyVec, end: AnyVec, properties: Properties) -> None:
        _limit_dashes(properties, math.hypot(end.x - start.x, end.y - start.y))
        super().draw_line(start, end, properties)

    def draw_path(self, path: Path, properties: Properties) -> None:
        if properties.linetype_pattern:
            _limit_dashes(properties, _size([path]))
        super().draw_path(path, properties)

    def draw_text(
        self, text: str, transform: Matrix44, properties: Properties, cap_height: float, dxftype: str = "TEXT"
    ) -> None:
        text = decode_dxf_unicode(text).encode(errors="replace").decode()
        drawn = drawable(text)
        width = self.text_engine.get_text_line_width(drawn, self.default_font_face, cap_height)
        corners = list(
            transform.transform_vertices([(0, 0), (width, 0), (width, cap_height), (0, cap_height)])
        )
        if text.strip() and self.clipping_portal.clip_point(corners[0].lerp(corners[2]).vec2) is not None:
            self.texts.append(Text(text.strip(), _box(np.array([corner.xyz[:2] for corner in corners]))))
        if properties.color.startswith("#ffffff"):
            properties.color = "#000000"  # Or it would be taken for a mask.
        super().draw_text(drawn, transform, properties, cap_height, dxftype)


def _limit_dashes(properties: Properties, length: float) -> None:
    if length > _DASHES * sum(properties.linetype_pattern) * properties.linetype_scale:
        properties.linetype_pattern = ()


class _Recorder(Backend):
    """Keeps the primitives as shapes."""

    def __init__(self) -> None:
        super().__init__()
        self.shapes: list[Shape] = []
        self.boxes: list[Box] = []
        self._lines = 0

    def draw_line(self, start: Vec2, end: Vec2, properties: BackendProperties) -> None:
        self.draw_solid_lines([(start, end)], properties)

    def draw_solid_lines(self, lines: Iterable[tuple[Vec2, Vec2]], properties: BackendProperties) -> None:
        self._add([np.array([(start.x, start.y), (end.x, end.y)]) for start, end in lines], properties, False)

    def draw_path(self, path: BkPath2d, properties: BackendProperties) -> None:
        self._add(_flattened([path]), properties, False)

    def draw_filled_paths(self, paths: Iterable[BkPath2d], properties: BackendProperties) -> None:
        self._add(_flattened(paths), properties, True)

    def draw_filled_polygon(self, points: BkPoints2d, properties: BackendProperties) -> None:
        self._add([points.np_vertices()] if len(points) else [], properties, True)

    def draw_point(self, pos: Vec2, properties: BackendProperties) -> None: ...
    def draw_image(self, image_data: ImageData, properties: BackendProperties) -> None: ...
    def set_background(self, color: Any) -> None: ...
    def clear(self) -> None: ...

    def _add(self, lines: list[NDArray[np.float64]], properties: BackendProperties, filled: bool) -> None:
        self._lines += len(lines)
        check(self._lines, MAX_SHAPES, "shapes on a page")
        if lines and math.isfinite(sum(box := _box(np.concatenate(lines)))):
            self.shapes.append(Shape(lines, properties.color, filled, _grey(properties.color, filled)))
            self.boxes.append(box)


def _flattened(paths: Iterable[BkPath2d]) -> list[NDArray[np.float64]]:
    lines = []
    for part in (part for path in paths for part in path.sub_paths()):
        line = part.np_vertices()
        if part.has_curves and 0 < (size := float(np.ptp(line, axis=0).max())) < math.inf:
            line = np.array([(point.x, point.y) for point in part.flattening(size / 2000, segments=2)])
        lines.append(line)
    return lines


def _box(points: NDArray[np.float64]) -> Box:
    (x0, y0), (x1, y1) = points.min(axis=0).tolist(), points.max(axis=0).tolist()
    return x0, y0, x1, y1


def _grey(colour: str, filled: bool) -> int:
    """Colours are pens, so all are black. Grey stays grey, and a white fill is a mask."""
    rgb = RGB.from_hex(colour[:7])
    if max(rgb) - min(rgb) > 24:
        return 0
    if filled:
        return min(rgb)
    return 0 if min(rgb) > 240 else min(*rgb, _PALEST_LINE)
