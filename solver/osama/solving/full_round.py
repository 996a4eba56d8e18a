"""The full round: try every line, and keep the longest. depth_first.py explains the other words.

    further  the most removals that can follow a state
    mask     the places that a state, or any state below it, looked at
    twin     cards with the same values in the same order as a state's, each at as late a place as it could have

Another state with the same cards under the mask has the same future, whatever lies between its ends. So one entry
in the memo stands for them all. A state that looked at every place is remembered under its twin instead, which it
shares with those that differ only in which ten, or which 7, they kept.
"""

from osama.engine.compositions import is_safe
from osama.engine.kernels import Bytes, Ints, inlined, unsigned
from osama.solving.offers import (
    AGE,
    BUDGET,
    all_cards,
    at_latest_places,
    dealt_at,
    first_of,
    has_any,
    key_of_cards,
    key_of_three,
    offers_of,
    state_of,
    step_of,
    taken_by,
)
from osama.solving.workspace import (
    Frame,
    Workspace,
    copy_line,
    is_among,
    put_aside,
    slot_of,
    take_up,
)

NO_LINE = -1

_EVERY_PLACE = -1
_NO_ENDING = -99  # as `further`, for a state at which the pass may not end


@inlined
def longest_line(work: Workspace, size: int, opening: int, excluded_keys: Ints, line: Bytes) -> int:
    """Search depth first, earliest removal first. Writes the first of the longest lines, and returns its length."""
    index, path, budget, age = work.card_index, work.path, work.counters[BUDGET], work.counters[AGE]
    first_tested = _first_tested_depth(work, size)
    cards, depth, further = all_cards(size), 0, 0
    offers, mask, _ = offers_of(index, cards, opening, opening, path[0].window)
    key, path[0].twin = key_of_cards(index, cards), cards
    best = 0 if is_safe(work.safe, key) and not is_among(key, excluded_keys) else NO_LINE

    while True:
        if not has_any(offers):  # this state is done: remember it, and add its result to its parent's
            if depth == 0 or budget <= 0:
                break
            depth -= 1
            parent = path[unsigned(depth)]
            _remember(work, parent, cards, path[unsigned(depth + 1)].twin, mask, further - age)
            mask, further = mask | parent.mask, max(parent.further, further + 1)
            cards, offers = parent.cards, take_up(parent)
            continue

        budget -= 1
        dealt, move, offers = first_of(offers)
        taken = taken_by(move, cards, dealt)
        rest, frame = cards ^ taken, path[unsigned(depth)]
        frame.step = step_of(dealt, move)
        next_offers, next_mask, ends = offers_of(index, rest, dealt, opening, path[unsigned(depth + 1)].window)
        next_further, is_longest = 0, depth >= best
        if not (has_any(next_offers) | is_longest):  # it leads nowhere, so we need not know whether it is safe
            mask, further = mask | next_mask, max(further, 1)
            continue

        if is_longest or depth >= first_tested:
            key = _key_after(work, depth, first_tested, taken, rest)
            if not is_safe(work.safe, key):
                # Whether cards are dead depends on all of them, so the mask takes in every place.
                mask = _EVERY_PLACE
                continue
            if is_longest and is_among(key, excluded_keys):
                next_further, next_mask = _NO_ENDING, _EVERY_PLACE
            elif is_longest:
                best = depth + 1
                copy_line(work, best, line)
                if best == size // 3:
                    break

        if not has_any(next_offers):  # there is nothing below it to search or remember
            mask, further = mask | next_mask, max(further, next_further + 1)
            continue

        slot = slot_of(state_of(ends, dealt))
        entry = work.memo[slot]
        known_further = entry.further + age  # an earlier round's entry gives hundreds, and so fails the test below
        if (state_of(rest, dealt) & entry.mask) == entry.state and depth + 1 + known_further <= best:
            mask, further = mask | entry.mask, max(further, known_further + 1)
            continue

        twin = rest
        if work.dies_early:
            twin = at_latest_places(index, frame.twin ^ taken_by(move, frame.twin, dealt), dealt, opening)
        entry = work.memo[slot_of(_whole(twin, dealt))]
        known_further = entry.further + age
        if entry.state == _whole(twin, dealt) and depth + 1 + known_further <= best:
            mask, further = _EVERY_PLACE, max(further, known_further + 1)
            continue

        path[unsigned(depth + 1)].twin = twin
        put_aside(frame, offers)
        frame.cards, frame.mask, frame.further, frame.slot = cards, mask, further, slot
        cards, offers, mask, further, depth = rest, next_offers, next_mask, next_further, depth + 1

    work.counters[BUDGET] = budget
    return best


@inlined
def _first_tested_depth(work: Workspace, size: int) -> int:
    """From this depth on, what each removal leaves is tested for safety."""
    most_cards = 40 if work.dies_early else 10
    return max(0, (size - most_cards) // 3 - 1)


@inlined
def _key_after(work: Workspace, depth: int, first_tested: int, taken: int, rest: int) -> int:
    """The key of what a removal leaves. It is noted on the path, so that the next key is a subtraction."""
    if depth > first_tested:
        key = work.path[unsigned(depth)].key - key_of_three(work.card_index, taken)
    else:
        key = key_of_cards(work.card_index, rest)
    work.path[unsigned(depth + 1)].key = key
    return key  # type: ignore[no-any-return]


@inlined
def _remember(work: Workspace, parent: Frame, cards: int, twin: int, mask: int, aged_further: int) -> None:
    """Note the result of the state that the parent's step led to."""
    dealt = dealt_at(parent.step)
    state = _whole(twin, dealt) if mask == _EVERY_PLACE else state_of(cards, dealt) & mask
    entry = work.memo[slot_of(state) if mask == _EVERY_PLACE else unsigned(parent.slot)]
    entry.state, entry.mask, entry.further = state, mask, aged_further


@inlined
def _whole(twin: int, dealt: int) -> int:
    """What the memo knows a twin by. It is negative, so that no state under a mask can pass for it."""
    return ~state_of(twin, dealt)
