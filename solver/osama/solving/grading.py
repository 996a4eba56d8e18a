"""Grade winnable deals: the fewest detours that a winning line needs.

The search allows no detour, then one, and so on, so the first win needs the fewest. It tries every move at every
time, since a move that the solver passes over as redundant may be the one that costs nothing.
"""

from typing import Any, NamedTuple

import numpy as np

from osama.engine.compositions import SafeTable, is_safe, safe_table
from osama.engine.kernels import SCATTER, Bytes, Ints, helper, kernel, records, unsigned
from osama.game.rules import MOST_CHOICES_A_PASS, OPENING, Rules
from osama.solving.budget import Budget
from osama.solving.offers import (
    AGE,
    BUDGET,
    CardIndex,
    all_cards,
    all_offers,
    first_of,
    has_any,
    index_cards,
    key_of_cards,
    key_of_three,
    new_index,
    state_of,
    step_of,
    taken_by,
)

UNGRADED = -1
MOST_DETOURS = MOST_CHOICES_A_PASS

_MEMO_BITS = 16
_ENTRY = (
    "state",
    "too_few",  # the most detours that have failed to win from it, plus the deal's age
)


class _Workspace(NamedTuple):
    card_index: CardIndex
    safe: SafeTable
    memo: Any  # an entry for each slot
    counters: Ints
    size: int  # of a deck


def grade_rows(
    decks: Bytes, lines: Bytes, lengths: Ints, rules: Rules, most: int = MOST_DETOURS, budget: Budget | None = None
) -> Ints:
    """The detours of each solved row of values, or UNGRADED if it needs over `most`. A graded row gets its line."""
    detours, memo = np.full(len(decks), UNGRADED), records(1 << _MEMO_BITS, _ENTRY)
    work = _Workspace(new_index(rules), safe_table(rules), memo, np.zeros(2, np.int64), len(rules.deck))
    with (budget or Budget()).lent_to(work.counters):
        _grade(work, decks, lengths, most, lines, detours)
    return detours


def passed_over(decks: Bytes, lines: Bytes, lengths: Ints, rules: Rules, most: int) -> Bytes:
    """For each step of each winning line, the first `most` obvious moves that it lets go by, and then zeros."""
    steps = np.zeros((len(decks), decks.shape[1] // 3, most), np.uint8)
    _list_passed_over(new_index(rules), safe_table(rules), decks, lines, lengths, steps)
    return steps


@kernel
def _list_passed_over(
    index: CardIndex, safe: SafeTable, decks: Bytes, lines: Bytes, lengths: Ints, steps: Bytes
) -> None:
    size = decks.shape[1]
    for row in range(len(decks)):
        if lengths[row] < size // 3:
            continue
        index_cards(index, decks[row])
        cards, dealt = all_cards(size), OPENING
        key = key_of_cards(index, cards)
        for depth in range(size // 3):
            offers, count, last_time = all_offers(index, cards, dealt, size), 0, 0
            while has_any(offers):
                dealt, move, offers = first_of(offers)
                taken = taken_by(move, cards, dealt)
                rest_key = key - key_of_three(index, taken)
                if step_of(dealt, move) == lines[row, depth]:
                    cards, key = cards ^ taken, rest_key
                    break
                if dealt != last_time and count < steps.shape[2] and is_safe(safe, rest_key):
                    steps[row, depth, count], count, last_time = step_of(dealt, move), count + 1, dealt


@kernel
def _grade(work: _Workspace, decks: Bytes, lengths: Ints, most: int, lines: Bytes, detours: Ints) -> None:
    size = decks.shape[1]
    for row in range(len(decks)):
        if lengths[row] == size // 3:
            index_cards(work.card_index, decks[row])
            work.counters[AGE] += MOST_DETOURS + 1  # which makes the entries of earlier deals expire
            cards = all_cards(size)
            for allowed in range(most + 1):
                if _wins(work, lines[row, : size // 3], cards, key_of_cards(work.card_index, cards), OPENING, allowed):
                    detours[row] = allowed
                    break


@helper
def _wins(work: _Workspace, steps: Bytes, cards: int, key: int, dealt: int, allowed: int) -> bool:
    """Can so many more `steps` be made with at most `allowed` detours? If so, they are filled in."""
    if len(steps) == 0:
        return True
    state, age = state_of(cards, dealt), work.counters[AGE]
    entry = work.memo[unsigned(state * SCATTER) >> unsigned(64 - _MEMO_BITS)]
    work.counters[BUDGET] -= 1
    if (entry.state == state and entry.too_few >= allowed + age) or work.counters[BUDGET] <= 0:
        return False

    # Offers come earliest first, so the first safe one is the obvious move, and is free. A later offer costs a
    # detour for each time at which it lets the obvious move go by.
    offers = all_offers(work.card_index, cards, dealt, work.size)
    cost, last_time = 0, 0
    while has_any(offers) and cost <= allowed:
        time, move, offers = first_of(offers)
        taken = taken_by(move, cards, time)
        rest_key = key - key_of_three(work.card_index, taken)
        if is_safe(work.safe, rest_key):
            if _wins(work, steps[1:], cards ^ taken, rest_key, time, allowed - cost):
                steps[0] = step_of(time, move)
                return True
            cost, last_time = cost + (time != last_time), time
    entry.state, entry.too_few = state, allowed + age
    return False
