"""The luck of a first pass: how much better its cards were than those that might have come. See docs/luck.md.

Before a card is dealt, rate the position that each unseen card would give. The card's *luck* is the rating of the
one that came, less the mean of them all. Every unseen card is as likely as any other, so for a player who cannot
see the stock that averages exactly zero, whatever the ratings are. Better ratings only make it more useful.
"""

import threading
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from osama.blind import expectimax, odds
from osama.blind.expectimax import Doubles
from osama.blind.network import Network, shipped_network
from osama.engine.compositions import is_safe
from osama.engine.kernels import Bytes, helper, kernel
from osama.engine.packed import Packed, count_of, dealt, removed, undealt
from osama.game.cards import TEN
from osama.game.rules import OPENING, Rules
from osama.solving.offers import dealt_at, move_at

LEAST_LUCK, MOST_LUCK = -0.75, 1.25
"""A game's luck is kept between these, since no interval can be trusted for scores that have no bounds."""

_STATES_A_CARD = 200_000  # which only very many runs of removals can use up


class Effort(NamedTuple):
    """Where the time goes, by the size of the stock that a card is dealt from. Above both, the network rates alone."""

    exact_stock: int = 8  # up to this, a rating is the exact chance
    deep_stock: int = 16  # up to this, it looks one card further


class Rater(NamedTuple):
    """What rates positions. Threads cannot share one."""

    guessing: expectimax.Workspace
    exact: odds.Workspace
    effort: Effort
    ratings: Doubles  # by the value of the next card

    @classmethod
    def of(cls, network: Network, rules: Rules, effort: Effort) -> "Rater":
        guessing = expectimax.new_workspace(network, rules, counts_passes=False)
        return cls(guessing, odds.Workspace.of(rules.target, rules.osama), effort, np.zeros(TEN + 1))

    def luck_of_cards(self, decks: Bytes, lines: Bytes) -> Doubles:
        """The luck of each card in rows of values, whose first passes went as these lines. A zero ends a line."""
        luck = np.zeros(decks.shape)
        _rate_games(self, np.ascontiguousarray(decks), np.ascontiguousarray(lines), luck)
        return luck


def rater_for(rules: Rules) -> Rater:
    """This thread's rater, with the champion's network."""
    return _rater(rules, threading.get_ident())


@lru_cache(maxsize=64)
def _rater(rules: Rules, thread: int) -> Rater:
    return Rater.of(shipped_network(), rules, Effort())


@kernel
def _rate_games(rater: Rater, decks: Bytes, lines: Bytes, luck: Doubles) -> None:
    for row in range(len(decks)):
        _rate_game(rater, decks[row], lines[row], luck[row])


@helper
def _rate_game(rater: Rater, deck: Bytes, line: Bytes, luck: Doubles) -> None:
    position, steps, so_far = undealt(deck, len(deck)), 0, 0.0
    for place in range(len(deck)):
        card = np.int64(deck[place])
        if place >= OPENING - 1:  # before that no move can be made, and a card hardly matters
            mean = _rate_next_cards(rater, position)
            luck[place] = _share_that_fits(rater, position, mean, so_far) * (rater.ratings[card] - mean)
            so_far += luck[place]
        position = dealt(position, card)  # type: ignore[arg-type]
        while steps < len(line) and dealt_at(line[steps]) == place + 1:
            position, steps = removed(position, move_at(np.int64(line[steps]))), steps + 1  # type: ignore[arg-type]
        if not is_safe(rater.guessing.safe, position.key):  # no card can help dead cards
            return


@helper
def _rate_next_cards(rater: Rater, position: Packed) -> float:
    """Fill in the ratings, and return their mean. Nothing here knows which card comes next."""
    rater.exact.counters[odds.SEARCH] += 1
    total = 0.0
    for value in range(1, TEN + 1):
        if count_of(position, value):
            rater.ratings[value] = _rating(rater, dealt(position, value))
            total += count_of(position, value) * rater.ratings[value]
    return total / position.stock_size


@helper
def _rating(rater: Rater, position: Packed) -> float:
    """The chance of winning the pass, just after a card was dealt."""
    if position.stock_size < rater.effort.exact_stock:
        rater.exact.counters[odds.BUDGET] = _STATES_A_CARD
        return odds.winning_orders(rater.exact, position, True) / odds.ORDERS[position.stock_size]  # type: ignore[no-any-return]
    rater.guessing.budget[0] = _STATES_A_CARD
    depth = int(position.stock_size < rater.effort.deep_stock)
    return expectimax.search(rater.guessing, position, depth, True)[0]


@helper
def _share_that_fits(rater: Rater, position: Packed, mean: float, so_far: float) -> float:
    """How much of the next card's luck can count, whichever card it is, if the game's luck is to stay in its bounds.

    It is nearly always all. Since the share is fixed before the card is seen, luck still averages zero.
    """
    share = 1.0
    for value in range(1, TEN + 1):
        luck = rater.ratings[value] - mean
        if count_of(position, value) and luck != 0:
            room = (MOST_LUCK if luck > 0 else LEAST_LUCK) - so_far
            share = min(share, max(0.0, room / luck))
    return share
