"""Tables and lists with a row for each card.

Rows with the same deal are one deck, wherever they stand. Without a deal column, a deck ends where a
position comes round again; and without positions, where `wrapped` says. A position orders a deck's cards.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

import numpy as np
from more_itertools import chunked, mark_ends, spy

from osama.deals.codes import encode
from osama.deals.formats import wrapped
from osama.deals.formats.order import Numbering, dealing_order
from osama.deals.formats.rows.card_columns import CardColumns, number_in
from osama.deals.formats.rows.fields import disagreement
from osama.deals.formats.rows.row import Row
from osama.deals.reading import Listed, Reading
from osama.errors import MalformedError, Place

MOST_ROWS_HELD = 1_000_000
"""While a deal waits for the rest of its rows."""
_ROWS_A_STRETCH, _ROWS_AHEAD = 20_000, 2_000


def card_row_entries(
    rows: Iterable[Row],
    columns: CardColumns,
    reading: Reading,
    in_list: Place | None = None,
    name: str | None = None,
) -> Iterator[Listed]:
    """The deals in some rows. They are lines, or else the items of the list at `in_list`."""
    for group in _by_deal(rows, columns.deal, reading.size) if columns.deal else [rows]:
        for deck, is_clear in _decks(group, columns, reading.size):
            where = _place_of(deck[0].number, deck[-1].number, in_list)
            called = (columns.deal and deck[0].cells[columns.deal[0]].strip()) or name
            if is_clear:
                yield from _entries(deck, columns, reading, where, called)
            else:
                advice = "" if columns.deal else "; add a column headed deal that says which each card belongs to"
                yield from reading.bad_decks(where, wrapped.unclear_error(len(deck), advice), len(deck), called)


def _place_of(first: int, last: int, in_list: Place | None) -> Place:
    if in_list is None:
        return Place(line=first, last_line=last)
    return in_list._replace(items=(*in_list.items, first), last_item=last)


def _by_deal(rows: Iterable[Row], deal: list[int], size: int) -> Iterator[Iterable[Row]]:
    """The rows of each deal, in the order in which the deals begin."""
    waiting: dict[tuple[str, ...], list[Row]] = {}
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


def _filled_down(rows: Iterable[Row], deal: list[int]) -> Iterator[Row]:
    """A deal may be named only on its first row, as merged cells are saved."""
    above: Sequence[str] = ()
    for row in rows:
        if above and not all(row.cells[column] for column in deal):
            row = row._replace(cells=[cell or (above[at] if at in deal else "") for at, cell in enumerate(row.cells)])
        above = row.cells
        yield row


def _decks(rows: Iterable[Row], columns: CardColumns, size: int) -> Iterator[tuple[list[Row], bool]]:
    """The rows of each deck, and whether it is clear that they are one."""
    held: list[Row] = []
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


def _by_position(rows: list[Row], columns: CardColumns, size: int) -> list[list[int]]:
    """Pieces in which no position comes twice, if each is about a deck."""
    if not columns.positions:
        return []
    column = columns.positions[0]
    pieces, seen = [[0, 0, wrapped.WHOLE]], set[str]()
    for row in rows:
        if (position := row.cells[column].strip()) in seen:
            pieces.append([pieces[-1][1], pieces[-1][1], wrapped.WHOLE])
            seen.clear()
        seen.add(position)
        pieces[-1][1] += 1
    lengths = [stop - start for start, stop, _ in pieces]
    return pieces if all(length == size for length in lengths[:-1]) and lengths[-1] <= size else []


def _by_cards(rows: list[Row], columns: CardColumns, size: int, goes_on: bool) -> list[list[int]]:
    codes = np.frombuffer(bytearray(encode(columns.decks[0][0].card(row.cells) for row in rows)), np.uint8)
    breaks_before = wrapped.running_total(np.array([row.after_break for row in rows]))
    never = np.zeros(len(rows), np.bool_)
    cards = wrapped.Rows(codes, np.arange(len(rows) + 1), breaks_before, never, never, size, goes_on)
    return wrapped.cut(cards).tolist()  # type: ignore[no-any-return]


def _entries(
    rows: list[Row], columns: CardColumns, reading: Reading, place: Place, name: str | None
) -> Iterator[Listed]:
    try:
        rows, unordered = _in_order(rows, columns), None
    except MalformedError as error:
        unordered = error
    for sources in columns.decks:
        where = place._replace(column=sources[0].column + 1) if len(columns.decks) > 1 else place
        readings = [(source.heading, [source.card(row.cells) for row in rows]) for source in sources]
        error_here = unordered or disagreement(readings)
        yield reading.bad(where, error_here, name) if error_here else reading.deck(where, readings[0][1], name)


def _in_order(rows: list[Row], columns: CardColumns) -> list[Row]:
    if not columns.numbers:
        return rows
    numberings = [
        Numbering(heading, doubt, [number_in(row.cells[column]) for row in rows])
        for heading, doubt, column in columns.numbers
    ]
    cards = [columns.decks[0][0].card(row.cells) for row in rows]
    return [rows[place] for place in dealing_order(cards, numberings)]
