"""A strategy as the arena holds it: at arm's length, in a host process."""

import os
import pickle
import sys
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

from osama.arena.hosting import snapshot
from osama.arena.hosting.host_process import HostProcess, Scores
from osama.arena.hosting.hosts import Hosts
from osama.arena.hosting.loading import Spec
from osama.arena.hosting.parameters import literal
from osama.arena.hosting.rounds import Round
from osama.batch.belongings import kept_for_run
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
        self._files: dict[str, bytes] = {}  # as they were first loaded
        self._hosts: Hosts | None = self._new_hosts()  # None on a cluster's worker
        loaded = self._hosts.shared().loaded
        self._files = loaded.sources.files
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
        hosts = self._hosts or kept_for_run(self._token, self._new_hosts)
        return hosts.play(round._replace(settings=self.settings))

    def close(self) -> None:
        """End its processes, even those in mid-round."""
        if self._hosts:
            self._hosts.close()

    def _new_hosts(self) -> Hosts:
        return Hosts(self.name, self._load)

    def _load(self, process: HostProcess) -> None:
        spec, files = self._spec, self._files
        if spec.file and not _holds(spec.file[0].resolve().parent, files):
            # On another machine, or after an edit in mid-run: play the files as they were first loaded.
            for name, content in files.items():
                (process.folder / "plugin" / name).parent.mkdir(parents=True, exist_ok=True)
                (process.folder / "plugin" / name).write_bytes(content)
            spec = spec._replace(target=f"{process.folder / 'plugin' / spec.file[0].resolve().name}:{spec.file[1]}")
        try:
            process.load(spec, self._packed, self._search_path, self._rules)
        except StrategyError as error:
            raise StrategyError(f"{printable(self.name)}: {error}") from None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_hosts": None}


def name_of(strategy: StrategyLike) -> str:
    """What reports call a strategy."""
    return strategy if isinstance(strategy, str) else getattr(strategy, "__name__", type(strategy).__name__)


def _typed(value: Any) -> str:
    """A value as it would be typed after a strategy's name."""
    return value if isinstance(value, str) and value.isidentifier() and literal(value) == value else repr(value)


def _holds(folder: Path, files: dict[str, bytes]) -> bool:
    return all((folder / name).is_file() and (folder / name).read_bytes() == text for name, text in files.items())
