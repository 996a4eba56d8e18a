"""The one batch runner: a task over a stream of deals, into a file or a stream."""

import os
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, Protocol, TypedDict, Unpack

from osama.batch.output import OutputFile, Progress
from osama.batch.records import Format, format_of
from osama.batch.workers import in_order
from osama.deals.batches import Batch, Chunk, Deals
from osama.errors import OutputError, printable

Output = str | os.PathLike[str] | BinaryIO | None
"""A path, an open binary stream, or None to keep only the counts."""


class Task(Protocol):
    """Work on batches. Its results may not depend on where batches begin and end."""

    @property
    def chunk_size(self) -> int: ...

    @property
    def default_format(self) -> Format: ...

    def options(self) -> dict[str, Any]:
        """All that shapes the output, besides the deals and the format, as JSON values."""

    def header(self, format: Format) -> str:
        """What comes before the first record."""

    def run(self, batch: Batch, format: Format | None) -> tuple[bytes, Counter[str]]:
        """The text of a batch's records, and counts that can be added up."""


class Advance(NamedTuple):
    """A report of progress: deals done so far, their share of all if known, and the errors just met."""

    done: int
    share: float | None
    errors: Sequence[str]


class RunOptions(TypedDict, total=False):
    """How any batch is run."""

    format: Format | None  # for a stream; a file's format comes from its name
    jobs: int | None  # the number of workers; one a core by default
    force: bool  # overwrite an existing file
    resume: bool  # finish an interrupted file
    watch: Callable[[Advance], None] | None  # called after each chunk


class _Piece(NamedTuple):
    deals: int
    text: bytes
    tally: Counter[str]
    errors: list[str]


def run(task: Task, deals: Deals, output: Output, **options: Unpack[RunOptions]) -> Counter[str]:
    """Write a record for each deal, in order and the same for any number of workers. Returns the counts."""
    format = None if output is None else options.get("format") or task.default_format
    with ExitStack() as stack:
        file = None
        if isinstance(output, str | os.PathLike):
            format = format_of(Path(output), task.default_format)
            file = stack.enter_context(closing(_output_file(Path(output), task, deals, options)))
        progress = file.progress if file else Progress()
        header = task.header(format).encode() if format and not progress.size else b""
        chunks = deals.chunks(task.chunk_size, progress.done)
        pieces = in_order(partial(_work, task, format), chunks, options.get("jobs"))
        write = file.write if file else partial(_write_stream, output)
        for piece in stack.enter_context(closing(pieces)):
            progress.done += piece.deals
            progress.tally.update(piece.tally)
            write(header + piece.text if header else piece.text)
            header = b""
            if watch := options.get("watch"):
                watch(Advance(progress.done, deals.share_done(progress.done), piece.errors))
        write(header)
        if file:
            file.finish()
    return progress.tally


def _work(task: Task, format: Format | None, chunk: Chunk) -> _Piece:
    batch = chunk.load()
    text, tally = task.run(batch, format)
    tally.update(deals=len(batch) - len(batch.errors), unread=len(batch.errors))
    return _Piece(len(batch), text, tally, list(batch.errors.values()))


def _output_file(path: Path, task: Task, deals: Deals, options: RunOptions) -> OutputFile:
    if deals.come_from(path):
        raise OutputError(f"{printable(str(path))}: this is an input file, and will not be overwritten")
    run = {"input": deals.fingerprint(), "rules": str(deals.rules), **task.options()}
    return OutputFile(path, run, force=options.get("force", False), resume=options.get("resume", False))


def _write_stream(stream: Any, text: bytes) -> None:
    if stream is not None:
        stream.write(text)
        stream.flush()
