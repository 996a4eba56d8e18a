"""A strategy as it was asked for."""

import os
import pickle
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path

from osama.arena.entries.entry import Entry
from osama.arena.entries.folder import Author, Folder, Folders
from osama.arena.plugins import snapshot
from osama.arena.plugins.parameters import literal
from osama.arena.plugins.spec import GROUP, Spec, StrategyLike, name_of
from osama.errors import StrategyError


@dataclass(frozen=True)
class Plugin:
    """Making one runs none of its code. It can be sent to another process, or another machine."""

    name: str  # as it was typed, or else the function's own
    spec: Spec
    packed: bytes | None = None  # the strategy itself, if it was given as an object
    entry: Entry | None = None

    @classmethod
    def of(cls, strategy: StrategyLike, folders: Folders, copy: int = 1) -> "Plugin":
        name = name_of(strategy)
        if not isinstance(strategy, str):
            try:
                return cls(name, Spec(copy=copy), snapshot.pack(strategy))
            except (TypeError, pickle.PicklingError) as error:
                raise StrategyError(f"{name}: it cannot be sent to another process: {error}") from None
        spec = Spec.parse(strategy)
        spec = spec._replace(copy=max(copy, spec.copy))
        if place := spec.entry:
            return cls(name, spec, entry=folders.open(place[0]).entry(place[1]))
        return cls(name, spec)

    @classmethod
    def of_author(cls, author: Author, folder: Folder, copy: int = 1) -> "Plugin":
        """An entry that came with its whole folder. Its name is not parsed, since a student chose it."""
        return cls(author.strategy, Spec(author.strategy, copy=copy), entry=folder.entry(author.key))

    @cached_property
    def is_built_in(self) -> bool:
        """Does it come with osama-solver?"""
        return self.spec.target in (each.name for each in built_ins())

    def named_files(self) -> list[Path]:
        """The files that its parameters name, as in `secret-rules:file=card.json`. An entry has only its own."""
        values = () if self.entry else self.spec.settings.values()
        texts = dict.fromkeys(text for value in values for text in (value, str(literal(value))))
        return [Path(text).absolute() for text in texts if os.path.isfile(text)]


def built_ins() -> list[EntryPoint]:
    return [each for each in entry_points(group=GROUP) if each.dist and each.dist.name == "osama-solver"]


def built_in_packages() -> set[str]:
    return {each.module.partition(".")[0] for each in built_ins()}
