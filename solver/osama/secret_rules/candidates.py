"""Fill in the forms of rule from what a player sees in plain play."""

from collections import Counter
from itertools import product
from typing import NamedTuple

import numpy as np

from osama.deals.codes import values_in
from osama.deals.shuffled import RandomDeals
from osama.engine.compiled_game import WON
from osama.engine.kernels import Ints
from osama.engine.plain_game import PlainGame
from osama.game.cards import TEN, VALUES
from osama.game.defaults import MAX_PASSES
from osama.game.rules import Triplet
from osama.secret_rules.forms import Check, Checks, Form

LONGEST_LIST = 4
_MOST_RATIO = 2


class Experience(NamedTuple):
    """What someone knows who has always taken the first triplet on offer."""

    triplets: list[Triplet]  # all that he ever took
    last_card: int | None  # the value that was left in every one of his wins, if one was
    order: tuple[int, ...]  # of the values, from the one whose cards he was most often left with in a loss

    @classmethod
    def of(cls, deals: RandomDeals) -> "Experience":
        triplets, endings, stuck = set(), set(), Counter[int]()
        for number, deck in enumerate(values_in(deals.load().decks).tolist(), deals.first):
            game, left = PlainGame(deck, deals.rules, deals.seed, number, MAX_PASSES), Counter(deck)
            while view := game.view:
                triplets.add(taken := tuple(sorted(view.triplet(view.moves[0]))))
                left.subtract(taken)
                game.choose(view.moves[0])
            if game.outcome == WON:
                endings.add(next(left.elements(), None))
            else:
                stuck.update(left)
        order = sorted(VALUES, key=lambda value: -stuck[value] / deck.count(value))
        return cls(sorted(triplets), endings.pop() if len(endings) == 1 else None, tuple(order))


def candidates(seen: Experience) -> list[Checks]:
    """Every rule that the forms give, and that is short enough to remember."""
    last = seen.last_card
    each_value = [tuple(Check(form, (value,), keeps=last) for value in VALUES) for form in (Form.ORPHAN, Form.SHARING)]
    single = [
        *([Check(Form.MINIMUM, (last,))] if last else []),
        *each_value[0],
        *each_value[1],
        *(check for number in range(1, _MOST_RATIO + 1) for check in _ratios(seen, number)),
        Check(Form.LAYOUT, tuple(VALUES), keeps=last),
    ]
    return [*each_value, *((check,) for check in single)]


def _ratios(seen: Experience, number: int) -> list[Check]:
    """The ratios that every triplet keeps, less any that a stricter one implies."""
    counts = np.array([[three.count(value) for value in VALUES] for three in seen.triplets])
    levels = np.array([-1, 0, number])  # what a card adds: as one of the values, as neither, as one of the others
    grid = np.array(list(product(range(3), repeat=TEN)))
    sound = ((levels[grid] @ counts.T).min(axis=1) >= 0).reshape((3,) * TEN)
    strictest = sound.copy()
    for axis in range(TEN):
        strictest.swapaxes(0, axis)[1:] &= ~sound.swapaxes(0, axis)[:-1]

    def values_at(row: Ints, level: int) -> tuple[int, ...]:
        return tuple((np.flatnonzero(row == level) + 1).tolist())

    sides = [(values_at(row, 0), values_at(row, 2)) for row in grid[strictest.ravel()] if row.min() == 0]
    return [Check(Form.RATIO, *both, number, seen.last_card) for both in sides if max(map(len, both)) <= LONGEST_LIST]
