"""What comes between parsing a command and running it: quick imports, and word of a first compilation."""

import gc
import sys
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from typer.core import TyperCommand

from inkgraph.commands.output import note

COMPILING = "Compiling the hot loops. This is done once, and can take a minute."


class Command(TyperCommand):
    """A command that needs no compiled loop."""

    def invoke(self, ctx: Any) -> Any:
        self.prepare()
        return super().invoke(ctx)

    def prepare(self) -> None:
        _import_without("neo4j", "pandas", "pyarrow")


class CompiledCommand(Command):
    """A command that reads or matches drawings."""

    def prepare(self) -> None:
        super().prepare()
        _import_without("numba.np.arraymath", "scipy.linalg.cython_blas")
        _listen_for_compiling()


def announce_first_extraction() -> None:
    """Worker processes compile where no listener hears them, so look for what they would have cached."""
    from inkgraph.ingest import thinning

    folder = Path(thinning.degree.stats.cache_path)  # type: ignore[attr-defined]
    if not any(folder.glob("thinning.*.nbi")):
        _announce_compiling()


@cache
def _import_without(module: str, *companions: str) -> None:
    """Importing takes longer than searching, and a module may import heavy companions just to see them.

    They stay importable afterwards.
    """
    gc.set_threshold(100_000)  # imports make many objects and no garbage
    hidden = [name for name in companions if name not in sys.modules]
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    try:
        import_module(module)
    finally:
        for name in hidden:
            del sys.modules[name]
    gc.freeze()  # nor need they be examined at exit


@cache
def _listen_for_compiling() -> None:
    from numba.core import event

    class Listener(event.Listener):
        def on_start(self, event: object) -> None:
            _announce_compiling()

        def on_end(self, event: object) -> None:
            pass

    event.register("numba:compile", Listener())  # which a load from the cache does not raise


@cache
def _announce_compiling() -> None:
    note(COMPILING)
