"""Watches a sandbox from outside, and ends it if it goes past a limit."""

import os
import signal
import sys
import threading
import time
from contextlib import suppress

import numpy as np
import psutil

from osama.arena.entries.entry import MOST_PROCESSES, MOST_THREADS, MOST_WRITTEN, Confinement
from osama.arena.entries.files import MOST_FILES
from osama.arena.hosting.sandbox.sandbox import Sandbox
from osama.arena.hosting.scorecard import FailureKind
from osama.arena.hosting.timekeeper import SECONDS_BETWEEN_LOOKS, TIME_IS_UP, Stopwatch, of_each, processor_time
from osama.engine.kernels import Ints
from osama.game.words import in_seconds

SECONDS_TO_COMPILE = 120
"""Of processor time, in each chunk. We have only the entry's word that it is compiling, so this must be bounded."""
WAKE_UP = getattr(signal, "SIGUSR1", None)
"""Sent to the main thread, which must have a handler for it that does nothing."""

_SECONDS_WHILE_IDLE = 1.0  # of processor time, for an entry that has been asked nothing
_LONGEST_REST = 0.25  # between looks, which is what an idle entry gets
_SECONDS_TO_SAY_WHERE = 0.3
_REST_FOR_EACH_LOOK = 30  # so that looking takes a few percent of a core, however many files the entry has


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


class Warden:
    """The main thread talks to the program, and tells the warden what it is waiting for."""

    def __init__(self, sandbox: Sandbox, confinement: Confinement) -> None:
        self.game = 0  # the time limit starts again when this changes
        self.shares: Shares | None = None  # during a call about many games at once
        self.is_compiling = False
        self.compiling = 0.0  # the seconds that it has said it spent so, since it started
        self.verdict: tuple[FailureKind, str] | None = None  # why it was ended
        self.was_asleep = False  # when its time ran out
        self._sandbox, self._confinement = sandbox, confinement
        self._seconds: float | None = None
        self._compiling_ends_at = 0.0
        self._stopwatch, self._charged, self._game_charged = Stopwatch(), 0.0, -1
        self._is_closed, self._looking = threading.Event(), threading.Lock()
        self._thread = threading.Thread(target=self._watch, daemon=True)
        self._thread.start()

    def allow(self, seconds: float | None) -> None:
        """From now on each game may take so long. None says that the program has nothing to do."""
        with self._looking:
            self._seconds, self.game = seconds, self.game + 1
            self._compiling_ends_at = self.compiling + SECONDS_TO_COMPILE

    def join_us_on_our_cores(self) -> None:
        with self._looking:
            for process in self._sandbox.processes() if sys.platform == "linux" else ():
                with suppress(OSError):
                    os.sched_setaffinity(process.pid, os.sched_getaffinity(0))

    def time_is_up(self) -> None:
        self.verdict = FailureKind.TIMED_OUT, f"took more than {in_seconds(self._seconds or 0)}"

    def state(self) -> object:
        """See `Sandbox.state`."""
        with self._looking:
            return self._sandbox.state(self._sandbox.processes())

    def processor_time(self) -> float:
        with self._looking:
            return processor_time(self._sandbox.processes())

    def _look(self) -> None:
        with self._looking:
            processes = self._sandbox.processes()
            self._sandbox.drop_excess_prints()
            if not self._confinement.trust and (excess := self._excess(processes)):
                self.verdict = FailureKind.CRASHED, excess
            elif self._is_out_of_time(processes):
                self.time_is_up()
                self.was_asleep = self._stopwatch.is_asleep
                _ask_where_it_is(processes)
            if self.verdict or self._sandbox.status() is not None:
                self._sandbox.kill()
            if self.verdict:
                self._free_main_thread()

    def close(self) -> None:
        self._is_closed.set()
        self._thread.join()

    def _watch(self) -> None:
        next_look = 0.0
        while not (self.verdict or self._is_closed.wait(SECONDS_BETWEEN_LOOKS)):
            if time.monotonic() > next_look:
                began = time.thread_time()
                self._look()
                rest = _REST_FOR_EACH_LOOK * (time.thread_time() - began) if self._seconds else _LONGEST_REST
                next_look = time.monotonic() + min(rest, _LONGEST_REST)

    def _is_out_of_time(self, processes: list[psutil.Process]) -> bool:
        used = self._stopwatch.used_by(processes)
        if self._stopwatch.is_asleep:
            used = used if self._seconds else 0
        elif self.is_compiling and self.compiling < self._compiling_ends_at:
            self.compiling, used = self.compiling + used, 0
        if shares := self.shares:
            shares.add(used)
        if self.game != self._game_charged:
            self._game_charged, self._charged = self.game, 0.0
        else:
            self._charged += used
        return self._charged > (self._seconds or _SECONDS_WHILE_IDLE)

    def _excess(self, processes: list[psutil.Process]) -> str | None:
        """What it has too much of."""
        if len(processes) > MOST_PROCESSES or sum(of_each(processes, psutil.Process.num_threads)) > MOST_THREADS:
            return f"started more than {MOST_PROCESSES} processes or {MOST_THREADS} threads"
        most = self._confinement.memory * 1e9
        # Resident memory is quick to find, but counts what forks share once for each.
        resident = sum(each.rss for each in of_each(processes, psutil.Process.memory_info))
        if resident > most and sum(of_each(processes, _own_memory)) > most:
            return f"used more than {self._confinement.memory:g} GB of memory"
        try:
            files, size = self._sandbox.written(processes)
        except (OSError, RecursionError):
            return "made a folder whose size cannot be measured"
        if size > MOST_WRITTEN or files > MOST_FILES:
            return f"wrote more than {MOST_WRITTEN / 1e6:g} MB or {MOST_FILES:,} files"
        return None

    def _free_main_thread(self) -> None:
        """A process that escaped us may hold the pipes open. So they are swapped for nothing, and the wait broken."""
        if WAKE_UP:
            with open(os.devnull, "r+b") as nothing:
                for pipe in (self._sandbox.questions, self._sandbox.answers):
                    os.dup2(nothing.fileno(), pipe.fileno(), inheritable=False)
            signal.pthread_kill(threading.main_thread().ident or 0, WAKE_UP)


def _own_memory(process: psutil.Process) -> int:
    try:
        return int(process.memory_full_info().pss)
    except (psutil.AccessDenied, AttributeError):
        return int(process.memory_info().rss)


def _ask_where_it_is(processes: list[psutil.Process]) -> None:
    """Python prints its stack at this signal. The processes that only wait for others are left alone."""
    with suppress(psutil.Error):
        parents = {each.ppid() for each in processes}
        for process in processes if TIME_IS_UP else ():
            if process.pid not in parents:
                process.send_signal(TIME_IS_UP)
    time.sleep(_SECONDS_TO_SAY_WHERE)
