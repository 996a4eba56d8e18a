"""The submissions in a folder on disk, or in an archive that stands for one."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from osama.arena.entries.entry import ENTRY_FILE, PROGRAM_FILE
from osama.arena.entries.files import (
    ARCHIVE_SUFFIXES,
    DAMAGED,
    Disk,
    Files,
    Member,
    files_of,
    is_archive,
    is_made_by_a_tool,
    members_of,
    within_limits,
)
from osama.arena.entries.platforms import Handed, Student, handed_in
from osama.errors import StrategyError
from osama.game.words import counted

_LONGEST_RECEIPT_LINE = 1000
_SUFFIX = re.compile(rf"(?<=.)(\.py)?({'|'.join(map(re.escape, ('.py', '.ipynb', '.txt', *ARCHIVE_SUFFIXES)))})$", re.I)


class Submission(NamedTuple):
    """Who handed something in."""

    key: str  # what names it, after FOLDER/:
    name: str
    student: Student | None = None  # if it came from a learning platform
    is_folder: bool = False
    remarks: tuple[str, ...] = ()  # on how it was handed in

    @property
    def number(self) -> str | None:
        return self.student and self.student.number

    @property
    def name_and_number(self) -> str:
        return f"{self.name} ({self.number})" if self.number else self.name

    @property
    def is_single_file(self) -> bool:
        return not (self.is_folder or self.number or is_archive(self.key))


Reader = Callable[[], Files]


class _Item(NamedTuple):
    """A file or folder at the top."""

    name: str
    is_folder: bool
    read: Reader  # what a folder holds, or else the file itself


def submissions_in(path: Path, disk: Disk) -> list[tuple[Submission, Reader]]:
    """A student's several files make one. Raises StrategyError if this is no folder or archive."""
    items = [item for item in _items_in(path, disk) if not is_made_by_a_tool(item.name) or item.name == "venv"]
    by_name = {item.name: item for item in items if not item.name.startswith(".")}
    handed = handed_in([*by_name], lambda name: _beginning_of(by_name[name]))
    groups: dict[object, list[_Item]] = {}
    for item in items:
        groups.setdefault(handed[item.name].student if item.name in handed else item.name, []).append(item)
    return [
        _handed_in([(item, handed[item.name]) for item in own]) if own[0].name in handed else _left_as(own[0], path)
        for own in groups.values()
    ]


def as_one_submission(path: Path, disk: Disk) -> tuple[Submission, Reader]:
    """All of a file, a folder or an archive. The user named it, so it may itself be a link."""
    real = Path(os.path.realpath(path))
    if not real.exists():
        raise StrategyError("there is no such file or folder")
    if real.is_dir():
        return Submission(real.name, real.name, is_folder=True), partial(disk.files_at, real)
    return Submission(real.name, _SUFFIX.sub("", real.name)), partial(disk.files_at, real)


def main_file_in(folder: Path) -> str | None:
    """The name of the file that makes a folder an entry beyond doubt."""
    return next((name for name in (ENTRY_FILE, PROGRAM_FILE) if os.path.isfile(folder / name)), None)


def _items_in(path: Path, disk: Disk) -> Iterator[_Item]:
    if path.is_file():
        yield from _items_among(members_of(path.name, path.open("rb")))
    elif path.is_dir():
        for each in sorted(path.iterdir()):
            if not disk.is_left_out(each) and Path(os.path.realpath(path), each.name) != disk.shared:
                yield _Item(each.name, os.path.isdir(each), partial(disk.files_at, each))
    else:
        raise StrategyError("there is no such folder")


def _items_among(members: list[Member]) -> Iterator[_Item]:
    """An archive that holds a single folder stands for that folder."""
    by_top: dict[str, list[Member]] = {}
    for member in members:
        top = member.path.partition("/")[0]
        # What has no folder of its own to climb out of stands alone.
        by_top.setdefault(member.path if top in ("", "..") else top, []).append(member)
    tops = [top for top in by_top if not is_made_by_a_tool(top)]
    if len(tops) == 1 and _only_wraps(tops[0], inside := _below_top(by_top[tops[0]])):
        yield from _items_among(inside)
        return
    for name, own in sorted(by_top.items()):
        is_folder = any(each.path != name or each.is_folder for each in own)
        yield _Item(name, is_folder, partial(files_of, _below_top(own) if is_folder else own))


def _below_top(members: Sequence[Member]) -> list[Member]:
    return [each._replace(path=below) for each in members if (below := each.path.partition("/")[2])]


def _only_wraps(top: str, inside: Sequence[Member]) -> bool:
    has_main_file = any(each.path in (ENTRY_FILE, PROGRAM_FILE) for each in inside)
    return bool(inside) and not handed_in([top]) and not has_main_file


def _left_as(item: _Item, folder: Path) -> tuple[Submission, Reader]:
    """One that no platform has renamed. `ann.py.txt` is ann's, and a file called strategy takes its folder's name."""
    name = item.name if item.is_folder else _SUFFIX.sub("", item.name.rpartition("/")[2])
    if item.name in (ENTRY_FILE, PROGRAM_FILE):
        name = _SUFFIX.sub("", os.path.basename(os.path.abspath(folder)))
    return Submission(item.name, name, is_folder=item.is_folder), item.read


def _beginning_of(item: _Item) -> str:
    with suppress(StrategyError, OSError, *DAMAGED):
        if file := item.read().get(item.name):
            with file.open() as content:
                return content.read(_LONGEST_RECEIPT_LINE).decode(errors="replace")
    return ""


def _handed_in(items: Sequence[tuple[_Item, Handed]]) -> tuple[Submission, Reader]:
    """Where the platform exports every attempt, the latest counts."""
    first, attempts = items[0][1], {handed.attempt for _, handed in items}
    submission = Submission(f"{first.name}_{first.student.number}", first.name, first.student)
    remarks = ["The platform marks it LATE."] if any(handed.is_late for _, handed in items) else []
    if len(attempts) > 1:
        if any(isinstance(attempt, str) for attempt in attempts):
            return submission, _refuse_unordered_attempts
        remarks.append(f"It is the latest of {counted(len(attempts), 'attempt')}.")
    latest = [(item, handed) for item, handed in items if handed.attempt == max(attempts)]
    return submission._replace(remarks=tuple(remarks)), partial(_under_their_own_names, latest)


def _refuse_unordered_attempts() -> Files:
    raise StrategyError("it has several attempts, and we cannot read their dates; keep only the one that counts")


def _under_their_own_names(items: Sequence[tuple[_Item, Handed]]) -> Files:
    """A file that the platform may have renamed comes under both names, unless another has the second for certain."""
    files: Files = {}
    other_names: Files = {}
    for item, handed in items:
        if item.is_folder:
            files |= item.read()
        elif handed.files:
            name = handed.files[0] if handed.files[0] and handed.files[0] not in files else item.name
            files[name] = item.read().get(item.name)
            other_names |= dict.fromkeys(handed.files[1:], files[name])
    return other_names | within_limits(files.items())
