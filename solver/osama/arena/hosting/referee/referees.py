"""A run's referees, seen from the run. There are as many as have been busy at once."""

import logging
import os
import pickle
import subprocess
import sys
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from osama.arena.entries.entry import MachineError
from osama.arena.hosting.chunk import Chunk
from osama.arena.hosting.loaded import Loaded
from osama.arena.hosting.scorecard import Scorecard
from osama.arena.hosting.threads import without_pools
from osama.arena.hosting.tracebacks import cause_of_ending
from osama.arena.plugins.plugin import Plugin
from osama.batch.processes import deaf_to_ctrl_c
from osama.errors import OsamaError, StrategyError
from osama.game.rules import Rules

ENTRIES_KEPT_LOADED = 4
"""By each referee. They take 100 MB or more each."""


class Request(NamedTuple):
    tokens: list[str]  # of the players to keep loaded. The last is the one that this is about
    plugin: Plugin | None  # if the referee does not have it yet
    rules: Rules
    chunk: Chunk | None  # to play; otherwise it is only to be loaded


class Reply(NamedTuple):
    outcome: Any  # what was asked for, or an error to raise
    notices: list[tuple[int, str]]  # each with its level


class Referees:
    """Any number of threads may use it at once."""

    def __init__(self) -> None:
        self._all: list[_Referee] = []
        self._idle: list[_Referee] = []  # the longest idle first
        self._said: set[str] = set()
        self._lock, self._is_closed = threading.Lock(), False

    def ask(self, token: str, plugin: Plugin, rules: Rules, chunk: Chunk | None) -> Any:
        with self._referee_for(token) as referee:
            outcome, notices = referee.ask(token, plugin, rules, chunk)
        with self._lock:
            self._refuse_if_closed()  # a chunk that we ended is no fault of the entry's
            for level, notice in notices:
                if notice not in self._said:
                    self._said.add(notice)
                    logging.getLogger("osama").log(level, "%s", notice)
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def close(self) -> None:
        """End them and their entries, even in mid-game."""
        with self._lock:
            self._is_closed = True
        for referee in self._all:
            referee.close()

    @contextmanager
    def _referee_for(self, token: str) -> Iterator["_Referee"]:
        with self._lock:
            self._refuse_if_closed()
            if not self._idle:
                self._all.append(_Referee())
                self._idle.append(self._all[-1])
            referee = max(self._idle, key=lambda each: token in each.tokens)
            self._idle.remove(referee)
        yield referee
        with self._lock:
            self._idle += [referee] if referee.close.alive else []

    def _refuse_if_closed(self) -> None:
        if self._is_closed:
            raise OsamaError("the run has ended")


class Refereed(NamedTuple):
    """One entry, in the hands of whichever referee is free. Both methods raise StrategyError if it cannot be loaded."""

    referees: Referees
    token: str
    plugin: Plugin
    rules: Rules

    def load(self) -> Loaded:
        loaded: Loaded = self.referees.ask(self.token, self.plugin, self.rules, None)
        return loaded

    def play(self, chunk: Chunk) -> Scorecard:
        card: Scorecard = self.referees.ask(self.token, self.plugin, self.rules, chunk)
        return card


class _Referee:
    def __init__(self) -> None:
        command, pipe = [sys.executable, "-P", "-m", "osama.arena.hosting.referee.referee"], subprocess.PIPE
        env = without_pools(os.environ)
        self._child = subprocess.Popen(command, stdin=pipe, stdout=pipe, env=env, **deaf_to_ctrl_c())
        self.tokens: list[str] = []  # of the entries that it has loaded, the latest used last
        self.close = weakref.finalize(self, _end, self._child)

    def ask(self, token: str, plugin: Plugin, rules: Rules, chunk: Chunk | None) -> Reply:
        assert self._child.stdin and self._child.stdout  # noqa: PT018
        has_it = token in self.tokens
        self.tokens = [*(each for each in self.tokens if each != token), token][-ENTRIES_KEPT_LOADED:]
        try:
            pickle.dump(Request(self.tokens, None if has_it else plugin, rules, chunk), self._child.stdin)
            self._child.stdin.flush()
            reply: Reply = pickle.load(self._child.stdout)
        except (OSError, EOFError, ValueError, pickle.UnpicklingError):
            self.close()
            if self._child.returncode < 0 and plugin.entry and not plugin.entry.confinement.trust:
                # A confined entry can signal nobody, so that was the system, as when it runs out of memory.
                cause = cause_of_ending(self._child.returncode)
                return Reply(MachineError(f"a referee's process was ended from outside ({cause})"), [])
            return Reply(StrategyError("its referee's process was ended"), [])
        return reply


def _end(child: "subprocess.Popen[bytes]") -> None:
    """It clears up after its entries when its pipe closes."""
    assert child.stdin and child.stdout  # noqa: PT018
    with suppress(OSError):
        child.stdin.close()
    child.wait()
    child.stdout.close()
