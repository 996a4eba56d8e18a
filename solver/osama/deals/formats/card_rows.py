"""Tables and lists with a row for each card.

Rows with the same deal are one deck, wherever they stand. Without a deal column, a deck ends where a
position comes round again; and without positions, where `wrapped` says. A position orders a deck's cards.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from more_itertools import chunked, mark_ends, spy

from osama.deals.codes import encode
from osama.deals.formats import wrapped
from osama.deals.formats.card_columns import SURE_POSITION, CardColumns, number_in
from osama.deals.formats.fields import disagreement, is_sorted
from osama.deals.formats.plain import UNSORTED
from osama.deals.reading import Entry, Reading
from osama.errors import Place
from osama.game.words import quoted

MOST_ROWS_HELD = 1_000_000
"""While a deal waits for the rest of its rows."""
_ROWS_A_STRETCH, _ROWS_AHEAD = 20_000, 2_000


class CardRow(NamedTuple):
    number: int
    cells: Sequence[str]  # one for each column
    after_break: bool = False  # does a blank line or a title come before it?


def card_row_entries(
    rows: Iterable[CardRow],
    columns: CardColumns,
    reading: Reading,
    in_list: Place | None = None,
    name: str | None = None,
) -> Iterator[Entry]:
    """The deals in some rows. They are lines, or else the items of the list at `in_list`."""
    for group in _by_deal(rows, columns.deal, reading.size) if columns.deal else [rows]:
        for deck, is_clear in _decks(group, columns, reading.size):
            where = _place_of(deck[0].number, deck[-1].number, in_list)
            called = (columns.deal and deck[0].cells[columns.deal[0]].strip()) or name
            if is_clear:
                yield from _entries(deck, columns, reading, where, called)
            else:
                yield from [reading.bad(where, wrapped.UNCLEAR_CAUSE, called)] * max(1, round(len(deck) / reading.size))


def _place_of(first: int, last: int, in_list: Place | None) -> Place:
    if in_list is None:
        return Place(line=first, last_line=last)
    return in_list._replace(items=(*in_list.items, first), last_item=last)


def _by_deal(rows: Iterable[CardRow], deal: list[int], size: int) -> Iterator[Iterable[CardRow]]:
    """The rows of each deal, in the order in which the deals begin."""
    waiting: dict[tuple[str, ...], list[CardRow]] = {}
    held = 0
    for key, run in groupby(_filled_down(rows, deal), lambda row: tuple(row.cells[column].strip() for column in deal)):
        some, all_rows = spy(run, _ROWS_A_STRETCH)
        if len(some) == _ROWS_A_STRETCH and not waiting:  # this is no one deal, so it need not be held
            yield all_rows
            continue
        waiting.setdefault(key, []).extend(some := list(all_rows))
        held += len(some)
        while waiting and (len(waiting[oldest := next(iter(waiting))]) >= size or held > MOST_ROWS_HELD):
            held -= len(waiting[oldest])
            yield waiting.pop(oldest)
    yield from waiting.values()


def _filled_down(rows: Iterable[CardRow], deal: list[int]) -> Iterator[CardRow]:
    """A deal may be named only on its first row, as merged cells are saved."""
    above: Sequence[str] = ()
    for row in rows:
        if above and not all(row.cells[column] for column in deal):
            row = row._replace(cells=[cell or (above[at] if at in deal else "") for at, cell in enumerate(row.cells)])
        above = row.cells
        yield row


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
    if not columns.positions:
        return []
    column = columns.positions[0].column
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
    rows: list[CardRow], columns: CardColumns, reading: Reading, place: Place, name: str | None
) -> Iterator[Entry]:
    ordered = _in_order(rows, columns)
    for sources in columns.decks:
        where = place._replace(column=sources[0].column + 1) if len(columns.decks) > 1 else place
        if isinstance(ordered, str):
            yield reading.bad(where, ordered, name)
            continue
        readings = [(source.heading, [source.card(row.cells) for row in ordered]) for source in sources]
        conflict = disagreement(readings)
        yield reading.bad(where, conflict, name) if conflict else reading.deck(where, readings[0][1], name)


def _in_order(rows: list[CardRow], columns: CardColumns) -> list[CardRow] | str:
    """The rows in dealing order, or else why that is not known."""

    def sorts_the_deck(ordered: list[CardRow]) -> bool:
        """Such numbers tell which card it is, and not where."""
        return bool(ordered) and is_sorted([columns.decks[0][0].card(row.cells) for row in ordered])

    orders = {each: _sorted_by(rows, each.column, each.doubt > SURE_POSITION) for each in columns.positions}
    dealt = [each for each in orders if not sorts_the_deck(orders[each])]
    if found := dealt or [each for each in orders if each.doubt <= SURE_POSITION]:
        first = found[0]
        if rival := next((each for each in found if each.doubt == first.doubt and orders[each] != orders[first]), None):
            return f"{quoted(first.heading)} and {quoted(rival.heading)} give different orders; keep only one of them"
        return orders[first] or f"each card needs a position of its own under {quoted(first.heading)}, as a number"
    for column in columns.others:
        ordered = _sorted_by(rows, column)
        if ordered and ordered != rows and _are_consecutive(ordered, column) and not sorts_the_deck(ordered):
            return UNSORTED
    return rows


def _sorted_by(rows: list[CardRow], column: int, may_tie: bool = False) -> list[CardRow]:
    """The rows by their numbers in a column, or none unless each has its own. Rows in order already `may_tie`."""
    numbers = [number for row in rows if (number := number_in(row.cells[column])) is not None]
    if len(numbers) < len(rows) or (len(set(numbers)) < len(rows) and not (may_tie and numbers == sorted(numbers))):
        return []
    return [row for _, row in sorted(zip(numbers, rows, strict=True))]


def _are_consecutive(rows: list[CardRow], column: int) -> bool:
    return (number_in(rows[-1].cells[column]) or 0) - (number_in(rows[0].cells[column]) or 0) == len(rows) - 1
