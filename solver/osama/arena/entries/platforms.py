"""Whose file it is, from the name that a learning platform gave it in its export.

Moodle   Ann Lee_123_assignsubmission_file/strategy.py    a folder, whose name may end in another _
         Ann Lee_123_assignsubmission_file_strategy.py    if it was not downloaded in folders
Canvas   leeann_123_456_strategy.py                       a student's number, and then a file's
         leeann_LATE_123_456_strategy-1.py                handed in late, and for the second time
         leeann_123_text.html, anon_Xk3Pq_456_strategy.py typed in; marked without names
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

_MOODLE = re.compile(r"(?P<name>.+)_(?P<number>[0-9]+)_assignsubmission_[a-z]+_?(?P<file>.*)", re.DOTALL)
_CANVAS = re.compile(
    r"(?P<name>(?:LATE_)?anon|\w*?)_(?:LATE_)?(?P<number>(?<=anon_)[A-Za-z0-9]{5}|[0-9]+)_"
    r"(?:[0-9]{3,}_|(?=(?:text|link)\.html$))(?P<file>.+)",
    re.DOTALL,
)
_UPLOADED_AGAIN = re.compile(r"-[0-9]{1,2}(?=\.\w+$)")


class Handed(NamedTuple):
    """A file or folder that a student handed in."""

    name: str
    number: str
    files: tuple[str, ...]  # what the student called it; "" for a folder that holds their files

    @property
    def student(self) -> tuple[str, str]:
        return self.name, self.number


def handed_in(names: Sequence[str]) -> dict[str, Handed]:
    """Those of a folder's names that a platform made. One like Canvas's may be chance, unless most are."""
    found = {name: match for name in names if (match := _MOODLE.fullmatch(name))}
    handed = {name: Handed(match["name"], match["number"], (match["file"],)) for name, match in found.items()}
    found = {name: match for name in names if name not in handed and (match := _CANVAS.fullmatch(name))}
    if 2 * (len(found) + len(handed)) >= len(names):
        for name, match in found.items():
            files = tuple(dict.fromkeys([_UPLOADED_AGAIN.sub("", match["file"]), match["file"]]))
            handed[name] = Handed(match["name"].removeprefix("LATE_"), match["number"], files)
    return handed
