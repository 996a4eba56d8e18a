"""The offers that a player has to judge in play.

A player whose rules forbid only fatal moves plays just as `safe` does, until a fatal move gets past
them. So one run of `safe`, noting the fatal moves that it passes over, scores every set of sound rules
exactly: a game is won if the rules catch all of its fatal offers.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from osama.batch.stats import Rate
from osama.batch.workers import in_order
from osama.deals.batches import Chunk
from osama.deals.codes import values_in
from osama.deals.shuffled import RandomDeals
from osama.engine.compiled_game import DEAL_ON, PLAYING, WON, Setup, first_turn, next_turn
from osama.engine.compositions import counts_of, is_safe
from osama.engine.kernels import Bytes, Ints, helper, kernel
from osama.engine.packed import has_bit, offers, removed
from osama.game.defaults import MAX_PASSES
from osama.secret_rules.forms import PASSES, Checker

Flags = NDArray[np.bool_]

UNSEEN = 0
"""The key noted where no rule can help: for a game that stalls, or a choice made without knowing the cards."""
_CHUNK = 20_000
_ROOM_A_GAME = 40  # offers; a chunk that has more is played again


class OffersMet(NamedTuple):
    """Parallel arrays, in order of play, and the different compositions that the offers would leave."""

    games: int
    game: Ints  # counted from 0
    before: Ints  # the key of the composition
    leaves: Ints  # a row of `left`
    left: Ints
    cards: Ints  # how many it would leave

    def judge(self, checker: Checker) -> tuple[Flags, Ints]:
        """Which offers some checks refuse, and the steps that they take over each."""
        failed, steps = checker.make(self.left)
        is_seen = self.before != UNSEEN
        return is_seen & (failed != PASSES)[self.leaves], is_seen * steps[self.leaves]

    def wins(self, caught: Flags) -> Rate:
        """Of fatal offers: the games won if these are refused, and no others."""
        return Rate(self.games - int(np.count_nonzero(np.bincount(self.game[~caught]))), self.games)

    def plain_wins(self) -> Rate:
        """With no rules."""
        return self.wins(np.zeros(len(self.game), bool))

    def exact_wins(self) -> Rate:
        """With the exact test, wherever the cards are known."""
        return self.wins(self.before != UNSEEN)


def offers_met(deals: RandomDeals, floor: int = 0, *, only_fatal: bool = True, jobs: int | None = None) -> OffersMet:
    """Play the same games as a comparison of these deals would.

    With a `floor` the player never counts: until the first stock is out he takes whatever leaves so many cards.
    """

    def play(chunk: Chunk) -> Ints:
        batch, room = chunk.load(), _ROOM_A_GAME * _CHUNK
        decks, setup = values_in(batch.decks), Setup.of(deals.rules, deals.seed, MAX_PASSES)
        while True:
            met = np.empty((room, 3), np.int64)
            room = _play(setup, decks, batch.first, floor, only_fatal, met)
            if room <= len(met):
                return met[:room].copy()

    game, before, after = np.concatenate(list(in_order(play, deals.chunks(_CHUNK), jobs))).T
    keys, leaves = np.unique(after, return_inverse=True)
    left = counts_of(keys)
    return OffersMet(deals.count, game - deals.first, before, leaves, left, left.sum(axis=1)[leaves])


@kernel
def _play(setup: Setup, decks: Bytes, first: int, floor: int, only_fatal: bool, met: Ints) -> int:
    """Returns the number of offers, even if `met` has no room for them all."""
    count = 0
    for row in range(len(decks)):
        turn = first_turn(setup, decks[row], first + row)
        while turn.outcome == PLAYING and not turn.dead_key:
            position, legal, choice = turn.position, offers(turn.position, setup.totals), DEAL_ON
            is_unseen = floor > 0 and turn.pass_number == 1 and position.stock_size > 0
            if is_unseen and not only_fatal:
                count = _note(met, count, turn.game, UNSEEN, UNSEEN)
            for move in range(4):
                if choice == DEAL_ON and has_bit(legal, move):
                    left = removed(position, move).key
                    if position.length + position.stock_size - 3 >= floor if is_unseen else is_safe(setup.safe, left):
                        choice = move
                    if not is_unseen and (choice == DEAL_ON or not only_fatal):
                        count = _note(met, count, turn.game, position.key, left)
            turn = next_turn(setup, turn, choice)
        if turn.outcome != WON and only_fatal:
            count = _note(met, count, turn.game, UNSEEN, UNSEEN)
    return count


@helper
def _note(met: Ints, count: int, game: int, before: int, after: int) -> int:
    if count < len(met):
        met[count, 0], met[count, 1], met[count, 2] = game, before, after
    return count + 1
