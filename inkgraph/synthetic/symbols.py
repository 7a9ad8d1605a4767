"""Sixteen symbols, chosen to be hard in different ways.

No closed loop: door, capacitor, resistor. Fills: check-valve, pump, transistor, bath, hob.
Near twins: gate-valve and check-valve. A part of another: basin, of sink-unit.
Unlike their mirror images: bed, desk, door, sink-unit, check-valve, pump, transistor, capacitor, resistor.
The furniture has its back at the top.
"""

from inkgraph.synthetic.shapes import Symbol, arc, circle, line, polygon, rectangle, turn

_BASIN = [
    rectangle(0, 0, 84, 76),
    rectangle(12, 22, 72, 65, 14),
    circle(42 + 47j, 7),
    line(42 + 9j, 42 + 31j),
]
_CHAIR = line(-15 - 37.1j, -18 - 56j, *arc(-38j, 27, 131, 49), 18 - 56j, 15 - 37.1j)
_BOW_TIE = [polygon(0, -42 - 25j, -42 + 25j), polygon(0, 42 - 25j, 42 + 25j)]
_VALVE = [*_BOW_TIE, line(-62, -42), line(42, 62), line(0, -46j), line(-20 - 46j, 20 - 46j)]

FURNITURE = (
    Symbol(
        "bed",
        [
            rectangle(0, 0, 116, 148),
            rectangle(11, 11, 52, 37, 8),
            rectangle(64, 11, 105, 37, 8),
            line(49j, 76 + 49j, 116 + 89j, 76 + 89j, 76 + 49j),
        ],
    ),
    Symbol(
        "sofa",
        [
            line(20 + 18j, 20, 136, 136 + 18j),
            rectangle(0, 8, 20, 70, 7),
            rectangle(136, 8, 156, 70, 7),
            rectangle(20, 18, 78, 63),
            rectangle(78, 18, 136, 63),
        ],
    ),
    Symbol(
        "desk",
        [
            polygon(0, 140, 140 + 104j, 100 + 104j, *arc(80 + 66j, 20, 0, 90), 46j),
            rectangle(26, 13, 74, 31),
            circle(48 + 76j, 17),
            arc(48 + 76j, 29, 195, 345),
        ],
    ),
    Symbol("table", [circle(0, 40), *(_CHAIR * turn(72 * i) for i in range(5))]),
    Symbol(
        "bath",
        [rectangle(0, 0, 156, 74), polygon(12 + 17j, *arc(119 + 37j, 26, 90, -90), 12 + 57j)],
        [circle(30 + 37j, 5)],
    ),
    Symbol(
        "hob",
        [
            rectangle(0, 0, 104, 100),
            *(circle(complex(x, y), r) for x in (28, 76) for y, r in ((22, 12), (58, 15))),
        ],
        [rectangle(0, 86, 104, 100)],
    ),
    Symbol(
        "toilet",
        [
            rectangle(0, 0, 76, 30, 5),
            line(16 + 30j, *arc(38 + 78j, 30, 172, 368), 60 + 30j),
            polygon(27 + 45j, *arc(38 + 78j, 17, 170, 370), 49 + 45j),
        ],
    ),
    Symbol("basin", _BASIN),
    Symbol(
        "sink-unit",
        [*_BASIN, line(84, 152, 152 + 76j, 84 + 76j), *(line(97, 139) + 1j * y for y in (26, 43, 60))],
    ),
    Symbol("door", [line(-14, 0, 96j), arc(0, 96, 270, 360), line(96, 110)]),
)

_SCHEMATIC = (
    Symbol("gate-valve", _VALVE),
    Symbol("check-valve", _VALVE, _BOW_TIE[:1]),
    Symbol(
        "pump",
        [
            circle(0, 42),
            line(-42j, 66 - 42j, 66 - 18j, 38 - 18j),
            line(-26 + 33j, -42 + 60j, 42 + 60j, 26 + 33j),
        ],
        [polygon(22, -13 - 20j, -13 + 20j)],
    ),
    Symbol(
        "transistor",
        [
            circle(0, 46),
            line(-68, -18),
            line(-18 - 28j, -18 + 28j),
            line(-18 - 10j, 20 - 30j, 20 - 68j),
            line(-18 + 10j, 20 + 30j, 20 + 68j),
        ],
        [polygon(20 + 30j, -4 + 28j, 5 + 11j)],
    ),
    Symbol(
        "capacitor",
        [
            line(-58, -9),
            line(-9 - 38j, -9 + 38j),
            arc(69, 60, 141, 219),
            line(9, 58),
            line(-44 - 25j, -22 - 25j),
            line(-33 - 36j, -33 - 14j),
        ],
    ),
    Symbol("resistor", [line(-72, -48, *(16 * i - 40 - 22j * (-1) ** i for i in range(6)), 48, 72)]),
)

SYMBOLS = {symbol.name: symbol for symbol in FURNITURE + _SCHEMATIC}
