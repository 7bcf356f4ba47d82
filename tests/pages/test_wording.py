"""The sentences about verdicts and choices, on results chosen to be awkward."""

import copy
import re
import shlex
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

import crossexam
from crossexam.figures.names import Names
from crossexam.pages.environment import environment
from crossexam.pages.helpers.advice import as_commands, as_config, next_models
from crossexam.pages.helpers.verdicts import gap, pair
from crossexam.pages.terminal import verdict_text
from crossexam.pages.text import to_plain

RNG = np.random.default_rng(3)
X = RNG.uniform(0, 4, 150)
DATA = pd.DataFrame({"x": X, "z": RNG.normal(size=150), "k": RNG.poisson(3, 150)})
DATA["y"] = (X - 2) ** 2 + RNG.normal(0, 0.5, 150)
DATA["walk"] = RNG.normal(size=150).cumsum()
CURVED = {"curvature": {"by": "x"}}
SANDBOX = environment()


def say(file, macro, summary, *arguments):
    case = SimpleNamespace(summary=summary, names=Names())
    module = SANDBOX.get_template(f"crossexam/wording/{file}.j2").module
    return to_plain(getattr(module, macro)(case, *arguments)).replace("`", "")


def answer(*formulas, **options):
    return " ".join(repr(crossexam.check(DATA, *formulas, **options)).split())


@pytest.fixture(scope="module")
def bent():
    return crossexam.check(DATA, "y ~ x", checks=CURVED).summary


def changed(summary, **facts):
    summary = copy.deepcopy(summary)
    summary["models"]["model_1"]["checks"]["curvature"] |= facts
    return summary


def test_a_failure_says_what_was_seen_and_how_large(bent):
    text = " ".join(verdict_text(bent).split())
    assert text.startswith("The model fails one check.")
    assert "bend along x, like a valley" in text and "not its cause" in text
    # The bend of (x - 2)^2 over 0 to 4 has an SD of 1.19.
    size = re.search(r"fitted value is ([\d.]+), against", text)
    assert float(size[1]) == pytest.approx(1.19, abs=0.15)
    assert "small" not in text


def test_a_trivial_misfit_reads_as_trivial():
    x = np.linspace(-1, 1, 20_000)
    y = x + 0.15 * x**2 + np.random.default_rng(1).normal(size=len(x))
    result = crossexam.check(pd.DataFrame({"x": x, "y": y}), "y ~ x", checks=CURVED, replicates=100)
    assert "That is a small misfit" in " ".join(repr(result).split())


def test_a_tie_is_called_one():
    text = answer("k ~ x", "k ~ x", family="poisson", checks={"dispersion": {}})
    assert "model_1 and model_2 tie in score" in text and "listed first" in text


def test_a_model_that_no_check_could_fail_is_neither_failed_nor_cleared():
    text = answer("y ~ x", checks={"residual_sd": {}, "zeros": {}})
    assert "has not been checked" in text and "passes" not in text
    assert "Residual SD: fitting matches" in text and "Zeros: it never varied" in text


def test_incomparable_models_are_given_the_reason():
    assert "different outcomes (y and z)" in answer("y ~ x", "z ~ x", checks={})
    counts = {"formula": "k ~ x", "family": "poisson"}
    assert "not on one scale" in answer(counts, "k ~ x", checks={})


def test_every_reason_for_not_ranking_is_given():
    text = answer({"formula": "k ~ x", "family": "poisson"}, "k ~ x", "y ~ x", checks={})
    assert "different outcomes (k and y)" in text and "not on one scale" in text


def test_a_repair_that_two_models_share_is_suggested_once_and_in_full():
    data = DATA.assign(k=np.random.default_rng(1).poisson(0.3, 150))
    result = crossexam.check(data, "sqrt(k) ~ x", "k ~ x", checks={"skewness": {}})
    assert result.advice == {"try_1": {"formula": "k ~ x", "family": "negative_binomial"}}
    assert "negative_binomial and drop sqrt()" in " ".join(repr(result).split())


def test_a_wild_row_is_looked_at_before_any_new_model():
    data = DATA.assign(z=DATA.z.mask(DATA.index == 16, 1e6))
    result = crossexam.check(data, "z ~ x", checks={"largest_residual": {}})
    assert "What to try next First look at row 17" in " ".join(repr(result).split())


def test_a_predictor_in_backticks_goes_by_its_label():
    data, settings = DATA.rename(columns={"x": "a b"}), {"labels": {"a b": "Dose"}}
    result = crossexam.check(data, "y ~ `a b`", checks={"bends": {}}, **settings)
    assert "bend along dose." in repr(result)


def test_what_rests_on_the_priors_is_said_in_the_answer():
    assert "no classical estimate" in answer("x > 2 ~ x", family="binomial", checks={})
    data = DATA.assign(g=["a", "b", "c"] * 50)
    result = crossexam.check(data, "y ~ g", validation={"group": "g"}, checks={})
    assert "score may rest on its priors" in " ".join(repr(result).split())


def test_autocorrelation_gets_no_model_and_says_why():
    text = answer("walk ~ 1", checks={"autocorrelation": {}})
    assert "no new model" in text and "only if the order of the rows does" in text


def test_a_change_that_was_tried_is_not_suggested():
    idle = {"formula": "y ~ x + I(x^2)", "checks": {"curvature": {"quantity": "mean"}}}
    result = crossexam.check(DATA, "y ~ x", idle, checks=CURVED)
    assert result.advice == {}
    assert "has been tried: it is model_2" in " ".join(repr(result).split())


@pytest.mark.parametrize(
    ("facts", "words"),
    [
        ({"verdict": "fail", "p_upper": 0.2, "p_lower": 0.8}, "histogram too forgiving"),
        ({"verdict": "pass", "p_adjusted": 0.12}, "far out in its histogram, yet it passes"),
        ({"verdict": "pass", "p_adjusted": 0.0502, "close": True}, "p = 0.0502). That is close"),
        ({"verdict": "pass", "one_sided": True, "p_upper": 1, "p_lower": 0}, "only a high one"),
        ({"verdict": "cannot_fail", "reason": "coarse"}, "only two values"),
        ({"verdict": "cannot_fail", "reason": "nothing_left"}, "nothing to measure"),
    ],
)
def test_a_verdict_that_might_puzzle_is_explained(bent, facts, words):
    assert words in say("checks", "outcome", changed(bent, **facts), "model_1", "curvature")


def test_plug_in_replicates_are_not_called_posterior():
    result = crossexam.check(DATA, "y ~ x", checks=CURVED, draws="plugin")
    (figure,) = result.figures("checks").values()
    assert "plug-in" in figure.alt and "osterior" not in figure.alt + figure.svg + repr(result)


def difference(gap, error):
    comparable = gap < max(4, 2 * error)
    return {"elpd_diff": -gap, "se_diff": error, "comparable": comparable, "tie": gap == 0}


@pytest.mark.parametrize(
    ("passed", "behind", "choice", "words"),
    [
        (
            "ab",
            (2, 3),
            "b",
            "a scores 2.0 ± 3.0 above b, which is too little to count. b is chosen",
        ),
        ("ab", (9, 3), "a", "a predicts best, a clear 9.0 ± 3.0 ahead of b"),
        ("b", (2, 3), "b", "a scores 2.0 ± 3.0 higher, which is too little to count, and fails"),
        ("b", (9, 3), "b", "a fails a check, yet scores a clear 9.0 ± 3.0 higher"),
        ("a", (2, 3), "a", "though that alone is too little to count"),
        ("", (9, 3), None, "none is recommended as it stands. a has the highest score"),
    ],
)
def test_the_choice_follows_the_numbers(passed, behind, choice, words):
    gaps = {"a": difference(0, 0), "b": difference(*behind)}
    among = gaps if passed == "ab" else {name: difference(0, 0) for name in passed}
    comparison = {"models": ["a", "b"], "best": "a", "choice": choice, "differences": gaps}
    comparison |= {"best_cleared": passed[:1], "cleared_differences": among, "incomparable": None}
    models = {
        name: {"passed": name in passed, "checked": True, "parameters": size, "imported": False}
        for name, size in [("a", 5), ("b", 3)]
    }
    assert words in say("choice", "choice", {"models": models, "comparison": comparison})


@settings(max_examples=200, derandomize=True)
@given(st.floats(3.9, 9), st.floats(-0.1, 0.1).filter(lambda x: abs(x) > 1e-5))
def test_a_rounded_gap_obeys_the_same_rule(behind, nudge):
    exact = difference(round(behind, 5), round(behind / 2 + nudge, 6))
    shown = map(float, gap(exact).split(" ± "))
    assert difference(*shown)["comparable"] == exact["comparable"]


def test_numbers_side_by_side_stay_apart():
    assert pair(1.2, 1.2004, 1.3) == ["1.2000", "1.2004", "1.3000"]
    assert pair(94, 0) == ["94", "0"]


def test_advice_survives_yaml_and_the_shell():
    name = "it's: $(x) #1"
    data = DATA.rename(columns={"x": name})
    summary = crossexam.check(data, f"y ~ `{name}`", checks={"bends": {}}).summary
    suggested = next_models(summary)
    wanted = f"y ~ `{name}` + I(`{name}`^2)"
    assert yaml.safe_load(as_config(suggested))["try_1"]["formula"] == wanted
    (command,) = as_commands(summary, suggested, "-my data.csv")
    assert shlex.split(command) == ["crossexam", "check", "./-my data.csv", f"y ~ `{name}`", wanted]
    assert command in verdict_text(summary, "-my data.csv")


def test_control_characters_do_not_reach_the_terminal(bent):
    assert "\x1b" not in verdict_text(changed(bent, by="\x1b[2J"), "\x1b[2J.csv")


def test_the_only_model_that_passes_is_chosen_whatever_its_scale():
    rng = np.random.default_rng(1)
    data = pd.DataFrame({"k": rng.poisson(0.4, 200)})
    counts = {"formula": "k ~ 1", "family": "poisson"}
    result = crossexam.check(data, "k ~ 1", counts, checks={"skewness": {}, "dispersion": {}})
    assert (result.choice, result.summary["comparison"]["best"]) == ("model_2", None)
    assert repr(result).startswith("Use model_2.") and result.advice == {}


def test_a_default_prior_that_costs_score_is_named_and_its_repair_wins_that_back():
    data = DATA.assign(y=np.random.default_rng(1).gamma(200, np.exp(X) / 200))
    first = crossexam.check(data, "y ~ x", family="gamma", checks={})
    assert "default prior holds shape down" in " ".join(repr(first).split())
    both = crossexam.check(data, "y ~ x", family="gamma", checks={}, models=first.advice)
    cost = first.summary["models"]["model_1"]["prior_cost"]
    assert both.comparison.elpd_diff.model_1 == pytest.approx(-cost, abs=2) and cost > 20
    assert both.advice == {}


def test_a_size_that_points_against_its_verdict_is_left_out(bent):
    misfit = bent["models"]["model_1"]["checks"]["curvature"]["misfit"] | {"telling": False}
    assert say("checks", "size", changed(bent, misfit=misfit), "model_1", "curvature") == ""


def test_a_group_with_no_scatter_has_an_infinite_spread_ratio():
    data = pd.DataFrame({"g": list("ab") * 10, "y": np.arange(20) % 2 * np.arange(20)})
    summary = crossexam.check(data, "y ~ g", checks={"spread_ratio": {"by": "g"}}).summary
    assert "value is infinite." in say("checks", "position", summary, "model_1", "spread_ratio")


def test_a_remark_that_two_models_share_is_made_once():
    text = answer("walk ~ 1", "I(2 * walk) ~ 1", checks={"autocorrelation": {}})
    assert text.count("No model here allows") == 1
