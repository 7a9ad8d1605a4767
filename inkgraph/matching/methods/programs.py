"""Linear and integer programs over variables between 0 and 1, solved by OR-Tools."""

from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from inkgraph.errors import InkgraphError
from inkgraph.matching.methods.drawings import Reals, Rows

WHOLE = 1e-6  # a value this near to 0 or 1 is one of them


class Solution(NamedTuple):
    values: Reals | None  # None if there is no solution, or none was found in time
    complete: bool


def solvers() -> Any:
    """The part of OR-Tools that takes a program as a matrix."""
    try:
        from ortools.linear_solver.python import model_builder_helper
    except ImportError:
        raise InkgraphError(
            "The methods product-graph, ilp and ensemble need OR-Tools: pip install ortools"
        ) from None
    return model_builder_helper


class Program:
    """Maximise `gains` times the variables, under the constraints that are added."""

    def __init__(self, gains: Reals) -> None:
        self._gains = gains
        self._terms: list[tuple[Rows, Rows, Reals]] = []
        self._least: list[float] = []
        self._most: list[float] = []

    def once(self, groups: Rows, variables: Rows, exactly: bool = False) -> None:
        """The variables of each group sum to at most 1, or to exactly 1."""
        rows, _ = self._rows(groups, float(exactly), 1.0)
        self._terms.append((rows, variables, np.ones(len(rows))))

    def within(self, groups: Rows, variables: Rows, bounds: Rows, factors: Reals) -> None:
        """The variables of each group sum to at most a multiple of another, which all its members name."""
        rows, first = self._rows(groups, -np.inf, 0.0)
        self._terms += [(rows, variables, np.ones(len(rows))), (rows[first], bounds[first], -factors[first])]

    def _rows(self, groups: Rows, least: float, most: float) -> tuple[Rows, Rows]:
        """Add a constraint for each group. Returns each member's constraint and each group's first."""
        _, first, rows = np.unique(groups, return_index=True, return_inverse=True)
        rows += len(self._least)
        self._least += [least] * len(first)
        self._most += [most] * len(first)
        return rows, first

    def relaxed(self, seconds: float) -> Solution:
        """Solve with variables that may be fractions."""
        return self._solve("glop", seconds, whole=False)

    def whole(self, seconds: float) -> Solution:
        """Solve with variables that are 0 or 1. Mostly the far quicker relaxed solution is such."""
        values, complete = self.relaxed(seconds / 2)
        if complete and (values is None or (np.abs(values - values.round()) < WHOLE).all()):
            return Solution(values, complete)
        return self._solve("scip", seconds / 2, whole=True)

    def _solve(self, name: str, seconds: float, whole: bool) -> Solution:
        tools, count = solvers(), len(self._gains)
        if not count:
            return Solution(np.zeros(0), True)
        rows, columns, factors = map(np.concatenate, zip(*self._terms, strict=True))
        matrix = csr_matrix((factors, (rows, columns)), (len(self._least), count))
        model, solver = tools.ModelBuilderHelper(), tools.ModelSolverHelper(name)
        bounds = np.array(self._least), np.array(self._most)
        model.fill_model_from_sparse_data(np.zeros(count), np.ones(count), -self._gains, *bounds, matrix)
        for variable in range(count if whole else 0):
            model.set_var_integrality(variable, True)
        if not whole:  # on small programs that takes longer than to solve them
            solver.set_solver_specific_parameters("use_preprocessing: false, use_scaling: false")
        solver.set_time_limit_in_seconds(seconds)
        solver.solve(model)
        complete = solver.status() in (tools.SolveStatus.OPTIMAL, tools.SolveStatus.INFEASIBLE)
        return Solution(solver.variable_values() if solver.has_solution() else None, complete)
