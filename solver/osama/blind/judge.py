"""The judge: the chance of every choice, for all that show one to a person.

How hard it looks depends only on the size of the stock. So the choices of one position are searched equally deep,
and a move's chance is that of the position which it leaves.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from math import inf
from typing import NamedTuple

from osama.blind.estimates import BUDGET, Estimate, estimate, search_every_choice
from osama.blind.odds import chances_after
from osama.engine.view import View, position_of, view_of
from osama.errors import LimitError
from osama.game.cards import Card
from osama.game.position import Choice, Position, PositionLike
from osama.solving.solver import can_win

_MOST_EXACT = 10
"""With this many cards to come or fewer, the chances are exact."""

_EXACT_BUDGET = 6_000_000  # states, which only a lineup with very many runs of removals can use up
_LEAST_MISTAKE = 0.001  # even where the chances are exact


class _Effort(NamedTuple):
    """How deep an estimate looks, and how wrong it may be. results/README.md has the measured errors."""

    most_cards: int  # in the stock
    depth: int
    error: float


_EFFORTS = _Effort(14, 4, 0.08), _Effort(20, 3, 0.02), _Effort(32, 2, 0.01), _Effort(54, 2, 0.0075)


@dataclass(frozen=True)
class Judgement:
    """What each choice of a position is worth."""

    chances: Mapping[Choice, Fraction | float]  # of winning this pass: the legal moves in order, and then None
    exact: bool  # if so, they are Fractions
    error: float  # a gap between two of them that is no larger than this is no mistake
    estimates: tuple[Estimate, ...]  # the safe choices, best first. Ties go to the fewest further passes

    @property
    def best(self) -> Choice:
        """The choice to make. With dead cards it is None."""
        return self.estimates[0].move if self.estimates else None

    @property
    def chance(self) -> float:
        """That of the best choice."""
        return float(self.chances[self.best])

    def loss_by(self, choice: Choice) -> float:
        """The chance that a choice gives away, however little."""
        return self.chance - float(self.chances[choice])

    def is_fatal(self, choice: Choice) -> bool:
        return bool(self.estimates) and all(each.move != choice for each in self.estimates)

    def is_mistake(self, choice: Choice) -> bool:
        """A fatal move always is, even when this pass was past winning."""
        return self.is_fatal(choice) or self.loss_by(choice) > self.error


def judge(view: View | PositionLike) -> Judgement:
    """Weigh every choice by its chance of winning this pass, using only the cards that the view sees."""
    view = view_of(view)
    position, choices = position_of(view), (*view.moves, None)
    effort = next(each for each in _EFFORTS if view.stock_size <= each.most_cards)
    exact = _exact_chances(view, position, choices)
    chances: Mapping[Choice, Fraction | float] = exact or dict.fromkeys(choices, 0.0) | _estimated(view, effort.depth)
    passes = {each.move: each.passes for each in estimate(view._replace(upcoming=()), deepen=False)}
    safe = (choice for choice in choices if (position if choice is None else position.remove(choice)).is_safe)
    unranked = (Estimate(choice, float(chances[choice]), passes.get(choice, inf)) for choice in safe)
    estimates = tuple(sorted(unranked, key=lambda each: (-each.chance, each.passes)))
    return Judgement(chances, bool(exact), _LEAST_MISTAKE if exact else effort.error, estimates)


def _exact_chances(view: View, position: Position, choices: tuple[Choice, ...]) -> dict[Choice, Fraction]:
    """Or none, if they cannot be afforded."""
    if position.is_won or not position.is_safe:
        return dict.fromkeys(choices, Fraction(position.is_won))
    if view.upcoming and len(view.upcoming) == view.stock_size:
        face_up = position._replace(stock=tuple(map(Card, view.upcoming)))
        return {choice: Fraction(can_win(face_up.after(choice))) for choice in choices}
    if view.stock_size <= _MOST_EXACT and not view.upcoming:
        with suppress(LimitError):
            return dict(zip(choices, chances_after(position, choices, _EXACT_BUDGET, _MOST_EXACT), strict=True))
    return {}


def _estimated(view: View, depth: int) -> dict[Choice, float]:
    """The safe choices, at the greatest depth up to this one that the budget allows for all of them."""
    search, ranked = search_every_choice(view, 1, BUDGET, BUDGET, counts_passes=False)
    if search is not None:
        search.allow(4 * BUDGET // 3 ** len(search.seen))  # the more cards it sees, the less depth adds
        for deeper in range(2, depth + 1):
            again = search.rank(deeper)
            if search.is_over_budget:
                break
            ranked = again
    return {each.move: each.chance for each in ranked}
