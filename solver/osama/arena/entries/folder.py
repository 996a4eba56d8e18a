"""A contest's folder, or an archive that stands for one.

An entry gets its own submission, and the shared folder if the user names one. Nothing else that lies near it is
handed to anyone, so there is no need to know what is secret.
"""

import difflib
import logging
import os
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from osama.arena.entries.entry import ENTRY_FILE, PROGRAM_FILE, Bundle, Confinement, Entry, Found, MachineError
from osama.arena.entries.examiner import Examiner, Source
from osama.arena.entries.files import Disk, FileId, file_id
from osama.arena.entries.listing import Student, Submission
from osama.errors import StrategyError
from osama.game.words import listed, printable, quoted

PathLike = str | os.PathLike[str]

_STANDARD_OUTPUTS = 1, 2


class Author(NamedTuple):
    """Whose submission it is."""

    label: str  # in tables, where two students with one name are told apart
    name: str
    student: Student | None  # if it came from a learning platform
    key: str  # what names the submission in its folder
    strategy: str  # and in a command
    played: str | None = None  # the file and the name that were taken for its strategy
    notes: tuple[str, ...] = ()  # a sentence on each thing that we decided, or that went wrong without stopping it

    @property
    def number(self) -> str | None:
        return self.student and self.student.number

    def with_notes(self, *notes: str) -> "Author":
        return self._replace(notes=(*self.notes, *filter(None, notes)))

    def of_entry(self, entry: Entry) -> "Author":
        return self._replace(played=entry.found.played or None).with_notes(*entry.found.remarks)


class NotEntered(NamedTuple):
    """A file or subfolder with no strategy. It may be a submission that went wrong, or a file of the teacher's."""

    name: str
    path: str
    reason: str


class SomeEntries(NamedTuple):
    """Stands for a folder that has only the entries with these labels."""

    folder: str
    labels: frozenset[str]


class Folders:
    """Those of one run, whose entries are all confined alike."""

    def __init__(self, trust: bool, memory: float, shared: PathLike | None, own_files: Iterable[object] = ()) -> None:
        """`own_files` are those that the run reads or writes itself. Any that is no path is passed over."""
        paths = [Path(each) for each in own_files if isinstance(each, str | os.PathLike)]
        private = tuple(Path(os.path.realpath(path)) for path in paths)
        self._confinement = Confinement(trust, memory, None if shared is None else os.fspath(shared), private)
        if shared is not None and not os.path.isdir(shared):
            raise StrategyError(f"{printable(os.fspath(shared))}: there is no such folder to share")
        self._disk = disk = Disk(None if shared is None else Path(os.path.realpath(shared)), _ids_of(paths))
        self._examiner = examiner = Examiner(memory)
        self._shared = cache(lambda: _shared_bundles(examiner, disk))
        self._opened: dict[str, Folder] = {}

    def open(self, text: str) -> "Folder":
        text = os.path.join(text, "")  # `class` and `class/` are one
        if text not in self._opened:
            self._opened[text] = self._folder(text, is_one=False)
        return self._opened[text]

    def one_entry(self, text: str) -> Entry:
        """The entry that all of a file, a folder or an archive makes."""
        folder = self._folder(text, is_one=True)
        return folder.entry(folder.keys()[0])

    def close(self) -> None:
        self._examiner.close()

    def _folder(self, text: str, is_one: bool) -> "Folder":
        real, shared = Path(os.path.realpath(text)), self._disk.shared
        if shared and real.is_relative_to(shared):
            raise StrategyError(
                f"{printable(str(Path(text)))} is within the shared folder, so every entry would get all of it. Put the"
                " files to share in a folder of their own"
            )
        confinement = replace(self._confinement, private=(*self._confinement.private, real))
        return Folder(text, Source(Path(text), self._disk, is_one), confinement, self._examiner, self._shared)


class Folder:
    """It is listed once. Its submissions are known by their places in that list."""

    def __init__(
        self,
        text: str,
        source: Source,
        confinement: Confinement,
        examiner: Examiner,
        shared: Callable[[], tuple[Bundle, ...]],
    ) -> None:
        self._text, self._source, self._confinement = text, source, confinement
        self._examiner, self._shared = examiner, shared
        self._name, self._has_warned = printable(str(source.path)), False

    def keys(self) -> list[str]:
        return [each.key for each in self._submissions]

    def authors(self) -> list[Author]:
        """Of its entries, in order. Raises StrategyError if there are none."""
        if not self._entered:
            reasons = (f"\n{printable(each.name)}: {each.reason}" for each in self.not_entered()[:5])
            raise StrategyError(
                f"{self._name}: it has no entries; an entry is a .py file that defines choose, or a folder with a"
                f" {ENTRY_FILE} or a {PROGRAM_FILE}{''.join(reasons)}"
            )
        times = Counter(each.name for each in self._entered)
        return [
            Author(
                label=each.name_and_number if times[each.name] > 1 else each.name,
                name=each.name,
                student=each.student,
                key=each.key,
                strategy=os.path.join(self._text, f":{each.key}"),
                notes=each.remarks,
            )
            for each in self._entered
        ]

    def not_entered(self) -> list[NotEntered]:
        if self._is_one_submission:
            return []
        return [NotEntered(key, str(self._source.path / key), reason) for key, reason in self._reasons.items()]

    def entry(self, key: str) -> Entry:
        """The entry that one of its submissions makes. Raises StrategyError if there is no such submission."""
        source, place = self._source, self._place_of(key)
        submission = self._submissions[place]
        if submission.is_single_file and not source.is_one:
            self.warn_of_files_beside()
            if self._is_one_submission and submission in self._entered:
                source, place = source._replace(is_one=True), 0
                (submission,) = self._examiner.submissions(source)
        shared = self._shared()
        try:
            found, own = self._examiner.entry(source, place)
        except MachineError:
            raise
        except StrategyError as error:
            return Entry(self._confinement, fault=str(error))
        if not isinstance(found, Found):
            return Entry(self._confinement, fault=found)
        entry = Entry(self._confinement, found, (own, *shared))
        return replace(entry, home=submission.key) if submission.is_folder and submission.key.isidentifier() else entry

    def warn_of_files_beside(self) -> None:
        """Once, since the user may take it that single files share what lies beside them."""
        beside = [printable(each.name) for each in self.not_entered()]
        has_single_files = any(each.is_single_file for each in self._entered)
        if beside and has_single_files and not (self._confinement.shared or self._has_warned):
            self._has_warned = True
            logging.getLogger("osama").warning(
                "%s: an entry gets only its own files, so none can read %s. If the entries need such files, put them"
                " in a folder and name it with --shared.",
                self._name,
                listed(beside),
            )

    @cached_property
    def _submissions(self) -> list[Submission]:
        try:
            return self._examiner.submissions(self._source)
        except StrategyError as error:
            raise type(error)(f"{self._name}: {error}") from None

    @cached_property
    def _reasons(self) -> dict[str, str]:
        """Why some are not entered, by their keys. A student's, or one that cannot be read, is always entered."""
        reasons = {}
        for place, submission in enumerate(self._submissions):
            try:
                if not submission.number and isinstance(reason := self._examiner.strategy(self._source, place), str):
                    reasons[submission.key] = reason
            except MachineError:
                raise
            except StrategyError:
                pass
        return reasons

    @cached_property
    def _entered(self) -> list[Submission]:
        return [each for each in self._submissions if each.key not in self._reasons]

    @property
    def _is_one_submission(self) -> bool:
        """Is it one author's own folder, where the rest are that entry's files?"""
        return [each.key for each in self._entered] in ([ENTRY_FILE], [PROGRAM_FILE])

    def _place_of(self, key: str) -> int:
        """A student's may also be named as a table names it, or by any of the platform's names for it."""
        if key in (keys := self.keys()):
            return keys.index(key)
        for place, each in enumerate(self._submissions):
            if key == each.name_and_number or (each.number and key.startswith(f"{each.key}_")):
                return place
        advice = "".join(f"; did you mean {quoted(each)}?" for each in difflib.get_close_matches(key, keys, 1))
        raise StrategyError(f"{self._name} has no submission called {quoted(key)}{advice}")


def with_its_files(folder: PathLike | None, suffix: str) -> list[Path]:
    """A folder that a run writes such files in. They are named too, since it may be the contest's own folder."""
    return [] if folder is None else [Path(folder), *Path(folder).glob(f"*{suffix}")]


def _shared_bundles(examiner: Examiner, disk: Disk) -> tuple[Bundle, ...]:
    try:
        return (examiner.shared(disk),) if disk.shared else ()
    except StrategyError as error:
        raise MachineError(f"the shared folder cannot be used: {error}") from None


def _ids_of(paths: Iterable[Path]) -> frozenset[FileId]:
    """With those of the files that our own output is sent to, as by `> run.txt`."""
    ids = set()
    for path in paths:
        with suppress(OSError):
            ids |= {file_id(path.lstat()), file_id(path.stat())}
    for stream in _STANDARD_OUTPUTS:
        with suppress(OSError):
            ids.add(file_id(os.fstat(stream)))
    return frozenset(ids)
