"""The fatal moves met in play.

A player whose rules forbid only fatal moves plays just as `safe` does, until a fatal move gets past
them. So one run of `safe`, noting the fatal moves that it passes over, scores every set of sound rules
exactly: a game is won if the rules catch all of its temptations.
"""

from typing import NamedTuple

import numpy as np

from osama.arena.comparing import MAX_PASSES
from osama.batch.workers import in_order
from osama.compositions import SafeTable, is_safe, safe_table
from osama.deals.batches import Chunk
from osama.deals.codes import VALUE
from osama.deals.shuffled import RandomDeals
from osama.game.rules import OPENING
from osama.kernels import Bytes, Ints, kernel
from osama.search.packed import dealt, offers, removed, sort_into, totals_of, undealt
from osama.seeds import reshuffle_stream, shuffle

_CHUNK = 20_000


class Temptations(NamedTuple):
    """Parallel arrays, in order of play. A game that stalls has one more, with the key 0, that nothing catches."""

    games: int
    game: Ints  # counted from 0
    before: Ints  # the key of the safe composition
    dead: Ints  # and of the one that the move would leave

    def wins(self, caught: np.ndarray) -> int:
        """The games won if these temptations are resisted, and no others."""
        return self.games - int(np.count_nonzero(np.bincount(self.game[~caught])))


def temptations(deals: RandomDeals, jobs: int | None = None) -> Temptations:
    """Play the same games as a comparison of these deals would."""

    def play(chunk: Chunk) -> Ints:
        batch, room = chunk.load(), 4 * _CHUNK
        decks, safe, rules = VALUE.take(batch.decks), safe_table(deals.rules), deals.rules
        while True:
            met = np.empty((room, 3), np.int64)
            room = _play(decks, batch.first, deals.seed, rules.target, safe, np.empty(54, np.int64), met)
            if room <= len(met):
                return met[:room]

    game, before, dead = np.concatenate(list(in_order(play, deals.chunks(_CHUNK), jobs))).T
    return Temptations(deals.count, game - deals.first, before, dead)


@kernel
def _play(decks: Bytes, first: int, seed: int, target: int, safe: SafeTable, stock: Ints, met: Ints) -> int:
    """Returns the number of temptations, even if `met` has no room for them all."""
    count, last = 0, len(met) - 1
    for row in range(len(decks)):
        size, game = decks.shape[1], first + row
        for place in range(size):
            stock[place] = decks[row, place]
        for pass_number in range(1, MAX_PASSES + 1):
            spot = undealt(stock, size)
            for place in range(size):
                spot, move = dealt(spot, stock[place]), 0
                while place + 1 >= min(OPENING, size) and offers(spot, totals_of(target)) >> move:
                    after = removed(spot, move)
                    if not offers(spot, totals_of(target)) >> move & 1:
                        move += 1
                    elif is_safe(safe, after.key):
                        spot, move = after, 0
                    else:
                        met[min(count, last), 0], met[min(count, last), 1], met[min(count, last), 2] = (
                            game,
                            spot.key,
                            after.key,
                        )
                        count, move = count + 1, move + 1
            size = spot.length
            if size < 3:
                break
            sort_into(stock, spot)
            shuffle(stock[:size], reshuffle_stream(seed, game, pass_number + 1, spot.key))
        if size >= 3:
            met[min(count, last), 0], met[min(count, last), 1], met[min(count, last), 2] = game, 0, 0
            count += 1
    return count
