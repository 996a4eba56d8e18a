"""The time limit. It is kept from outside the strategy's process, so it holds whatever the strategy does.

There is one `Clock`. A host's `Timekeeper` reads it, and so does a sandbox's warden.

A game is charged for the processor time that it uses, and for the time that it spends asleep. It is not charged for
waiting its turn on a busy machine, nor for compiling. Where the system does not say who is asleep, as on macOS and
Windows, it is charged for the time that it could have had.
"""

import faulthandler
import os
import signal
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from numba.core import event

from osama.engine.kernels import Ints
from osama.game.words import in_seconds

FAULTS = "faults"
"""The file in a request's folder that says where the code was when its process ended."""
SECONDS_BETWEEN_LOOKS = 0.05
SECONDS_TO_COMPILE = 120
"""Of processor time, in each chunk. We have only the strategy's word that it is compiling, so this must be bounded."""
TIME_IS_UP = getattr(signal, "SIGPROF", None)
"""A signal that ends a process. Windows lacks it."""

_PROCESS, _COMPILING = "process", "compiling"
_SECONDS_WHILE_IDLE = 1.0  # of processor time, for a strategy that has been asked nothing
_SECONDS_A_COMPILER_SLEEPS = 5.0  # in each chunk, as it may while it waits for a lock or a disk
_SECONDS_TO_OBEY = 2.0
_LONGEST_GAP = 1.0  # between looks; a longer one means that we were held up ourselves
_HELD_UP_SHARE = 0.1  # of the time spent stopped, or waiting for a disk, which is seldom the strategy's doing
_PROCESSES_SAMPLED = 20


class Shares:
    """The time of games that are asked about together. Each view in a call is charged an equal share of it."""

    def __init__(self, games: int) -> None:
        self.seconds = np.zeros(games)
        self._seats = np.zeros(0, np.int64)  # of the games in the latest call
        self._views = np.zeros(games)  # that each game has had since time was last shared out

    def ask(self, seats: Ints) -> None:
        self._views[seats] += 1
        self._seats = seats

    def add(self, seconds: float) -> None:
        views, self._views = self._views, np.zeros_like(self._views)
        self._views[self._seats] = 1  # that call goes on
        self.seconds += seconds * views / max(1, views.sum())


class Clock:
    """The time that the game in play has been charged. It moves on whenever it is looked at."""

    def __init__(self) -> None:
        self.limit: float | None = None  # for each game. None while the strategy has been asked nothing
        self.shares: Shares | None = None  # during a call about many games at once
        self.compiling = 0.0  # the seconds that it has not been charged for that reason
        self.is_asleep = False  # did it use no processor time between the last two looks?
        self._game, self._charged, self._compiling_ends_at = -1, 0.0, 0.0
        self._free_sleep = 0.0
        self._processor_time, self._looked_at = 0.0, time.monotonic()

    def allow(self, limit: float | None) -> None:
        """A request begins, with its own limit and its own allowance for compiling."""
        self.limit, self._game, self._compiling_ends_at = limit, -1, self.compiling + SECONDS_TO_COMPILE
        self._free_sleep = _SECONDS_A_COMPILER_SLEEPS

    def is_out_of_time(self, processes: Sequence[psutil.Process], game: int, is_compiling: bool) -> bool:
        """Charge these processes for the time since the last look. `game` is anything that changes with each game."""
        used = self._used_by(processes)
        if self.is_asleep and is_compiling and self._free_sleep > 0:
            self._free_sleep, used = self._free_sleep - used, 0
        elif self.is_asleep:
            used = used if self.limit else 0
        elif is_compiling and self.compiling < self._compiling_ends_at:
            self.compiling, used = self.compiling + used, 0
        if shares := self.shares:
            shares.add(used)
        self._charged, self._game = self._charged + used if game == self._game else 0.0, game
        return self._charged > (self.limit or _SECONDS_WHILE_IDLE)

    def verdict(self) -> str:
        return f"took more than {in_seconds(self.limit or _SECONDS_WHILE_IDLE)}"

    def _used_by(self, processes: Sequence[psutil.Process]) -> float:
        before, self._processor_time = self._processor_time, processor_time(processes)
        then, self._looked_at = self._looked_at, time.monotonic()
        used, passed = self._processor_time - before, min(self._looked_at - then, _LONGEST_GAP)
        if not _is_sleep_reported():
            could_have_had = passed / max(1.0, psutil.getloadavg()[0] / (os.cpu_count() or 1))
            self.is_asleep = used < _HELD_UP_SHARE * could_have_had
            return float(max(used, could_have_had))
        self.is_asleep = used <= 0
        if not self.is_asleep:
            return used
        statuses = set(of_each(processes, psutil.Process.status))
        if psutil.STATUS_RUNNING in statuses:
            return 0.0
        return passed if statuses <= {psutil.STATUS_SLEEPING, psutil.STATUS_ZOMBIE} else _HELD_UP_SHARE * passed


def processor_time(processes: Sequence[psutil.Process]) -> float:
    """With that of their children who have ended."""
    return _undercount() * float(sum(sum(times[:4]) for times in of_each(processes, psutil.Process.cpu_times)))


@cache
def _undercount() -> int:
    """How many times too little psutil counts, judged by this process. It is 42 under Rosetta, and otherwise 1."""
    counted = sum(psutil.Process().cpu_times()[:2])
    return max(1, round(time.process_time() / counted)) if counted else 1


@cache
def _is_sleep_reported() -> bool:
    """Most of any machine's processes are asleep. If none is said to be, the system calls them all running."""
    statuses = of_each(psutil.pids()[:_PROCESSES_SAMPLED], lambda pid: psutil.Process(pid).status())
    return psutil.STATUS_SLEEPING in statuses


def of_each(processes: Iterable[Any], measure: Callable[[Any], Any]) -> list[Any]:
    """A measure of those that have not ended."""
    found = []
    for process in processes:
        with suppress(psutil.Error):
            found.append(measure(process))
    return found


class Timekeeper:
    """Watches the process that is dealing with a host's request. `progress` is anything that changes with each game."""

    def __init__(self, folder: Path, seconds: float, progress: Callable[[], int]) -> None:
        self._folder, self._progress, self.clock = folder, progress, Clock()
        self.clock.allow(seconds)
        self._process: psutil.Process | None = None
        self._ended_at: float | None = None

    @property
    def has_ended_it(self) -> bool:
        return self._ended_at is not None

    def look(self) -> None:
        """Charge for the time since the last look, and end the process if its game has had too much."""
        with suppress(OSError, ValueError, psutil.Error):  # it has not yet begun, or has just finished
            self._process = process = self._process or psutil.Process(int((self._folder / _PROCESS).read_text()))
            is_compiling = (self._folder / _COMPILING).exists()
            if self.has_ended_it or self.clock.is_out_of_time([process], self._progress(), is_compiling):
                self._end(process)

    def _end(self, process: psutil.Process) -> None:
        """First with a signal that makes it say where it was, and then by force."""
        if self._ended_at is None:
            self._ended_at = time.monotonic()
            process.send_signal(TIME_IS_UP or signal.SIGTERM)
        elif time.monotonic() > self._ended_at + _SECONDS_TO_OBEY:
            process.kill()


class Timed:
    """The host's side: it says which process to watch, when that is compiling, and where it was if it is ended."""

    def __init__(self) -> None:
        self._folder: Path | None = None
        self._faults: Any = None
        while_compiling(lambda: self._note_compiling(True), lambda: self._note_compiling(False))

    def begin(self, folder: Path) -> None:
        """This process now deals with the request in this folder."""
        faults = (folder / FAULTS).open("w")
        faulthandler.enable(faults)
        if TIME_IS_UP:
            faulthandler.register(TIME_IS_UP, faults, all_threads=False, chain=True)
        self._folder, self._faults = folder, faults
        (folder / _PROCESS).write_text(str(os.getpid()))

    def _note_compiling(self, is_compiling: bool) -> None:
        if self._folder:
            with suppress(OSError):
                flag = self._folder / _COMPILING
                flag.touch() if is_compiling else flag.unlink()


def while_compiling(begin: Callable[[], None], end: Callable[[], None]) -> None:
    """Have these called whenever Numba begins to compile in this process, and when it has finished."""

    class Listener(event.Listener):  # type: ignore[misc]
        depth = 0

        def on_start(self, _: Any) -> None:
            self.depth += 1
            if self.depth == 1:
                begin()

        def on_end(self, _: Any) -> None:
            self.depth -= 1
            if not self.depth:
                end()

    event.register("numba:compiler_lock", Listener())
