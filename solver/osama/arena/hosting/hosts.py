"""A strategy's hosts on one machine, and which of them plays a round.

Forks of one host play the rounds, which is quick. But a fork lacks any threads that the strategy started as it
loaded. Often they are not missed, as with a progress bar's, and only playing can tell. So a failure in such a fork
does not count, and the round is played again in a new host that does not fork. If it goes differently there, each
later round gets such a host too. So does every round on Windows.
"""

import logging
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from weakref import WeakKeyDictionary, WeakSet

import numpy as np

from osama.arena.hosting.host_process import HostProcess, Scores
from osama.arena.hosting.rounds import Round
from osama.errors import StrategyError
from osama.game.words import printable

_SECONDS_TO_SUSPECT_A_HANG = 2.0
"""How long a game may take in a fork that lacks threads. Beside games slower than this, a new host costs little."""

MOST_HOSTS = 12
"""Each takes 50 MB or more. Past this many on a machine, the one that has been idle longest is ended."""

_by_last_use: "WeakKeyDictionary[Hosts, None]" = WeakKeyDictionary()
_crowding = threading.Lock()


class Hosts:
    """Any number of threads may ask it to play at once."""

    def __init__(self, name: str, load: Callable[[HostProcess], None]) -> None:
        """`load` loads the strategy into a new host."""
        self._name, self._load = name, load
        self._forks = hasattr(os, "fork")
        self._shared: HostProcess | None = None
        self._started = WeakSet[HostProcess]()
        self._is_closed, self._users = False, 0
        self._sharing = threading.Lock()
        self._starting = threading.Lock()  # apart from that one, so that closing never waits for a load

    def load(self) -> HostProcess:
        """Load the strategy now, so as to learn about it."""
        with self._in_use():
            return self._shared_host()

    def play(self, round: Round) -> Scores:
        """Play a round in a fresh process."""
        with self._in_use():
            scores = self._play_in_fork(round) if self._forks else self._play_in_new_host(round)
        self._refuse_if_closed()  # a round that we ended is no crash of the strategy's
        return scores

    def close(self) -> None:
        """End them all, even those in mid-round."""
        with self._starting:
            self._is_closed = True
        for process in list(self._started):
            process.close()

    @contextmanager
    def _in_use(self) -> Iterator[None]:
        with _crowding:
            self._users += 1
            _by_last_use.pop(self, None)
            for other in [each for each in _by_last_use if each._shared and not each._is_closed][: 1 - MOST_HOSTS]:
                other._rest()
            _by_last_use[self] = None
        try:
            yield
        finally:
            with _crowding:
                self._users -= 1

    def _rest(self) -> None:
        """End the shared host, unless it is in use. It is loaded again when it is next needed."""
        if self._shared and not self._users:
            self._shared.close()
            self._shared = None

    def _shared_host(self) -> HostProcess:
        """The host whose forks play the rounds, loaded now if there is none alive."""
        with self._sharing:
            if self._shared is None or not self._shared.is_alive:
                self._shared = self._start(forks=True)
            return self._shared

    def _play_in_fork(self, round: Round) -> Scores:
        process = self._shared_host()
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
