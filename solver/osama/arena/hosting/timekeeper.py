"""The time limit. It is kept from outside the strategy's process, so it holds whatever the strategy does.

A game is charged for the processor time that it uses, and for the time that it spends asleep. It is not charged for
waiting its turn on a busy machine, nor for compiling.
"""

import faulthandler
import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil
from numba.core import event

FAULTS = "faults"
"""The file in a request's folder that says where the code was when its process ended."""
SECONDS_BETWEEN_LOOKS = 0.05

_PROCESS, _COMPILING = "process", "compiling"
_TIME_IS_UP = getattr(signal, "SIGPROF", None)  # which ends a process; Windows lacks it
_SECONDS_TO_OBEY = 2.0
_HELD_UP_SHARE = 0.1  # of the time spent stopped, or waiting for a disk, which is seldom the strategy's doing


class Timekeeper:
    """Watches the process that is dealing with a request. `progress` is anything that changes with each game."""

    def __init__(self, folder: Path, seconds: float, progress: Callable[[], int]) -> None:
        self._folder, self._seconds, self._progress = folder, seconds, progress
        self._process: psutil.Process | None = None
        self._game, self._charged, self._processor_time = -1, 0.0, 0.0
        self._ended_at: float | None = None

    @property
    def has_ended_it(self) -> bool:
        return self._ended_at is not None

    def look(self) -> None:
        """Charge for the time since the last look, and end the process if its game has had too much."""
        with suppress(OSError, ValueError, psutil.Error):  # it has not yet begun, or has just finished
            self._process = process = self._process or psutil.Process(int((self._folder / _PROCESS).read_text()))
            used = self._used_since_last_look(process)
            if (game := self._progress()) != self._game:
                self._game, self._charged = game, 0.0
            elif not (self._folder / _COMPILING).exists():
                self._charged += used
            if self._ended_at is not None or self._charged > self._seconds:
                self._end(process)

    def _used_since_last_look(self, process: psutil.Process) -> float:
        times, before = process.cpu_times(), self._processor_time
        self._processor_time = times.user + times.system
        if self._processor_time > before:
            return float(self._processor_time - before)
        status = process.status()
        if status == psutil.STATUS_SLEEPING or sys.platform == "win32":  # where every process is said to be running
            return SECONDS_BETWEEN_LOOKS
        return 0.0 if status == psutil.STATUS_RUNNING else _HELD_UP_SHARE * SECONDS_BETWEEN_LOOKS

    def _end(self, process: psutil.Process) -> None:
        """First with a signal that makes it say where it was, and then by force."""
        if self._ended_at is None:
            self._ended_at = time.monotonic()
            process.send_signal(_TIME_IS_UP or signal.SIGTERM)
        elif time.monotonic() > self._ended_at + _SECONDS_TO_OBEY:
            process.kill()


class Timed(event.Listener):  # type: ignore[misc]
    """The host's side: it says which process to watch, when that is compiling, and where it was if it is ended."""

    def __init__(self) -> None:
        self._folder: Path | None = None
        self._faults: Any = None
        self._compiling = 0
        event.register("numba:compiler_lock", self)

    def begin(self, folder: Path) -> None:
        """This process now deals with the request in this folder."""
        faults = (folder / FAULTS).open("w")
        faulthandler.enable(faults)
        if _TIME_IS_UP:
            faulthandler.register(_TIME_IS_UP, faults, all_threads=False, chain=True)
        self._folder, self._faults = folder, faults
        (folder / _PROCESS).write_text(str(os.getpid()))

    def on_start(self, _: Any) -> None:
        self._compiling += 1
        if self._compiling == 1 and self._folder:
            with suppress(OSError):
                (self._folder / _COMPILING).touch()

    def on_end(self, _: Any) -> None:
        self._compiling -= 1
        if not self._compiling and self._folder:
            (self._folder / _COMPILING).unlink(missing_ok=True)
