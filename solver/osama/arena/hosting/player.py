"""A plugin in one run, played in other processes, and whether it is still the one that began an interrupted run."""

import os
import sys
import uuid
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from osama.arena.entries.entry import MachineError
from osama.arena.hosting.host import Host, Loading
from osama.arena.hosting.loader import Loaded
from osama.arena.hosting.pool import Pool
from osama.arena.hosting.prints import Prints
from osama.arena.hosting.referee import Refereed, Referees
from osama.arena.hosting.scorecard import GameChunk, Scorecard
from osama.arena.plugins.fingerprint import Sources, fingerprint, own_digest
from osama.arena.plugins.parameters import as_typed
from osama.arena.plugins.plugin import Plugin
from osama.batch.belongings import kept_for_run
from osama.errors import StrategyError
from osama.game.rules import Rules
from osama.game.words import printable


class Player:
    """It is loaded whenever that is needed. Any number of threads may ask it to play, as may a cluster's workers."""

    def __init__(
        self, plugin: Plugin, rules: Rules, referees: Referees, name: str | None = None, keeps_prints: bool = False
    ) -> None:
        """With `keeps_prints`, what it prints comes back on its scorecards. An entry's always does."""
        self.plugin, self.name = plugin, name or plugin.name
        self.text = None if plugin.packed else plugin.name  # what names it in a command
        self.settings: dict[str, Any] = {}  # in place of those that it is loaded with
        self.on_played: Callable[[Scorecard], Scorecard] | None = None
        self._rules, self._keeps_prints, self._token = rules, keeps_prints, uuid.uuid4().hex
        self._search_path = [os.path.abspath(folder) for folder in [*sys.path, ""]]
        self._loaded: Loaded | None = None
        self._referees: Referees | None = referees  # these two are None on a cluster's worker
        self._pool: Pool | None = self._new_pool()

    def load(self) -> Loaded:
        """What it is. Raises StrategyError if it cannot be loaded."""
        try:
            self._loaded = self._loaded or self._hosts().load()
        except MachineError:
            raise
        except StrategyError as error:
            named = StrategyError(f"{printable(self.name)}: {error}")
            named.cause = str(error).strip()
            raise named from None
        return self._loaded

    @property
    def sees(self) -> int:
        return self.load().sees_with(self.settings)

    def play(self, chunk: GameChunk) -> Scorecard:
        """Whatever the strategy does is on its scorecard, even a failure to load."""
        try:
            scorecard = self._hosts().play(chunk._replace(settings=self.settings))
        except MachineError:
            raise
        except StrategyError as error:
            scorecard = Scorecard.not_loaded(chunk, str(error).strip())
        return self.on_played(scorecard) if self.on_played else scorecard

    def with_settings(self, settings: Mapping[str, Any]) -> "Player":
        """The same plugin in the same hosts, with other values for the parameters that have ranges."""
        spec, other = self.plugin.spec, object.__new__(Player)
        typed = {**spec.settings, **{name: as_typed(value) for name, value in settings.items()}}
        name = f"{spec.target or self.name}:{','.join(f'{name}={text}' for name, text in typed.items())}"
        vars(other).update(vars(self), name=name, text=self.text and name, settings=dict(settings))
        return other

    def close(self) -> None:
        """End its own processes, even those in mid-game."""
        if self._pool:
            self._pool.close()

    def _hosts(self) -> Pool | Refereed:
        if self.plugin.entry:
            return Refereed(self._referees or kept_for_run("referees", Referees), self._token, self.plugin, self._rules)
        return self._pool or kept_for_run(self._token, self._new_pool)

    def _new_pool(self) -> Pool:
        return Pool(self.name, self._load_into)

    def _load_into(self, host: Host) -> None:
        spec, own = self.plugin.spec, host.folder / "plugin"
        files = self._loaded.sources.files if self._loaded and self._loaded.sources else {}
        if spec.file and not _holds(spec.file[0].resolve().parent, files):
            # On another machine, or after an edit in mid-run: play the files as they were first loaded.
            for name, content in files.items():
                (own / name).parent.mkdir(parents=True, exist_ok=True)
                (own / name).write_bytes(content)
            spec = spec._replace(target=f"{own / spec.file[0].resolve().name}:{spec.file[1]}")
        host.load(Loading(spec, self.plugin.packed, self._search_path, self._rules, self._keeps_prints))

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_pool": None, "_referees": None, "on_played": None}


@contextmanager
def hosting(plugin: Plugin, rules: Rules, is_quiet: bool = False, referees: Referees | None = None) -> Iterator[Player]:
    """One player, loaded. Raises StrategyError if it cannot be. An entry's prints are labelled and cut short."""
    with ExitStack() as stack:
        prints, referees = stack.enter_context(closing(Prints())), referees or stack.enter_context(closing(Referees()))
        player = stack.enter_context(closing(Player(plugin, rules, referees, keeps_prints=is_quiet)))
        player.load()
        if not is_quiet:
            player.on_played = partial(prints.take, player.name)
        yield player


def _holds(folder: Path, files: dict[str, bytes]) -> bool:
    return all((folder / name).is_file() and (folder / name).read_bytes() == text for name, text in files.items())


def identity(player: Player) -> str:
    """What must be unchanged: its own files and parameters, or if we cannot know them all, its source."""
    plugin = player.plugin
    return own_digest(plugin) if plugin.entry or plugin.is_built_in else _sources(player).digest


def plays_as_before(player: Player, first: GameChunk, trace: int | None, installation: str) -> bool:
    """Given the same identity. A whole fingerprint settles it, and otherwise the first chunk is played again."""
    known_by = fingerprint(player.plugin)
    if trace is None or (known_by and known_by.installation == installation):
        return True
    return player.play(first).trace == trace


def files_read_by(player: Player) -> list[Path]:
    """Those that its parameters name, which no output may overwrite."""
    return [] if player.plugin.entry else _sources(player).named


def _sources(player: Player) -> Sources:
    sources = player.load().sources
    assert sources, "only an entry has none"
    return sources
