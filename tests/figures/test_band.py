import numpy as np
import pytest
from scipy import stats

from crossexam.figures.band import band, coverage, limits, stays_inside


@pytest.mark.parametrize("n", [2, 8, 61, 5000, 1_000_000])
def test_limits_are_binomial_quantiles(n):
    points, low, high = limits(n, 0.002)
    assert low.tolist() == stats.binom.ppf(0.002, n, points).tolist()
    assert high.tolist() == stats.binom.ppf(0.998, n, points).tolist()


@pytest.mark.parametrize("n", [8, 40, 300, 1_000_000])
def test_the_band_holds_uniform_values_95_times_in_100(n):
    points, low, high = band(n)
    cells = np.random.default_rng(n).multinomial(n, np.diff([0, *points, 1]), 20_000)
    counts = cells.cumsum(axis=1)[:, :-1]
    inside = ((low <= counts) & (counts <= high)).all(axis=1).mean()
    assert 0.943 < inside < (0.97 if n == 8 else 0.96)
    if n < 1000:
        assert coverage(n, low, high) == pytest.approx(inside, abs=0.006)


def test_predictions_that_are_too_narrow_leave_the_band():
    z = stats.norm.ppf(np.arange(0.5, 300) / 300)
    assert stays_inside(stats.norm.cdf(z))
    assert not stays_inside(stats.norm.cdf(1.5 * z))
