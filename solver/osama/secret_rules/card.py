"""A card of secret rules."""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from osama.batch.stats import Rate
from osama.deals.sources import Source
from osama.engine.view import View
from osama.game.cards import VALUES, Card, Composition, spell
from osama.game.rules import STANDARD, Move, Rules
from osama.secret_rules.forms import ALWAYS, PASSES, Check, Checker, Checks, Form, table_of
from osama.secret_rules.wording import PROCEDURES, breach

FORMAT_VERSION = 2
SHIPPED = Path(__file__).with_name("cards")


@dataclass(frozen=True)
class SecretRule:
    """One rung of the ladder. A card of version 1 has no efforts."""

    checks: Checks
    text: str
    why: str
    example: str
    catches: Rate  # the fatal moves of greedy play that it forbids by itself
    wins: Rate  # for the first permitted move, under this rule and those before it
    effort: float | None = None  # the steps that it takes in a game, by hand, after those before it
    effort_interval: tuple[float, float] | None = None

    @property
    def how(self) -> str:
        """The way to check it by hand, whose steps are its effort."""
        return PROCEDURES[self.checks[0].form]

    @property
    def from_cards(self) -> int | None:
        """It is checked only if so many cards or fewer would be left; or always, if None."""
        return None if self.checks[0].from_cards == ALWAYS else self.checks[0].from_cards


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
    order: tuple[int, ...] = tuple(VALUES)  # of the table of partners
    never_counting: "RuleCard | None" = None  # for a player who knows the cards only once the first stock is out
    version: int = FORMAT_VERSION

    @classmethod
    def shipped(cls, variant: Rules = STANDARD) -> "RuleCard":
        """The card that `discover` finds by default."""
        return _shipped(variant)

    @classmethod
    def load(cls, source: Source) -> "RuleCard":
        """Read what `as_json` wrote, in any version. Raises MalformedError if it is something else."""
        from osama.secret_rules.card_file import read_card

        return read_card(source)

    def as_json(self) -> dict[str, Any]:
        from osama.secret_rules.card_file import card_fields

        return card_fields(self)

    @cached_property
    def partners(self) -> dict[str, list[str]]:
        """For each value, the pairs that make a triplet with it. The values that are hardest to place come first."""
        table = table_of(self.variant.triplets, self.order)
        return {str(Card(value)): [spell(map(Card, pair)) for pair in pairs] for value, pairs in table.items()}

    def allows(self, view: View, move: Move) -> bool:
        """May this move be made? A card that waits out the first stock asks nothing of the cards until then."""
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


def shipped_path(variant: Rules) -> Path:
    return SHIPPED / f"targets-{variant.target}{'-jokers' if variant.jokers else ''}.json"


@cache
def _shipped(variant: Rules) -> RuleCard:
    return RuleCard.load(shipped_path(variant))
