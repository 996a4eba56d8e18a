"""What a comparison found."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from math import ceil
from typing import Any, Literal, NamedTuple

from osama.batch.stats import ALPHA, Mean, Paired, Rate
from osama.errors import MalformedError
from osama.game.defaults import MARGIN
from osama.game.notebook import html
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
    fatal_causes: dict[str, int]  # what those moves left, by the simplest reason; commonest first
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


@dataclass(frozen=True, repr=False)
class Comparison:
    """Strategies on the same deals."""

    games: int
    seed: int
    rules: Rules
    max_passes: int
    unread: int
    standings: tuple[Standing, ...]  # in the order given
    differences: tuple[Difference, ...]
    margin: float | None = None  # in points, if the comparison was sequential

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

    @property
    def is_settled(self) -> bool:
        """Is each strategy shown to be ahead of the next, or within the margin of it? Retired ones are left out."""

        def is_level(difference: Difference) -> bool:
            return 100 * max(map(abs, difference.paired.interval)) <= (self.margin or 0)

        pairs = (self._between(*pair) for pair in pairwise(each.name for each in self.ranking if not each.retired))
        return all(wins.is_real or (is_level(wins) and (first.is_real or is_level(first))) for wins, first in pairs)

    def gate(self, claim: Literal["better", "no-worse"], margin: float | None = None) -> bool:
        """Is the first strategy named shown to be so against every other, in wins and then first-pass wins?

        It is no worse in a measure if it is not shown to be behind, and cannot be so by over `margin` points.
        """
        ours, *others = self.standings
        margin = next(each for each in (margin, self.margin, MARGIN) if each is not None)

        def lead(difference: Difference) -> tuple[bool, bool]:
            sign = 1 if difference.first == ours.name else -1
            is_ahead = sign * difference.paired.difference > 0
            is_near = 100 * min(sign * end for end in difference.paired.interval) >= -margin
            return difference.is_real and is_ahead, is_ahead if difference.is_real else is_near

        def holds(other: Standing) -> bool:
            (wins_more, wins_as_many), (is_better, is_no_worse) = map(lead, self._between(ours.name, other.name))
            return wins_more or (wins_as_many and (is_better if claim == "better" else is_no_worse))

        if claim not in ("better", "no-worse") or not others:
            raise MalformedError("a gate is better or no-worse, and needs at least two strategies")
        return not ours.errors and all(map(holds, others))

    def rows(self) -> list[dict[str, Any]]:
        """A flat record for each strategy, best first."""
        flat = [
            {k: v for k, v in each.as_json().items() if not isinstance(v, dict | list | tuple)} for each in self.ranking
        ]
        rates = [{"win_rate": each.wins.value, "first_pass_rate": each.first_pass_wins.value} for each in self.ranking]
        return [row | more for row, more in zip(flat, rates, strict=True)]

    def __repr__(self) -> str:
        return f"<Comparison of {', '.join(each.name for each in self.ranking)} over {self.games:,} games>"

    def _repr_html_(self) -> str:
        from osama.arena.tables import standings_table

        return html([f"{self.games:,} games, seed {self.seed}.", *self.verdicts], standings_table(self))

    def _between(self, one: str, other: str) -> list[Difference]:
        return [each for each in self.differences if {each.first, each.second} == {one, other}]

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
        } | ({} if self.margin is None else {"margin": self.margin, "settled": self.is_settled})

    def _verdict(self, first: Standing, second: Standing) -> str:
        both = self._between(first.name, second.name)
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
