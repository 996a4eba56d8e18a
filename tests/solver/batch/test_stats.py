import numpy as np
import pytest
from numpy.random import default_rng
from scipy.stats import binom, binomtest, ttest_1samp

import osama


@pytest.mark.parametrize(
    ("hits", "trials"), [(0, 1), (2, 3), (50, 50), (10, 50), (11, 50), (984_315, 10**6), (1, 10**9)]
)
def test_a_rates_limits_are_wilsons_or_near_an_end_exact(hits, trials):
    wilson, exact = (binomtest(hits, trials).proportion_ci(method=method) for method in ("wilson", "exact"))
    expected = (exact if hits <= 10 else wilson).low, (exact if trials - hits <= 10 else wilson).high
    assert osama.Rate(hits, trials).interval == pytest.approx(expected, rel=1e-5, abs=1e-12)


@pytest.mark.parametrize("trials", [1, 5, 21, 22, 25, 40, 100, 1000, 100_000])
def test_a_rates_interval_holds_what_is_claimed_even_for_rare_losses(trials):
    hits = np.arange(max(0, trials - 400), trials + 1)
    low, high = np.array([osama.Rate(count, trials).interval for count in hits.tolist()]).T

    def holding(rates):
        rates = rates[(rates > max(0, 1 - 250 / trials)) & (rates < 1), None]
        return (binom.pmf(hits, trials, rates) * ((low <= rates) & (rates <= high))).sum(axis=1)

    assert holding(np.concatenate([low - 1e-12, high + 1e-12])).min() >= 0.92  # the worst is just outside a limit
    assert holding(1 - np.linspace(0, min(1, 250 / trials), 500)).mean() >= 0.949
    assert holding(np.array([1 - 0.17 / trials]))[0] >= 0.95


@pytest.mark.parametrize(("first", "second"), [(0, 7), (12, 5), (40, 40), (5100, 4900)])
def test_the_paired_test_is_the_exact_binomial_one(first, second):
    assert osama.Paired(20_000, first, second).p_value == pytest.approx(binomtest(first, first + second).pvalue)


def test_the_interval_of_a_mean_is_students():
    sample = [1, 2, 2, 3, 7]
    mean = osama.Mean(len(sample), sum(sample), sum(x * x for x in sample))
    assert mean.interval == pytest.approx(tuple(ttest_1samp(sample, 0).confidence_interval()))


def test_holm():
    assert osama.holm([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])


def test_paired_intervals_cover_and_the_test_has_the_power_that_theory_gives():
    needed = 3925  # (1.96 + 0.84)**2 * 0.2 / 0.02**2, for a power of 0.8
    runs = [
        osama.Paired(needed, a, b) for a, b, _ in default_rng(1).multinomial(needed, [0.11, 0.09, 0.8], 4000).tolist()
    ]
    assert sum(run.interval[0] < 0.02 < run.interval[1] for run in runs) / 4000 == pytest.approx(0.95, abs=0.012)
    assert sum(run.p_value < 0.05 for run in runs) / 4000 == pytest.approx(0.8, abs=0.03)


@pytest.mark.parametrize("trials", [30_000, 10**6, 10**12])
def test_a_rate_below_one_never_reads_as_100_percent(trials):
    nearly, every = osama.Rate(trials - 1, trials), osama.Rate(trials, trials)
    assert "100." not in str(nearly)
    assert str(every).count("100.") == 2
