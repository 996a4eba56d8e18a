"""The exact chance of winning a pass with the stock face down.

Expectimax in whole numbers: a position's worth is how many of the n! orders of its n unseen cards best play wins.
Nearly all the positions below it cannot be won at all, and clearing.py tells most of those at a glance.
"""

import threading
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from math import factorial
from typing import Any, NamedTuple

import numpy as np
from numba.extending import overload

from osama.blind.clearing import (
    FIRST,
    MOST_HELPERS,
    Table,
    can_clear,
    cover,
    lay_out,
    moves_on,
    new_table,
    next_value,
    put,
    uncover,
)
from osama.engine.kernels import SCATTER, Ints, helper, inlined, kernel, lowest_bit, record_type, unsigned
from osama.engine.packed import COUNT_BITS, Packed, count_of, from_right, packed
from osama.engine.view import View, position_of
from osama.errors import LimitError
from osama.game.cards import TEN, composition, values_of
from osama.game.position import Choice, Position, PositionLike

EXACT_STOCK = 9
"""The most unseen cards for which the chance is worked out exactly."""

BUDGET, SEARCH = range(2)
"""The counters: the states that may still be searched, and a number that marks this search's entries."""
ORDERS = np.array([factorial(cards) for cards in range(MOST_HELPERS + 1)], np.int64)

_STATES_AT_A_TIME = 3_000_000
_UNLIMITED = 2**62
_MEMO_BITS = 16
_SMALL_MEMO_BITS = 3  # and one for each unseen card, where a memo is made for a single search
_ENTRY = record_type("search", "lineup", "unseen", "winning_orders")
_CARDS_IN_A_KEY = 15


class Workspace(NamedTuple):
    """What one search needs. Threads cannot share one."""

    table: Table
    memo: Any  # an entry for each slot
    counters: Ints

    @classmethod
    def of(cls, target: int, osama: int | None) -> "Workspace":
        return cls(new_table(target, osama or 0), np.zeros(1 << _MEMO_BITS, _ENTRY), np.zeros(2, np.int64))


def exact_chance(position: PositionLike | View) -> Fraction:
    """The chance that best play wins this pass, knowing which cards the stock holds but not their order.

    A compiled strategy can ask for that of a view, and gets a float.
    """
    return _chance(position_of(position), True, None, EXACT_STOCK)[0]


@overload(exact_chance, strict=False)  # type: ignore[untyped-decorator]
def _compiled(view: Any) -> Any:
    too_many = f"exact chances need a stock of at most {EXACT_STOCK} cards"

    def chance(view: Any) -> float:
        position, around = view._position, view._around
        if position.stock_size > EXACT_STOCK:
            raise LimitError(too_many)
        if not view.is_safe:
            return 0.0
        memo = np.zeros(1 << (position.stock_size + _SMALL_MEMO_BITS), _ENTRY)
        work = Workspace(new_table(around.target, _last_value(position, around)), memo, np.array([_UNLIMITED, 1]))
        return winning_orders(work, position, True) / ORDERS[position.stock_size]  # type: ignore[no-any-return]

    return chance


@helper
def _last_value(position: Packed, around: Any) -> int:
    """As `Rules.last_value`, but 0 if a win leaves no card."""
    total = -((position.length + position.stock_size) // 3) * around.target
    for place in range(position.length):
        total += from_right(position.lineup, place)
    for value in range(1, TEN + 1):
        total += value * count_of(position, value)
    return around.goal * ((total - 1) % 10 + 1)  # type: ignore[no-any-return]


def chance_after(position: PositionLike | View, choice: Choice) -> Fraction:
    """The exact chance after a move; or after dealing on, which with the stock out ends the pass."""
    return chances_after(position_of(position), [choice])[0]


def chances_after(
    position: Position, choices: Sequence[Choice], most_states: int | None = None, most_cards: int = EXACT_STOCK
) -> list[Fraction]:
    """`chance_after` each choice. Raises LimitError if together they take more than `most_states` states."""
    chances = []
    for choice in choices:
        after = position if choice is None else position.remove(choice)
        chance, most_states = _chance(after, choice is not None, most_states, most_cards)
        chances.append(chance)
    return chances


def _chance(position: Position, may_remove: bool, budget: int | None, most_cards: int) -> tuple[Fraction, int | None]:
    """The chance, and what is left of any budget."""
    rules, stock_size, values = position.rules, len(position.stock), values_of(position.cards)
    if stock_size > most_cards:
        raise LimitError(f"exact chances need a stock of at most {most_cards} cards, not {stock_size}")
    rules.check_values(values)
    osama = None if rules.jokers else rules.last_value(values)
    if len(values) % 3 != rules.goal or (rules.jokers and rules.last_value(values) != 10):
        return Fraction(0), budget
    work = _workspace(rules.target, osama, threading.get_ident())
    work.counters[SEARCH] += 1
    lineup, unseen = bytes(values_of(position.lineup)), bytes(composition(values_of(position.stock)))
    # Even without a budget the search returns to Python now and then, so that Ctrl-C is heard. The memo keeps its work.
    allowed = 0
    while True:
        allowed = work.counters[BUDGET] = allowed + _STATES_AT_A_TIME if budget is None else budget
        wins = _search(work, lineup, unseen, may_remove)
        if work.counters[BUDGET] >= 0:
            return Fraction(wins, factorial(stock_size)), None if budget is None else int(work.counters[BUDGET])
        if budget is not None:
            raise LimitError("the exact chance would take too many states")


@lru_cache(maxsize=16)
def _workspace(target: int, osama: int | None, thread: int) -> Workspace:
    return Workspace.of(target, osama)


@kernel
def _search(work: Workspace, lineup: bytes, unseen: bytes, may_remove: bool) -> int:
    return winning_orders(work, packed(lineup, unseen), may_remove)


@helper
def winning_orders(work: Workspace, position: Packed, may_remove: bool) -> int:
    """How many orders of the stock best play wins. It means nothing if the budget runs out.

    Positions may share a search's number, and so its memo, only if their lineups differ in just the last card.
    """
    end = lay_out(work.table, position)
    if position.stock_size == 0 and not may_remove:
        return int(position.length <= 1)
    if not can_clear(work.table, FIRST, end, position.stock_size):
        return 0
    return _winning_orders(work, FIRST, end, position.unseen, position.stock_size, may_remove)


@helper
def _winning_orders(work: Workspace, left: int, end: int, unseen: int, stock_size: int, may_remove: bool) -> int:
    """The same, of a lineup on the table that `can_clear`."""
    table = work.table
    if stock_size <= 1 and may_remove:
        return 1  # with so few helpers, `can_clear` is exact
    work.counters[BUDGET] -= 1
    if work.counters[BUDGET] < 0:
        return 0
    lineup = _key(table, left, end)
    entry = work.memo[_slot(lineup, unseen) & unsigned(len(work.memo) - 1)]
    if may_remove and entry.lineup == lineup and entry.unseen == unseen and entry.search == work.counters[SEARCH]:
        return entry.winning_orders  # type: ignore[no-any-return]

    best, legal = 0, moves_on(table, left, end) if may_remove else 0
    while legal and best < ORDERS[unsigned(stock_size)]:
        move, legal = lowest_bit(legal), legal & (legal - 1)
        if can_clear(table, left + move, end - 3 + move, stock_size):
            best = max(best, _winning_orders(work, left + move, end - 3 + move, unseen, stock_size, True))

    # Dealing on is given up once it could not match the best move, even if every card left to try won for certain.
    dealing, untried, cards_untried = 0, unseen, stock_size
    cover(table, end + 1, stock_size - 1)
    while untried and dealing + cards_untried * ORDERS[unsigned(stock_size - 1)] > best:
        value, cards, untried = next_value(untried)
        cards_untried -= cards
        rest = unseen - (1 << (COUNT_BITS * value))
        put(table, end + 1, value, rest, stock_size - 1)
        if can_clear(table, left, end + 1, stock_size - 1):
            dealing += cards * (
                1 if stock_size <= 2 else _winning_orders(work, left, end + 1, rest, stock_size - 1, True)
            )
    uncover(table, end + 1, stock_size - 1)

    best = max(best, dealing)
    if may_remove and work.counters[BUDGET] >= 0:
        entry.search, entry.lineup, entry.unseen, entry.winning_orders = work.counters[SEARCH], lineup, unseen, best
    return best


@inlined
def _key(table: Table, left: int, end: int) -> int:
    """A word that tells this lineup from every other in the search.

    A short lineup is its cards. A long one is a stretch of the first lineup, and then at most MOST_HELPERS others.
    """
    tail, length = table.cards[unsigned(end)].tail, end - left
    if length <= _CARDS_IN_A_KEY:
        return tail & ((1 << (4 * length)) - 1)  # type: ignore[no-any-return]
    return (tail & ((1 << (4 * MOST_HELPERS)) - 1)) | (left << 48) | (length << 54) | (1 << 61)  # type: ignore[no-any-return]


@inlined
def _slot(lineup: int, unseen: int) -> int:
    return unsigned((lineup * SCATTER + unseen) * SCATTER) >> unsigned(64 - _MEMO_BITS)  # type: ignore[no-any-return]
