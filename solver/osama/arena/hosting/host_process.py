"""A host, seen from the comparison that started it."""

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
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from osama.arena.hosting import host, rounds
from osama.arena.hosting.rounds import Round
from osama.engine.code_cache import announce_compiling
from osama.engine.kernels import Ints


class Scores(NamedTuple):
    """How a round went."""

    sheet: Ints
    log: Ints
    failures: dict[int, str]  # the first few, by row
    stopped: str | None  # why the strategy must be retired, if the round was cut short

    def choices(self, row: int) -> Ints:
        """Those of a game, if the round kept them."""
        return self.log[row, : self.sheet[row, rounds.CHOICES]]


class HostProcess:
    """Any number of threads may ask it to play at once."""

    def __init__(self) -> None:
        folder = tempfile.TemporaryDirectory(prefix="osama-", ignore_cleanup_errors=True)
        self.folder = Path(folder.name)
        command = [sys.executable, "-P", "-m", "osama.arena.hosting.host", folder.name]
        env = os.environ | {"PYTHONHASHSEED": "0"}  # or a set of strings would have another order in each host
        pipe = subprocess.PIPE
        self._child = subprocess.Popen(command, 0, stdin=pipe, stdout=pipe, env=env, start_new_session=True)
        self._rounds, self._statuses = itertools.count(), _Statuses(self._child)
        self.close = weakref.finalize(self, _end, self._child, folder)
        """Ends the host, its rounds, and any processes that they started."""

    @property
    def is_alive(self) -> bool:
        return self._child.poll() is None

    def load(self, *request: Any) -> host.Loaded | str:
        """What the host found, or why it could not load the strategy."""
        with self._asking(host.LOAD, request) as (folder, status):
            if (folder / host.ANSWER).exists():
                return pickle.loads((folder / host.ANSWER).read_bytes())  # type: ignore[no-any-return]
            return f"loading it {_fault(folder, status, host.SECONDS_TO_IMPORT)}"

    def play(self, round: Round) -> Scores:
        with self._asking(str(next(self._rounds)), round, 8 * rounds.memory_needed(round)) as (folder, status):
            sheet, log = rounds.sheet_and_log(np.fromfile(folder / host.SCORES, np.int64), round)
            kept = {int(file.name.removeprefix(host.FAILURE)): file for file in folder.glob(f"{host.FAILURE}*")}
            failures = {row: pickle.loads(kept[row].read_bytes()) for row in sorted(kept)}
            played, stopped = int(np.count_nonzero(sheet[:, rounds.OUTCOME])), None
            if not (folder / host.DONE).exists() and played < len(sheet):
                failures[played] = "It " + _fault(folder, status, round.time_limit)
                stopped = failures[played].partition("\n")[0].removeprefix("It ").rstrip(".")
                sheet[played, rounds.OUTCOME] = rounds.ERROR
                played += 1
            elif host.keeps_failing(sheet, played):
                stopped = f"failed {host.MOST_FAILURES_IN_A_ROW} games in a row"
        return Scores(sheet, log, failures, stopped)

    @contextmanager
    def _asking(self, name: str, request: Any, score_bytes: int = 0) -> Iterator[tuple[Path, int]]:
        """The request's folder and exit status, once it has been dealt with."""
        folder, status = self.folder / name, self._statuses.expect(name)
        folder.mkdir()
        (folder / host.REQUEST).write_bytes(pickle.dumps(request))
        (folder / host.SCORES).write_bytes(bytes(score_bytes))
        assert self._child.stdin
        with suppress(OSError, ValueError):  # the host has ended, as the status will say
            self._child.stdin.write(f"{name}\n".encode())
        yield folder, status.result()
        shutil.rmtree(folder, ignore_errors=True)


class _Statuses:
    """Hands each of a host's replies to the thread that is waiting for it."""

    def __init__(self, child: "subprocess.Popen[bytes]") -> None:
        self._waiting: dict[str, Future[int]] = {}
        self._ended: Future[int] = Future()
        threading.Thread(target=self._listen, args=(child, child.stdout), daemon=True).start()

    def expect(self, name: str) -> Future[int]:
        self._waiting[name] = status = Future[int]()
        if self._ended.done():
            self._give(name, self._ended.result())
        return status

    def _listen(self, child: "subprocess.Popen[bytes]", replies: IO[bytes]) -> None:
        with replies:
            for name, status in map(bytes.split, replies):
                if name.decode() == host.COMPILING:
                    announce_compiling()
                self._give(name.decode(), int(status))
        self._ended.set_result(child.wait())
        for waiting in list(self._waiting):
            self._give(waiting, self._ended.result())

    def _give(self, name: str, status: int) -> None:
        if future := self._waiting.pop(name, None):
            future.set_result(status)


def _fault(folder: Path, status: int, seconds: float) -> str:
    """What ended a process, and where the strategy was at the time."""
    path = folder / host.FAULTS
    dump = path.read_text(errors="replace").splitlines() if path.exists() else []
    frames = [line for line in dump if line.startswith("  File") and str(Path(__file__).parent) not in line]
    where = [line for line in reversed(frames) if "<frozen " not in line]
    if dump and dump[0].startswith("Timeout"):
        what = f"took more than {seconds:g} seconds"
    else:
        what = f"crashed its process ({signal.strsignal(-status) if status < 0 else f'exit status {status}'})"
    return "\n".join([f"{what}.", *(["Traceback (most recent call last):", *where] if where else [])])


def _end(child: "subprocess.Popen[bytes]", folder: "tempfile.TemporaryDirectory[str]") -> None:
    with suppress(OSError):
        if hasattr(os, "killpg"):
            os.killpg(child.pid, signal.SIGKILL)
        child.kill()
    child.wait()
    assert child.stdin
    child.stdin.close()
    folder.cleanup()
