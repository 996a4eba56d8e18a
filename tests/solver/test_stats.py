import pytest
from scipy.stats import binomtest

import osama


@pytest.mark.parametrize(("hits", "trials"), [(0, 1), (2, 3), (50, 50), (984_315, 10**6)])
def test_the_wilson_interval_is_scipys(hits, trials):
    expected = binomtest(hits, trials).proportion_ci(method="wilson")
    assert osama.Rate(hits, trials).interval == pytest.approx(tuple(expected))
