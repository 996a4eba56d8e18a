"""The one batch runner: a task over a stream of deals, into a file or a stream."""

import os
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, Generic, NamedTuple, TypedDict, TypeVar, Unpack

from osama.batch.cluster import Cluster
from osama.batch.output import OutputFile, Progress, refuse_if_input
from osama.batch.records import Format, format_of
from osama.batch.workers import in_order
from osama.deals.batches import Batch, Chunk, Deals
from osama.deals.deal import ErrorText

Output = str | os.PathLike[str] | BinaryIO | None
"""A path, an open binary stream, or None to keep only the counts."""

R = TypeVar("R")
T = TypeVar("T")
C = TypeVar("C", bound=tuple[Counter[int], ...])


Results = Generator[tuple[int, list[ErrorText], R], None, None]
"""For each chunk: how many deals it has, the errors of those that could not be read, and what was found."""


class Workers(NamedTuple):
    """The workers of one run."""

    map: Callable[[Callable[[Any], Any], Iterable[Any]], Generator[Any, None, None]]  # its results are in order
    is_remote: bool


class Task(ABC, Generic[R, T]):
    """Work on a stream of deals: `results` come from the workers, and `collect` then tallies them, in order."""

    default_format: Format = "jsonl"
    columns: Sequence[str]

    @abstractmethod
    def options(self) -> dict[str, Any]:
        """All that shapes the output, besides the deals and the format, as JSON values."""

    @abstractmethod
    def new_tally(self) -> T:
        """The tally of no deals. It must go into JSON, and come back by its type."""

    def inputs(self) -> Sequence[Path]:
        """The files that it reads, besides the deals."""
        return ()

    def change_since(self, tally: T) -> str | None:
        """What would make the rest of an interrupted run go differently, though its options are the same."""
        return None

    def header(self, format: Format) -> str:
        """What comes before the first record."""
        return ",".join(self.columns) + "\n" if format == "csv" else ""

    @abstractmethod
    def results(self, deals: Deals, progress: Progress[T], format: Format | None, workers: Workers) -> "Results[R]":
        """One for each chunk that is not yet done, in order."""

    @abstractmethod
    def collect(self, result: R, tally: T) -> bytes:
        """Add a batch's result to the tally, and return its text."""

    def has_seen_enough(self, progress: Progress[T]) -> bool:
        """May the run end here, before the deals do? It is asked after each chunk."""
        return False

    def footer(self, progress: Progress[T], format: Format) -> str:
        """What comes after the last record."""
        return ""


class BatchTask(Task[R, T]):
    """A task that gives each batch whole to one worker."""

    def chunk_size(self, remote: bool) -> int:
        """How many deals go to a worker at once. A trip to a cluster costs more than one to a thread."""
        return 32_768 if remote else 2048

    @abstractmethod
    def work(self, batch: Batch, format: Format | None) -> R: ...

    def results(self, deals: Deals, progress: Progress[T], format: Format | None, workers: Workers) -> "Results[R]":
        chunks = deals.chunks(self.chunk_size(workers.is_remote), progress.done)
        return workers.map(partial(_work, self, format), chunks)


class CountingTask(BatchTask[tuple[bytes, C], C]):
    """A task whose batches do not depend on each other. Each gives its text, and a named tuple of counters."""

    def collect(self, result: tuple[bytes, C], tally: C) -> bytes:
        for total, part in zip(tally, result[1], strict=True):
            total.update(part)
        return result[0]


class Advance(NamedTuple):
    """A report of progress: deals done so far, their share of all if known, and the errors just met."""

    done: int
    share: float | None
    errors: Sequence[ErrorText]


class RunOptions(TypedDict, total=False):
    """How any batch is run."""

    format: Format | None  # for a stream; a file's format comes from its name
    jobs: int | None  # the number of workers; one a core by default
    scheduler: str | None  # the address of a Dask scheduler, whose workers are then used instead
    force: bool  # overwrite an existing file
    resume: bool  # finish an interrupted file
    watch: Callable[[Advance], None] | None  # called after each chunk


def check_options(options: RunOptions) -> None:
    """Refuse an unknown keyword, as Python would if these were spelled out in each signature."""
    for name in options:
        if name not in RunOptions.__annotations__:
            raise TypeError(
                f"unexpected keyword argument {name!r}; a run takes {', '.join(RunOptions.__annotations__)}"
            )


def run(
    task: Task[Any, T], deals: Deals, output: Output, workers: Workers | None = None, /, **options: Unpack[RunOptions]
) -> Progress[T]:
    """Write the records of all the deals, in order and the same for any number of workers.

    They are those that the options ask for, unless this is part of a longer run that has its `workers` already.
    """
    check_options(options)
    format = None if output is None else options.get("format") or task.default_format
    with ExitStack() as stack:
        file = None
        if isinstance(output, str | os.PathLike):
            format = format_of(Path(output), task.default_format)
            file = stack.enter_context(closing(_output_file(Path(output), task, deals, options)))
            if file.progress.done and (change := task.change_since(file.progress.tally)):
                raise file.error(f"cannot resume, because {change}")
        progress = file.progress if file else Progress(task.new_tally())
        header = task.header(format).encode() if format and not progress.size else b""
        workers = workers or stack.enter_context(working(options.get("jobs"), options.get("scheduler")))
        results = stack.enter_context(closing(task.results(deals, progress, format, workers)))
        write = file.write if file else partial(_write_stream, output)
        for count, errors, result in () if task.has_seen_enough(progress) else results:
            progress.done, progress.unread = progress.done + count, progress.unread + len(errors)
            write(header + task.collect(result, progress.tally))
            header = b""
            if watch := options.get("watch"):
                watch(Advance(progress.done, deals.share_done(progress.done), errors))
            if task.has_seen_enough(progress):
                break
        ending = header + (task.footer(progress, format).encode() if format else b"")
        (file.finish if file else write)(ending)
    return progress


@contextmanager
def working(jobs: int | None, scheduler: str | None) -> Iterator[Workers]:
    """A cluster's workers, or else this machine's cores, for the length of a run."""
    if scheduler:
        with closing(Cluster(scheduler)) as cluster:
            yield Workers(cluster.map, is_remote=True)
    else:
        yield Workers(partial(in_order, jobs=jobs), is_remote=False)


def _work(task: BatchTask[R, Any], format: Format | None, chunk: Chunk) -> tuple[int, list[ErrorText], R]:
    batch = chunk.load()
    return len(batch), [deal.as_text() for deal in batch.errors.values()], task.work(batch, format)


def _output_file(path: Path, task: Task[Any, Any], deals: Deals, options: RunOptions) -> OutputFile:
    refuse_if_input(path, deals, task.inputs())
    run = {"input": deals.fingerprint(), "rules": str(deals.rules), **task.options()}
    force, resume = options.get("force", False), options.get("resume", False)
    return OutputFile(path, run, Progress(task.new_tally()), force=force, resume=resume)


def _write_stream(stream: Any, text: bytes) -> None:
    if stream is not None:
        stream.write(text)
        stream.flush()
