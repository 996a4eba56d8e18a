"""An output file that can be resumed after any interruption.

While a run is under way, NAME.resume says what the run is and how much of NAME is good. A resumed
run goes on from there. Without that note it starts from the first deal and checks its output against
the file, adding only what is missing: slower, but never wrong.

A run that an earlier release began starts again too, since that may have counted differently. It may also have written
other lines that are equally good. So if its note proves that the file is this same run's, the file is written afresh.
"""

import gzip
import json
import shutil
import tempfile
import time
import zlib
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, Generic, NamedTuple, TypeVar

from osama.batch.leftover import Leftover, MismatchError
from osama.batch.records import is_gzip
from osama.deals.batches import Deals
from osama.deals.sources import is_same_file
from osama.engine.files import try_to_lock, write_whole
from osama.errors import OutputError
from osama.game.words import printable

FORMAT_VERSION = 5
_HASHES_OF_CODE = {"strategies", "strategy"}  # options that each release may work out in its own way
_SECONDS_BETWEEN_NOTES = 0.5
T = TypeVar("T")
_GZIP_LEVEL = 1  # higher levels would take longer than the solving


@dataclass
class Progress(Generic[T]):
    """How far a run has got."""

    tally: T  # whatever its task counts
    done: int = 0
    unread: int = 0  # of those deals
    size: int = 0
    crc: int = 0

    @property
    def read(self) -> int:
        return self.done - self.unread


class Note(NamedTuple):
    """What NAME.resume holds."""

    version: int
    run: dict[str, Any]
    progress: dict[str, Any]


def read_note(output: Path) -> Note | None:
    """The note of an output file that was interrupted, if it has one that can be read."""
    try:
        note = json.loads(output.with_name(f"{output.name}.resume").read_bytes())
        return Note(int(note["version"]), dict(note["run"]), dict(note["progress"]))
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return None


class OutputFile:
    """Only one run at a time may have a file. What it held before is kept until there is a first real result."""

    def __init__(
        self,
        path: Path,
        run: dict[str, Any],
        progress: Progress[Any],
        *,
        force: bool,
        resume: bool,
    ) -> None:
        """`run` holds the options, and under "input" the fingerprint of the deals or None."""
        self.path, self.progress = path, progress
        self._note = path.with_name(path.name + ".resume")
        self._run, self._files = run, ExitStack()
        self._file: BinaryIO | None = None
        self._held: BinaryIO | None = None  # the text so far, while the file still has its old contents
        self._noted_at = 0.0
        self._leftover: Leftover | None = None  # while the file has text that this run has yet to match
        self._has_old_end = path.exists()
        if not self._has_old_end:
            return
        with ExitStack() as on_error:
            on_error.callback(self.close)
            file = self._open("r+b" if force or resume else "rb")
            if not (force or resume):
                raise self.error("it already exists; use --force to overwrite it, or --resume to finish it")
            if resume and not self._take_up_note(file):
                try:
                    self._leftover = Leftover(file, is_gzip(path))
                except MismatchError:
                    raise self._changed() from None
            elif not self.progress.size and path.stat().st_size:
                self._held = self._files.enter_context(tempfile.SpooledTemporaryFile(1 << 22))  # type: ignore[assignment]
            file.seek(self.progress.size)
            on_error.pop_all()

    def write(self, text: bytes) -> None:
        """Add the text for the deals that `progress` has just counted."""
        self._add(text)
        is_in_file = not self._leftover and not (self._held and (self.progress.size or not self.progress.read))
        if is_in_file and time.monotonic() > self._noted_at + _SECONDS_BETWEEN_NOTES:
            self._write_note()

    def finish(self, ending: bytes) -> None:
        """Add the last text, which no note may cover, and mark the file as complete."""
        self._add(ending, is_last=True)
        if self._held:
            if self._noted_at:
                self._note.unlink(missing_ok=True)
            raise self.error("no deal could be read, so it is left as it was")
        if self._leftover:
            raise self._changed()
        self._note.unlink(missing_ok=True)

    def close(self) -> None:
        self._files.close()

    def error(self, cause: str) -> OutputError:
        return OutputError(f"{printable(str(self.path))}: {cause}")

    def _add(self, text: bytes, is_last: bool = False) -> None:
        file = self._file or self._open("xb")
        if self._leftover:
            try:
                self._leftover.check(text)
            except MismatchError:
                raise self._changed() from None
            if not self._leftover.is_checked:
                return
            self.progress.size, self.progress.crc = _size_and_crc(file, self._leftover.sound_size)
            text, self._leftover = bytes(self._leftover.missing), None
        if is_gzip(self.path) and (text or (is_last and not self.progress.size)):
            text = gzip.compress(text, _GZIP_LEVEL, mtime=0)  # a member by itself, so the file can be cut after it
        if self._held and text and self.progress.read:
            self._held.seek(0)
            shutil.copyfileobj(self._held, file)
            self._held = None
        (self._held or file).write(text)
        if self._has_old_end and not self._held:
            self._has_old_end = False
            file.truncate()
        file.flush()
        self.progress.size += len(text)
        self.progress.crc = zlib.crc32(text, self.progress.crc)

    def _open(self, mode: str) -> BinaryIO:
        try:
            file: BinaryIO = self._files.enter_context(self.path.open(mode))  # type: ignore[assignment]
        except FileExistsError:
            raise self.error("another run has begun to write it") from None
        if not try_to_lock(file):
            raise self.error("another run is writing it")
        self._file = file
        return file

    def _write_note(self) -> None:
        if self._run["input"] is not None:
            note = {"version": FORMAT_VERSION, "run": self._run, "progress": self.progress}
            write_whole(self._note, json.dumps(note, default=vars).encode(), sync=False)
        elif not self._held:  # a pipe cannot be recognised again
            self._note.unlink(missing_ok=True)
        self._noted_at = time.monotonic()

    def _take_up_note(self, file: BinaryIO) -> bool:
        """True if the file is as its note says, and so need not be checked. Goes on from a note of this release's."""
        from pydantic import TypeAdapter

        note = read_note(self.path)
        if not note or note.version > FORMAT_VERSION or self._run["input"] is None:
            return False
        is_current = note.version == FORMAT_VERSION
        keys = {*note.run, *self._run} if is_current else note.run.keys()
        changed = {key for key in keys if note.run.get(key) != self._run.get(key)}
        if refused := sorted(changed if is_current else changed - _HASHES_OF_CODE):
            raise self.error(f"cannot resume, because this is not the run that began it ({', '.join(refused)} changed)")
        try:
            size, crc = note.progress["size"], note.progress["crc"]
            if changed or _size_and_crc(file, size) != (size, crc):
                return False
            if is_current:
                kind: Any = Progress[type(self.progress.tally)]  # type: ignore[misc]
                self.progress = TypeAdapter(kind).validate_python(note.progress)
        except (ValueError, KeyError, TypeError):
            return False
        return True

    def _changed(self) -> OutputError:
        return self.error("cannot resume, because it is not this run's output (the input or options changed)")


def refuse_if_input(path: Path, deals: Deals | None, other_inputs: Iterable[Path]) -> None:
    """Raise OutputError if writing here would destroy what the run reads."""
    if any(is_same_file(each, path) for each in [*(deals.sources() if deals else ()), *other_inputs]):
        raise OutputError(f"{printable(str(path))}: this is an input file, and will not be overwritten")


def _size_and_crc(file: BinaryIO, most: int) -> tuple[int, int]:
    """Of the start of a file, which is left at the end of what was read."""
    file.seek(0)
    crc = size = 0
    while block := file.read(min(1 << 20, most - size)):
        crc, size = zlib.crc32(block, crc), size + len(block)
    return size, crc
