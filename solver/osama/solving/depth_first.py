"""The exact search of one pass with the stock face up. docs/search.md has an example, and argues each shortcut.

Cards are numbered from 1 in dealing order, and a set of them is an integer with those bits set. A
*state* is the set of cards in play and the number dealt, just after a removal. Its *mask* is the places
that it, or any state below it, looked at. Another state with the same cards in those places has the
same future, whatever lies between its ends.
"""

from typing import NamedTuple

import numpy as np

from osama.engine.compositions import SafeTable, is_safe
from osama.engine.kernels import SCATTER, Bytes, Ints, helper, highest_bit, inlined, kernel
from osama.game.rules import Rules
from osama.solving.offers import (
    AGE,
    BUDGET,
    DEALT_SHIFT,
    CardIndex,
    first_of,
    index_cards,
    key_of_cards,
    key_of_three,
    offers_of,
    taken_by,
)

MOST_REMOVALS = 18
NO_LINE = -1

# Most wins keep the lineup short, so two quick rounds look only at lines that do. They allow the lineup
# seven cards after a removal, and so many tenths of a card more for each removal still to come.
_QUICK_LINEUP, _QUICK_TENTHS = 7, (5, 12)
_MEMO_BITS = 12
_EVERY_PLACE = -1
_NO_ENDING = -99  # in place of a number of further removals, where the pass may not end
_ROUND_AGE = 256  # more than the range of such numbers
_CARDS, _RRR, _LRR, _LLR, _LLL, _MASK, _FURTHER, _SLOT, _STEP, _WINDOW, _KEY = range(11)  # the columns of a path


class Workspace(NamedTuple):
    """The memory of one search, kept between deals."""

    card_index: CardIndex
    safe: SafeTable
    tested_cards: int  # every state with at most this many cards in play is tested for safety
    path: Ints  # by depth: a state, what is left to try from it, and what has been found below it
    memo: Ints  # rows of (mask, the state under that mask, the most further removals less the round's age)
    counters: Ints  # the states that may still be tried, and an age that grows so that the memo is never cleared

    @classmethod
    def of(cls, rules: Rules, safe: SafeTable) -> "Workspace":
        # Where Osama is a ten, or there is none, tens are plentiful and a game seldom dies until late.
        tested_cards = 10 if rules.target == 10 else 40
        path, memo = np.zeros((MOST_REMOVALS + 2, _KEY + 1), np.int64), np.zeros((1 << _MEMO_BITS, 3), np.int64)
        return cls(CardIndex.of(rules), safe, tested_cards, path, memo, np.zeros(2, np.int64))


@kernel
def search(work: Workspace, decks: Bytes, opening: int, excluded_keys: Ints, lines: Bytes, lengths: Ints) -> None:
    """Find for each row of values the longest line that leaves a safe composition not in `excluded_keys`.

    The first `opening` cards are the lineup. Steps go to `lines` as 4 * dealt + move, and their number
    to `lengths`: NO_LINE if nothing that can be left will do. A row of zeros is passed over.
    The answers mean nothing once the budget is spent.
    """
    size = decks.shape[1]
    for row in range(len(decks)):
        lengths[row] = NO_LINE
        if size == 0 or decks[row, 0]:
            index_cards(work.card_index, decks[row])
            lengths[row] = _longest_line(work, size, opening, excluded_keys, lines[row])


@helper
def _longest_line(work: Workspace, size: int, opening: int, excluded_keys: Ints, line: Bytes) -> int:
    goal = size // 3
    for tenths in _QUICK_TENTHS:
        _begin_round(work, size, _QUICK_LINEUP, tenths)
        if _round(work, size, opening, goal - 1, excluded_keys, line, False) == goal:
            return goal
    _begin_round(work, size, size, 0)
    return _round(work, size, opening, NO_LINE, excluded_keys, line, True)


@inlined
def _begin_round(work: Workspace, size: int, lineup: int, tenths: int) -> None:
    """Forget the memo, and set for each removal the times at which it may be made."""
    work.counters[AGE] += _ROUND_AGE
    for depth in range(size // 3 + 1):
        soonest = 3 * depth + 3  # before this the lineup has fewer than three cards
        latest = min(size, soonest + lineup + tenths * (size // 3 - 1 - depth) // 10)
        work.path[depth, _WINDOW] = ((2 << latest) - 1) & -(1 << soonest)


@inlined
def _round(work: Workspace, size: int, opening: int, best: int, excluded: Ints, line: Bytes, is_last: bool) -> int:
    """Search depth first, earliest removal first, for lines longer than `best`. Returns the new best.

    A quick round's windows depend on how many cards lie between the ends, so its memo holds whole states.
    This is compiled once for each value of `is_last`, and the quick rounds spend nothing on masks.
    """
    index, path, budget, age = work.card_index, work.path, work.counters[BUDGET], work.counters[AGE]
    first_tested = max(0, (size - work.tested_cards) // 3 - 1)
    cards, depth, further = (2 << size) - 2, 0, 0
    unfinished = 0  # a bit for each depth above this one that has offers left
    if (
        best < 0
        and is_safe(work.safe, key_of_cards(index, cards))
        and not _is_among(key_of_cards(index, cards), excluded)
    ):
        best = 0
    offers, mask, _ = offers_of(index, cards, opening, opening, path[0, _WINDOW])
    while True:
        if offers[0] | offers[1] | offers[2] | offers[3] == 0:  # go back up
            if (depth if is_last else unfinished) == 0 or budget <= 0:
                break
            if not is_last:  # which has nothing to note on the way, and so goes straight to the next offer
                depth = highest_bit(unfinished) + 1
                unfinished ^= 1 << (depth - 1)
            frame = path[np.uint64(depth - 1)]  # an unsigned index spares Numba's test for a negative one
            if is_last:
                entry, state = work.memo[np.uint64(frame[_SLOT])], cards | ((frame[_STEP] >> 2) << DEALT_SHIFT)
                entry[0], entry[1], entry[2] = mask, state & mask, further - age
                mask, further = mask | frame[_MASK], max(frame[_FURTHER], further + 1)
            cards, offers, depth = frame[_CARDS], (frame[_RRR], frame[_LRR], frame[_LLR], frame[_LLL]), depth - 1
            continue

        budget -= 1
        dealt, move, offers = first_of(offers)
        taken = taken_by(move, cards, dealt)
        rest, frame, next_frame = cards ^ taken, path[np.uint64(depth)], path[np.uint64(depth + 1)]
        frame[_STEP] = 4 * dealt + move
        next_offers, next_mask, ends = offers_of(index, rest, dealt, opening, next_frame[_WINDOW])
        next_further = 0

        if depth >= best or depth >= first_tested:
            key = frame[_KEY] - key_of_three(index, taken) if depth > first_tested else key_of_cards(index, rest)
            next_frame[_KEY] = key
            if not is_safe(work.safe, key):  # nor is anything below it; but that rests on every card
                mask = _EVERY_PLACE
                continue
            if depth >= best and _is_among(key, excluded):
                next_mask, next_further = _EVERY_PLACE, _NO_ENDING
            elif depth >= best:
                best = depth + 1
                for step in range(best):
                    line[step] = path[step, _STEP]
                if best == size // 3:
                    break

        if next_offers[0] | next_offers[1] | next_offers[2] | next_offers[3] == 0:  # nothing to search or remember
            mask, further = mask | next_mask, max(further, next_further + 1)
            continue
        state = rest | (dealt << DEALT_SHIFT)
        slot = np.uint64((ends | (dealt << DEALT_SHIFT) if is_last else state) * SCATTER) >> np.uint64(64 - _MEMO_BITS)
        entry = work.memo[slot]
        if is_last:
            if (state & entry[0]) == entry[1] and depth + 1 + entry[2] + age <= best:
                mask, further = mask | entry[0], max(further, entry[2] + age + 1)
                continue
            frame[_MASK], frame[_FURTHER], frame[_SLOT] = mask, further, slot
        elif entry[1] == state and entry[2] == -age:
            continue
        else:
            entry[1], entry[2] = state, -age
        unfinished |= int(offers[0] | offers[1] | offers[2] | offers[3] != 0) << depth
        frame[_CARDS] = cards
        frame[_RRR], frame[_LRR], frame[_LLR], frame[_LLL] = offers
        cards, offers, mask, further, depth = rest, next_offers, next_mask, next_further, depth + 1
    work.counters[BUDGET] = budget
    return best


@helper
def _is_among(key: int, keys: Ints) -> bool:
    found = False
    for other in keys:
        found |= other == key
    return found
