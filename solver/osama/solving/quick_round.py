"""A quick round: look for a win, and for nothing less. depth_first.py explains the words."""

from osama.engine.compositions import is_safe
from osama.engine.kernels import Bytes, Ints, highest_bit, inlined, unsigned
from osama.solving.offers import AGE, BUDGET, all_cards, first_of, has_any, offers_of, state_of, step_of, taken_by
from osama.solving.workspace import (
    Workspace,
    copy_line,
    first_tested_depth,
    is_among,
    key_after,
    put_aside,
    slot_of,
    take_up,
)


@inlined
def finds_win(work: Workspace, size: int, opening: int, excluded_keys: Ints, line: Bytes) -> bool:
    """Search depth first, earliest removal first, within the windows. A win is written to `line`."""
    index, path, budget, age = work.card_index, work.path, work.counters[BUDGET], work.counters[AGE]
    first_tested, last_depth = first_tested_depth(work, size), size // 3 - 1
    cards, depth, is_won = all_cards(size), 0, False
    offers, _, _ = offers_of(index, cards, opening, opening, path[0].window)
    unfinished = 0  # a bit for each depth above this one that has untried offers

    while True:
        if not has_any(offers):  # jump to the nearest ancestor that has untried offers
            if unfinished == 0 or budget <= 0:
                break
            depth = highest_bit(unfinished)
            unfinished ^= 1 << depth
            cards, offers = take_up(path[unsigned(depth)])
            continue

        budget -= 1
        dealt, move, offers = first_of(offers)
        taken = taken_by(move, cards, dealt)
        rest, frame = cards ^ taken, path[unsigned(depth)]
        frame.step = step_of(dealt, move)

        if depth >= first_tested:
            key = key_after(work, depth, first_tested, taken, rest)
            if not is_safe(work.safe, key):  # nothing below dead cards is safe
                continue
            if depth == last_depth and not is_among(key, excluded_keys):
                copy_line(work, depth + 1, line)
                is_won = True
                break

        next_offers, _, _ = offers_of(index, rest, dealt, opening, path[unsigned(depth + 1)].window)
        if has_any(next_offers) & _is_new(work, state_of(rest, dealt), age):  # `and` is one more branch to guess
            unfinished |= int(has_any(offers)) << depth
            put_aside(frame, cards, offers)
            cards, offers, depth = rest, next_offers, depth + 1

    work.counters[BUDGET] = budget
    return is_won


@inlined
def _is_new(work: Workspace, state: int, age: int) -> bool:
    """Note a state, and say whether this round is meeting it for the first time.

    One that was met before has no win below it, or the round would have ended. An entry's `further` serves only
    to say which round made it. The windows depend on how many cards lie between the ends, so here the memo must
    hold whole states.
    """
    entry = work.memo[slot_of(state)]
    is_new = (entry.state != state) | (entry.further != -age)
    entry.state, entry.further = state, -age
    return bool(is_new)
