"""The submissions in a folder on disk, or in an archive that stands for one, and whose they are.

A learning platform's export tells that by its names:

Moodle        Ann Lee_123_assignsubmission_file/strategy.py       a folder, whose name may end in another _
              Ann Lee_123_assignsubmission_file_strategy.py       if it was not downloaded in folders
Canvas        leeann_123_456_strategy.py                          a student's number, and then a file's
              leeann_LATE_123_456_table-1.csv.gz                  late; the name had been uploaded before
              leeann_123_text.html, anon_Xk3Pq_456_strategy.py    typed in; marked without names
Blackboard    Lab 3_alee_attempt_2026-03-01-09-05-59_strategy.py  with a receipt, ..._2026-03-01-09-05-59.txt
Brightspace   123-789 - Ann Lee - Mar 1, 2026 905 AM/strategy.py  or with " - " before the file's name

A student chooses the end of each name, and could make it look like the beginning of another. So a name is read from
its left, and an export is read as one platform's before any other is tried.
"""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from statistics import median
from typing import NamedTuple

from more_itertools import longest_common_prefix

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
from osama.errors import StrategyError
from osama.game.words import counted, printable

_NO_NUMBER_BEGINS = r"(?!_[0-9]+_)"
_MOODLE = re.compile(
    rf"(?P<name>(?:{_NO_NUMBER_BEGINS}.)+)_(?P<number>[0-9]+)_assignsubmission_[a-z]+_?(?P<file>.*)", re.S
)

_CANVAS_NAME = rf"(?:{_NO_NUMBER_BEGINS}[^\s.])*?"
_CANVAS_REST = (
    r"_(?P<late>LATE_)?(?P<number>(?<=anon_)[A-Za-z0-9]{5}|[0-9]+)_"
    r"(?:(?P<upload>[0-9]{3,})_|(?=(?:text|link)\.html$))(?P<file>.+)"
)
_CANVAS = re.compile(rf"(?P<name>{_CANVAS_NAME}){_CANVAS_REST}", re.S)
_CANVAS_GROUP = re.compile(rf"(?P<name>{_CANVAS_NAME}_[0-9]+){_CANVAS_REST}", re.S)  # such as team_1
_LONG_CANVAS_NUMBERS = re.compile(r"_[0-9]{3,}_[0-9]{5,}_")
_UPLOADED_AGAIN = re.compile(r"-(?:[0-9]{1,2}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=(?:\.[A-Za-z0-9]*)*$)")

_BLACKBOARD = re.compile(r"(?P<whose>.+?_.+?)_attempt_(?P<time>[0-9]{4}(?:-[0-9]{2}){5})(?:_(?P<file>.+)|\.txt)", re.S)
_RECEIPT = re.compile(r"[^:\n]+: ?(?P<name>.+) \((?P<user>[^()\n]+)\)\s")

_BRIGHTSPACE = re.compile(
    r"(?P<number>[0-9]+)-[0-9]+ - (?P<name>.+?) - (?P<time>[^-]*\b20[0-9]{2}\b[^-]*?)(?: - (?P<file>.+))?", re.S
)
_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_MONTH_NUMBERS = {name: number for number, month in enumerate(_MONTHS, 1) for name in (month, month[:3])}
_BRIGHTSPACE_TIME = re.compile(
    rf"(?=.*?\b(?P<month>{'|'.join(_MONTH_NUMBERS)})\b)\D*(?P<day>[0-9]{{1,2}})\b\D+(?P<year>[0-9]{{4}}) "
    r"(?P<hour>[0-9]{1,2})[:_]?(?P<minute>[0-9]{2}) ?(?P<half>[ap]m)?",
    re.I,
)


class Student(NamedTuple):
    platform: str
    number: str  # or a user name


class Handed(NamedTuple):
    """A file or folder that a student handed in."""

    student: Student
    name: str  # the student's
    files: tuple[str, ...]  # what the student may have called it, the surest first. A receipt has none
    is_late: bool = False
    attempt: tuple[int, ...] | str = ()  # when it was made, if each is exported; as written, if we cannot read that


Peek = Callable[[str], str]
"""Gives the beginning of the file with this name."""


def handed_in(names: Sequence[str], beginning_of: Peek = lambda name: "") -> dict[str, Handed]:
    """Those of a folder's names that a platform made. One like Canvas's may be chance, if its numbers are short."""
    others = [_moodle(names), _blackboard(names, beginning_of), _brightspace(names)]
    canvas = _canvas(names)
    if 2 * len(set(canvas).union(*others)) < len(names):
        canvas = {name: each for name, each in canvas.items() if _LONG_CANVAS_NUMBERS.search(name)}
    handed: dict[str, Handed] = {}
    for found in sorted([*others, canvas], key=len, reverse=True):
        handed = found | handed
    return handed


def _moodle(names: Sequence[str]) -> dict[str, Handed]:
    matches = filter(None, map(_MOODLE.fullmatch, names))
    return {each.string: Handed(Student("Moodle", each["number"]), each["name"], (each["file"],)) for each in matches}


def _canvas(names: Sequence[str]) -> dict[str, Handed]:
    """`team_1_55_901_a.py` could also be student 1's upload 55. An export's uploads have numbers near each other."""
    readings = [[*filter(None, (_CANVAS.fullmatch(name), _CANVAS_GROUP.fullmatch(name)))] for name in names]
    sure = [int(each[0]["upload"]) for each in readings if len(each) == 1 and each[0]["upload"]]

    def is_likely(reading: re.Match[str]) -> bool:
        if not (sure and reading["upload"]):
            return len(reading["number"]) > 1 and len(reading["upload"] or "") - len(reading["number"]) < 4
        return 0.5 < int(reading["upload"]) / max(1, median(sure)) < 2

    handed = {}
    for match in (next(filter(is_likely, each), each[0]) for each in readings if each):
        name, file = match["name"].removeprefix("LATE_"), match["file"]
        files = tuple(dict.fromkeys([file, _UPLOADED_AGAIN.sub("", file)]))
        is_late = bool(match["late"]) or name != match["name"]
        handed[match.string] = Handed(Student("Canvas", match["number"]), name, files, is_late)
    return handed


def _blackboard(names: Sequence[str], beginning_of: Peek) -> dict[str, Handed]:
    """A title and a user name may both hold a `_`. A receipt tells them apart, or else the words that all share."""
    matches = [*filter(None, map(_BLACKBOARD.fullmatch, names))]
    title = "_".join(longest_common_prefix(each["whose"].split("_")[:-1] for each in matches))
    students = {each["whose"]: (each["whose"].removeprefix(f"{title}_"),) * 2 for each in matches}
    for each in matches:
        receipt = None if each["file"] else _RECEIPT.match(beginning_of(each.string))
        if receipt and each["whose"].endswith(f"_{receipt['user']}"):
            students[each["whose"]] = receipt["user"], receipt["name"]
    handed = {}
    for each in matches:
        (user, name), time = students[each["whose"]], tuple(map(int, each["time"].split("-")))
        files = (each["file"],) if each["file"] else ()
        handed[each.string] = Handed(Student("Blackboard", user), name, files, attempt=time)
    return handed


def _brightspace(names: Sequence[str]) -> dict[str, Handed]:
    handed = {}
    for each in filter(None, map(_BRIGHTSPACE.fullmatch, names)):
        student = Student("Brightspace", each["number"])
        handed[each.string] = Handed(student, each["name"], (each["file"] or "",), attempt=_time_in(each["time"]))
    return handed


def _time_in(text: str) -> tuple[int, ...] | str:
    """`Mar 1, 2026 905 AM`, or `1 March, 2026 1305`."""
    if not (time := _BRIGHTSPACE_TIME.fullmatch(text)):
        return text
    hour = int(time["hour"])
    if time["half"]:
        hour = hour % 12 + 12 * (time["half"].lower() == "pm")
    return int(time["year"]), _MONTH_NUMBERS[time["month"].lower()], int(time["day"]), hour, int(time["minute"])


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
        remarks.append(f"It is the latest of {counted(len(attempts), 'attempt')}, and has no files from the others.")
    latest = [(item, handed) for item, handed in items if handed.attempt == max(attempts)]
    names = {handed.files[0] for _, handed in latest if handed.files}
    twins = [handed.files for _, handed in latest if names.intersection(handed.files[1:])]
    remarks += [printable(f"{renamed} may be a later {name}, but did not take its place.") for renamed, name in twins]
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
