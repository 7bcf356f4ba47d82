"""Each family against scipy.stats."""

import numpy as np
import pytest
from scipy import special, stats

from crossexam.families import Linear, family_named, family_names
from crossexam.fit.peak import nudged

TRUTH = {
    "gaussian": lambda eta, a, b, n: stats.norm(eta, a),
    "student": lambda eta, a, b, n: stats.t(1 + b, eta, a),
    "gamma": lambda eta, a, b, n: stats.gamma(a, scale=np.exp(eta) / a),
    "poisson": lambda eta, a, b, n: stats.poisson(np.exp(eta)),
    "negative_binomial": lambda eta, a, b, n: stats.nbinom(a, a / (a + np.exp(eta))),
    "binomial": lambda eta, a, b, n: stats.binom(1 if n is None else n, special.expit(eta)),
}
ETA = np.array([-3, -0.5, 0.4, 1.5, 2.4, 3.5, 7])
CASES = [(name, None) for name in family_names()] + [("binomial", np.arange(3, 10))]


@pytest.fixture(params=CASES, ids=lambda case: case[0])
def case(request):
    name, trials = request.param
    family = family_named(name)
    extras = (np.log([1.7]), np.log([2.5]))[: len(family.extras)]
    return family, Linear(ETA, extras, trials), TRUTH[name](ETA, 1.7, 2.5, trials)


def test_log_density(case, rng):
    family, at, truth = case
    y = truth.rvs((20, len(ETA)), random_state=rng).astype(float)
    expected = truth.logpmf(y) if family.discrete else truth.logpdf(y)
    np.testing.assert_allclose(family.log_density(y, at), expected, atol=1e-9)


def test_scores_are_the_derivatives(case, rng):
    family, at, truth = case
    y = truth.rvs((20, len(ETA)), random_state=rng).astype(float)
    for index, score in enumerate(family.scores(y, at)):
        up, down = (family.log_density(y, nudged(at, index, h)) for h in (1e-5, -1e-5))
        np.testing.assert_allclose(score, (up - down) / 2e-5, atol=1e-5, rtol=1e-5)


@pytest.mark.parametrize("varying", [False, True], ids=["plug-in", "posterior"])
def test_samples_follow_the_distribution(case, rng, varying):
    family, at, truth = case
    shape = (20_000, len(ETA))
    y = family.sample(rng, at._replace(eta=np.tile(ETA, (shape[0], 1))) if varying else at, shape)
    below = truth.cdf(y - family.discrete)
    uniform = below + rng.random(shape) * (truth.cdf(y) - below)
    assert stats.kstest(uniform, "uniform").pvalue.min() > 1e-4


def test_mean_and_sd(case):
    family, at, truth = case
    np.testing.assert_allclose(family.mean(at), truth.mean())
    if family.name != "student":  # which gives its scale
        np.testing.assert_allclose(np.broadcast_to(family.sd(at), ETA.shape), truth.std())
