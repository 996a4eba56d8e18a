"""A card of secret rules."""

from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from osama.batch.stats import Rate
from osama.deals.sources import Source
from osama.engine.view import View
from osama.game.cards import VALUES, Card, Composition, spell
from osama.game.rules import STANDARD, Move, Rules
from osama.secret_rules.card_file import are_values, read_card, rule_fields, rule_from, win_fields
from osama.secret_rules.forms import PASSES, Check, Checker, Form, table_of
from osama.secret_rules.rule import SecretRule
from osama.secret_rules.wording import breach

FORMAT_VERSION = 2
SHIPPED = Path(__file__).with_name("cards")


@dataclass(frozen=True)
class RuleCard:
    """Rules for avoiding fatal moves, easiest first, with what each is worth."""

    variant: Rules
    last_card: int | None  # the value that Osama must have
    rules: tuple[SecretRule, ...]
    plain_wins: Rate  # with no rules
    exact_wins: Rate  # with the exact test of safety
    seed: int
    compositions: int  # how many the rules were checked on, which is all that there are
    order: tuple[int, ...] = tuple(VALUES)  # of the values in the table of partners
    never_counting: "RuleCard | None" = None  # for a player who knows the cards only once the first stock is out
    version: int = FORMAT_VERSION

    @classmethod
    def shipped(cls, variant: Rules = STANDARD) -> "RuleCard":
        """The card that `discover` finds by default."""
        return _shipped(variant)

    @classmethod
    def load(cls, source: Source) -> "RuleCard":
        """Read what `as_json` wrote, in any version. Raises MalformedError if it is something else."""
        return read_card(source, _card_from)

    def as_json(self) -> dict[str, Any]:
        """The card's fields, in the version that it was read in."""
        fields = {
            "version": self.version,
            "targets": self.variant.totals,
            "jokers": self.variant.jokers,
            "last_card": self.last_card,
            "games": self.plain_wins.trials,
            "seed": self.seed,
            "compositions": self.compositions,
            "plain": win_fields(self.plain_wins),
            **_ladder_fields(self),
            "partners": self.partners,
        }
        if self.version > 1:
            fields["order"] = self.order
            fields["never_counting"] = self.never_counting and _ladder_fields(self.never_counting)
        return fields

    @cached_property
    def partners(self) -> dict[str, list[str]]:
        """For each value, the pairs that make a triplet with it. The values that are hardest to place come first."""
        table = table_of(self.variant.triplets, self.order)
        return {str(Card(value)): [spell(map(Card, pair)) for pair in pairs] for value, pairs in table.items()}

    def allows(self, view: View, move: Move) -> bool:
        """May this move be made? While the first stock lasts, a `wait` rule is the only one that applies."""
        if self._floor and view.pass_number == 1 and view.stock_size:
            return view.cards_left - 3 >= self._floor
        return self.objection(view.after(move).composition) is None

    def objection(self, counts: Composition) -> str | None:
        """What the first rule broken finds wrong with these cards, or None if they pass them all."""
        self.variant.check_counts(counts)
        failed = self._checker.first_failed(counts)
        return None if failed == PASSES else breach(self._checks[failed])

    @cached_property
    def _checks(self) -> list[Check]:
        return [check for rule in self.rules for check in rule.checks]

    @cached_property
    def _floor(self) -> int:
        return max((check.number for check in self._checks if check.form == Form.WAIT), default=0)

    @cached_property
    def _checker(self) -> Checker:
        return Checker(self._checks, table_of(self.variant.triplets, self.order))


def _ladder_fields(card: RuleCard) -> dict[str, Any]:
    return {"rules": [rule_fields(rule, card.version) for rule in card.rules], "exact": win_fields(card.exact_wins)}


def _card_from(fields: Any) -> RuleCard:
    version, last_card = fields["version"], fields["last_card"]
    order = tuple(fields.get("order", VALUES))
    if version not in range(1, FORMAT_VERSION + 1):
        raise ValueError(f"its version is {version!r}, and this program reads up to {FORMAT_VERSION}")
    values = order if last_card is None else (*order, last_card)
    if not are_values(values) or sorted(order) != list(VALUES):
        raise ValueError("last_card is not a value from 1 to 10, or order is not all of them")
    plain = Rate(int(fields["plain"]["wins"]), int(fields["games"]))

    def ladder(part: Any) -> dict[str, Any]:
        rules = tuple(rule_from(rule, last_card, plain) for rule in part["rules"])
        return {"rules": rules, "exact_wins": Rate(int(part["exact"]["wins"]), plain.trials)}

    card = RuleCard(
        Rules.parse(fields["targets"], fields["jokers"]),
        last_card,
        plain_wins=plain,
        seed=fields["seed"],
        compositions=fields["compositions"],
        order=order,
        version=version,
        **ladder(fields),
    )
    if never_counting := fields.get("never_counting"):
        return replace(card, never_counting=replace(card, **ladder(never_counting)))
    return card


def shipped_path(variant: Rules) -> Path:
    return SHIPPED / f"targets-{variant.target}{'-jokers' if variant.jokers else ''}.json"


@cache
def _shipped(variant: Rules) -> RuleCard:
    return RuleCard.load(shipped_path(variant))
