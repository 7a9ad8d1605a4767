"""Long work says so on standard error: with a bar on a terminal, and now and then a line in a log."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from threading import Event, Thread

from inkgraph.commands.output import note

QUIET = 1.0  # seconds before a bar appears, so that quick work neither flickers nor imports rich
FRAME = 0.1  # seconds between a bar's updates
LOG_INTERVAL = 15.0  # seconds between lines when there is no terminal


@contextmanager
def progress(description: str) -> Iterator[Callable[[int, int], None]]:
    """Yields `update(done, total)`. Work that never calls it shows the time that has passed."""
    work = _Work(description)
    shown = Thread(target=work.show_bar if sys.stderr.isatty() else work.show_lines, daemon=True)
    shown.start()
    try:
        yield work.update
    finally:
        work.finished.set()
        shown.join()


class _Work:
    def __init__(self, description: str) -> None:
        self.description = description
        self.finished = Event()
        self._started = time.monotonic()
        self._steps = 0, 0

    def update(self, done: int, total: int) -> None:
        self._steps = done, total

    def show_lines(self) -> None:
        while not self.finished.wait(LOG_INTERVAL):
            note(f"{self.description}: {self._state()}")

    def show_bar(self) -> None:
        if self.finished.wait(QUIET):
            return
        from rich.console import Console
        from rich.progress import BarColumn, Progress

        columns = self.description, BarColumn(), "{task.description}"
        with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(self._state(), total=None)
            while not self.finished.wait(FRAME):
                done, total = self._steps
                bar.update(task, description=self._state(), completed=done, total=total or None)

    def _state(self) -> str:
        done, total = self._steps
        elapsed = timedelta(seconds=round(time.monotonic() - self._started))
        return f"{done:,} of {total:,} after {elapsed}" if total else str(elapsed)
