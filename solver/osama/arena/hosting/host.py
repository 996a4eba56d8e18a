"""A host, seen from the run that started it. `fork_server.py` is its other side."""

import errno
import itertools
import os
import pickle
import shutil
import signal
import tempfile
import threading
import weakref
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from osama.arena.hosting import fork_server
from osama.arena.hosting.chunk import Chunk
from osama.arena.hosting.loaded import SECONDS_TO_IMPORT, Loaded
from osama.arena.hosting.loops.dealer import KEPT_FAILING, keeps_failing
from osama.arena.hosting.prints import MOST_PRINTED, as_kept
from osama.arena.hosting.scorecard import FailureKind, Scorecard, bytes_needed
from osama.arena.hosting.starter import HostProcess, start_host
from osama.arena.hosting.timekeeper import FAULTS, SECONDS_BETWEEN_LOOKS, Timekeeper
from osama.arena.hosting.tracebacks import NO_FRAMES, cause_of_ending, frames_in
from osama.engine.code_cache import announce_compiling
from osama.errors import StrategyError
from osama.game.words import in_seconds


class _Ending(NamedTuple):
    kind: FailureKind
    what: str


class Host:
    """One that `forks` plays for any number of threads at once. Any other plays a single chunk."""

    def __init__(self, forks: bool) -> None:
        folder = tempfile.TemporaryDirectory(prefix="osama-", ignore_cleanup_errors=True)
        self.folder = Path(folder.name).resolve()
        kind = fork_server.FORKING if forks else fork_server.ONE_CHUNK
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

    def load(self, request: fork_server.Loading) -> None:
        """Sets `loaded`. Raises StrategyError if the host could not load the strategy."""
        answer: Loaded | str
        with self._asking(fork_server.LOAD, request, SECONDS_TO_IMPORT) as (folder, ending):
            printed = _printed(folder)
            if (folder / fork_server.ANSWER).exists():
                answer = pickle.loads((folder / fork_server.ANSWER).read_bytes())
            else:
                answer = f"loading it {ending.what}.{_traceback(folder)}"
        if isinstance(answer, str):
            raise StrategyError(answer)
        self.loaded = answer._replace(printed=printed)

    def play(self, chunk: Chunk) -> Scorecard:
        with self._asking(str(next(self._chunks)), chunk, chunk.time_limit) as (folder, ending):
            card = Scorecard.over(np.fromfile(folder / fork_server.SCORECARD, np.uint8), chunk)
            kept = {
                int(file.name.removeprefix(fork_server.FAILURE)): file
                for file in folder.glob(f"{fork_server.FAILURE}*")
            }
            card.faults = {row: pickle.loads(kept[row].read_bytes()) for row in sorted(kept)}
            seconds = (folder / fork_server.SECONDS).read_text() if (folder / fork_server.SECONDS).exists() else ""
            if not seconds and card.played < len(card.games):
                where = _traceback(folder) or (NO_FRAMES if self.loaded.is_compiled else "")
                card.stop(ending.kind, ending.what, f"It {ending.what}.{where}")
            elif keeps_failing(card, card.played):
                card.stopped = KEPT_FAILING
            card.sees, card.seconds = self.loaded.sees_with(chunk.settings), float(seconds or 0)
            card.is_batched = self.loaded.is_batched
            card.printed_at_load, card.printed = self.loaded.printed, _printed(folder)
            return card.finished()

    def _progress(self, folder: Path, chunk: Chunk) -> int:
        """What the time limit starts again at: each game, or for a batched strategy each call."""
        card = Scorecard.over(np.memmap(folder / fork_server.SCORECARD, np.uint8, "r"), chunk)
        return card.played + (int(card.games["choices"].sum()) if self.loaded.is_batched else 0)

    @contextmanager
    def _asking(
        self, name: str, request: fork_server.Loading | Chunk, seconds: float
    ) -> Iterator[tuple[Path, _Ending]]:
        """The request's folder, once it has been dealt with, and how to word it if that was cut short."""
        folder, status = self.folder / name, self._waiting.setdefault(name, Future())
        folder.mkdir()
        with (folder / fork_server.REQUEST).open("wb") as file:
            pickle.dump(request, file, pickle.HIGHEST_PROTOCOL)  # which makes no copy of the decks
        if isinstance(request, Chunk):
            (folder / fork_server.SCORECARD).write_bytes(bytes(bytes_needed(request)))
            timekeeper = Timekeeper(folder, seconds, lambda: self._progress(folder, request))
        else:
            timekeeper = Timekeeper(folder, seconds, lambda: 0)
        assert self._child.stdin
        with suppress(OSError, ValueError):  # the host has ended, as the status will say
            self._child.stdin.write(f"{name}\n".encode())
        while not wait([status, self._ended], SECONDS_BETWEEN_LOOKS, FIRST_COMPLETED).done:
            timekeeper.look()
        ended_with = (status if status.done() else self._ended).result()
        if ended_with == fork_server.CANNOT_WRITE:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(self.folder.parent))
        if timekeeper.has_ended_it:
            yield folder, _Ending(FailureKind.TIMED_OUT, f"took more than {in_seconds(seconds)}")
        else:
            yield folder, _Ending(FailureKind.CRASHED, f"crashed its process ({cause_of_ending(ended_with)})")
        shutil.rmtree(folder, ignore_errors=True)


def _listen(child: HostProcess, waiting: dict[str, Future[int]], ended: Future[int]) -> None:
    """Hand each of a host's replies to the thread that is waiting for it."""
    assert child.stdout
    with child.stdout as replies:
        for name, status in map(bytes.split, replies):
            if name.decode() == fork_server.COMPILING:
                announce_compiling()
            else:
                waiting.pop(name.decode()).set_result(int(status))
    ended.set_result(child.wait())


def _printed(folder: Path) -> str:
    with suppress(FileNotFoundError), (folder / fork_server.PRINTED).open("rb") as file:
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
    with suppress(OSError):
        if hasattr(os, "killpg"):
            os.killpg(child.pid, signal.SIGKILL)
        child.kill()


def _end(child: HostProcess, folder: "tempfile.TemporaryDirectory[str]") -> None:
    _kill_group(child)
    child.wait()
    assert child.stdin
    child.stdin.close()
    folder.cleanup()
