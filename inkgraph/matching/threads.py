"""The threads of a search. Its compiled loops and its reads from the store release the GIL."""

from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager

import cv2

THREADS = min(cv2.getNumberOfCPUs(), 8)


@contextmanager
def threads() -> Iterator[Executor]:
    """A pool whose waiting work is dropped on an error or Ctrl-C."""
    pool = ThreadPoolExecutor(THREADS)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)
