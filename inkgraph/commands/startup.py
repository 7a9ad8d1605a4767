"""Importing takes longer than searching, so a search command imports no more than it needs."""

import gc
import sys
from importlib import import_module

# Each of these imports heavy packages merely to see if they are there, for features that we do not use.
PROBES = {"neo4j": ("pandas", "pyarrow"), "numba.np.arraymath": ("scipy.linalg.cython_blas",)}


def prepare() -> None:
    """Import the driver and Numba without their optional companions, which stay importable afterwards."""
    gc.set_threshold(100_000)  # imports make many objects and no garbage
    for module, companions in PROBES.items():
        hidden = [name for name in companions if name not in sys.modules]
        sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
        try:
            import_module(module)
        finally:
            for name in hidden:
                del sys.modules[name]
    gc.freeze()  # nor need they be examined at exit
