"""The one way in which hot loops are compiled."""

import os
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def _compiled(function: Function, **options: Any) -> Function:
    shared: dict[str, Any] = {"cache": True, "nogil": True, "fastmath": True, "error_model": "numpy"}
    compiled: Any = numba.njit(**shared, **options)(function)
    # Numba would watch only the function's own file, though callees and constants are compiled into it.
    callees = [each.py_func for each in function.__globals__.values() if isinstance(each, type(compiled))]
    files = {each.__code__.co_filename for each in (function, *callees, _compiled)}
    compiled._cache._cache_file._source_stamp = set(map(_fingerprint, set(map(os.path.dirname, files))))
    return cast(Function, compiled)


@cache
def _fingerprint(folder: str) -> int:
    return zlib.crc32(b"".join(file.read_bytes() for file in sorted(Path(folder).glob("*.py"))))


def jit(function: Function) -> Function:
    """Compile on first use and cache on disk. The loop runs without the GIL and may be vectorised."""
    return _compiled(function, _nrt=True)


def lean(function: Function) -> Function:
    """The same for a function that makes no array, which saves counting the references to those it uses."""
    return _compiled(function, _nrt=False)


def inlined(function: Function) -> Function:
    """The same for a small lean helper, which is pasted into its callers."""
    return _compiled(function, _nrt=False, forceinline=True)
