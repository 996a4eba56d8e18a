"""The strategy that a person with the rule card could play."""

from dataclasses import replace
from functools import cache
from typing import Annotated

import osama


def secret_rules(
    view: osama.View, rules: Annotated[int, range(21)] = 20, file: str = "", counts: bool = True
) -> osama.Move | None:
    """Take the first triplet that the secret rules allow.

    `file` is a rule card to use in place of ours. `rules` is how many of the card's rules to follow.
    `counts` says whether it knows which cards the first stock holds; if not, it follows the card for never counting.
    """
    card = _card(view.rules, rules, file, counts)
    return next((move for move in view.moves if card.allows(view, move)), None)


@cache
def _card(variant: osama.Rules, rules: int, file: str, counts: bool) -> osama.RuleCard:
    both = osama.RuleCard.load(file) if file else osama.RuleCard.shipped(variant)
    if both.variant != variant:
        raise osama.IllegalError(f"{file} is a card for {both.variant}, not {variant}")
    if (card := both if counts else both.never_counting) is None:
        raise osama.IllegalError(f"{file} has no rules for a player who never counts; run `osama discover` again")
    return replace(card, rules=card.rules[:rules])
