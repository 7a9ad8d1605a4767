"""Runs calls in worker processes, on this machine or on those of a Dask cluster."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

import cv2

from inkgraph.errors import InkgraphError
from inkgraph.workers import TIME_LIMIT
from inkgraph.workers.worker import Failure, Worker

AHEAD = 3
"""Calls in flight for each worker: enough to ride out a slow page, and few enough to hold their results."""

CONNECT_TIME = 10

Tag = TypeVar("Tag")
Result = TypeVar("Result")

_thread = threading.local()


@dataclass(frozen=True)
class Pool:
    """`submit` starts a call and returns a wait for its result. `width` counts the workers."""

    submit: Callable[[Callable[[], Any]], Callable[[], Any]]
    width: Callable[[], int]

    def map(
        self, calls: Iterable[tuple[Tag, Callable[[], Result]]]
    ) -> Iterator[tuple[Tag, Result | Failure]]:
        """The results in the order of the calls, each with its tag. Calls are drawn as they are needed."""
        flying: deque[tuple[Tag, Callable[[], Any]]] = deque()
        for tag, call in calls:
            flying.append((tag, self.submit(call)))
            if len(flying) >= AHEAD * self.width():
                tag, wait = flying.popleft()
                yield tag, wait()
        for tag, wait in flying:
            yield tag, wait()


@contextmanager
def local_pool(size: int | None = None, time_limit: float = TIME_LIMIT) -> Iterator[Pool]:
    """One worker for each core by default. None is started until there is a call for it."""
    size = size or cv2.getNumberOfCPUs()  # which heeds affinity and a container's quota
    workers: list[Worker] = []
    threads = ThreadPoolExecutor(size, initializer=lambda: workers.append(_own_worker()))
    try:
        yield Pool(lambda call: threads.submit(_isolated, call, time_limit).result, lambda: size)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        for worker in workers:
            worker.stop()
        threads.shutdown()


@contextmanager
def dask_pool(address: str, time_limit: float) -> Iterator[Pool]:
    """Each thread of the cluster has a worker process, so a bad file cannot take a Dask worker down."""
    try:
        import distributed
    except ImportError as error:
        raise InkgraphError("A scheduler needs Dask: pip install distributed") from error
    try:
        client = distributed.Client(address, timeout=CONNECT_TIME, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InkgraphError(f"Cannot reach the Dask scheduler at {address}: {error}") from error

    def submit(call: Callable[[], Any]) -> Callable[[], Any]:
        future = client.submit(_isolated, call, time_limit, pure=False)

        def wait() -> Any:
            try:
                return future.result()
            except distributed.KilledWorker:
                return Failure("every Dask worker that took it up died")
            except Exception as error:
                raise InkgraphError(f"The Dask cluster at {address} failed: {error}") from error

        return wait

    with client:
        yield Pool(submit, lambda: max(1, sum(client.nthreads().values())))


def _own_worker() -> Worker:
    if not hasattr(_thread, "worker"):
        _thread.worker = Worker()
    worker: Worker = _thread.worker
    return worker


def _isolated(call: Callable[[], Result], time_limit: float) -> Result | Failure:
    return _own_worker().call(call, time_limit)
