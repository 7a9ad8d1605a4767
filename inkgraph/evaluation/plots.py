"""Precision-recall and ROC curves, as SVG."""

from collections.abc import Mapping, Sequence
from colorsys import hls_to_rgb
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement

from inkgraph.evaluation.scoring import Evaluation, Ranking

Curve = Sequence[tuple[float, float]]

SIDE, MARGIN, LEGEND, LINE = 420, 60, 260, 18
TICKS = 5


def write_plots(folder: Path, evaluations: Mapping[str, Evaluation]) -> list[Path]:
    """Plot each method over all symbols. Where there is one method, plot each symbol too."""
    rankings = [(method, evaluation.overall) for method, evaluation in evaluations.items()]
    if len(evaluations) == 1:
        (evaluation,) = evaluations.values()
        rankings += [(name, ranking) for name, ranking in evaluation.symbols.items() if ranking.true]
    folder.mkdir(parents=True, exist_ok=True)
    plots = {
        folder / "precision-recall.svg": ("recall", "precision", precision_recall),
        folder / "roc.svg": ("share of the wrong hits", "recall", roc),
    }
    for path, (across, up, curve) in plots.items():
        plot = _plot([(name, curve(ranking)) for name, ranking in rankings], across, up)
        ElementTree(plot).write(path, encoding="utf-8")
    return list(plots)


def precision_recall(ranking: Ranking) -> Curve:
    """Recall and precision down to each rank."""
    return [(right / max(ranking.true, 1), right / (right + wrong)) for right, wrong in ranking.counts()]


def roc(ranking: Ranking) -> Curve:
    """A search has no true negatives, so the false positive rate is taken over the wrong hits returned."""
    negatives = max(ranking.returned - ranking.found, 1)
    points = [(wrong / negatives, right / max(ranking.true, 1)) for right, wrong in ranking.counts()]
    return [(0, 0), *points, (1, ranking.recall)]


def _plot(curves: Sequence[tuple[str, Curve]], across: str, up: str) -> Element:
    size = f"0 0 {MARGIN + SIDE + LEGEND} {2 * MARGIN + max(SIDE, LINE * len(curves))}"
    svg = Element("svg", xmlns="http://www.w3.org/2000/svg", viewBox=size, style="font: 13px sans-serif")
    SubElement(svg, "rect", width="100%", height="100%", fill="white")
    for share in (tick / TICKS for tick in range(TICKS + 1)):
        _line(svg, [(share, 0), (share, 1)], "#ddd", 1)
        _line(svg, [(0, share), (1, share)], "#ddd", 1)
        _text(svg, f"{share:g}", share, -0.05)
        _text(svg, f"{share:g}", -0.05, share - 0.01)
    _text(svg, across, 0.5, -0.11)
    _text(svg, up, 0, 1.05)
    for number, (name, curve) in enumerate(curves):
        red, green, blue = (round(255 * part) for part in hls_to_rgb(0.6 + 0.382 * number, 0.4, 0.75))
        colour = f"#{red:02x}{green:02x}{blue:02x}"
        _line(svg, curve, colour, 1.5 if number else 3)
        _text(svg, name, 1.05, 0.98 - number * LINE / SIDE, colour, "start")
    return svg


def _place(x: float, y: float) -> tuple[str, str]:
    return f"{MARGIN + x * SIDE:.1f}", f"{MARGIN + (1 - y) * SIDE:.1f}"


def _line(svg: Element, curve: Curve, colour: str, width: float) -> None:
    points = " ".join(",".join(_place(*point)) for point in curve)
    SubElement(svg, "polyline", {"stroke-width": str(width)}, points=points, stroke=colour, fill="none")


def _text(svg: Element, text: str, x: float, y: float, colour: str = "#333", anchor: str = "middle") -> None:
    left, top = _place(x, y)
    element = SubElement(svg, "text", {"text-anchor": anchor}, x=left, y=top, fill=colour)
    element.text = "".join(letter if letter.isprintable() else "?" for letter in text)
