"""The one way in which hot loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def _compiled(function: Function, **options: Any) -> Function:
    shared: dict[str, Any] = {"cache": True, "nogil": True, "fastmath": True, "error_model": "numpy"}
    return cast(Function, numba.njit(**shared, **options)(function))


def jit(function: Function) -> Function:
    """Compile on first use and cache on disk. The loop runs without the GIL and may be vectorised."""
    return _compiled(function, _nrt=True)


def lean(function: Function) -> Function:
    """The same for a function that makes no array, which saves counting the references to those it uses."""
    return _compiled(function, _nrt=False)


def inlined(function: Function) -> Function:
    """The same for a small lean helper, which is pasted into its callers."""
    return _compiled(function, _nrt=False, forceinline=True)
