"""The strategy that a person with the rule card could play."""

from dataclasses import replace
from functools import cache
from typing import Annotated

import osama


def secret_rules(view: osama.View, rules: Annotated[int, range(21)] = 20, file: str = "") -> osama.Move | None:
    """Take the first triplet that the secret rules allow.

    `file` is a rule card to use in place of ours, and `rules` is how many of its rules to follow.
    """
    card = _card(view.rules, rules, file)
    return next((move for move in view.moves if not card.objection(view.after(move).composition)), None)


@cache
def _card(variant: osama.Rules, rules: int, file: str) -> osama.RuleCard:
    card = osama.RuleCard.load(file) if file else osama.RuleCard.shipped(variant)
    if card.variant != variant:
        raise osama.IllegalError(f"{file} is a card for {card.variant}, not {variant}")
    return replace(card, rules=card.rules[:rules])
