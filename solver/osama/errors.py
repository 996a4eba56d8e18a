"""The errors that Osama raises on purpose. People read an error's message; programs read its kind and its place."""

from copy import copy
from enum import StrEnum, auto
from typing import NamedTuple, Self


class ErrorKind(StrEnum):
    """What went wrong. An error has the kind of its class, unless one of the narrower kinds fits."""

    OTHER = auto()
    MALFORMED = auto()
    ILLEGAL = auto()
    LIMIT = auto()
    OUTPUT = auto()
    STRATEGY = auto()
    CLUSTER = auto()

    NO_DEAL = auto()  # a file, or an item in it, holds nothing like a deal
    UNKNOWN_NOTATION = auto()  # the cards are written in a way that we do not read
    NOT_A_DECK = auto()  # cards are missing, repeated or mistyped
    UNCLEAR_ENDS = auto()  # there is no telling where one deck ends and the next begins
    UNEXPECTED_JOKER = auto()  # the deck has a joker, and the rules have none
    JOKERS_UNAVAILABLE = auto()  # the rules have jokers, and this family of numbered deals has none


class Place(NamedTuple):
    """Where in the input an error is. Numbers count from 1, and what is not known is None or empty."""

    source: str | None = None  # the file, and any sheet, as messages call it
    deal: int | None = None  # among the deals that were given as texts or in a list
    line: int | None = None  # or the row of a sheet
    last_line: int | None = None  # if the place is a run of lines
    items: tuple[int, ...] = ()  # in nested lists, outermost first
    last_item: int | None = None  # if the place is a run of items in the innermost list
    column: int | None = None
    card: int | None = None

    def __str__(self) -> str:
        """As in `games.json line 2 item 5`."""
        parts = [self.source] if self.source else []
        if self.deal:
            parts.append(f"deal {self.deal}")
        if self.line:
            parts.append(f"lines {self.line}-{self.last_line}" if self.last_line else f"line {self.line}")
        parts += [f"item {number}" for number in self.items]
        if self.last_item:
            parts[-1] = f"items {self.items[-1]}-{self.last_item}"
        details = [" ".join(parts), self.column and f"column {self.column}", self.card and f"card {self.card}"]
        return ", ".join(detail for detail in details if detail)

    def within(self, outer: "Place") -> "Place":
        """This place, with whatever it leaves unsaid taken from a place that holds it."""
        known = {field: value for field, value in self._asdict().items() if value}
        return outer._replace(**known)


NOWHERE = Place()


class OsamaError(Exception):
    """The base of all our errors. The message is fit to show to a user as it is.

    `kind` says what went wrong, and `place` where, or is None. `cause` is the message without the place before it.
    """

    kind = ErrorKind.OTHER

    def __init__(self, message: str = "", *, kind: ErrorKind | None = None, place: Place | None = None) -> None:
        super().__init__(message)
        self.cause = message
        self.kind = kind or self.kind
        self.place = None if place == NOWHERE else place

    def at(self, place: Place) -> Self:
        """The same error, found within a place that its message then begins with."""
        error = copy(self)
        if place != NOWHERE:
            error.args = (f"{place}: {self}",)
            error.cause = str(self)
            error.place = (self.place or NOWHERE).within(place)
        return error


class MalformedError(OsamaError, ValueError):
    """Text or a file that cannot be read as what was asked for."""

    kind = ErrorKind.MALFORMED


class IllegalError(OsamaError, ValueError):
    """A move, position or variant that is well written but against the rules."""

    kind = ErrorKind.ILLEGAL


class LimitError(OsamaError):
    """Input or work beyond a documented limit."""

    kind = ErrorKind.LIMIT


class OutputError(OsamaError):
    """An output file that cannot be written or resumed without losing something."""

    kind = ErrorKind.OUTPUT


class StrategyError(OsamaError):
    """A strategy that cannot be found, loaded or compiled."""

    kind = ErrorKind.STRATEGY


class ClusterError(OsamaError):
    """A cluster that cannot be reached, was lost, or runs another version."""

    kind = ErrorKind.CLUSTER


class StrategyWarning(UserWarning):
    """A strategy failed in some games. The others were still played."""
