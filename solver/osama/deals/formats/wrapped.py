"""Group rows of cards into decks.

A deck begins and ends with a row. Of all the ways to cut the rows into pieces, take those with the least
damage, and solve a deck only if they all agree on it. Say that cards stand one to a row, and that one is lost:

    ... 7H 2C | QS 9D ...      the first deck lacks QS, and the second begins with it
    ... 7H 2C QS | 9D ...      or the first deck ends with QS, and the second lacks it

Each way has one damaged deck, so neither deck is solved. A blank line or a title between them would settle it.

A few cards that are left over in a wrapped deck's paragraph, such as two jokers on its last row, count as part of it.
"""

from typing import NamedTuple

import numpy as np

from osama.deals.codes import JOKER_CODE, is_whole_deck
from osama.deals.deal import FEWEST_CARDS
from osama.deals.tokenizer import whole_rows
from osama.engine.kernels import Bytes, Flags, Ints, helper, inlined, kernel
from osama.errors import ErrorKind, MalformedError

WHOLE, DAMAGED, UNCLEAR, COLUMNS, COUNT, END_TO_END = range(6)
"""What a piece is: a deck, one with faults, several whose ends are in doubt, a deck down each column, no deck, or a
paragraph of whole decks that begin in mid-row."""

# What a piece costs. To these is added 1 for each card that a damaged deck is short or over.
_DAMAGE = 100
_BREAK_IN_WHOLE = 110  # more than a damaged deck, so that a short deck does not borrow across a blank line
_BREAK_IN_DAMAGED = 60  # more than being short of nearly every card, so that stray cards stay by themselves
_SHORT_FIRST_ROW = 1  # wrapping leaves the short row last
_MAY_BE_A_CARD = 1  # a count above single bare cards is no likelier than a card too many
_DOWNWARD = 1  # where decks are whole both ways, they run along the rows
_NEVER = 1 << 40
_COLUMNS_TRIED = 4
_STUCK = -1


class Rows(NamedTuple):
    """Rows of cards, without the blank lines and titles between them."""

    codes: Bytes
    cards_before: Ints  # for each row, and for the end
    breaks_before: Ints  # the rows before each that follow a blank line or a title, or have a name
    alone: Flags  # can it share a deck with no other row?
    may_count: Flags  # may it count or number the decks, and hold no card?
    size: int  # of a deck
    goes_on: bool  # are there more rows to come?


def running_total(counts: Ints | Flags) -> Ints:
    """The sum of the counts before each, and last of them all."""
    return np.concatenate(([0], np.cumsum(counts)))


def cut(rows: Rows) -> Ints:
    """The pieces, each as its first row, the row after its last, and what it is."""
    count = len(rows.alone)
    if _are_whole_decks(rows):  # as in most files, whose first run then compiles less
        return np.column_stack([np.arange(count), np.arange(count) + 1, np.full(count, WHOLE)])
    to_go, pieces = np.zeros(count + 1, np.int64), np.empty((count, 3), np.int64)
    # Most files have no damage, so that every cost to go is 0.
    if (found := _follow(rows, to_go, np.zeros(count + 1, np.bool_), pieces)) == _STUCK:
        _find_costs(rows, to_go)
        found = _follow(rows, to_go, np.zeros(count + 1, np.bool_), pieces)
        return _with_paragraphs_joined(rows, pieces[:found])
    return pieces[:found]


def _with_paragraphs_joined(rows: Rows, pieces: Ints) -> Ints:
    """A paragraph that seems damaged is one piece after all, if its cards are exactly some whole decks in turn."""
    begins_paragraph = np.diff(rows.breaks_before)[pieces[:, 0]] > 0
    joined = []
    for paragraph in np.split(pieces, np.flatnonzero(begins_paragraph[1:]) + 1):
        start, stop = paragraph[0, 0], paragraph[-1, 1]
        codes = rows.codes[rows.cards_before[start] : rows.cards_before[stop]]
        decks, rest = divmod(len(codes), rows.size)
        is_joined = (
            decks > 1
            and not rest
            and rows.breaks_before[stop] == rows.breaks_before[start + 1]
            and not rows.alone[start:stop].any()
            and np.isin(paragraph[:, 2], (DAMAGED, UNCLEAR)).any()
            and whole_rows(codes, np.full(decks, rows.size), rows.size)[:, 0].all()
        )
        joined.append([[start, stop, END_TO_END]] if is_joined else paragraph)
    return np.concatenate(joined)


def _are_whole_decks(rows: Rows) -> bool:
    counts = np.diff(rows.cards_before)
    return bool((counts == rows.size).all() and whole_rows(rows.codes, counts, rows.size)[:, 0].all())


def unclear_error(cards: int, advice: str = "") -> MalformedError:
    cause = f"these {cards:,} cards do not fall into whole decks, so it is unclear where a deck ends"
    return MalformedError(cause + advice, kind=ErrorKind.UNCLEAR_ENDS)


@kernel
def _find_costs(rows: Rows, to_go: Ints) -> None:
    """For each row, the least cost of cutting up the rows from there on."""
    for start in range(len(rows.alone) - 1, -1, -1):
        least, stop = _columns_cost(rows, start), start + 1
        if least < _NEVER:
            least += to_go[start + rows.size]
        while _may_be_deck(rows, start, stop):
            least = min(least, _piece(rows, start, stop)[1] + to_go[stop])
            stop += 1
        to_go[start] = least


@kernel
def _follow(rows: Rows, to_go: Ints, reached: Flags, pieces: Ints) -> int:
    """Go along all the best ways at once, ending a piece wherever they meet. Returns the number of pieces."""
    count = begin = furthest = ways = kind = 0
    reached[0] = True
    for start in range(len(reached)):
        if start == furthest and ways:
            pieces[count, 0], pieces[count, 1], pieces[count, 2] = begin, start, kind if ways == 1 else UNCLEAR
            count, begin, ways = count + 1, start, 0
        if not reached[start] or start == len(rows.alone):
            continue
        before, stop = ways, start + 1
        while _may_be_deck(rows, start, stop):
            its_kind, cost = _piece(rows, start, stop)
            if cost + to_go[stop] == to_go[start]:
                reached[stop], furthest, ways, kind = True, max(furthest, stop), ways + 1, its_kind
            stop += 1
        stop = start + rows.size
        if to_go[start] and stop < len(to_go) and _columns_cost(rows, start) + to_go[stop] == to_go[start]:
            reached[stop], furthest, ways, kind = True, max(furthest, stop), ways + 1, COLUMNS
        if ways == before:
            return _STUCK
    return count


@inlined
def _may_be_deck(rows: Rows, start: int, stop: int) -> bool:
    """One row may, and several may while they have at most a quarter too many cards."""
    if stop > len(rows.alone):
        return False
    fits = 4 * _cards(rows, start, stop) <= 5 * rows.size
    return stop == start + 1 or (fits and not rows.alone[start] and not rows.alone[stop - 1])


@inlined
def _piece(rows: Rows, start: int, stop: int) -> tuple[int, int]:
    """What some rows are, and their cost."""
    cards = _cards(rows, start, stop)
    if stop == start + 1 and rows.may_count[start]:
        heads_single_cards = stop < len(rows.alone) and _cards(rows, stop, stop + 1) == 1
        return COUNT, _MAY_BE_A_CARD * (heads_single_cards and rows.codes[rows.cards_before[stop]] > JOKER_CODE)
    if rows.goes_on and stop == len(rows.alone) and cards < rows.size:
        return DAMAGED, 0  # the rest is still to come
    has_break = rows.breaks_before[stop] > rows.breaks_before[start + 1]
    starts_short = stop > start + 1 and _cards(rows, start, start + 1) < _cards(rows, start + 1, start + 2)
    if starts_short and rows.may_count[start]:
        return DAMAGED, _NEVER  # a count must not stand in for a lost card
    is_whole = cards == rows.size and is_whole_deck(rows.codes, rows.cards_before[start], 1, rows.size, False)
    if is_whole and (rows.alone[start] or not (_are_left_over(rows, start, -1) or _are_left_over(rows, stop - 1, 1))):
        return WHOLE, _BREAK_IN_WHOLE * has_break
    return DAMAGED, _DAMAGE + abs(cards - rows.size) + _BREAK_IN_DAMAGED * has_break + _SHORT_FIRST_ROW * starts_short


@helper
def _are_left_over(rows: Rows, end: int, step: int) -> bool:
    """Going up or down from a deck's end row, are there just a few cards like its own before the next break?"""
    is_bare = rows.codes[rows.cards_before[end]] > JOKER_CODE
    row, cards = end + step, 0
    while 0 <= row < len(rows.alone) and cards < FEWEST_CARDS:
        lower = max(row, row - step)
        if rows.breaks_before[lower + 1] > rows.breaks_before[lower] or rows.alone[row] or rows.may_count[row]:
            break
        for code in rows.codes[rows.cards_before[row] : rows.cards_before[row + 1]]:
            if code == 0 or (code != JOKER_CODE and (code > JOKER_CODE) != is_bare):
                return False
            cards += 1
        row += step
    return 0 < cards < FEWEST_CARDS and not (rows.goes_on and row == len(rows.alone))


@helper
def _columns_cost(rows: Rows, start: int) -> int:
    """The cost of reading a deck down each column from here, if the rows are even and an early column is whole."""
    width, size = _cards(rows, start, start + 1), rows.size
    if width < 2 or start + size > len(rows.alone):
        return _NEVER
    for row in range(start + 1, start + size):
        if _cards(rows, row, row + 1) != width:
            return _NEVER
    damaged = 0
    for column in range(width):
        damaged += not is_whole_deck(rows.codes, rows.cards_before[start] + column, width, size, False)
        if damaged == column + 1 == min(width, _COLUMNS_TRIED):
            return _NEVER
    return _DOWNWARD + _DAMAGE * damaged


@inlined
def _cards(rows: Rows, start: int, stop: int) -> int:
    return rows.cards_before[np.uint64(stop)] - rows.cards_before[np.uint64(start)]  # type: ignore[no-any-return]
