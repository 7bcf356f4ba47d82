"""Simulated scenarios for measuring the verdicts: correct models, and wrong ones."""

from crossexam.config.scenario import Scenario

OUTCOMES = {
    "gaussian": "normal(10 + 2 * {eta}, 2)",
    "student": "student(4, 10 + 2 * {eta}, 2)",
    "gamma": "gamma(3, 3 / exp(1 + {eta}))",
    "poisson": "poisson(exp(1.6 + {eta}))",
    "negative_binomial": "negative_binomial(exp(1.6 + {eta}), 2)",
    "binomial": "bernoulli(plogis(2 * {eta}))",
}


def scenario(n, columns, model, seed):
    data = {"simulate": {"n": n, "columns": columns}}
    return Scenario(data=data, models={"m": model}, seed=seed)


def correct_models(seed):
    """Name -> scenario. Terms count the intercept."""

    def case(family, n=100, terms=3, y=None, left="y", plus="", extra=None, **settings):
        xs = [f"x{i}" for i in range(1, terms)]
        columns = dict.fromkeys(xs, "normal(0, 1)") | (extra or {})
        columns["y"] = (y or OUTCOMES[family]).format(eta="(0.5 * x1 - 0.3 * x2)")
        model = {"formula": f"{left} ~ {' + '.join(xs)}{plus}", "family": family, **settings}
        return scenario(n, columns, model, seed)

    cases = {}
    for family in OUTCOMES:
        cases[f"{family}, 15 x 3"] = case(family, n=15)
        cases[f"{family}, 100 x 3"] = case(family)
        cases[f"{family}, 100 x 30"] = case(family, terms=30)
    exposed = {"plus": " + offset(log(e))", "extra": {"e": "lognormal(0, 1)"}}
    trials = {"left": "cbind(y, m - y)", "extra": {"m": "1 + poisson(9)"}}
    fanning = {"y": "normal(10 + 2 * {eta}, exp(0.7 + 0.5 * x1))", "spread": "~ x1"}
    return cases | {
        "poisson, offset": case("poisson", y="poisson(e * exp(1.6 + {eta}))", **exposed),
        "negative_binomial, offset": case(
            "negative_binomial", y="negative_binomial(e * exp(1.6 + {eta}), 2)", **exposed
        ),
        "poisson, mean 0.3": case("poisson", y="poisson(0.25 * exp({eta}))"),
        "binomial, about 10 trials": case("binomial", y="binomial(m, plogis({eta}))", **trials),
        "gaussian, log(y)": case("gaussian", y="lognormal({eta}, 0.5)", left="log(y)"),
        "gaussian, spread, 15 x 3": case("gaussian", n=15, **fanning),
        "gaussian, spread, 100 x 3": case("gaussian", **fanning),
        "gaussian, spread, 100 x 30": case("gaussian", terms=30, **fanning),
        "student, spread, 100 x 3": case(
            "student", y="student(4, 10 + 2 * {eta}, exp(0.7 + 0.5 * x1))", spread="~ x1"
        ),
    }


def wrong_models(seed):
    """`y ~ x + z` on 100 rows, with a check by the group `g`. Each family has one correct case."""
    line, log_rate = "1 + 0.5 * x + z", "0.9 + 0.1 * x + 0.2 * z"
    outcomes = {
        ("gaussian", "none"): f"normal({line}, 2)",
        ("gaussian", "growing spread"): f"normal({line}, 2 * exp(0.07 * (x - 6)))",
        ("gaussian", "curve"): f"normal({line} + 0.06 * (x - 6)^2, 2)",
        ("gaussian", "heavy tails"): f"student(4, {line}, 2)",
        ("gaussian", "one outlier"): f"normal({line} + 9 * (row == 50), 2)",
        ("gaussian", "skew"): f"{line} + gamma(6, 1.2)",
        ("gaussian", "missing group effect"): f"normal({line} + 0.7 * effect, 2)",
        ("gaussian", "missing interaction"): f"normal({line} + 0.18 * (x - 6) * z, 2)",
        ("gaussian", "autocorrelation"): f"{line} + ar1(0.33, 2)",
        ("poisson", "none"): f"poisson(exp({log_rate}))",
        ("poisson", "overdispersion"): f"negative_binomial(exp({log_rate}), 10)",
        ("poisson", "excess zeros"): f"poisson(exp({log_rate}) * bernoulli(0.93))",
    }
    columns = {
        "x": "uniform(0, 12)",
        "z": "normal(0, 1)",
        "g": 'choice(c("a", "b", "c", "d", "e"))',
    }
    columns["effect"] = '1.6 * (g == "a") - 1.6 * (g == "b")'
    model = {"formula": "y ~ x + z", "checks": {"group_means": {"by": "g"}}}
    return {
        (family, fault): scenario(100, columns | {"y": y}, model | {"family": family}, seed)
        for (family, fault), y in outcomes.items()
    }
