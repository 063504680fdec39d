"""A run: this process reads and writes in order, while workers tag the steps ahead."""

import sys
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import groupby, islice
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from hybridtag import formats
from hybridtag.core.files import STDIN, StrPath, files_read
from hybridtag.core.outputs import Output, beside, is_stream, write_errors
from hybridtag.errors import UsageError
from hybridtag.formats.inputs import TextOptions
from hybridtag.formats.text.writer import byte_order_mark
from hybridtag.formats.writing.joining import Joiner
from hybridtag.formats.writing.tagged import WriteOptions
from hybridtag.jobs.document_languages import DocumentLanguages
from hybridtag.jobs.journal import Journal, OutputPlace, RunState
from hybridtag.jobs.own_output import IsOwn
from hybridtag.jobs.progress import Progress
from hybridtag.jobs.steps import Failure, Mark, Result, Task, steps
from hybridtag.jobs.targets import Destination, Plan, Target
from hybridtag.jobs.workers import Workers, workers

if TYPE_CHECKING:
    from hybridtag.tagger import Tagger

CHECKPOINT_SECONDS = 1.0
# Once a block of this size has been freed, glibc keeps each batch's memory for the next, and does not map it anew.
_SCRATCH_BYTES = 30 << 20


class RunOptions(NamedTuple):
    text: TextOptions = TextOptions()
    offsets: bool = False
    confidence: bool = False
    parse: bool = False
    normalise: bool = False
    tei_profile: str | None = None
    jobs: int = 1
    scheduler: str | None = None
    resume: bool = False
    # What else the output depends on, which a resumed run must repeat.
    settings: object = None
    resources: Sequence[StrPath] = ()


class _Started(NamedTuple):
    target: int
    step: Callable[[], Result] | Mark | Failure | None  # None ends the target
    bytes_read: int


def run(tagger: "Tagger", plan: Plan, options: RunOptions, destination: Destination, is_own: IsOwn) -> int:
    """Tag a plan's inputs, and return how many documents were left out."""
    journal = _journal(tagger, plan, options)
    if options.resume and not journal:
        raise UsageError("--resume needs files to read, and a file or folder after -o")
    stopped = journal.load() if journal and options.resume else None
    # The stopped run has passed this check, and the files that are there now are its own.
    plan.check(destination._replace(force=True) if stopped else destination, is_own)
    np.empty(_SCRATCH_BYTES, np.uint8)
    to_terminal = plan.targets[0].path is None and sys.stdout.isatty()
    total_bytes = sum(entry.size for target in plan.targets for entry in target.inputs)
    with (
        workers(tagger, options.jobs, options.scheduler) as pool,
        closing(Progress(total_bytes, shown=sys.stderr.isatty() and not to_terminal)) as progress,
    ):
        return _Run(tagger, plan, options, journal, stopped, progress).write_all(pool)


def _journal(tagger: "Tagger", plan: Plan, options: RunOptions) -> Journal | None:
    inputs = [entry.path for target in plan.targets for entry in target.inputs]
    if STDIN in inputs or not (first := plan.targets[0].path) or (is_stream(first) and not plan.folder):
        return None
    layout = [(target.format, [entry.format for entry in target.inputs]) for target in plan.targets]
    settings = (
        tagger.name,
        layout,
        options.text[1:],
        options.offsets,
        options.confidence,
        options.tei_profile,
        options.settings,
    )
    path = plan.folder / ".hybridtag.resume" if plan.folder else beside(first, ".resume")
    return Journal(path, settings, [*inputs, *options.resources], set(files_read()).difference(inputs))


class _Run:
    def __init__(
        self,
        tagger: "Tagger",
        plan: Plan,
        options: RunOptions,
        journal: Journal | None,
        stopped: RunState | None,
        progress: Progress,
    ) -> None:
        self.tagger, self.plan, self.options, self.journal, self.progress = tagger, plan, options, journal, progress
        self.state = self._resumed(stopped) if stopped else RunState()
        self.saved = replace(self.state)  # what the journal holds
        # A folder's run is recorded before its first file appears, so that `--resume` knows that file as its own.
        self.saved_at = time.monotonic() - (CHECKPOINT_SECONDS if len(plan.targets) > 1 else 0)
        self.bytes_read = 0

    def _resumed(self, state: RunState) -> RunState:
        """The journal's state, or the start of its target if that output's beginning is gone."""
        path = self.plan.targets[state.target].path
        if path and (part := beside(path, ".part")).is_file() and part.stat().st_size >= state.place.size:
            return state
        return RunState(state.target, earlier_failures=state.earlier_failures)

    def write_all(self, pool: Workers) -> int:
        for index, group in groupby(self._start_ahead(pool), attrgetter("target")):
            target = self.plan.targets[index]
            with write_errors(target.path):
                self._write_target(target, group)
            self.state = RunState(index + 1, earlier_failures=self.state.earlier_failures + self.state.failures)
        if self.journal:
            self.journal.clear()
        return self.state.earlier_failures

    def _start_ahead(self, pool: Workers) -> Iterator[_Started]:
        window: deque[_Started] = deque()
        first, done = self.state.target, self.state.steps
        reading = self.options.text.reading(self.tagger.cut)._replace(
            cut_in=self.tagger.cut,
            model=self.tagger.name,
            confidence=self.options.confidence,
            parse=self.options.parse,
            normalise=self.options.normalise,
            tei_profile=self.options.tei_profile,
            on_read=self._on_read,
        )
        self.bytes_read = sum(entry.size for target in self.plan.targets[:first] for entry in target.inputs)
        languages = DocumentLanguages(self.tagger)
        for index, target in enumerate(self.plan.targets[first:], first):
            for step in islice(
                steps(target, reading, self._writing(target), languages), done if index == first else 0, None
            ):
                window.append(_Started(index, pool.start(step) if isinstance(step, Task) else step, self.bytes_read))
                for _ in range(len(window) - pool.ahead()):
                    yield window.popleft()
            window.append(_Started(index, None, self.bytes_read))
        yield from window
        languages.close()

    def _on_read(self, size: int) -> None:
        self.bytes_read += size

    def _writing(self, target: Target) -> WriteOptions:
        return WriteOptions(
            self.options.offsets, target.several, self.tagger.name, tei_profile=self.options.tei_profile
        )

    def _write_target(self, target: Target, started: Iterator[_Started]) -> None:
        if self.plan.folder and target.path:
            target.path.parent.mkdir(parents=True, exist_ok=True)
        output = Output(target.path, threads=4 if self.options.scheduler else self.options.jobs)
        try:
            if self.journal and self.saved == self.state == RunState():
                self.journal.clear()  # that of an earlier run, whose output is about to be overwritten
            output.truncate(self.state.place.size)
            self._write_steps(target, output, started)
        except BaseException:
            resumable = self.saved != RunState()
            output.close(keep_partial=resumable and self.saved.target == self.state.target)
            if resumable:
                self.progress.say("Stopped. The work so far is kept: run the same command with --resume.")
            raise
        output.close()

    def _write_steps(self, target: Target, output: Output, started: Iterator[_Started]) -> None:
        state, joiner = self.state, Joiner(self.state.place.sentences)
        header, footer = formats.frame(target.inputs[0].format, target.format, self._writing(target))
        if target.format == "text" and not target.several:
            header = byte_order_mark(target.inputs[0].path)
        has_header = state.place.started
        for _, step, bytes_read in started:
            if step is None:
                break
            if isinstance(step, Mark):
                state.mark = OutputPlace(output.size(), joiner.sentences, has_header)
            elif isinstance(step, Failure):
                self.progress.say(f"Error: {step.message}")
                state.failures += 1
                if step.withdraws and output.partial:
                    self._forget_checkpoints_after_mark()
                    output.truncate(state.mark.size)
                    joiner, has_header = Joiner(state.mark.sentences), state.mark.started
            else:
                drafts, tokens = step()
                output.write(b"" if has_header else header)
                has_header = True
                for chunk in joiner.join(drafts):
                    output.write(chunk)
                self.progress.advance(tokens, bytes_read)
            state.steps += 1
            due = time.monotonic() - self.saved_at >= CHECKPOINT_SECONDS
            if due and self.journal and output.partial and not joiner.holds_data:
                output.sync()
                state.place = OutputPlace(output.size(), joiner.sentences, has_header)
                self._save(state)
        output.write(footer if has_header else b"")
        if has_header or not state.failures:
            output.commit()

    def _forget_checkpoints_after_mark(self) -> None:
        """The journal must not point into bytes that are withdrawn."""
        state = self.state
        if self.saved.target == state.target and self.saved.place.size > state.mark.size:
            self._save(replace(state, steps=state.steps + 1, place=state.mark))

    def _save(self, state: RunState) -> None:
        if self.journal:
            self.journal.save(state)
            self.saved, self.saved_at = replace(state), time.monotonic()
