"""The luck of a player's games, which is taken out of its rate or else shows that it peeks. See docs/luck.md.

A blind player's luck averages zero. One who knows what is coming makes moves that the next cards happen to suit.
"""

import numpy as np

from osama.arena.hosting.chunk import Chunk
from osama.arena.hosting.player import Player
from osama.arena.hosting.scorecard import Scorecard
from osama.arena.terms import Terms
from osama.batch.sequential import AnytimeMean
from osama.batch.stats import Mean
from osama.blind.luck import LEAST_LUCK, MOST_LUCK, rater_for
from osama.engine.kernels import Flags, Ints
from osama.game.words import counted

LUCK_STEPS = 10_000
"""Luck is kept in whole steps, so many to a win. Its sums then do not depend on the order of adding."""
FIRST_GAMES_CHECKED = 200

_CHECKS_A_DOUBLING = 25
_FALSE_ALARM = 1e-8  # for each strategy, so that even a field of a hundred has one less than once in a million runs


def play_and_rate(player: Player, terms: Terms, chunk: Chunk, spot_checks: bool = False) -> Scorecard:
    """A chunk's scorecard, with the luck of the games that `games_to_rate` picks."""
    card = player.play(chunk)
    rows = np.flatnonzero(games_to_rate(terms, card.sees, chunk.numbers[: len(card.games)], spot_checks))
    # A game in which the strategy failed is rated as if it had then dealt out the stock, which a blind player may do.
    if len(rows):
        luck = rater_for(chunk.rules).luck_of_cards(chunk.decks[rows], card.lines[rows]).sum(axis=1)
        card.games["luck"][rows] = np.round(LUCK_STEPS * luck)
    return card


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
