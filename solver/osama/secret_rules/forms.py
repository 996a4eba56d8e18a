"""The general forms of secret rule, each carried out just as `wording` tells a player to.

A *check* is one thing to look at among the cards that a move would leave. A *step* is one look for a card or a pair,
one card counted or written down, or one triplet crossed out or put back.
"""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from osama.engine.kernels import Ints, helper, kernel
from osama.game.cards import TEN, VALUES, Composition
from osama.game.rules import Triplet

PASSES = -1
ALWAYS = 54


class Form(IntEnum):
    """The shapes that a secret rule can take."""

    MINIMUM = 0  # at least `number` cards of `values`
    ORPHAN = 1  # a card of this value needs one set of partners
    RATIO = 2  # at most `number` cards of `values` for each card of `others`
    SHARING = 3  # all cards of this value need partners at once
    PAIR = 4  # all cards of these two values need partners at once
    LAYOUT = 5  # all the cards need partners at once
    WAIT = 6  # at least `number` cards in play until the first stock is out; it asks nothing of what they are


class Check(NamedTuple):
    """One test that a rule makes of the cards that a move would leave."""

    form: Form
    values: tuple[int, ...]
    others: tuple[int, ...] = ()
    number: int = 1
    keeps: int | None = None  # the value of the card that is first set aside to be Osama
    from_cards: int = ALWAYS  # it is made only if so many cards or fewer would be left


Checks = tuple[Check, ...]


Partners = dict[int, list[tuple[int, ...]]]
"""The table of partners: the pairs that make a triplet with each value. Checks go through it in its order."""


def table_of(triplets: Sequence[Triplet], order: Sequence[int] = VALUES) -> Partners:
    """A table that has the values in this order, and first the pairs that use the earliest."""
    ranked = sorted(triplets, key=lambda three: sorted(map(order.index, three)))
    return {v: [t[: t.index(v)] + t[t.index(v) + 1 :] for t in ranked if v in t] for v in order}


class Checker:
    """Some checks, ready to be made on many compositions."""

    def __init__(self, checks: Sequence[Check], partners: Partners) -> None:
        rows = [(c.form, _bits(c.values), _bits(c.others), c.number, c.keeps or 0, c.from_cards) for c in checks]
        self._checks = np.array(rows, np.int64).reshape(-1, 6)
        # A row of triplets for each value, which comes first in them. Zeros end the row.
        self._table = np.zeros((TEN, 1 + max(map(len, partners.values())), 3), np.int64)
        for row, (value, pairs) in enumerate(partners.items()):
            self._table[row, :, 0], self._table[row, : len(pairs), 1:] = value, np.reshape(pairs, (-1, 2))

    def make(self, compositions: Ints) -> tuple[Ints, Ints]:
        """For each row of counts, the index of the first check that it fails, or PASSES; and the steps taken."""
        failed, steps = np.full(len(compositions), PASSES), np.zeros(len(compositions), np.int64)
        _make(self._checks, self._table, compositions.copy(), failed, steps)
        return failed, steps

    def first_failed(self, counts: Composition) -> int:
        """The index of the first check that one composition fails, or PASSES."""
        failed, _ = self.make(np.array([counts], np.int64))
        return int(failed[0])


def _bits(values: Sequence[int]) -> int:
    return sum(1 << value for value in set(values))


_EVERY_VALUE = _bits(VALUES)


@kernel
def _make(checks: Ints, table: Ints, compositions: Ints, failed: Ints, steps: Ints) -> None:
    for row in range(len(compositions)):
        counts = compositions[row]
        cards = _total(counts, _EVERY_VALUE)
        for index in range(len(checks)):
            if cards <= checks[index, 5] and not _holds(checks[index], table, counts, steps[row:]):
                failed[row] = index
                break


@helper
def _holds(check: Ints, table: Ints, counts: Ints, steps: Ints) -> bool:
    """Make one check, and add to `steps[0]`."""
    form, values, others, number, keeps, _ = check
    if form == Form.MINIMUM:
        steps[0] += 1
        return bool(_total(counts, values) >= number)
    if form == Form.WAIT:
        return True
    if form == Form.LAYOUT:
        steps[0] += _total(counts, _EVERY_VALUE)
        if keeps and not counts[keeps]:
            return False
    kept = min(counts[keeps], 1)
    counts[keeps] -= kept
    if form == Form.RATIO:
        steps[0] += _total(counts, values | others)
        holds = _total(counts, values) <= number * _total(counts, others)
    else:
        holds = _find_partners(counts, table, values, 0, 0, form == Form.ORPHAN, steps)
    counts[keeps] += kept
    return bool(holds)


@helper
def _total(counts: Ints, values: int) -> int:
    total = 0
    for value in range(1, TEN + 1):
        total += counts[value] * ((values >> value) & 1)
    return total


@kernel
def _find_partners(counts: Ints, table: Ints, values: int, row: int, place: int, just_one: bool, steps: Ints) -> bool:
    """Can all the cards of these values, from this row of the table on, be put in triplets at once? Or just one?

    Cards of a value are alike, so each tries only the pairs from its predecessor's `place` on.
    """
    while not (counts[table[row, 0, 0]] and (values >> table[row, 0, 0]) & 1):
        row, place = row + 1, 0
        if row == TEN:
            return True
    found = False
    while table[row, place, 1] and not found:
        triplet = table[row, place]
        steps[0] += 1
        _add(counts, triplet, -1)
        if counts[triplet[1]] >= 0 and counts[triplet[2]] >= 0:
            found = just_one or _find_partners(counts, table, values, row, place, just_one, steps)
            steps[0] += 0 if just_one else 1 if found else 2  # crossed out, and perhaps put back
        _add(counts, triplet, 1)
        place += 1
    return found


@helper
def _add(counts: Ints, triplet: Ints, copies: int) -> None:
    for place in range(3):
        counts[triplet[place]] += copies
