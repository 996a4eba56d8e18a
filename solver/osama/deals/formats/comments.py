"""Comments begin with `#` or `//`. But `#` also numbers a game, heads a column, and begins Ruby's `#<Card ...>`.

So how much is taken for a comment depends on what else the text could be.
"""

import re
from collections.abc import Sequence

_ERROR_CELL = r"N/A|DIV/0|REF!|VALUE!|NAME\?|NUM!"  # what a spreadsheet leaves, after a #, of a formula that failed
_REMARK_IN_BRACKETS = r"(?<=\w )\([^()]{0,40}[a-z]{3}[^()]{0,40}\)\s*$"
_AFTER_CARDS = re.compile(rf"(?:#(?!{_ERROR_CELL})|//).*|{_REMARK_IN_BRACKETS}")

_WHOLE_LINE = r"^[ \t]*(?:#(?![0-9<({[])|//).*"
_TOO_SHORT_FOR_A_DECK = r"[ \t](?:#|//)[ \t].{0,100}$"
_IN_ANY_TEXT = re.compile(f"{_WHOLE_LINE}|{_TOO_SHORT_FOR_A_DECK}", re.MULTILINE)

_IN_A_TABLE = re.compile(r"# (?![0-9])|//")


def before_comment(line: str) -> str:
    """A line of cards, up to any comment."""
    return _AFTER_CARDS.sub("", line)


def comment_on(line: str, has_only_cards: bool) -> str:
    """The comment at the end of one line: as `before_comment` has it, or else as `without_comments` has."""
    if not (has_only_cards or "#" in line or "//" in line):
        return ""
    found = (_AFTER_CARDS if has_only_cards else _IN_ANY_TEXT).search(line)
    return found[0] if found else ""


def without_comments(text: str) -> str:
    """Any text, less what is surely a comment. Its lines keep their numbers."""
    return _IN_ANY_TEXT.sub("", text) if "#" in text or "//" in text else text


def is_comment(cells: Sequence[str]) -> bool:
    """Is a row of a table one?"""
    return bool(_IN_A_TABLE.match(next(filter(str.strip, cells), "")))
