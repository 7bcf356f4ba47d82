"""The numbers behind the general figures, and that each kind draws whatever the family."""

import json
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import crossexam
from crossexam.figures import bins, overlays
from crossexam.figures.bins import bin_edges, group_codes
from crossexam.figures.canvas import canvas
from crossexam.figures.fitted import fitted_curve
from crossexam.figures.lineup import hidden_among_replicates
from crossexam.figures.names import Names
from crossexam.figures.registry import general_kinds
from crossexam.figures.scales import Scale
from crossexam.figures.view import View


def sample(n):
    rng = np.random.default_rng(5)
    x, group = rng.uniform(0, 2, n), rng.choice(["a", "b", "c"], n)
    columns = {"x": x, "g": group, "y": rng.lognormal(x, 0.4), "k": rng.poisson(np.exp(x))}
    return pd.DataFrame(columns | {"yes": rng.random(n) < x / 2})


@pytest.fixture(scope="module")
def mixed():
    models = {
        "line": "y ~ x",
        "logged": "log(y) ~ x + g",
        "counts": {"formula": "k ~ 1", "family": "poisson"},
        "choice": {"formula": "yes ~ x", "family": "binomial"},
        "grouped": "log(y) ~ x + (1 | g)",
    }
    checks = {"largest_residual": {}}
    return crossexam.check(
        sample(120), models=models, checks=checks, default_checks=False, repair=False
    )


@pytest.mark.parametrize("kind", general_kinds())
def test_every_kind_is_valid_svg_with_alt_text(mixed, kind):
    figures = mixed.figures(kind)
    assert figures
    for figure in figures.values():
        assert ElementTree.fromstring(figure.svg).tag.endswith("svg")
        assert len(figure.alt) > 30 and "`" not in figure.alt
        json.dumps(figure.facts, allow_nan=False)


def test_figures_suit_the_family(mixed):
    forms = [figure.facts["form"] for figure in mixed.figures("distribution").values()]
    assert forms == ["density", "density", "rootogram", "calibration", "density"]
    assert "choice" not in mixed.figures("intervals")
    # A group's mean says nothing where the model fits it.
    by_group = mixed.figures("groups")
    assert [by_group[f"{m}/g"].facts["statistic"] for m in ("line", "logged")] == ["Mean", "SD"]
    assert list(mixed.figures("residuals", "line")) == ["line/x", "line/g"]


def test_the_fitted_curve_is_least_squares_on_the_outcomes_scale(mixed):
    data = mixed._results.data
    x, line, (low, high) = fitted_curve(View(mixed._results, Names(), "line"), "x")
    assert line == pytest.approx(np.polyval(np.polyfit(data.x, data.y, 1), x))
    assert ((low < line) & (line < high)).all()
    assert fitted_curve(View(mixed._results, Names(), "logged"), "x") is None


def test_the_lineup_holds_the_data_once_where_it_says(mixed):
    model = View(mixed._results, Names(), "logged")
    _, panels, facts = hidden_among_replicates(model)
    real = np.isclose(panels, model.residuals[0]).all(axis=1)
    assert np.flatnonzero(real).tolist() == [facts["real"] - 1]
    figures = mixed.figures("lineup")
    assert len({figure.facts["real"] for figure in figures.values()}) > 1
    assert f"panel {facts['real']}" not in figures["logged"].alt


def test_figures_do_not_grow_with_the_rows():
    result = crossexam.check(sample(20_000), "y ~ x", replicates=100, repair=False)
    for kind in ("fit", "residuals", "lineup", "distribution", "loo_pit"):
        assert max(len(figure.svg) for figure in result.figures(kind).values()) < 60_000


def test_the_distribution_drawn_for_a_failure_leaves_its_observed_value_in_the_tail(mixed):
    facts = mixed.summary["models"]["line"]["checks"]["largest_residual"]
    null = mixed._results.models["line"].checks["largest_residual"].null
    assert facts["verdict"] == "fail" and np.mean(null >= facts["calibration"]["observed"]) <= 0.05
    assert mixed.figures("misfits")["line/largest_residual"].facts["form"] == "qq"


@pytest.mark.parametrize(
    ("values", "name"),
    [
        (np.linspace(-3, 50, 99), ""),
        (np.exp(np.linspace(0, 3, 99) ** 2), "log"),
        (np.r_[np.arange(99) % 4, 900.0], "asinh"),
        (np.r_[np.linspace(1, 2, 99), -999], "asinh"),
        (np.zeros(9), ""),
    ],
)
def test_a_scale_keeps_order_and_marks_the_values_own_units(values, name):
    scale, axes = Scale(values), canvas()
    assert scale.name == name and (np.diff(scale(np.unique(values))) > 0).all()
    axes.plot(scale(values), values)
    scale.mark(axes.xaxis)
    if name:
        marked = [float(each.get_text().replace("−", "-")) for each in axes.get_xticklabels()]
        assert 3 <= len(marked) <= 8 and axes.get_xticks() == pytest.approx(scale(np.array(marked)))


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 40), min_size=5, max_size=90), st.integers(1, 30))
def test_private_bins_hold_five_rows_each(values, count):
    x = np.array(values, float)
    slices = bins.equal_bins(x, count, 5)
    assert np.bincount(slices).min() >= 5 and (np.diff(slices[np.argsort(x)]) >= 0).all()
    assert len(bins.in_runs(x, 5)) == len(x) // 5


def test_each_replicate_is_standardised_by_the_others(mixed):
    view = View(mixed._results, Names(), "line")
    first, *others = view.model.replicates.first(view.fit, 4000)
    assert view.residuals[1] == pytest.approx((first - np.mean(others, 0)) / np.std(others, 0))


def test_densities_match_scipy():
    y = np.random.default_rng(1).gamma(3, size=200)
    grid, (density,) = overlays.densities([y], y.min(), y.max())
    width = 0.9 * min(y.std(), stats.iqr(y) / 1.34) * 200**-0.2
    assert density == pytest.approx(stats.gaussian_kde(y, width / y.std(ddof=1))(grid), abs=0.005)


def test_ecdf_and_rootogram_count_ties():
    y = np.array([0, 0, 1, 3, 3, 900.0])
    assert overlays.shares_up_to([y], np.array([0, 2, 3])).tolist() == [[2 / 6, 3 / 6, 5 / 6]]
    assert overlays.frequencies([y], np.arange(4)).tolist() == [[2, 1, 0, 3]]


def test_one_wild_value_does_not_flatten_an_overlay():
    y = np.append(np.linspace(9, 11, 50), 1e6)
    assert overlays.window(y, np.tile(y[:-1], (20, 2))[:, :51])[1] < 20


def test_intervals_from_twenty_replicates_keep_their_coverage():
    new, *replicates = np.random.default_rng(2).normal(size=(21, 20_000))
    assert bins.outside(new, *bins.middle(np.array(replicates))) / 20_000 == pytest.approx(
        0.1, abs=0.01
    )


def test_only_the_largest_groups_are_drawn_and_blanks_are_in_none():
    values = pd.Series([*"abcdefghijklmn", *"cdefghijklmn", None], dtype="category")
    codes, labels = group_codes(values)
    assert labels == list("cdefghijklmn")
    assert np.isnan(codes).nonzero()[0].tolist() == [0, 1, 26]


@settings(max_examples=100, derandomize=True, deadline=None)
@given(
    st.lists(st.integers(-50, 10**6) | st.floats(-1e9, 1e9, width=32), min_size=1, max_size=40),
    st.floats(-1e9, 1e9),
)
def test_histogram_bins_are_few_and_hold_the_bulk(values, observed):
    replicated = np.array(values * 5, float)
    edges = bin_edges(replicated, observed)
    assert 2 <= len(edges) <= 40 and (np.diff(edges) > 0).all()
    assert np.histogram(replicated, edges)[0].sum() >= 0.8 * len(replicated) - 1
