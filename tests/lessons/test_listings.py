"""Run each listing as a student would, and hold what it prints against the page."""

import os
import re
import shutil
import subprocess

import matplotlib
import numpy as np
import pytest

from crossexam.pages.helpers.listings import python_formula, typed_column

NUMBER = r"-?\d+\.?\d*(?:e[-+]?\d+)?"


@pytest.fixture(params=["r", "python"])
def run(request, tmp_path, monkeypatch, capsys):
    """For each of a lesson's listings in one language, the numbers on each line that it prints."""
    if request.param == "r" and not shutil.which("Rscript"):
        assert not os.environ.get("CI"), "CI needs Rscript on its PATH"
        pytest.skip("needs R")

    def output(source):
        if request.param == "r":
            (tmp_path / "listing.R").write_text(source, encoding="utf-8")
            return subprocess.check_output(["Rscript", "listing.R"], encoding="utf-8")
        matplotlib.use("agg")
        source = source.replace("default_rng()", "default_rng(0)")  # so that the test repeats
        exec(source.replace("plt.show()", "plt.close('all')"), {})
        return capsys.readouterr().out

    def listings(lesson):
        monkeypatch.chdir(tmp_path)
        for case in filter(None, lesson.cases.values()):
            (tmp_path / f"{case.name}.csv").write_bytes(case.download.csv.encode())
        sources = re.findall(rf"^```{request.param}\n(.*?)^```", lesson.source, re.S | re.M)
        seeded = "set.seed(1)\n" * (request.param == "r")
        return [[numbers(line) for line in output(seeded + s).splitlines()] for s in sources]

    return listings


def numbers(line):
    """Those after a label, not those in a title."""
    labelled = re.split("observed|log-likelihood|estimates|squared", line, maxsplit=1)[1]
    return [float(number) for number in re.findall(NUMBER, labelled)]


def promised(lesson):
    """The observed value and tail area in each row of the tables that go with the listings."""
    tables = re.findall(r"Observed \(exact\).*?\n.*?\n(.*?)\n:::", lesson.source, re.S)
    cells = [row.replace("−", "-").split("|") for table in tables for row in table.splitlines()]
    return [[float(cell.replace(",", "")) for cell in row[3:5]] for row in cells]


def agree(printed, lesson, slack):
    expected = promised(lesson)
    assert len(printed) == len(expected) > 0
    for (observed, tail), (page_observed, page_tail) in zip(printed, expected, strict=True):
        assert observed == pytest.approx(page_observed, rel=0.005)  # the page shows three digits
        assert tail == pytest.approx(page_tail, abs=slack)


def test_week_11(teach, config, run):
    del config["scenarios"]["clinic_fortnight"]["models"]["hourly"]  # slow, and nothing new
    lesson = teach(config | {"replicates": 1000})
    passing, failing, day, fortnight, polynomials = run(lesson)
    assert len(failing) == 2  # before the repair, and after
    agree(passing + failing + day + fortnight, lesson, slack=0.08)

    case = lesson.cases["overfitting"]
    misses = case.figures["flexibility"]["scores"].facts["misses"]
    expected = [[fit["loglik"], *misses[m]] for m, fit in case.summary["models"].items()]
    assert np.array(polynomials) == pytest.approx(np.array(expected), rel=1e-3)


def test_predictive_checks(teach, config, run):
    lesson = teach(config | {"replicates": 1000}, "predictive-checks")
    [[estimates, [r_squared], *checks]] = run(lesson)
    fit = lesson.cases["line"].summary["models"]["line"]
    expected = [*(term["estimate"] for term in fit["coefficients"].values()), fit["sigma"]]
    assert estimates == pytest.approx(expected, rel=1e-6)
    real = lesson.cases["line"].figures["agreement"]["all"].facts["real"]
    assert r_squared == pytest.approx(real["mean"], abs=0.005)
    agree(checks, lesson, slack=0.07)


def test_other_names_formulas_and_quantities(teach, run):
    columns = {
        "dose mg": "uniform(1, 5)",
        "class": ["a", "b's", "c"],
        "y": "poisson(exp(0.4 * `dose mg`))",
    }
    names = ("mean", "sd", "min", "max", "zeros", "curvature", "largest_residual")
    formula = "y ~ ns(`dose mg`, 3) + class"
    scenarios = {
        family: {
            "data": {"simulate": {"n": 45, "columns": columns}},
            "draws": "plugin",
            "replicates": 1000,
            "models": {"m": {"formula": formula, "family": family}},
            "checks": {name: {} for name in names},
        }
        for family in ("gaussian", "poisson")
    }
    for family in scenarios:
        pages = {"week11": {"template": "week11", "scenarios": {"short": family}}}
        lesson = teach({"scenarios": scenarios, "pages": pages})
        [printed] = run(lesson)
        agree(printed, lesson, slack=0.07)


def test_bases_in_an_interaction_or_without_an_intercept(teach, run):
    columns = {"x": "uniform(1, 5)", "g": ["a", "b"], "y": "normal(x^2, 3)"}
    formulas = ("y ~ poly(x, 2):g", "y ~ 0 + poly(x, 2)", "y ~ ns(x, 3):g", "y ~ 0 + ns(x, 3)")
    models = {f"m{i}": {"formula": formula} for i, formula in enumerate(formulas)}
    scenario = {"data": {"simulate": {"n": 30, "columns": columns}}, "models": models, "checks": {}}
    pages = {"week11": {"template": "week11"}}
    lesson = teach({"scenarios": {"overfitting": scenario}, "pages": pages})
    [printed] = run(lesson)
    fits = lesson.cases["overfitting"].summary["models"].values()
    assert [line[0] for line in printed] == pytest.approx([fit["loglik"] for fit in fits], abs=0.01)


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("y ~ I(x^2) + factor(g)", "y ~ I(x**2) + C(g)"),
        ("`a b` ~ (x + z)^2 - 1", "Q('a b') ~ (x + z)**2 - 1"),
        ("y ~ log(Solar.R)", "y ~ np.log(Q('Solar.R'))"),
        ("y ~ .", None),
        ("y ~ ns(x, 1)", None),
        ("y ~ I(k^-1)", None),
        ("y ~ log(x, 2)", None),
        ("y ~ offset(log(e))", None),
        ("y ~ poly(x, 2, raw = TRUE)", None),
    ],
)
def test_formulas_in_python(formula, expected):
    assert python_formula(formula) == expected


def test_typed_numbers_keep_their_differences_and_cycles_are_typed_once():
    assert "1000000000.25, 1000000001.5" in typed_column("t", [1e9 + 0.25, 1e9 + 1.5], "r")
    assert typed_column("h", [1.0, 2.0] * 3, "r") == "  h = rep_len(c(1, 2), 6)"
