"""Posteriors against quadrature and long plain runs, with the priors written out afresh."""

import numpy as np
import pytest
from scipy import special, stats

from crossexam.errors import UserError
from crossexam.fit import chains
from crossexam.fit.psis import psis


def draws_of(fit):
    return np.transpose(list(fit.parameter_draws(slice(None)).values()))


def assert_matches(draws, values, weight):
    """`values` holds each parameter at weighted points."""
    for drawn, value in zip(draws.T, values, strict=True):
        mean = np.average(value, weights=weight)
        sd = np.sqrt(np.average((value - mean) ** 2, weights=weight))
        assert drawn.mean() == pytest.approx(mean, abs=0.1 * sd)
        assert drawn.std() == pytest.approx(sd, rel=0.08)


def line_prior(a, b, x, centre=0, scale=1):
    slope = stats.norm.logpdf(b, 0, 2.5 * scale / x.std())
    return stats.norm.logpdf(a, centre, 2.5 * scale) + slope


@pytest.mark.parametrize("force_chains", [False, True])
@pytest.mark.parametrize(
    ("family", "x", "y"),
    [
        ("binomial", np.arange(15.0), np.arange(15) > 6),
        ("binomial", np.arange(15.0), np.arange(15) % 4 == 0),
        ("poisson", np.repeat([0.0, 1], 8), np.array([0] * 8 + [9, 4, 7, 6, 8, 12, 5, 6])),
    ],
    ids=["separation", "15 rows", "all-zero group"],
)
def test_two_parameters_against_quadrature(fit, monkeypatch, family, x, y, force_chains):
    if force_chains:
        monkeypatch.setattr("crossexam.fit.posterior.EFFICIENCY", 99)
    a, b = np.meshgrid(np.linspace(-10, 10, 300), np.linspace(-4, 12, 300) / x.std())
    eta = a[..., None] + b[..., None] * (x - x.mean())
    likelihood = y * eta - (np.exp(eta) if family == "poisson" else np.logaddexp(0, eta))
    centre = np.log(y + 0.5).mean() if family == "poisson" else np.log(3) * (2 * y.mean() - 1)
    weight = special.softmax(likelihood.sum(axis=-1) + line_prior(a, b, x, centre))
    fitted = fit({"x": x, "y": y.astype(float)}, "y ~ x", family)
    assert not force_chains or fitted.posterior.method == "hamiltonian"
    assert_matches(draws_of(fitted), (a - b * x.mean(), b), weight)


@pytest.mark.parametrize("family", ["gaussian", "gamma", "negative_binomial"])
def test_three_parameters_against_quadrature(fit, rng, family):
    x = rng.normal(size=15)
    y = 1 + rng.poisson(rng.gamma(2, np.exp(1 + 0.5 * x))).astype(float)
    centre, scale = (y.mean(), y.std(ddof=1)) if family == "gaussian" else (np.log(y).mean(), 1)
    span = np.linspace(-1.8, 1.8, 45) * scale
    middle = y.mean() if family == "gaussian" else np.log(y.mean())
    a, b, s = np.meshgrid(middle + span, span / x.std(), scale * np.geomspace(0.1, 1e5, 110))
    eta, extra = a[..., None] + b[..., None] * (x - x.mean()), s[..., None]
    if family == "gaussian":
        likelihood = stats.norm.logpdf(y, eta, extra)
    elif family == "gamma":
        likelihood = stats.gamma.logpdf(y, extra, scale=np.exp(eta) / extra)
    else:
        likelihood = stats.nbinom.logpmf(y, extra, extra / (extra + np.exp(eta)))
    like_sd = s / scale if family == "gaussian" else s**-0.5
    prior = line_prior(a, b, x, centre, scale) - like_sd + np.log(like_sd)
    weight = special.softmax(likelihood.sum(axis=-1) + prior)
    draws = draws_of(fit({"x": x, "y": y}, "y ~ x", family))
    draws[:, 2] = np.log(draws[:, 2])
    assert_matches(draws, (a - b * x.mean(), b, np.log(s)), weight)


def test_student_against_quadrature(fit, rng):
    y = rng.standard_t(2, 15)
    scale = y.std(ddof=1)
    a, s, d = np.meshgrid(
        np.linspace(-4, 4, 70), np.geomspace(0.1, 9, 50), np.geomspace(0.05, 150, 50)
    )
    likelihood = stats.t.logpdf(y, 1 + d[..., None], a[..., None], s[..., None]).sum(axis=-1)
    prior = stats.norm.logpdf(a, y.mean(), 2.5 * scale) - s / scale + np.log(s * d * d) - 0.1 * d
    draws = draws_of(fit({"y": y}, "y ~ 1", "student"))
    assert_matches(draws, (a, s, 1 + d), special.softmax(likelihood + prior))


def test_spread_against_quadrature(fit, rng):
    g = np.repeat([0.0, 1], 8)
    y = rng.normal(3, 1 + 2 * g)
    scale = y.std(ddof=1)
    a, c, d = np.meshgrid(np.linspace(0, 6, 80), np.linspace(-1, 2.5, 50), np.linspace(-2, 4, 50))
    sigma = np.exp(c[..., None] + d[..., None] * (g - 0.5))
    prior = stats.norm.logpdf(a, y.mean(), 2.5 * scale) + line_prior(c, d, g, np.log(scale))
    weight = special.softmax(stats.norm.logpdf(y, a[..., None], sigma).sum(axis=-1) + prior)
    draws = draws_of(fit({"g": g, "y": y}, "y ~ 1", spread="~ g"))
    assert_matches(draws, (a, c - d / 2, d), weight)


def test_fifty_terms_against_a_long_random_walk(fit, rng):
    x = rng.normal(size=(150, 49))
    x = np.linalg.qr(x - x.mean(axis=0))[0] * np.sqrt(150)
    y = rng.binomial(1, special.expit(x[:, 0] - x[:, 1]))
    fitted = fit({"y": y} | {f"x{i}": c for i, c in enumerate(x.T)}, "y ~ .", "binomial")
    draws, width = draws_of(fitted), fitted.priors["x0"].second
    matrix = np.column_stack([np.ones(150), x])

    def log_posterior(beta):
        eta = beta @ matrix.T
        return (y * eta - np.log1p(np.exp(eta))).sum(axis=1) - ((beta / width) ** 2).sum(axis=1) / 2

    # The draws only shape the steps: a random walk's target does not depend on them.
    root, beta, kept = 0.3 * np.linalg.cholesky(np.cov(draws.T)), np.zeros((150, 50)), []
    here = log_posterior(beta)
    for step in range(5000):
        there = log_posterior(proposal := beta + rng.normal(size=beta.shape) @ root.T)
        move = np.log(rng.random(150)) < there - here
        beta, here = np.where(move[:, None], proposal, beta), np.where(move, there, here)
        kept += [beta] if step > 1500 and step % 50 == 0 else []
    truth = np.concatenate(kept)
    assert (np.abs(draws.mean(axis=0) - truth.mean(axis=0)) / truth.std(axis=0)).max() < 0.15
    np.testing.assert_allclose(draws.std(axis=0), truth.std(axis=0), rtol=0.08)


def test_draws_known_to_be_poor_are_refused(fit, monkeypatch):
    monkeypatch.setattr("crossexam.fit.posterior.EFFICIENCY", 99)
    monkeypatch.setattr(chains.Chains, "advance", lambda self: 0.85)  # chains that never move
    with pytest.raises(UserError, match="could not be sampled reliably"):
        fit({"y": [1, 3, 2, 5]}, "y ~ 1", "poisson")


def test_a_prior_can_be_set_for_one_term(fit, line):
    priors = {"x": "normal(-5, 0.001)", "sigma": "gamma(100000, 1000)"}
    facts = fit(line, "y ~ x + z", priors=priors).facts()
    x, z = facts["coefficients"]["x"], facts["coefficients"]["z"]
    assert (x["mean"], x["sd"]) == pytest.approx((-5, 0.001), rel=0.05)
    assert facts["other_parameters"]["sigma"]["mean"] == pytest.approx(100, rel=0.01)
    assert (x["prior"], x["default_prior"], z["default_prior"]) == (
        "normal(-5, 0.001)",
        False,
        True,
    )


@pytest.mark.parametrize(
    ("priors", "message"),
    [
        ({"xx": "normal(0, 1)"}, "no term 'xx'. Did you mean 'x'"),
        ({"sigma": "normal(0, 1)"}, "takes exponential"),
        ({"x": "normal(0, 0)"}, "above zero"),
        ({"x": "cauchy(0, 1)"}, "is not a prior"),
    ],
)
def test_a_wrong_prior_is_named(fit, line, priors, message):
    with pytest.raises(UserError, match=message):
        fit(line, "y ~ x", priors=priors)


@pytest.mark.parametrize("k", [0.2, 0.6, 1.0])
def test_pareto_k_recovers_a_known_tail(rng, k):
    weights, found = psis(np.log(stats.genpareto(k).rvs((40, 4000), random_state=rng)))
    assert found.mean() == pytest.approx(k, abs=0.06)
    np.testing.assert_allclose(weights.sum(axis=1), 1)


@pytest.mark.parametrize("chance, method", [(0.3, "laplace"), (2e-3, "importance")])
def test_many_rows_need_no_weights_unless_events_are_rare(fit, chance, method):
    y = np.arange(10_000) < 10_000 * chance
    found, grid = fit({"y": y}, "y ~ 1", "binomial"), np.linspace(-12, 0, 20_000)
    density = y.sum() * grid - len(y) * np.logaddexp(0, grid)
    assert found.posterior.method == method
    assert_matches(draws_of(found), [grid], np.exp(density - density.max()))
