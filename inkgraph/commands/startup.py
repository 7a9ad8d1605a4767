"""What comes between parsing a command and running it: quick imports, and word of a first compilation."""

import gc
import os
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

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if "" in args:  # as a path it would mean the working directory
            ctx.fail("An argument is empty. Is a shell variable not set?")
        return super().parse_args(ctx, args)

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


def insist_on_utf8() -> None:
    """Start again in UTF-8 mode if the locale has another encoding, or a file would have a name in each."""
    if sys.getfilesystemencoding() != "utf-8" and os.environ.get("PYTHONUTF8") != "1":
        os.execve(sys.executable, [sys.executable, *sys.orig_argv[1:]], os.environ | {"PYTHONUTF8": "1"})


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
