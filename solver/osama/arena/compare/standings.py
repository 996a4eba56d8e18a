"""One strategy's results in a comparison, and the difference between two on the games that both played."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple

from osama.arena.failures import Failure
from osama.batch.stats import Mean, Paired, Rate, WaryMean, adjusted_as_json, as_share, holm, holm_levels

NO_LUCK = Mean(0, 0.0, 0.0)
_DIGITS_OF_A_SCORE = 9  # so that equal points give equal scores, however the two rates were rounded


class Absentee(NamedTuple):
    """An entry of a folder that could not be loaded."""

    name: str
    reason: str  # with any traceback


@dataclass(frozen=True)
class Standing:
    """One strategy's results. An error counts as a game played and not won, but not as a loss."""

    name: str
    sees: int
    wins: Rate
    first_pass_wins: Rate
    passes: Mean  # over won games
    won_in: dict[int, int]  # games by the passes that they took
    converted: Rate  # first-pass wins among the winnable deals
    lost: int  # each lost game has exactly one fatal move, and no other game has any
    fatal_causes: dict[str, int]  # what those moves left, by the simplest reason; commonest first
    stalled: int
    errors: int
    failures: tuple[Failure, ...]  # the first few errors
    retired: str | None  # why, and after which game
    first_pass_adjusted: WaryMean | None = None  # the rate with the luck taken out, if that was asked for and is valid
    luck: Mean = NO_LUCK  # of the games that were rated, in wins
    accusation: str | None = None  # the evidence, if it was caught peeking
    points: WaryMean | None = None  # a game, unless it was retired or peeks: see `score`
    first_loss: str | None = field(default=None, compare=False)  # the command that replays its first loss or stall
    review: str | None = field(default=None, compare=False)  # the command that reviews its choices
    seconds: float = field(default=0.0, compare=False)  # of processor time, in all its games
    seconds_compiling: float = field(default=0.0, compare=False)  # besides those, by an entry's own word
    reused: int = field(default=0, compare=False)  # games that came from a ledger

    @property
    def peeks(self) -> bool:
        """Was it caught knowing the stock's order? Then it is not ranked."""
        return self.accusation is not None

    @property
    def first_pass_rate(self) -> float:
        """Our best figure for it: with the luck taken out, if it was."""
        return (self.first_pass_adjusted or self.first_pass_wins).value or 0.0

    @property
    def score(self) -> float | None:
        """The points in 100 games: 2 for a win in the first pass, and 1 for a later win. So it is the two rates' sum.

        One that was retired or peeks has none.
        """
        if self.points is None:
            return None
        return round(100 * (self.wins.value + as_share(self.first_pass_rate)), _DIGITS_OF_A_SCORE)

    @property
    def score_interval(self) -> tuple[float, float] | None:
        """The 95% interval."""
        if self.score is None or not (self.points and (interval := self.points.interval)):
            return None
        return min(self.score, max(0.0, 100 * interval[0])), max(self.score, min(200.0, 100 * interval[1]))

    @property
    def seconds_per_game(self) -> float:
        return self.seconds / max(1, self.wins.trials)

    def as_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "sees": self.sees,
            "games": self.wins.trials,
            "score": self.score,
            "score_interval": self.score_interval,
            "wins": self.wins.hits,
            "win_interval": self.wins.interval,
            "first_pass_wins": self.first_pass_wins.hits,
            "first_pass_interval": self.first_pass_wins.interval,
            **adjusted_as_json(self.first_pass_adjusted),
            "mean_passes": self.passes.value,
            "mean_passes_interval": self.passes.interval,
            "won_in_passes": {str(passes): count for passes, count in self.won_in.items()},
            "winnable": self.converted.trials,
            "converted": self.converted.hits,
            "converted_interval": self.converted.interval,
            "lost": self.lost,
            "fatal_causes": self.fatal_causes,
            "stalled": self.stalled,
            "errors": self.errors,
            "failures": [failure._asdict() for failure in self.failures],
            "retired": self.retired,
            "rated_games": self.luck.count,
            "mean_luck": self.luck.value,
            "peeks": self.peeks,
            "accusation": self.accusation,
        }

    def as_row(self) -> dict[str, Any]:
        """The plain numbers and text of `as_json`, and the two rates."""
        flat = {
            name: value
            for name, value in self.as_json().items()
            if not (isinstance(value, dict | list) or name.endswith("interval"))
        }
        return flat | {"win_rate": self.wins.value, "first_pass_rate": self.first_pass_wins.value}


def rank_key(standing: Standing, max_passes: int) -> tuple[bool, float, float]:
    """Sorts the best first. In games of one pass, wins are first-pass wins."""
    wins = standing.wins.value if max_passes > 1 else standing.first_pass_rate
    return bool(standing.retired), -wins, -standing.first_pass_rate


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
