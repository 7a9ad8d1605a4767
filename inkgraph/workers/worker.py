"""A process that runs functions one at a time, so that a crash or a hang costs one page and no more.

It is a plain subprocess, because `multiprocessing` would run the user's script again, and cannot be used
from a daemon such as a Dask worker. Calls and their results travel as pickles through its pipes.
"""

import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import IO, Any, TypeVar, cast

from inkgraph.errors import InkgraphError, InputError

# The workers fill the cores already.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1")

Result = TypeVar("Result")


@dataclass(frozen=True)
class Failure:
    """Why a call gave no result."""

    cause: str


class Worker:
    """The process starts with the first call, and again after it has died."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    def call(self, function: Callable[[], Result], time_limit: float) -> Result | Failure:
        if self._process is None or self._process.poll() is not None:
            self.stop()
            self._process = _start()
        process = self._process
        assert process.stdin and process.stdout
        deadline = time.monotonic() + time_limit
        timer = threading.Timer(time_limit, process.kill)
        timer.daemon = True
        timer.start()
        try:
            _send(pickle.dumps(function), process.stdin)
            return cast(Result, pickle.load(process.stdout))
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            self.stop()
            if time.monotonic() >= deadline:
                return Failure(f"it took more than {time_limit:g} s, the limit for a page; see --time-limit")
            return Failure(_cause_of_death(process.wait()))
        finally:
            timer.cancel()

    def stop(self) -> None:
        """End the process, from any thread. A call in progress fails."""
        if process := self._process:
            with suppress(OSError), process:  # which closes the pipes and waits
                process.kill()


def _start() -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | ONE_THREAD | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        start_new_session=True,  # Ctrl-C is for the parent to handle
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),  # the same on Windows
    )


def _cause_of_death(status: int) -> str:
    if status >= 0:
        return f"its worker crashed with exit status {status}"
    hint = ", perhaps for want of memory" if -status == signal.SIGKILL else ""
    return f"its worker crashed ({signal.strsignal(-status)}){hint}"


def _send(value: object, pipe: IO[bytes]) -> None:
    pickle.dump(value, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def serve() -> None:
    """The worker's side."""
    # The pipes leave the standard streams: what a library prints must not get among the replies, and on
    # Windows a library that inspects standard input as it loads would wait for the thread that reads it.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    calls: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=[requests, calls], daemon=True).start()
    while True:
        _send(_attempt(calls.get()), replies)


def _listen(requests: IO[bytes], calls: queue.SimpleQueue[bytes]) -> None:
    """The pipe closes when the parent ends, however it ends, and then so does this process."""
    try:
        while True:
            calls.put(pickle.load(requests))
    finally:
        os._exit(0)


def _attempt(call: bytes) -> Any:
    try:
        return pickle.loads(call)()
    except InputError as error:
        return Failure(error.cause)
    except InkgraphError as error:
        return Failure(str(error))
    except MemoryError:
        return Failure("there is not enough memory for it")
    except Exception as error:
        return Failure(f"{type(error).__name__}: {error}")
