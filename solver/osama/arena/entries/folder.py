"""A contest's folder, or a zip that stands for one."""

import difflib
import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, cached_property, partial
from pathlib import Path
from typing import NamedTuple

from osama.arena.entries.bundle import Bundle
from osama.arena.entries.confinement import Confinement
from osama.arena.entries.entry import ENTRY_FILE, PROGRAM_FILE, Entry
from osama.arena.entries.files import File, within_limits
from osama.arena.entries.listing import is_hidden, items_in_zip, items_on_disk, submissions_of
from osama.arena.entries.submission import Submission, unreadable
from osama.arena.entries.zips import DAMAGED
from osama.errors import StrategyError
from osama.game.words import printable, quoted


class Author(NamedTuple):
    """Whose submission it is."""

    label: str  # in tables, where two students with one name are told apart
    name: str
    number: str | None
    key: str  # what names the submission in its folder
    strategy: str  # and in a command


class PassedOver(NamedTuple):
    """A file or subfolder with no strategy. It may be a submission that went wrong, or something for others to use."""

    name: str
    path: str
    reason: str


class Folder:
    """It is listed once, and what its loose entries share is read once."""

    def __init__(self, text: str, confinement: Confinement) -> None:
        self._text, self._path = text, Path(text)
        self._secrets, self._confinement = confinement.secrets, confinement.hiding([text])

    def authors(self) -> list[Author]:
        """Of its entries, in order. Raises StrategyError if there are none."""
        entered = [each for each in self._visible if each.is_entered]
        if not entered:
            reasons = (f"\n{printable(each.name)}: {each.reason}" for each in self.passed_over()[:5])
            raise StrategyError(
                f"{printable(str(self._path))}: it has no entries; an entry is a .py file that defines choose, or a"
                f" folder with a {ENTRY_FILE} or a {PROGRAM_FILE}{''.join(reasons)}"
            )
        times = Counter(each.name for each in entered)
        labels = (each.name_and_number if times[each.name] > 1 and each.number else each.name for each in entered)
        return [
            Author(label, each.name, each.number, each.key, os.path.join(self._text, f":{each.key}"))
            for label, each in zip(labels, entered, strict=True)
        ]

    def passed_over(self) -> list[PassedOver]:
        """None if it is one author's own folder, where the rest are that entry's files."""
        if [each.key for each in self._visible if each.is_entered] in ([ENTRY_FILE], [PROGRAM_FILE]):
            return []
        others = (each for each in self._visible if not (each.is_entered or self._holds_only_output(each)))
        return [PassedOver(each.key, str(self._path / each.key), each.reason) for each in others]

    def entry(self, key: str) -> Entry:
        """The entry that one of its submissions makes. Raises StrategyError if there is no such submission."""
        submission = self._submission(key)
        entry = Entry(self._confinement, is_loose=submission.is_loose)
        if not (found := submission.found):
            return replace(entry, fault=submission.reason)
        entry = replace(entry, main=found.main, attribute=found.attribute)
        try:
            if not submission.is_loose:
                return replace(entry, bundles=(Bundle(found.files),))
            rivals = frozenset(each.name for each in self._visible if each.is_entered)
            return replace(entry, bundles=(self._shared, Bundle(found.files)), rivals=rivals)
        except StrategyError as error:
            return replace(entry, fault=f"{error}, with what lies beside it")
        except DAMAGED as error:
            return replace(entry, fault=str(unreadable(error)))

    @cached_property
    def _submissions(self) -> list[Submission]:
        try:
            if self._path.is_file():
                return submissions_of(list(items_in_zip(self._path)), self._path.stem)
        except StrategyError as error:
            raise StrategyError(f"{printable(str(self._path))}: {error}") from None
        if not self._path.is_dir():
            raise StrategyError(f"{printable(str(self._path))}: there is no such folder")
        items = items_on_disk(self._path, self._secrets, self._is_private)
        return submissions_of(list(items), Path(os.path.abspath(self._path)).name)

    @property
    def _visible(self) -> list[Submission]:
        return [each for each in self._submissions if not is_hidden(each.key)]

    def _submission(self, key: str) -> Submission:
        """A student's may also be named by any of the platform's names for it, or as a table names it."""
        for each in self._submissions:
            if key == each.key or (each.number and key.startswith(f"{each.key}_")) or key == each.name_and_number:
                return each
        near = difflib.get_close_matches(key, [each.key for each in self._visible], 1)
        advice = "".join(f"; did you mean {quoted(each)}?" for each in near)
        raise StrategyError(f"{printable(str(self._path))} has no submission called {quoted(key)}{advice}")

    @cached_property
    def _shared(self) -> Bundle:
        """The files beside the entries. A folder comes only with a file in it, as we may have made it ourselves."""

        def files() -> Iterator[tuple[str, File | None]]:
            for each in self._submissions:
                if each.is_shared or (is_hidden(each.key) and each.is_loose and each.found):
                    for name, file in each.read().items():
                        if file:
                            yield name if name == each.key else f"{each.key}/{name}", file

        return Bundle(within_limits(files()))

    def _is_private(self, real: Path) -> bool:
        """Is it above the contest's folder, or in something there that is not shared?"""
        contest = self._path.resolve()
        if not real.is_relative_to(contest) or real == contest:
            return contest.is_relative_to(real)
        top = real.relative_to(contest).parts[0]
        return not any(each.key == top and each.is_shared for each in self._submissions)

    def _holds_only_output(self, submission: Submission) -> bool:
        """Then it seems to be empty, and is not."""
        path = self._path / submission.key
        if not (submission.is_shared and path.is_dir()) or any(submission.read().values()):
            return False
        return any(each.is_file() for each in path.rglob("*")) or path.resolve() in self._secrets


class SomeEntries(NamedTuple):
    """Stands for a folder that has only the entries with these labels."""

    folder: str
    labels: frozenset[str]


class Folders:
    """Those of one run, whose entries are all confined alike."""

    def __init__(self, confinement: Confinement) -> None:
        self._opened = cache(partial(Folder, confinement=confinement))

    def open(self, text: str) -> Folder:
        return self._opened(os.path.join(text, ""))  # `class` and `class/` are one
