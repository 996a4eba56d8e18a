"""Grade winnable deals: the fewest detours that a winning line needs.

The search allows no detour, then one, and so on, so the first win needs the fewest. It tries every move at every
time, since a move that the solver passes over as redundant may be the one that costs nothing.
"""

from typing import NamedTuple

import numpy as np

from osama.engine.compositions import SafeTable, is_safe, safe_table
from osama.engine.kernels import SCATTER, Bytes, Ints, kernel
from osama.game.rules import MOST_CHOICES_A_PASS, OPENING, Rules
from osama.solving.budget import Budget
from osama.solving.offers import (
    AGE,
    BUDGET,
    DEALT_SHIFT,
    CardIndex,
    all_offers,
    first_of,
    index_cards,
    key_of_cards,
    key_of_three,
    taken_by,
)

UNGRADED = -1
MOST_DETOURS = MOST_CHOICES_A_PASS

_MEMO_BITS = 16


class _Workspace(NamedTuple):
    card_index: CardIndex
    safe: SafeTable
    memo: Ints  # rows of (state, the most detours that were too few from there, plus the deal's age)
    counters: Ints
    size: int  # of a deck


def grade_rows(
    decks: Bytes, lines: Bytes, lengths: Ints, rules: Rules, most: int = MOST_DETOURS, budget: Budget | None = None
) -> Ints:
    """The detours of each solved row of values, or UNGRADED if it needs over `most`. A graded row gets its line."""
    detours, memo = np.full(len(decks), UNGRADED), np.zeros((1 << _MEMO_BITS, 2), np.int64)
    work = _Workspace(CardIndex.of(rules), safe_table(rules), memo, np.zeros(2, np.int64), len(rules.deck))
    with (budget or Budget()).lent_to(work.counters):
        _grade(work, decks, lengths, most, lines, detours)
    return detours


@kernel
def _grade(work: _Workspace, decks: Bytes, lengths: Ints, most: int, lines: Bytes, detours: Ints) -> None:
    size = decks.shape[1]
    for row in range(len(decks)):
        if lengths[row] == size // 3:
            index_cards(work.card_index, decks[row])
            work.counters[AGE] += MOST_DETOURS + 1  # what the memo says of earlier deals is now too little to matter
            cards = (2 << size) - 2
            for allowed in range(most + 1):
                if _wins(work, lines[row, : size // 3], cards, key_of_cards(work.card_index, cards), OPENING, allowed):
                    detours[row] = allowed
                    break


@kernel
def _wins(work: _Workspace, steps: Bytes, cards: int, key: int, dealt: int, allowed: int) -> bool:
    """Can so many more `steps` be made with at most `allowed` detours? If so, they are filled in."""
    if len(steps) == 0:
        return True
    state = cards | (dealt << DEALT_SHIFT)
    entry = work.memo[np.uint64(state * SCATTER) >> np.uint64(64 - _MEMO_BITS)]
    work.counters[BUDGET] -= 1
    if (entry[0] == state and entry[1] >= allowed + work.counters[AGE]) or work.counters[BUDGET] <= 0:
        return False

    index = work.card_index
    offers = all_offers(index, cards, dealt, work.size)

    # Each earlier time at which a safe move was on offer costs one, and so does an earlier safe move at this time.
    times_passed, last_time = -1, 0
    while offers[0] | offers[1] | offers[2] | offers[3]:
        time, move, offers = first_of(offers)
        cost = times_passed + 1
        if cost > allowed:
            break
        taken = taken_by(move, cards, time)
        rest_key = key - key_of_three(index, taken)
        if is_safe(work.safe, rest_key):
            times_passed, last_time = times_passed + (time != last_time), time
            if _wins(work, steps[1:], cards ^ taken, rest_key, time, allowed - cost):
                steps[0] = 4 * time + move
                return True
    entry[0], entry[1] = state, allowed + work.counters[AGE]
    return False
