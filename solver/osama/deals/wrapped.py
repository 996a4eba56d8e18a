"""Decks that run over several lines.

A deck begins and ends with a line, and must be whole. Where a card is missing or added, more than
one stretch of lines may make a whole deck; then none of them is taken.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from more_itertools import consume, peekable

from osama.deals.deal import BadDeal, Deal, Token, fault, is_whole
from osama.deals.entries import Reading
from osama.deals.rows import Row
from osama.errors import MalformedError, quoted
from osama.game.cards import Card

_PILE = re.compile(
    r"(talon|stock|waste|reserve|foundations?|founds|free ?cells?|fc|(pile|column|col|tableau|cascade) ?[0-9]*)",
    re.IGNORECASE,
)


class _Window:
    """The rows with cards that lie ahead, numbered from 0, each with the title or blank line before it."""

    def __init__(self, rows: Iterable[Row], reading: Reading) -> None:
        self._ahead = peekable(self._with_gaps(rows))
        self.rules = reading.rules
        self.size = len(reading.rules.deck)

    @staticmethod
    def _with_gaps(rows: Iterable[Row]) -> Iterator[tuple[Row, Row | None]]:
        gap = None
        for row in rows:
            if row.is_title:
                gap = row
            else:
                yield row, gap
                gap = None

    def rows(self, start: int, stop: int) -> list[Row]:
        return [row for row, _ in self._ahead[start:stop]]

    def tokens(self, start: int, stop: int) -> list[Token]:
        return [token for row in self.rows(start, stop) for token in row.tokens]

    def gap(self, place: int) -> Row | None:
        return self._ahead[place][1]

    def breaks_at(self, place: int) -> bool:
        """Does the end, a title or a blank line come before this row?"""
        return not self.rows(place, place + 1) or self.gap(place) is not None

    def drop(self, count: int) -> None:
        consume(self._ahead, count)

    def deck_from(self, start: int) -> int | None:
        """Where a whole deck ends, if one begins at this row."""
        tokens: list[Token] = []
        for stop, row in enumerate(self.rows(start, start + self.size), start + 1):
            tokens += row.tokens
            if len(tokens) >= self.size:
                return stop if is_whole(tokens, self.rules) else None
        return None

    def stands_apart(self, start: int) -> bool:
        """Does a whole deck begin at this row, with a break before it and after it?"""
        return self.breaks_at(start) and bool((end := self.deck_from(start)) and self.breaks_at(end))

    def cards_before(self, most: float) -> dict[int, int]:
        """For each row from 1 on, the number of cards before it, up to the first count past `most`."""
        counts, total = {}, 0
        for place, row in enumerate(self.rows(0, int(most) + 1), 1):
            counts[place] = total = total + len(row.tokens)
            if total > most:
                break
        return counts


def wrapped_decks(rows: Iterable[Row], reading: Reading) -> Iterator[Deal | BadDeal]:
    """Gather rows that are each short of a deck. Raises MalformedError on a board laid out in piles."""
    window = _Window(rows, reading)
    sure_of_start = True
    while window.rows(0, 1):
        if _is_count(window):
            window.drop(1)
            continue
        end = window.deck_from(0)
        if end and not window.breaks_at(end) and any(map(window.stands_apart, range(1, end))):
            end = None  # it is whole only with cards of the next deck
        rival = end and _rival(window, end, sure_of_start or window.breaks_at(0))
        stop = rival or end or _end_of_broken_deck(window)
        taken, tokens = window.rows(0, stop), window.tokens(0, stop)
        place = f"line {taken[0].number}" if stop == 1 else f"lines {taken[0].number}-{taken[-1].number}"
        name = None if any(row.name for row in taken[1:]) else taken[0].name
        if _is_board(taken):
            raise MalformedError(f"{place} look like a board laid out in piles; list the deck in dealing order")
        if rival:
            cause = "a card is missing or extra, so it is unclear where a deck ends; put a blank line between decks"
            yield from [reading.bad(place, cause)] * round(len(tokens) / window.size)
        elif not end and (typo := _stray_word(window, stop)):
            yield reading.bad(place, f"{fault(tokens, reading.rules)}; {typo}", name)
        else:
            yield reading.deck(place, tokens, name)
        sure_of_start = stop == end
        window.drop(stop)


def _is_count(window: _Window) -> bool:
    """Is the next row a bare number that counts or numbers decks, and not a card on a line of its own?"""
    row, *following = window.rows(0, 2)
    if not row.text.strip(" \t,;").isdecimal() or len(row.text) > 20:
        return False
    if not following or len(row.tokens) > 1:
        return True
    first, *others = following[0].tokens
    if others or (isinstance(first, Card) and first.suit):
        return window.deck_from(0) is None or window.deck_from(1) is not None
    lines = 1 + int(row.text.strip(" \t,;")) * window.size
    return len(window.rows(0, lines + 1)) == lines and window.deck_from(1) is not None


def _rival(window: _Window, end: int, sure_of_start: bool) -> int | None:
    """Where another whole deck ends that has as good a claim to some of these rows."""
    if sure_of_start and (window.breaks_at(end) or window.deck_from(end)):
        return None
    # After a sure start, a rival must leave enough cards before it to be a deck with a card missing.
    fewest = window.size // 2 if sure_of_start else 0
    starts = [place for place, cards in window.cards_before(window.size).items() if place < end and cards >= fewest]
    return max(filter(None, map(window.deck_from, starts)), default=None)


def _end_of_broken_deck(window: _Window) -> int:
    """The next deck's start, or else the line end nearest to a deck's worth of cards."""
    counts = window.cards_before(1.5 * window.size)
    starts = [place for place in counts if window.deck_from(place)]
    clear = [place for place in starts if window.breaks_at(place)]
    return (clear or starts or sorted(counts, key=lambda place: abs(counts[place] - window.size)))[0]


def _stray_word(window: _Window, stop: int) -> str | None:
    """A line inside a broken deck that holds no card: most likely a mistyped one."""
    strays = (gap for place in range(1, stop) if (gap := window.gap(place)) and gap.tokens)
    return next((f"line {row.number}, {quoted(row.text.strip())}, is not a card" for row in strays), None)


def _is_board(rows: Sequence[Row]) -> bool:
    """Piles are named as such, grow like stairs, or were dealt round the table with a short last round."""
    sizes = [len(row.tokens) for row in rows]
    steps = "".join({1: "+", 0: "=", -1: "-"}.get(after - before, "?") for before, after in pairwise(sizes))
    named = sum(bool(_PILE.fullmatch(row.name or "")) or row.text.lstrip().startswith(":") for row in rows)
    return len(rows) >= 6 and bool(named or re.search(r"\+{4}|-{4}|^=+-=+$", steps))
