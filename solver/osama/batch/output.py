"""An output file that can be resumed after any interruption.

While a run is under way, NAME.resume says what the run is and how much of NAME is good. A resumed
run goes on from there. Without that note it starts from the first deal and checks its output against
the file, adding only what is missing: slower, but never wrong.
"""

import gzip
import json
import math
import time
import zlib
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

from osama.batch.records import is_gzip
from osama.errors import OutputError
from osama.words import printable

FORMAT_VERSION = 1
_SECONDS_BETWEEN_NOTES = 0.5
_GZIP_LEVEL = 1  # higher levels would take longer than the solving


@dataclass
class Progress:
    """How far a run has got."""

    done: int = 0
    tally: Counter[str] = field(default_factory=Counter)
    remarks: list[Any] = field(default_factory=list)  # the few things worth keeping that are not counts
    size: int = 0
    crc: int = 0

    def counts(self, prefix: str) -> dict[str, int]:
        """The part of the tally whose keys begin so, without that beginning."""
        return {key.removeprefix(prefix): count for key, count in self.tally.items() if key.startswith(prefix)}


class OutputFile:
    """Opens on the first write, so that input which is refused costs no file its contents."""

    def __init__(self, path: Path, run: dict[str, Any], *, force: bool, resume: bool) -> None:
        """`run` holds the options, and under "input" the fingerprint of the deals or None."""
        self.path, self.progress = path, Progress()
        self._note = path.with_name(path.name + ".resume")
        self._run = run
        self._file: BinaryIO | None = None
        self._noted_at = 0.0
        self._mode = "wb" if force else "xb"
        self._unchecked = 0  # the bytes at the end of the file that this run has yet to match
        if resume and path.exists():
            self._mode = "r+b"
            if not self._take_up_note():
                self._unchecked = path.stat().st_size
        elif path.exists() and not force:
            raise self._error("it already exists; use --force to overwrite it, or --resume to finish it")

    def write(self, text: bytes) -> None:
        """Add the text for the deals that `progress` has just counted."""
        file = self._file or self._open()
        if is_gzip(self.path) and (text or not self.progress.size):
            text = gzip.compress(text, _GZIP_LEVEL, mtime=0)  # a member by itself, so the file can be cut after it
        known = min(self._unchecked, len(text))
        if known and file.read(known) != text[:known]:
            raise self._changed()
        self._unchecked -= known
        file.write(text[known:])
        file.flush()
        self.progress.size += len(text)
        self.progress.crc = zlib.crc32(text, self.progress.crc)
        if not self._unchecked and time.monotonic() > self._noted_at + _SECONDS_BETWEEN_NOTES:
            self._write_note(self.progress)

    def finish(self, ending: bytes) -> None:
        """Add the last text, and mark the file as complete."""
        self._noted_at = math.inf  # a resumed run would write the ending again, so no note may cover it
        self.write(ending)
        if self._unchecked:
            raise self._changed()
        self._note.unlink(missing_ok=True)

    def close(self) -> None:
        if self._file:
            self._file.close()

    def _open(self) -> BinaryIO:
        self._file = file = self.path.open(self._mode)  # type: ignore[assignment]
        file.seek(self.progress.size)
        if not self._unchecked:
            file.truncate()
        if self._mode != "r+b":
            self._write_note(Progress())
        return file  # type: ignore[return-value]

    def _write_note(self, progress: Progress) -> None:
        if self._run["input"] is None:  # a pipe cannot be recognised again
            self._note.unlink(missing_ok=True)
            return
        note = {"version": FORMAT_VERSION, "run": self._run, "progress": vars(progress)}
        draft = self._note.with_name(self._note.name + ".tmp")
        try:
            draft.write_text(json.dumps(note), encoding="ascii")
            draft.replace(self._note)
        finally:
            draft.unlink(missing_ok=True)
        self._noted_at = time.monotonic()

    def _take_up_note(self) -> bool:
        """Go on from the note, if there is one and the file still begins as it says."""
        try:
            note = json.loads(self._note.read_bytes())
            version, run, progress = note["version"], dict(note["run"]), Progress(**note["progress"])
        except (FileNotFoundError, ValueError, KeyError, TypeError):
            return False
        if version != FORMAT_VERSION or self._run["input"] is None:
            return False
        if changed := sorted(key for key in {*run, *self._run} if run.get(key) != self._run.get(key)):
            raise self._error(
                f"cannot resume, because this is not the run that began it ({', '.join(changed)} changed)"
            )
        crc = size = 0
        with self.path.open("rb") as file:
            while block := file.read(min(1 << 20, progress.size - size)):
                crc, size = zlib.crc32(block, crc), size + len(block)
        if (size, crc) != (progress.size, progress.crc):
            return False
        self.progress = Progress(progress.done, Counter(progress.tally), progress.remarks, size, crc)
        return True

    def _changed(self) -> OutputError:
        return self._error("cannot resume, because it is not this run's output (the input or options changed)")

    def _error(self, cause: str) -> OutputError:
        return OutputError(f"{printable(str(self.path))}: {cause}")
