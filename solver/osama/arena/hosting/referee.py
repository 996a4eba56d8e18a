"""Playing an entry, which is other people's code. The cards stay with a referee, and the entry only answers questions.

    the run  <-- a scorecard --  a referee  -- a view -->   the entry, in a sandbox
    Referees                     Referee    <-- a choice --

A referee is a process that runs the ordinary game loops on a stand-in for the entry. It serves one request at a time,
and ends when its input closes. A run has as many as have been busy at once, and each plays any entry.
"""

import logging
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import traceback
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any, NamedTuple, NoReturn

from osama.arena.entries.entry import MachineError
from osama.arena.hosting.loader import Loaded
from osama.arena.hosting.loops import prepare
from osama.arena.hosting.python_entry import PythonEntry
from osama.arena.hosting.sandbox import WAKE_UP, close_all_sandboxes
from osama.arena.hosting.scorecard import GameChunk, Scorecard
from osama.arena.hosting.stand_in import Program, StandIn
from osama.arena.hosting.starter import without_pools
from osama.arena.hosting.tracebacks import cause_of_ending
from osama.arena.plugins.plugin import Plugin
from osama.batch.processes import deaf_to_ctrl_c, end_with_parent, keep_pipes_apart
from osama.errors import OsamaError, StrategyError
from osama.game.rules import Rules

ENTRIES_KEPT_LOADED = 4
"""By each referee. They take 100 MB or more each."""

_PROGRAM = f"import {__name__} as referee; referee.serve_as_referee()"


class Request(NamedTuple):
    tokens: list[str]  # of the players to keep loaded. The last is the one that this is about
    plugin: Plugin | None  # if the referee does not have it yet
    rules: Rules
    chunk: GameChunk | None  # to play; otherwise it is only to be loaded


class Reply(NamedTuple):
    outcome: Any  # what was asked for, or an error to raise
    notices: list[tuple[int, str]]  # each with its level


class Referees:
    """Any number of threads may use it at once."""

    def __init__(self) -> None:
        self._all: list[_RefereeProcess] = []
        self._idle: list[_RefereeProcess] = []  # the longest idle first
        self._said: set[str] = set()
        self._lock, self._is_closed = threading.Lock(), False

    def ask(self, token: str, plugin: Plugin, rules: Rules, chunk: GameChunk | None) -> Any:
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
    def _referee_for(self, token: str) -> Iterator["_RefereeProcess"]:
        with self._lock:
            self._refuse_if_closed()
            if not self._idle:
                self._all.append(_RefereeProcess())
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

    def play(self, chunk: GameChunk) -> Scorecard:
        scorecard: Scorecard = self.referees.ask(self.token, self.plugin, self.rules, chunk)
        return scorecard


class _RefereeProcess:
    def __init__(self) -> None:
        command, pipe = [sys.executable, "-P", "-c", _PROGRAM], subprocess.PIPE
        env = without_pools(os.environ)
        self._child = subprocess.Popen(command, stdin=pipe, stdout=pipe, env=env, **deaf_to_ctrl_c())
        self.tokens: list[str] = []  # of the entries that it has loaded, the latest used last
        self.close = weakref.finalize(self, _end, self._child)

    def ask(self, token: str, plugin: Plugin, rules: Rules, chunk: GameChunk | None) -> Reply:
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


_SECONDS_THAT_SUGGEST_A_COLD_CACHE = 1.0


class Referee:
    def __init__(self) -> None:
        self._entries: dict[str, StandIn] = {}  # by their players' tokens
        self._notices: list[tuple[int, str]] = []
        notices = logging.getLogger("osama")
        notices.setLevel(logging.INFO)
        notices.addFilter(self._keep_for_the_run)

    def _keep_for_the_run(self, notice: logging.LogRecord) -> bool:
        self._notices.append((notice.levelno, notice.getMessage()))
        return False

    def reply_to(self, request: Request) -> Reply:
        try:
            outcome = self._outcome_of(request)
        except (OsamaError, OSError) as error:
            outcome = error
        notices, self._notices = self._notices, []
        return Reply(outcome, notices)

    def _outcome_of(self, request: Request) -> Any:
        for token in self._entries.keys() - request.tokens:
            self._entries.pop(token).close()
        token, plugin = request.tokens[-1], request.plugin
        if plugin and plugin.entry:
            self._entries[token] = (Program if plugin.entry.found.is_program else PythonEntry)(plugin, request.rules)
            prepare(request.rules)  # an entry can read our machine code, but cannot add to it
        entry = self._entries[token]
        if request.chunk is None:
            return entry.load()
        scorecard = entry.play(request.chunk)
        if scorecard.compiling > _SECONDS_THAT_SUGGEST_A_COLD_CACHE and isinstance(entry, PythonEntry):
            _compile_what_entries_call(request.rules)
        return scorecard


@cache
def _compile_what_entries_call(rules: Rules) -> None:
    """Or each entry that uses these would compile them for itself, in every run."""
    import osama

    position = osama.Position.start("seed:1:1", rules)
    osama.best_line(position)
    for view in (osama.View.of(position), osama.View.of(position.deal(len(position.stock) - 3))):
        osama.estimate(view), osama.estimate(osama.Views.of([view])), osama.network_chance(view)


def _serve() -> None:
    incoming, outgoing = keep_pipes_apart()
    if WAKE_UP:
        signal.signal(WAKE_UP, lambda *_: None)
    requests, referee = queue.SimpleQueue[Request](), Referee()

    def listen() -> None:
        with open(incoming, "rb") as pipe:
            while True:
                requests.put(pickle.load(pipe))

    end_with_parent(listen, close_all_sandboxes)  # which it may do while we are in mid-game
    with suppress(BrokenPipeError), os.fdopen(outgoing, "wb") as replies:
        while True:
            pickle.dump(referee.reply_to(requests.get()), replies)
            replies.flush()


def serve_as_referee() -> NoReturn:
    try:
        _serve()
    except Exception:
        traceback.print_exc()
    finally:
        close_all_sandboxes()
        os._exit(1)
