"""The fatal moves met in play.

A player whose rules forbid only fatal moves plays just as `safe` does, until a fatal move gets past
them. So one run of `safe`, noting the fatal moves that it passes over, scores every set of sound rules
exactly: a game is won if the rules catch all of its fatal offers.
"""

from typing import NamedTuple

import numpy as np

from osama.batch.workers import in_order
from osama.deals.batches import Chunk
from osama.deals.codes import values_in
from osama.deals.shuffled import RandomDeals
from osama.engine.compiled_game import DEAL_ON, PLAYING, STALLED, Setup, first_turn, next_turn
from osama.engine.compositions import is_safe
from osama.engine.kernels import Bytes, Ints, helper, kernel
from osama.engine.packed import has_bit, offers, removed
from osama.game.defaults import MAX_PASSES

_CHUNK = 20_000


class FatalOffers(NamedTuple):
    """Parallel arrays, in order of play. A game that stalls has one more, with the key 0, that nothing catches."""

    games: int
    game: Ints  # counted from 0
    before: Ints  # the key of the safe composition
    dead: Ints  # and of the one that the move would leave

    def wins(self, caught: np.ndarray) -> int:
        """The games won if these offers are refused, and no others."""
        return self.games - int(np.count_nonzero(np.bincount(self.game[~caught])))


def fatal_offers(deals: RandomDeals, jobs: int | None = None) -> FatalOffers:
    """Play the same games as a comparison of these deals would."""

    def play(chunk: Chunk) -> Ints:
        batch, room = chunk.load(), 4 * _CHUNK
        decks, setup = values_in(batch.decks), Setup.of(deals.rules, deals.seed, MAX_PASSES)
        while True:
            met = np.empty((room, 3), np.int64)
            room = _play(setup, decks, batch.first, met)
            if room <= len(met):
                return met[:room]

    game, before, dead = np.concatenate(list(in_order(play, deals.chunks(_CHUNK), jobs))).T
    return FatalOffers(deals.count, game - deals.first, before, dead)


@kernel
def _play(setup: Setup, decks: Bytes, first: int, met: Ints) -> int:
    """Returns the number of fatal offers, even if `met` has no room for them all."""
    count = 0
    for row in range(len(decks)):
        turn = first_turn(setup, decks[row], first + row)
        while turn.outcome == PLAYING:
            legal, choice = offers(turn.spot, setup.totals), DEAL_ON
            for move in range(4):
                if choice == DEAL_ON and has_bit(legal, move):
                    left = removed(turn.spot, move).key
                    if is_safe(setup.safe, left):
                        choice = move
                    else:
                        count = _note(met, count, turn.game, turn.spot.key, left)
            turn = next_turn(setup, turn, choice)
        if turn.outcome == STALLED:
            count = _note(met, count, turn.game, 0, 0)
    return count


@helper
def _note(met: Ints, count: int, game: int, before: int, dead: int) -> int:
    if count < len(met):
        met[count, 0], met[count, 1], met[count, 2] = game, before, dead
    return count + 1
