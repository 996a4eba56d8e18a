"""Whose file it is, from the name that a learning platform gave it in its export.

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

import re
from collections.abc import Callable, Sequence
from statistics import median
from typing import NamedTuple

from more_itertools import longest_common_prefix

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
    """Those of a folder's names that a platform made. One like Canvas's may be chance, unless most are."""
    others = [_moodle(names), _blackboard(names, beginning_of), _brightspace(names)]
    canvas = _canvas(names)
    is_canvas_likely = 2 * len(set(canvas).union(*others)) >= len(names)
    handed: dict[str, Handed] = {}
    for found in sorted([*others, canvas if is_canvas_likely else {}], key=len, reverse=True):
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
