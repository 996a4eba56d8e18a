"""Paired differences that may be looked at after every game, and the run stopped at will.

Let D be 1, 0 or -1 as the first player alone, both or neither, or the second alone wins a game. To test that D has
the mean m, bet a fixed share of one's wealth on D - m in each game. If m is right the bet is fair, so by Ville's
inequality the wealth ever reaches 1/a with chance at most a. The means not yet so refuted are a confidence sequence
(Howard, Ramdas, McAuliffe and Sekhon, 2021; the bets are Waudby-Smith and Ramdas's). The best share depends on the
true difference, so the wealth is spread over many.
"""

from dataclasses import dataclass
from math import exp, log

import numpy as np

from osama.batch.stats import ALPHA, Paired

_SIZES = 0.49 * 0.6 ** np.arange(14)  # under a half, since D - m may be as low as -2
_SHARES = np.concatenate([_SIZES, -_SIZES])
_WEIGHTS = np.tile(1 / (2 + np.arange(len(_SIZES))) ** 2, 2)  # large bets are the ones that can end a run early
_LOG_WEIGHTS = np.log(_WEIGHTS / _WEIGHTS.sum())


@dataclass(frozen=True)
class AnytimePaired(Paired):
    """A Paired whose interval and p-value hold however the number of trials was chosen."""

    @property
    def interval(self) -> tuple[float, float]:
        return self._end_toward(-1.0), self._end_toward(1.0)

    @property
    def p_value(self) -> float:
        return exp(-max(0.0, self._log_wealth(0.0)))

    def _end_toward(self, outside: float) -> float:
        """Wealth is convex in the mean, so each end of the interval is one crossing."""
        inside = self.difference
        for _ in range(24):
            middle = (inside + outside) / 2
            inside, outside = (inside, middle) if self._log_wealth(middle) >= -log(ALPHA) else (middle, outside)
        return outside

    def _log_wealth(self, mean: float) -> float:
        counts = np.array([self.only_first, self.trials - self.only_first - self.only_second, self.only_second])
        growth = np.log1p(np.outer(_SHARES, np.array([1, 0, -1]) - mean)) @ counts
        return float(np.logaddexp.reduce(_LOG_WEIGHTS + growth))
