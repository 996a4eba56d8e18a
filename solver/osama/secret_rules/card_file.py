"""A rule card as JSON. A card is written in the version that it was read in."""

import json
from dataclasses import replace
from typing import Any

from osama.batch.stats import Rate
from osama.deals.sources import Source, decoded, label, opened
from osama.errors import MalformedError
from osama.game.cards import VALUES
from osama.game.rules import Rules
from osama.secret_rules.card import FORMAT_VERSION, RuleCard, SecretRule
from osama.secret_rules.forms import ALWAYS, Check, Form

_LARGEST_FILE = 1_000_000


def card_fields(card: RuleCard) -> dict[str, Any]:
    fields = {
        "version": card.version,
        "targets": card.variant.totals,
        "jokers": card.variant.jokers,
        "last_card": card.last_card,
        "games": card.plain_wins.trials,
        "seed": card.seed,
        "compositions": card.compositions,
        "plain": _win_fields(card.plain_wins),
        **_ladder_fields(card),
        "partners": card.partners,
    }
    his = card.never_counting and _ladder_fields(card.never_counting)
    return fields if card.version == 1 else fields | {"order": card.order, "never_counting": his}


def _ladder_fields(card: RuleCard) -> dict[str, Any]:
    return {"rules": [_rule_fields(rule, card.version) for rule in card.rules], "exact": _win_fields(card.exact_wins)}


def _rule_fields(rule: SecretRule, version: int) -> dict[str, Any]:
    fields = {
        "text": rule.text,
        "why": rule.why,
        "example": rule.example,
        "catches": rule.catches.value,
        "caught": rule.catches.hits,
        **_win_fields(rule.wins),
        "form": rule.checks[0].form.name.lower(),
        "checks": [{"values": c.values, "others": c.others, "number": c.number} for c in rule.checks],
    }
    later = {name: getattr(rule, name) for name in ("from_cards", "how", "effort", "effort_interval")}
    return fields if version == 1 else fields | later | {"fatal_moves": rule.catches.trials}


def _win_fields(wins: Rate) -> dict[str, Any]:
    return {"wins": wins.hits, "win_rate": wins.value, "interval": [round(end, 6) for end in wins.interval]}


def read_card(source: Source) -> RuleCard:
    try:
        with opened(source) as stream:
            text = ""
            for block in decoded(stream):
                if len(text := text + block) > _LARGEST_FILE:
                    raise ValueError("it is too large")
        return _card(json.loads(text))
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError, OverflowError) as error:
        reason = f"it lacks {error}" if isinstance(error, KeyError) else str(error).removeprefix(f"{label(source)}: ")
        raise MalformedError(f"{label(source)}: not a rule card from `osama discover`: {reason}") from None


def _card(fields: Any) -> RuleCard:
    version, last, order = fields["version"], fields["last_card"], tuple(fields.get("order", VALUES))
    if version not in range(1, FORMAT_VERSION + 1):
        raise ValueError(f"its version is {version!r}, and this program reads up to {FORMAT_VERSION}")
    if not _are_values([*order, *([] if last is None else [last])]) or sorted(order) != list(VALUES):
        raise ValueError("last_card is not a value from 1 to 10, or order is not all of them")
    plain = Rate(int(fields["plain"]["wins"]), int(fields["games"]))

    def ladder(part: Any) -> dict[str, Any]:
        rules = tuple(_rule(rule, last, plain) for rule in part["rules"])
        return {"rules": rules, "exact_wins": Rate(int(part["exact"]["wins"]), plain.trials)}

    variant, run = Rules.parse(fields["targets"], fields["jokers"]), {k: fields[k] for k in ("seed", "compositions")}
    card = RuleCard(variant, last, plain_wins=plain, order=order, version=version, **run, **ladder(fields))
    his = fields.get("never_counting")
    return replace(card, never_counting=replace(card, **ladder(his))) if his else card


def _rule(fields: Any, last_card: int | None, plain: Rate) -> SecretRule:
    form, point, effort = Form[fields["form"].upper()], fields.get("from_cards"), fields.get("effort")
    keeps, point = None if form in (Form.MINIMUM, Form.WAIT) else last_card, ALWAYS if point is None else point
    checks = [Check(form, tuple(c["values"]), tuple(c["others"]), c["number"], keeps, point) for c in fields["checks"]]
    if not checks or not all(map(_is_sensible, checks)):
        raise ValueError(f"a rule needs checks, with values from 1 to 10 and numbers from 0 to {ALWAYS}")
    return SecretRule(
        tuple(checks),
        text=str(fields["text"]),
        why=str(fields["why"]),
        example=str(fields["example"]),
        catches=Rate(int(fields["caught"]), int(fields.get("fatal_moves", plain.trials - plain.hits))),
        wins=Rate(int(fields["wins"]), plain.trials),
        effort=None if effort is None else float(effort),
        effort_interval=tuple(fields.get("effort_interval") or ()) or None,
    )


def _is_sensible(check: Check) -> bool:
    in_range = check.number in range(ALWAYS + 1) and check.from_cards in range(ALWAYS + 1)
    return in_range and (bool(check.values) or check.form == Form.WAIT) and _are_values([*check.values, *check.others])


def _are_values(values: list[Any]) -> bool:
    return all(type(value) is int and value in VALUES for value in values)
