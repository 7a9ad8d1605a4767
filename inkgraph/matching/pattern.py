"""A symbol as a search holds it: the models of all its examples, and their probes."""

from collections.abc import Sequence
from dataclasses import dataclass

from inkgraph.errors import InputError
from inkgraph.graphs import Example, Floats
from inkgraph.matching.probes import Probes, probes_of
from inkgraph.matching.symmetry import symmetries_of
from inkgraph.matching.template import Model, model_of


@dataclass(frozen=True)
class Pattern:
    """Any of the models counts as the symbol."""

    name: str
    models: tuple[Model, ...]
    symmetries: tuple[Floats, ...]  # of each model
    probes: Probes
    text: float = 1.0  # see `score.weights`
    is_rival: bool = False  # a counter-example, which holds in any pose


def pattern_of(name: str, examples: Sequence[Example]) -> Pattern:
    """Prepare the examples of one symbol. Raises `InputError` for one that has no shape to look up."""
    models: list[Model] = []
    for example in examples:
        shaped = [model for tracing in example.tracings if (model := model_of(tracing))]
        if not shaped:
            raise InputError(
                example.source, "the example is only a line or a dot; include more of the symbol"
            )
        models += shaped
    symmetries = tuple(map(symmetries_of, models))
    return Pattern(name, tuple(models), symmetries, probes_of(models, symmetries))
