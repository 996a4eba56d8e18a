"""Fill in the forms of rule from the safe compositions alone."""

from itertools import combinations, product
from typing import NamedTuple

import numpy as np

from osama.engine.kernels import Ints
from osama.game.cards import TEN, VALUES
from osama.game.rules import Triplet
from osama.secret_rules.forms import Check, Checker, Form

_MOST_RATIO = 2


class Arithmetic(NamedTuple):
    """What the safe compositions show about the deck."""

    last_card: int | None
    triplets: list[Triplet]

    @classmethod
    def of(cls, safe: Ints) -> "Arithmetic":
        """Osama is whatever every safe composition holds, and the next smallest are Osama and a triplet."""
        always = safe.min(axis=0)
        smallest = safe[safe.sum(axis=1) == always.sum() + 3] - always
        triplets = sorted(tuple(np.repeat(np.arange(TEN + 1), counts).tolist()) for counts in smallest)
        return cls(int(always.argmax()) or None, triplets)

    def checker(self, checks: list[Check]) -> Checker:
        return Checker(checks, self.triplets, self.last_card)


def candidates(arithmetic: Arithmetic) -> dict[Form, list[Check]]:
    """Every sound check of each form."""
    return {
        Form.MINIMUM: [Check(Form.MINIMUM, (value,)) for value in VALUES if value == arithmetic.last_card],
        Form.ORPHAN: [Check(Form.ORPHAN, (value,)) for value in VALUES],
        Form.RATIO: [check for number in range(1, _MOST_RATIO + 1) for check in _ratios(arithmetic.triplets, number)],
        Form.SHARING: [Check(Form.SHARING, (value,)) for value in VALUES],
        Form.PAIR: [Check(Form.PAIR, pair) for pair in combinations(VALUES, 2)],
    }


def _ratios(triplets: list[Triplet], number: int) -> list[Check]:
    """The ratios that every triplet keeps, less any that a stricter one implies."""
    counts = np.array([[three.count(value) for value in VALUES] for three in triplets])
    levels = np.array([-1, 0, number])  # what a card adds: as one of the values, as neither, as one of the others
    grid = np.array(list(product(range(3), repeat=TEN)))
    sound = ((levels[grid] @ counts.T).min(axis=1) >= 0).reshape((3,) * TEN)
    strictest = sound.copy()
    for axis in range(TEN):
        strictest.swapaxes(0, axis)[1:] &= ~sound.swapaxes(0, axis)[:-1]

    def values_at(row: Ints, level: int) -> tuple[int, ...]:
        return tuple((np.flatnonzero(row == level) + 1).tolist())

    rows = grid[strictest.ravel()]
    return [Check(Form.RATIO, values_at(row, 0), values_at(row, 2), number) for row in rows if row.min() == 0]
