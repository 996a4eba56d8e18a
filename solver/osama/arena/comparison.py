"""What a comparison found."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, get_args

from osama.arena.differences import Difference, Matchup, Measure
from osama.arena.standings import Standing, rank_key
from osama.arena.tables import standings_table
from osama.arena.verdicts import Claim, is_decided, luck_remarks, shortfall, verdict
from osama.errors import MalformedError
from osama.game.defaults import MARGIN
from osama.game.notebook import html
from osama.game.rules import Rules
from osama.game.words import counted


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
    luck: bool = False  # was it to be taken out?

    def __getitem__(self, name: str) -> Standing:
        return {standing.name: standing for standing in self.standings}[name]

    @property
    def ranking(self) -> list[Standing]:
        """By wins, then first-pass wins, with any retired strategies last. One that peeks is not ranked."""
        ranked = (each for each in self.standings if not each.peeks)
        return sorted(ranked, key=lambda each: rank_key(each, self.max_passes))

    @property
    def in_order(self) -> list[Standing]:
        """The ranking, and then those that are not in it."""
        return [*self.ranking, *(each for each in self.standings if each.peeks)]

    @property
    def is_clean(self) -> bool:
        """Was every deal read, and did every strategy play every game, and fairly?"""
        return not self.unread and not self._faults()

    @property
    def neighbours(self) -> list[Difference]:
        """The differences between each strategy and the next in the ranking. Retired ones are left out."""
        return [difference for pair in self._neighbours for difference in self._between(*pair)]

    @cached_property
    def verdicts(self) -> list[str]:
        """A sentence or two on each strategy and the next in the ranking."""
        return [verdict(first, second, self._between(first, second)) for first, second in self._neighbours]

    @property
    def needs_more_games(self) -> bool:
        """Is some strategy neither told apart from the next nor within the margin of it?"""
        return not all(is_decided(self._between(*pair), self.margin or 0) for pair in self._neighbours)

    @property
    def is_settled(self) -> bool:
        """Has every strategy its place in the ranking? One that was retired, or peeks, has none."""
        return not self.needs_more_games and not any(each.retired or each.peeks for each in self.standings)

    def gate(self, claim: Claim, margin: float | None = None) -> bool:
        """Is the first strategy named shown to be so against every other, in wins and then first-pass wins?

        It is no worse in a measure if it is not shown to be behind, and cannot be so by over `margin` points.
        No gate passes if any strategy failed in a game, or peeks.
        """
        return not self.shortfalls(claim, margin)

    def shortfalls(self, claim: Claim, margin: float | None = None) -> list[str]:
        """Why a gate fails: a sentence for each thing that is missing, and none if it passes."""
        ours, *others = self.standings
        if claim not in get_args(Claim) or not others:
            raise MalformedError("a gate is better or no-worse, and needs at least two strategies")
        if faults := self._faults():
            return [f"{fault}, so the games are no fair test." for fault in faults]
        if margin is None:
            margin = MARGIN if self.margin is None else self.margin
        found = (shortfall(claim, ours.name, other.name, self._between(ours, other), margin) for other in others)
        return [sentence for sentence in found if sentence]

    def remarks(self) -> list[str]:
        """Sentences on how the comparison stopped, if it was sequential, and on luck, if that was taken out."""
        return [*self._ending(), *(luck_remarks(self.standings) if self.luck else [])]

    def _ending(self) -> list[str]:
        if self.margin is None:
            return []
        if unplaced := [each.name for each in self.standings if each.retired or each.peeks]:
            return [f"The ranking is not settled, because it has no place for {' or '.join(unplaced)}."]
        if self.needs_more_games:
            return ["The ranking was not settled when the games ran out."]
        return [f"The ranking is settled: each is told apart from the next, or is within {self.margin:g} points of it."]

    def troubles(self) -> list[str]:
        """A paragraph for each failure that was kept, each retirement, and each strategy that peeks."""
        found = []
        for each in self.standings:
            found += [f"{each.name} failed in game {failure.game}:\n{failure}" for failure in each.failures]
            if each.retired:
                found.append(f"{each.name} was retired {each.retired}. Its figures cover the games up to there.")
        return found + self.accusations()

    def accusations(self) -> list[str]:
        """A paragraph for each strategy that peeks."""
        return [
            f"{each.name} is not blind, and so is not ranked. {each.accusation}"
            for each in self.standings
            if each.peeks
        ]

    def table(self) -> list[list[str]]:
        """The standings as text: headings, and then a row for each strategy."""
        return standings_table(self.in_order)

    def rows(self) -> list[dict[str, Any]]:
        """A flat record for each strategy, best first."""
        return [each.as_row() for each in self.in_order]

    def as_json(self) -> dict[str, Any]:
        sequential = {} if self.margin is None else {"margin": self.margin, "settled": self.is_settled}
        return {
            "games": self.games,
            "seed": self.seed,
            "targets": self.rules.totals,
            "jokers": self.rules.jokers,
            "max_passes": self.max_passes,
            "luck": self.luck,
            "unread": self.unread,
            "strategies": [standing.as_json() for standing in self.standings],
            "ranking": [standing.name for standing in self.ranking],
            "pairs": [difference.as_json() for difference in self.differences],
            "verdicts": self.verdicts,
            "remarks": self.remarks(),
            **sequential,
        }

    def __repr__(self) -> str:
        return f"<Comparison of {', '.join(each.name for each in self.in_order)} over {self.games:,} games>"

    def _repr_html_(self) -> str:
        return html([f"{self.games:,} games, seed {self.seed}.", *self.remarks(), *self.verdicts], self.table())

    def _faults(self) -> list[str]:
        failed = [f"{each.name} failed in {counted(each.errors, 'game')}" for each in self.standings if each.errors]
        return failed + [f"{each.name} is not blind" for each in self.standings if each.peeks]

    @property
    def _neighbours(self) -> list[tuple[Standing, Standing]]:
        return list(pairwise(each for each in self.ranking if not each.retired))

    @cached_property
    def _by_pair(self) -> dict[tuple[frozenset[str], str], Difference]:
        return {(frozenset([each.first, each.second]), each.measure): each for each in self.differences}

    def _between(self, one: Standing, other: Standing) -> Matchup:
        pair = frozenset([one.name, other.name])
        return Matchup(*(self._by_pair[pair, measure] for measure in Measure))
