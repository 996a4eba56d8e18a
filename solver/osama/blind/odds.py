"""The exact chance of winning a pass with the stock face down.

Expectimax in whole numbers: a position's worth is how many of the n! orders of its n unseen cards
best play wins.
"""

from collections.abc import Sequence
from fractions import Fraction
from itertools import count
from math import factorial
from typing import Any, NamedTuple

import numpy as np

from osama.engine.compositions import SafeTable, is_safe, safe_table
from osama.engine.kernels import SCATTER, Ints, helper, kernel, records
from osama.engine.packed import Packed, count_of, dealt, has_bit, offers, packed, removed, totals_of
from osama.errors import LimitError
from osama.game.cards import TEN, composition, values_of
from osama.game.position import Choice, Position

EXACT_STOCK = 9
"""The most unseen cards for which the chance is worked out exactly."""

_FIRST_BUDGET = 10_000_000
_CARDS_IN_A_WORD = 15
_ENTRY = ("lineup", "unseen", "winning_orders")
_ORDERS = np.array([factorial(cards) for cards in range(11)], np.int64)  # a key has room for ten fresh cards


class _Workspace(NamedTuple):
    totals: int
    safe: SafeTable
    memo: Any  # an entry for each slot
    budget: Ints  # one number: the states that may still be searched


def exact_chance(position: Position) -> Fraction:
    """The chance that best play wins this pass, knowing which cards the stock holds but not their order."""
    return _chance(position, True, None, EXACT_STOCK)


def chance_after(position: Position, choice: Choice) -> Fraction:
    """The exact chance after a move; or after dealing on, which with the stock out ends the pass."""
    return chances_after(position, [choice])[0]


def chances_after(
    position: Position, choices: Sequence[Choice], most_states: int | None = None, most_cards: int = EXACT_STOCK
) -> list[Fraction]:
    """`chance_after` each choice. Raises LimitError if together they take more than `most_states` states."""
    budget = None if most_states is None else np.array([most_states])
    return [_chance(position.remove(each) if each else position, bool(each), budget, most_cards) for each in choices]


def _chance(position: Position, may_remove: bool, budget: Ints | None, most_cards: int) -> Fraction:
    stock, values = len(position.stock), values_of(position.cards)
    if stock > most_cards:
        raise LimitError(f"exact chances need a stock of at most {most_cards} cards, not {stock}")
    if len(values) % 3 != position.rules.goal:
        return Fraction(0)
    memo, safe = records(1 << max(10, 2 * stock), _ENTRY), safe_table(position.rules, values)
    lineup, unseen = bytes(values_of(position.lineup)), bytes(composition(values_of(position.stock)))
    # Even without a budget the search returns to Python now and then, so that Ctrl-C is heard. The memo keeps its work.
    for attempt in count():
        left = np.array([_FIRST_BUDGET * (1 + attempt)]) if budget is None else budget
        wins = _search(_Workspace(totals_of(position.rules.target), safe, memo, left), lineup, unseen, may_remove)
        if left[0] >= 0:
            break
        if budget is not None:
            raise LimitError("the exact chance would take too many states")
    return Fraction(wins, factorial(stock))


@kernel
def _search(work: _Workspace, lineup: bytes, unseen: bytes, may_remove: bool) -> int:
    position = packed(lineup, unseen)
    if not is_safe(work.safe, position.key):
        return 0
    return _winning_orders(work, position, 0, 0, may_remove)


@kernel
def _winning_orders(work: _Workspace, position: Packed, gone: int, fresh: int, may_remove: bool) -> int:
    """How many orders of the stock best play wins from a safe position. Means nothing if the budget runs out.

    `gone` cards have left the left end during this search, and the `fresh` cards at the right were dealt in it.
    """
    if position.length + position.stock_size <= 4 and (may_remove or position.stock_size):
        return int(_ORDERS[position.stock_size])  # in a lineup of four, any three cards can be taken together
    work.budget[0] -= 1
    legal = offers(position, work.totals) if may_remove else 0
    if work.budget[0] < 0 or not (legal or position.stock_size):
        return 0
    key = _key(position, gone, fresh)
    mixed = (key * SCATTER + position.unseen) * SCATTER
    entry = work.memo[(mixed >> 32) & (len(work.memo) - 1)]
    is_kept = may_remove and (
        position.stock_size > 1 or legal & (legal - 1) > 0
    )  # elsewhere a look-up costs more than it saves
    if is_kept and entry.lineup == key and entry.unseen == position.unseen:
        return int(entry.winning_orders)

    best = 0
    for move in range(4):
        if has_bit(legal, move) and best < _ORDERS[position.stock_size]:
            after = removed(position, move)
            if is_safe(work.safe, after.key):
                best = max(best, _winning_orders(work, after, gone + move, max(0, fresh - (3 - move)), True))
    if best < _ORDERS[position.stock_size]:
        dealing = 0
        for value in range(1, TEN + 1):
            if count_of(position, value):
                dealing += count_of(position, value) * _winning_orders(
                    work, dealt(position, value), gone, fresh + 1, True
                )
        best = max(best, dealing)
    if is_kept and work.budget[0] >= 0:
        entry.lineup, entry.unseen, entry.winning_orders = key, position.unseen, best
    return best


@helper
def _key(position: Packed, gone: int, fresh: int) -> int:
    """A word that tells this lineup from every other in the search, and is never 0.

    A short lineup is its cards. A long one is a stretch of the first lineup, and then the fresh cards.
    """
    if position.length <= _CARDS_IN_A_WORD:
        return (position.lineup[0] & ((1 << (4 * position.length)) - 1)) | (1 << 60)
    return (position.lineup[0] & ((1 << (4 * fresh)) - 1)) | (gone << 40) | (position.length << 48) | (1 << 61)
