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
from typing import Any, NamedTuple

import numpy as np

from osama.arena.hosting import host, rounds
from osama.arena.hosting.rounds import FailureKind, Fault, Paper, Round
from osama.arena.hosting.threads import environment_without_pools
from osama.engine.code_cache import announce_compiling
from osama.engine.kernels import Ints
from osama.errors import StrategyError


class Scores(NamedTuple):
    """How a round went."""

    paper: Paper
    failures: dict[int, Fault]  # the first few, by row
    stopped: str | None  # why the strategy must be retired, if the round was cut short

    @property
    def sheet(self) -> Ints:
        return self.paper.sheet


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

    def load(self, *request: Any) -> None:
        """Sets `loaded` to what the host found. Raises StrategyError if it could not load the strategy."""
        answer: host.Loaded | str
        with self._asking(host.LOAD, request) as (folder, status):
            if (folder / host.ANSWER).exists():
                answer = pickle.loads((folder / host.ANSWER).read_bytes())
            else:
                _, what, where = _ending(folder, status, host.SECONDS_TO_IMPORT)
                answer = f"loading it {what}.{where}"
        if isinstance(answer, str):
            raise StrategyError(answer)
        self.loaded = answer

    def play(self, round: Round) -> Scores:
        with self._asking(str(next(self._rounds)), round, rounds.bytes_needed(round)) as (folder, status):
            paper = Paper.over(np.fromfile(folder / host.SCORES, np.uint8), round)
            sheet = paper.sheet
            kept = {int(file.name.removeprefix(host.FAILURE)): file for file in folder.glob(f"{host.FAILURE}*")}
            failures = {row: pickle.loads(kept[row].read_bytes()) for row in sorted(kept)}
            played, stopped = int(np.count_nonzero(sheet[:, rounds.OUTCOME])), None
            if not (folder / host.DONE).exists() and played < len(sheet):
                kind, stopped, where = _ending(folder, status, round.time_limit)
                failures[played] = Fault(kind, f"It {stopped}.{where}", paper.choices(played))
                sheet[played, rounds.OUTCOME] = rounds.ERROR
            elif host.keeps_failing(sheet, played):
                stopped = host.KEPT_FAILING
        return Scores(paper, failures, stopped)

    @contextmanager
    def _asking(self, name: str, request: Any, score_bytes: int = 0) -> Iterator[tuple[Path, int]]:
        """The request's folder and exit status, once it has been dealt with."""
        folder, status = self.folder / name, self._waiting.setdefault(name, Future())
        folder.mkdir()
        (folder / host.REQUEST).write_bytes(pickle.dumps(request))
        (folder / host.SCORES).write_bytes(bytes(score_bytes))
        assert self._child.stdin
        with suppress(OSError, ValueError):  # the host has ended, as the status will say
            self._child.stdin.write(f"{name}\n".encode())
        wait([status, self._ended], return_when=FIRST_COMPLETED)
        ended_with = (status if status.done() else self._ended).result()
        if ended_with == host.CANNOT_WRITE:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(self.folder.parent))
        yield folder, ended_with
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


def _ending(folder: Path, status: int, seconds: float) -> tuple[FailureKind, str, str]:
    """What ended a process, as a kind and in words, and where the strategy was at the time."""
    path = folder / host.FAULTS
    dump = path.read_text(errors="replace").splitlines() if path.exists() else []
    frames = [line for line in dump if line.startswith("  File") and str(Path(__file__).parent) not in line]
    where = [line for line in reversed(frames) if "<frozen " not in line]
    traceback = "\n".join(["", "Traceback (most recent call last):", *where]) if where else ""
    if dump and dump[0].startswith("Timeout"):
        return FailureKind.TIMED_OUT, f"took more than {seconds:g} seconds", traceback
    cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
    return FailureKind.CRASHED, f"crashed its process ({cause})", traceback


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
