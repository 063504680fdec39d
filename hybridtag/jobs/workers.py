"""Where tasks run: in this process, in local workers, or on a Dask cluster."""

import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from hybridtag.core import extras
from hybridtag.errors import HybridtagError
from hybridtag.formats.passages import text_passages
from hybridtag.formats.writing.tagged import WriteOptions
from hybridtag.jobs.document_languages import DocumentLanguages
from hybridtag.jobs.steps import Result, Task, perform

if TYPE_CHECKING:
    from hybridtag.tagger import Tagger

_CONNECT_SECONDS = 10
_worker_tagger: "Tagger"


class Workers(NamedTuple):
    start: Callable[[Task], Callable[[], Result]]  # gives a function that waits for the task's result
    ahead: Callable[[], int]  # how many tasks to keep started


def workers(tagger: "Tagger", jobs: int, scheduler: str | None) -> AbstractContextManager[Workers]:
    if scheduler:
        return _cluster(tagger, scheduler)
    if jobs > 1:
        return _processes(tagger, jobs)
    return nullcontext(Workers(lambda task: lambda: perform(tagger, task), lambda: 0))


@contextmanager
def _processes(tagger: "Tagger", jobs: int) -> Iterator[Workers]:
    # Forked workers share the model, and the kernels that this first task loads or compiles.
    sample = DocumentLanguages(tagger).assign([*text_passages("", ["1. maja 2020."])])
    perform(tagger, Task(sample, "text", "conllu", WriteOptions()))
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    pool = ProcessPoolExecutor(jobs, context, _start_worker, (tagger,))
    try:
        pool.submit(int).result()  # forks now, before any other thread or output file exists
        yield Workers(lambda task: pool.submit(_perform_in_worker, task).result, lambda: 2 * jobs + 1)
    except BrokenExecutor as error:
        raise HybridtagError("a worker was killed, perhaps for lack of memory: use fewer --jobs") from error
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(tagger: "Tagger") -> None:
    global _worker_tagger
    _worker_tagger = tagger
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _perform_in_worker(task: Task) -> Result:
    return perform(_worker_tagger, task)


@contextmanager
def _cluster(tagger: "Tagger", address: str) -> Iterator[Workers]:
    distributed = extras.require("distributed", "dask", "--scheduler")
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise HybridtagError("no Dask scheduler answers: start one, or correct --scheduler", address) from error
    with client:
        if not client.nthreads():
            print(f"Waiting for a worker to join {address}", file=sys.stderr)
        # As a task's result, the tagger travels once to each worker and is made again if they all die.
        pickled = client.submit(bytes, pickle.dumps(tagger))

        def start(task: Task) -> Callable[[], Result]:
            future = client.submit(_perform_on_cluster, pickled, pickle.dumps(task), pure=False)
            return lambda: future.result()

        try:
            yield Workers(start, lambda: 2 * sum(client.nthreads().values()) + 1)
        except (distributed.KilledWorker, distributed.CancelledError, distributed.comm.CommClosedError) as error:
            raise HybridtagError(f"the cluster gave up ({type(error).__name__}): see its logs", address) from error


_unpickled = lru_cache(maxsize=2)(pickle.loads)


def _perform_on_cluster(tagger: bytes, task: bytes) -> Result:
    return perform(_unpickled(tagger), pickle.loads(task))
