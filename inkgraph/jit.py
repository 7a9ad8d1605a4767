"""The one way in which hot loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def jit(function: Function) -> Function:
    """Compile on first use and cache on disk. The loop runs without the GIL and may be vectorised."""
    options = numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
    return cast(Function, options(function))


def inlined(function: Function) -> Function:
    """The same for a small helper, pasted into its callers so that passing arrays to it costs nothing."""
    options = numba.njit(cache=True, nogil=True, fastmath=True, error_model="numpy", forceinline=True)
    return cast(Function, options(function))
