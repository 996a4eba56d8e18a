"""Catch a strategy that knows the stock's order, though it claims to be blind. See docs/luck.md.

A blind player's luck averages zero. One who knows what is coming makes moves that the next cards happen to suit.
"""

import numpy as np
from numpy.typing import NDArray

from osama.batch.sequential import AnytimeMean
from osama.batch.stats import Mean
from osama.blind.luck import LEAST_LUCK, MOST_LUCK
from osama.engine.kernels import Ints
from osama.game.words import counted

FIRST_GAMES_CHECKED = 200

_CHECKS_A_DOUBLING = 25
_FALSE_ALARM = 1e-8  # for each strategy, so that even a field of a hundred has one less than once in a million runs


def is_spot_checked(places: Ints) -> NDArray[np.bool_]:
    """Which games of a run, counted from 0, are rated by default: the first 200, and 25 more each time they double."""
    doublings = np.frexp(places // FIRST_GAMES_CHECKED)[1].astype(np.int64)
    strides = (FIRST_GAMES_CHECKED // _CHECKS_A_DOUBLING << doublings) // 2
    return np.asarray((doublings == 0) | (places % strides == 0))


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
