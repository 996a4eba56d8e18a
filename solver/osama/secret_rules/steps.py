"""Each rule as numbered steps. Followed to the letter, they give the verdict that `forms` gives."""

from osama.game.cards import VALUES
from osama.secret_rules.forms import ALWAYS, Check, Checks, Form
from osama.secret_rules.wording import name_of, plurals_of

Steps = dict[str, str]
"""Steps in order, by name. Until they are numbered, one step refers to another as `{name}`."""


def steps_of(checks: Checks, onward: str) -> Steps:
    """A rule's steps. `onward` is what to do with an offer that passes, such as "take it" or "go on to rule 2"."""
    steps = size_step(checks[0], onward) | _method(checks, onward)
    numbers = {name: number for number, name in enumerate(steps, 1)}
    return {name: step.format_map(numbers) for name, step in steps.items()}


def how_text(checks: Checks) -> str:
    """The steps as one paragraph, which is true wherever the rule stands on a card."""
    steps = steps_of(checks, "go on to the next rule (after the last, take it)")
    return " ".join(f"{number}. {step}" for number, step in enumerate(steps.values(), 1))


def size_step(check: Check, onward: str) -> Steps:
    """The step that skips a rule while many cards are left, if the rule has one."""
    if check.from_cards == ALWAYS:
        return {}
    return {"size": f"If more than {check.from_cards} cards would be left, {onward}."}


def _method(checks: Checks, onward: str) -> Steps:
    check = checks[0]
    match check.form:
        case Form.WAIT:
            return _waiting(check, onward)
        case Form.MINIMUM:
            return _minimums(checks, onward)
        case Form.RATIO:
            return _listing(check) | _ratios(checks, onward)
        case Form.ORPHAN:
            return _listing(check) | _orphans(checks, onward)
        case Form.SHARING | Form.PAIR | Form.LAYOUT:
            return _listing(check) | _picking(checks, onward) | _FITTING


def _waiting(check: Check, onward: str) -> Steps:
    return {
        "stock": f"If the first pass is over, or its stock is empty, {onward}.",
        "count": "Count the cards that would be left: the whole deck, less three for each triplet, this one included.",
        "verdict": f"If there are fewer than {check.number}, leave it. Otherwise take it, and skip the other rules.",
    }


def _minimums(checks: Checks, onward: str) -> Steps:
    steps = {}
    for place, check in enumerate(checks):
        too_few = "there are none" if check.number == 1 else f"there are fewer than {check.number}"
        steps[f"look {place}"] = f"Look for {plurals_of(check.values)} among the cards that would be left."
        steps[f"verdict {place}"] = f"If {too_few}, leave it."
    steps[f"verdict {len(checks) - 1}"] += f" Otherwise {onward}."
    return steps


def _listing(check: Check) -> Steps:
    step = "List the cards that would be left."
    if check.keeps and check.form == Form.LAYOUT:
        osama = name_of(check.keeps)
        step += f" If there is no {osama}, leave it. Otherwise take one {osama} off the list to be Osama."
    elif check.keeps:
        step += f" Take one {name_of(check.keeps)} off the list to be Osama, if there is one."
    return {"list": step}


def _ratios(checks: Checks, onward: str) -> Steps:
    steps = {}
    for place, check in enumerate(checks):
        limit = {1: "", 2: "twice "}.get(check.number, f"{check.number} times ")
        steps[f"count {place}"] = (
            f"Count the listed {plurals_of(check.values)}, and then the listed {plurals_of(check.others)}."
            f" If the first count is more than {limit}the second, leave it."
        )
    return steps | {"verdict": f"Otherwise {onward}."}


def _orphans(checks: Checks, onward: str) -> Steps:
    values = [check.values[0] for check in checks]
    if len(values) == 1:
        which, again = f"one listed {name_of(values[0])}", onward
    else:
        among = "" if len(values) == len(VALUES) else f", among the {plurals_of(values)}"
        which = f"one listed card of a value that you have not tried yet{among}"
        again = "uncover the card and go back to step {cover}"
    return {
        "cover": f"Cover {which}, since a card cannot be its own partner. If there is none, {onward}.",
        "look": "Look along its row of the table for a pair among the listed cards that are not covered."
        f" If you find one, {again}.",
        "verdict": "If you find none, leave it.",
    }


def _picking(checks: Checks, onward: str) -> Steps:
    """The steps that say which card is to be put in a triplet next."""
    values = checks[0].values
    if len(values) == len(VALUES):
        which = "the uncrossed card whose row is nearest the top of the table"
    elif len(checks) > 1:
        which = "an uncrossed card of the chosen kind"
    elif len(values) == 1:
        which = f"an uncrossed {name_of(values[0])}"
    else:
        which = f"an uncrossed card from the {plurals_of(values)}"
    if len(checks) == 1:
        return {"pick": f"From the list, pick {which}. If there is none, {onward}."}

    if len(checks) == len(VALUES) and len(values) == 1:
        choice = "a listed value that you have not chosen yet"
    else:
        choice = f"the next of these kinds: {'; '.join(plurals_of(check.values) for check in checks)}"
    return {
        "choose": f"Start afresh, with no card crossed out and no triplet noted. Choose {choice}."
        f" If there is none, {onward}.",
        "pick": f"From the list, pick {which}. If there is none, go back to step {{choose}}.",
    }


_FITTING = {
    "look": "Cross that card out, and look along its row of the table for the first pair among the uncrossed cards."
    " Start at the left, or, if your last noted triplet began with the same value, at that triplet's pair.",
    "found": "If you find a pair, cross it out, note the card and its pair as a triplet, and go back to step {pick}.",
    "stuck": "If you find none, uncross the card. If any triplet is noted, erase the last one, uncross only its pair,"
    " look further along its first card's row for a later pair, and go back to step {found}.",
    "verdict": "If there was no triplet to erase, leave it.",
}
