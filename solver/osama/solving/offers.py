"""All that dealing on would offer from a state, at once. depth_first.py explains the words.

Dealing never changes the left end, and after three more cards the right end is a run of the deal itself. So a few
sets of cards, made once for each deal, give every time at which each move would be legal. Card d is the last in the
lineup when d cards have been dealt, so a set of cards is also a set of times.

The values at the ends of a lineup are called  a b c ... x y z.
"""

from typing import Any

import numpy as np

from osama.engine.compositions import WEIGHTS
from osama.engine.kernels import Bytes, helper, highest_bit, inlined, leading_zeros, lowest_bit, unsigned
from osama.game.cards import TEN
from osama.game.rules import Rules

Offers = tuple[int, int, int, int]
"""For RRR, LRR, LLR and LLL: a set in which bit d means "legal when d cards have been dealt"."""

DEALT_SHIFT = 56
"""Where a state keeps the number dealt: above the bit of any card."""
BUDGET, AGE = range(2)
"""A search's counters: the states that may still be tried, and an age that grows so that old memo entries expire."""

_TOP_BIT = np.uint64(1 << 63)
_MOST_TOTAL = 3 * TEN
_LAST_DIGIT = np.arange(_MOST_TOTAL + TEN + 1, dtype=np.uint8) % 10

CardIndex = Any
"""What is looked up about one deal. It is one record, so that the search holds one address. Its fields are:"""
_CARD_INDEX = np.dtype(
    [
        ("value", np.uint8, 65),  # of card n, or 0 if there is no such card
        ("value_of_last", np.uint8, 65),  # by a lineup's leading zeros: that of its last card, or 0 if it is empty
        ("values_after", np.int64, 54 + 17),  # so many cards: the next 16, with four bits each and the first lowest
        ("one_needed", np.int64, 2 * TEN + 1),  # by the total of a pair: the cards that complete it
        ("two_needed", np.int64, 2 * TEN + 1),  # by a value: the cards that complete it together with the card before
        ("runs", np.int64),  # the cards that end a triplet of three dealt in a row
        ("completes", np.int64, _MOST_TOTAL + 1),  # by a total: every bit if it is a target, and otherwise none
        ("target", np.int64),
    ],
    align=True,
)


def new_index(rules: Rules) -> CardIndex:
    """An index with no deal in it yet."""
    index = np.zeros(1, _CARD_INDEX)[0]
    index["completes"][rules.target % 10 :: 10], index["target"] = -1, rules.target
    return index


@helper
def index_cards(index: CardIndex, deck: Bytes) -> None:
    """Fill in the index for a row of values."""
    one_needed, two_needed = index.one_needed, index.two_needed
    for total in range(TEN):
        one_needed[total] = two_needed[total] = 0
    runs = previous = pair = 0
    for place in range(len(deck)):
        worth, card = np.int64(deck[place]), 2 << place
        index.value[unsigned(place + 1)] = index.value_of_last[unsigned(leading_zeros(card))] = worth
        lacking = _MOST_TOTAL + index.target - worth  # only its last digit counts; the 30 keeps it positive
        one_needed[_LAST_DIGIT[unsigned(lacking)]] |= card
        two_needed[_LAST_DIGIT[unsigned(lacking - previous)]] |= card
        runs |= index.completes[unsigned(pair + worth)] & card
        previous, pair = worth, previous + worth  # type: ignore[assignment]
    for total in range(TEN, 2 * TEN + 1):  # totals that are ten apart need the same cards
        one_needed[total], two_needed[total] = one_needed[total - TEN], two_needed[total - TEN]
    index.runs = runs
    values = 0
    for count in range(len(deck) - 1, -1, -1):
        index.values_after[unsigned(count)] = values = (values << 4) | deck[unsigned(count)]
    index.values_after[len(deck) :] = 0


@inlined
def offers_by_ends(index: CardIndex, ends: tuple[int, int, int, int], dealt: int, window: int) -> Offers:
    """The offers at the times in `window`, given a, b, y and z. They lack those that only the opening lineup gets."""
    a, b, y, z = ends
    one_needed, two_needed, completes = index.one_needed, index.two_needed, index.completes
    now = 1 << dealt
    in_one, in_two = now << 1, now << 2  # the times when one and two more cards have been dealt
    from_one, from_two, from_three = -now << 1, -now << 2, -now << 3  # those times and every later one
    rrr = (one_needed[y + z] & in_one) | (two_needed[z] & in_two) | (index.runs & from_three)
    lrr = (completes[a + y + z] & now) | (one_needed[a + z] & in_one) | (two_needed[a] & from_two)
    llr = (completes[a + b + z] & now) | (one_needed[a + b] & from_one)
    return rrr & window, lrr & _four_or_more(window), llr & _four_or_more(window), 0


@inlined
def _four_or_more(window: int) -> int:
    """At a window's first time the lineup has three cards, and so only RRR."""
    return window & (window - 1)


@inlined
def offers_of(index: CardIndex, cards: int, dealt: int, opening: int, window: int) -> tuple[Offers, int, int]:
    """A state's offers at the times in `window`, the places that they depend on, and the cards at its ends."""
    value, completes, now = index.value, index.completes, 1 << dealt
    lineup = _lineup(cards, dealt)
    from_b = _without_leftmost(cards)
    from_c = _without_leftmost(from_b)
    up_to_y = lineup & ~_rightmost(lineup)
    up_to_x = up_to_y & ~_rightmost(up_to_y)
    place_of_b, place_of_x = lowest_bit(from_b), highest_bit(up_to_x | 1)
    a, b = value[lowest_bit(cards)], value[place_of_b]
    y, z = index.value_of_last[leading_zeros(up_to_y)], index.value_of_last[leading_zeros(lineup)]
    rrr, lrr, llr, lll = offers_by_ends(index, (a, b, y, z), dealt, window)

    # Three neighbours on the table were the right end when the third of them was dealt, and taking them then has
    # the same outcome. So LLL, and RRR without dealing, are tried only on cards of the opening lineup.
    innermost_left, innermost_right = place_of_b, highest_bit(up_to_y | 1)
    if place_of_b < opening:
        innermost_left = lowest_bit(from_c)
        lll = completes[a + b + value[innermost_left]] & now & _four_or_more(window) if innermost_left < opening else 0
    if lineup < (2 << opening):
        innermost_right = place_of_x
        rrr |= completes[value[place_of_x] + y + z] & now & window

    not_looked_at = ((1 << innermost_right) - 1) & (-2 << innermost_left) if innermost_left < innermost_right else 0
    ends = (cards ^ from_c) | (lineup & (-1 << place_of_x))  # a, b, x, y and z
    return (rrr, lrr, llr, lll), ~not_looked_at, ends


@inlined
def all_offers(index: CardIndex, cards: int, dealt: int, size: int) -> Offers:
    """Every legal move at every time from now to the end of the stock, with none left out as redundant."""
    from_b = _without_leftmost(cards)
    from_c = _without_leftmost(from_b)
    in_pass = (2 << size) - 1
    three_or_more = in_pass & -_leftmost(from_c)  # the times at which the lineup has so many cards
    four_or_more = in_pass & -_leftmost(_without_leftmost(from_c)) & (-1 << dealt)
    rrr, lrr, llr, _ = offers_of(index, cards, dealt, size, three_or_more)[0]  # as if all were in the opening lineup
    total = index.value[lowest_bit(cards)] + index.value[lowest_bit(from_b)] + index.value[lowest_bit(from_c)]
    return rrr, lrr & four_or_more, llr & four_or_more, index.completes[total] & four_or_more


@inlined
def has_any(offers: Offers) -> bool:
    return offers[0] | offers[1] | offers[2] | offers[3] != 0


@helper
def first_of(offers: Offers) -> tuple[int, int, Offers]:
    """The earliest offer, as the cards dealt and the move, and the other offers. It has no branch."""
    rrr, lrr, llr, lll = offers
    dealt = lowest_bit(rrr | lrr | llr | lll)
    # The move's number counts the moves before it in the order, none of which is on offer at that time.
    move = ((~rrr >> dealt) & 1) + ((~(rrr | lrr) >> dealt) & 1) + ((~(rrr | lrr | llr) >> dealt) & 1)
    # Clear that time from the first move that has it. Any later move that has it too keeps it.
    later = ~(1 << dealt)
    return dealt, move, (rrr & later, lrr & (rrr | later), llr & (rrr | lrr | later), lll & (rrr | lrr | llr | later))


@helper
def taken_by(move: int, cards: int, dealt: int) -> int:
    """The cards that a move takes."""
    lineup = _lineup(cards, dealt)
    card_z = _rightmost(lineup)
    card_y = _rightmost(lineup ^ card_z)
    card_x = _rightmost(lineup ^ card_z ^ card_y)
    from_b = _without_leftmost(cards)
    return (
        _either(move > 0, _leftmost(cards), card_x)
        | _either(move > 1, _leftmost(from_b), card_y)
        | _either(move > 2, _leftmost(_without_leftmost(from_b)), card_z)
    )


@inlined
def at_latest_places(index: CardIndex, cards: int, dealt: int, opening: int) -> int:
    """Cards with the same values in the same order. Each is swapped for the last like it before the next card.

    It works from the right, and stops at a card that stays, since those before it were moved earlier. The opening
    lineup's cards never move, because they are offered more moves than others.
    """
    places = (2 << dealt) - 1
    movable = cards & places & (-2 << opening)
    while movable:
        place = highest_bit(movable)
        lacking = _MOST_TOTAL + index.target - index.value[unsigned(place)]
        latest = highest_bit(index.one_needed[_LAST_DIGIT[unsigned(lacking)]] & places)  # those of its value
        if latest == place:
            break
        cards, movable, places = cards ^ (1 << place) ^ (1 << latest), movable ^ (1 << place), (1 << latest) - 1
    return cards


@inlined
def all_cards(size: int) -> int:
    return (2 << size) - 2


@inlined
def state_of(cards: int, dealt: int) -> int:
    return cards | (dealt << DEALT_SHIFT)


@inlined
def step_of(dealt: int, move: int) -> int:
    return 4 * dealt + move


@inlined
def dealt_at(step: int) -> int:
    return step >> 2


@inlined
def move_at(step: int) -> int:
    return step & 3


@helper
def key_of_cards(index: CardIndex, cards: int) -> int:
    key = 0
    while cards:
        key += WEIGHTS[index.value[lowest_bit(cards)]]
        cards = _without_leftmost(cards)
    return key


@helper
def key_of_three(index: CardIndex, cards: int) -> int:
    first, second, third = lowest_bit(cards), lowest_bit(_without_leftmost(cards)), highest_bit(cards)
    return WEIGHTS[index.value[first]] + WEIGHTS[index.value[second]] + WEIGHTS[index.value[third]]  # type: ignore[no-any-return]


@inlined
def _lineup(cards: int, dealt: int) -> int:
    return cards & ((2 << dealt) - 1)


@inlined
def _leftmost(cards: int) -> int:
    """The leftmost card, as a set."""
    return cards & -cards


@inlined
def _without_leftmost(cards: int) -> int:
    return cards & (cards - 1)


@helper
def _rightmost(lineup: int) -> int:
    """The rightmost card, as a set. For an empty lineup it is a bit that no card has."""
    return np.int64(_TOP_BIT >> unsigned(leading_zeros(lineup) & 63))  # type: ignore[return-value]


@helper
def _either(condition: bool, one: int, other: int) -> int:
    """`one if condition else other`, with no branch for the processor to guess wrong."""
    return other ^ ((one ^ other) & -np.int64(condition))  # type: ignore[return-value]
