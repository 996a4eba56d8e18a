"""Could the lineup still be cleared, if the unseen cards came in the most helpful way? If not, its chance is zero.

Treat each unseen card as a *helper* that may have the value of any of them. A helper removes at most two cards of
the lineup, so a long lineup needs triplets of its own, and most have too few. With no helper the answer is exact.
It is also exact with one helper, since the total of all the cards leaves only one value that can work.

    place    a card's position. The first lineup begins at FIRST, and places stay put as cards leave the left end
    left     the place of the leftmost card
    end      the place after the rightmost card
    digit    the last digit of a value or a total, which is all that a triplet depends on

The answers for every `left` are one word: bit `left` of `clearable[end, helpers]`. A removal only moves `left` and
`end`, so its answer is there already. A card that is dealt costs one new row, made from the three before it.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable

from osama.engine.kernels import Ints, helper, inlined, lowest_bit, record_type, unsigned
from osama.engine.packed import COUNT_BITS, Packed, from_right

FIRST = 3
MOST_HELPERS = 12

_PLACES = 64
_DIGIT = np.arange(40, dtype=np.int64) % 10
_CARD = record_type(
    "digit",
    "pair",  # the digit of its total with the card before it
    "runs",  # the places at which three neighbours, up to this card, begin a triplet
    "tail",  # the last sixteen values up to this card, four bits each
)


class Table(NamedTuple):
    """A lineup, and what could be cleared of it. `cards[end]` is the rightmost card of a lineup with that end."""

    target: int  # its digit
    osama: int  # the value of the card that a win leaves, or 0
    cards: Any
    clearable: Ints
    with_digit: Ints  # by digit: the places of the cards that have it
    with_pair: Ints  # by digit: the places at which two neighbours begin that have it as their total
    covered_cards: Any  # by the number of helpers: what `cover` is keeping
    covered_rows: Ints


@register_jitable  # type: ignore[untyped-decorator]
def new_table(target: int, osama: int) -> Table:
    """Compiled strategies make their own, though our kernels cannot."""
    clearable = np.zeros((_PLACES, MOST_HELPERS + 1), np.int64)
    clearable[FIRST] = 1 << FIRST  # an empty lineup
    covered_rows = np.zeros((MOST_HELPERS + 1, MOST_HELPERS + 1), np.int64)
    cards, covered_cards = np.zeros(_PLACES, _CARD), np.zeros(MOST_HELPERS + 1, _CARD)
    with_digit, with_pair = np.zeros(10, np.int64), np.zeros(10, np.int64)
    return Table(target % 10, osama, cards, clearable, with_digit, with_pair, covered_cards, covered_rows)


@helper
def lay_out(table: Table, position: Packed) -> int:
    """Put a position's lineup on the table, from FIRST on, and return its end."""
    for place in range(position.length):
        value = from_right(position.lineup, position.length - 1 - place)
        put(table, FIRST + place + 1, value, position.unseen, position.stock_size)
    return FIRST + position.length


@inlined
def can_clear(table: Table, left: int, end: int, helpers: int) -> bool:
    return bool((table.clearable[unsigned(end), unsigned(helpers)] >> left) & 1)


@inlined
def moves_on(table: Table, left: int, end: int) -> int:
    """A bit for each legal move."""
    cards, target = table.cards, table.target
    if end - left < 3:
        return 0
    first_two, last = cards[unsigned(left + 2)].pair, cards[unsigned(end)]
    rrr = (last.runs >> (end - 3)) & 1
    lrr = _DIGIT[unsigned(cards[unsigned(left + 1)].digit + last.pair)] == target
    llr = _DIGIT[unsigned(first_two + last.digit)] == target
    lll = (last.runs >> left) & 1
    return rrr if end - left == 3 else rrr | (lrr << 1) | (llr << 2) | (lll << 3)  # type: ignore[no-any-return]


@inlined
def put(table: Table, end: int, value: int, unseen: int, helpers: int) -> None:
    """Put a card before this end, and work out its row for up to so many helpers, which have values in `unseen`."""
    card, before = table.cards[unsigned(end)], table.cards[unsigned(end - 1)]
    _forget(table, end)
    card.digit = z = _DIGIT[unsigned(value)]
    card.pair = y_and_z = _DIGIT[unsigned(before.digit + z)]
    rrr = _all_if(_DIGIT[unsigned(before.pair + z)] == table.target)
    card.runs = lll = before.runs | (rrr & (1 << (end - 3)))
    card.tail = (before.tail << 4) | value
    _note(table, end)

    # For each move, the set of left ends at which it is legal. The lineup is a b ... x y z, so `a_z_helper` is
    # the move that takes the first card, the last card and a helper.
    lrr, llr = table.with_digit[_lacking(table, y_and_z)], table.with_pair[_lacking(table, z)]
    y_z_helper = a_z_helper = a_b_helper = 0
    while unseen:
        helping, _, unseen = next_value(unseen)
        y_z_helper |= _all_if(_lacking(table, helping) == y_and_z)
        a_z_helper |= table.with_digit[_lacking(table, helping + z)]
        a_b_helper |= table.with_pair[_lacking(table, helping)]

    # A move that takes n cards from the left leads to a left end n places on, hence the shifts.
    rows = table.clearable
    row, less_z, less_y_z, less_x_y_z = (
        rows[unsigned(end)],
        rows[unsigned(end - 1)],
        rows[unsigned(end - 2)],
        rows[unsigned(end - 3)],
    )
    cleared = (1 << end) | (_all_if(value == table.osama) & (1 << (end - 1)))  # nothing is left, or only Osama
    with_one = with_two = 0  # the left ends that can be cleared by first spending one helper, or two
    for count in range(helpers + 1):
        at = unsigned(count)
        cleared |= (less_x_y_z[at] & rrr) | ((less_y_z[at] >> 1) & lrr) | ((less_z[at] >> 2) & llr) | with_one
        while (cleared >> 3) & lll & ~cleared:
            cleared |= (cleared >> 3) & lll
        row[at] = cleared
        with_one = (less_y_z[at] & y_z_helper) | ((less_z[at] >> 1) & a_z_helper) | ((cleared >> 2) & a_b_helper)
        with_one, with_two = with_one | with_two, less_z[at] | (cleared >> 1)


@inlined
def cover(table: Table, end: int, helpers: int) -> None:
    """Keep what lies before this end, which an earlier position still needs, while other cards are put there."""
    table.covered_cards[unsigned(helpers)] = table.cards[unsigned(end)]
    for count in range(helpers + 1):
        table.covered_rows[unsigned(helpers), unsigned(count)] = table.clearable[unsigned(end), unsigned(count)]


@inlined
def uncover(table: Table, end: int, helpers: int) -> None:
    """Put back what `cover` kept."""
    _forget(table, end)
    table.cards[unsigned(end)] = table.covered_cards[unsigned(helpers)]
    _note(table, end)
    for count in range(helpers + 1):
        table.clearable[unsigned(end), unsigned(count)] = table.covered_rows[unsigned(helpers), unsigned(count)]


@inlined
def next_value(unseen: int) -> tuple[int, int, int]:
    """The lowest value among some packed counts, how many cards have it, and the counts of the other values."""
    value = np.int64(unsigned(lowest_bit(unseen)) // unsigned(COUNT_BITS))
    cards = (unseen >> (COUNT_BITS * value)) & ((1 << COUNT_BITS) - 1)
    return value, cards, unseen - (cards << (COUNT_BITS * value))  # type: ignore[return-value]


@inlined
def _note(table: Table, end: int) -> None:
    card = table.cards[unsigned(end)]
    table.with_digit[unsigned(card.digit)] |= 1 << (end - 1)
    table.with_pair[unsigned(card.pair)] |= 1 << (end - 2)


@inlined
def _forget(table: Table, end: int) -> None:
    card = table.cards[unsigned(end)]
    table.with_digit[unsigned(card.digit)] &= ~(1 << (end - 1))
    table.with_pair[unsigned(card.pair)] &= ~(1 << (end - 2))


@inlined
def _lacking(table: Table, total: int) -> int:
    """The digit that would bring a total to a target."""
    return unsigned(_DIGIT[unsigned(20 + table.target - total)])  # type: ignore[no-any-return]


@inlined
def _all_if(condition: bool) -> int:
    return -np.int64(condition)  # type: ignore[return-value]
