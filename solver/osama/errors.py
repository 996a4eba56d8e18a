"""The errors that Osama raises on purpose, and safe ways to quote a user's text."""

import unicodedata

_LONGEST_QUOTE = 30
_DIRECTION_MARKS = "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"


class OsamaError(Exception):
    """The base of all our errors. The message is fit to show to a user as it is."""


class MalformedError(OsamaError, ValueError):
    """Text or a file that cannot be read as what was asked for."""


class IllegalError(OsamaError, ValueError):
    """A move, position or variant that is well written but against the rules."""


class LimitError(OsamaError):
    """Input or work beyond a documented limit."""


class OutputError(OsamaError):
    """An output file that cannot be written or resumed without losing something."""


class StrategyError(OsamaError):
    """A strategy that cannot be found, loaded or compiled."""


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
