"""The one way in which hot loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def _compiler(**options: bool) -> Callable[[Function], Function]:
    compile = numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy", **options)
    return lambda function: cast(Function, compile(function))


def jit(function: Function) -> Function:
    """Compile on first use and cache on disk. The loop runs without the GIL and may be vectorised."""
    return _compiler(_nrt=True)(function)


def lean(function: Function) -> Function:
    """The same for a function that makes no array, which saves counting the references to those it uses."""
    return _compiler(_nrt=False)(function)


def inlined(function: Function) -> Function:
    """The same for a small lean helper, which is pasted into its callers."""
    return _compiler(_nrt=False, forceinline=True)(function)
