"""Play the trials of a search, in stages, and keep their tallies so that a resumed search need not play them again."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import closing
from copy import deepcopy
from dataclasses import dataclass, field
from functools import partial
from statistics import median

from osama.arena.failures import Failure
from osama.arena.hosting.player import Player
from osama.arena.hosting.scorecard import Scorecard
from osama.arena.luck import LUCK_STEPS, play_and_rate
from osama.arena.resuming import plays_as_before
from osama.arena.tally import Tally
from osama.arena.terms import Terms
from osama.arena.tune.proposing import Settings
from osama.arena.tune.tuning import Trial
from osama.batch.runner import Workers
from osama.deals.shuffled import RandomDeals
from osama.game.defaults import FIRST_TRAINING_GAME

_STAGES = (16, 4, 1)  # a trial plays a sixteenth of the games, then a quarter, then all, unless it is dropped
_FEWEST_RIVALS = 2  # for a median that a trial can be dropped by
_SMALLEST_CHUNK, _CHUNKS_A_STAGE = 625, 12


@dataclass
class SearchTally:
    """All that a resumed search needs."""

    installation: str  # that began it
    stages: dict[str, Tally] = field(default_factory=dict)  # by the setting, and the games that it had then played


@dataclass
class Trials:
    """Every trial plays the same games, which no comparison plays."""

    player: Player
    terms: Terms
    games: int
    tally: SearchTally
    on_stage: Callable[[], None]  # called when the tally has grown
    workers: Workers
    failures: list[Failure] = field(default_factory=list)
    _rivals: dict[int, list[float]] = field(default_factory=lambda: defaultdict(list))  # earlier worths, by the games

    def play(self, settings: Settings) -> tuple[Trial, list[float]]:
        """A trial, and its worth after each stage. It is dropped once it is below the median of those before it."""
        tally, worths = Tally(), []
        for stop in self._stops:
            tally = self._stage(settings, tally, stop)
            if tally.retired:
                break
            rivals, worth = self._rivals[stop], self._worth(tally)
            is_behind = len(rivals) >= _FEWEST_RIVALS and worth < median(rivals)
            rivals.append(worth)
            worths.append(worth)
            if is_behind:
                break
        if tally.failures:
            self.failures.append(tally.failures[-1 if tally.retired else 0])
        adjusted = _first_pass_rate(tally) if self.terms.adjusts(tally.sees) else None
        counts = tally.games, tally.wins, tally.won_in[1], tally.errors
        return Trial(settings, *counts, tally.retired and tally.retired[1], adjusted), worths

    def plays_as_before(self, defaults: Settings) -> bool:
        """Is the player still the one that began the search?"""
        first = self.tally.stages.get(repr([defaults, self._stops[0]]), Tally())
        chunk = self.terms.chunk(self._chunks(0, self._stops[0])[0].load())
        return plays_as_before(self.player, chunk, first.trace, self.tally.installation)

    @property
    def _stops(self) -> list[int]:
        return sorted({-(-self.games // share) for share in _STAGES})

    def _chunks(self, start: int, stop: int) -> list[RandomDeals]:
        size, seed, rules = max(_SMALLEST_CHUNK, (stop - start) // _CHUNKS_A_STAGE), self.terms.seed, self.terms.rules
        firsts = range(start, stop, size)
        return [RandomDeals(min(size, stop - first), seed, rules, FIRST_TRAINING_GAME + first) for first in firsts]

    def _stage(self, settings: Settings, so_far: Tally, stop: int) -> Tally:
        key = repr([settings, stop])
        if key not in self.tally.stages:
            player, tally, chunks = (
                self.player.with_settings(settings),
                deepcopy(so_far),
                self._chunks(so_far.games, stop),
            )
            with closing(self.workers.map(partial(_play, player, self.terms), chunks)) as cards:
                for deals, card in zip(chunks, cards, strict=True):
                    tally.add(card, player, self.terms, deals)
                    if tally.retired:
                        break
            self.tally.stages[key] = tally
            self.on_stage()
        return self.tally.stages[key]

    def _worth(self, tally: Tally) -> float:
        """The share of games won, and a little for first passes: one win outweighs them all."""
        if self.terms.max_passes == 1:
            return _first_pass_rate(tally)
        return (tally.wins + _first_pass_rate(tally) * tally.games / (tally.games + 1)) / tally.games


def _first_pass_rate(tally: Tally) -> float:
    """With the luck taken out, if it was."""
    return (tally.won_in[1] - tally.luck.total / LUCK_STEPS) / tally.games


def _play(player: Player, terms: Terms, deals: RandomDeals) -> Scorecard:
    return play_and_rate(player, terms, terms.chunk(deals.load())).in_brief()
