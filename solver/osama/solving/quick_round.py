"""A quick round: look for a win, and for nothing less. depth_first.py explains the other words.

The future depends only on the values of the cards, so this round forgets their places. It knows a state by its *front*:
the first 32 cards in play, dealt or not, with four bits for each value, the leftmost lowest. The windows keep a
lineup short enough to lie within it.

    the deal 7 A 5 3 5 8 2 9 ...      front  0x...92853517
    after 6:LRR, the lineup A 5 3     front  0x......92351

However many cards are dealt first, a removal leaves a stretch of the front as the lineup: here, the three after the 7.
Beyond that the new front is the deal itself, moved up by three cards for each removal so far.
"""

import numpy as np

from osama.engine.compositions import WEIGHTS, is_safe
from osama.engine.kernels import Bytes, Ints, highest_bit, inlined, unsigned
from osama.engine.packed import shifted_across
from osama.solving.offers import (
    AGE,
    BUDGET,
    CardIndex,
    all_cards,
    first_of,
    has_any,
    key_of_cards,
    offers_by_ends,
    offers_of,
    state_of,
    step_of,
)
from osama.solving.workspace import Workspace, copy_line, is_among, put_aside, slot_of, take_up

Values = tuple[int, int]
"""Up to 32 of them, in two words: the first 16, and the rest."""

_FIRST = np.array([divmod(16**count - 1, 2**64)[::-1] for count in range(33)], np.uint64).view(np.int64)
"""For each count, the bits of the first so many values."""


@inlined
def finds_win(work: Workspace, size: int, opening: int, excluded_keys: Ints, line: Bytes) -> bool:
    """Search depth first, earliest removal first, within the windows. A win is written to `line`."""
    index, path, budget, age = work.card_index, work.path, work.counters[BUDGET], work.counters[AGE]
    front, depth, is_won = _deal_after(index, 0), 0, False
    offers, _, _ = offers_of(index, all_cards(size), opening, opening, path[0].window)
    path[0].key = key_of_cards(index, all_cards(size)) if work.dies_early else 0
    unfinished = 0  # a bit for each depth above this one that has untried offers

    while True:
        if not has_any(offers):  # jump to the nearest ancestor that has untried offers
            if unfinished == 0 or budget <= 0:
                break
            depth = highest_bit(unfinished)
            unfinished ^= 1 << depth
            frame = path[unsigned(depth)]
            front, offers = (frame.front_low, frame.front_high), take_up(frame)
            continue

        budget -= 1
        dealt, move, offers = first_of(offers)
        frame, removed = path[unsigned(depth)], 3 * depth + 3
        frame.step, length = step_of(dealt, move), dealt - removed
        lineup = _stretch(front, move, length)  # a move's number is how many it takes from the left
        rest = _followed_by(lineup, length, _deal_after(index, removed))

        if work.dies_early:
            path[unsigned(depth + 1)].key = key = frame.key - _key_of_taken(front, move, length)
            if not is_safe(work.safe, key):  # nothing below dead cards is safe
                continue
        if removed + 3 > size:
            key = WEIGHTS[_value_at(rest, 0)]  # of Osama, or of no card
            if is_safe(work.safe, key) and not is_among(key, excluded_keys):
                copy_line(work, depth + 1, line)
                is_won = True
                break
            continue

        ends = _value_at(rest, 0), _value_at(rest, 1), _value_at(lineup, length - 2), _value_at(lineup, length - 1)
        next_offers = offers_by_ends(index, ends, dealt, path[unsigned(depth + 1)].window)
        if has_any(next_offers) & _is_new(work, lineup, dealt, age):  # `and` is one more branch to guess
            unfinished |= int(has_any(offers)) << depth
            frame.front_low, frame.front_high = front
            put_aside(frame, offers)
            front, offers, depth = rest, next_offers, depth + 1

    work.counters[BUDGET] = budget
    return is_won


@inlined
def _deal_after(index: CardIndex, count: int) -> Values:
    return index.values_after[unsigned(count)], index.values_after[unsigned(count + 16)]


@inlined
def _stretch(values: Values, start: int, length: int) -> Values:
    """So many of them, after the first 0 to 3."""
    low, high = shifted_across(values[1], values[0], 4 * start), values[1] >> (4 * start)
    return low & _FIRST[unsigned(length), 0], high & _FIRST[unsigned(length), 1]


@inlined
def _followed_by(values: Values, length: int, others: Values) -> Values:
    """So many values, and beyond them whatever `others` has at those places."""
    low, high = others[0] & ~_FIRST[unsigned(length), 0], others[1] & ~_FIRST[unsigned(length), 1]
    return values[0] | low, values[1] | high


@inlined
def _value_at(values: Values, place: int) -> int:
    """Counting from 0. The two places before a lineup's start give 0, since they wrap round to beyond its end."""
    return ((values[1] if place & 16 else values[0]) >> (4 * (place & 15))) & 15


@inlined
def _key_of_taken(front: Values, move: int, length: int) -> int:
    """Of the three cards on either side of the stretch that a move leaves."""
    key = 0
    for card in range(3):
        key += WEIGHTS[_value_at(front, card if card < move else length + card)]
    return key


@inlined
def _is_new(work: Workspace, lineup: Values, dealt: int, age: int) -> bool:
    """Note a state, and say whether this round is meeting it for the first time.

    One that was met before has no win below it, or the round would have ended. Here an entry's `mask` and `state` just
    hold the two words, and `further` says which round made it.
    """
    low, high = lineup[0], state_of(lineup[1], dealt)
    entry = work.memo[slot_of(low ^ high ^ (high >> 32))]
    is_new = (entry.mask != low) | (entry.state != high) | (entry.further != -age)
    entry.mask, entry.state, entry.further = low, high, -age
    return bool(is_new)
