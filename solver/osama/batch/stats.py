"""Intervals and tests. Every interval is a 95% one."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, log10, sqrt
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from osama.game.words import percent

ALPHA = 0.05
Z = NormalDist().inv_cdf(1 - ALPHA / 2)


@dataclass(frozen=True)
class Rate:
    """A share of trials that succeeded."""

    hits: int
    trials: int

    @property
    def value(self) -> float:
        """The share, or 0 if there were no trials."""
        return self.hits / self.trials if self.trials else 0.0

    @property
    def interval(self) -> tuple[float, float]:
        """The Wilson interval. It is written out because importing SciPy's takes longer than most runs."""
        if not self.trials:
            return 0.0, 1.0
        centre = (self.hits + Z * Z / 2) / (self.trials + Z * Z)
        half = Z * sqrt(self.hits * (1 - self.value) + Z * Z / 4) / (self.trials + Z * Z)
        return max(0.0, centre - half), 1.0 if self.hits == self.trials else min(1.0, centre + half)

    def with_interval(self) -> str:
        """The rate in words, saying what its interval is."""
        return str(self).replace("(", "(95% interval ")

    def __str__(self) -> str:
        low, high = self.interval
        digits = min(4, max(1, ceil(-log10(high - low)) - 1))
        return "{} ({} to {})".format(*(percent(share, digits) for share in (self.value, low, high)))


@dataclass(frozen=True)
class Mean:
    """A mean, from sums that can be gathered in any order."""

    count: int
    total: float
    squares: float

    @property
    def value(self) -> float | None:
        """The mean, or None of nothing."""
        return self.total / self.count if self.count else None

    @property
    def interval(self) -> tuple[float, float] | None:
        """Student's interval, or None for fewer than two."""
        if self.count < 2:
            return None
        from scipy.special import stdtrit

        variance = (self.count * self.squares - self.total**2) / (self.count * (self.count - 1))
        half = float(stdtrit(self.count - 1, 1 - ALPHA / 2)) * sqrt(max(0.0, variance) / self.count)
        return self.total / self.count - half, self.total / self.count + half


@dataclass(frozen=True)
class Paired:
    """Two players on the same trials. Only the trials in which they differ tell them apart."""

    trials: int
    only_first: int
    only_second: int

    @property
    def difference(self) -> float:
        """The first's rate less the second's."""
        return (self.only_first - self.only_second) / self.trials if self.trials else 0.0

    @property
    def interval(self) -> tuple[float, float]:
        """Agresti and Min's interval: Wald's, after adding half a trial to each of the four outcomes."""
        trials, split = self.trials + 2, self.only_first + self.only_second + 1
        lead = self.only_first - self.only_second
        half = Z * sqrt(split - lead**2 / trials) / trials
        return max(-1.0, lead / trials - half), min(1.0, lead / trials + half)

    @property
    def p_value(self) -> float:
        """McNemar's exact test, two-sided."""
        from scipy.special import betainc

        fewer, more = sorted((self.only_first, self.only_second))
        return min(1.0, 2 * float(betainc(more, fewer + 1, 0.5))) if more else 1.0


def histogram(numbers: NDArray[np.int64]) -> Counter[int]:
    """How often each small number comes."""
    return +Counter(dict(enumerate(np.bincount(numbers).tolist())))


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's correction: calling all those under ALPHA real is wrong anywhere with chance at most ALPHA."""
    corrected, highest = [1.0] * len(p_values), 0.0
    for rank, place in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        corrected[place] = highest = max(highest, min(1.0, (len(p_values) - rank) * p_values[place]))
    return corrected
