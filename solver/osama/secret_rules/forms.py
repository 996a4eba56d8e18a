"""The general forms of secret rule. Which cards they are about is left for discovery to find.

A *check* is one thing to look at among the cards that a move would leave. All but a minimum are
made with Osama set aside.
"""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from osama.engine.kernels import Ints, helper, kernel
from osama.game.cards import TEN
from osama.game.rules import Triplet

PASSES = -1


class Form(IntEnum):
    """From the easiest to apply to the hardest."""

    MINIMUM = 0  # at least `number` cards of `values`
    ORPHAN = 1  # a card of this value needs one set of partners
    RATIO = 2  # at most `number` cards of `values` for each card of `others`
    SHARING = 3  # all cards of this value need partners at once
    PAIR = 4  # all cards of these two values need partners at once


EFFORT = {Form.MINIMUM: 1, Form.ORPHAN: 1, Form.RATIO: 3, Form.SHARING: 3, Form.PAIR: 6}
"""Our judgement of what one check costs a player."""


class Check(NamedTuple):
    form: Form
    values: tuple[int, ...]
    others: tuple[int, ...] = ()
    number: int = 1


class Checker:
    """Some checks, ready to be made on many compositions."""

    def __init__(self, checks: Sequence[Check], triplets: Sequence[Triplet], last_card: int | None) -> None:
        rows = [(c.form, _bits(c.values), _bits(c.others), c.number, c.values[0], c.values[-1]) for c in checks]
        self._checks, self._last_card = np.array(rows, np.int64).reshape(-1, 6), last_card or 0
        # For each value, the pairs that complete it, ended by zeros.
        self._partners = np.zeros((TEN + 1, len(triplets) + 1, 2), np.int64)
        for value in range(1, TEN + 1):
            for place, pair in enumerate(partners_of(value, triplets)):
                self._partners[value, place] = pair

    def first_failed(self, compositions: Ints) -> Ints:
        """For each row of counts, the index of the first check that it fails, or PASSES."""
        found = np.empty(len(compositions), np.int64)
        _first_failed(self._checks, self._partners, self._last_card, compositions, np.empty(TEN + 1, np.int64), found)
        return found


def partners_of(value: int, triplets: Sequence[Triplet]) -> list[tuple[int, ...]]:
    """The pairs that make a triplet with a value."""
    return [three[: three.index(value)] + three[three.index(value) + 1 :] for three in triplets if value in three]


def _bits(values: Sequence[int]) -> int:
    return sum(1 << value for value in set(values))


@kernel
def _first_failed(checks: Ints, partners: Ints, last_card: int, compositions: Ints, counts: Ints, found: Ints) -> None:
    for row in range(len(compositions)):
        for value in range(TEN + 1):
            counts[value] = max(0, compositions[row, value] - (value == last_card))
        found[row] = PASSES
        for index in range(len(checks)):
            form, values, others, number, first, second = checks[index]
            if form == Form.MINIMUM:
                holds = _total(compositions[row], values) >= number
            elif form == Form.RATIO:
                holds = _total(counts, values) <= number * _total(counts, others)
            else:
                holds = _find_partners(counts, partners, first, second, 0, form == Form.ORPHAN)
            if not holds:
                found[row] = index
                break


@helper
def _total(counts: Ints, values: int) -> int:
    total = 0
    for value in range(1, TEN + 1):
        total += counts[value] * (values >> value & 1)
    return total


@kernel
def _find_partners(counts: Ints, partners: Ints, first: int, second: int, start: int, just_one: bool) -> bool:
    """Can all cards of the first value, and then of the second, be put in triplets at once? Or just one?

    Cards of a value are alike, so each tries only the pairs from its predecessor's on.
    """
    if counts[first] == 0:
        if counts[second] == 0:
            return True
        first, start = second, 0
    place, found = start, False
    while partners[first, place, 0] and not found:
        one, other = partners[first, place, 0], partners[first, place, 1]
        counts[first] -= 1
        counts[one] -= 1
        counts[other] -= 1
        if counts[one] >= 0 and counts[other] >= 0:
            found = just_one or _find_partners(counts, partners, first, second, place, just_one)
        counts[first] += 1
        counts[one] += 1
        counts[other] += 1
        place += 1
    return found
