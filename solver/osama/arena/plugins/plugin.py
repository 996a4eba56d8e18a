"""A strategy as it was asked for: its name as typed, and the plugin that this makes. None of its code is run."""

import os
import pickle
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any, NamedTuple

from osama.arena.entries.entry import Entry
from osama.arena.entries.files import is_archive
from osama.arena.entries.folder import Author, Folder, Folders
from osama.arena.entries.listing import main_file_in
from osama.arena.plugins import snapshot
from osama.arena.plugins.parameters import literal
from osama.errors import StrategyError

GROUP = "osama.strategies"
"""Of the entry points that install strategies."""

StrategyLike = str | Callable[..., Any]
"""`greedy`, `peek:k=3`, `mine.py:choose`, `package.module:name`, or a function or class itself."""

_SPEC = re.compile(r"(?P<target>.+?)(?:[:,(](?P<settings>\w+=.*?)\)?)?(?:#(?P<copy>[0-9]{1,3}))?", re.DOTALL)
_ENTRY = re.compile(r"(.*[/\\]):(.+)")


class Spec(NamedTuple):
    """A strategy as written: `peek:k=3`, `mine.py:choose:limit=4,bold=True`, or `random#2` for a second copy."""

    target: str = ""
    settings: Mapping[str, str] = {}
    copy: int = 1

    @classmethod
    def parse(cls, text: str) -> "Spec":
        if entry := _entry_beginning(text):  # whose name may look as if it had settings
            rest = cls.parse(f"entry{text.removeprefix(entry)}")
            return rest._replace(target=entry + rest.target.removeprefix("entry"))
        if not (match := _SPEC.fullmatch(text)):
            raise StrategyError("a strategy needs a name")
        pairs = re.findall(r"(\w+)=(.*?)(?:, ?(?=\w+=)|$)", match["settings"] or "")
        return cls(match["target"], dict(pairs), int(match["copy"] or 1))

    @property
    def file(self) -> tuple[Path, str] | None:
        """The path and the name in it, if the strategy is in a file."""
        match = re.fullmatch(r"(.+\.py)(?::(\w+))?", self.target)
        return (Path(match[1]), match[2] or "choose") if match else None

    @property
    def entry(self) -> tuple[str, str] | None:
        """The contest's folder and the name in it, if the strategy is an entry.

        `class/:bob.py` and `class/:alice` are entries of `class`. The second can also be written `class/alice`.
        """
        if match := _ENTRY.fullmatch(self.target):
            return match[1], match[2]
        if is_folder(self.target) and main_file_in(Path(self.target)):
            return os.path.split(os.path.abspath(self.target))
        return None


def is_folder(text: str) -> bool:
    """Is a strategy's name that of a folder or an archive? An installed strategy comes before either."""
    exists = os.path.isdir(text) or (is_archive(text) and os.path.isfile(text))
    return exists and text not in entry_points(group=GROUP).names


def name_of(strategy: StrategyLike) -> str:
    """What reports call a strategy."""
    return strategy if isinstance(strategy, str) else getattr(strategy, "__name__", type(strategy).__name__)


def _entry_beginning(text: str) -> str | None:
    """The longest beginning of a strategy's name that is `FOLDER/:NAME` for something that exists."""
    for end in reversed([mark.start() for mark in re.finditer(r"[:,(#]|\Z", text)]):
        if (match := _ENTRY.fullmatch(text[:end])) and os.path.lexists(match[1] + match[2]):
            return match[0]
    return None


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
