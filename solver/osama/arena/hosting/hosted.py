"""A strategy as the arena holds it: at arm's length, in a host process."""

import hashlib
import os
import pickle
import sys
import uuid
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from osama.arena.hosting import snapshot
from osama.arena.hosting.host import Loading
from osama.arena.hosting.host_process import HostProcess, Scores
from osama.arena.hosting.hosts import Hosts
from osama.arena.hosting.loading import Spec
from osama.arena.hosting.parameters import literal
from osama.arena.hosting.rounds import Round
from osama.arena.hosting.sources import Sources
from osama.batch.belongings import kept_for_run
from osama.errors import StrategyError
from osama.game.rules import Rules
from osama.game.words import printable

StrategyLike = str | Callable[..., Any]
"""`greedy`, `peek:k=3`, `mine.py:choose`, `package.module:name`, or a function or class itself."""


class HostedStrategy:
    """A strategy and its hosts. Any number of threads may ask it to play, and it can be sent to a cluster's workers."""

    def __init__(
        self, strategy: StrategyLike, rules: Rules, name: str | None = None, copy: int = 1, keeps_prints: bool = False
    ) -> None:
        """It is not loaded yet. With `keeps_prints`, its prints come back with its scores, or go to `on_print`."""
        self.on_print: Callable[[str], None] | None = None
        self.name = name or name_of(strategy)
        self.text = strategy if isinstance(strategy, str) else None
        self.object_name, self.is_tuned, self.is_loaded = name_of(strategy), False, False
        self._rules, self._keeps_prints, self._token = rules, keeps_prints, uuid.uuid4().hex
        self._as_typed = Spec.parse(strategy) if isinstance(strategy, str) else Spec()
        self._spec, self._folder = self._as_typed._replace(copy=max(copy, self._as_typed.copy)).located()
        # An entry is not to import what happens to be beside its caller.
        self._search_path = [] if self._folder else [os.path.abspath(folder) for folder in [*sys.path, ""]]
        try:
            self._packed = None if isinstance(strategy, str) else snapshot.pack(strategy)
        except (TypeError, pickle.PicklingError) as error:
            raise StrategyError(f"{self.name}: it cannot be sent to another process: {error}") from None
        self._files: dict[str, bytes] = {}  # as they were first loaded
        self._hosts: Hosts | None = self._new_hosts()  # None on a cluster's worker

    def load(self) -> str:
        """Find out what it is, and return what it printed meanwhile. Raises StrategyError if it cannot be loaded."""
        assert self._hosts
        process = self._hosts.load()
        loaded = process.loaded
        self.know(loaded.sees, loaded.sources)
        self._files, self.is_loaded = loaded.sources.files, True
        self.is_compiled, self.is_batched = loaded.is_compiled, loaded.is_batched
        self.ranges, self.settings, self._sees_by = loaded.ranges, loaded.settings, loaded.sees_by
        return process.printed

    def know(self, sees: int, sources: Sources) -> None:
        """Take in what is needed to count its games, which an earlier run may have found out."""
        self.sees, self.sources = min(sees, len(self._rules.deck)), sources

    @property
    def identity(self) -> str:
        """A hash of which strategy was asked for, and from where. It says nothing of what its files hold."""
        target = self._spec.target, sorted(self._spec.settings.items()), self._spec.copy
        asked = target, str(self._folder or Path.cwd()), self._search_path, self._packed
        return hashlib.sha256(repr(asked).encode(errors="replace")).hexdigest()

    @property
    def shared_folder(self) -> Path | None:
        """The folder that it shares with other entries, if it is a loose one."""
        return self._folder if self._spec.is_loose else None

    @property
    def copy(self) -> int:
        """1, unless this is a further copy of a strategy, with a random stream of its own."""
        return self._spec.copy

    def with_settings(self, settings: dict[str, Any]) -> "HostedStrategy":
        """The same strategy in the same host, with other values for the parameters that have ranges."""
        other = object.__new__(HostedStrategy)
        typed = ",".join(f"{name}={_typed(value)}" for name, value in settings.items())
        given = [f"{name}={text}" for name, text in self._spec.settings.items()]
        name = f"{self._as_typed.target or self.name}:{','.join([*given, typed])}"
        vars(other).update(vars(self), name=name, text=self.text and name, settings=settings, is_tuned=True)
        other.sees = settings[self._sees_by] if self._sees_by else self.sees
        return other

    def play(self, round: Round) -> Scores:
        """Play a round in a fresh process."""
        hosts = self._hosts or kept_for_run(self._token, self._new_hosts)
        round = round._replace(settings=self.settings)
        scores = hosts.play(round)
        if self.is_batched and not (scores.done or round.plain):
            # It crashed or hung somewhere in a batch. Playing that batch one game at a time shows where.
            scores = hosts.play(round._replace(alone_from=scores.paper.games_played - 1))
        if self.on_print:
            self.on_print(scores.printed)
            return scores._replace(printed="")
        return scores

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
            process.load(Loading(spec, self._packed, self._search_path, self._rules, self._folder, self._keeps_prints))
        except StrategyError as error:
            named = StrategyError(f"{printable(self.name)}: {error}")
            named.cause = str(error).strip()
            raise named from None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_hosts": None, "on_print": None}


@contextmanager
def hosting(
    strategy: StrategyLike, rules: Rules, copy: int = 1, keeps_prints: bool = False
) -> Iterator[HostedStrategy]:
    """One strategy, loaded. Raises StrategyError if it cannot be."""
    with closing(HostedStrategy(strategy, rules, None, copy, keeps_prints)) as player:
        player.load()
        yield player


def is_an_entry(strategy: StrategyLike) -> bool:
    """Is it named as an entry of a folder, as `class/:cara` is?"""
    return isinstance(strategy, str) and Spec.parse(strategy).located()[1] is not None


def name_of(strategy: StrategyLike) -> str:
    """What reports call a strategy."""
    return strategy if isinstance(strategy, str) else getattr(strategy, "__name__", type(strategy).__name__)


def _typed(value: Any) -> str:
    """A value as it would be typed after a strategy's name."""
    return value if isinstance(value, str) and value.isidentifier() and literal(value) == value else repr(value)


def _holds(folder: Path, files: dict[str, bytes]) -> bool:
    return all((folder / name).is_file() and (folder / name).read_bytes() == text for name, text in files.items())
