"""What a comparison found."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from math import ceil
from typing import Any, NamedTuple

from osama.batch.stats import ALPHA, Mean, Paired, Rate
from osama.game.rules import Rules

MEASURES = {"wins": "wins", "first_pass_wins": "first-pass wins"}
"""What strategies are compared in, and its name in words."""


class Failure(NamedTuple):
    """A game in which a strategy raised, cheated, crashed or hung."""

    game: int
    message: str  # with the traceback
    replay: str  # the command, or call, that plays that game again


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
    fatal_causes: dict[str, int]  # what those moves left, by the simplest secret rule broken; commonest first
    stalled: int
    errors: int
    failures: tuple[Failure, ...]  # the first few errors
    retired: str | None  # why, and after which game

    def as_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "sees": self.sees,
            "games": self.wins.trials,
            "wins": self.wins.hits,
            "win_interval": self.wins.interval,
            "first_pass_wins": self.first_pass_wins.hits,
            "first_pass_interval": self.first_pass_wins.interval,
            "mean_passes": self.passes.value,
            "mean_passes_interval": self.passes.interval,
            "won_in_passes": {str(passes): count for passes, count in self.won_in.items()},
            "winnable": self.converted.trials,
            "converted": self.converted.hits,
            "converted_interval": self.converted.interval,
            "lost": self.lost,
            "fatal_moves": self.lost,
            "fatal_causes": self.fatal_causes,
            "stalled": self.stalled,
            "errors": self.errors,
            "failures": [failure._asdict() for failure in self.failures],
            "retired": self.retired,
        }


@dataclass(frozen=True)
class Difference:
    """Two strategies on the games that both played. The first is the higher ranked."""

    first: str
    second: str
    measure: str  # "wins" or "first_pass_wins"
    paired: Paired
    p_holm: float  # corrected for all the differences in the comparison

    @property
    def is_real(self) -> bool:
        return self.p_holm < ALPHA

    def as_json(self) -> dict[str, Any]:
        paired = self.paired
        return {
            "first": self.first,
            "second": self.second,
            "measure": self.measure,
            "games": paired.trials,
            "only_first": paired.only_first,
            "only_second": paired.only_second,
            "difference": paired.difference,
            "interval": paired.interval,
            "p": paired.p_value,
            "p_holm": self.p_holm,
            "significant": self.is_real,
        }


@dataclass(frozen=True)
class Comparison:
    """Strategies on the same deals."""

    games: int
    seed: int
    rules: Rules
    max_passes: int
    unread: int
    standings: tuple[Standing, ...]  # in the order given
    differences: tuple[Difference, ...]

    def __getitem__(self, name: str) -> Standing:
        return {standing.name: standing for standing in self.standings}[name]

    @property
    def ranking(self) -> list[Standing]:
        """By wins, then first-pass wins, with any retired strategies last."""
        return sorted(self.standings, key=rank_key)

    @property
    def neighbours(self) -> list[Difference]:
        """The differences between each strategy and the next in the ranking."""
        pairs = set(pairwise(standing.name for standing in self.ranking))
        return [each for each in self.differences if (each.first, each.second) in pairs]

    @cached_property
    def verdicts(self) -> list[str]:
        """A sentence or two on each strategy and the next in the ranking."""
        finishers = [standing for standing in self.ranking if not standing.retired]
        return [self._verdict(first, second) for first, second in pairwise(finishers)]

    def as_json(self) -> dict[str, Any]:
        return {
            "games": self.games,
            "seed": self.seed,
            "targets": self.rules.totals,
            "jokers": self.rules.jokers,
            "max_passes": self.max_passes,
            "unread": self.unread,
            "strategies": [standing.as_json() for standing in self.standings],
            "ranking": [standing.name for standing in self.ranking],
            "pairs": [difference.as_json() for difference in self.differences],
            "verdicts": self.verdicts,
        }

    def _verdict(self, first: Standing, second: Standing) -> str:
        both = [each for each in self.differences if (each.first, each.second) == (first.name, second.name)]
        sentences = [_lead(each) for each in both if each.is_real]
        unsettled = [each for each in both if not each.is_real and each.paired.only_first + each.paired.only_second]
        sentences += [_tie(each) for each in unsettled]
        sentences = sentences or [f"{first.name} and {second.name} won the same games, and the same first passes."]
        return " ".join(sentences) + ("" if first.sees == second.sees else " They do not see the same number of cards.")


def rank_key(standing: Standing) -> tuple[bool, float, float]:
    """Sorts the best first."""
    return bool(standing.retired), -standing.wins.value, -standing.first_pass_wins.value


def _lead(difference: Difference) -> str:
    paired, sign = difference.paired, 1 if difference.paired.difference > 0 else -1
    ahead, behind = (difference.first, difference.second)[::sign]
    low, high = sorted(100 * sign * end for end in paired.interval)
    size = f"{100 * sign * paired.difference:.2f} points ({low:.2f} to {high:.2f})"
    return f"{ahead} beats {behind} in {MEASURES[difference.measure]} by {size}."


def _tie(difference: Difference) -> str:
    most = ceil(10_000 * max(map(abs, difference.paired.interval))) / 100
    pair, measure = f"{difference.first} and {difference.second}", MEASURES[difference.measure]
    return f"{pair} are too close to tell in {measure}; any difference is under {most:.2f} points."
