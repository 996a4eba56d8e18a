"""How one strategy did on one chunk of games, in a few bytes a game."""

from dataclasses import dataclass
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from osama.arena.hosting import rounds
from osama.arena.hosting.host_process import Scores
from osama.arena.hosting.hosted import HostedStrategy
from osama.arena.hosting.inputs import Inputs
from osama.arena.hosting.rounds import Fault
from osama.arena.terms import Terms
from osama.blind.luck import rater_for
from osama.deals.batches import Batch
from osama.engine.compiled_game import WON

LUCK_STEPS = 10_000
"""Luck is kept in whole steps, so many to a win. Its sums then do not depend on the order of adding."""
NOT_RATED = -(2**15)

GAME = np.dtype([("outcome", "u1"), ("passes", "<u2"), ("first_left", "u1"), ("dead_key", "<u4"), ("luck", "<i2")])


@dataclass(frozen=True)
class Scorecard:
    """It has a row for each game that was played, which is every game unless the strategy was stopped."""

    games: NDArray[np.void]  # of GAME
    faults: dict[int, Fault]  # the first few, by row
    stopped: str | None  # why the strategy must be retired
    trace: int  # a hash of all its choices
    seconds: float  # of processor time
    inputs: Inputs | None  # the files that these games depended on; None if its process did not live to say
    printed: str = ""
    is_reused: bool = False  # did it come from a ledger?

    @property
    def is_won(self) -> NDArray[np.bool_]:
        return np.asarray(self.games["outcome"] == WON)

    @property
    def is_won_at_once(self) -> NDArray[np.bool_]:
        """In the first pass."""
        return np.asarray(self.is_won & (self.games["passes"] == 1))

    @property
    def errors(self) -> int:
        return int(np.count_nonzero(self.games["outcome"] == rounds.ERROR))


def play_chunk(player: HostedStrategy, terms: Terms, batch: Batch) -> Scorecard:
    """Play a batch's games, and rate the luck of those that the terms ask for."""
    round = terms.round(batch)
    return scorecard_of(round, player.play(round), terms.games_to_rate(player, round.numbers))


def scorecard_of(round: rounds.Round, scores: Scores, is_rated: NDArray[np.bool_]) -> Scorecard:
    """What a round came to, with the luck of some of its games."""
    played = scores.paper.games_played
    sheet, games = scores.sheet[:played], np.empty(played, GAME)
    games["outcome"], games["passes"] = sheet[:, rounds.OUTCOME], sheet[:, rounds.PASSES]
    games["first_left"], games["dead_key"] = sheet[:, rounds.FIRST_LEFT], sheet[:, rounds.DEAD_KEY]
    games["luck"] = NOT_RATED
    # A game in which the strategy failed is rated as if it had then dealt out the stock, which a blind player may do.
    if len(rows := np.flatnonzero(is_rated[:played])):
        luck = rater_for(round.rules).luck_of_cards(round.decks[rows], scores.paper.lines[rows]).sum(axis=1)
        games["luck"][rows] = np.round(LUCK_STEPS * luck)
    seconds, inputs = scores.done or (0.0, None)
    return Scorecard(games, scores.failures, scores.stopped, crc32(sheet.tobytes()), seconds, inputs, scores.printed)
