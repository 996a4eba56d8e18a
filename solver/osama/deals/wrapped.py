"""Decks that run over several lines.

A deck begins and ends with a line, and must be whole. Where a card is missing or added, more than
one stretch of lines may make a whole deck; then none of them is taken.
"""

from collections.abc import Iterable, Iterator, Sequence

from more_itertools import consume, peekable

from osama.deals.boards import refuse_board
from osama.deals.deal import BadDeal, Deal, Token, fault, is_whole
from osama.deals.entries import Reading
from osama.deals.rows import Row
from osama.game.cards import JOKER, Card
from osama.words import quoted


class _Window:
    """The rows with cards that lie ahead, numbered from 0, each with the title or blank line before it."""

    def __init__(self, rows: Iterable[Row], reading: Reading) -> None:
        self._ahead = peekable(self._with_gaps(rows))
        self.rules = reading.rules
        self.size = len(reading.rules.deck)

    @staticmethod
    def _with_gaps(rows: Iterable[Row]) -> Iterator[tuple[Row, Row | None]]:
        gap, suited = None, False
        for row in rows:
            if row.is_title or (suited and _is_bare(row)):
                gap = row if row.tokens or gap is None else gap
            else:
                yield row, gap
                gap, suited = None, _has_suits(row)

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
    sure_of_start = is_first = True
    while window.rows(0, 1):
        is_count, is_first = _is_count(window, is_first), False
        if is_count:
            window.drop(1)
            continue
        if columns := _decks_in_columns(window):
            place = _place(window.rows(0, window.size))
            yield from (reading.deck(f"{place}, column {number}", column) for number, column in enumerate(columns, 1))
            window.drop(window.size)
            continue
        end = window.deck_from(0)
        if end and not window.breaks_at(end) and any(map(window.stands_apart, range(1, end))):
            end = None  # it is whole only with cards of the next deck
        overrun = end and _overrun(window, end)
        rival = end and not overrun and _rival(window, end, sure_of_start or window.breaks_at(0))
        stop = overrun or rival or end or _end_of_broken_deck(window)
        taken, tokens = window.rows(0, stop), window.tokens(0, stop)
        place, name = _place(taken), None if any(row.name for row in taken[1:]) else taken[0].name
        titles = [gap.text for gap in map(window.gap, range(stop)) if gap]
        refuse_board(place, [len(row.tokens) for row in taken], titles + [row.name or row.text for row in taken])
        if rival:
            cause = "a card is missing or extra, so it is unclear where a deck ends; put a blank line between decks"
            yield from [reading.bad(place, cause)] * round(len(tokens) / window.size)
        elif not end and (typo := _stray_word(window, stop)):
            yield reading.bad(place, f"{fault(tokens, reading.rules)}; {typo}", name)
        elif _out_of_order(taken):
            yield reading.bad(place, "the cards are numbered, but are not in that order; sort them")
        else:
            yield reading.deck(place, tokens, name)
        sure_of_start = stop == end
        window.drop(stop)


def _place(rows: Sequence[Row]) -> str:
    return f"line {rows[0].number}" if len(rows) == 1 else f"lines {rows[0].number}-{rows[-1].number}"


def _has_suits(row: Row) -> bool:
    return any(isinstance(token, Card) and token.suit for token in row.tokens)


def _is_bare(row: Row) -> bool:
    """Is this a number, or one word like Jack, that may be a card without a suit or may be a heading?"""
    text = row.text.strip(" \t,;")
    return (
        text.isalnum()
        and len(text) < 10
        and (text.isdecimal() or len(row.tokens) == 1)
        and not (_has_suits(row) or JOKER in row.tokens)
    )


def _is_count(window: _Window, is_first: bool) -> bool:
    """Does the next row count, number or head the decks, and is it not a card on a line of its own?"""
    row, *following = window.rows(0, 2)
    if not _is_bare(row):
        return False
    if not following or len(row.tokens) > 1:
        return True
    if len(following[0].tokens) > 1 or _has_suits(following[0]):
        return window.deck_from(0) is None or window.deck_from(1) is not None
    # Among bare cards, one a line, only the first line can be a count, and only if it counts whole decks exactly.
    text = row.text.strip(" \t,;")
    if not (is_first and text.isdecimal()) or (window.deck_from(0) and window.breaks_at(window.size)):
        return False
    starts = range(1, 1 + int(text) * window.size, window.size)
    return len(window.rows(0, starts.stop + 1)) == starts.stop and all(map(window.deck_from, starts))


def _decks_in_columns(window: _Window) -> list[list[Token]]:
    """The columns of a table with a deck down each, and a card of each deck in every row."""
    if len(window.rows(0, 1)[0].tokens) < 2:
        return []
    rows = [row.tokens for row in window.rows(0, window.size)]
    columns = [list(column) for column in zip(*rows, strict=True)] if len(set(map(len, rows))) == 1 else []
    return columns if not window.deck_from(0) and any(is_whole(column, window.rules) for column in columns) else []


def _overrun(window: _Window, end: int) -> int | None:
    """Where the rows really stop, if a whole deck is followed by a few cards that belong to no other."""
    if window.breaks_at(end):
        return None
    places = [place for place in window.cards_before(1.25 * window.size) if place > end]
    breaks = [place for place in places if window.breaks_at(place) and not _stray_word_at(window, place)]
    if window.deck_from(end):  # the cards may begin the next deck, unless that has a better start
        return next(filter(window.deck_from, breaks), None)
    return next(iter(breaks), None) or next(filter(window.deck_from, places), None)


def _stray_word_at(window: _Window, place: int) -> bool:
    """Is the break before this row more likely a mistyped card than a title?"""
    gap = window.gap(place) if window.rows(place, place + 1) else None
    return bool(gap and len(gap.tokens) == 1 and len(gap.text.strip()) <= 3)


def _out_of_order(rows: Sequence[Row]) -> bool:
    numbers = [int(row.name) for row in rows if row.name and row.name.isdecimal() and len(row.name) < 10]
    return len(numbers) == len(rows) and numbers != sorted(numbers)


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
    if starts and not clear and counts[starts[0]] < window.size // 2:
        return window.deck_from(starts[0]) or 0  # one deck with cards to spare, and no telling which
    return (clear or starts or sorted(counts, key=lambda place: abs(counts[place] - window.size)))[0]


def _stray_word(window: _Window, stop: int) -> str | None:
    """A line inside a broken deck that holds no card: most likely a mistyped one."""
    strays = (gap for place in range(1, stop) if (gap := window.gap(place)) and gap.tokens)
    return next((f"line {row.number}, {quoted(row.text.strip())}, is not a card" for row in strays), None)
