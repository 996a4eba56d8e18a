"""A host, seen from the comparison that started it."""

import errno
import itertools
import os
import pickle
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import weakref
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from osama.arena.hosting import host, rounds
from osama.arena.hosting.player import KEPT_FAILING, keeps_failing
from osama.arena.hosting.rounds import FailureKind, Fault, Paper, Round
from osama.arena.hosting.threads import environment_without_pools
from osama.arena.hosting.timekeeper import FAULTS, SECONDS_BETWEEN_LOOKS, Timekeeper
from osama.engine.code_cache import announce_compiling
from osama.engine.kernels import Ints
from osama.errors import StrategyError
from osama.game.words import in_seconds

_MOST_PRINTED = 4_000_000  # bytes for each request


class Scores(NamedTuple):
    """How a round went."""

    paper: Paper
    failures: dict[int, Fault]  # the first few, by row
    stopped: str | None  # why the strategy must be retired, if the round was cut short
    done: host.Done | None = None  # None if its process did not live to the end
    printed: str = ""  # if its prints are kept

    @property
    def sheet(self) -> Ints:
        return self.paper.sheet


class _Ending(NamedTuple):
    kind: FailureKind
    what: str


class HostProcess:
    """One that `forks` plays for any number of threads at once. Any other plays a single round."""

    def __init__(self, forks: bool) -> None:
        folder = tempfile.TemporaryDirectory(prefix="osama-", ignore_cleanup_errors=True)
        self.folder = Path(folder.name)
        kind = host.FORKING if forks else host.ONE_ROUND
        command = [sys.executable, "-P", "-m", "osama.arena.hosting.host", folder.name, kind]
        env = environment_without_pools()
        env["PYTHONHASHSEED"] = "0"  # or a set of strings would have another order in each host
        pipe = subprocess.PIPE
        self._child = subprocess.Popen(command, 0, stdin=pipe, stdout=pipe, env=env, start_new_session=True)
        self._rounds, self._waiting, self._ended = itertools.count(), dict[str, Future[int]](), Future[int]()
        threading.Thread(target=_listen, args=(self._child, self._waiting, self._ended), daemon=True).start()
        if not forks:
            threading.Thread(target=_end_group_after, args=(self._child,), daemon=True).start()
        self.close = weakref.finalize(self, _end, self._child, folder)
        """Ends the host, its rounds, and any processes that they started."""

    @property
    def is_alive(self) -> bool:
        return self._child.poll() is None

    def load(self, request: host.Loading) -> None:
        """Sets `loaded` and `printed`. Raises StrategyError if the host could not load the strategy."""
        answer: host.Loaded | str
        with self._asking(host.LOAD, request, host.SECONDS_TO_IMPORT) as (folder, ending):
            self.printed = _printed(folder)
            if (folder / host.ANSWER).exists():
                answer = pickle.loads((folder / host.ANSWER).read_bytes())
            else:
                answer = f"loading it {ending.what}.{_traceback(folder)}"
        if isinstance(answer, str):
            raise StrategyError(answer)
        self.loaded = answer

    def play(self, round: Round) -> Scores:
        with self._asking(str(next(self._rounds)), round, round.time_limit) as (folder, ending):
            paper = _paper(folder, round)
            kept = {int(file.name.removeprefix(host.FAILURE)): file for file in folder.glob(f"{host.FAILURE}*")}
            failures = {row: pickle.loads(kept[row].read_bytes()) for row in sorted(kept)}
            report = (folder / host.DONE).read_bytes() if (folder / host.DONE).exists() else b""
            played, stopped = paper.games_played, None
            if not report and played < len(paper.sheet):
                message, stopped = f"It {ending.what}.{_traceback(folder)}", ending.what
                failures[played] = Fault(ending.kind, message, paper.choices(played), may_not_recur=True)
                paper.sheet[played, rounds.OUTCOME] = rounds.ERROR
            elif keeps_failing(paper.sheet, played):
                stopped = KEPT_FAILING
            return Scores(paper, failures, stopped, pickle.loads(report) if report else None, _printed(folder))

    @contextmanager
    def _asking(self, name: str, request: host.Loading | Round, seconds: float) -> Iterator[tuple[Path, _Ending]]:
        """The request's folder, once it has been dealt with, and how to word it if that was cut short."""
        folder, status = self.folder / name, self._waiting.setdefault(name, Future())
        folder.mkdir()
        (folder / host.REQUEST).write_bytes(pickle.dumps(request))
        if isinstance(request, Round):
            (folder / host.SCORES).write_bytes(bytes(rounds.bytes_needed(request)))
            timekeeper = Timekeeper(
                folder, seconds, lambda: _paper(folder, request, mapped=True).progress(self.loaded.is_batched)
            )
        else:
            timekeeper = Timekeeper(folder, seconds, lambda: 0)
        assert self._child.stdin
        with suppress(OSError, ValueError):  # the host has ended, as the status will say
            self._child.stdin.write(f"{name}\n".encode())
        while not wait([status, self._ended], SECONDS_BETWEEN_LOOKS, FIRST_COMPLETED).done:
            timekeeper.look()
        ended_with = (status if status.done() else self._ended).result()
        if ended_with == host.CANNOT_WRITE:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(self.folder.parent))
        if timekeeper.has_ended_it:
            yield folder, _Ending(FailureKind.TIMED_OUT, f"took more than {in_seconds(seconds)}")
        else:
            cause = signal.strsignal(-ended_with) if ended_with < 0 else f"exit status {ended_with}"
            yield folder, _Ending(FailureKind.CRASHED, f"crashed its process ({cause})")
        shutil.rmtree(folder, ignore_errors=True)


def _listen(child: "subprocess.Popen[bytes]", waiting: dict[str, Future[int]], ended: Future[int]) -> None:
    """Hand each of a host's replies to the thread that is waiting for it."""
    assert child.stdout
    with child.stdout as replies:
        for name, status in map(bytes.split, replies):
            if name.decode() == host.COMPILING:
                announce_compiling()
            else:
                waiting.pop(name.decode()).set_result(int(status))
    ended.set_result(child.wait())


def _paper(folder: Path, round: Round, mapped: bool = False) -> Paper:
    file = folder / host.SCORES
    return Paper.over(np.memmap(file, np.uint8, "r") if mapped else np.fromfile(file, np.uint8), round)


def _printed(folder: Path) -> str:
    with suppress(FileNotFoundError), (folder / host.PRINTED).open("rb") as file:
        text = file.read(_MOST_PRINTED).decode(errors="replace")
        return text + ("\n[It printed more here than is kept.]\n" if file.read(1) else "")
    return ""


def _traceback(folder: Path) -> str:
    """Where the strategy was when its process ended, on lines of their own."""
    path = folder / FAULTS
    dump = path.read_text(errors="replace").splitlines() if path.exists() else []
    frames = [line for line in dump if line.startswith("  File") and str(Path(__file__).parent) not in line]
    where = [line for line in reversed(frames) if "<frozen " not in line]
    return "\n".join(["", "Traceback (most recent call last):", *where]) if where else ""


def _end_group_after(child: "subprocess.Popen[bytes]") -> None:
    """Processes that the strategy forked would hold the host's pipe open, and hide that it has ended."""
    child.wait()
    _kill_group(child)


def _kill_group(child: "subprocess.Popen[bytes]") -> None:
    with suppress(OSError):
        if hasattr(os, "killpg"):
            os.killpg(child.pid, signal.SIGKILL)
        child.kill()


def _end(child: "subprocess.Popen[bytes]", folder: "tempfile.TemporaryDirectory[str]") -> None:
    _kill_group(child)
    child.wait()
    assert child.stdin
    child.stdin.close()
    folder.cleanup()
