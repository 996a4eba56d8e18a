"""Intervals that may be looked at after every game, and the run stopped at will.

To test that a game's score has the mean m, bet a fixed share of one's wealth on the score less m in each game. If m
is right the bet is fair, so by Ville's inequality the wealth ever reaches 1/a with chance at most a. The means not
yet so refuted are a confidence sequence (Howard, Ramdas, McAuliffe and Sekhon, 2021; the bets are Waudby-Smith and
Ramdas's). The best share depends on the true mean, so the wealth is spread over many.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from math import exp, log

import numpy as np

from osama.batch.stats import ALPHA, Paired, Rate, WaryMean, crossing

_SIZES = 0.98 * 0.6 ** np.arange(14)  # of the wealth, as the most that one game can lose
_STAKES = np.concatenate([_SIZES, -_SIZES])
_WEIGHTS = np.tile(1 / (2 + np.arange(len(_SIZES))) ** 2, 2)  # large bets are the ones that can end a run early
_LOG_WEIGHTS = np.log(_WEIGHTS / _WEIGHTS.sum())

LogWealth = Callable[[float], float]
"""The logarithm of what the bets against a mean have come to."""


@dataclass(frozen=True)
class AnytimeRate(Rate):
    """A Rate whose interval holds however the number of trials was chosen."""

    @property
    def interval(self) -> tuple[float, float]:
        log_wealth = partial(_log_wealth, {1: self.hits, 0: self.trials - self.hits}, 1)
        return _unrefuted(log_wealth, 0.0, self.value, 1.0, ALPHA)


@dataclass(frozen=True)
class AnytimePaired(Paired):
    """A Paired whose interval and p-value hold however the number of trials was chosen."""

    def interval_at(self, alpha: float) -> tuple[float, float]:
        return _unrefuted(self._log_wealth, -1.0, self.difference, 1.0, alpha)

    @property
    def p_value(self) -> float:
        return exp(-max(0.0, self._log_wealth(0.0)))

    def _log_wealth(self, mean: float) -> float:
        ties = self.trials - self.only_first - self.only_second
        return _log_wealth({1: self.only_first, 0: ties, -1: self.only_second}, 2, mean)


@dataclass(frozen=True)
class AnytimeMean(WaryMean):
    """A mean of scores that lie between two ends, whose interval and p-value hold however their number was chosen."""

    lowest: float
    highest: float

    def interval_at(self, alpha: float) -> tuple[float, float]:
        return _unrefuted(self._log_wealth, self.lowest, self.total / self.count, self.highest, alpha)

    @property
    def p_value(self) -> float:
        return exp(-max(0.0, self._log_wealth(0.0)))

    def _log_wealth(self, mean: float) -> float:
        """A lower bound, since only sums are kept: log(1 + s x) >= s x + (log(1 - s) + s) x**2 if x >= -1."""
        # A bet is scaled by the most that it can lose in a game. Half the span at least keeps the bound tight.
        losses = np.where(_STAKES > 0, mean - self.lowest, self.highest - mean)
        scales = np.maximum(losses, (self.highest - self.lowest) / 2 or 1)
        total = (self.total - self.count * mean) / scales
        squares = (self.squares - 2 * mean * self.total + self.count * mean**2) / scales**2
        growth = _STAKES * total + (np.log1p(-abs(_STAKES)) + abs(_STAKES)) * squares
        return float(np.logaddexp.reduce(_LOG_WEIGHTS + growth))


def _log_wealth(games: Mapping[int, int], span: float, mean: float) -> float:
    """`games` counts them by their score. The highest and lowest possible scores are `span` apart."""
    gains = np.outer(_STAKES, (np.array([*games]) - mean) / span)
    return float(np.logaddexp.reduce(_LOG_WEIGHTS + np.log1p(gains) @ np.array([*games.values()])))


def _unrefuted(
    log_wealth: LogWealth, lowest: float, estimate: float, highest: float, alpha: float
) -> tuple[float, float]:
    """Wealth grows as the mean moves away from the estimate, so each end of the interval is one crossing."""

    def is_refuted(mean: float) -> bool:
        return log_wealth(mean) > -log(alpha)

    return crossing(estimate, lowest, is_refuted), crossing(estimate, highest, is_refuted)
