"""Floor plans: rooms, doors in their walls, and furniture standing against them."""

from dataclasses import replace

import numpy as np

from inkgraph.sheet import Box
from inkgraph.synthetic.drawing import LINE_WIDTH, Drawing, Pose
from inkgraph.synthetic.shapes import Polyline, Symbol, bounds, turn
from inkgraph.synthetic.symbols import SYMBOLS

WIDTH, HEIGHT, MARGIN = 2400, 1700, 110
SMALLEST_ROOM = 460
HALF_WALL = 11
SCALES = 0.8, 1.4

ROOMS = {
    "LIVING": ("table", "sofa", "sofa", "desk"),
    "KITCHEN": ("table", "sink-unit", "hob"),
    "BATH": ("bath", "toilet", "basin"),
    "BEDROOM": ("bed", "desk", "basin"),
    "STUDY": ("desk", "desk", "sofa"),
}


def floor_plan(seed: int, hollow: bool = False) -> Drawing:
    """A 4 MP plan furnished from `FURNITURE`. Its walls are solid, or double lines if `hollow`."""
    random = np.random.default_rng(seed)
    drawing = Drawing(WIDTH, HEIGHT)
    rooms = _divide((MARGIN, MARGIN, WIDTH - MARGIN, HEIGHT - MARGIN), random)
    _build_walls(drawing, rooms, hollow)
    floors = [(x0 + HALF_WALL, y0 + HALF_WALL, x1 - HALF_WALL, y1 - HALF_WALL) for x0, y0, x1, y1 in rooms]
    _hang_door(drawing, floors[0], random, entrance=True)
    for floor in floors:
        _hang_door(drawing, floor, random, entrance=False)
    for floor, use in zip(floors, np.resize(random.permutation(list(ROOMS)), len(floors)), strict=True):
        for name in ROOMS[use]:
            _furnish(drawing, floor, name, random)
        x, y = (floor[0] + floor[2]) / 2, (floor[1] + floor[3]) / 2
        if drawing.is_clear((x - 70, y - 12, x + 70, y + 12), margin=0):
            drawing.write(str(use), x, y)
    return drawing


def _divide(room: Box, random: np.random.Generator) -> list[Box]:
    """Cut across the longer side until no room can be cut again."""
    x0, y0, x1, y1 = room
    if max(x1 - x0, y1 - y0) <= 2 * SMALLEST_ROOM:
        return [room]
    if x1 - x0 > y1 - y0:
        x = round(random.uniform(x0 + SMALLEST_ROOM, x1 - SMALLEST_ROOM))
        return _divide((x0, y0, x, y1), random) + _divide((x, y0, x1, y1), random)
    y = round(random.uniform(y0 + SMALLEST_ROOM, y1 - SMALLEST_ROOM))
    return _divide((x0, y0, x1, y), random) + _divide((x0, y, x1, y1), random)


def _build_walls(drawing: Drawing, rooms: list[Box], hollow: bool) -> None:
    walls = [
        wall
        for x0, y0, x1, y1 in rooms
        for wall in ((x0, y0, x1, y0), (x0, y1, x1, y1), (x0, y0, x0, y1), (x1, y0, x1, y1))
    ]
    for wall in walls:
        _paint(drawing, wall, HALF_WALL, 0)
    if hollow:
        for wall in walls:
            _paint(drawing, wall, HALF_WALL - LINE_WIDTH, 255)


def _paint(drawing: Drawing, box: Box, margin: float, tone: int) -> None:
    x0, y0, x1, y1 = (round(edge) for edge in np.add(box, (-margin, -margin, margin, margin)))
    drawing.pixels[y0:y1, x0:x1] = tone


def _against_a_wall(floor: Box, name: str, random: np.random.Generator) -> Pose:
    """A pose in which the symbol's back lies along the face of one of the walls."""
    x0, y0, x1, y1 = floor
    angle = 90.0 * int(random.integers(4))
    pose = Pose(angle=angle, scale=random.uniform(*SCALES), mirrored=random.random() < 0.5)
    _, _, right, low = bounds(pose.apply(SYMBOLS[name]).points, -LINE_WIDTH / 2)
    x, y = random.uniform(x0 + right + 20, x1 - right - 20), random.uniform(y0 + low + 20, y1 - low - 20)
    x, y = {0: (x, y0 + low), 90: (x0 + right, y), 180: (x, y1 - low), 270: (x1 - right, y)}[int(angle)]
    return replace(pose, x=x, y=y)


def _hang_door(drawing: Drawing, floor: Box, random: np.random.Generator, entrance: bool) -> None:
    """Open a doorway in an outer wall if it is the entrance, and otherwise in an inner one."""
    door = SYMBOLS["door"]
    for _ in range(20):
        pose = _against_a_wall(floor, "door", random)
        posed = pose.apply(door)
        outward = -1j * turn(pose.angle)
        hinge, latch = posed.lines[0][1], posed.lines[-1][1]
        doorway = np.array([hinge, latch]) + np.array([[0], [2 * HALF_WALL - LINE_WIDTH]]) * outward
        behind = doorway[1, 0]
        indoors = MARGIN < behind.real < WIDTH - MARGIN and MARGIN < behind.imag < HEIGHT - MARGIN
        if indoors == entrance:
            continue
        if drawing.is_clear(bounds(posed.points), margin=40) and _is_plain_wall(drawing, doorway[1], outward):
            _paint(drawing, bounds(doorway.ravel()), LINE_WIDTH / 2, 255)
            drawing.draw(Symbol("jambs", list(doorway.T)))
            drawing.plant(door, pose)
            return


def _is_plain_wall(drawing: Drawing, far_face: Polyline, outward: complex) -> bool:
    """Whether no other wall joins this stretch from behind."""
    x0, y0, x1, y1 = (int(edge) for edge in bounds(far_face + 20 * outward, 12))
    return bool(drawing.pixels[y0:y1, x0:x1].all())


def _furnish(drawing: Drawing, floor: Box, name: str, random: np.random.Generator) -> None:
    x0, y0, x1, y1 = floor
    for _ in range(20):
        pose = _against_a_wall(floor, name, random)
        if name == "table":
            x, y = random.uniform(x0 + 130, x1 - 130), random.uniform(y0 + 130, y1 - 130)
            pose = replace(pose, x=x, y=y, angle=random.uniform(0, 360))
        if drawing.is_clear(bounds(pose.apply(SYMBOLS[name]).points), margin=26):
            drawing.plant(SYMBOLS[name], pose)
            return
