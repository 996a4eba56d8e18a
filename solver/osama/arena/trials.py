"""Play the trials of a search, in stages, and keep their scores so that a resumed search need not play them again."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from statistics import median
from typing import NamedTuple

import numpy as np

from osama.arena.hosting.hosted import HostedStrategy
from osama.arena.proposing import Settings
from osama.arena.scorecards import LUCK_STEPS, scorecard_of
from osama.arena.standings import Failure
from osama.arena.terms import Terms
from osama.arena.tuned import Trial
from osama.batch.runner import Crew
from osama.deals.batches import Chunk
from osama.deals.shuffled import RandomDeals
from osama.game.defaults import FIRST_TRAINING_GAME

_STAGES = (16, 4, 1)  # a trial plays a sixteenth of the games, then a quarter, then all, unless it is dropped
_FEWEST_RIVALS = 2  # for a median that a trial can be dropped by
_SMALLEST_CHUNK, _CHUNKS_A_STAGE = 625, 12


class Score(NamedTuple):
    """How a setting did on some games."""

    games: int = 0
    wins: int = 0
    first_pass_wins: int = 0
    errors: int = 0
    luck: int = 0  # in steps, if it is taken out
    retired: str | None = None
    failure: Failure | None = None  # the one that retired it, or else the first

    def then(self, later: "Score") -> "Score":
        return Score(
            self.games + later.games,
            self.wins + later.wins,
            self.first_pass_wins + later.first_pass_wins,
            self.errors + later.errors,
            self.luck + later.luck,
            later.retired,
            later.failure if later.retired else self.failure or later.failure,
        )

    @property
    def first_pass_rate(self) -> float:
        """With the luck taken out, if it was."""
        return (self.first_pass_wins - self.luck / LUCK_STEPS) / self.games

    def worth(self, max_passes: int) -> float:
        """The share of games won, and a little for first passes: one win outweighs them all."""
        if max_passes == 1:
            return self.first_pass_rate
        return (self.wins + self.first_pass_rate * self.games / (self.games + 1)) / self.games


@dataclass
class Scorebook:
    """All that a resumed search needs."""

    made_by: str  # scores that other code made are not used
    stages: dict[str, Score] = field(default_factory=dict)  # by the setting and the stretch of games


@dataclass
class Trials:
    """Every trial plays the same games, which no comparison plays."""

    player: HostedStrategy
    terms: Terms
    games: int
    book: Scorebook
    on_stage: Callable[[], None]  # called when the book has grown
    crew: Crew
    failures: list[Failure] = field(default_factory=list)
    _rivals: dict[int, list[float]] = field(default_factory=lambda: defaultdict(list))  # earlier worths, by the games

    def play(self, settings: Settings) -> tuple[Trial, list[float]]:
        """A trial, and its worth after each stage. It is dropped once it is below the median of those before it."""
        score, worths = Score(), []
        for stop in sorted({-(-self.games // share) for share in _STAGES}):
            score = score.then(self._stage(settings, score.games, stop))
            if score.retired:
                break
            rivals, worth = self._rivals[stop], score.worth(self.terms.max_passes)
            is_behind = len(rivals) >= _FEWEST_RIVALS and worth < median(rivals)
            rivals.append(worth)
            worths.append(worth)
            if is_behind:
                break
        if score.failure:
            self.failures.append(score.failure)
        adjusted = score.first_pass_rate if self.terms.adjusts(self.player.with_settings(settings)) else None
        counts = score.games, score.wins, score.first_pass_wins, score.errors
        return Trial(settings, *counts, score.retired, adjusted), worths

    def _stage(self, settings: Settings, start: int, stop: int) -> Score:
        key = repr([settings, start, stop])
        if key not in self.book.stages:
            deals = RandomDeals(stop - start, self.terms.seed, self.terms.rules, FIRST_TRAINING_GAME + start)
            chunks = deals.chunks(max(_SMALLEST_CHUNK, deals.count // _CHUNKS_A_STAGE))
            work, score = partial(_play, self.player.with_settings(settings), self.terms), Score()
            with closing(self.crew.map(work, chunks)) as parts:
                for part in parts:
                    if (score := score.then(part)).retired:
                        break
            self.book.stages[key] = score
            self.on_stage()
        return self.book.stages[key]


def _play(player: HostedStrategy, terms: Terms, chunk: Chunk) -> Score:
    batch = chunk.load()
    round = terms.round(batch)
    card = scorecard_of(round, player.play(round), np.full(len(batch), terms.adjusts(player)))
    failures = terms.failures(player, batch, card.faults)
    return Score(
        games=len(card.games),
        wins=int(card.is_won.sum()),
        first_pass_wins=int(card.is_won_at_once.sum()),
        errors=card.errors,
        luck=int(card.games["luck"].sum()) if terms.adjusts(player) else 0,
        retired=card.stopped,
        failure=failures[-1 if card.stopped else 0] if failures else None,
    )
