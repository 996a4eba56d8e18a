"""A strategy's hosts on one machine, and which of them plays a round.

Forks of one host play the rounds, which is quick. But a fork lacks any threads that the strategy started as it
loaded. Often they are not missed, as with a progress bar's, and only playing can tell. So a failure in such a fork
does not count, and the round is played again in a new host that does not fork. If it goes differently there, each
later round gets such a host too. So does every round on Windows.
"""

import logging
import os
import threading
from collections.abc import Callable
from contextlib import closing
from weakref import WeakSet

import numpy as np

from osama.arena.hosting.host_process import HostProcess, Scores
from osama.arena.hosting.rounds import Round
from osama.errors import StrategyError
from osama.game.words import printable

_SECONDS_TO_SUSPECT_A_HANG = 2.0
"""How long a game may take in a fork that lacks threads. Beside games slower than this, a new host costs little."""


class Hosts:
    """Any number of threads may ask it to play at once."""

    def __init__(self, name: str, load: Callable[[HostProcess], None]) -> None:
        """`load` loads the strategy into a new host."""
        self._name, self._load = name, load
        self._forks = hasattr(os, "fork")
        self._shared: HostProcess | None = None
        self._started = WeakSet[HostProcess]()
        self._is_closed = False
        self._sharing = threading.Lock()
        self._starting = threading.Lock()  # apart from that one, so that closing never waits for a load

    def shared(self) -> HostProcess:
        """The host whose forks play the rounds, loaded now if there is none alive."""
        with self._sharing:
            if self._shared is None or not self._shared.is_alive:
                self._shared = self._start(forks=True)
            return self._shared

    def play(self, round: Round) -> Scores:
        """Play a round in a fresh process."""
        scores = self._play_in_fork(round) if self._forks else self._play_in_new_host(round)
        self._refuse_if_closed()  # a round that we ended is no crash of the strategy's
        return scores

    def close(self) -> None:
        """End them all, even those in mid-round."""
        with self._starting:
            self._is_closed = True
        for process in list(self._started):
            process.close()

    def _play_in_fork(self, round: Round) -> Scores:
        process = self.shared()
        if not process.loaded.has_threads:
            return process.play(round)
        in_fork = process.play(round._replace(time_limit=min(round.time_limit, _SECONDS_TO_SUSPECT_A_HANG)))
        if not in_fork.failures:
            return in_fork
        scores = self._play_in_new_host(round)
        if self._forks and not np.array_equal(scores.sheet, in_fork.sheet):
            self._forks = False
            logging.getLogger("osama").info(
                "%s may need the threads that it starts at import, so it is loaded again for each chunk of games.",
                printable(self._name),
            )
        return scores

    def _play_in_new_host(self, round: Round) -> Scores:
        with closing(self._start(forks=False)) as process:
            return process.play(round)

    def _start(self, forks: bool) -> HostProcess:
        with self._starting:
            self._refuse_if_closed()
            process = HostProcess(forks)
            self._started.add(process)
        try:
            self._load(process)
        except BaseException:
            process.close()
            raise
        return process

    def _refuse_if_closed(self) -> None:
        if self._is_closed:
            raise StrategyError("the run has ended")
