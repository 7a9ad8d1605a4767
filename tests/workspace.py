"""The files that the docs' examples name."""

import manuscript
import numpy as np
from PIL import Image

from inkgraph.synthetic import SYMBOLS, Drawing, Pose, example
from inkgraph.synthetic.forms import form

SPOTS = [(x, y) for y in (150, 450) for x in (150, 450, 750)]
FIRST = ["gate-valve", "pump", "check-valve", "pump", "gate-valve", "transistor"]
SECOND = ["pump", "gate-valve", "resistor", "gate-valve", "capacitor", "pump"]
LEGEND = {"valve": "gate-valve", "pump": "pump"}


def furnish(folder):
    _drawings(folder)
    _handwriting(folder)
    _forms(folder)
    (folder / "question.cypher").write_text("MATCH (p:Page {archive: $archive}) RETURN p.id LIMIT $limit")


def _drawings(folder):
    first, second, revised = _sheet(FIRST), _sheet(SECOND), _sheet([*SECOND[:-1], "hob"])
    _save(folder / "plans/plan.pdf", first.pixels, second.pixels)
    _save(folder / "plans/level-2/A-201.png", second.pixels)
    _save(folder / "plans/superseded/A-201.png", second.pixels)
    _save(folder / "revised.pdf", first.pixels, revised.pixels)
    _save(folder / "valve.png", example(SYMBOLS["gate-valve"]))
    _save(folder / "check-valve.png", example(SYMBOLS["check-valve"]))
    truth = ["document,page,label,x0,y0,x1,y1"]
    for label, name in LEGEND.items():
        for part, scale in ("legend", 1), ("queries", 1), ("cuttings", 1.3):
            _save(folder / part / f"{label}.png", example(SYMBOLS[name], scale))
        for page, drawing in enumerate((first, second), 1):
            boxes = (planted.box for planted in drawing.truth if planted.label == name)
            truth += [",".join(map(str, ["plan.pdf", page, label, *box])) for box in boxes]
    (folder / "truth.csv").write_text("\n".join(truth))


def _handwriting(folder):
    page = manuscript.page(1, lines=3)
    page.save(folder / "letters/volume-2/270.jpg")
    page.outline(folder / "outlines/270.svg")
    for seed, name in enumerate(["lemon.png", "lemon/a.png", "lemon/b.png", "snippets/a.png"]):
        _save(folder / name, manuscript.word("lemon", seed))


def _forms(folder):
    _save(folder / "forms/invoice/a.png", form(0, 0))
    _save(folder / "forms/order/b.png", form(1, 0))
    _save(folder / "form.png", form(0, 1))
    _save(folder / "scan.tiff", np.rot90(_sheet(FIRST).pixels))


def _sheet(names):
    drawing = Drawing(900, 600)
    for place, (name, (x, y)) in enumerate(zip(names, SPOTS, strict=True)):
        drawing.plant(SYMBOLS[name], Pose(x, y, angle=90.0 * place))
    return drawing


def _save(path, *pages):
    """In a PDF a pixel is a point, and it is stored without loss."""
    first, *rest = (Image.fromarray(page > 127 if path.suffix == ".pdf" else page) for page in pages)
    path.parent.mkdir(parents=True, exist_ok=True)
    first.save(path, **({"save_all": True, "append_images": rest} if rest else {}))
