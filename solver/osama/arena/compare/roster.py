"""The roster of a comparison: from what was asked for, to its players."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from osama.arena.entries.folder import Author, Folder, Folders, NotEntered, SomeEntries
from osama.arena.hosting.player import Player
from osama.arena.hosting.prints import Prints
from osama.arena.hosting.referee import Referees
from osama.arena.plugins.plugin import Plugin, StrategyLike, is_folder, name_of
from osama.batch.workers import in_order
from osama.errors import MalformedError
from osama.game.rules import Rules

Strategies = Sequence[StrategyLike | os.PathLike[str] | SomeEntries] | Mapping[str, StrategyLike]
"""A list of strategies and of folders or zips of them, or a dict of strategies by name."""

_REPLACES = "It replaces an earlier submission."


class _Asked(NamedTuple):
    label: str
    strategy: StrategyLike
    origin: tuple[Author, Folder] | None = None  # if it came with a whole folder


@dataclass
class Roster:
    """With a folder among the strategies, the comparison is a *contest*."""

    players: list[Player]
    from_folders: set[str] = field(default_factory=set)  # the names of those that came with a whole one
    authors: dict[str, Author] = field(default_factory=dict)  # of the entries, by their players' names
    not_entered: list[NotEntered] = field(default_factory=list)
    prints: Prints = field(default_factory=Prints)

    @classmethod
    def of(
        cls, strategies: Strategies, rules: Rules, logs: Path | None, folders: Folders, stack: ExitStack
    ) -> "Roster":
        """Its players are closed with the stack."""
        if not isinstance(strategies, list | tuple | Mapping) or not strategies:
            raise MalformedError("give the strategies as a list, or as a dict by name")
        found, referees = cls([]), stack.enter_context(closing(Referees()))
        asked = _latest_of_each_student(found._asked(strategies, folders))
        keeps_prints = logs is not None or any(each.origin for each in asked)
        for place, (label, strategy, origin) in enumerate(asked):
            copy = sum(strategy == other.strategy for other in asked[: place + 1])
            plugin = Plugin.of_author(*origin, copy) if origin else Plugin.of(strategy, folders, copy)
            # An entry gives way to whatever else has its label, and goes by its full name.
            has_namesake = origin and any(label == other.label and strategy != other.strategy for other in asked)
            name = _unused(name_of(strategy) if has_namesake else label, {player.name for player in found.players})
            found.players.append(stack.enter_context(closing(Player(plugin, rules, referees, name, keeps_prints))))
            if origin:
                found.from_folders.add(name)
            if plugin.entry:
                found.authors[name] = (origin[0] if origin else _author_of(plugin, label)).of_entry(plugin.entry)
        found.prints = stack.enter_context(closing(Prints(logs, [player.name for player in found.players])))
        return found

    @property
    def is_contest(self) -> bool:
        return bool(self.from_folders)

    def check(self, jobs: int | None) -> None:
        """Raise StrategyError if one that was named cannot be loaded. For a folder's entries that is just a result."""
        list(in_order(Player.load, [player for player in self.players if player.name not in self.from_folders], jobs))

    def _asked(self, strategies: Strategies, folders: Folders) -> Iterator[_Asked]:
        if isinstance(strategies, Mapping):
            yield from (_Asked(label, strategy) for label, strategy in strategies.items())
            return
        for given in strategies:
            strategy = os.fspath(given) if isinstance(given, os.PathLike) else given
            if isinstance(strategy, SomeEntries):
                folder = folders.open(strategy.folder)
                authors = [each for each in folder.authors() if each.label in strategy.labels]
            elif isinstance(strategy, str) and is_folder(strategy):
                folder = folders.open(strategy)
                authors = folder.authors()
                self.not_entered += folder.not_entered()
            else:
                yield _labelled(strategy)
                continue
            yield from (_Asked(author.label, author.strategy, (author, folder)) for author in authors)


def _latest_of_each_student(asked: Iterable[_Asked]) -> list[_Asked]:
    """A submission replaces one in an earlier folder if it has that student's number, as `Ann Lee_123` has."""
    kept: list[_Asked] = []
    for each in asked:
        earlier = next((other for other in kept if _is_resubmission(each, other)), None)
        if earlier and earlier.origin and each.origin:
            (was, _), (author, folder) = earlier.origin, each.origin
            author = author._replace(label=was.name, name=was.name, student=was.student)
            each = each._replace(label=was.name, origin=(author.with_notes(_REPLACES), folder))
            kept.remove(earlier)
        kept.append(each)
    students = Counter(each.origin[0].name for each in kept if each.origin and each.origin[0].student)
    return [_with_number(each) if each.origin and students[each.origin[0].name] > 1 else each for each in kept]


def _is_resubmission(later: _Asked, earlier: _Asked) -> bool:
    if not (later.origin and earlier.origin) or later.origin[1] is earlier.origin[1]:
        return False
    now, was = later.origin[0], earlier.origin[0]
    if not was.student:
        return False
    return now.student == was.student if now.student else now.name.endswith(f"_{was.number}")


def _with_number(asked: _Asked) -> _Asked:
    author = asked.origin and asked.origin[0]
    return asked._replace(label=f"{author.name} ({author.number})") if author and author.number else asked


def _author_of(entry: Plugin, label: str) -> Author:
    """Of one that was named by itself."""
    assert entry.spec.entry
    key = entry.spec.entry[1]
    return Author(label, key if label == entry.name else label, None, key, entry.name)


def _labelled(strategy: StrategyLike) -> _Asked:
    """`new=mine.py:choose` gives a strategy a label."""
    match = re.fullmatch(r"([\w -]+)=(.+)", strategy) if isinstance(strategy, str) else None
    is_label = match and not Path(match[0].partition(":")[0]).exists()
    return _Asked(match[1], match[2]) if match and is_label else _Asked(name_of(strategy), strategy)


def _unused(label: str, taken: set[str]) -> str:
    name, number = label, 1
    while name in taken:
        number += 1
        name = f"{label}#{number}"
    return name
