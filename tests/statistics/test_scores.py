"""Held-out scores against brute force: each row really left out, and integrated on a grid."""

import numpy as np
import pytest
from scipy import special, stats

from crossexam.compare.stacking import stacking_weights
from crossexam.errors import UserError


def gaussian_evidence(y, x, rows):
    """The log density of some rows, with priors scaled on all, by the textbook n x n formula."""
    scale, x = y.std(ddof=1), np.linalg.qr(x - x.mean(axis=0))[0] * np.sqrt(len(x))
    values, vectors = np.linalg.eigh((2.5 * scale) ** 2 * (1 + x[rows] @ x[rows].T))
    values[values < 1e-12 * values.max()] = 0
    sigma = scale * np.geomspace(1e-7, 20, 4000)
    z = (y[rows] - y.mean()) @ vectors
    joint = stats.norm.logpdf(z, 0, np.sqrt(values + sigma[:, None] ** 2)).sum(axis=1)
    return special.logsumexp(joint - sigma / scale + np.log(sigma))


def gaussian_scores(y, x, folds):
    return [
        gaussian_evidence(y, x, (folds != fold) | (np.arange(len(y)) == i))
        - gaussian_evidence(y, x, folds != fold)
        for i, fold in enumerate(folds)
    ]


def poisson_evidence(y, x, rows):
    """On a grid that zooms in on these rows' own posterior."""
    x, middle, half = (x - x.mean()) / x.std(), np.zeros(2), np.full(2, 14.0)
    for _ in range(4):
        a, b = np.meshgrid(*(m + np.linspace(-h, h, 80) for m, h in zip(middle, half, strict=True)))
        eta = a[..., None] + b[..., None] * x[rows]
        joint = (y[rows] * eta - np.exp(eta) - special.gammaln(y[rows] + 1)).sum(-1)
        joint -= ((a - np.log(y + 0.5).mean()) ** 2 + b**2) / 12.5
        total = special.logsumexp(joint) + np.log(half.prod())
        kept = np.array([a, b])[:, joint > joint.max() - 25]
        middle, half = (kept.max(1) + kept.min(1)) / 2, np.ptp(kept, axis=1) / 2 + half / 20
    return total


def poisson_scores(y, x):
    whole = poisson_evidence(y, x, slice(None))
    return [whole - poisson_evidence(y, x, np.arange(len(y)) != i) for i in range(len(y))]


def test_degree_nine_on_twelve_points(fit, rng):
    x = rng.uniform(0, 12, 12)
    y = rng.normal(2 * x, 8)
    model = fit({"x": x, "y": y}, "y ~ poly(x, 9)")
    truth = gaussian_scores(y, model.design.mean.values[:, 1:], np.arange(12))
    np.testing.assert_allclose(model.hold_out().elpd, truth, atol=1e-3)


def test_one_outcome_of_a_million(analyse, rng):
    x, y = rng.normal(size=30), rng.normal(10, 1, 30)
    y[6] = 1e6
    results = analyse({"x": x, "y": y}, "y ~ x", {"formula": "y ~ x", "family": "student"})
    truth = gaussian_scores(y, x[:, None], np.arange(30))
    np.testing.assert_allclose(results.models["a"].scores.elpd, truth, rtol=1e-3)
    check = results.summary["models"]["a"]["checks"]["largest_residual"]
    assert (check["verdict"], check["detail"]) == ("fail", {"row": 7, "outcome": 1e6})
    assert results.summary["comparison"]["best"] == "b"


@pytest.mark.parametrize("kind", ["tame", "wild", "million", "lone level"])
def test_poisson_rows_that_weights_cannot_handle_are_repaired(fit, rng, kind):
    x = rng.exponential(size=20) if kind != "lone level" else (np.arange(20) == 3) * 1.0
    y = rng.poisson(np.exp(2 + 0.5 * x) * (rng.gamma(0.4, 12, 20) if kind == "wild" else 1))
    y[5] = 1e6 if kind == "million" else y[5]
    held_out = fit({"x": x, "y": y}, "y ~ x", "poisson").hold_out()
    np.testing.assert_allclose(held_out.elpd, poisson_scores(y, x), atol=0.25, rtol=0.02)
    assert kind == "tame" or held_out.refits


def test_separation(fit):
    x, y = np.linspace(-1, 1, 12), np.arange(12) > 5
    a, b = np.meshgrid(np.linspace(-10, 10, 200), np.linspace(-5, 12, 200))
    eta = a[..., None] + b[..., None] * x / x.std()
    rows = y * eta - np.logaddexp(0, eta)
    joint = rows.sum(axis=-1, keepdims=True) - (a**2 + b**2)[..., None] / 12.5
    truth = special.logsumexp(joint) - special.logsumexp(joint - rows, axis=(0, 1))
    found = fit({"x": x, "y": y * 1.0}, "y ~ x", "binomial").hold_out().elpd
    np.testing.assert_allclose(found, truth, atol=0.15)


def test_folds_with_a_lone_level_and_an_outlier(fit, rng):
    x = np.column_stack([rng.normal(size=24), np.arange(24) == 2])
    y = rng.normal(x[:, 0]) + 40 * (np.arange(24) == 9)
    folds = np.arange(24) % 4
    model = fit({"x": x[:, 0], "g": np.where(x[:, 1], "rare", "common"), "y": y}, "y ~ x + g")
    np.testing.assert_allclose(
        model.hold_out(lambda seed: folds).elpd, gaussian_scores(y, x, folds), atol=0.3
    )


def test_models_share_their_folds_and_groups_stay_whole(analyse, line):
    columns = line | {"g": np.arange(60) // 10}
    grouped = analyse(columns, "y ~ x", validation={"group": "g"}).models["a"].scores
    truth = gaussian_scores(line["y"], line["x"][:, None], columns["g"])
    np.testing.assert_allclose(grouped.elpd, truth, atol=0.1)
    totals = grouped.elpd.reshape(6, 10).sum(axis=1)
    assert grouped.standard_error(grouped.elpd) == pytest.approx(6**0.5 * totals.std(ddof=1))
    dealt = analyse(line, "y ~ x", "y ~ 0 + x + I(x * 0 + 1)", validation={"folds": 3}).models
    np.testing.assert_allclose(dealt["a"].scores.elpd, dealt["b"].scores.elpd, atol=0.1)


def test_too_many_folds(analyse, line):
    with pytest.raises(UserError, match=r"validation\.folds is 100, but there are only 60"):
        analyse(line, "y ~ x", validation={"folds": 100})


def test_transformed_outcomes_are_scored_and_checked_on_their_own_scale(analyse, line):
    y = line["y"]
    columns = line | {"logged": np.log(y), "rooted": np.sqrt(y)}
    rivals = analyse(columns, "log(y) ~ x", "sqrt(y) ~ x", "y ~ x", checks={"max": {}}).summary
    plain = analyse(columns, "logged ~ x", "rooted ~ x").summary["models"]
    for name, slope in (("a", 1 / y), ("b", 0.5 / np.sqrt(y))):
        for key in ("elpd", "loglik"):
            expected = plain[name][key] + np.log(slope).sum()
            assert rivals["models"][name][key] == pytest.approx(expected)
        assert rivals["models"][name]["checks"]["max"]["observed"] == pytest.approx(y.max())
    assert set(rivals["comparison"]["differences"]) == {"a", "b", "c"}


@pytest.mark.parametrize(
    ("rival", "reason"),
    [
        ("z ~ x", "outcomes"),
        ({"formula": "y ~ x", "family": "poisson"}, "kinds"),
        ("sqrt(y) ~ x", "scales"),
    ],
)
def test_unlike_models_are_checked_but_not_ranked(analyse, line, rng, rival, reason):
    summary = analyse(line | {"y": rng.poisson(line["x"] / 2)}, "y ~ x", rival).summary
    comparison = summary["comparison"]
    assert (comparison["best"], comparison["differences"]) == (None, {})
    passing = [name for name, model in summary["models"].items() if model["passed"]]
    alone = len(passing) == 1 and reason != "outcomes"
    assert comparison["choice"] == (passing[0] if alone else None)
    assert comparison["incomparable"] == reason
    assert all(model["checked"] for model in summary["models"].values())


def test_the_same_model_twice_ties(analyse, line):
    comparison = analyse(line, *[{"formula": "y ~ x", "family": "gamma"}] * 2).summary["comparison"]
    assert comparison["differences"]["b"]["elpd_diff"] == 0
    assert comparison["differences"]["b"]["tie"]
    assert comparison["stacking"] == {"a": 0.5, "b": 0.5}


def test_the_choice_is_the_simplest_cleared_model_that_predicts_comparably(analyse, line):
    def model(formula, check):
        return {"formula": formula, "checks": {check: {}}}

    def choice(*models):
        return analyse(line, *models, checks={}).summary["comparison"]["choice"]

    flat, straight, loose = (model(f"y ~ {terms}", "skewness") for terms in ("1", "x", "x * z"))
    assert choice(loose, straight, flat) == "b"
    assert choice(loose, model("y ~ x", "mean")) == "a"  # the line was not checked
    assert choice(model("y ~ x", "mean")) is None


def test_the_row_that_drives_a_difference_is_named(analyse, line):
    line["y"][11] += 60
    summary = analyse(line, "y ~ x", {"formula": "y ~ x", "family": "student"}).summary
    assert summary["comparison"]["differences"]["a"]["drivers"][0]["row"] == 12


def test_stacking_recovers_a_known_mixture(rng):
    y = rng.normal(np.where(np.arange(4000) < 1200, -3, 3))
    weights = stacking_weights(stats.norm.logpdf(y, [[-3], [3], [30]]))
    np.testing.assert_allclose(weights, [0.3, 0.7, 0], atol=0.01)


def test_accuracy_against_the_classical_formulas(analyse, rng):
    x = rng.normal(size=(100, 10))
    y = rng.normal(x[:, 0], 2)
    results = analyse({"y": y} | {f"x{i}": c for i, c in enumerate(x.T)}, "y ~ .")
    q = np.linalg.qr(np.column_stack([np.ones(100), x]))[0]
    h, e = (q**2).sum(axis=1), y - q @ (q.T @ y)
    s = np.sqrt(e @ e / 89)
    for name, miss, sd in (
        ("in", e, s * (1 + h) ** 0.5),
        ("out_of", e / (1 - h), s / (1 - h) ** 0.5),
    ):
        found, z = results.summary["models"]["a"]["accuracy"][f"{name}_sample"], np.abs(miss) / sd
        assert found["mae"] == pytest.approx(np.median(np.abs(miss)), rel=0.06)
        assert found["mae_scaled"] == pytest.approx(np.median(z), rel=0.06)
        assert found["within_50"] == pytest.approx(np.mean(z < 0.677), abs=0.04)
        assert found["within_95"] == pytest.approx(np.mean(z < 1.987), abs=0.03)


def test_a_first_pass_on_few_draws_gives_the_score_of_all(fit, rng):
    x = rng.standard_t(5, 1500)
    y = rng.poisson(np.exp(1 + 0.3 * x))
    y[0] += 15
    found = fit({"x": x, "y": y}, "y ~ x", "poisson")
    a, b = (each[:, None] for each in found.parameter_draws(slice(None)).values())
    logs = stats.poisson.logpmf(y, np.exp(a + b * x))
    expected, elpd = np.log(len(a)) - special.logsumexp(-logs, axis=0), found.hold_out().elpd
    assert elpd == pytest.approx(expected, abs=0.02)
    assert elpd.sum() == pytest.approx(expected.sum(), abs=0.03)
