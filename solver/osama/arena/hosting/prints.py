"""What the entries of a contest print: a few lines of each on the terminal, and all of it in their logs."""

import logging
import re
import threading
from collections import Counter
from dataclasses import replace
from pathlib import Path

from osama.arena.entries.outputs import LOG_SUFFIX
from osama.arena.hosting.scorecard import Scorecard
from osama.game.words import counted, printable

MOST_PRINTED = 4_000_000
"""The bytes that are kept of what a strategy prints in one chunk."""

_LINES_SHOWN = 3
_LONGEST_LINE = 200


def as_kept(printed: bytes) -> str:
    more = "\n[It printed more here than is kept.]\n" if len(printed) > MOST_PRINTED else ""
    return printed[:MOST_PRINTED].decode(errors="replace") + more


class Prints:
    def __init__(self, folder: Path | None = None) -> None:
        """A log for each player goes in the `folder`, if there is one."""
        self._folder, self._adding = folder, threading.Lock()
        self._lines: Counter[str] = Counter()
        self._logs: dict[str, Path] = {}
        if folder:
            folder.mkdir(parents=True, exist_ok=True)

    def take(self, name: str, card: Scorecard) -> Scorecard:
        """Take what was printed off a scorecard. A player's first begins its log, with what it printed as it loaded."""
        with self._adding:
            if name not in self._lines:
                self._begin_log(name)
                self._add(name, card.printed_at_load)
            self._add(name, card.printed)
        return replace(card, printed_at_load="", printed="")

    def close(self) -> None:
        """Say how much was not shown."""
        for name, lines in self._lines.items():
            if lines > _LINES_SHOWN:
                where = f"see {printable(str(self._logs[name]))}" if self._folder else "compare --logs DIR keeps them"
                more = counted(lines - _LINES_SHOWN, "more line")
                logging.getLogger("osama").warning("[%s] ... and %s; %s.", printable(name), more, where)

    def _begin_log(self, name: str) -> None:
        if self._folder:
            stem, taken = re.sub(r"[^\w.#= -]", "_", name)[-100:], {str(log).lower() for log in self._logs.values()}
            while str(log := self._folder / f"{stem}{LOG_SUFFIX}").lower() in taken:
                stem += "_"
            self._logs[name] = log
            log.write_bytes(b"")

    def _add(self, name: str, text: str) -> None:
        lines = text.splitlines()
        for line in lines[: max(0, _LINES_SHOWN - self._lines[name])]:
            cut = line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]}..."
            logging.getLogger("osama").warning("[%s] %s", printable(name), printable(cut))
        self._lines[name] += len(lines)
        if text and name in self._logs:
            with self._logs[name].open("a", encoding="utf-8") as log:
                log.write(text)
