"""The whole-array samplers, against SciPy's distributions."""

import numpy as np
import pytest
from scipy import stats

from crossexam.families import family_named
from crossexam.families.base import variates

SHAPE = (500, 1001)


def assert_uniform(u):
    """As a whole, in each far tail, and from one draw to the next."""
    assert stats.kstest(u.ravel(), "uniform").pvalue > 1e-4
    for tail in (u < 1e-4, u > 1 - 1e-4):
        assert stats.binomtest(int(tail.sum()), u.size, 1e-4).pvalue > 1e-4
    for lag in (1, u.size // 2):
        spread = abs(u.ravel() - 0.5)
        assert stats.pearsonr(spread[lag:], spread[:-lag]).pvalue > 1e-4


def test_normal(rng):
    assert_uniform(stats.norm.cdf(variates.normal(rng, SHAPE)))
    assert variates.normal(rng, (3,)).shape == (3,)


@pytest.mark.parametrize("low, high", [(0.05, 3), (1, 1), (2, 50), (1e5, 9e5), (1e5, 1e9)])
def test_gamma(rng, low, high):
    a = np.geomspace(low, high, SHAPE[0])[:, None]
    assert_uniform(stats.gamma.cdf(variates.gamma(rng, a, SHAPE), a))


@pytest.mark.parametrize("df", [1.001, 4, 1e6])
def test_student(rng, df):
    at = {"mean": np.full(1, 1e9), "sigma": np.zeros(1), "df": np.log([df - 1])}
    assert_uniform(stats.t.cdf(family_named("student").sample(rng, at, SHAPE) - 1e9, df))


@pytest.mark.parametrize(
    "low, high", [(1e-3, 0.2), (0.1, 5), (3, 3), (20, 31.99), (1, 200), (3000, 8191.9), (1, 1e5)]
)
def test_poisson(rng, low, high):
    rate = np.geomspace(low, high, SHAPE[1])
    y = variates.poisson(rng, rate, SHAPE)
    assert_uniform(stats.poisson.cdf(y, rate) - rng.random(SHAPE) * stats.poisson.pmf(y, rate))
    assert abs((y - rate).sum()) < 4 * np.sqrt(rate.sum() * SHAPE[0])


def test_a_rate_of_zero_gives_zeros(rng):
    assert not variates.poisson(rng, np.resize([0.0, 40.0], SHAPE[1]), SHAPE)[:, ::2].any()
