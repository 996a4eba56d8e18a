"""What one player's scorecards add up to. `compare`, `tune`, `review` and `check` all count with this.

That includes the luck of its games, which is taken out of its rate or else shows that it peeks. A blind player's luck
averages zero, while one who knows what is coming makes moves that the next cards happen to suit. See docs/luck.md.
"""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from osama.arena.failures import Failure, failures_of
from osama.arena.hosting.player import Player
from osama.arena.hosting.scorecard import ERROR, FAILURES_SHOWN, NOT_RATED, GameChunk, Scorecard
from osama.arena.terms import Terms
from osama.batch.sequential import AnytimeMean
from osama.batch.stats import Mean, histogram
from osama.blind.luck import LEAST_LUCK, MOST_LUCK, rater_for
from osama.deals.batches import Batch
from osama.deals.shuffled import RandomDeals
from osama.engine.compiled_game import WON
from osama.engine.kernels import Flags, Ints
from osama.game.words import counted

LUCK_STEPS = 10_000
"""Luck is kept in whole steps, so many to a win. Its sums then do not depend on the order of adding."""
FIRST_GAMES_CHECKED = 200

_CHECKS_A_DOUBLING = 25
_FALSE_ALARM = 1e-8  # for each strategy, so that even a field of a hundred has one less than once in a million runs


def play_and_rate(player: Player, terms: Terms, chunk: GameChunk, spot_checks: bool = False) -> Scorecard:
    """A chunk's scorecard, with the luck of the games that `games_to_rate` picks."""
    scorecard = player.play(chunk)
    rows = np.flatnonzero(games_to_rate(terms, scorecard.sees, chunk.numbers[: len(scorecard.games)], spot_checks))
    # A game in which the strategy failed is rated as if it had then dealt out the stock, which a blind player may do.
    if len(rows):
        luck = rater_for(chunk.rules).luck_of_cards(chunk.decks[rows], scorecard.lines[rows]).sum(axis=1)
        scorecard.games["luck"][rows] = np.round(LUCK_STEPS * luck)
    return scorecard


def games_to_rate(terms: Terms, sees: int, games: Ints, spot_checks: bool) -> Flags:
    """Which of these games need their luck: all to take it out, or else with `spot_checks` a sample."""
    if spot_checks and terms.has_fair_luck(sees) and not terms.luck:
        return _is_spot_checked(games - terms.first_game)
    return np.full(len(games), terms.adjusts(sees))


def in_wins(steps: Mean) -> tuple[int, float, float]:
    """What makes a Mean of wins, from one of steps."""
    return steps.count, steps.total / LUCK_STEPS, steps.squares / LUCK_STEPS**2


def accusation(luck: Mean) -> str | None:
    """The evidence that a strategy with this luck is not blind, or None unless that is beyond doubt."""
    if (
        luck.total <= 0
        or AnytimeMean(luck.count, luck.total, luck.squares, LEAST_LUCK, MOST_LUCK).p_value > _FALSE_ALARM
    ):
        return None
    return (
        f"Its luck averaged {100 * luck.total / luck.count:+.1f} points over {counted(luck.count, 'game')}, where a"
        " blind player's averages zero. Chance gives that less than once in a hundred million runs, so its choices"
        " depend on the order of the stock. The cause may be innocent, such as a model that was trained on these"
        " very deals: then try another --seed."
    )


def _is_spot_checked(places: Ints) -> Flags:
    """Of a run's games, counted from 0: the first 200, and 25 more each time they double."""
    doublings = np.frexp(places // FIRST_GAMES_CHECKED)[1].astype(np.int64)
    strides = (FIRST_GAMES_CHECKED // _CHECKS_A_DOUBLING << doublings) // 2
    return np.asarray((doublings == 0) | (places % strides == 0))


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

    def add(self, scorecard: Scorecard, player: Player, terms: Terms, deals: RandomDeals | Batch) -> None:
        """Count a player's next scorecard, which is of these deals."""
        games = scorecard.games
        if not self.games:
            self.trace = None if scorecard.stopped or not len(games) else scorecard.trace
        self.sees = max(self.sees, scorecard.sees)  # an entry could ask for other cards each time that it is loaded
        self.outcomes += histogram(games["outcome"])
        self.won_in += histogram(games["passes"][scorecard.is_won])
        self.luck = _with(self.luck, games["luck"][games["luck"] != NOT_RATED].astype(np.int64))
        self.first_passes = _with(self.first_passes, first_passes_on(scorecard, terms))
        self.points = _with(self.points, points_on(scorecard, terms))

        rows, last = sorted(scorecard.faults)[: max(0, FAILURES_SHOWN - len(self.failures))], len(games) - 1
        if scorecard.stopped:
            self.retired = int(terms.chunk(deals.load()).numbers[last]), scorecard.stopped
            rows += [last] if last in scorecard.faults and last not in rows else []
        if rows:
            self.failures += failures_of(player, terms, deals.load(), {row: scorecard.faults[row] for row in rows})


def first_passes_on(scorecard: Scorecard, terms: Terms) -> Ints:
    """For each game, in steps of luck: a whole win if its first pass was won, less its luck if that is taken out."""
    wins = LUCK_STEPS * scorecard.is_won_at_once.astype(np.int64)
    return wins - scorecard.games["luck"] if terms.adjusts(scorecard.sees) else wins


def points_on(scorecard: Scorecard, terms: Terms) -> Ints:
    """For each game, in steps of luck: a point if it was won, and another as `first_passes_on` gives it."""
    return LUCK_STEPS * scorecard.is_won.astype(np.int64) + first_passes_on(scorecard, terms)


def _with(mean: Mean, numbers: Ints) -> Mean:
    return Mean(mean.count + len(numbers), mean.total + int(numbers.sum()), mean.squares + int(numbers @ numbers))
