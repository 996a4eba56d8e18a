"""Intervals and tests for a number of trials that was fixed beforehand.

All intervals aim at 95%. A paired difference's holds at least that. A rate's holds about 95% on average over the true
rates, and at least 92% at any one. A mean's is as good as the normal approximation is.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import ceil, comb, copysign, erfc, exp, log, log1p, log10, sqrt
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

from osama.game.words import percent

ALPHA = 0.05
Z = NormalDist().inv_cdf(1 - ALPHA / 2)
_HALVINGS = 32
_FEW = 10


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
        """Wilson's interval, except that after few hits or few misses the limit at that end is exact.

        Wilson's own limit is too tight there: see Brown, Cai and DasGupta, 2001. Both are written out, because
        importing SciPy's takes longer than most runs.
        """
        (low, high), misses = self.wilson_interval, self.trials - self.hits
        low = _least_rate(self.hits, self.trials) if self.hits <= _FEW else low
        high = 1 - _least_rate(misses, self.trials) if misses <= _FEW else high
        return low, high

    @property
    def wilson_interval(self) -> tuple[float, float]:
        """Wilson's alone, which is what a rule card's file holds."""
        if not self.trials:
            return 0.0, 1.0
        centre = (self.hits + Z * Z / 2) / (self.trials + Z * Z)
        half = Z * sqrt(self.hits * (1 - self.value) + Z * Z / 4) / (self.trials + Z * Z)
        return max(0.0, centre - half), 1.0 if self.hits == self.trials else min(1.0, centre + half)

    def with_interval(self) -> str:
        """The rate in words, saying what its interval is."""
        return share_in_words(self.value, self.interval, "95% interval ")

    def __str__(self) -> str:
        return share_in_words(self.value, self.interval)


def _least_rate(hits: int, trials: int) -> float:
    """Clopper and Pearson's lower limit: below it, so many hits come with a chance under ALPHA / 2."""

    def is_unlikely(rate: float) -> bool:
        fewer = sum(comb(trials, count) * rate**count * exp((trials - count) * log1p(-rate)) for count in range(hits))
        return 1 - fewer < ALPHA / 2

    return crossing(hits / trials, 0.0, is_unlikely) if hits else 0.0


def as_share(estimate: float) -> float:
    """With the luck taken out, a rate near either end can stray past it."""
    return min(max(estimate, 0.0), 1.0)


def share_in_words(share: float, interval: tuple[float, float], label: str = "") -> str:
    """`18.4% (18.2% to 18.6%)`, with as many digits as the interval can tell."""
    low, high = interval
    digits = min(4, max(1, ceil(-log10(high - low)) - 1))
    return f"{percent(share, digits)} ({label}{percent(low, digits)} to {percent(high, digits)})"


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
class WaryMean(Mean):
    """A Mean of scores such as a win less its luck, or the difference of two such, with a test against zero.

    Two players may differ in so few games that a run has none of the worst kind, and Student's interval would then
    be far too narrow. So this one, like Wilson's, allows for games not yet seen. For the mean to lie g from the
    estimate, a share g of the games would have to be a whole win away, and that would add g to the variance.
    """

    @property
    def interval(self) -> tuple[float, float] | None:
        """The 95% interval, or None of nothing."""
        return self.interval_at(ALPHA) if self.count else None

    def interval_at(self, alpha: float) -> tuple[float, float]:
        """An interval that misses with chance `alpha`. It leaves out zero just when `p_value` is under that."""
        return self._limit(alpha, -1), self._limit(alpha, 1)

    def _limit(self, alpha: float, away: float) -> float:
        """The end of the interval on one side, where the games not yet seen lie so far `away` from the mean."""
        z = -NormalDist().inv_cdf(alpha / 2)
        half = (z * z * abs(away) + z * sqrt((z * away) ** 2 + 4 * self._scatter)) / 2
        return (self.total + copysign(half, away)) / self.count

    @property
    def p_value(self) -> float:
        """Two-sided."""
        return erfc(abs(self.total) / sqrt(2 * (self._scatter + abs(self.total)))) if self.total else 1.0

    @property
    def _scatter(self) -> float:
        """The sum of the squared distances from the mean."""
        return max(0.0, self.squares - self.total**2 / self.count)


@dataclass(frozen=True)
class WaryPoints(WaryMean):
    """A WaryMean of games that are worth from 0 to `most` points. Those not yet seen may lie at either end."""

    most: float

    def interval_at(self, alpha: float) -> tuple[float, float]:
        mean = self.total / self.count
        return self._limit(alpha, -max(1, mean)), self._limit(alpha, max(1, self.most - mean))


def adjusted_as_json(rate: WaryMean | None) -> dict[str, object]:
    """A first-pass rate with the luck taken out. The fields are there even where the rate is not."""
    value, interval = (rate.value, rate.interval) if rate else (None, None)
    return {
        "first_pass_adjusted": None if value is None else as_share(value),
        "first_pass_adjusted_interval": None if interval is None else tuple(map(as_share, interval)),
    }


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
        """The 95% interval. It holds however few of the trials differ."""
        return self.interval_at(ALPHA)

    def interval_at(self, alpha: float) -> tuple[float, float]:
        """An interval that misses with chance at most `alpha`. It leaves out zero just when `p_value` is under that."""
        ties = self.trials - self.only_first - self.only_second
        low = _least_lead(self.only_first, ties, self.only_second, alpha / 2)
        high = -_least_lead(self.only_second, ties, self.only_first, alpha / 2)
        return low, high

    @property
    def p_value(self) -> float:
        """McNemar's exact test, two-sided."""
        fewer, more = sorted((self.only_first, self.only_second))
        return min(1.0, 2 * _chance_of_such_a_lead(more, fewer))


def _chance_of_such_a_lead(ahead: int, behind: int) -> float:
    """The chance that a fair coin, tossed once for each trial that differs, gives at least `ahead` heads."""
    from scipy.special import betainc

    return float(betainc(ahead, behind + 1, 0.5)) if ahead else 1.0


@lru_cache(maxsize=4096)  # in a large field, many pairs have the same counts
def _least_lead(ahead: int, ties: int, behind: int, alpha: float) -> float:
    """A lower bound on a paired difference, which is too high with chance at most `alpha`.

    This is Clopper and Pearson's bound, carried over to three outcomes. Count one more trial against the player,
    give the outcomes the Dirichlet distribution of those counts, and take the `alpha` quantile of the lead. The
    quantile comes from the saddlepoint formula, which tilts the counts until they are that unlikely.
    """
    if not (ahead or ties):
        return -1.0
    counts = {1: ahead, 0: ties, -1: behind + 1}
    trials, wanted = sum(counts.values()), -NormalDist().inv_cdf(alpha)

    def tilted(tilt: float) -> dict[int, float]:
        """What each outcome's count is multiplied by, so that the total stays as it was."""
        total = sum(count / (1 + tilt * lead) for lead, count in counts.items())
        return {lead: trials / total / (1 + tilt * lead) for lead in counts}

    def is_unlikely(tilt: float) -> bool:
        factors = tilted(tilt)
        root = sqrt(max(0.0, -2 * sum(count * log(factors[lead]) for lead, count in counts.items())))
        spread = sqrt(sum(count * (1 - factors[lead]) ** 2 for lead, count in counts.items()))
        return root > 1 and root + log(spread / root) / root >= wanted

    factors = tilted(crossing(0.0, 1.0, is_unlikely))
    bound = (counts[1] * factors[1] - counts[-1] * factors[-1]) / trials
    # The quantile is positive just when the exact test says so. The formula alone could miss that by a hair.
    return copysign(bound, 1 if _chance_of_such_a_lead(ahead, behind) < alpha else -1)


def crossing(inside: float, outside: float, is_outside: Callable[[float], bool]) -> float:
    """The point between two others at which a test turns true, by halving. It errs toward the outside."""
    for _ in range(_HALVINGS):
        middle = (inside + outside) / 2
        if is_outside(middle):
            outside = middle
        else:
            inside = middle
    return outside


def histogram(numbers: NDArray[Any]) -> Counter[int]:
    """How often each small number comes."""
    return +Counter(dict(enumerate(np.bincount(numbers).tolist())))


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's correction: calling all those under ALPHA real is wrong anywhere with chance at most ALPHA."""
    corrected, highest = [1.0] * len(p_values), 0.0
    for rank, place in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        corrected[place] = highest = max(highest, min(1.0, (len(p_values) - rank) * p_values[place]))
    return corrected


def holm_levels(p_values: Sequence[float]) -> list[float]:
    """The level that Holm's method holds each p-value to. An interval at that level agrees with its verdict.

    The smallest of m is held to ALPHA / m, the next to ALPHA / (m - 1), and so on. Once one fails, the level
    rises no further, and so the rest fail too.
    """
    levels, untold = [ALPHA] * len(p_values), len(p_values)
    for place in sorted(range(len(p_values)), key=p_values.__getitem__):
        levels[place] = ALPHA / untold
        untold -= p_values[place] < levels[place]
    return levels
