"""Checks in plain English. `steps` says how to make them by hand."""

import re
from collections.abc import Iterable, Sequence

from osama.game.cards import RANKS, TEN, VALUES, Card, Composition, spell, values_of
from osama.game.rules import Rules
from osama.secret_rules.forms import ALWAYS, Check, Checks, Form

_NUMBERS = {1: "one", 2: "two"}
_EXAMPLE = re.compile(r"With ([A2-9T ]+) in play, do not take ([A2-9T ]+):")


def rule_text(checks: Checks) -> str:
    """A rule as one sentence."""
    when = "" if checks[0].from_cards == ALWAYS else f"once {checks[0].from_cards} cards or fewer would be left, "
    sentence = when + _demand(checks)
    return f"{sentence[0].upper()}{sentence[1:]}."


def _demand(checks: Checks) -> str:
    check = checks[0]
    aside = f"with one {name_of(check.keeps)} set aside, " if check.keeps else ""
    every = len(checks) == len(VALUES)
    match check.form:
        case Form.MINIMUM:
            return f"never discard the last {name_of(check.values[0])}"
        case Form.ORPHAN:
            return f"leave no orphans: {aside}{'every card' if every else one_of(check.values[0])} needs two partners"
        case Form.SHARING | Form.PAIR:
            who = "the cards of any one value" if every else f"all the {plurals_of(check.values)}"
            return f"allow no sharing: {aside}{who} must fit into triplets at once"
        case Form.RATIO:
            most = f"{_NUMBERS[check.number]} of {set_of(check.values)}"
            return f"keep the balance: {aside}leave at most {most} for each of {set_of(check.others)}"
        case Form.LAYOUT:
            return f"lay the cards out: {aside}they must all fit into triplets"
        case Form.WAIT:
            return f"until the first stock is out, keep at least {check.number} cards in play"


def rule_reason(check: Check, rules: Rules) -> str:
    """Why a check loses nothing."""
    match check.form:
        case Form.MINIMUM:
            triplets, digit, osama = len(rules.deck) // 3, rules.target % 10, one_of(check.values[0])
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
            cards = "Every card but Osama" if check.keeps else "Every card"
            return f"{cards} has to leave in a triplet, so cards that do not all fit can never win."
        case Form.WAIT:
            return "So many cards can nearly always be played out, and by the end of the stock you have seen them all."


def breach(check: Check) -> str:
    """What is wrong with cards that fail a check, to follow "that leaves"."""
    kept = f" once {one_of(check.keeps)} is kept to be Osama" if check.keeps else ""
    match check.form:
        case Form.MINIMUM:
            return f"no {name_of(check.values[0])} to be Osama"
        case Form.ORPHAN:
            return f"{one_of(check.values[0])} with no partners{kept}"
        case Form.SHARING | Form.PAIR:
            return f"the {plurals_of(check.values)} too few partners to go round{kept}"
        case Form.RATIO:
            return f"too many of {set_of(check.values)} for the cards of {set_of(check.others)}{kept}"
        case Form.LAYOUT:
            return f"cards that do not all fit into triplets{kept}"
        case Form.WAIT:
            return f"fewer than {check.number} cards"


def example_text(before: Composition, triplet: Composition, check: Check) -> str:
    """An offer that fails a check, as the sentence that a card's file keeps."""
    return f"With {spell_counts(before)} in play, do not take {spell_counts(triplet)}: that leaves {breach(check)}."


def offer_in(example: str) -> tuple[list[int], list[int]] | None:
    """The values in play and the values on offer, if `example_text` wrote this sentence."""
    if not (found := _EXAMPLE.match(example)):
        return None
    before, triplet = ([RANKS.index(rank) + 1 for rank in cards.replace(" ", "")] for cards in found.groups())
    return before, triplet


def spell_values(values: Iterable[int]) -> str:
    """Values as cards, in the order given: `5 A T`."""
    return spell(map(Card, values))


def spell_counts(counts: Composition) -> str:
    """A composition as cards: `A 5 5 9 T`."""
    return " ".join(str(Card(value)) for value in VALUES for _ in range(counts[value]))


def set_of(values: Sequence[int]) -> str:
    return "/".join(str(Card(value)) for value in values)


def name_of(value: int) -> str:
    return {1: "ace", TEN: "ten"}.get(value, str(value))


def one_of(value: int) -> str:
    return f"{'an' if value in (1, 8) else 'a'} {name_of(value)}"


def plurals_of(values: Sequence[int]) -> str:
    return " and ".join(f"{name_of(value)}s" for value in values)
