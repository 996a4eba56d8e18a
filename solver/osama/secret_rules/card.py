"""A card of secret rules, and its file."""

import json
from collections import Counter
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from osama.batch.stats import Rate
from osama.deals.sources import Source, decoded, label, opened
from osama.engine.kernels import Ints
from osama.errors import MalformedError
from osama.game.cards import VALUES, Card, Composition, composition, spell, values_of
from osama.game.position import Position
from osama.game.rules import STANDARD, Move, Rules
from osama.secret_rules.forms import PASSES, Check, Checker, Form, partners_of
from osama.secret_rules.wording import breach

FORMAT_VERSION = 1
SHIPPED = Path(__file__).with_name("cards")
UNEXPLAINED = "cards that cannot be played out, though they break no rule on the card"
_LARGEST_FILE = 1_000_000


@dataclass(frozen=True)
class SecretRule:
    """One rung of the ladder."""

    checks: tuple[Check, ...]
    text: str
    why: str
    example: str
    catches: Rate  # the fatal moves of greedy play that it forbids by itself
    wins: Rate  # for the first permitted move, under this rule and those before it


@dataclass(frozen=True)
class RuleCard:
    """Rules for avoiding fatal moves, easiest first, with what each is worth."""

    variant: Rules
    last_card: int | None  # the value that Osama must have
    rules: tuple[SecretRule, ...]
    plain_wins: Rate  # with no rules
    exact_wins: Rate  # with the exact test of safety
    seed: int
    compositions: int  # on all of which the rules were checked

    @classmethod
    def shipped(cls, variant: Rules = STANDARD) -> "RuleCard":
        """The card that `discover` finds by default."""
        return _shipped(variant)

    @classmethod
    def load(cls, source: Source) -> "RuleCard":
        """Read what `as_json` wrote. Raises MalformedError if it is something else."""
        try:
            with opened(source) as stream:
                text = ""
                for block in decoded(stream):
                    if len(text := text + block) > _LARGEST_FILE:
                        raise ValueError("it is too large")
            return _from_json(json.loads(text))
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            reason = (
                f"it lacks {error}" if isinstance(error, KeyError) else str(error).removeprefix(f"{label(source)}: ")
            )
            raise MalformedError(f"{label(source)}: not a rule card from `osama discover`: {reason}") from None

    @cached_property
    def partners(self) -> dict[str, list[str]]:
        """For each value, the pairs that make a triplet with it."""
        triplets = self.variant.triplets
        return {str(Card(value)): [spell(map(Card, pair)) for pair in partners_of(value, triplets)] for value in VALUES}

    def objection(self, counts: Composition) -> str | None:
        """What the easiest rule broken finds wrong with these cards, or None if they pass them all."""
        failed = self._checker.first_failed(np.array([counts], np.int64))[0]
        return None if failed == PASSES else self._breaches[failed]

    def objections(self, dead: Ints) -> Counter[str]:
        """How often each thing is wrong with some dead compositions, one a row."""
        counts = np.bincount(self._checker.first_failed(dead) - PASSES).tolist()
        found: Counter[str] = Counter()
        for text, count in zip([UNEXPLAINED, *self._breaches], counts, strict=False):
            found[text] += count
        return +found

    def as_json(self) -> dict[str, Any]:
        rules = [
            {
                "text": rule.text,
                "why": rule.why,
                "example": rule.example,
                "catches": rule.catches.value,
                "caught": rule.catches.hits,
                **_win_fields(rule.wins),
                "form": rule.checks[0].form.name.lower(),
                "checks": [{"values": c.values, "others": c.others, "number": c.number} for c in rule.checks],
            }
            for rule in self.rules
        ]
        return {
            "version": FORMAT_VERSION,
            "targets": self.variant.totals,
            "jokers": self.variant.jokers,
            "last_card": self.last_card,
            "games": self.plain_wins.trials,
            "seed": self.seed,
            "compositions": self.compositions,
            "plain": _win_fields(self.plain_wins),
            "rules": rules,
            "exact": _win_fields(self.exact_wins),
            "partners": self.partners,
        }

    @cached_property
    def _checks(self) -> list[Check]:
        return [check for rule in self.rules for check in rule.checks]

    @cached_property
    def _breaches(self) -> list[str]:
        return [breach(check) for check in self._checks]

    @cached_property
    def _checker(self) -> Checker:
        return Checker(self._checks, self.variant.triplets, self.last_card)


def why_fatal(position: Position, move: Move) -> str | None:
    """A fatal move explained by the simplest rule it breaks, as in "that leaves a 5 with no partners".

    None if the move is not fatal.
    """
    after = position.remove(move)
    if after.is_safe or not position.is_safe:
        return None
    return f"that leaves {_shipped(position.rules).objection(composition(values_of(after.cards))) or UNEXPLAINED}"


def shipped_path(variant: Rules) -> Path:
    return SHIPPED / f"targets-{variant.target}{'-jokers' if variant.jokers else ''}.json"


@cache
def _shipped(variant: Rules) -> RuleCard:
    return RuleCard.load(shipped_path(variant))


def _win_fields(wins: Rate) -> dict[str, Any]:
    return {"wins": wins.hits, "win_rate": wins.value, "interval": [round(end, 6) for end in wins.interval]}


def _from_json(card: Any) -> RuleCard:
    if card["version"] != FORMAT_VERSION:
        raise ValueError(f"its version is {card['version']!r}, and this program reads {FORMAT_VERSION}")
    games, plain = int(card["games"]), int(card["plain"]["wins"])
    rules = tuple(
        SecretRule(
            tuple(_check(Form[rule["form"].upper()], **check) for check in rule["checks"]),
            text=str(rule["text"]),
            why=str(rule["why"]),
            example=str(rule["example"]),
            catches=Rate(int(rule["caught"]), games - plain),
            wins=Rate(int(rule["wins"]), games),
        )
        for rule in card["rules"]
    )
    if card["last_card"] not in (None, *VALUES):
        raise ValueError("last_card is not a value from 1 to 10")
    variant, exact = Rules.parse(card["targets"], card["jokers"]), Rate(int(card["exact"]["wins"]), games)
    return RuleCard(variant, card["last_card"], rules, Rate(plain, games), exact, card["seed"], card["compositions"])


def _check(form: Form, values: list[int], others: list[int], number: int) -> Check:
    if (
        not values
        or not all(type(value) is int and value in VALUES for value in [*values, *others])
        or number not in range(19)
    ):
        raise ValueError("a check has values outside 1 to 10, or a number outside 0 to 18")
    return Check(form, tuple(values), tuple(others), number)
