"""Run a model's checks: the tail area that a histogram shows, and a calibrated verdict."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from crossexam.checks.bootstrap import baselines
from crossexam.checks.checklist import Planned, plan
from crossexam.checks.facts import described, misfit, position, verdict_facts
from crossexam.checks.quantity import Quantity, Statistic, typical
from crossexam.checks.residuals import Baseline, Batch, Setting
from crossexam.checks.verdicts import LEVEL, Verdict, judge
from crossexam.config.scenario import Checklist, CheckSpec
from crossexam.dependence import Dependence, find_dependence
from crossexam.fit.fitting import Fit
from crossexam.formula.tree import names_in
from crossexam.parallel import MANY_ROWS, blocks, reproducible
from crossexam.replicate import Replicates
from crossexam.streams import stream

__all__ = ["LEVEL", "Check", "Checks", "judged", "run_checks"]

CONFLICT = Quantity(
    lambda fit: None,
    "Prior and data",
    "the distance, in posterior SDs, by which the priors move the posterior",
    "shift of the posterior in SDs",
    units=None,
    remedy="prior",
)


@dataclass(frozen=True)
class Check:
    facts: dict[str, Any]  # as in summary.json
    replicated: np.ndarray  # the quantity in each replicate
    null: np.ndarray  # and, adjusted for the fit, in each data set behind the verdict
    least_p: np.ndarray  # each of those data sets' smallest p-value, over all checks


class Checks(dict[str, Check]):
    dependence: Dependence | None = None  # what the default checks took for groups and time


@dataclass(frozen=True)
class Judged:
    baseline: Baseline
    planned: dict[str, Planned]
    verdicts: dict[str, Verdict]


@reproducible()
def judged(fit: Fit, data: pd.DataFrame, checklist: Checklist) -> Judged:
    """The verdicts alone, which need no posterior."""
    design = fit.design
    wanted = checklist.default_checks or any(
        (spec.quantity or name) in ("autocorrelation", "group_means")
        for name, spec in checklist.checks.items()
    )
    groups, time = (checklist.groups, checklist.time) if wanted else ([], False)
    outcomes = [name for name in names_in(design.left_side.node) if name in data.columns]
    dependence = find_dependence(data, outcomes, design.predictors, groups, time)
    custom = any(spec.file for spec in checklist.checks.values())
    plain, corrected = baselines(fit, Setting(data, dependence, checklist.coordinates, custom))
    planned = plan(plain, checklist.checks, checklist.default_checks)
    specs = {name: each.spec for name, each in planned.items()}
    calibrated = planned if corrected is plain else plan(corrected, specs, False)
    for baseline in (plain, corrected):  # only planning needs every digit of it
        baseline.span = baseline.span.astype(baseline.precision, copy=False)
    verdicts = judge(corrected, calibrated)
    if (conflict := fit.prior_conflict) and conflict["p"] <= LEVEL:
        planned["prior_conflict"], verdicts["prior_conflict"] = failed_prior(conflict, fit.seed)
    return Judged(plain, planned, verdicts)


def failed_prior(conflict: dict[str, Any], seed: int) -> tuple[Planned, Verdict]:
    """Its statistic needs no replicates: it is a distance whose square is chi-square."""
    null = np.sqrt(stream(seed, "conflict").chisquare(conflict["given"], 4000))
    values, p = np.append(conflict["distance"], null), max(conflict["p"], 1 / len(null))
    statistic = Statistic(lambda data: values, None, True, {"parameters": conflict["moved"]})
    planned = Planned(CheckSpec(quantity="prior_conflict"), CONFLICT, statistic)
    return planned, Verdict(p, None, True, p, values, values)


@reproducible()
def run_checks(
    fit: Fit, replicates: Replicates, data: pd.DataFrame, checklist: Checklist
) -> Checks:
    found = judged(fit, data, checklist)
    baseline, results = found.baseline, Checks()
    results.dependence = baseline.dependence if checklist.default_checks else None
    columns, few = measure(baseline, found.planned, replicates), a_few(baseline, replicates)
    residual = float(np.median(np.concatenate([typical(each.response) for each in few])))
    for name, planned in found.planned.items():
        verdict = found.verdicts[name]
        values, shown = columns.get(name, verdict.values), name in columns or not planned.statistic
        facts = described(name, planned) | position(values) | verdict_facts(verdict)
        facts["draws"] = replicates.draws if shown else "bootstrap"
        facts["replicates"] = replicates.count if shown else len(values) - 1
        facts["remedy"] = planned.quantity.remedy if verdict.word == "fail" else None
        size = planned.statistic and planned.statistic.size
        sizes = np.concatenate([*map(size, [baseline.observed, *few])]) if size else values
        facts["misfit"] = planned.statistic and misfit(
            planned, verdict, sizes, baseline.n, residual
        )
        results[name] = Check(facts, values[1:], verdict.adjusted[1:], verdict.least_p[1:])
    return results


def measure(
    baseline: Baseline, planned: dict[str, Planned], replicates: Replicates
) -> dict[str, np.ndarray]:
    """By check: the observed value, then each replicate's.

    With random terms, replicates share the fitted effects and are slow to refit. Checks of their
    residuals are left out here, and show the data sets behind their verdicts instead.
    """
    statistics = {
        name: statistic
        for name, (_, quantity, statistic) in planned.items()
        if statistic and quantity is not CONFLICT
        if quantity.of_outcome or not baseline.draws_effects
    }
    plain = all(planned[name].quantity.of_outcome for name in statistics)

    def row(values: np.ndarray) -> np.ndarray:
        batch = Batch(baseline.fit, values) if plain else baseline.batch(values)
        return np.column_stack([each.value(batch) for each in statistics.values()])

    if not statistics:
        return {}
    table = np.vstack([row(baseline.fit.y[None]), replicates.summarise(baseline.fit, row)])
    return dict(zip(statistics, table.T.astype(float), strict=True))


def a_few(baseline: Baseline, replicates: Replicates) -> list[Batch]:
    """Enough data sets to tell a typical one's sizes."""
    count = max(3 if baseline.n > MANY_ROWS else 5, min(200, 50_000 // baseline.n))
    if baseline.draws_effects:
        return [baseline.null(stream(baseline.fit.seed, "sizes"), slice(0, count))]
    values = replicates.first(baseline.fit, count)
    return [baseline.batch(values[block]) for block in blocks(len(values), baseline.n)]
