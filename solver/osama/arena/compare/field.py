"""The field of a comparison: from what was asked for, to its players."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path

from osama.arena.entries.folder import Folders
from osama.arena.hosting.player import Player
from osama.arena.hosting.prints import Prints
from osama.arena.hosting.referee.referees import Referees
from osama.arena.plugins.plugin import Plugin
from osama.arena.plugins.spec import StrategyLike, is_folder, name_of
from osama.batch.workers import in_order
from osama.errors import MalformedError
from osama.game.rules import Rules

Strategies = Sequence[StrategyLike | os.PathLike[str]] | Mapping[str, StrategyLike]
"""A list of strategies and folders of them, or a dict of strategies by name."""


@dataclass
class Field:
    """With a folder among the strategies, the comparison is a *contest*."""

    players: list[Player]
    entries: set[str] = field(default_factory=set)  # the names of those that came with a whole folder
    passed_over: list[str] = field(default_factory=list)
    prints: Prints = field(default_factory=Prints)

    @classmethod
    def of(cls, strategies: Strategies, rules: Rules, logs: Path | None, folders: Folders, stack: ExitStack) -> "Field":
        """Its players are closed with the stack."""
        if not isinstance(strategies, list | tuple | Mapping) or not strategies:
            raise MalformedError("give the strategies as a list, or as a dict by name")
        found, referees = cls([]), stack.enter_context(closing(Referees()))
        named = list(found._named(strategies, folders))
        keeps_prints = logs is not None or any(is_entry for *_, is_entry in named)
        for place, (label, strategy, is_entry) in enumerate(named):
            copy = sum(strategy == other for _, other, _ in named[: place + 1])
            # An entry gives way to whatever else has its label, and goes by its full name.
            has_namesake = is_entry and any(label == taken and strategy != other for taken, other, _ in named)
            name = _unused(name_of(strategy) if has_namesake else label, {player.name for player in found.players})
            player = Player(Plugin.of(strategy, folders, copy), rules, referees, name, keeps_prints)
            found.players.append(stack.enter_context(closing(player)))
            found.entries |= {name} if is_entry else set()
        found.prints = stack.enter_context(closing(Prints(logs)))
        return found

    @property
    def is_contest(self) -> bool:
        return bool(self.entries)

    def check(self, jobs: int | None) -> None:
        """Raise StrategyError if one that was named cannot be loaded. For a folder's entries that is just a result."""
        list(in_order(Player.load, [player for player in self.players if player.name not in self.entries], jobs))

    def _named(self, strategies: Strategies, folders: Folders) -> Iterator[tuple[str, StrategyLike, bool]]:
        """Each one's label, the strategy, and whether it came with a whole folder."""
        if isinstance(strategies, Mapping):
            yield from ((label, strategy, False) for label, strategy in strategies.items())
            return
        for given in strategies:
            strategy = os.fspath(given) if isinstance(given, os.PathLike) else given
            if isinstance(strategy, str) and is_folder(strategy):
                yield from ((label, name, True) for label, name in folders.open(strategy).names())
                self.passed_over += folders.open(strategy).passed_over()
            else:
                yield *_labelled(strategy), False


def _labelled(strategy: StrategyLike) -> tuple[str, StrategyLike]:
    """A strategy's name in reports, and the strategy. `new=mine.py:choose` gives it a label."""
    match = re.fullmatch(r"([\w -]+)=(.+)", strategy) if isinstance(strategy, str) else None
    is_label = match and not Path(match[0].partition(":")[0]).exists()
    return (match[1], match[2]) if match and is_label else (name_of(strategy), strategy)


def _unused(label: str, taken: set[str]) -> str:
    name, number = label, 1
    while name in taken:
        number += 1
        name = f"{label}#{number}"
    return name
