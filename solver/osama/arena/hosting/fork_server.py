"""The program that a host runs, so that nothing a strategy does can bring down or garble a comparison.

The host loads the strategy once, and forks for each chunk, any number at a time: every chunk then starts
from the same state, and shares the host's memory. Compiled code keeps no state, so its forks are used again.
A host that is not to fork plays one chunk and ends.
A chunk has a folder of its own, in which its scorecard is written as it goes, so that it outlives a crash.
"""

import logging
import os
import pickle
import selectors
import shutil
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, NoReturn

import numpy as np

from osama.arena.hosting.chunk import Chunk
from osama.arena.hosting.loaded import Loaded
from osama.arena.hosting.loops.dealer import FastLoop, play_chunk
from osama.arena.hosting.loops.plain import prepare
from osama.arena.hosting.rehearsal import rehearse
from osama.arena.hosting.scorecard import Scorecard
from osama.arena.hosting.setting_up import flush, keep_pipes_apart, loading_a_strategy, open_files, print_in
from osama.arena.hosting.threads import has_threads
from osama.arena.hosting.timekeeper import Timed
from osama.arena.hosting.tracebacks import own_traceback
from osama.arena.plugins import snapshot
from osama.arena.plugins.loading import Strategy, find
from osama.arena.plugins.sources import Sources, own_code
from osama.arena.plugins.spec import Spec
from osama.errors import StrategyError
from osama.game.rules import Rules

REQUEST, ANSWER, SCORECARD, PRINTED, FAILURE, SECONDS = "request", "answer", "card", "printed", "failure-", "seconds"
"""The files in the folder of a request. The pipes carry only its name. The last is written if a chunk ends well."""
LOAD, COMPILING = "load", "compiling"
FORKING, ONE_CHUNK = "forking", "one-chunk"
"""The two kinds of host."""
CANNOT_WRITE = 122
"""The status of a request whose files could not be written, which is no fault of the strategy's."""
_LONGEST_NAME = 64
_SECONDS_BETWEEN_POLLS, _SECONDS_TO_END = 0.05, 0.001


class Loading(NamedTuple):
    """A request to load a strategy."""

    spec: Spec
    packed: bytes | None  # the strategy itself, if it was given as an object
    search_path: list[str]
    rules: Rules
    keeps_prints: bool  # with each request, and not on standard error


class _Fork(NamedTuple):
    pid: int
    line: socket.socket  # takes the name of a request, and answers if it is free for another


class ForkServer:
    """Reads the name of a request from each line of standard input. Answers with that name and an exit status."""

    def __init__(self, folder: Path, forks: bool) -> None:
        self._folder, self._forks = folder, forks
        requests, self._replies = keep_pipes_apart()
        self._requests = os.fdopen(requests, "rb", buffering=0)  # so that no request waits unseen in a buffer
        sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
        self._timed, self._free = Timed(), list[_Fork]()
        self._busy: dict[_Fork, str] = {}  # with the name of each one's request
        notices = logging.getLogger("osama")
        notices.setLevel(logging.INFO)
        notices.addFilter(self._relay)

    def serve(self) -> None:
        """Returns when the comparison has gone, however it ended. It starts no thread before a fork: macOS objects."""
        while name := self._next_request():
            if name == LOAD:
                self._reply(name, self._answer_load(self._folder / name))
            elif not self._forks:
                threading.Thread(target=self._end_with_comparison, daemon=True).start()
                self._play_and_exit(name)
            else:
                fork = self._free.pop() if self._free else self._fork()
                self._busy[fork] = name
                with suppress(OSError):  # it has ended, as its status will say
                    fork.line.send(name.encode())

    def _next_request(self) -> str:
        """Meanwhile, answer for each fork that finishes."""
        while self._busy:
            with selectors.DefaultSelector() as selector:
                selector.register(self._requests, selectors.EVENT_READ)
                for fork in self._busy:
                    selector.register(fork.line, selectors.EVENT_READ)
                ready = [key.fileobj for key, _ in selector.select(_SECONDS_BETWEEN_POLLS)]
            for fork in list(self._busy):
                self._answer_for(fork, has_spoken=fork.line in ready)
            if self._requests in ready:
                break
        return self._requests.readline().decode().strip()

    def _answer_for(self, fork: _Fork, has_spoken: bool) -> None:
        """Its line alone cannot tell that it has ended, since a strategy may close that or leave it to a child."""
        with suppress(OSError):
            if has_spoken and fork.line.recv(1) and self._is_compiled:
                self._free.append(fork)
                self._reply(self._busy.pop(fork), 0)
                return
        ended, status = os.waitpid(fork.pid, os.WNOHANG)
        if ended:
            fork.line.close()
            self._reply(self._busy.pop(fork), os.waitstatus_to_exitcode(status))
        elif has_spoken:
            time.sleep(_SECONDS_TO_END)

    def _fork(self) -> _Fork:
        ours, theirs = socket.socketpair()
        if not (pid := os.fork()):
            self._play_and_exit(theirs.recv(_LONGEST_NAME).decode(), theirs)
        theirs.close()
        return _Fork(pid, ours)

    def _play_and_exit(self, name: str, line: socket.socket | None = None) -> NoReturn:
        try:
            while self._play(self._folder / name) and line:
                line.send(b".")
                name = line.recv(_LONGEST_NAME).decode()
        except OSError:  # ours, since the strategy's errors are all caught
            os._exit(CANNOT_WRITE)
        finally:
            os._exit(0)

    def _end_with_comparison(self) -> None:
        self._requests.read()
        end(self._folder)

    def _relay(self, notice: logging.LogRecord) -> bool:
        self._reply(COMPILING, 0)
        return False

    def _reply(self, name: str, status: int) -> None:
        with suppress(BrokenPipeError):
            os.write(self._replies, f"{name} {status}\n".encode())  # one short write, which no other can split

    def _answer_load(self, folder: Path) -> int:
        try:
            (folder / ANSWER).write_bytes(pickle.dumps(self._try_to_load(folder)))
        except OSError:
            return CANNOT_WRITE
        return 0

    def _begin(self, folder: Path) -> None:
        self._timed.begin(folder)
        if self._keeps_prints:
            with (folder / PRINTED).open("ab") as file:
                os.dup2(file.fileno(), 1)
                os.dup2(file.fileno(), 2)

    def _try_to_load(self, folder: Path) -> Loaded | str:
        request: Loading = pickle.loads((folder / REQUEST).read_bytes())
        self._keeps_prints = request.keeps_prints
        print_in("utf-8" if request.keeps_prints else sys.stderr.encoding)
        self._begin(folder)
        try:
            return self._load(request)
        except BaseException as error:
            return str(error) if isinstance(error, StrategyError) else f"\n{own_traceback(error)}"
        finally:
            flush([sys.stdout])

    def _load(self, request: Loading) -> Loaded:
        spec, packed, search_path, rules, _ = request
        sys.path += [folder for folder in search_path if folder not in sys.path]
        with loading_a_strategy() as self._files_at_load:
            source = snapshot.unpack(packed) if packed else find(spec)
            self._strategy, self._copy = Strategy.of(source, spec.settings), spec.copy
            loaded = Loaded.of(self._strategy, spec, rules)
            self._fast_loop = _fast_loops(self._strategy, loaded, spec.copy, rules)
            rehearse(loaded, packed or own_code(source, spec), rules)
        self._is_compiled = loaded.is_compiled
        sources = Sources.of(source, spec, packed, self._strategy.settings)
        return loaded._replace(has_threads=has_threads(), sources=sources)

    def _play(self, folder: Path) -> bool:
        """Is this process still as it was loaded? It is if none of the strategy has run as Python."""
        self._begin(folder)
        with (folder / REQUEST).open("rb") as file:
            chunk: Chunk = pickle.load(file)
        card, began = Scorecard.over(np.memmap(folder / SCORECARD, np.uint8), chunk), time.process_time()
        strategy = self._strategy.with_settings(chunk.settings)
        is_fresh = self._is_compiled and not chunk.plain
        for row, fault in play_chunk(strategy, self._fast_loop(strategy), self._copy, chunk, card):
            is_fresh = False
            (folder / f"{FAILURE}{row}").write_bytes(pickle.dumps(fault))
        seconds = time.process_time() - began
        flush([sys.stdout, *self._files_at_load, *open_files()])
        (folder / SECONDS).write_text(str(seconds))
        return is_fresh


def _fast_loops(strategy: Strategy, loaded: Loaded, copy: int, rules: Rules) -> Callable[[Strategy], FastLoop | None]:
    """Compile and load now whatever its games will need. Gives what makes its fast loop, for any settings."""
    if loaded.is_compiled:
        from osama.arena.hosting.loops.compiled import CompiledLoop

        return CompiledLoop(strategy, copy).with_strategy
    prepare(rules)
    if loaded.is_batched:
        from osama.arena.hosting.loops.batched import BatchedLoop, load_kernels

        load_kernels(rules, strategy.sees)
        return lambda strategy: BatchedLoop.of(strategy, copy)
    return lambda strategy: None


def end(folder: Path) -> NoReturn:
    """End a host that has outlived its comparison, when there may be no one else to tidy up."""
    shutil.rmtree(folder, ignore_errors=True)
    if hasattr(os, "killpg"):
        os.killpg(0, signal.SIGKILL)  # its own group: any chunks, and any processes that the strategy started
    os._exit(0)  # without waiting for threads that the strategy may have started


def main() -> None:
    try:
        ForkServer(Path(sys.argv[1]), forks=sys.argv[2] == FORKING).serve()
    finally:
        end(Path(sys.argv[1]))
