"""A host is a process that plays a plugin, so that nothing the plugin does can bring down or garble a run.

`Host` is the run's end, and `ForkServer` is the program in the process. That loads the strategy once, and forks for
each chunk, any number at a time. Every chunk then starts from the same state, and shares the host's memory. Compiled
code keeps no state, so its forks are used again. A host that is not to fork plays one chunk and ends.

The pipes carry only the name of a request. The rest is in that request's folder, where a scorecard is written as the
games go, so that it outlives a crash.
"""

import errno
import itertools
import logging
import os
import pickle
import selectors
import shutil
import signal
import socket
import sys
import tempfile
import threading
import time
import weakref
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import numpy as np

from osama.arena.hosting.clock import FAULTS, SECONDS_BETWEEN_LOOKS, Timed, Timekeeper
from osama.arena.hosting.loader import SECONDS_TO_IMPORT, Loaded, flush, load, print_in
from osama.arena.hosting.loops import KEPT_FAILING, BatchedLoop, FastLoop, InThisProcess, keeps_failing, play_chunk
from osama.arena.hosting.scorecard import MOST_PRINTED, FailureKind, GameChunk, Scorecard, as_kept, bytes_needed
from osama.arena.hosting.starter import HostProcess, start_host
from osama.arena.hosting.tracebacks import NO_FRAMES, cause_of_ending, frames_in, own_traceback
from osama.arena.plugins import snapshot
from osama.arena.plugins.fingerprint import Sources, own_code
from osama.arena.plugins.loading import Strategy, find
from osama.arena.plugins.plugin import Spec
from osama.batch.processes import end_with_parent, keep_pipes_apart
from osama.engine.code_cache import announce_compiling
from osama.errors import StrategyError
from osama.game.rules import Rules

REQUEST, ANSWER, SCORECARD, PRINTED, FAILURE, SECONDS = (
    "request",
    "answer",
    "scorecard",
    "printed",
    "failure-",
    "seconds",
)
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
    channel: socket.socket  # takes the name of a request, and answers if it is free for another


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
                end_with_parent(self._requests.read, lambda: _end_own_group(self._folder))
                self._play_and_exit(name)
            else:
                fork = self._free.pop() if self._free else self._fork()
                self._busy[fork] = name
                with suppress(OSError):  # it has ended, as its status will say
                    fork.channel.send(name.encode())

    def _next_request(self) -> str:
        """Wait for the name of the next request, and meanwhile reply for each fork that finishes."""
        while self._busy:
            with selectors.DefaultSelector() as selector:
                selector.register(self._requests, selectors.EVENT_READ)
                for fork in self._busy:
                    selector.register(fork.channel, selectors.EVENT_READ)
                ready = [key.fileobj for key, _ in selector.select(_SECONDS_BETWEEN_POLLS)]
            for fork in list(self._busy):
                self._answer_for(fork, has_spoken=fork.channel in ready)
            if self._requests in ready:
                break
        return self._requests.readline().decode().strip()

    def _answer_for(self, fork: _Fork, has_spoken: bool) -> None:
        """Ask waitpid whether it has ended, since a strategy may close the socket, or a child may hold it open."""
        with suppress(OSError):
            if has_spoken and fork.channel.recv(1) and self._running.loaded.is_compiled:
                self._free.append(fork)
                self._reply(self._busy.pop(fork), 0)
                return
        ended, status = os.waitpid(fork.pid, os.WNOHANG)
        if ended:
            fork.channel.close()
            self._reply(self._busy.pop(fork), os.waitstatus_to_exitcode(status))
        elif has_spoken:
            time.sleep(_SECONDS_TO_END)

    def _fork(self) -> _Fork:
        ours, theirs = socket.socketpair()
        if not (pid := os.fork()):
            self._play_and_exit(theirs.recv(_LONGEST_NAME).decode(), theirs)
        theirs.close()
        return _Fork(pid, ours)

    def _play_and_exit(self, name: str, channel: socket.socket | None = None) -> NoReturn:
        try:
            while self._play(self._folder / name) and channel:
                channel.send(b".")
                name = channel.recv(_LONGEST_NAME).decode()
        except OSError:  # ours, since the strategy's errors are all caught
            os._exit(CANNOT_WRITE)
        finally:
            os._exit(0)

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

        def run_it() -> tuple[Any, bytes]:
            source = snapshot.unpack(packed) if packed else find(spec)
            return source, packed or own_code(source, spec)

        def compile_it(strategy: Strategy) -> Any:
            from osama.arena.hosting.compiled import CompiledLoop

            return CompiledLoop(strategy, spec.copy)

        self._running, self._copy = load(run_it, spec, rules, compile_it), spec.copy
        strategy, loaded = self._running.strategy, self._running.loaded
        return loaded._replace(sources=Sources.of(strategy.source, spec, packed, strategy.settings))

    def _fast_loop(self, strategy: Strategy) -> FastLoop | None:
        if self._running.loaded.is_batched:
            return BatchedLoop.of(strategy, self._copy)
        loop: FastLoop | None = self._running.compiled and self._running.compiled.with_strategy(strategy)
        return loop

    def _play(self, folder: Path) -> bool:
        """Play a chunk. True if this fork can play another, because none of the strategy has run as Python."""
        self._begin(folder)
        with (folder / REQUEST).open("rb") as file:
            chunk: GameChunk = pickle.load(file)
        scorecard, began = Scorecard.over(np.memmap(folder / SCORECARD, np.uint8), chunk), time.process_time()
        strategy = self._running.strategy.with_settings(chunk.settings)
        is_fresh = self._running.loaded.is_compiled and not chunk.plain
        chooser = InThisProcess(strategy, chunk.rules)
        for row, fault in play_chunk(chooser, self._fast_loop(strategy), self._copy, chunk, scorecard):
            is_fresh = False
            (folder / f"{FAILURE}{row}").write_bytes(pickle.dumps(fault))
        seconds = time.process_time() - began
        self._running.flush()
        (folder / SECONDS).write_text(str(seconds))
        return is_fresh


def _end_own_group(folder: Path) -> NoReturn:
    """End a host that has outlived its comparison, when there may be no one else to tidy up."""
    shutil.rmtree(folder, ignore_errors=True)
    if hasattr(os, "killpg"):
        os.killpg(0, signal.SIGKILL)  # its own group: any chunks, and any processes that the strategy started
    os._exit(0)  # without waiting for threads that the strategy may have started


def serve_as_host() -> None:
    try:
        ForkServer(Path(sys.argv[1]), forks=sys.argv[2] == FORKING).serve()
    finally:
        _end_own_group(Path(sys.argv[1]))


class _Ending(NamedTuple):
    kind: FailureKind
    what: str


class Host:
    """One that `forks` plays for any number of threads at once. Any other plays a single chunk."""

    def __init__(self, forks: bool) -> None:
        folder = tempfile.TemporaryDirectory(prefix="osama-", ignore_cleanup_errors=True)
        self.folder = Path(folder.name).resolve()
        kind = FORKING if forks else ONE_CHUNK
        self._child = start_host([folder.name, kind])
        self.loaded: Loaded  # once it is
        self._chunks, self._waiting, self._ended = itertools.count(), dict[str, Future[int]](), Future[int]()
        threading.Thread(target=_listen, args=(self._child, self._waiting, self._ended), daemon=True).start()
        if not forks:
            threading.Thread(target=_end_group_after, args=(self._child,), daemon=True).start()
        self.close = weakref.finalize(self, _end, self._child, folder)
        """Ends the host, its chunks, and any processes that they started."""

    @property
    def is_alive(self) -> bool:
        return self._child.poll() is None

    def load(self, request: Loading) -> None:
        """Sets `loaded`. Raises StrategyError if the host could not load the strategy."""
        answer: Loaded | str
        with self._asking(LOAD, request, SECONDS_TO_IMPORT) as (folder, ending):
            printed = _printed(folder)
            if (folder / ANSWER).exists():
                answer = pickle.loads((folder / ANSWER).read_bytes())
            else:
                answer = f"loading it {ending.what}.{_traceback(folder)}"
        if isinstance(answer, str):
            raise StrategyError(answer)
        self.loaded = answer._replace(printed=printed)

    def play(self, chunk: GameChunk) -> Scorecard:
        with self._asking(str(next(self._chunks)), chunk, chunk.time_limit) as (folder, ending):
            scorecard = Scorecard.over(np.fromfile(folder / SCORECARD, np.uint8), chunk)
            kept = {int(file.name.removeprefix(FAILURE)): file for file in folder.glob(f"{FAILURE}*")}
            scorecard.faults = {row: pickle.loads(kept[row].read_bytes()) for row in sorted(kept)}
            seconds = (folder / SECONDS).read_text() if (folder / SECONDS).exists() else ""
            if not seconds and scorecard.played < len(scorecard.games):
                where = _traceback(folder) or (NO_FRAMES if self.loaded.is_compiled else "")
                scorecard.stop(ending.kind, ending.what, f"It {ending.what}.{where}")
            elif keeps_failing(scorecard, scorecard.played):
                scorecard.stopped = KEPT_FAILING
            scorecard.sees, scorecard.seconds = self.loaded.sees_with(chunk.settings), float(seconds or 0)
            scorecard.is_batched = self.loaded.is_batched
            scorecard.printed_at_load, scorecard.printed = self.loaded.printed, _printed(folder)
            return scorecard.finished()

    def _progress(self, folder: Path, chunk: GameChunk) -> int:
        """What the time limit starts again at: each game, or for a batched strategy each call."""
        scorecard = Scorecard.over(np.memmap(folder / SCORECARD, np.uint8, "r"), chunk)
        return scorecard.played + (int(scorecard.games["choices"].sum()) if self.loaded.is_batched else 0)

    @contextmanager
    def _asking(self, name: str, request: Loading | GameChunk, seconds: float) -> Iterator[tuple[Path, _Ending]]:
        """The request's folder, once it has been dealt with, and how to word it if that was cut short."""
        folder, status = self.folder / name, self._waiting.setdefault(name, Future())
        folder.mkdir()
        with (folder / REQUEST).open("wb") as file:
            pickle.dump(request, file, pickle.HIGHEST_PROTOCOL)  # which makes no copy of the decks
        if isinstance(request, GameChunk):
            (folder / SCORECARD).write_bytes(bytes(bytes_needed(request)))
            timekeeper = Timekeeper(folder, seconds, lambda: self._progress(folder, request))
        else:
            timekeeper = Timekeeper(folder, seconds, lambda: 0)
        assert self._child.stdin
        with suppress(OSError, ValueError):  # the host has ended, as the status will say
            self._child.stdin.write(f"{name}\n".encode())
        while not wait([status, self._ended], SECONDS_BETWEEN_LOOKS, FIRST_COMPLETED).done:
            timekeeper.look()
        ended_with = (status if status.done() else self._ended).result()
        if ended_with == CANNOT_WRITE:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(self.folder.parent))
        if timekeeper.has_ended_it:
            yield folder, _Ending(FailureKind.TIMED_OUT, timekeeper.clock.verdict())
        else:
            yield folder, _Ending(FailureKind.CRASHED, f"crashed its process ({cause_of_ending(ended_with)})")
        shutil.rmtree(folder, ignore_errors=True)


def _listen(child: HostProcess, waiting: dict[str, Future[int]], ended: Future[int]) -> None:
    """Hand each of a host's replies to the thread that is waiting for it."""
    assert child.stdout
    with child.stdout as replies:
        for name, status in map(bytes.split, replies):
            if name.decode() == COMPILING:
                announce_compiling()
            else:
                waiting.pop(name.decode()).set_result(int(status))
    ended.set_result(child.wait())


def _printed(folder: Path) -> str:
    with suppress(FileNotFoundError), (folder / PRINTED).open("rb") as file:
        return as_kept(file.read(MOST_PRINTED + 1))
    return ""


def _traceback(folder: Path) -> str:
    """Where the strategy was when its process ended, on lines of their own."""
    path = folder / FAULTS
    return frames_in(path.read_text(errors="replace")) if path.exists() else ""


def _end_group_after(child: HostProcess) -> None:
    """Processes that the strategy forked would hold the host's pipe open, and hide that it has ended."""
    child.wait()
    _kill_group(child)


def _kill_group(child: HostProcess) -> None:
    """The host goes first, since one that has only just been forked does not yet lead a group."""
    with suppress(OSError):
        child.kill()
    with suppress(OSError, AttributeError):  # Windows has no groups
        os.killpg(child.pid, signal.SIGKILL)


def _end(child: HostProcess, folder: "tempfile.TemporaryDirectory[str]") -> None:
    _kill_group(child)
    child.wait()
    assert child.stdin
    child.stdin.close()
    folder.cleanup()
