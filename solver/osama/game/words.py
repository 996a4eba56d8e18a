"""Small pieces of wording that messages share."""

import unicodedata
from collections.abc import Sequence

WINNABLE = (
    "Winnable means in the first pass, knowing the stock's order.\n"
    "With unlimited reshuffles every deal can be won in the end."
)
_LONGEST_QUOTE = 30
_MOST_DIGITS = 6
_DIRECTION_MARKS = "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"


def counted(count: int, noun: str) -> str:
    """`1 deal`, `2,000 deals`."""
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith('s') else 's'}"


def in_seconds(seconds: float) -> str:
    """`1 second`, `0.5 seconds`."""
    return f"{seconds:g} second{'' if seconds == 1 else 's'}"


def listed(names: Sequence[str], most: int = 5, last_word: str = "and") -> str:
    """`a, b and c`, or `a, b, c, d and 7 more`."""
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} more"]
    return f"{', '.join(names[:-1])} {last_word} {names[-1]}" if len(names) > 1 else "".join(names)


def percent(share: float, digits: int = 1) -> str:
    """`47.5%`. A share below 1 gets more digits, so as never to read as 100%."""
    while digits < _MOST_DIGITS and share < 1 <= round(share, digits + 2):
        digits += 1
    return f"{share if share >= 1 else min(share, 1 - 0.1 ** (digits + 2)):.{digits}%}"


def points(number: float, sign: str = "") -> str:
    """`0.25`, or with the sign "+", `+0.25`. A small number gets more digits, so as never to read as zero."""
    digits = 2
    while digits < _MOST_DIGITS and number and not round(number, digits):
        digits += 1
    return f"{number:{sign}.{digits}f}"


def aligned(rows: Sequence[Sequence[str]], left: int = 1) -> list[str]:
    """A table's lines, with the first `left` of its columns flush left. No cell is ever cut."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    cells = ((f"{cell:{'<' if at < left else '>'}{widths[at]}}" for at, cell in enumerate(row)) for row in rows)
    return ["  ".join(row).rstrip() for row in cells]


def span(numbers: Sequence[int]) -> str:
    """From the first to the last: `3`, `3 and 4`, or `3 to 9`."""
    first, last = numbers[0], numbers[-1]
    return str(first) if first == last else f"{first} {'and' if last == first + 1 else 'to'} {last}"


def printable(text: str) -> str:
    """The text with control characters spelled out, so that a terminal shows them and does not obey."""
    if text.isprintable():
        return text
    return "".join(
        ascii(char)[1:-1] if char in _DIRECTION_MARKS or unicodedata.category(char) in ("Cc", "Cs") else char
        for char in text
    )


def quoted(text: str) -> str:
    """A short, printable quotation for a message."""
    return f"'{printable(text[:_LONGEST_QUOTE])}{'...' if len(text) > _LONGEST_QUOTE else ''}'"
