"""Simulated scenarios for measuring the verdicts: correct models, and wrong ones."""

import pandas as pd

from crossexam.config.scenario import Scenario
from crossexam.files.load import load_table, tidy_table
from crossexam.study import repetition

OUTCOMES = {
    "gaussian": "normal(10 + 2 * {eta}, 2)",
    "student": "student(4, 10 + 2 * {eta}, 2)",
    "gamma": "gamma(3, 3 / exp(1 + {eta}))",
    "poisson": "poisson(exp(1.6 + {eta}))",
    "negative_binomial": "negative_binomial(exp(1.6 + {eta}), 2)",
    "binomial": "bernoulli(plogis(2 * {eta}))",
}
OTHERS = {
    "ordinal": "ordinal(2 * {eta}, c(-1.5, 0, 0.7, 2))",
    "beta": "beta(plogis({eta} - 0.5), 12)",
    "beta_binomial": "binomial(m, beta(plogis({eta}), 6))",
}
TRIALS = {"left": "cbind(y, m - y)", "extra": {"m": "1 + poisson(9)"}}
UNUSED = {"subject": "ceiling(row / 3)", "date": "2 * row"}
# From 1 row to about 15: a few large groups and many small ones.
UNBALANCED = "ceiling({levels} * (row / n)^2.2)"


def scenario(n, columns, model, seed, **settings):
    data = {"simulate": {"n": n, "columns": columns}}
    return Scenario(data=data, models={"m": model}, seed=seed, **settings)


def data_sets(scenario, sets):
    """Each repetition and its table. A simulation has no dates, so `date` is made into one."""
    for number in range(sets):
        again = repetition(scenario, {}, number)
        table = load_table(again.data, again.parameters, again.seed)
        if "date" in table:
            table = tidy_table(table.assign(date=pd.to_datetime(table["date"], unit="D")))
        yield again, table


def case(family, n=100, terms=3, y=None, left="y", plus="", extra=None, more="", **settings):
    """Terms count the intercept. `plus` joins the formula, and `more` the true eta."""
    xs = [f"x{i}" for i in range(1, terms)]
    columns = dict.fromkeys(xs, "normal(0, 1)") | UNUSED | (extra or {})
    columns["y"] = (y or (OUTCOMES | OTHERS)[family]).format(eta=f"(0.5 * x1 - 0.3 * x2{more})")
    return n, columns, {"formula": f"{left} ~ {' + '.join(xs)}{plus}", "family": family, **settings}


def grouped(family, levels=25, sd=0.6, extra=None, **settings):
    columns = {"g": UNBALANCED.format(levels=levels), "u": f"{sd} * per(g, normal())"}
    given = {"plus": " + (1 | g)", "more": " + u", "extra": columns | (extra or {})}
    return case(family, **given | settings)


def independent_rows():
    cases = {}
    for family in OUTCOMES:
        cases[f"{family}, 15 x 3"] = case(family, n=15)
        cases[f"{family}, 100 x 3"] = case(family)
        cases[f"{family}, 100 x 30"] = case(family, terms=30)
        cases[f"{family}, 600 x 3"] = case(family, n=600)  # in single precision
    exposed = {"plus": " + offset(log(e))", "extra": {"e": "lognormal(0, 1)"}}
    fanning = {"y": "normal(10 + 2 * {eta}, exp(0.7 + 0.5 * x1))", "spread": "~ x1"}
    counts, zero = OUTCOMES["negative_binomial"], "(1 - bernoulli(plogis(x1 - 1))) * "
    return cases | {
        "poisson, offset": case("poisson", y="poisson(e * exp(1.6 + {eta}))", **exposed),
        "poisson, mean 0.3": case("poisson", y="poisson(0.25 * exp({eta}))"),
        "poisson, identity link": case("poisson", y="poisson(20 + 5 * {eta})", link="identity"),
        "binomial, about 10 trials": case("binomial", y="binomial(m, plogis({eta}))", **TRIALS),
        "binomial, cloglog link": case(
            "binomial", y="bernoulli(1 - exp(-exp({eta} - 0.4)))", link="cloglog"
        ),
        "gaussian, a factor": case(
            "gaussian", plus=" + f", extra={"f": "choice(c('a', 'b', 'c', 'd'))"}
        ),
        "gaussian, log(y)": case("gaussian", y="lognormal({eta}, 0.5)", left="log(y)"),
        "gaussian, spread, 15 x 3": case("gaussian", n=15, **fanning),
        "gaussian, spread, 100 x 3": case("gaussian", **fanning),
        "gaussian, spread, 100 x 30": case("gaussian", terms=30, **fanning),
        "student, spread": case(
            "student", y="student(4, 10 + 2 * {eta}, exp(0.7 + 0.5 * x1))", spread="~ x1"
        ),
        "gamma, spread": case(
            "gamma", y="gamma(exp(2 + x1 / 2), exp(1 + x1 / 2 - {eta}))", spread="~ x1"
        ),
        "ordinal": case("ordinal"),
        "beta": case("beta"),
        "beta_binomial": case("beta_binomial", **TRIALS),
        "poisson, inflation": case("poisson", y=zero + OUTCOMES["poisson"], inflation="~ x1"),
        "negative_binomial, inflation": case(
            "negative_binomial", y=zero + counts, inflation="~ x1"
        ),
        "poisson, hurdle": case("poisson", y=zero + "poisson(exp(3 + {eta}))", hurdle="~ x1"),
        "gamma, hurdle": case("gamma", y=zero + OUTCOMES["gamma"], hurdle="~ x1"),
        "gaussian, censored": case(
            "gaussian", y=f"pmax({OUTCOMES['gaussian']}, 9)", censored={"below": 9}
        ),
    }


def random_terms():
    slopes = {"extra": {"v": "per(g, normal(0.3 * u, 0.3))"}, "more": " + u + v * x1"}
    crossed = {"extra": {"h": "1 + row %% 7", "v": "per(h, normal(0, 0.4))"}, "more": " + u + v"}
    wave = {"plus": " + s(x3)", "extra": {"x3": "uniform(0, 6)"}, "more": " + 0.8 * sin(x3)"}
    series = {"plus": " + ar(date)", "more": " + ar1(0.7, 0.7)"}
    return {
        "groups: gaussian": grouped("gaussian"),
        "groups: gaussian, SD 0": grouped("gaussian", sd=0),
        "groups: gaussian, 3 groups, 30 rows": grouped("gaussian", levels=3, n=30),
        "groups: gaussian, slopes": grouped("gaussian", plus=" + (x1 | g)", **slopes),
        "groups: gaussian, crossed": grouped("gaussian", plus=" + (1 | g) + (1 | h)", **crossed),
        "groups: poisson": grouped("poisson"),
        "groups: poisson, SD 0": grouped("poisson", sd=0),
        "groups: poisson, slopes": grouped("poisson", plus=" + (x1 | g)", **slopes),
        "groups: binomial": grouped("binomial", sd=0.75),
        "groups: negative_binomial": grouped("negative_binomial"),
        "groups: gamma": grouped("gamma"),
        "groups: ordinal": grouped("ordinal"),
        "smooth: gaussian": case("gaussian", **wave),
        "smooth: poisson": case("poisson", **wave),
        "series: gaussian": case("gaussian", **series),
        "series: poisson": case("poisson", **series),
    }


def correct_models(seed):
    """Name -> scenario. Each table has an ID and a date that the model does not use."""
    cases = independent_rows() | random_terms()
    return {name: scenario(*parts, seed) for name, parts in cases.items()}


LINE, LOG_RATE = "1 + 0.5 * x + z", "0.9 + 0.1 * x + 0.2 * z"
GAUSSIAN_FAULTS = {
    "none": f"normal({LINE}, 2)",
    "growing spread": f"normal({LINE}, 2 * exp(0.07 * (x - 6)))",
    "curve": f"normal({LINE} + 0.06 * (x - 6)^2, 2)",
    "heavy tails": f"student(4, {LINE}, 2)",
    "one outlier": f"normal({LINE} + 9 * (row == 50), 2)",
    "skew": f"{LINE} + gamma(6, 1.2)",
    "missing group effect": f"normal({LINE} + 1.1 * (g == 'a') - 1.1 * (g == 'b'), 2)",
    "missing interaction": f"normal({LINE} + 0.18 * (x - 6) * z, 2)",
    "autocorrelation": f"{LINE} + ar1(0.33, 2)",
    "threshold": f"normal({LINE} + 2.8 * (x > 7), 2)",
    "wave": f"normal({LINE} + 1.2 * sin(1.3 * x), 2)",
    "mixture": f"normal({LINE} + 5.5 * bernoulli(0.5), 2)",
    "high-leverage point": f"normal({LINE} - 9 * (row == 50), 2)",
    "ceiling": f"pmin(normal({LINE}, 2), 6)",
    "U-shaped spread": f"normal({LINE}, 1.3 * exp(0.025 * (x - 6)^2))",
}
# No check was made or changed with these in view. Sizes were set before any was run.
UNSEEN_FAULTS = {
    "none": GAUSSIAN_FAULTS["none"],
    "levelling off": f"normal({LINE} - 0.8 * pmax(x - 7, 0), 2)",
    "local bump": f"normal({LINE} + 3 * exp(-(x - 4)^2), 2)",
    "V shape": f"normal({LINE} + 1.1 * abs(z), 2)",
    "slope by group": f"normal({LINE} + 1.6 * z * (g == 'a'), 2)",
    "spread by group": f"normal({LINE}, 2 + 2 * (g == 'a'))",
    "shift in time": f"normal({LINE} + 2 * (t > 60), 2)",
    "seasons": f"normal({LINE} + 1.5 * sin(pi * t / 6), 2)",
    "spread with the mean": f"normal({LINE}, 1 + 0.25 * abs({LINE}))",
    "slipped decimals": f"normal({LINE}, 2) * ifelse(bernoulli(0.02) == 1, 10, 1)",
    "light tails": f"{LINE} + uniform(-3.5, 3.5)",
}
POISSON_FAULTS = {
    "none": f"poisson(exp({LOG_RATE}))",
    "overdispersion": f"negative_binomial(exp({LOG_RATE}), 10)",
    "excess zeros": f"poisson(exp({LOG_RATE}) * bernoulli(0.93))",
}
GROUPED_FAULTS = {
    "gaussian": {
        "none": f"normal({LINE} + 2 * u, 2)",
        "missing slope": f"normal({LINE} + 2 * u + v * z, 2)",
        "outlying group": f"normal({LINE} + 2 * u + 10 * (g == 1), 2)",
        "skewed effects": f"normal({LINE} + 2 * exp(1.5 * u), 2)",
        "effects follow a mean": f"normal({LINE} + u + 2 * w, 2)",
        "curve": f"normal({LINE} + 2 * u + 0.06 * (x - 6)^2, 2)",
    },
    "poisson": {
        "none": f"poisson(exp({LOG_RATE} + 0.6 * u))",
        "overdispersion": f"negative_binomial(exp({LOG_RATE} + 0.6 * u), 10)",
        "excess zeros": f"poisson(exp({LOG_RATE} + 0.6 * u) * bernoulli(0.93))",
        "missing slope": f"poisson(exp({LOG_RATE} + 0.6 * u + 0.2 * v * z))",
    },
}


def wrong_models(seed):
    """(Model, fault) -> scenario. Each model has one correct case, whose fault is "none"."""
    found = {}
    plain = {"t": "row", "x": "uniform(0, 12)", "z": "normal(0, 1)"}
    plain["g"] = 'choice(c("a", "b", "c", "d", "e"))'
    kinds = {
        "gaussian": GAUSSIAN_FAULTS,
        "gaussian, unseen": UNSEEN_FAULTS,
        "poisson": POISSON_FAULTS,
    }
    for name, faults in kinds.items():
        family = name.partition(",")[0]
        for fault, y in faults.items():
            far = {"x": "ifelse(row == 50, 30, uniform(0, 12))"} if "leverage" in fault else {}
            model, known = (
                {"formula": "y ~ x + z", "family": family},
                {"groups": ["g"], "time": "t"},
            )
            found[name, fault] = scenario(100, plain | far | {"y": y}, model, seed, **known)
    nested = {"g": "ceiling(row / 6)"} | dict.fromkeys("uvw", "per(g, normal())")
    nested |= {"x": "uniform(0, 12)", "z": "normal(0.6 * w, 1)"}
    for family, faults in GROUPED_FAULTS.items():
        for fault, y in faults.items():
            model = {"formula": "y ~ x + z + (1 | g)", "family": family}
            found[f"{family}, (1 | g)", fault] = scenario(120, nested | {"y": y}, model, seed)
    return found
