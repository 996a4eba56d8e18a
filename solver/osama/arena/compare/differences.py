"""The difference between two strategies, on the games that both played."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple

from osama.batch.stats import Paired, WaryMean, holm, holm_levels


class Measure(StrEnum):
    """What strategies are compared in."""

    WINS = "wins"
    FIRST_PASS_WINS = "first_pass_wins"

    @property
    def in_words(self) -> str:
        return "wins" if self is Measure.WINS else "first-pass wins"


@dataclass(frozen=True)
class Difference:
    """The first strategy's rate less the second's. In a comparison, the first is the higher ranked."""

    first: str
    second: str
    measure: Measure
    paired: Paired
    p_holm: float  # corrected for all the differences in the comparison
    level: float  # what that correction holds the uncorrected p-value to
    adjusted: WaryMean | None = None  # the difference with the luck taken out, which then takes the place of `paired`

    @property
    def value(self) -> float:
        """As a share of the games."""
        return self.paired.difference if self.adjusted is None else self.adjusted.value or 0.0

    @cached_property
    def p_value(self) -> float:
        """Uncorrected."""
        return (self.adjusted or self.paired).p_value

    @cached_property
    def interval(self) -> tuple[float, float]:
        """At least a 95% interval, widened by the same correction. It leaves out zero exactly when `is_real`."""
        return (self.adjusted or self.paired).interval_at(self.level)

    @property
    def is_real(self) -> bool:
        """Do the games show that the two differ?"""
        return self.p_value < self.level

    @property
    def is_nil(self) -> bool:
        """Did the two score alike in every game?"""
        return not (self.adjusted.squares if self.adjusted else self.paired.only_first + self.paired.only_second)

    def lead_of(self, name: str) -> "Lead":
        """The difference as one of the two sees it, in points."""
        low, high = self.interval
        if name == self.first:
            return Lead(100 * self.value, 100 * low, 100 * high)
        return Lead(-100 * self.value, -100 * high, -100 * low)

    def as_json(self) -> dict[str, Any]:
        paired = self.paired
        return {
            "first": self.first,
            "second": self.second,
            "measure": self.measure,
            "games": paired.trials,
            "only_first": paired.only_first,
            "only_second": paired.only_second,
            "adjusted": self.adjusted is not None,
            "difference": self.value,
            "interval": self.interval,
            "p": self.p_value,
            "p_holm": self.p_holm,
            "significant": self.is_real,
        }


class Lead(NamedTuple):
    """How far one strategy is ahead of another, in points, with the ends of the interval."""

    points: float
    least: float
    most: float

    @property
    def furthest(self) -> float:
        """The most by which either could be ahead."""
        return max(-self.least, self.most)


class Matchup(NamedTuple):
    """Two strategies in both measures."""

    wins: Difference
    first_pass_wins: Difference

    @property
    def behind(self) -> str | None:
        """The one that is shown to be behind, in wins or else in first-pass wins."""
        for difference in self:
            if difference.is_real:
                return difference.second if difference.value > 0 else difference.first
        return None


class Evidence(NamedTuple):
    """What the games say of one difference."""

    paired: Paired
    adjusted: WaryMean | None


def corrected(pairs: Mapping[tuple[str, str, Measure], Evidence]) -> tuple[Difference, ...]:
    """The differences of one comparison, from their evidence by two names and a measure."""
    p_values = [(adjusted or paired).p_value for paired, adjusted in pairs.values()]
    rows = zip(pairs.items(), holm(p_values), holm_levels(p_values), strict=True)
    return tuple(Difference(*names, each.paired, p_holm, level, each.adjusted) for (names, each), p_holm, level in rows)
