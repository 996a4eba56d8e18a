"""The exact search of one pass with the stock face up.

Cards are numbered from 1 in dealing order, and a set of them is an integer with those bits set. A
*state* is the set of cards in play and the number dealt, just after a removal. Dealing is no step
of its own: `_offers` finds all that dealing on would offer at once, as one bit set for each move,
in which bit d means "legal when d cards have been dealt".

Each shortcut is sound for the reason given where it is taken. None limits the last round.
"""

from typing import NamedTuple

import numpy as np

from osama.engine.compositions import WEIGHTS, SafeTable, is_safe
from osama.engine.kernels import SCATTER, Bytes, Ints, helper, highest_bit, kernel, lowest_bit
from osama.game.cards import TEN

MOST_REMOVALS = 18
NO_LINE = -1
_MOST_TOTAL = 3 * TEN
_STEP, _WINDOW = 5, 6  # the columns of a path, after a state and its four sets of offers
_DEALT_SHIFT = 56  # above the bit of any card

# Most wins keep the lineup short, so the first rounds look only at lines that do. A round allows the
# lineup `base` cards after a removal, and `tenths` / 10 more for each removal still to come.
# A win found this way is a win, and the last round allows everything.
_ROUNDS = np.array(
    [  # base, tenths, bits of memo
        (7, 5, 9),
        (7, 12, 11),
        (99, 0, 16),
    ],
    np.int64,
)


class Workspace(NamedTuple):
    """The memory of one search, kept between deals."""

    value: Bytes  # by card number; 0 for no card
    completes: Ints  # by total of three: all bits if it is a target, else none
    one_needed: Ints  # by total of two: the cards that complete it
    two_needed: Ints  # by value: the cards that complete it together with the card dealt before them
    path: Ints  # by depth: the state, its offers not yet tried, the step taken, and when a step may be
    seen: Ints


def workspace(target: int) -> Workspace:
    """Fresh memory for searches under one target."""
    totals = np.arange(_MOST_TOTAL + 1)
    return Workspace(
        value=np.zeros(65, np.uint8),
        completes=-((totals - target) % 10 == 0).astype(np.int64),
        one_needed=np.zeros(2 * TEN + 1, np.int64),
        two_needed=np.zeros(2 * TEN + 1, np.int64),
        path=np.zeros((MOST_REMOVALS + 1, 7), np.int64),
        seen=np.zeros(1 << _ROUNDS[:, 2].max(), np.int64),
    )


@kernel
def search(
    work: Workspace,
    safe: SafeTable,
    target: int,
    decks: Bytes,
    opening: int,
    excluded_keys: Ints,
    lines: Bytes,
    lengths: Ints,
) -> None:
    """Find for each row of values the longest line that leaves a safe composition not in `excluded_keys`.

    The first `opening` cards are the lineup. Steps go to `lines` as 4 * dealt + move, and their number
    to `lengths`: NO_LINE if nothing that can be left will do. A row of zeros is passed over.
    """
    for row in range(len(decks)):
        lengths[row] = NO_LINE
        size = decks.shape[1]
        if size and decks[row, 0] == 0:
            continue
        runs = _index_cards(work, decks[row], target)
        for limits in _ROUNDS:
            exhaustive = limits[0] > size
            to_beat = NO_LINE if exhaustive else size // 3 - 1
            length = _round(work, safe, runs, size, opening, limits, to_beat, excluded_keys, lines[row])
            if length > to_beat or exhaustive:
                lengths[row] = length
                break


@helper
def _index_cards(work: Workspace, deck: Bytes, target: int) -> int:
    """Fill in the deal's tables. Returns the cards that end a triplet of three dealt in a row."""
    value, completes, one_needed, two_needed, _, _ = work
    for total in range(TEN):
        one_needed[total] = two_needed[total] = 0
    runs = previous = pair = 0
    for place in range(len(deck)):
        card, worth = place + 1, np.int64(deck[place])
        value[card] = worth
        one_needed[np.uint64(_MOST_TOTAL + target - worth) % np.uint64(10)] |= 1 << card
        two_needed[np.uint64(_MOST_TOTAL + target - worth - previous) % np.uint64(10)] |= 1 << card
        runs |= completes[np.uint64(pair + worth)] & 1 << card
        previous, pair = worth, previous + worth  # type: ignore[assignment]
    for total in range(TEN, len(one_needed)):
        one_needed[total], two_needed[total] = one_needed[total - TEN], two_needed[total - TEN]
    return runs


@helper
def _round(
    work: Workspace,
    safe: SafeTable,
    runs: int,
    size: int,
    opening: int,
    limits: Ints,
    best: int,
    excluded_keys: Ints,
    line: Bytes,
) -> int:
    """Search depth first, earliest removal first, for lines longer than `best`. Returns the new best."""
    value, path, seen = work.value, work.path, work.seen
    base, tenths, memo_bits = limits[0], limits[1], limits[2]
    for slot in range(1 << memo_bits):
        seen[slot] = 0
    goal = size // 3
    for depth in range(goal + 1):
        soonest = 3 * depth + 3  # before this the lineup has fewer than three cards
        latest = min(size, soonest + base + tenths * (goal - 1 - depth) // 10)
        path[depth, _WINDOW] = (2 << latest) - 1 & -(1 << soonest)

    cards, depth = (2 << size) - 2, 0
    if best < 0 and _will_do(value, safe, excluded_keys, cards):
        best = 0
    rrr, lrr, llr, lll = _offers(work, runs, cards, opening, opening, path[0, _WINDOW])
    while True:
        offers = rrr | lrr | llr | lll
        if offers == 0:
            if depth == 0:
                return best
            depth -= 1
            cards, rrr, lrr, llr, lll = _pop(path, depth)
            continue

        dealt = lowest_bit(offers)
        now = 1 << dealt
        move = 0 if rrr & now else 1 if lrr & now else 2 if llr & now else 3
        rrr, lrr, llr, lll = _without(rrr, lrr, llr, lll, now)
        rest = cards ^ _taken(cards & 2 * now - 1, move)
        path[np.uint64(depth), _STEP] = 4 * dealt + move

        if depth >= best and _will_do(value, safe, excluded_keys, rest):
            best = depth + 1
            for step in range(best):
                line[step] = path[step, _STEP]
            if best == goal:
                return best

        further = _offers(work, runs, rest, dealt, opening, path[np.uint64(depth + 1), _WINDOW])
        if further[0] | further[1] | further[2] | further[3] == 0:
            continue  # nothing follows, so there is nothing to remember
        # The memo holds whole keys, so a hit is this very state, searched before in this round.
        # A state that was pushed out is only searched again.
        key = rest | dealt << _DEALT_SHIFT
        slot = np.uint64(key * SCATTER) >> np.uint64(64 - memo_bits)  # type: ignore[assignment]
        if seen[slot] == key:
            continue
        seen[slot] = key
        _push(path, depth, cards, (rrr, lrr, llr, lll))
        cards, depth = rest, depth + 1
        rrr, lrr, llr, lll = further


@helper
def _push(path: Ints, depth: int, cards: int, offers: tuple[int, int, int, int]) -> None:
    frame = path[np.uint64(depth)]  # an unsigned index spares Numba's test for a negative one
    frame[0] = cards
    frame[1], frame[2], frame[3], frame[4] = offers


@helper
def _pop(path: Ints, depth: int) -> tuple[int, int, int, int, int]:
    frame = path[np.uint64(depth)]
    return frame[0], frame[1], frame[2], frame[3], frame[4]


@helper
def _offers(work: Workspace, runs: int, cards: int, dealt: int, opening: int, window: int) -> tuple[int, int, int, int]:
    """When each move is legal, if cards are dealt on from here and nothing else is removed.

    Dealing never changes the left end, and after three more cards the right end is a run of the deal
    itself, which `_index_cards` has looked at. `window` rules out the times when cards are too few.
    """
    value, completes, one_needed, two_needed, _, _ = work
    now = 1 << dealt
    second = cards & cards - 1
    third = lowest_bit(second & second - 1)
    a, b = value[lowest_bit(cards)], value[lowest_bit(second)]
    last, before, earlier = _right_end(cards & 2 * now - 1)
    x, y, z = value[earlier], value[before], value[last]

    rrr = completes[x + y + z] & now | one_needed[y + z] & now << 1 | two_needed[z] & now << 2 | runs & -now << 3
    lrr = completes[a + y + z] & now | one_needed[a + z] & now << 1 | two_needed[a] & -now << 2
    llr = completes[a + b + z] & now | one_needed[a + b] & -now << 1
    # Three neighbours could have gone by RRR when the third was dealt, with the same outcome, unless
    # they were covered in the opening lineup. Dealing does not affect LLL, so it need never wait.
    lll = completes[a + b + value[third]] & now if third < opening else 0
    four_or_more = window & window - 1
    return rrr & window, lrr & four_or_more, llr & four_or_more, lll & four_or_more


@helper
def _right_end(lineup: int) -> tuple[int, int, int]:
    """The three rightmost cards, last first; 0 for each that is missing."""
    last = highest_bit(lineup | 1)
    lineup &= ~(1 << last)
    before = highest_bit(lineup | 1)
    return last, before, highest_bit(lineup & ~(1 << before) | 1)


@helper
def _taken(lineup: int, move: int) -> int:
    """The cards that a move takes."""
    last, before, earlier = _right_end(lineup)
    second = lineup & lineup - 1
    third = second & second - 1
    return (
        (lineup & -lineup if move > 0 else 1 << earlier)
        | (second & -second if move > 1 else 1 << before)
        | (third & -third if move > 2 else 1 << last)
    )


@helper
def _without(rrr: int, lrr: int, llr: int, lll: int, now: int) -> tuple[int, int, int, int]:
    """The offers, less the first move that is legal now."""
    return rrr & ~now, lrr & (rrr | ~now), llr & (rrr | lrr | ~now), lll & (rrr | lrr | llr | ~now)


@helper
def _will_do(value: Bytes, safe: SafeTable, excluded_keys: Ints, cards: int) -> bool:
    """May the pass end with these cards?"""
    key = 0
    while cards:
        key += WEIGHTS[value[lowest_bit(cards)]]
        cards &= cards - 1
    for index in range(len(excluded_keys)):
        if excluded_keys[index] == key:
            return False
    return is_safe(safe, key)
