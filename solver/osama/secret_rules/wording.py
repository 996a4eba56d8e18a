"""Checks in plain English."""

from collections.abc import Sequence

from osama.game.cards import TEN, VALUES, Card, Composition, values_of
from osama.game.rules import Rules
from osama.secret_rules.forms import ALWAYS, Check, Checks, Form

_NUMBERS = {1: "one", 2: "two"}
_CROSS_OUT = (
    "Take the one that is highest in the table of partners, cross it out with its first pair that is there, and go on."
    " When stuck, put the last triplet back and try its next pair."
)
PROCEDURES = {
    Form.MINIMUM: "Look for one among the cards that would be left.",
    Form.ORPHAN: "For each value, go along its pairs in the table of partners until you find one that would be left.",
    Form.RATIO: "Count the cards of both kinds.",
    Form.SHARING: f"Think of one value's cards at a time. {_CROSS_OUT}",
    Form.PAIR: f"Think of the cards of those values. {_CROSS_OUT}",
    Form.LAYOUT: f"Write the cards down. {_CROSS_OUT}",
    Form.WAIT: "At each offer, see how many triplets you have taken.",
}
"""How to make each form of check by hand. `forms` counts the steps of just these."""


def rule_text(checks: Checks) -> str:
    """A rule as one sentence."""
    when = "" if checks[0].from_cards == ALWAYS else f"once {checks[0].from_cards} cards or fewer would be left, "
    sentence = when + _demand(checks)
    return f"{sentence[0].upper()}{sentence[1:]}."


def _demand(checks: Checks) -> str:
    check = checks[0]
    aside = f"with one {_name(check.keeps)} set aside, " if check.keeps else ""
    every = len(checks) == len(VALUES)
    match check.form:
        case Form.MINIMUM:
            return f"never discard the last {_name(check.values[0])}"
        case Form.ORPHAN:
            return f"leave no orphans: {aside}{'every card' if every else _one(check.values[0])} needs two partners"
        case Form.SHARING | Form.PAIR:
            who = "the cards of any one value" if every else f"all the {_plurals(check.values)}"
            return f"allow no sharing: {aside}{who} must fit into triplets at once"
        case Form.RATIO:
            most = f"{_NUMBERS[check.number]} of {_set(check.values)}"
            return f"keep the balance: {aside}leave at most {most} for each of {_set(check.others)}"
        case Form.LAYOUT:
            return f"lay the cards out: {aside}they must all fit into triplets"
        case Form.WAIT:
            return f"until the first stock is out, keep at least {check.number} cards in play"


def rule_reason(check: Check, rules: Rules) -> str:
    """Why a check loses nothing."""
    match check.form:
        case Form.MINIMUM:
            triplets, digit, osama = len(rules.deck) // 3, rules.target % 10, _one(check.values[0])
            return (
                f"The deck totals {sum(values_of(rules.deck))}. Each triplet's total ends in {digit}, so the total of"
                f" all {triplets} ends in {triplets * digit % 10}, and Osama must be {osama}."
            )
        case Form.ORPHAN:
            return "A card can only leave in a triplet, and discarded partners never come back."
        case Form.SHARING | Form.PAIR:
            return "Each card leaves just once, so two cards cannot count on the same partners."
        case Form.RATIO:
            return "Every triplet keeps this balance, so cards that split into triplets must keep it too."
        case Form.LAYOUT:
            return "This is the exact test. With more cards in play it takes longer, and very seldom fails."
        case Form.WAIT:
            return "So many cards are very seldom dead, and once the stock is out you have seen all that are in play."


def breach(check: Check) -> str:
    """What is wrong with cards that fail a check, to follow "that leaves"."""
    kept = f" once {_one(check.keeps)} is kept to be Osama" if check.keeps else ""
    match check.form:
        case Form.MINIMUM:
            return f"no {_name(check.values[0])} to be Osama"
        case Form.ORPHAN:
            return f"{_one(check.values[0])} with no partners{kept}"
        case Form.SHARING | Form.PAIR:
            return f"the {_plurals(check.values)} too few partners to go round{kept}"
        case Form.RATIO:
            return f"too many of {_set(check.values)} for the cards of {_set(check.others)}{kept}"
        case Form.LAYOUT:
            return f"cards that do not all fit into triplets{kept}"
        case Form.WAIT:
            return f"fewer than {check.number} cards"


def spell_counts(counts: Composition) -> str:
    """A composition as cards: `A 5 5 9 T`."""
    return " ".join(str(Card(value)) for value in VALUES for _ in range(counts[value]))


def _set(values: Sequence[int]) -> str:
    return "/".join(str(Card(value)) for value in values)


def _name(value: int) -> str:
    return {1: "ace", TEN: "ten"}.get(value, str(value))


def _one(value: int) -> str:
    return f"{'an' if value in (1, 8) else 'a'} {_name(value)}"


def _plurals(values: Sequence[int]) -> str:
    return " and ".join(f"{_name(value)}s" for value in values)
