"""Clocks, and the rows of the benchmark's report."""

import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

import psutil

Result = TypeVar("Result")


def timed(work: Callable[..., Result], *arguments: object, **options: object) -> tuple[float, Result]:
    start = time.perf_counter()
    result = work(*arguments, **options)
    return time.perf_counter() - start, result


def row(name: str, value: str) -> None:
    print(f"  {name:62} {value}", flush=True)


def process_row(name: str, *arguments: object) -> None:
    """Time a whole command: the median of seven runs, or of those that ten seconds allow."""
    runs: list[tuple[float, float]] = []
    while len(runs) < 7 and sum(seconds for seconds, _ in runs) < 10:
        runs.append(_command(*arguments))
    seconds, megabytes = sorted(runs)[len(runs) // 2]
    row(f"whole process: {name}", f"{seconds:.2f} s, {megabytes:.0f} MB")


def _command(*arguments: object) -> tuple[float, float]:
    start, peak = time.perf_counter(), 0
    words = [sys.executable, "-m", "inkgraph", *map(str, arguments)]
    process = psutil.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:  # the kernel's own peak would include this process, which it forked from
        time.sleep(0.01)
        with suppress(psutil.Error):
            peak = max(peak, process.memory_info().rss)
    if process.returncode:
        sys.exit(f"failed: inkgraph {arguments}")
    return time.perf_counter() - start, peak / 2**20
