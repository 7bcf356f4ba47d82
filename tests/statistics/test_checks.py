"""Test quantities against their definitions, and verdicts against exact tests."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import special, stats

from crossexam import parallel, replicate
from crossexam.checks.bootstrap import PlugIn
from crossexam.errors import UserError


def checks_of(results):
    return results.summary["models"]["a"]["checks"]


def test_observed_values_follow_their_definitions(analyse, line):
    x, y, g = line["x"], line["y"], np.arange(60) % 4
    matrix = sm.add_constant(x)
    ols = sm.OLS(y, matrix).fit()
    r, s, high = ols.resid, np.sqrt(ols.scale), x >= np.median(x)
    curved = sm.OLS(y, np.column_stack([matrix, x**2])).fit()
    ordered = r[np.argsort(line["z"])]
    expected = {
        "mean": y.mean(),
        "sd": y.std(ddof=1),
        "min": y.min(),
        "max": y.max(),
        "zeros": 0,
        "count_above": (y > 30).sum(),
        "residual_sd": r.std(ddof=1),
        "skewness": stats.skew(r),
        "tails": r.std() / np.abs(r).mean(),
        "largest_residual": np.abs(r).max() / s,
        "spread_ratio": r[high].std(ddof=1) / r[~high].std(ddof=1),
        "curvature": np.sign(curved.params[2]) * np.sqrt(ols.ssr - curved.ssr) / s,
        "autocorrelation": sm.tsa.acf(ordered, nlags=1)[1],
    }
    checks = {name: {} for name in expected} | {"count_above": {"threshold": 30}}
    found = checks_of(
        analyse(line | {"g": g}, "y ~ x", checks=checks | {"autocorrelation": {"by": "z"}})
    )
    assert {name: check["observed"] for name, check in found.items()} == pytest.approx(expected)


def test_plug_in_tail_areas_match_closed_forms(analyse, line):
    settings = {"draws": "plugin", "replicates": 20_000}
    sd = checks_of(analyse(line, "y ~ x", checks={"residual_sd": {}}, **settings))["residual_sd"]
    assert sd["p_upper"] == pytest.approx(stats.chi2.sf(58, 58), abs=0.012)
    y = [2, 7, 4, 9, 3, 5, 11, 4]
    model, busy = {"formula": "y ~ 1", "family": "poisson"}, {"count_above": {"threshold": 8}}
    found = checks_of(analyse({"y": y}, model, checks=busy, **settings))["count_above"]
    exact = stats.binom.sf(1, 8, stats.poisson.sf(8, np.mean(y)))
    assert found["p_upper"] == pytest.approx(exact, abs=0.012)


@pytest.mark.parametrize("bend", [0.05, 0.1, 0.15])
def test_a_lone_check_matches_the_exact_t_test(analyse, line, bend):
    x = line["x"]
    y = line["y"] + bend * (x - 5) ** 2
    exact = sm.OLS(y, np.vander(x, 3)).fit().pvalues[0]
    p = checks_of(analyse({"x": x, "y": y}, "y ~ x", checks={"curvature": {}}))["curvature"]
    error = 2 * np.sqrt(exact / 2 * (1 - exact / 2) / 999)  # of one tail's share, doubled
    assert p["p_adjusted"] == pytest.approx(exact, abs=0.003 + 3 * error)


def test_group_means_match_the_exact_f_test(analyse, rng):
    g = np.arange(48) % 12
    y = rng.normal(0.8 * (g % 2))
    found = checks_of(analyse({"g": g, "y": y}, "y ~ 1", checks={"group_means": {"by": "g"}}))
    exact = stats.f_oneway(*(y[g == k] for k in range(12))).pvalue
    assert found["group_means"]["p_adjusted"] == pytest.approx(exact, abs=0.04)


@pytest.mark.parametrize(
    ("family", "formula", "check", "reason"),
    [
        ("gaussian", "y ~ x + z", {"quantity": "residual_sd"}, "matched"),
        ("gaussian", "y ~ x + z", {"quantity": "mean"}, "matched"),
        ("gaussian", "y ~ x + z", {"quantity": "sd"}, "matched"),
        ("gaussian", "y ~ x + z", {"quantity": "dispersion"}, "matched"),
        ("gaussian", "y ~ x", {"quantity": "zeros"}, "constant"),
        ("gaussian", "y ~ poly(x, 2)", {"quantity": "curvature", "by": "x"}, "nothing_left"),
        ("gaussian", "y ~ g", {"quantity": "group_means", "by": "g"}, "nothing_left"),
        ("gaussian", "y ~ 1", {"quantity": "spread_ratio"}, "nothing_left"),
        ("poisson", "y ~ x", {"quantity": "mean"}, "matched"),
        ("binomial", "yes ~ x", {"quantity": "max"}, "constant"),
        ("binomial", "yes ~ x", {"quantity": "zeros"}, "matched"),
    ],
)
def test_a_check_that_cannot_fail_says_why(analyse, line, rng, family, formula, check, reason):
    columns = line | {"y": line["y"].round(), "g": list("abc") * 20, "yes": rng.integers(0, 2, 60)}
    results = analyse(columns, {"formula": formula, "family": family}, checks={"c": check})
    found = checks_of(results)["c"]
    assert (found["verdict"], found["reason"], found["p_adjusted"]) == ("cannot_fail", reason, None)
    assert results.summary["models"]["a"]["passed"]
    assert not results.summary["models"]["a"]["checked"]


def test_a_quantity_that_no_replicate_varies_in_can_still_fail(analyse, rng):
    y = np.append(rng.poisson(25, 57), [0, 0, 0])
    found = checks_of(analyse({"y": y}, {"formula": "y ~ 1", "family": "poisson"}))
    assert found["zeros"]["verdict"] == "fail"


FAULTS = {
    "spread_ratio": ("gaussian", lambda rng, x, z: rng.normal(3 * x, np.exp(0.6 * x))),
    "curvature": ("gaussian", lambda rng, x, z: rng.normal(3 * x + x**2)),
    "bends": ("binomial", lambda rng, x, z: rng.binomial(1, special.expit(x + 2 * z**2 - 2))),
    "interaction": ("poisson", lambda rng, x, z: rng.poisson(np.exp(1 + 0.4 * x * z))),
    "tails": ("gaussian", lambda rng, x, z: x + rng.standard_t(2, len(x))),
    "skewness": ("gaussian", lambda rng, x, z: rng.lognormal(0.2 * x, 0.6)),
    "dispersion": ("poisson", lambda rng, x, z: rng.poisson(rng.gamma(2, 3 * np.exp(x / 3)))),
    "group_means": ("gaussian", lambda rng, x, z: rng.normal(x + np.arange(len(x)) % 5)),
}


@pytest.mark.parametrize("check", FAULTS)
def test_a_fault_is_caught(analyse, rng, check):
    family, draw = FAULTS[check]
    x, z = rng.normal(size=(2, 200))
    columns = {"x": x, "z": z, "y": draw(rng, x, z), "my group": np.arange(200) % 5}
    own = {"checks": {"group_means": {"by": "my group"}}}
    found = checks_of(analyse(columns, {"formula": "y ~ x + z", "family": family} | own))[check]
    assert found["verdict"] == "fail"
    assert not found["misfit"]["small"]


def test_a_slight_misfit_in_many_rows_reads_as_small(analyse, rng):
    y = rng.standard_t(30, 50_000)
    found = checks_of(analyse({"y": y}, "y ~ 1", checks={"tails": {}}, replicates=100))["tails"]
    assert found["verdict"] == "fail"
    assert found["misfit"]["observed"] == pytest.approx(stats.t.ppf(0.995, 30), abs=0.05)
    assert found["misfit"]["expected"] == pytest.approx(2.576 * y.std(), abs=0.05)
    assert found["misfit"]["small"]


def test_blanks_in_a_by_column_drop_no_row(analyse, line):
    line["z"][:3] = np.nan
    names = ("spread_ratio", "curvature", "autocorrelation", "group_means")
    results = analyse(line, "y ~ x", checks={name: {"by": "z"} for name in names})
    assert results.summary["n"] == 60
    assert all(0 < check["p_adjusted"] <= 1 for check in checks_of(results).values())


def test_threads_and_the_cache_change_no_number(analyse, rng, monkeypatch):
    columns, model = {"y": rng.poisson(3, 700)}, {"formula": "y ~ 1", "family": "poisson"}
    monkeypatch.setattr(parallel, "_threads", 3)
    first = analyse(columns, model, "y ~ 1").summary["models"]["a"]
    monkeypatch.setattr(parallel, "_threads", 1)
    monkeypatch.setattr(replicate, "KEPT_CELLS", 2_000_000)
    assert analyse(columns, model).summary["models"]["a"] == first


def test_a_users_quantity_gets_the_same_calibration(analyse, line, tmp_path):
    file = tmp_path / "mine.py"
    file.write_text(
        "def top(y):\n    y.sort()\n    return y[-1]\ndef level(y):\n    return y.mean()\n"
    )
    mine = {"top": {"file": str(file)}, "level": {"file": str(file)}}
    own = checks_of(analyse(line, "y ~ x", checks=mine))
    built_in = checks_of(analyse(line, "y ~ x", checks={"max": {}}))["max"]
    for key in ("observed", "p_upper", "p_adjusted"):
        assert own["top"][key] == built_in[key]
    assert own["level"]["verdict"] == "cannot_fail"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def gap(y):\n    return y.nope()", r"mine.py, line 2: AttributeError"),
        ("def gap(y:\n", r"mine.py, line 1: SyntaxError"),
        ("def gaps(y): ...", "Did you mean 'gaps'"),
        ("def gap(y):\n    return y", "one finite number"),
        ("def gap(values): ...", "asks for 'values'"),
        ("raise SystemExit", "line 1: SystemExit"),
    ],
)
def test_a_mistake_in_a_users_quantity_names_file_and_line(
    analyse, line, tmp_path, source, message
):
    (file := tmp_path / "mine.py").write_text(source)
    with pytest.raises(UserError, match=message):
        analyse(line, "y ~ x", checks={"gap": {"file": str(file)}})


def test_a_coefficient_for_each_row_leaves_nothing_to_check(analyse):
    columns = {"g": list("abcd"), "y": [3, 9, 4, 20]}
    summary = analyse(columns, {"formula": "y ~ g", "family": "poisson"}).summary
    assert not summary["models"]["a"]["checked"]
    assert summary["comparison"]["choice"] is None


def test_one_wild_row_gives_a_lean_on_its_own_side(analyse, line):
    line["y"][7] = 1e4
    found = checks_of(analyse(line, "y ~ x"))["skewness"]
    misses = line["y"] - np.polyval(np.polyfit(line["x"], line["y"], 1), line["x"])
    assert found["misfit"]["observed"] == pytest.approx(stats.skew(misses) * misses.std())


@pytest.mark.parametrize("family", ["gaussian", "student", "gamma", "poisson", "ordinal"])
def test_single_precision_changes_no_verdict(analyse, rng, monkeypatch, family):
    x, group = 2000 + rng.normal(size=800), rng.choice(list("abcdefghijkl"), 800)
    y = 1 + rng.poisson(np.exp(1 + 0.2 * (x - 2000))).clip(max=6)
    y = y + (1e9 + rng.normal(size=800)) * (family in ("gaussian", "student"))
    columns, model = {"x": x, "site": group, "y": y}, {"formula": "y ~ x", "family": family}
    single = checks_of(analyse(columns, model))
    monkeypatch.setattr(PlugIn, "bears_rounding", lambda self: False)
    double = checks_of(analyse(columns, model))
    assert single != double
    for name, check in double.items():
        assert single[name]["observed"] == pytest.approx(check["observed"], rel=1e-4, abs=1e-5)
        for key in ("p_upper", "p_adjusted"):
            assert single[name][key] == pytest.approx(check[key], abs=0.005)


@pytest.mark.parametrize("family", ["student", "negative_binomial", "ordinal"])
def test_working_in_parts_changes_nothing_that_is_observed(analyse, rng, monkeypatch, family):
    x = rng.normal(size=300)
    columns = {"x": x, "y": rng.poisson(rng.gamma(3, np.exp(x / 3))).clip(max=6)}
    model = {"formula": "y ~ x", "family": family}
    whole = checks_of(analyse(columns, model))
    monkeypatch.setattr(parallel, "MANY_ROWS", 100)
    monkeypatch.setattr(parallel, "BLOCK_CELLS", 2000)
    for name, check in checks_of(analyse(columns, model)).items():
        assert check["observed"] == pytest.approx(whole[name]["observed"])
        assert check["p_upper"] == pytest.approx(whole[name]["p_upper"], abs=0.1)
