"""The analysis and study pages as wholes."""

import json
import re

import numpy as np
import pandas as pd
import pytest

from crossexam import store
from crossexam.pages.text import shown

EIGHT = {"x": [1, 2, 3, 4, 5, 6, 7, 8], "yes": ["no"] * 4 + ["yes"] * 4}
FANNING = {"n": 30, "columns": {"x": "uniform(0, 9)", "y": "normal(x, 1 + fan * x)"}}
CONFIG = {
    "replicates": 400,
    "scenarios": {
        "own": {
            "data": {"file": "private/own.csv"},
            "checks": {"bends": {}, "residual_sd": {}},
            "validation": {"folds": 4},
            "models": {
                "line": {"formula": "y ~ x", "priors": {"x": "normal(0, 0.05)"}},
                "both": {"formula": "y ~ x + z"},
            },
        },
        "apart": {
            "data": {"values": EIGHT},
            "checks": {"curvature": {}},
            "models": {"m": {"formula": "yes ~ x", "family": "binomial"}},
        },
        "many": {
            "data": {"file": "private/own.csv"},
            "checks": {"bends": {}},
            "models": {f"d{k}": {"formula": f"y ~ poly(x, {k})"} for k in (1, 2, 3, 9)},
        },
        "fan": {
            "parameters": {"fan": 0},
            "data": {"simulate": FANNING},
            "checks": {"spread_ratio": {"by": "x"}, "residual_sd": {}},
            "models": {"items": {"formula": "y ~ x"}},
        },
    },
    "studies": {
        "s": {"scenario": "fan", "grid": {"fan": [0, 3], "n": [20, 90]}, "repetitions": 12}
    },
    "pages": {
        "own": {"template": "analysis", "scenarios": {"analysis": "own"}},
        "apart": {"template": "analysis", "scenarios": {"analysis": "apart"}},
        "many": {"template": "analysis", "scenarios": {"analysis": "many"}},
        "s": {"template": "study", "studies": {"study": "s"}},
    },
}


@pytest.fixture(scope="module")
def built(new_project):
    project, rng = new_project(), np.random.default_rng(8)
    x = np.linspace(0, 4, 60)
    data = pd.DataFrame({"x": x, "z": rng.normal(size=60), "y": x**2 + rng.normal(0, 0.3, 60)})
    data.loc[[4, 11], "z"] = None
    project.write("private/own.csv", data.to_csv(index=False))
    project.configure(CONFIG)
    texts = [f"results/_pages/reports/{name}.text.pickle" for name in ("own", "apart", "many")]
    project.snakemake(*texts, "reports/s.html")
    return project


def words(project, page, format="html"):
    source = store.load(project / f"results/_pages/reports/{page}.text.pickle")
    return " ".join(shown(source[format].text).replace("`", "").split())


def test_the_answer_comes_first_and_the_rest_follows(built):
    text = words(built, "own")
    parts = [
        "Both models fail a check",
        "crossexam check own.csv",
        "the same 58 of the 60 rows",
        "Left out: rows 5 and 12",
        "normal(0, 0.05), yours",
        "In line, the posterior mean is visibly away from the classical estimate for Intercept",
        "Prior predictive check",
        "Fitting matches this quantity",
        "dealt at random into 4 folds",
        "Stacking weight",
        "Which rows drive the difference",
        "held out",
        "What this does not establish",
    ]
    places = [text.index(part) for part in parts]
    assert places == sorted(places)
    assert "In both, the posterior mean" not in text


def test_neither_the_data_nor_their_folder_is_given_away(built):
    text = words(built, "own")
    assert "private" not in text and "Download the data" not in text


def test_of_many_models_all_get_verdicts_and_the_leaders_get_pictures(built):
    web, paper = words(built, "many"), words(built, "many", "pdf")
    assert "Use d2" in web and "leading models: d2, d3 and d9" in web
    assert "Verdicts for d1" in paper and "Quantile residuals for d1" not in web
    assert "replicates from d1" in web and "replicates from d1" not in paper


def test_separation_is_reported_as_no_estimate(built):
    text = words(built, "apart")
    assert text.count("| does not exist |") == 2
    assert "“yes” counts as success" in text and "With so few" in text


def test_a_lineups_answer_waits_until_it_is_asked_for(built):
    answer = r"real data are in panel \d+"
    web, paper = words(built, "apart"), words(built, "apart", "pdf")
    assert len(re.findall(answer, web)) == 1
    assert re.search(rf"Show which panel is real ::: [^:]*{answer}", web)
    assert re.search(answer, paper).start() > paper.index("What this does not establish")


def test_the_study_page_gives_every_points_rate(built):
    summary = json.loads((built / "results/_studies/s/summary.json").read_bytes())
    text = words(built, "s", "pdf")
    for point in summary["points"]:
        share = round(100 * point["models"]["items"]["failed"]["rate"])
        assert f"| {point['at']['fan']:g} | {point['at']['n']:g} | {share}%" in text
    assert text.count("| cannot fail |") == 4


def test_the_keyboard_moves_through_the_grid(built, browser):
    tab = browser.new_page()
    tab.goto((built / "reports/s.html").as_uri())
    assert tab.get_by_role("status").inner_text().startswith("fan = 0, Rows = 20")
    for name in ("fan", "Rows"):
        tab.get_by_role("slider", name=name).press("ArrowRight")
    assert tab.get_by_role("status").inner_text() == "fan = 3, Rows = 90: 12 data sets of 90 rows."
    assert tab.locator(".widget td").first.inner_text() == "100%"
