"""Checks in plain English."""

from collections.abc import Sequence

from osama.game.cards import TEN, VALUES, Card, Composition
from osama.secret_rules.forms import Check, Form

_NUMBERS = {1: "one", 2: "two", 3: "three"}


def rule_text(checks: Sequence[Check], last_card: int | None) -> str:
    """Checks of one form, as one sentence."""
    aside = f"with one {_name(last_card)} set aside, " if last_card else ""
    subjects = sorted(check.values for check in checks)
    every = len(subjects) == len(VALUES)
    singles = _listed([_name(values[0]) + "s" for values in subjects])
    match checks[0].form:
        case Form.MINIMUM:
            return f"Never discard the last {_listed([_name(values[0]) for values in subjects], 'or the last')}."
        case Form.ORPHAN:
            who = "every card left" if every else f"any {singles} left"
            return f"Leave no orphans: {aside}{who} must still have two partners to make a triplet with."
        case Form.SHARING:
            who = "all the cards of any one value" if every else f"for each of {singles}, all of them"
            return f"No sharing: {aside}{who} must fit into triplets at once, with no partner used twice."
        case Form.PAIR:
            pairs = _listed(["-".join(map(_letter, values)) for values in subjects])
            return f"Watch the rivals {pairs}: {aside}all the cards of both values must fit into triplets at once."
        case Form.RATIO:
            return f"Keep the balance: {aside}leave {'; and '.join(map(_ratio, checks))}."


def rule_reason(checks: Sequence[Check], total: int, triplets: int, target: int) -> str:
    """Why checks of one form never forbid a safe move, for a deck of this total and so many triplets."""
    match checks[0].form:
        case Form.MINIMUM:
            return (
                f"The deck totals {total}. Each triplet's total ends in {target % 10}, so the total of all {triplets}"
                f" ends in {triplets * target % 10}, and Osama must be {_one(checks[0].values[0])}."
            )
        case Form.ORPHAN:
            return "A card can only leave in a triplet, and discarded partners never come back."
        case Form.SHARING:
            return "Each card leaves just once, so cards of one value cannot all count on the same partners."
        case Form.PAIR:
            return "Two values may each have partners enough, and yet be counting on the same cards."
        case Form.RATIO:
            return "Every triplet keeps this balance, so cards that split into triplets must keep it too."


def breach(check: Check) -> str:
    """What is wrong with cards that fail a check, to follow "that leaves"."""
    value = check.values[0]
    match check.form:
        case Form.MINIMUM:
            return f"no {_name(value)} to be Osama"
        case Form.ORPHAN:
            return f"{_one(value)} with no partners"
        case Form.SHARING | Form.PAIR:
            return f"the {_listed([_name(value) + 's' for value in check.values])} too few partners to go round"
        case Form.RATIO:
            return f"too many of {_set(check.values)} for the cards of {_set(check.others)}"


def spell_counts(counts: Composition) -> str:
    """A composition as cards: `A 5 5 9 T`."""
    return " ".join(_letter(value) for value in VALUES for _ in range(counts[value]))


def _ratio(check: Check) -> str:
    return (
        f"at most {_NUMBERS.get(check.number, check.number)} of {_set(check.values)} for each of {_set(check.others)}"
    )


def _letter(value: int) -> str:
    return str(Card(value))


def _set(values: Sequence[int]) -> str:
    return "/".join(map(_letter, values))


def _name(value: int) -> str:
    return {1: "ace", TEN: "ten"}.get(value, str(value))


def _one(value: int) -> str:
    return f"{'an' if value in (1, 8) else 'a'} {_name(value)}"


def _listed(words: Sequence[str], last: str = "and") -> str:
    return words[0] if len(words) == 1 else f"{', '.join(words[:-1])} {last} {words[-1]}"
