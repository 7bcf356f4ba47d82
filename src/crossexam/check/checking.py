"""Run a model's checks: the tail area that a histogram shows, and a calibrated verdict."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from crossexam.check.advice import advice
from crossexam.check.calibrate import Calibrated, calibrate, nuisance_columns, score_summary
from crossexam.check.plan import default_checks, prepare
from crossexam.check.probe import Probe, Quantity, rms
from crossexam.check.residuals import Batch, Reference
from crossexam.config.scenario import CheckSpec
from crossexam.errors import UserError
from crossexam.fit.fitting import Fit, Regression
from crossexam.parallel import reproducible
from crossexam.replicate import Replicates

LEVEL = 0.05
CALIBRATION = 999  # plug-in replicates behind a verdict
MORE_CALIBRATION = 7000  # added when chance could move a p-value across the level
UNSETTLED = (0.003, 0.15)
CLOSE = (0.03, 0.08)
SMALL = {"outcome": 0.1, "rows": 0.01}  # a misfit, as a share of the typical miss or of the rows


@dataclass(frozen=True)
class Check:
    facts: dict[str, Any]  # as in summary.json
    replicated: np.ndarray  # the quantity in each replicate


@reproducible()
def run_checks(
    fit: Fit,
    replicates: Replicates,
    data: pd.DataFrame,
    checks: dict[str, CheckSpec] | None,
    extra: dict[str, CheckSpec],
) -> dict[str, Check]:
    """`checks` are the scenario's (None for the family's defaults), `extra` the model's own."""
    reference = Reference(fit, data)
    planned = plan(reference, checks, extra)
    probes = {name: probe for name, (_, _, probe) in planned.items() if probe}
    values, verdicts = {}, {}
    if probes:
        table = measure(reference, list(probes.values()), replicates)
        values = dict(zip(probes, table.T, strict=True))
        verdicts = dict(zip(probes, judge(reference, list(probes.values()), table), strict=True))

    some = Batch(reference, replicates.kept[: max(10, min(200, 500_000 // reference.n))])
    results = {}
    for name, (spec, quantity, probe) in planned.items():
        column = values.get(name, np.zeros(replicates.count + 1))
        facts = {"quantity": spec.quantity or name, "title": quantity.title}
        facts |= {"by": spec.by, "threshold": spec.threshold, "custom": bool(spec.file)}
        facts |= position(column) | verdict(verdicts.get(name, Calibrated(None, "nothing_left")))
        facts |= {"one_sided": bool(probe and probe.upper), "detail": probe.detail if probe else {}}
        facts["misfit"] = misfit(quantity, probe, reference, some) if probe else None
        results[name] = Check(facts, column[1:])
    for name, check in results.items():
        failed = check.facts["verdict"] == "fail"
        check.facts["remedy"] = remedy = planned[name][1].remedy if failed else None
        check.facts["advice"] = advice(remedy, check.facts, reference) if remedy else None
    return results


def plan(
    reference: Reference, checks: dict[str, CheckSpec] | None, extra: dict[str, CheckSpec]
) -> dict[str, tuple[CheckSpec, Quantity, Probe | None]]:
    """A default check with nothing to measure is left out. One that was asked for says so."""
    asked = (checks or {}) | extra
    planned = {}
    for name, spec in ((default_checks(reference) if checks is None else {}) | asked).items():
        try:
            quantity, probe = prepare(name, spec, reference)
        except UserError as error:
            raise UserError(f"Check '{name}': {error}") from None
        if probe or name in asked:
            planned[name] = (spec, quantity, probe)
    return planned


def statistics(reference: Reference, probes: list[Probe], values: np.ndarray) -> np.ndarray:
    batch = Batch(reference, values)
    return np.column_stack([probe.statistic(batch) for probe in probes]).astype(float)


def measure(reference: Reference, probes: list[Probe], replicates: Replicates) -> np.ndarray:
    """A column for each probe: the observed value, then each replicate's."""
    replicated = replicates.summarise(reference.fit, lambda y: statistics(reference, probes, y))
    return np.vstack([statistics(reference, probes, reference.observed.values), replicated])


def judge(reference: Reference, probes: list[Probe], measured: np.ndarray) -> list[Calibrated]:
    fit, upper = reference.fit, [probe.upper for probe in probes]
    if not isinstance(fit, Regression):  # no scores to adjust for, so the tail areas stay raw
        return calibrate(measured, np.empty((len(measured), 0)), upper)
    scores = score_summary(fit, reference)

    def summary(values: np.ndarray) -> np.ndarray:
        return np.hstack([statistics(reference, probes, values), scores(values)])

    table = summary(reference.observed.values)
    for count in (CALIBRATION, MORE_CALIBRATION):
        batch = Replicates("plugin", count, np.empty(0), f"calibration {count}")
        table = np.vstack([table, batch.summarise(fit, summary)])
        values, pulls = np.hsplit(table, [len(probes)])
        verdicts = calibrate(values, nuisance_columns(pulls, reference), upper)
        if not any(UNSETTLED[0] < (each.p_adjusted or 1) < UNSETTLED[1] for each in verdicts):
            break
    return verdicts


def position(values: np.ndarray) -> dict[str, Any]:
    """Where the observed value, which comes first, sits among the replicates."""
    observed, replicated = values[0], values[1:]
    rounding = 1e-13 * abs(observed) + 1e-10 * np.median(np.abs(replicated - observed))
    low, middle, high = np.quantile(replicated, [0.025, 0.5, 0.975], method="inverted_cdf")
    return {
        "observed": float(observed),
        "p_upper": float(np.mean(replicated >= observed - rounding)),
        "p_lower": float(np.mean(replicated <= observed + rounding)),
        "replicated": {"lower": float(low), "median": float(middle), "upper": float(high)},
    }


def verdict(result: Calibrated) -> dict[str, Any]:
    p = result.p_adjusted
    return {
        "p_adjusted": p,
        "verdict": "cannot_fail" if p is None else "fail" if p <= LEVEL else "pass",
        "reason": result.reason,
        "close": p is not None and CLOSE[0] <= p <= CLOSE[1],
        "direction": None if p is None else "high" if result.high else "low",
    }


def misfit(quantity: Quantity, probe: Probe, reference: Reference, some: Batch) -> dict[str, Any]:
    """How large the feature is in the data and in a typical replicate, in familiar units."""
    size = probe.size or probe.statistic
    observed, expected = float(size(reference.observed)[0]), float(np.median(size(some)))
    typical_miss = float(np.median(rms(some.misses)))
    whole = reference.n if quantity.units == "rows" else typical_miss
    gap = abs(observed - expected)
    return {
        "measure": quantity.size,
        "units": quantity.units,
        "observed": observed,
        "expected": expected,
        "typical_miss": typical_miss,
        "small": quantity.units is not None and gap < SMALL[quantity.units] * whole,
    }
