"""The judge of choices made with the stock face down, for a strategy's review and for a player's alike."""

from osama.blind.estimates import BUDGET, estimate
from osama.engine.view import View
from osama.game.position import Choice

_ERRORS = {11: 0.05, 20: 0.02, 54: 0.0075}
"""For stocks up to each size. Between close choices, 19 gaps in 20 were this near an exact or a deeper search's."""


def chances_of_choices(view: View, budget: int = BUDGET) -> dict[Choice, float]:
    """The chance of winning this pass after each safe choice, with the judge's own choice first."""
    return {each.move: each.chance for each in estimate(view, budget=budget)}


def error_at(stock_size: int) -> float:
    """A gap between two estimates that is no larger than this may be the estimates' own error."""
    return next(error for most, error in _ERRORS.items() if stock_size <= most)
