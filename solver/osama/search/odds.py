"""The exact chance of winning a pass with the stock face down.

Expectimax in whole numbers: a position's worth is how many of the n! orders of its n unseen cards
best play wins. The lineup is the slice `row[left:right]`, and `unseen` counts the stock by value,
four bits each.
"""

from fractions import Fraction
from math import factorial

import numpy as np

from osama.compositions import WEIGHTS, SafeTable, is_safe, key_of, safe_table
from osama.errors import LimitError
from osama.game.cards import TEN, values_of
from osama.game.position import Choice, Position
from osama.kernels import SCATTER, Ints, helper, kernel

EXACT_STOCK = 9
"""The most unseen cards for which the chance is worked out exactly."""

_LONGEST_KEYED = 15  # values that fit in one word
_ORDERS = np.array([factorial(count) for count in range(21)], np.int64)


def exact_chance(position: Position) -> Fraction:
    """The chance that best play wins this pass, knowing which cards the stock holds but not their order."""
    if len(position.stock) > EXACT_STOCK:
        raise LimitError(f"exact chances need a stock of at most {EXACT_STOCK} cards, not {len(position.stock)}")
    values = values_of(position.cards)
    if len(values) % 3 != position.rules.goal:
        return Fraction(0)
    unseen = sum(1 << 4 * card.value for card in position.stock)
    memo = np.full((1 << 2 * len(position.stock), 3), -1, np.int64)
    safe, row = safe_table(position.rules, values), np.array(values, np.int64)
    wins = winning_orders(
        row, 0, len(position.lineup), unseen, len(position.stock), key_of(values), position.rules.target, safe, memo
    )
    return Fraction(wins, factorial(len(position.stock)))


def chance_after(position: Position, choice: Choice) -> Fraction:
    """The exact chance after a move; or after dealing on, which with the stock out ends the pass."""
    if choice is not None:
        return exact_chance(position.remove(choice))
    total, values = Fraction(0), values_of(position.stock)
    for value in set(values):
        top = values.index(value)
        stock = (position.stock[top], *position.stock[:top], *position.stock[top + 1 :])
        total += Fraction(values.count(value), len(values)) * exact_chance(position._replace(stock=stock).deal())
    return total


@kernel
def winning_orders(
    row: Ints, left: int, right: int, unseen: int, stock: int, key: int, target: int, safe: SafeTable, memo: Ints
) -> int:
    """How many orders of the stock best play wins. `memo` has rows of (lineup, unseen, answer)."""
    if not is_safe(safe, key):
        return 0
    if right - left + stock <= 4:  # in a lineup of four, any three cards can be taken together
        return int(_ORDERS[stock])
    slot = lineup = -1
    if stock > 1 and right - left <= _LONGEST_KEYED:  # with fewer cards, looking up costs more than searching
        lineup = _packed(row, left, right)
        slot = (lineup * SCATTER + unseen) * SCATTER >> 32 & len(memo) - 1
        if memo[slot, 0] == lineup and memo[slot, 1] == unseen:
            return int(memo[slot, 2])

    best = 0
    for move in range(0 if right - left < 3 else 1 if right - left == 3 else 4):
        a = row[left] if move > 0 else row[right - 3]
        b = row[left + 1] if move > 1 else row[right - 2]
        c = row[left + 2] if move > 2 else row[right - 1]
        if (a + b + c) % 10 == target % 10:
            rest = key - WEIGHTS[a] - WEIGHTS[b] - WEIGHTS[c]
            best = max(
                best, winning_orders(row, left + move, right - 3 + move, unseen, stock, rest, target, safe, memo)
            )
    if stock and best < _ORDERS[stock]:
        dealing, covered = 0, row[right]
        for value in range(1, TEN + 1):
            count = unseen >> 4 * value & 15
            if count:
                row[right] = value
                fewer = unseen - (1 << 4 * value)
                dealing += count * winning_orders(row, left, right + 1, fewer, stock - 1, key, target, safe, memo)
        row[right] = covered  # a caller that took this card from the right still needs it
        best = max(best, dealing)

    if slot >= 0:
        memo[slot, 0], memo[slot, 1], memo[slot, 2] = lineup, unseen, best
    return best


@helper
def _packed(row: Ints, left: int, right: int) -> int:
    lineup = 0
    for place in range(left, right):
        lineup = lineup << 4 | row[place]
    return lineup
