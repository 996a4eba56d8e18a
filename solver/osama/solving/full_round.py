"""The full round: try every line, and keep the longest. depth_first.py explains the other words.

    further  the most removals that can follow a state
    mask     the places that a state, or any state below it, looked at

Another state with the same cards under the mask has the same future, whatever lies between its ends. So one entry
in the memo stands for them all.
"""

from osama.engine.compositions import is_safe
from osama.engine.kernels import Bytes, Ints, inlined, unsigned
from osama.solving.offers import (
    AGE,
    BUDGET,
    all_cards,
    dealt_at,
    first_of,
    has_any,
    key_of_cards,
    offers_of,
    state_of,
    step_of,
    taken_by,
)
from osama.solving.workspace import (
    Frame,
    Workspace,
    copy_line,
    first_tested_depth,
    is_among,
    key_after,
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
    first_tested = first_tested_depth(work, size)
    cards, depth, further = all_cards(size), 0, 0
    offers, mask, _ = offers_of(index, cards, opening, opening, path[0].window)
    key = key_of_cards(index, cards)
    best = 0 if is_safe(work.safe, key) and not is_among(key, excluded_keys) else NO_LINE

    while True:
        if not has_any(offers):  # this state is done: remember it, and add its result to its parent's
            if depth == 0 or budget <= 0:
                break
            depth -= 1
            parent = path[unsigned(depth)]
            _remember(work, parent, cards, mask, further - age)
            mask, further = mask | parent.mask, max(parent.further, further + 1)
            cards, offers = take_up(parent)
            continue

        budget -= 1
        dealt, move, offers = first_of(offers)
        taken = taken_by(move, cards, dealt)
        rest, frame = cards ^ taken, path[unsigned(depth)]
        frame.step = step_of(dealt, move)
        next_further = 0

        is_longest = depth >= best
        if is_longest or depth >= first_tested:
            key = key_after(work, depth, first_tested, taken, rest)
            if not is_safe(work.safe, key):
                # Whether cards are dead depends on all of them, so the mask takes in every place.
                mask = _EVERY_PLACE
                continue
            if is_longest and is_among(key, excluded_keys):
                next_further = _NO_ENDING
            elif is_longest:
                best = depth + 1
                copy_line(work, best, line)
                if best == size // 3:
                    break

        next_offers, next_mask, ends = offers_of(index, rest, dealt, opening, path[unsigned(depth + 1)].window)
        if next_further == _NO_ENDING:
            next_mask = _EVERY_PLACE
        if not has_any(next_offers):  # there is nothing below it to search or remember
            mask, further = mask | next_mask, max(further, next_further + 1)
            continue

        slot = slot_of(state_of(ends, dealt))
        entry = work.memo[slot]
        known_further = entry.further + age  # an earlier round's entry gives hundreds, and so fails the test below
        if (state_of(rest, dealt) & entry.mask) == entry.state and depth + 1 + known_further <= best:
            mask, further = mask | entry.mask, max(further, known_further + 1)
            continue

        put_aside(frame, cards, offers)
        frame.mask, frame.further, frame.slot = mask, further, slot
        cards, offers, mask, further, depth = rest, next_offers, next_mask, next_further, depth + 1

    work.counters[BUDGET] = budget
    return best


@inlined
def _remember(work: Workspace, parent: Frame, cards: int, mask: int, aged_further: int) -> None:
    """Note the result of the state that the parent's step led to."""
    entry = work.memo[unsigned(parent.slot)]
    entry.mask, entry.further = mask, aged_further
    entry.state = state_of(cards, dealt_at(parent.step)) & mask
