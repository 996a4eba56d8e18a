"""What one player's scorecards add up to. `compare`, `tune`, `review` and `check` all count with this."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from osama.arena.failures import Failure, failures_of
from osama.arena.hosting.player import Player
from osama.arena.hosting.scorecard import ERROR, FAILURES_SHOWN, NOT_RATED, Scorecard
from osama.arena.luck import LUCK_STEPS, accusation, in_wins
from osama.arena.terms import Terms
from osama.batch.stats import Mean, histogram
from osama.deals.batches import Batch
from osama.deals.shuffled import RandomDeals
from osama.engine.compiled_game import WON
from osama.engine.kernels import Ints

NOTHING = Mean(0, 0, 0)


@dataclass
class Tally:
    """It goes into a resume note as it is."""

    sees: int = 0
    outcomes: Counter[int] = field(default_factory=Counter)
    won_in: Counter[int] = field(default_factory=Counter)  # games by their passes
    luck: Mean = NOTHING  # of the games that were rated, in steps
    first_passes: Mean = NOTHING  # as `first_passes_on` gives them
    points: Mean = NOTHING  # as `points_on` gives them
    failures: list[Failure] = field(default_factory=list)  # the first few, and any that retired it
    retired: tuple[int, str] | None = None  # at which game, and why
    trace: int | None = None  # of its first chunk, if it played that through

    @property
    def games(self) -> int:
        return self.outcomes.total()

    @property
    def wins(self) -> int:
        return self.outcomes[WON]

    @property
    def errors(self) -> int:
        return self.outcomes[ERROR]

    @property
    def accusation(self) -> str | None:
        """The evidence that it peeks, if that is beyond doubt."""
        return accusation(Mean(*in_wins(self.luck)))

    def add(self, card: Scorecard, player: Player, terms: Terms, deals: RandomDeals | Batch) -> None:
        """Count a player's next scorecard, which is of these deals."""
        games = card.games
        if not self.games:
            self.trace = None if card.stopped or not len(games) else card.trace
        self.sees = max(self.sees, card.sees)  # an entry could ask for other cards each time that it is loaded
        self.outcomes += histogram(games["outcome"])
        self.won_in += histogram(games["passes"][card.is_won])
        self.luck = _with(self.luck, games["luck"][games["luck"] != NOT_RATED].astype(np.int64))
        self.first_passes = _with(self.first_passes, first_passes_on(card, terms))
        self.points = _with(self.points, points_on(card, terms))

        rows, last = sorted(card.faults)[: max(0, FAILURES_SHOWN - len(self.failures))], len(games) - 1
        if card.stopped:
            self.retired = int(terms.chunk(deals.load()).numbers[last]), card.stopped
            rows += [last] if last in card.faults and last not in rows else []
        if rows:
            self.failures += failures_of(player, terms, deals.load(), {row: card.faults[row] for row in rows})


def first_passes_on(card: Scorecard, terms: Terms) -> Ints:
    """For each game, in steps of luck: a whole win if its first pass was won, less its luck if that is taken out."""
    wins = LUCK_STEPS * card.is_won_at_once.astype(np.int64)
    return wins - card.games["luck"] if terms.adjusts(card.sees) else wins


def points_on(card: Scorecard, terms: Terms) -> Ints:
    """For each game, in steps of luck: a point if it was won, and another as `first_passes_on` gives it."""
    return LUCK_STEPS * card.is_won.astype(np.int64) + first_passes_on(card, terms)


def _with(mean: Mean, numbers: Ints) -> Mean:
    return Mean(mean.count + len(numbers), mean.total + int(numbers.sum()), mean.squares + int(numbers @ numbers))
