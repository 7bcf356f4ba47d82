"""How often repair changes a correct model, mends a planted fault, and overstates its gain.

    python benchmarks/repair.py [--correct 100] [--faults 30] [--seed 1] [CASE ...]
    python benchmarks/repair.py --speed [CASE ...]

Each data set is new. A gain is checked on ten more like it, with the same groups.
"""

import argparse
import time

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from scipy.special import expit, logsumexp

from crossexam.config.scenario import Scenario
from crossexam.files.load import tidy_table
from crossexam.fit.transforms import TRANSFORMS
from crossexam.results import examine
from crossexam.streams import stream

SIZES = (60, 120, 240, 480)
FRESH = 10


class Rows:
    """Predictors, an ID and a year. Group effects are drawn once, and fresh rows share them."""

    def __init__(self, rng, n, effects):
        self.rng, self.n = rng, n
        self.x, self.z = rng.uniform(0.5, 10, n), rng.normal(size=n)
        self.site = np.arange(n) % effects.shape[1]
        self.u, self.v = effects[:, self.site]
        self.e, self.k = rng.normal(size=n), (120 / n) ** 0.5  # faults shrink as the data grow
        self.line = 0.3 * (self.x - 5) + 0.5 * self.z

    def counts(self, log_mean, size=None):
        extra = 1 if size is None else self.rng.gamma(size, 1 / size, self.n)
        return self.rng.poisson(np.exp(log_mean) * extra)

    def chance(self, p):
        return (self.rng.random(self.n) < p).astype(int)

    def beta(self, log_odds, precision):
        return self.rng.beta(expit(log_odds) * precision, expit(-log_odds) * precision)

    def series(self, rho):
        return lfilter([1], [1, -rho], self.rng.normal(size=self.n + 50))[50:]

    def table(self, y):
        columns = {"y": y, "x": self.x, "z": self.z, "site": self.site, "year": np.arange(self.n)}
        return tidy_table(pd.DataFrame(columns))


def model(family="gaussian", more="", left="y"):
    return {"formula": f"{left} ~ x + z{more}", "family": family}


LINE, POISSON, BINARY = model(), model("poisson"), model("binomial")
TRIALS, GROUPED = model("binomial", left="cbind(y, 12 - y)"), model(more=" + (1 | site)")
CORRECT = {
    "gaussian": (LINE, lambda r: 10 + r.line + r.e),
    "log": (model(left="log(y)"), lambda r: np.exp(0.4 * (r.line + r.e))),
    "poisson": (POISSON, lambda r: r.counts(1 + 0.5 * r.line)),
    "negative binomial": (model("negative_binomial"), lambda r: r.counts(1 + 0.5 * r.line, 2)),
    "binary": (BINARY, lambda r: r.chance(expit(r.line))),
    "grouped": (GROUPED, lambda r: 10 + r.line + r.u + r.e),
}
CURVE = "log x", "smooth x", "square x"
SKEW = "outcome log", "family gamma"
# The model that is typed, the truth, and the changes that count as right.
FAULTS = {
    "log predictor": (LINE, lambda r: 2.5 * r.k * np.log(r.x) + r.line + r.e, CURVE),
    "wave": (LINE, lambda r: r.line + 1.2 * r.k * np.sin(r.x) + r.e, ["smooth x"]),
    "interaction": (LINE, lambda r: r.line + 0.15 * r.k * r.x * r.z + r.e, ["interaction"]),
    "growing spread": (LINE, lambda r: r.line + np.exp(0.12 * r.k * r.x) * r.e, ["spread x"]),
    "lognormal": (LINE, lambda r: np.exp(0.3 * r.line + 0.4 * r.e), SKEW),
    "gamma": (LINE, lambda r: np.exp(0.3 * r.line) * r.rng.gamma(3, 1, r.n), SKEW),
    "heavy tails": (LINE, lambda r: r.line + r.rng.standard_t(3, r.n), ["family student"]),
    "ceiling": (LINE, lambda r: np.minimum(10 + r.line + r.e, 11), ["censored above"]),
    "counts": (LINE, lambda r: r.counts(0.7 + 0.5 * r.line), ["family poisson"]),
    "yes or no": (LINE, lambda r: r.chance(expit(r.line)), ["family binomial"]),
    "proportions": (LINE, lambda r: r.beta(r.line - 1, 12), ["family beta"]),
    "ratings": (
        LINE,
        lambda r: 1 + np.searchsorted([-3, -2, -1, 0.5], r.line + r.rng.logistic(size=r.n)),
        ["family ordinal"],
    ),
    "groups": (LINE, lambda r: r.line + 0.6 * r.u + r.e, ["group site"]),
    "slopes": (GROUPED, lambda r: r.line + r.u + 0.6 * r.v * r.z + r.e, ["slope z"]),
    "series": (LINE, lambda r: r.line + r.series(0.5), ["serial"]),
    "overdispersion": (
        POISSON,
        lambda r: r.counts(1 + 0.5 * r.line, 4),
        ["family negative_binomial"],
    ),
    "extra zeros": (
        POISSON,
        lambda r: r.counts(1.3 + 0.4 * r.line) * r.chance(0.8),
        ["inflation"],
    ),
    "grouped counts": (POISSON, lambda r: r.counts(1 + 0.4 * r.line + 0.4 * r.u), ["group site"]),
    "binary bend": (
        BINARY,
        lambda r: r.chance(expit(r.line + 0.15 * r.k * (7 - (r.x - 5) ** 2))),
        CURVE,
    ),
    "varying chances": (
        TRIALS,
        lambda r: r.rng.binomial(12, r.beta(0.5 * r.line, 10)),
        ["family beta_binomial"],
    ),
}
SLOW = {  # the fits that take longest
    "series of counts": (POISSON, lambda r: r.counts(1 + 0.4 * r.line + 0.3 * r.series(0.7))),
    "series of yes or no": (BINARY, lambda r: r.chance(expit(r.line + 0.6 * r.series(0.9)))),
    "groups and extra zeros": (
        POISSON,
        lambda r: r.counts(1.3 + 0.4 * r.line + 0.5 * r.u, 3) * r.chance(0.8),
    ),
}


def fresh_score(results, rows):
    """The log predictive density of new rows, on the outcome's own scale."""
    (fit,) = (each.fit for each in results.models.values())
    y, trials = fit.design.outcome_at(rows)
    at = fit.predictors_at(rows, slice(400))[0] | ({} if trials is None else {"trials": trials})
    transform = TRANSFORMS[fit.design.transform]
    density = fit.model.family.log_density(transform.forward(y), at) + transform.log_jacobian(y)
    return (logsumexp(density, axis=0) - np.log(len(density))).sum()


def once(name, settings, truth, seed, number):
    rng, n = stream(seed, name, number), SIZES[number % len(SIZES)]
    effects = rng.normal(size=(2, n // 6))

    def draw():
        rows = Rows(rng, n, effects)
        return rows.table(truth(rows))

    scenario = Scenario(
        data={"file": "-"}, models={"m": settings}, repair=True, replicates=200, seed=number
    )
    began = time.process_time()
    results = examine(scenario, draw())
    found = results.summary["repair"]
    steps = found["steps"] if found else []
    row = {"case": name, "n": n, "seconds": time.process_time() - began, "caught": bool(found)}
    row["steps"] = [f"{s['change']} {(s['columns'] or [s['term']])[0]}" for s in steps]
    row["gains"] = [step["gain"] for step in steps]
    # New rows of a series are another question than a row left out of it.
    if steps and found["gain"] is not None and "ar(" not in found["model"]["formula"]:
        with np.errstate(all="ignore"):
            tables = [draw() for _ in range(FRESH)]
            gains = [fresh_score(results.repair, t) - fresh_score(results, t) for t in tables]
        row |= {"gain": found["gain"], "adjusted": found["gain_adjusted"], "fresh": np.mean(gains)}
    return row


def speed(cases, seed, n=1000):
    """The whole analysis, with repair, of each fault as large as it is in 120 rows."""
    print(f"\n### Repair of {n:,} rows\n\n| Fault | Seconds | Changes |\n|---|---|---|")
    for name, (settings, truth, *_) in cases.items():
        rng = stream(seed, name, "speed")
        rows = Rows(rng, n, rng.normal(size=(2, n // 6)))
        rows.k = 1
        table, began = rows.table(truth(rows)), time.perf_counter()
        scenario = Scenario(data={"file": "-"}, models={"m": settings}, repair=True)
        found = examine(scenario, table).summary["repair"]
        changes = ", ".join(step["change"] for step in found["steps"]) if found else ""
        print(f"| {name} | {time.perf_counter() - began:.1f} | {changes} |", flush=True)


def share(flags):
    count = max(len(flags), 1)
    p = 100 * sum(flags) / count
    return f"{sum(flags)} of {len(flags)} ({p:.1f}% ± {(p * (100 - p) / count) ** 0.5:.1f})"


def overstatement(title, rows):
    rows = rows[np.isfinite(rows["fresh"])]
    raw, left = rows["gain"] - rows["fresh"], rows["adjusted"] - rows["fresh"]
    print(
        f"| {title} | {len(rows)} | {rows['gain'].mean():.1f} | {raw.mean():.1f} ± {raw.sem():.1f} "
        f"| {left.mean():.1f} ± {left.sem():.1f} |"
    )


def report(rows):
    correct, faulty = rows[rows["case"].isin(CORRECT)], rows[rows["case"].isin(FAULTS)]
    print("| Correct model | Repaired |\n|---|---|")
    for name, part in [*correct.groupby("case", sort=False), ("All", correct)][: len(correct)]:
        print(f"| {name} | {share(part['steps'].map(bool))} |")
    print("\n| Fault | Caught | Right change | And no other |\n|---|---|---|---|")
    for name, part in [*faulty.groupby("case", sort=False), ("All", faulty)][: len(faulty)]:
        caught = part[part["caught"]]
        right = [
            [step.startswith(tuple(FAULTS[case][2])) for step in steps]
            for case, steps in zip(caught["case"], caught["steps"], strict=True)
        ]
        alone = [any(each) and all(each) for each in right]
        cells = name, f"{len(caught)} of {len(part)}", share([*map(any, right)]), share(alone)
        print(f"| {' | '.join(cells)} |")
    print("\n| Repairs | Count | Mean gain | Overstated by | After the allowance |")
    print("|---|---|---|---|---|")
    overstatement("Of correct models", correct)
    # Sorting by a data set's own gain would sort by its luck.
    slight = faulty.groupby(["case", "n"])["fresh"].transform("mean") < 10
    overstatement("Of slight faults", faulty[slight])
    overstatement("Of other faults", faulty[~slight])
    overstatement("All", rows)
    print(f"\nMost CPU seconds for one analysis: {rows['seconds'].max():.1f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*")
    parser.add_argument("--correct", type=int, default=100, help="data sets for each correct model")
    parser.add_argument("--faults", type=int, default=30, help="data sets for each fault")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--save", help="a JSON file for each data set's result")
    parser.add_argument("--speed", action="store_true", help="time each fault at 1,000 rows")
    given = parser.parse_args()
    if given.speed:
        cases = FAULTS | SLOW
        return speed({name: cases[name] for name in given.cases or cases}, given.seed)
    rows = pd.DataFrame(
        once(name, settings, truth, given.seed, number)
        for cases, count in ((CORRECT, given.correct), (FAULTS, given.faults))
        for name, (settings, truth, *_) in cases.items()
        for number in range(count if name in (given.cases or cases) else 0)
    )
    if given.save:
        rows.to_json(given.save, orient="records")
    report(rows)


if __name__ == "__main__":
    main()
