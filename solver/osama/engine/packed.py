"""A position in a few machine words, so that compiled code can try moves without allocating.

With the lineup 7 A 5 3, and a stock of 2 2 K:

    lineup      the values, four bits each, ending in the rightmost   (0x7153, 0, 0, 0)
    length      of the lineup                                         4
    unseen      the stock's counts by value, five bits each           2 << 10 | 1 << 50
    stock_size                                                        3
    key         of the composition: see compositions.py
    totals      a bit for each target                                 1 << 10 | 1 << 20 | 1 << 30
"""

from typing import NamedTuple

import numpy as np

from osama.engine.compositions import WEIGHTS
from osama.engine.kernels import Bytes, Ints, helper
from osama.engine.seeds import draw
from osama.game.cards import TEN

COUNT_BITS = 5
_COUNT = (1 << COUNT_BITS) - 1
Lineup = tuple[int, int, int, int]
"""Up to 64 values of four bits each. The rightmost card is the lowest four bits of the first word."""


class Packed(NamedTuple):
    lineup: Lineup  # whatever lies beyond its length is stale
    length: int
    unseen: int  # the stock's counts by value, COUNT_BITS each
    stock_size: int
    key: int  # of the composition


@helper
def from_right(lineup: Lineup, place: int) -> int:
    """The value of the card that has `place` cards to its right."""
    word = lineup[0] if place < 16 else lineup[1] if place < 32 else lineup[2] if place < 48 else lineup[3]
    return (word >> (4 * (place & 15))) & 15


@helper
def count_of(position: Packed, value: int) -> int:
    """How many cards of a value the stock holds."""
    return (position.unseen >> (COUNT_BITS * value)) & _COUNT


@helper
def taken(position: Packed, move: int) -> tuple[int, int, int]:
    """The values that a move takes, from left to right."""
    lineup, left = position.lineup, position.length - 1
    return (
        from_right(lineup, left if move > 0 else 2),
        from_right(lineup, left - 1 if move > 1 else 1),
        from_right(lineup, left - 2 if move > 2 else 0),
    )


@helper
def has_bit(bits: int, place: int) -> int:
    return (bits >> place) & 1


@helper
def offers(position: Packed, totals: int) -> int:
    """A bit for each legal move. `totals` has a bit for each target."""
    a, b, c = taken(position, 3)
    x, y, z = taken(position, 0)
    rrr, lrr = has_bit(totals, x + y + z), has_bit(totals, a + y + z)
    llr, lll = has_bit(totals, a + b + z), has_bit(totals, a + b + c)
    legal = rrr | (lrr << 1) | (llr << 2) | (lll << 3)
    return legal if position.length > 3 else legal & 1 if position.length == 3 else 0


@helper
def is_offered(legal: int, move: int) -> bool:
    """Is this any of the moves whose bits are set?"""
    return 0 <= move < 4 and has_bit(legal, move) == 1


@helper
def removed(position: Packed, move: int) -> Packed:
    """The position after a legal move. Cards leave the left end just by the length falling."""
    a, b, c = taken(position, move)
    lineup, bits = position.lineup, 4 * (3 - move)
    lineup = (
        shifted_across(lineup[1], lineup[0], bits),
        shifted_across(lineup[2], lineup[1], bits),
        shifted_across(lineup[3], lineup[2], bits),
        shifted_across(0, lineup[3], bits),
    )
    return Packed(
        lineup,
        position.length - 3,
        position.unseen,
        position.stock_size,
        position.key - WEIGHTS[a] - WEIGHTS[b] - WEIGHTS[c],
    )


@helper
def dealt(position: Packed, value: int) -> Packed:
    """The position after a card of this value is dealt."""
    return Packed(
        _with_card(position.lineup, value),
        position.length + 1,
        position.unseen - (1 << (COUNT_BITS * value)),
        position.stock_size - 1,
        position.key,
    )


@helper
def _with_card(lineup: Lineup, value: int) -> Lineup:
    return (
        (lineup[0] << 4) | value,
        shifted_across(lineup[1], lineup[0], 60),
        shifted_across(lineup[2], lineup[1], 60),
        shifted_across(lineup[3], lineup[2], 60),
    )


@helper
def shifted_across(high: int, low: int, bits: int) -> int:
    """The low word of a pair of words shifted right by 0 to 63 bits."""
    return np.int64(np.uint64(low) >> np.uint64(bits)) | ((high << 1) << (63 - bits))  # type: ignore[return-value]


@helper
def hash_of(position: Packed) -> int:
    """Sixty-four bits that two positions share only by a chance too small to matter."""
    name = draw(position.unseen, position.length)
    for word in range((position.length + 15) // 16):
        stale_bits = max(0, 64 * (word + 1) - 4 * position.length)
        name = draw(name, position.lineup[word] << stale_bits)
    return name


@helper
def totals_of(target: int) -> int:
    """A bit for each target."""
    return (1 | (1 << 10) | (1 << 20)) << target


@helper
def undealt(stock: Ints | Bytes, size: int) -> Packed:
    """An empty lineup, and the first `size` of these values as the stock."""
    unseen = key = 0
    for place in range(size):
        unseen += 1 << (COUNT_BITS * stock[place])
        key += WEIGHTS[stock[place]]
    return Packed((0, 0, 0, 0), 0, unseen, size, key)


@helper
def gathered(position: Packed) -> Packed:
    """The start of the next pass: an empty lineup, and this one's cards as the stock."""
    unseen = 0
    for place in range(position.length):
        unseen += 1 << (COUNT_BITS * from_right(position.lineup, place))
    return Packed((0, 0, 0, 0), 0, unseen, position.length, position.key)


@helper
def sort_into(stock: Ints, position: Packed) -> None:
    """Put the lineup's values at the front of `stock` in order, ready for a reshuffle."""
    size, cards = 0, gathered(position)
    for value in range(1, TEN + 1):
        for _ in range(count_of(cards, value)):
            stock[size] = value
            size += 1


@helper
def packed(lineup: bytes, unseen: bytes) -> Packed:
    """A lineup of values, and a stock given by its counts."""
    counts = size = key = 0
    for value in range(1, TEN + 1):
        cards: int = np.int64(unseen[value])  # type: ignore[assignment]
        counts += cards << (COUNT_BITS * value)
        size += cards
        key += cards * WEIGHTS[value]
    words = (0, 0, 0, 0)
    for place in range(len(lineup)):
        words = _with_card(words, lineup[place])
        key += WEIGHTS[lineup[place]]
    return Packed(words, len(lineup), counts, size, key)
