"""Tables and lists with a row for each card.

Rows with the same deal are one deck, wherever they stand. Without a deal column, a deck ends where a
position comes round again; and without positions, where `wrapped` says. A position orders a deck's cards.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from more_itertools import chunked, mark_ends

from osama.deals.codes import encode
from osama.deals.formats import wrapped
from osama.deals.formats.card_columns import CardColumns, Source, number_in
from osama.deals.formats.fields import disagreement
from osama.deals.formats.plain import UNSORTED
from osama.deals.reading import Entry, Reading
from osama.game.cards import SUITS, Card

MOST_ROWS_HELD = 1_000_000
"""While a deal waits for the rest of its rows."""
_ROWS_A_STRETCH, _ROWS_AHEAD = 20_000, 2_000


class CardRow(NamedTuple):
    number: int
    cells: Sequence[str]  # one for each column
    after_break: bool = False  # does a blank line or a title come before it?


def card_row_entries(
    rows: Iterable[CardRow], columns: CardColumns, reading: Reading, unit: str = "lines", name: str | None = None
) -> Iterator[Entry]:
    """The deals in some rows. `unit` is what messages call them."""
    for group in _by_deal(rows, columns.deal, reading.size) if columns.deal else [rows]:
        for deck, is_clear in _decks(group, columns, reading.size):
            where = f"{unit} {deck[0].number}-{deck[-1].number}"
            called = name if columns.name is None else deck[0].cells[columns.name].strip() or name
            if is_clear:
                yield from _entries(deck, columns, reading, where, called)
            else:
                yield from [reading.bad(where, wrapped.UNCLEAR_CAUSE, called)] * max(1, round(len(deck) / reading.size))


def _by_deal(rows: Iterable[CardRow], deal: list[int], size: int) -> Iterator[Iterable[CardRow]]:
    """The rows of each deal, in the order in which the deals begin."""
    waiting: dict[tuple[str, ...], list[CardRow]] = {}
    held = 0
    for key, run in groupby(rows, lambda row: tuple(row.cells[column].strip() for column in deal)):
        for some in chunked(run, MOST_ROWS_HELD):
            waiting.setdefault(key, []).extend(some)
            held += len(some)
        while waiting and (len(waiting[oldest := next(iter(waiting))]) >= size or held > MOST_ROWS_HELD):
            held -= len(waiting[oldest])
            yield waiting.pop(oldest)
    yield from waiting.values()


def _decks(rows: Iterable[CardRow], columns: CardColumns, size: int) -> Iterator[tuple[list[CardRow], bool]]:
    """The rows of each deck, and whether it is clear that they are one."""
    held: list[CardRow] = []
    for _, is_last, stretch in mark_ends(chunked(rows, _ROWS_A_STRETCH)):
        held += stretch
        if is_last and len(held) <= 1.25 * size and (len(held) <= size or columns.deal):
            yield held, True
            return
        done = 0
        for start, stop, kind in _by_position(held, columns, size) or _by_cards(held, columns, size, not is_last):
            if is_last or start < len(held) - _ROWS_AHEAD:
                yield held[start:stop], kind != wrapped.UNCLEAR
                done = stop
        del held[:done]


def _by_position(rows: list[CardRow], columns: CardColumns, size: int) -> list[list[int]]:
    """Pieces in which no position comes twice, if each is about a deck."""
    if (column := columns.order if columns.position is None else columns.position) is None:
        return []
    pieces, seen = [[0, 0, wrapped.WHOLE]], set[str]()
    for row in rows:
        if (position := row.cells[column].strip()) in seen:
            pieces.append([pieces[-1][1], pieces[-1][1], wrapped.WHOLE])
            seen.clear()
        seen.add(position)
        pieces[-1][1] += 1
    lengths = [stop - start for start, stop, _ in pieces]
    return pieces if all(length == size for length in lengths[:-1]) and lengths[-1] <= size else []


def _by_cards(rows: list[CardRow], columns: CardColumns, size: int, goes_on: bool) -> list[list[int]]:
    codes = np.frombuffer(bytearray(encode(columns.decks[0][0].card(row.cells) for row in rows)), np.uint8)
    breaks = wrapped.running_total(np.array([row.after_break for row in rows]))
    never = np.zeros(len(rows), np.bool_)
    return wrapped.cut(wrapped.Rows(codes, np.arange(len(rows) + 1), breaks, never, never, size, goes_on)).tolist()  # type: ignore[no-any-return]


def _entries(
    rows: list[CardRow], columns: CardColumns, reading: Reading, place: str, name: str | None
) -> Iterator[Entry]:
    ordered = _in_order(rows, columns)
    for sources in columns.decks:
        where = f"{place}, column {sources[0].column + 1}" if len(columns.decks) > 1 else place
        if isinstance(ordered, str):
            yield reading.bad(where, ordered, name)
            continue
        readings = [(source.heading, [source.card(row.cells) for row in ordered]) for source in sources]
        conflict = disagreement(readings)
        yield reading.bad(where, conflict, name) if conflict else reading.deck(where, readings[0][1], name)


def _in_order(rows: list[CardRow], columns: CardColumns) -> list[CardRow] | str:
    """The rows in dealing order, or else why that is not known."""
    source = columns.decks[0][0]
    if columns.position is not None:
        return _sorted_by(rows, columns.position) or "each card needs a position of its own, as a whole number"
    if columns.order is not None and (ordered := _sorted_by(rows, columns.order)):
        return rows if _is_new_deck(ordered, source) else ordered
    for column in columns.others:
        ordered = _sorted_by(rows, column)
        if ordered and ordered != rows and _are_consecutive(ordered, column) and not _is_new_deck(ordered, source):
            return UNSORTED
    return rows


def _sorted_by(rows: list[CardRow], column: int) -> list[CardRow]:
    """The rows by their numbers in a column, or none unless each has its own."""
    numbered = {number: row for row in rows if (number := number_in(row.cells[column])) is not None}
    return [numbered[number] for number in sorted(numbered)] if len(numbered) == len(rows) else []


def _are_consecutive(rows: list[CardRow], column: int) -> bool:
    return (number_in(rows[-1].cells[column]) or 0) - (number_in(rows[0].cells[column]) or 0) < len(rows)


def _is_new_deck(rows: list[CardRow], source: Source) -> bool:
    """Are the cards sorted, by suit or by rank? Numbers that put them so tell which card it is, and not where."""
    cards = [card for row in rows if isinstance(card := source.card(row.cells), Card)]
    ranks = [card.rank for card in cards]
    by_suit = any(card.suit for card in cards) and len([*groupby(card.suit for card in cards)]) <= len(SUITS) + 1
    return by_suit or len([*groupby(ranks)]) <= len(set(ranks)) or ranks[:13] == ranks[13:26] == ranks[26:39]
