"""A strategy's hosts on one machine, and which of them plays a chunk.

Forks of one host play the chunks, which is quick. But a fork lacks any threads that the strategy started as it
loaded. Often they are not missed, as with a progress bar's, and only playing can tell. So a failure in such a fork
does not count, and the chunk is played again in a new host that does not fork. If it goes differently there, each
later chunk gets such a host too. So does every chunk on Windows.
"""

import logging
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from weakref import WeakKeyDictionary, WeakSet

import numpy as np

from osama.arena.hosting.host import Host
from osama.arena.hosting.loader import Loaded
from osama.arena.hosting.loops import KEPT_FAILING
from osama.arena.hosting.scorecard import GameChunk, Scorecard
from osama.errors import OsamaError
from osama.game.words import printable

_SECONDS_TO_SUSPECT_A_HANG = 2.0
"""How long a game may take in a fork that lacks threads. Beside games slower than this, a new host costs little."""

MOST_HOSTS = 12
"""Each takes 50 MB or more. Past this many on a machine, the one that has been idle longest is ended."""

_by_last_use: "WeakKeyDictionary[Pool, None]" = WeakKeyDictionary()
_making_room = threading.Lock()


class Pool:
    """Any number of threads may ask it to play at once."""

    def __init__(self, name: str, load: Callable[[Host], None]) -> None:
        """`load` loads the strategy into a new host."""
        self._name, self._load = name, load
        self._forks = hasattr(os, "fork")
        self._shared: Host | None = None
        self._started = WeakSet[Host]()
        self._is_closed, self._users = False, 0
        self._sharing = threading.Lock()
        self._starting = threading.Lock()  # apart from that one, so that closing never waits for a load

    def load(self) -> Loaded:
        """Load the strategy now, so as to learn about it. Raises StrategyError if it cannot be."""
        with self._in_use():
            return self._shared_host().loaded

    def play(self, chunk: GameChunk) -> Scorecard:
        """Play a chunk in a fresh process. Raises StrategyError if the strategy cannot be loaded."""
        scorecard = self._play_once(chunk)
        if scorecard.stopped not in (None, KEPT_FAILING) and scorecard.is_batched and not chunk.plain:
            # It crashed or hung somewhere in a batch. Playing that batch one game at a time shows where.
            return self._play_once(chunk._replace(alone_from=len(scorecard.games) - 1))
        return scorecard

    def close(self) -> None:
        """End them all, even those in mid-chunk."""
        with self._starting:
            self._is_closed = True
        for host in list(self._started):
            host.close()

    def _play_once(self, chunk: GameChunk) -> Scorecard:
        with self._in_use():
            scorecard = self._play_in_fork(chunk) if self._forks else self._play_in_new_host(chunk)
        self._refuse_if_closed()  # a chunk that we ended is no crash of the strategy's
        return scorecard

    @contextmanager
    def _in_use(self) -> Iterator[None]:
        with _making_room:
            self._users += 1
            _by_last_use.pop(self, None)
            for other in [each for each in _by_last_use if each._shared and not each._is_closed][: 1 - MOST_HOSTS]:
                other._rest()
            _by_last_use[self] = None
        try:
            yield
        finally:
            with _making_room:
                self._users -= 1

    def _rest(self) -> None:
        """End the shared host, unless it is in use. It is loaded again when it is next needed."""
        if self._shared and not self._users:
            self._shared.close()
            self._shared = None

    def _shared_host(self) -> Host:
        """The host whose forks play the chunks, loaded now if there is none alive."""
        with self._sharing:
            if self._shared is None or not self._shared.is_alive:
                self._shared = self._start(forks=True)
            return self._shared

    def _play_in_fork(self, chunk: GameChunk) -> Scorecard:
        host = self._shared_host()
        if not host.loaded.has_threads:
            return host.play(chunk)
        in_fork = host.play(chunk._replace(time_limit=min(chunk.time_limit, _SECONDS_TO_SUSPECT_A_HANG)))
        if not in_fork.faults:
            return in_fork
        scorecard = self._play_in_new_host(chunk)
        if self._forks and not np.array_equal(scorecard.play, in_fork.play):
            self._forks = False
            logging.getLogger("osama").info(
                "%s may need the threads that it starts at import, so it is loaded again for each chunk of games.",
                printable(self._name),
            )
        return scorecard

    def _play_in_new_host(self, chunk: GameChunk) -> Scorecard:
        with closing(self._start(forks=False)) as host:
            return host.play(chunk)

    def _start(self, forks: bool) -> Host:
        with self._starting:
            self._refuse_if_closed()
            host = Host(forks)
            self._started.add(host)
        try:
            self._load(host)
        except BaseException:
            host.close()
            raise
        return host

    def _refuse_if_closed(self) -> None:
        if self._is_closed:
            raise OsamaError("the run has ended")
