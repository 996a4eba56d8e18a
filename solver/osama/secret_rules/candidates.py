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
_LIMITED, _NEITHER, _OTHER = range(3)  # the parts that a value can have in a ratio, strictest first


class Experience(NamedTuple):
    """What someone knows who has always taken the first triplet on offer."""

    triplets: list[Triplet]  # all that he ever took
    last_card: int | None  # the value that was left in every one of his wins, if one was
    order: tuple[int, ...]  # the values, by how often their cards were left over in a loss, most often first

    @classmethod
    def of(cls, deals: RandomDeals) -> "Experience":
        triplets, endings, stuck = set(), set(), Counter[int]()
        for number, deck in enumerate(values_in(deals.load().decks).tolist(), deals.first):
            game = PlainGame(deck, deals.rules, deals.seed, number, MAX_PASSES)
            left = Counter(deck)
            while view := game.view:
                taken = tuple(sorted(view.triplet(view.moves[0])))
                triplets.add(taken)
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
    orphans = tuple(Check(Form.ORPHAN, (value,), keeps=last) for value in VALUES)
    sharing = tuple(Check(Form.SHARING, (value,), keeps=last) for value in VALUES)
    single = [
        *([Check(Form.MINIMUM, (last,))] if last else []),
        *orphans,
        *sharing,
        *(check for number in range(1, _MOST_RATIO + 1) for check in _ratios(seen, number)),
        Check(Form.LAYOUT, tuple(VALUES), keeps=last),
    ]
    return [orphans, sharing, *((check,) for check in single)]


def _ratios(seen: Experience, number: int) -> list[Check]:
    """The ratios that every triplet keeps, less any that a stricter one implies."""
    counts = np.array([[triplet.count(value) for value in VALUES] for triplet in seen.triplets])
    ratios = np.array(list(product((_LIMITED, _NEITHER, _OTHER), repeat=TEN)))  # each gives every value a part

    # A limited card weighs -1, and one of the others weighs `number`. A triplet keeps a ratio if it weighs 0 or more.
    weights = np.array([-1, 0, number])[ratios]
    is_sound = ((weights @ counts.T).min(axis=1) >= 0).reshape((3,) * TEN)  # with an axis for each value

    # Drop each ratio that stays sound when one value is given the next stricter part.
    is_strictest = is_sound.copy()
    for axis in range(TEN):
        is_strictest.swapaxes(0, axis)[1:] &= ~is_sound.swapaxes(0, axis)[:-1]

    checks = []
    for ratio in ratios[is_strictest.ravel()]:
        limited, others = _values_with(_LIMITED, ratio), _values_with(_OTHER, ratio)
        if limited and max(len(limited), len(others)) <= LONGEST_LIST:
            checks.append(Check(Form.RATIO, limited, others, number, seen.last_card))
    return checks


def _values_with(part: int, ratio: Ints) -> tuple[int, ...]:
    return tuple((np.flatnonzero(ratio == part) + 1).tolist())
