"""Cutting the work into steps. They depend on the inputs alone, so any number of workers gives the same bytes."""

from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import TYPE_CHECKING, Any, NamedTuple

from hybridtag import formats
from hybridtag.core.batch import Batch, Block
from hybridtag.core.excerpts import select
from hybridtag.errors import InputError
from hybridtag.formats.inputs import records
from hybridtag.formats.passages import Passage, ReadOptions, Record
from hybridtag.formats.writing.joining import Draft
from hybridtag.formats.writing.tagged import Tagged, WriteOptions
from hybridtag.jobs.document_languages import DocumentLanguages
from hybridtag.jobs.targets import Target

if TYPE_CHECKING:
    from hybridtag.tagger import Tagger

BATCH_SIZE = 100_000  # characters, and the rest of a block: about 25,000 tokens
_PASSAGE_COST = 40


class Task(NamedTuple):
    """One batch to tag and write."""

    passages: list[Passage]
    source: str
    to: str
    writing: WriteOptions
    number: int = 1  # of its first passage, among those of the output

    def __reduce__(self) -> tuple[Any, ...]:
        """The passages go to a worker as columns, since a named tuple is slow to pickle."""
        blocks, *others = zip(*self.passages, strict=True)
        return _unpickled_task, (list(zip(*blocks, strict=True)), others, *self[1:])


def _unpickled_task(block_columns: list[tuple[Any, ...]], others: list[tuple[Any, ...]], *rest: Any) -> Task:
    blocks = map(tuple.__new__, repeat(Block), zip(*block_columns, strict=True))
    return Task([*map(tuple.__new__, repeat(Passage), zip(blocks, *others, strict=True))], *rest)


class Result(NamedTuple):
    drafts: list[Draft]
    tokens: int


class Mark(NamedTuple):
    """A record too long to hold back starts here."""


class Failure(NamedTuple):
    """A record is left out."""

    message: str
    withdraws: bool  # part of it was given out, since the last mark


Step = Task | Mark | Failure


def perform(tagger: "Tagger", task: Task) -> Result:
    runs = tagger.tag_runs([passage.block for passage in task.passages])
    batches = {id(batch): batch for batch, _ in runs}.values()
    tokens = sum(len(batch.word) for batch in batches)
    is_whole = (passage.first and passage.last for passage in task.passages)
    if len(runs) > len(batches) and task.to in formats.UNNUMBERED and all(is_whole):
        return Result([Draft(_written_by_model(task, runs))], tokens)
    write, drafts, done = formats.writer(task.source, task.to), list[Draft](), 0
    for batch, blocks in runs:
        passages = task.passages[done : done + len(blocks)]
        drafts += write(Tagged(select(batch, blocks), passages, task.writing, task.number + done))
        done += len(blocks)
    return Result(drafts, tokens)


def _written_by_model(task: Task, runs: Sequence[tuple[Batch, range]]) -> bytes:
    """For documents that alternate between models. Writing a short run of them would be mostly fixed costs."""
    batches, documents = [batch for batch, blocks in runs for _ in blocks], {}
    for key, batch in {id(batch): batch for batch in batches}.items():
        passages = [passage for passage, own in zip(task.passages, batches, strict=True) if own is batch]
        tagged = Tagged(batch, passages, task.writing, None)
        documents[key] = iter(formats.documents(task.to, tagged, annotated=task.source == task.to))
    return "".join([next(documents[id(batch)]) for batch in batches]).encode()


def steps(target: Target, reading: ReadOptions, writing: WriteOptions, languages: DocumentLanguages) -> Iterator[Step]:
    number = 1
    for step in _cut_steps(target, reading, writing):
        if isinstance(step, Task):
            yield step._replace(passages=languages.assign(step.passages), number=number)
            number += len(step.passages)
        else:
            yield step


def _cut_steps(target: Target, reading: ReadOptions, writing: WriteOptions) -> Iterator[Step]:
    """Short records share tasks, and only once they have been read to the end. A long one has tasks of its own."""
    ready: list[Passage] = []
    ready_size, source = 0, target.inputs[0].format
    for entry in target.inputs:
        if ready and entry.format != source:
            yield Task(ready, source, target.format, writing)
            ready, ready_size = [], 0
        source = entry.format
        for record in records(entry, reading):
            try:
                start, size = _take(record)
            except InputError as error:
                yield Failure(str(error), withdraws=False)
                continue
            if ready and ready_size + size > BATCH_SIZE:
                yield Task(ready, source, target.format, writing)
                ready, ready_size = [], 0
            if size > BATCH_SIZE:
                yield from _long_record(Task(start, source, target.format, writing), record)
            else:
                ready += start
                ready_size += size
    if ready:
        yield Task(ready, source, target.format, writing)


def _take(record: Record) -> tuple[list[Passage], int]:
    """The record's next passages, until they fill more than a batch."""
    passages, size = [], 0
    for passage in record:
        passages.append(passage)
        size += len(passage.block.text) + passage.bulk // 16 + _PASSAGE_COST
        if size > BATCH_SIZE:
            break
    return passages, size


def _long_record(task: Task, record: Record) -> Iterator[Step]:
    yield Mark()
    while task.passages:
        yield task
        try:
            task = task._replace(passages=_take(record)[0])
        except InputError as error:
            # A stream cannot take back what it was given, so its document is at least closed.
            if task.source != task.to and not (last := task.passages[-1]).last:
                yield task._replace(passages=[Passage(Block(""), last.document, 0, first=False, last=True)])
            yield Failure(str(error), withdraws=True)
            return
