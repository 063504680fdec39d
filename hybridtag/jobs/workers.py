"""Where tasks run: in this process, in local workers, or on a Dask cluster."""

import pickle
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

from hybridtag.core import extras
from hybridtag.core.processes import processes
from hybridtag.errors import HybridtagError
from hybridtag.formats.passages import text_passages
from hybridtag.formats.writing.tagged import WriteOptions
from hybridtag.jobs.document_languages import DocumentLanguages
from hybridtag.jobs.steps import Result, Task, perform

if TYPE_CHECKING:
    from hybridtag.tagger import Tagger

_CONNECT_SECONDS = 10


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
    with processes(jobs, tagger, perform) as start:
        yield Workers(start, lambda: 2 * jobs + 1)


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
