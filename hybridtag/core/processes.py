"""Worker processes that each hold one object, such as a tagger."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

from hybridtag.errors import HybridtagError

_Held = TypeVar("_Held")
_Given = TypeVar("_Given")
_Answer = TypeVar("_Answer")
_held: Any = None


@contextmanager
def processes(
    count: int, held: _Held, work: Callable[[_Held, _Given], _Answer]
) -> Iterator[Callable[[_Given], Callable[[], _Answer]]]:
    """Gives a function that starts a task, and in turn gives a function that waits for its result.

    On Linux the workers are forked, and share what `held` has loaded so far.
    """
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    pool = ProcessPoolExecutor(count, context, _start, (held,))
    try:
        pool.submit(int).result()  # forks now, before any other thread or output file exists
        yield lambda task: pool.submit(_perform, work, task).result
    except BrokenExecutor as error:
        raise HybridtagError("a worker was killed, perhaps for lack of memory: use fewer jobs") from error
    finally:
        pool.shutdown(cancel_futures=True)


def _start(held: object) -> None:
    global _held
    _held = held
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _perform(work: Callable[[Any, _Given], _Answer], task: _Given) -> _Answer:
    return work(_held, task)
