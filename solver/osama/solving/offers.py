"""All that dealing on would offer from a state, at once.

Cards are numbered from 1 in dealing order, and a set of them is an integer with those bits set. *Offers*
are one bit set for each move, in which bit d means "legal when d cards have been dealt".
"""

from typing import NamedTuple

import numpy as np

from osama.engine.compositions import WEIGHTS
from osama.engine.kernels import Bytes, Ints, helper, highest_bit, inlined, leading_zeros, lowest_bit
from osama.game.cards import TEN
from osama.game.rules import Rules

Offers = tuple[int, int, int, int]
DEALT_SHIFT = 56
"""Where a state keeps the number dealt: above the bit of any card."""
BUDGET, AGE = range(2)
"""A search's counters: the states that may still be tried, and an age that spares it clearing its memo."""

_TOP_BIT, _LAST_VALUE = np.uint64(1 << 63), 65
_MOST_TOTAL = 3 * TEN
_LAST_DIGIT = np.arange(_MOST_TOTAL + TEN + 1, dtype=np.uint8) % 10
_ONE, _TWO, _RUNS = 0, 2 * TEN + 1, 4 * TEN + 2  # where each part of `needed` begins
_COMPLETES = _RUNS + 1


class CardIndex(NamedTuple):
    """What is looked up about one deal. `needed` is one array, so that the search holds one address.

    From _ONE, by a total of two: the cards that complete it. From _TWO, by value: those that complete it
    together with the card dealt before them. At _RUNS: those that end a triplet of three dealt in a row.
    From _COMPLETES, by a total of three: all bits if it is a target, else none.
    """

    value: Bytes  # by card number, and from _LAST_VALUE by the leading zeros of a lineup that ends in it; else 0
    needed: Ints
    target: int

    @classmethod
    def of(cls, rules: Rules) -> "CardIndex":
        needed = np.zeros(_COMPLETES + _MOST_TOTAL + 1, np.int64)
        needed[_COMPLETES + rules.target % 10 :: 10] = -1
        return cls(np.zeros(2 * _LAST_VALUE, np.uint8), needed, rules.target)


@helper
def index_cards(index: CardIndex, deck: Bytes) -> None:
    """Fill in the index for a row of values."""
    needed = index.needed
    for total in range(TEN):
        needed[_ONE + total] = needed[_TWO + total] = 0
    runs = previous = pair = 0
    for place in range(len(deck)):
        worth, card = np.int64(deck[place]), 2 << place
        index.value[np.uint64(place + 1)] = index.value[np.uint64(_LAST_VALUE + 62 - place)] = worth
        short = _MOST_TOTAL + index.target - worth
        needed[_ONE + _LAST_DIGIT[np.uint64(short)]] |= card
        needed[_TWO + _LAST_DIGIT[np.uint64(short - previous)]] |= card
        runs |= needed[np.uint64(_COMPLETES + pair + worth)] & card
        previous, pair = worth, previous + worth  # type: ignore[assignment]
    for total in range(TEN, 2 * TEN + 1):
        needed[_ONE + total], needed[_TWO + total] = needed[_ONE + total - TEN], needed[_TWO + total - TEN]
    needed[_RUNS] = runs


@inlined
def offers_of(index: CardIndex, cards: int, dealt: int, opening: int, window: int) -> tuple[Offers, int, int]:
    """A state's offers at the times in `window`, the places that they depend on, and the cards at its ends.

    Dealing never changes the left end, and after three more cards the right end is a run of the deal itself.
    """
    value, needed = index.value, index.needed
    one_needed, two_needed, completes = needed[_ONE:], needed[_TWO:], needed[_COMPLETES:]
    now, lineup = 1 << dealt, cards & ((2 << dealt) - 1)
    from_second = cards & (cards - 1)
    from_third = from_second & (from_second - 1)
    to_before = lineup & ~_last_of(lineup)
    to_earlier = to_before & ~_last_of(to_before)
    second, last_value = lowest_bit(from_second), value[_LAST_VALUE:]
    a, b = value[lowest_bit(cards)], value[second]
    y, z = last_value[leading_zeros(to_before)], last_value[leading_zeros(lineup)]
    earlier = highest_bit(to_earlier | 1)

    rrr = (one_needed[y + z] & (now << 1)) | (two_needed[z] & (now << 2)) | (needed[_RUNS] & (-now << 3))
    lrr = (completes[a + y + z] & now) | (one_needed[a + z] & (now << 1)) | (two_needed[a] & (-now << 2))
    llr = (completes[a + b + z] & now) | (one_needed[a + b] & (-now << 1))
    lll, left, right = 0, second, highest_bit(to_before | 1)
    # Three neighbours could have gone by RRR as the third was dealt, with the same outcome, unless that was
    # in the opening lineup. Only then are RRR and LLL of any use on cards that are already on the table.
    if second < opening:
        left = lowest_bit(from_third)
        lll = completes[a + b + value[left]] & now if left < opening else 0
    if lineup < (2 << opening):
        right = earlier
        rrr |= completes[value[earlier] + y + z] & now

    between = ((1 << right) - 1) & (-2 << left) if left < right else 0
    four_or_more = window & (window - 1)
    offers = rrr & window, lrr & four_or_more, llr & four_or_more, lll & four_or_more
    return offers, ~between, (cards ^ from_third) | (lineup & (-1 << earlier))


@inlined
def all_offers(index: CardIndex, cards: int, dealt: int, size: int) -> Offers:
    """Every legal move at every time from now to the end of the stock, with none left out as redundant."""
    from_second = cards & (cards - 1)
    from_third = from_second & (from_second - 1)
    from_fourth, in_pass = from_third & (from_third - 1), (2 << size) - 1
    three_or_more = in_pass & -(from_third & -from_third)
    four_or_more = in_pass & -(from_fourth & -from_fourth) & (-1 << dealt)
    rrr, lrr, llr, _ = offers_of(index, cards, dealt, size, three_or_more)[0]  # as if all were in the opening lineup
    total = index.value[lowest_bit(cards)] + index.value[lowest_bit(from_second)] + index.value[lowest_bit(from_third)]
    return rrr, lrr & four_or_more, llr & four_or_more, index.needed[_COMPLETES + total] & four_or_more


@helper
def first_of(offers: Offers) -> tuple[int, int, Offers]:
    """The earliest offer, as the cards dealt and the move, and the other offers."""
    rrr, lrr, llr, lll = offers
    dealt = lowest_bit(rrr | lrr | llr | lll)
    later = ~(1 << dealt)
    passed = ~rrr, ~(rrr | lrr), ~(rrr | lrr | llr)
    move = ((passed[0] >> dealt) & 1) + ((passed[1] >> dealt) & 1) + ((passed[2] >> dealt) & 1)
    return dealt, move, (rrr & later, lrr & (rrr | later), llr & (rrr | lrr | later), lll & (rrr | lrr | llr | later))


@helper
def taken_by(move: int, cards: int, dealt: int) -> int:
    """The cards that a move takes."""
    lineup = cards & ((2 << dealt) - 1)
    last = _last_of(lineup)
    before = _last_of(lineup ^ last)
    from_second = cards & (cards - 1)
    from_third = from_second & (from_second - 1)
    return (
        _either(move > 0, cards & -cards, _last_of(lineup ^ last ^ before))
        | _either(move > 1, from_second & -from_second, before)
        | _either(move > 2, from_third & -from_third, last)
    )


@helper
def _either(condition: bool, one: int, other: int) -> int:
    """`one if condition else other`, with no branch for the processor to guess wrong."""
    return other ^ ((one ^ other) & -np.int64(condition))  # type: ignore[return-value]


@helper
def _last_of(lineup: int) -> int:
    """The rightmost card, as a set. For an empty lineup it is a bit that no card has."""
    return np.int64(_TOP_BIT >> np.uint64(leading_zeros(lineup) & 63))  # type: ignore[return-value]


@helper
def key_of_cards(index: CardIndex, cards: int) -> int:
    key = 0
    while cards:
        key += WEIGHTS[index.value[lowest_bit(cards)]]
        cards &= cards - 1
    return key


@helper
def key_of_three(index: CardIndex, cards: int) -> int:
    first, second, third = lowest_bit(cards), lowest_bit(cards & (cards - 1)), highest_bit(cards)
    return WEIGHTS[index.value[first]] + WEIGHTS[index.value[second]] + WEIGHTS[index.value[third]]  # type: ignore[no-any-return]
