"""The offers that a player has to judge in play.

A player whose rules forbid only fatal moves plays just as `safe` does, until a fatal move gets past
them. So one run of `safe`, noting the fatal moves that it passes over, scores every set of sound rules
exactly: a game is won if the rules catch all of its fatal offers.
"""

from typing import Any, NamedTuple

import numpy as np

from osama.batch.stats import Rate
from osama.batch.workers import in_order
from osama.deals.batches import Chunk
from osama.deals.codes import values_in
from osama.deals.shuffled import RandomDeals
from osama.engine.compiled_game import DEAL_ON, PLAYING, WON, GameState, Setup, first_turn, next_turn
from osama.engine.compositions import counts_of, is_safe
from osama.engine.kernels import Bytes, Flags, Ints, helper, inlined, kernel, records
from osama.engine.packed import has_bit, offers, removed
from osama.game.defaults import MAX_PASSES
from osama.secret_rules.forms import PASSES, Checker

UNSEEN = 0
"""Stands for a composition's key where no rule can help: the game stalled, or the player did not know the cards."""
_CHUNK = 20_000
_ROOM_A_GAME = 40  # for offers; a chunk that needs more is played again with enough
_OFFER = ("game", "before", "after")  # the game's number, and the keys of the compositions on each side of the move


class OffersMet(NamedTuple):
    """The offers of some games, in order of play. Each array but `left` has an item for each offer."""

    games: int
    game: Ints  # counted from 0
    before: Ints  # the key of the composition in which the offer is met
    leaves: Ints  # the row of `left` that taking it would leave
    left: Ints  # the different compositions that the offers would leave
    cards: Ints  # how many cards it would leave

    def judge(self, checker: Checker) -> tuple[Flags, Ints]:
        """Which offers some checks refuse, and the steps that they take over each."""
        failed, steps = checker.make(self.left)
        is_seen = self.before != UNSEEN
        return is_seen & (failed != PASSES)[self.leaves], is_seen * steps[self.leaves]

    def wins(self, caught: Flags) -> Rate:
        """The games won by a player who refuses just the `caught` ones of these fatal offers."""
        missed_by_game = np.bincount(self.game[~caught])
        return Rate(self.games - int(np.count_nonzero(missed_by_game)), self.games)

    def plain_wins(self) -> Rate:
        """With no rules."""
        return self.wins(np.zeros(len(self.game), bool))

    def exact_wins(self) -> Rate:
        """With the exact test, wherever the cards are known."""
        return self.wins(self.before != UNSEEN)


def offers_met(deals: RandomDeals, floor: int = 0, *, only_fatal: bool = True, jobs: int | None = None) -> OffersMet:
    """Play the same games as a comparison of these deals would.

    A `floor` is for a player who does not count cards. Until the first stock is out, he takes any move that
    leaves at least that many.
    """

    def play(chunk: Chunk) -> Any:
        batch, room = chunk.load(), _ROOM_A_GAME * _CHUNK
        decks, setup = values_in(batch.decks), Setup.of(deals.rules, deals.seed, MAX_PASSES)
        while True:
            met = records(room, _OFFER)
            room = _play(setup, decks, batch.first, floor, only_fatal, met)
            if room <= len(met):
                return met[:room].copy()

    met = np.concatenate(list(in_order(play, deals.chunks(_CHUNK), jobs)))
    keys, leaves = np.unique(met["after"], return_inverse=True)
    left = counts_of(keys)
    return OffersMet(deals.count, met["game"] - deals.first, met["before"], leaves, left, left.sum(axis=1)[leaves])


@kernel
def _play(setup: Setup, decks: Bytes, first: int, floor: int, only_fatal: bool, met: Any) -> int:
    """Returns the number of offers, even if `met` has no room for them all."""
    count = 0
    for row in range(len(decks)):
        turn = first_turn(setup, decks[row], first + row)
        while turn.outcome == PLAYING and not turn.dead_key:
            if floor > 0 and turn.pass_number == 1 and turn.position.stock_size > 0:
                choice = _choose_unseen(setup, turn, floor)
                if not only_fatal:
                    count = _note(met, count, turn.game, UNSEEN, UNSEEN)
            else:
                choice, count = _choose_safely(setup, turn, only_fatal, met, count)
            turn = next_turn(setup, turn, choice)
        if turn.outcome != WON and only_fatal:
            count = _note(met, count, turn.game, UNSEEN, UNSEEN)
    return count


@inlined
def _choose_unseen(setup: Setup, turn: GameState, floor: int) -> int:
    """The first legal move, if it leaves at least `floor` cards in play."""
    position = turn.position
    legal = offers(position, setup.totals)
    if position.length + position.stock_size - 3 >= floor:
        for move in range(4):
            if has_bit(legal, move):
                return move
    return DEAL_ON


@inlined
def _choose_safely(setup: Setup, turn: GameState, only_fatal: bool, met: Any, count: int) -> tuple[int, int]:
    """The first safe move, and the count of offers after noting those that were judged on the way to it."""
    position = turn.position
    legal = offers(position, setup.totals)
    for move in range(4):
        if has_bit(legal, move):
            after = removed(position, move).key
            is_fatal = not is_safe(setup.safe, after)
            if is_fatal or not only_fatal:
                count = _note(met, count, turn.game, position.key, after)
            if not is_fatal:
                return move, count
    return DEAL_ON, count


@helper
def _note(met: Any, count: int, game: int, before: int, after: int) -> int:
    if count < len(met):
        offer = met[count]
        offer.game, offer.before, offer.after = game, before, after
    return count + 1
