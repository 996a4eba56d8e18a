"""A strategy as the arena holds it: at arm's length, in a host process."""

import os
import pickle
import sys
import threading
import uuid
from collections.abc import Callable
from contextlib import closing
from functools import lru_cache
from pathlib import Path
from typing import Any

from osama.arena.hosting import host, snapshot
from osama.arena.hosting.host_process import HostProcess, Scores
from osama.arena.hosting.loading import Spec
from osama.arena.hosting.parameters import literal
from osama.arena.hosting.rounds import Round
from osama.errors import StrategyError
from osama.game.rules import Rules
from osama.game.words import printable

StrategyLike = str | Callable[..., Any]
"""`greedy`, `peek:k=3`, `mine.py:choose`, `package.module:name`, or a function or class itself."""


class HostedStrategy:
    """A loaded strategy. Any number of threads may ask it to play, and it can be sent to a cluster's workers."""

    def __init__(self, strategy: StrategyLike, rules: Rules, name: str | None = None, copy: int = 1) -> None:
        """Raises StrategyError if the strategy cannot be loaded."""
        self.name = name or name_of(strategy)
        self.text = strategy if isinstance(strategy, str) else None
        self.object_name, self.is_tuned = name_of(strategy), False
        self._rules, self._token = rules, uuid.uuid4().hex
        self._spec = Spec.parse(strategy) if isinstance(strategy, str) else Spec()
        self._spec = self._spec._replace(copy=max(copy, self._spec.copy))
        self._search_path = [os.path.abspath(folder) for folder in [*sys.path, ""]]
        try:
            self._packed = None if isinstance(strategy, str) else snapshot.pack(strategy)
        except (TypeError, pickle.PicklingError) as error:
            raise StrategyError(f"{self.name}: it cannot be sent to another process: {error}") from None
        self._seat = _Seat()
        self._seat.process, loaded = self._start_host({})
        self.sees = min(loaded.sees, len(rules.deck))
        self.is_compiled, self.sources = loaded.is_compiled, loaded.sources
        self.ranges, self.settings, self._sees_by = loaded.ranges, loaded.settings, loaded.sees_by

    @property
    def copy(self) -> int:
        """1, unless this is a further copy of a strategy, with a random stream of its own."""
        return self._spec.copy

    def with_settings(self, settings: dict[str, Any]) -> "HostedStrategy":
        """The same strategy in the same host, with other values for the parameters that have ranges."""
        other = object.__new__(HostedStrategy)
        typed = ",".join(f"{name}={_typed(value)}" for name, value in settings.items())
        given = [f"{name}={text}" for name, text in self._spec.settings.items()]
        name = f"{self._spec.target or self.name}:{','.join([*given, typed])}"
        vars(other).update(vars(self), name=name, text=self.text and name, settings=settings, is_tuned=True)
        other.sees = settings[self._sees_by] if self._sees_by else self.sees
        return other

    def play(self, round: Round) -> Scores:
        """Play a round in a fresh process."""
        round = round._replace(settings=self.settings)
        if not hasattr(os, "fork"):
            with closing(self._start_host(self.sources.files)[0]) as process:
                return process.play(round)
        seat = self._seat
        with seat.lock:
            if seat.is_closed:
                raise StrategyError("the run has ended")
            if seat.process is None or not seat.process.is_alive:
                seat.process = self._start_host(self.sources.files)[0]
            process = seat.process
        return process.play(round)

    def close(self) -> None:
        """End its processes, even those in mid-round."""
        self._seat.is_closed = True
        if self._seat.process:
            self._seat.process.close()

    def _start_host(self, files: dict[str, bytes]) -> tuple[HostProcess, host.Loaded]:
        process, spec = HostProcess(), self._spec
        if spec.file and not _holds(spec.file[0].resolve().parent, files):
            # On another machine, or after an edit in mid-run: play the files as they were first loaded.
            for name, content in files.items():
                (process.folder / "plugin" / name).parent.mkdir(parents=True, exist_ok=True)
                (process.folder / "plugin" / name).write_bytes(content)
            spec = spec._replace(target=f"{process.folder / 'plugin' / spec.file[0].resolve().name}:{spec.file[1]}")
        loaded = process.load(spec, self._packed, self._search_path, self._rules)
        if isinstance(loaded, str):
            process.close()
            raise StrategyError(f"{printable(self.name)}: {loaded}")
        return process, loaded

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_seat": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _seat=_seat_on_this_worker(state["_token"]))


def name_of(strategy: StrategyLike) -> str:
    """What reports call a strategy."""
    return strategy if isinstance(strategy, str) else getattr(strategy, "__name__", type(strategy).__name__)


def _typed(value: Any) -> str:
    """A value as it would be typed after a strategy's name."""
    return value if isinstance(value, str) and value.isidentifier() and literal(value) == value else repr(value)


def _holds(folder: Path, files: dict[str, bytes]) -> bool:
    return all((folder / name).is_file() and (folder / name).read_bytes() == text for name, text in files.items())


class _Seat:
    """A strategy's one host on this machine."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.process: HostProcess | None = None
        self.is_closed = False


@lru_cache(maxsize=16)
def _seat_on_this_worker(token: str) -> _Seat:
    return _Seat()
