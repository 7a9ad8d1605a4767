"""`inkgraph evaluate` and `recognize`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from inkgraph.commands import asking
from inkgraph.commands.options import FAILED, PARTLY_FAILED, ArchiveOption, Format, FormatOption
from inkgraph.commands.output import note, plural, print_json, print_rows
from inkgraph.commands.progress import progress
from inkgraph.matching.methods import Method

if TYPE_CHECKING:
    from inkgraph.evaluation.scoring import Evaluation, Ranking


def evaluate(
    truth: Annotated[
        Path, typer.Argument(metavar="TRUTH", help="A CSV or COCO file, or a folder of SESYD or YOLO files.")
    ],
    examples: asking.ExamplesArgument = None,
    box: asking.BoxOption = None,
    k: Annotated[
        int | None, typer.Option("-k", min=1, metavar="N", help="Score the N best, not all accepted regions.")
    ] = None,
    method: Annotated[
        list[Method] | None,
        typer.Option(
            metavar="NAME", help="A matcher to score, as for `query`. Repeat it to compare several."
        ),
    ] = None,
    iou: Annotated[
        float, typer.Option(min=0.01, max=1, metavar="SHARE", help="The overlap that finds a true box.")
    ] = 0.5,
    document: asking.DocumentOption = None,
    plots: Annotated[
        Path | None,
        typer.Option(metavar="DIR", file_okay=False, help="Write precision-recall and ROC plots here."),
    ] = None,
    archive: ArchiveOption = "default",
    format: FormatOption = Format.TABLE,
) -> None:
    """Score searches against ground truth. Examples are named after its labels, as in a legend.

    Example: inkgraph evaluate truth.csv queries/ -k 200 --plots plots/
    """
    from inkgraph.archive import Archive
    from inkgraph.evaluation.plots import write_plots

    legend = asking.queries_of(examples, box, legend=True)
    with Archive(archive) as opened, progress("Evaluating"):
        evaluations = {
            each.value: opened.evaluate(truth, legend, k=k, method=each, iou=iou, documents=document or ())
            for each in method or [Method.DEFAULT]
        }
    reports = [_report(*pair) for pair in evaluations.items()]
    if format is Format.JSON:
        print_json({"methods": reports})
    else:
        rows = [
            {"method": each["method"], **row}
            for each in reports
            for row in (*each["symbols"], each["overall"])
        ]
        print_rows(rows, format)
    if cut := [name for name, evaluation in evaluations.items() if not evaluation.complete]:
        note(f"A limit cut some searches of: {', '.join(cut)}")
    if plots:
        note(f"Wrote {plural(len(write_plots(plots, evaluations)), 'plot')} to {plots}")


def recognize(
    pictures: Annotated[
        list[Path], typer.Argument(metavar="PICTURE", readable=False, help="Isolated symbols, or folders.")
    ],
    models: Annotated[Path, typer.Option(metavar="DIR", help="One file or subfolder for each known symbol.")],
    format: FormatOption = Format.TABLE,
) -> None:
    """Name isolated symbols after the models most like them.

    Example: inkgraph recognize cuttings/ --models legend/
    """
    from inkgraph.jobs import recognition

    with progress("Recognizing"):
        results = recognition.recognize(pictures, models)
    rows = list(map(vars, results))
    if format is Format.JSON:
        print_json({"results": rows})
    else:
        print_rows(rows, format)
    if failed := sum(result.error is not None for result in results):
        note(f"{failed} of the pictures could not be used.")
        raise typer.Exit(FAILED if failed == len(results) else PARTLY_FAILED)


def _report(method: str, evaluation: "Evaluation") -> dict[str, Any]:
    seconds = evaluation.seconds
    return {
        "method": method,
        "complete": evaluation.complete,
        "symbols": [_row(name, each, each.ap, seconds[name]) for name, each in evaluation.symbols.items()],
        "overall": _row("all", evaluation.overall, evaluation.map, sum(seconds.values())),
    }


def _row(symbol: str, ranking: "Ranking", ap: float, seconds: float) -> dict[str, Any]:
    """A symbol with no true box has no recall to speak of."""
    shares = {"precision": ranking.precision, "recall": ranking.recall, "f1": ranking.f1, "ap": ap}
    return {
        "symbol": symbol,
        "true": ranking.true,
        "returned": ranking.returned,
        "found": ranking.found,
        **{name: round(share, 4) if ranking.true else None for name, share in shares.items()},
        "seconds": round(seconds, 3),
    }
