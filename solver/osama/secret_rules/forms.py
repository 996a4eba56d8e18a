"""The general forms of secret rule, each carried out just as `steps` tells a player to.

A *check* is one thing to look at among the cards that a move would leave. A *step* of effort is one look for a card or
a pair, one card counted or written down, or one triplet crossed out or put back. The card calls it an action.
"""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from osama.engine.kernels import Ints, helper, kernel, records
from osama.game.cards import TEN, VALUES, Composition
from osama.game.rules import Triplet

PASSES = -1
ALWAYS = 54
"""As `from_cards`, the size of the largest deck: a check is then made however many cards are left."""


class Form(IntEnum):
    """The shapes that a secret rule can take."""

    MINIMUM = 0  # at least `number` cards of `values`
    ORPHAN = 1  # a card of this value needs one set of partners
    RATIO = 2  # at most `number` cards of `values` for each card of `others`
    SHARING = 3  # all cards of this value need partners at once
    PAIR = 4  # all cards of these two values need partners at once
    LAYOUT = 5  # all the cards need partners at once
    WAIT = 6  # keep at least `number` cards in play, of any values, until the first stock is out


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
    """The table with its values in this order. Among a value's pairs, those that use earlier values come first."""
    ranked = sorted(triplets, key=lambda triplet: sorted(map(order.index, triplet)))
    return {value: [_without(value, triplet) for triplet in ranked if value in triplet] for value in order}


def _without(value: int, triplet: Triplet) -> tuple[int, ...]:
    place = triplet.index(value)
    return triplet[:place] + triplet[place + 1 :]


# The kernels take a Check as a record with the same fields, in which `values` and `others` are sets of bits.
# They take the table of partners as a row of these records for each value. A `first` of 0 ends a row.
_TRIPLET = ("value", "first", "second")


class Checker:
    """Some checks, ready to be made on many compositions."""

    def __init__(self, checks: Sequence[Check], partners: Partners) -> None:
        self._checks = records(len(checks), Check._fields)
        for index, check in enumerate(checks):
            values, others = _bits(check.values), _bits(check.others)
            self._checks[index] = check.form, values, others, check.number, check.keeps or 0, check.from_cards

        width = 1 + max(map(len, partners.values()))
        self._table = records(TEN * width, _TRIPLET).reshape(TEN, width)
        for row, (value, pairs) in zip(self._table, partners.items(), strict=False):
            row["value"] = value
            row[: len(pairs)] = [(value, *pair) for pair in pairs]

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
def _make(checks: Any, table: Any, compositions: Ints, failed: Ints, steps: Ints) -> None:
    for row in range(len(compositions)):
        counts = compositions[row]
        cards = _total(counts, _EVERY_VALUE)
        for index in range(len(checks)):
            if cards <= checks[index].from_cards and not _holds(checks[index], table, counts, steps[row:]):
                failed[row] = index
                break


@helper
def _holds(check: Any, table: Any, counts: Ints, steps: Ints) -> bool:
    """Make one check, and add the steps that it takes to `steps[0]`."""
    form, values, others, number, keeps = check.form, check.values, check.others, check.number, check.keeps
    if form == Form.MINIMUM:
        steps[0] += 1
        return bool(_total(counts, values) >= number)
    if form == Form.WAIT:
        return True
    if form == Form.LAYOUT:
        steps[0] += _total(counts, _EVERY_VALUE)
        if keeps and not counts[keeps]:
            return False
    kept = min(counts[keeps], 1)  # set aside to be Osama, and put back afterwards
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
    """How many cards have one of these values, which are a set of bits."""
    total = 0
    for value in range(1, TEN + 1):
        total += counts[value] * ((values >> value) & 1)
    return total


@helper
def _find_partners(counts: Ints, table: Any, values: int, row: int, place: int, just_one: bool, steps: Ints) -> bool:
    """Can all the cards of these values be put in triplets at once? With `just_one`, can the first of them?

    The search begins at this row and place of the table. Cards of one value are alike, so the next of them need
    not try the pairs that come before the one just used.
    """
    while not _has_card_among(counts, table[row, 0].value, values):
        row, place = row + 1, 0
        if row == TEN:
            return True
    found = False
    while table[row, place].first and not found:
        triplet = table[row, place]
        steps[0] += 1  # look for the pair
        _add(counts, triplet, -1)
        if counts[triplet.first] >= 0 and counts[triplet.second] >= 0:
            found = just_one or _find_partners(counts, table, values, row, place, just_one, steps)
            if not just_one:
                steps[0] += 1 if found else 2  # cross the triplet out, and put it back if that led nowhere
        _add(counts, triplet, 1)
        place += 1
    return found


@helper
def _has_card_among(counts: Ints, value: int, values: int) -> bool:
    """Is a card of this value left, and is the value in this set of bits?"""
    return bool(counts[value] and (values >> value) & 1)


@helper
def _add(counts: Ints, triplet: Any, copies: int) -> None:
    counts[triplet.value] += copies
    counts[triplet.first] += copies
    counts[triplet.second] += copies
