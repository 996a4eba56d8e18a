"""What the entries of a contest print: a few lines of each on the terminal, and all of it in their logs."""

import logging
import re
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from osama.arena.hosting.hosted import HostedStrategy, StrategyLike, is_an_entry
from osama.game.rules import Rules
from osama.game.words import counted, printable

_LINES_SHOWN = 3
_LONGEST_LINE = 200


class Prints:
    def __init__(self, folder: Path | None = None) -> None:
        """A log for each strategy goes in the `folder`, if there is one."""
        self._folder = folder
        self._lines: Counter[str] = Counter()
        self._logs: dict[str, Path] = {}
        if folder:
            folder.mkdir(parents=True, exist_ok=True)

    def begin(self, name: str, text: str) -> None:
        """A strategy has been loaded, and printed this meanwhile. Its log starts afresh."""
        if self._folder:
            stem, taken = re.sub(r"[^\w.#= -]", "_", name)[-100:], {str(log).lower() for log in self._logs.values()}
            while str(log := self._folder / f"{stem}.log").lower() in taken:
                stem += "_"
            self._logs[name] = log
            log.write_bytes(b"")
        self.add(name, text)

    def add(self, name: str, text: str) -> None:
        lines = text.splitlines()
        for line in lines[: max(0, _LINES_SHOWN - self._lines[name])]:
            cut = line if len(line) <= _LONGEST_LINE else f"{line[:_LONGEST_LINE]}..."
            logging.getLogger("osama").warning("[%s] %s", printable(name), printable(cut))
        self._lines[name] += len(lines)
        if text and name in self._logs:
            with self._logs[name].open("a", encoding="utf-8") as log:
                log.write(text)

    def close(self) -> None:
        """Say how much was not shown."""
        for name, lines in self._lines.items():
            if lines > _LINES_SHOWN:
                where = f"see {printable(str(self._logs[name]))}" if self._folder else "compare --logs DIR keeps them"
                more = counted(lines - _LINES_SHOWN, "more line")
                logging.getLogger("osama").warning("[%s] ... and %s; %s.", printable(name), more, where)


@contextmanager
def hosting_with_prints(strategy: StrategyLike, rules: Rules) -> Iterator[HostedStrategy]:
    """One strategy, loaded. If it is an entry, what it prints is labelled and cut short, as in a contest."""
    player = HostedStrategy(strategy, rules, keeps_prints=is_an_entry(strategy))
    with closing(Prints()) as prints, closing(player):
        prints.begin(player.name, player.load())
        player.on_print = partial(_add_in_turn, prints, threading.Lock(), player.name)
        yield player


def _add_in_turn(prints: Prints, lock: threading.Lock, name: str, text: str) -> None:
    with lock:  # rounds end in several threads
        prints.add(name, text)
