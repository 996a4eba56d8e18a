"""Intervals and tests. Every interval is a 95% one."""

from dataclasses import dataclass
from math import sqrt
from statistics import NormalDist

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
        return max(0.0, centre - half), min(1.0, centre + half)

    def with_interval(self) -> str:
        """The rate in words, saying what its interval is."""
        return str(self).replace("(", "(95% interval ")

    def __str__(self) -> str:
        low, high = self.interval
        digits = 1 if high - low > 0.02 else 2 if high - low > 0.001 else 3
        return f"{self.value:.{digits}%} ({low:.{digits}%} to {high:.{digits}%})"
