"""Reading a rule card's file, and the JSON of its rules and rates. `card` puts those parts together."""

import json
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from osama.batch.stats import Rate
from osama.deals.sources import Source, decoded, label, opened
from osama.errors import MalformedError, OsamaError, Place
from osama.game.cards import VALUES
from osama.secret_rules.forms import ALWAYS, Check, Form
from osama.secret_rules.rule import SecretRule
from osama.secret_rules.steps import how_text

T = TypeVar("T")
_LARGEST_FILE = 1_000_000


def read_card(source: Source, card_from: Callable[[Any], T]) -> T:
    """The card that a file's JSON makes. Whatever is wrong with the file or its fields raises MalformedError."""
    try:
        with opened(source) as stream:
            text = ""
            for block in decoded(stream):
                text += block
                if len(text) > _LARGEST_FILE:
                    raise ValueError("it is too large")
        return card_from(json.loads(text))
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError, OverflowError) as error:
        refusal = MalformedError(f"not a rule card from `osama discover`: {_reason(error)}")
        raise refusal.at(Place(label(source))) from None


def _reason(error: Exception) -> str:
    if isinstance(error, KeyError):
        return f"it lacks {error}"
    return error.cause if isinstance(error, OsamaError) else str(error)


def rule_fields(rule: SecretRule, version: int) -> dict[str, Any]:
    fields = {
        "text": rule.text,
        "why": rule.why,
        "example": rule.example,
        "catches": rule.catches.value,
        "caught": rule.catches.hits,
        **win_fields(rule.wins),
        "form": rule.checks[0].form.name.lower(),
        "checks": [{"values": check.values, "others": check.others, "number": check.number} for check in rule.checks],
    }
    if version > 1:
        fields |= {
            "from_cards": rule.from_cards,
            "how": rule.how,
            "effort": rule.effort,
            "effort_interval": rule.effort_interval,
            "fatal_moves": rule.catches.trials,
        }
    return fields


def win_fields(wins: Rate) -> dict[str, Any]:
    return {"wins": wins.hits, "win_rate": wins.value, "interval": [round(end, 6) for end in wins.wilson_interval]}


def rule_from(fields: Any, last_card: int | None, plain: Rate) -> SecretRule:
    """The rule that `rule_fields` wrote, on a card with this last card and these wins in plain play."""
    form = Form[fields["form"].upper()]
    keeps = None if form in (Form.MINIMUM, Form.WAIT) else last_card
    from_cards = ALWAYS if fields.get("from_cards") is None else fields["from_cards"]
    checks = tuple(
        Check(form, tuple(check["values"]), tuple(check["others"]), check["number"], keeps, from_cards)
        for check in fields["checks"]
    )
    if not checks or not all(map(_is_sensible, checks)):
        raise ValueError(f"a rule needs checks, with values from 1 to 10 and numbers from 0 to {ALWAYS}")
    effort = fields.get("effort")
    return SecretRule(
        checks,
        text=str(fields["text"]),
        why=str(fields["why"]),
        example=str(fields["example"]),
        catches=Rate(int(fields["caught"]), int(fields.get("fatal_moves", plain.trials - plain.hits))),
        wins=Rate(int(fields["wins"]), plain.trials),
        effort=None if effort is None else float(effort),
        effort_interval=tuple(fields.get("effort_interval") or ()) or None,
        how=str(fields.get("how") or how_text(checks)),
    )


def _is_sensible(check: Check) -> bool:
    in_range = check.number in range(ALWAYS + 1) and check.from_cards in range(ALWAYS + 1)
    has_values = bool(check.values) or check.form == Form.WAIT
    return in_range and has_values and are_values([*check.values, *check.others])


def are_values(values: Iterable[Any]) -> bool:
    """Is each of these the value of a card?"""
    return all(type(value) is int and value in VALUES for value in values)
