"""One secret rule, with what it is worth."""

from dataclasses import dataclass

from osama.batch.stats import Rate
from osama.secret_rules.forms import ALWAYS, Checks


@dataclass(frozen=True)
class SecretRule:
    """One rung of the ladder. A card of version 1 has no efforts."""

    checks: Checks
    text: str
    why: str
    example: str
    catches: Rate  # of the fatal moves that greedy play makes, those that this rule alone forbids
    wins: Rate  # for a player who takes the first move that this rule and those before it allow
    effort: float | None = None  # the steps a game that it adds to the rules before it, when checked by hand
    effort_interval: tuple[float, float] | None = None
    how: str = ""  # the way to check it by hand, as one paragraph

    @property
    def from_cards(self) -> int | None:
        """The rule is checked only if at most this many cards would be left. None means always."""
        return None if self.checks[0].from_cards == ALWAYS else self.checks[0].from_cards
