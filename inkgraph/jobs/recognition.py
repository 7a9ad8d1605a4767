"""Name isolated symbols: spot each model in the symbol and the symbol in the model."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from inkgraph.errors import InputError
from inkgraph.filenames import PathLike
from inkgraph.graphs import Ink
from inkgraph.jobs import examples
from inkgraph.jobs.symbols import patterns_of
from inkgraph.matching import score
from inkgraph.matching.isolated import Isolated
from inkgraph.matching.pattern import Pattern
from inkgraph.types.requests import Examples, Source

WHOLE = 0.6  # a match that spans less of the picture than this is a part of it
FAINTEST = 0.1  # lower than a search's lowest score, since here some model is expected to fit
FORWARD = 2 / 3  # the weight of finding the model in the picture: a picture has clutter, and a model has none


@dataclass(frozen=True)
class Recognition:
    """The model that a picture is most like, and the next. With no likeness at all a name is None."""

    source: str
    symbol: str | None
    score: float  # the weighted mean of the two directions, 0 to 1
    accepted: bool
    runner_up: str | None
    runner_up_score: float
    error: str | None = None  # why the picture could not be used


def recognize(pictures: Source | Iterable[Source], models: Examples) -> list[Recognition]:
    """Name each picture after a model. A folder's entries are the models. No archive is needed."""
    known = [_Picture(pattern) for pattern in patterns_of(examples.named(models, legend=True), _no_pages)]
    sources = examples.named({"pictures": examples.listed(pictures)})["pictures"]
    return [_recognition(source, known) for source in sources]


class _Picture:
    """A symbol both as something to find and as a page to search."""

    def __init__(self, pattern: Pattern) -> None:
        self.pattern = pattern
        self._pages = list(map(Isolated, pattern.models))

    def likeness(self, model: "_Picture") -> float:
        return round(FORWARD * self._holds(model) + (1 - FORWARD) * model._holds(self), 4)

    def _holds(self, other: "_Picture") -> float:
        """The score of the other's best match that spans this symbol."""
        weights = score.weights()
        terms = np.concatenate(
            [p.terms(other.pattern, weights, -np.log(FAINTEST), WHOLE) for p in self._pages]
        )
        return float(np.exp(-terms @ weights).max(initial=0))


def _recognition(source: Source, known: Sequence[_Picture]) -> Recognition:
    name = examples.label(source)
    try:
        picture = _Picture(*patterns_of({name: [source]}, _no_pages))
    except InputError as error:
        return Recognition(name, None, 0.0, False, None, 0.0, error.cause)
    likeness = {model.pattern.name: picture.likeness(model) for model in known}
    ranked = sorted(((n, value) for n, value in likeness.items() if value), key=lambda pair: -pair[1])
    best, second, *_ = *ranked, (None, 0.0), (None, 0.0)
    return Recognition(name, *best, best[1] >= score.ACCEPTED, *second)


def _no_pages(document: PathLike, page: int) -> Ink:
    raise InputError(document, "recognition takes files or pixels, not boxes on an archive's pages")
