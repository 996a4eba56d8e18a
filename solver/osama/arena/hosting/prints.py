"""What the entries of a contest print: a few lines of each on the terminal, and all of it in their logs."""

import logging
import os
import re
import threading
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from osama.arena.hosting.scorecard import Scorecard
from osama.engine.kernels import Ints
from osama.game.words import counted, printable

LOG_SUFFIX = ".log"

_LINES_SHOWN = 3
_LONGEST_LINE = 200


class Prints:
    def __init__(self, folder: Path | None = None, names: Iterable[str] = ()) -> None:
        """A log for each of these players goes in the `folder`, if there is one."""
        self._adding, self._lines = threading.Lock(), Counter[str]()
        self._logs = _logs_in(folder, names) if folder else {}
        self._sizes: dict[str, int] = {}  # of the logs that have been begun
        self._have_loaded: set[str] = set()

    def resume(self, name: str, size: int | None) -> None:
        """Go on with a log from the size that it had after the last game that counts, if that is known."""
        if (log := self._logs.get(name)) and log.is_file():
            self._sizes[name] = log.stat().st_size if size is None else min(size, log.stat().st_size)
            os.truncate(log, self._sizes[name])
            self._have_loaded.add(name)

    def take(self, name: str, scorecard: Scorecard) -> Scorecard:
        """Take what was printed off a scorecard. A player's first also has what it printed as it loaded."""
        with self._adding:
            text = scorecard.printed if name in self._have_loaded else scorecard.printed_at_load + scorecard.printed
            if not scorecard.is_reused:
                self._have_loaded.add(name)
            self._show(name, text)
            self._write(name, text)
            return replace(scorecard, printed_at_load="", printed="", log_size=self._sizes.get(name))

    def note_reused(self, name: str, games: Ints) -> None:
        with self._adding:
            self._write(name, f"[Games {games[0]:,} to {games[-1]:,} came from the ledger, which keeps no prints.]\n")

    def close(self) -> None:
        """Say how much was not shown."""
        for name, lines in self._lines.items():
            if lines > _LINES_SHOWN:
                where = (
                    f"see {printable(str(self._logs[name]))}" if name in self._logs else "compare --logs DIR keeps them"
                )
                more = counted(lines - _LINES_SHOWN, "more line")
                logging.getLogger("osama").warning("[%s] ... and %s; %s.", printable(name), more, where)

    def _show(self, name: str, text: str) -> None:
        lines = text.splitlines()
        for line in lines[: max(0, _LINES_SHOWN - self._lines[name])]:
            cut = line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]}..."
            logging.getLogger("osama").warning("[%s] %s", printable(name), printable(cut))
        self._lines[name] += len(lines)

    def _write(self, name: str, text: str) -> None:
        """A log that cannot be written is no reason to lose the comparison."""
        if not (log := self._logs.get(name)) or (name in self._sizes and not text):
            return
        try:
            with log.open("ab" if name in self._sizes else "wb") as file:
                self._sizes[name] = self._sizes.get(name, 0) + file.write(text.encode(errors="backslashreplace"))
        except OSError as error:
            del self._logs[name]
            logging.getLogger("osama").warning("%s: %s, so this log stops here.", printable(str(log)), error.strerror)


def _logs_in(folder: Path, names: Iterable[str]) -> dict[str, Path]:
    folder.mkdir(parents=True, exist_ok=True)
    logs, taken = {}, set[str]()
    for name in names:
        stem = re.sub(r"[^\w.#= -]", "_", name)[-100:]
        while stem.lower() in taken:
            stem += "_"
        taken.add(stem.lower())
        logs[name] = folder / f"{stem}{LOG_SUFFIX}"
    return logs
