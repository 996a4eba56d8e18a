"""A strategy as the arena holds it: at arm's length, in host processes."""

import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
import uuid
import weakref
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import cloudpickle
import numpy as np

from osama.arena import games, host
from osama.arena.games import Round
from osama.arena.loading import Spec
from osama.errors import StrategyError
from osama.game.rules import Rules
from osama.kernels import Ints, announce_compiling
from osama.words import printable

StrategyLike = str | Callable[..., Any]
"""`greedy`, `peek:k=3`, `mine.py:choose`, `package.module:name`, or a function or class itself."""


class Scores(NamedTuple):
    """How a round went."""

    sheet: Ints
    choices: Ints  # those of the last game played
    failures: dict[int, str]  # the first few, by row
    stopped: str | None  # why the strategy must be retired, if the round was cut short


class Entrant:
    """A loaded strategy. Any number of threads may ask it to play; each gets a host of its own."""

    def __init__(self, strategy: StrategyLike, rules: Rules, name: str | None = None, copy: int = 1) -> None:
        """Raises StrategyError if the strategy cannot be loaded."""
        self.name = name or name_of(strategy)
        self.text = strategy if isinstance(strategy, str) else None
        self._rules, self._token = rules, uuid.uuid4().hex
        self._spec = Spec.parse(strategy) if isinstance(strategy, str) else Spec("", {}, 1)
        self._spec = self._spec._replace(copy=max(copy, self._spec.copy))
        self._search_path = [os.path.abspath(folder) for folder in [*sys.path, ""]]
        try:
            self._pickled = None if isinstance(strategy, str) else cloudpickle.dumps(strategy)
        except (TypeError, pickle.PicklingError) as error:
            raise StrategyError(f"{self.name}: it cannot be sent to another process: {error}") from None
        self._hosts = _Hosts()
        self._files: dict[str, bytes] = {}
        first, loaded = self._start_host()
        self._hosts.put(first)
        self.sees = min(loaded.sees, len(rules.deck))
        self.is_compiled, self._files, self.digest = loaded.is_compiled, loaded.files, loaded.digest

    @property
    def copy(self) -> int:
        """1, unless this is a further copy of a strategy, with a random stream of its own."""
        return self._spec.copy

    def play(self, round: Round) -> Scores:
        """Play a round in a fresh process."""
        games.check_bounds(round.max_passes, round.time_limit)
        process = self._hosts.take() or self._start_host()[0]
        scores = process.play(round)
        self._hosts.put(process)
        return scores

    def close(self) -> None:
        """End its processes, even those in mid-round."""
        self._hosts.close()

    def _start_host(self) -> tuple["_Process", host.Loaded]:
        process = self._hosts.start()
        spec = self._spec
        if spec.file and not _holds(spec.file[0].resolve().parent, self._files):
            # On another machine, or after an edit in mid-run: play the files as they were first loaded.
            for name, content in self._files.items():
                (process.folder / "plugin" / name).parent.mkdir(parents=True, exist_ok=True)
                (process.folder / "plugin" / name).write_bytes(content)
            spec = spec._replace(target=f"{process.folder / 'plugin' / spec.file[0].resolve().name}:{spec.file[1]}")
        kind, content = process.ask((spec, self._pickled, self._search_path, self._rules))
        if kind != "loaded":
            cause = content if kind == "refused" else f"loading it {process.fault(content)}"
            process.close()
            raise StrategyError(f"{printable(self.name)}: {cause}")
        return process, content

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_hosts": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _hosts=_hosts_on_this_worker(state["_token"]))


def name_of(strategy: StrategyLike) -> str:
    """What reports call a strategy."""
    return strategy if isinstance(strategy, str) else getattr(strategy, "__name__", type(strategy).__name__)


def _holds(folder: Path, files: dict[str, bytes]) -> bool:
    return all((folder / name).is_file() and (folder / name).read_bytes() == text for name, text in files.items())


class _Process:
    """One host, and the folder that it shares with us."""

    def __init__(self) -> None:
        folder = tempfile.TemporaryDirectory(prefix="osama-", ignore_cleanup_errors=True)
        self.folder = Path(folder.name)
        command = [sys.executable, "-P", "-m", "osama.arena.host", folder.name]
        env = os.environ | {"PYTHONHASHSEED": "0"}  # or a set of strings would have another order in each host
        pipe = subprocess.PIPE
        self.child = subprocess.Popen(command, stdin=pipe, stdout=pipe, env=env, start_new_session=True)
        self.close = weakref.finalize(self, _end, self.child, folder)

    def ask(self, request: Any) -> tuple[str, Any]:
        assert self.child.stdin
        with suppress(BrokenPipeError):
            pickle.dump(request, self.child.stdin)
            self.child.stdin.flush()
        return self._reply()

    def play(self, round: Round) -> Scores:
        (self.folder / host.SCORES).write_bytes(bytes(8 * games.memory_needed(round)))
        failures, finished = {}, False
        kind, content = self.ask(round)
        while kind != "ended":
            if kind == "failure":
                failures[content[0]] = content[1]
            finished |= kind == "done"
            kind, content = self._reply()
        sheet, log = games.sheet_and_log(np.fromfile(self.folder / host.SCORES, np.int64), round)
        played = int(np.count_nonzero(sheet[:, games.OUTCOME]))
        stopped = f"failed {host.MOST_FAILURES_IN_A_ROW} games in a row" if host.keeps_failing(sheet, played) else None
        if not finished and played < len(sheet):
            failures[played] = "It " + self.fault(content, round.time_limit)
            stopped = failures[played].partition("\n")[0].removeprefix("It ").rstrip(".")
            sheet[played, games.OUTCOME] = games.ERROR
            played += 1
            self.close()
        return Scores(sheet, log[: sheet[played - 1, games.CHOICES] if played else 0], failures, stopped)

    def fault(self, status: int, seconds: float = host.SECONDS_TO_IMPORT) -> str:
        """What ended a host, and where the strategy was at the time."""
        path = self.folder / host.FAULTS
        dump = path.read_text(errors="replace").splitlines() if path.exists() else []
        frames = [line for line in dump if line.startswith("  File") and str(Path(__file__).parent) not in line]
        where = [line for line in reversed(frames) if "<frozen " not in line]
        if dump and dump[0].startswith("Timeout"):
            what = f"took more than {seconds:g} seconds"
        else:
            what = f"crashed its process ({signal.strsignal(-status) if status < 0 else f'exit status {status}'})"
        return "\n".join([f"{what}.", *["Traceback (most recent call last):"] * bool(where), *where])

    def _reply(self) -> tuple[str, Any]:
        assert self.child.stdout
        try:
            kind, content = pickle.load(self.child.stdout)
        except (EOFError, ValueError, pickle.UnpicklingError):
            return "ended", self.child.wait()
        if kind == "compiling":
            announce_compiling()
            return self._reply()
        return kind, content


def _end(child: "subprocess.Popen[bytes]", folder: "tempfile.TemporaryDirectory[str]") -> None:
    with suppress(OSError), child:
        if hasattr(os, "killpg"):
            os.killpg(child.pid, signal.SIGKILL)
        child.kill()
    folder.cleanup()


class _Hosts:
    """The processes of one entrant on one machine."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._all: list[_Process] = []
        self._idle: list[_Process] = []
        self._closed = False

    def start(self) -> _Process:
        with self._lock:
            if self._closed:
                raise StrategyError("the run has ended")
            self._all = [*(process for process in self._all if process.close.alive), _Process()]
            return self._all[-1]

    def take(self) -> _Process | None:
        with self._lock:
            return self._idle.pop() if self._idle else None

    def put(self, process: _Process) -> None:
        if process.close.alive and process.child.poll() is None:
            with self._lock:
                self._idle.append(process)
        else:
            process.close()

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for process in self._all:
                process.close()


@lru_cache(maxsize=16)
def _hosts_on_this_worker(token: str) -> _Hosts:
    return _Hosts()
