"""Verdicts that fail a correct model 5% of the time, however many checks it gets.

A parametric bootstrap. Fitting pulls each test quantity towards the observed data, so the part
that the estimates explain is first regressed out (after Robins, van der Vaart and Ventura 2000).
Westfall and Young's min-p then allows for the number of checks. Row 0 is the observed data.
"""

from typing import NamedTuple

import numpy as np

from crossexam.checks.checklist import Planned
from crossexam.checks.quantity import Statistic, rms, standard
from crossexam.checks.residuals import Baseline, Batch
from crossexam.replicate import by_block
from crossexam.streams import stream

LEVEL = 0.05
# After the first round of data sets, and the second: chance could move such a p-value across the
# level, so draw more.
UNSETTLED = ((0.003, 0.15), (0.015, 0.1), (0, 0))


class Verdict(NamedTuple):
    p_adjusted: float | None
    reason: str | None  # why it cannot fail
    high: bool = False  # the observed value is above what the model gives
    tail: float | None = None  # its p-value, were it the only check
    values: np.ndarray = np.zeros(2)  # the statistic in each data set
    adjusted: np.ndarray = np.zeros(2)  # and as it is ranked, shifted to the same observed value
    least_p: np.ndarray = np.ones(2)  # each data set's smallest `tail`

    @property
    def word(self) -> str:
        p = self.p_adjusted
        return "cannot_fail" if p is None else "fail" if p <= LEVEL else "pass"


def judge(baseline: Baseline, planned: dict[str, Planned]) -> dict[str, Verdict]:
    if baseline.span.shape[1] >= baseline.n:  # a coefficient for each row fits any data exactly
        return dict.fromkeys(planned, Verdict(None, "matched"))
    found = {name: each.statistic for name, each in planned.items() if each.statistic}
    results = bootstrap(baseline, list(found.values())) if found else []
    return dict.fromkeys(planned, Verdict(None, "nothing_left")) | dict(
        zip(found, results, strict=True)
    )


def bootstrap(baseline: Baseline, statistics: list[Statistic]) -> list[Verdict]:
    def row(batch: Batch) -> np.ndarray:
        values = [each.value(batch) for each in statistics]
        # New effects move a count by far more than the model's faults do.
        own = (each.expected if baseline.draws_effects else None for each in statistics)
        excess = [
            x - expected(batch) if expected else x for x, expected in zip(values, own, strict=True)
        ]
        return np.column_stack([*values, *excess, baseline.nuisance(batch)])

    table, upper = row(baseline.observed), [each.upper for each in statistics]
    for count, (low, high) in zip(baseline.null_counts(), UNSETTLED, strict=False):

        def of_block(block: slice, done: int = len(table)) -> np.ndarray:
            rng = stream(baseline.fit.seed, "calibration", done, block.start)
            return row(baseline.null(rng, block))

        more = by_block(of_block, count, baseline.fit)
        table = np.vstack([table, more[np.isfinite(more).all(axis=1)]])  # a wild one can overflow
        values, excess, nuisance = np.hsplit(np.asfortranarray(table), [len(upper), 2 * len(upper)])
        verdicts = calibrate(values, excess, baseline.regressors(nuisance), upper)
        if not any(low < (each.p_adjusted or 1) < high for each in verdicts):
            break
    return verdicts


def calibrate(
    values: np.ndarray, ranked: np.ndarray, regressors: np.ndarray, upper: list[bool]
) -> list[Verdict]:
    """`values` and `ranked` have a column for each check; `upper` says which are one-sided."""
    basis, size = centred_basis(regressors), len(values)
    leverage = np.minimum((basis * basis).sum(axis=1) + 1 / size, 1 - 1e-9)
    reasons = [why_it_cannot_fail(column, basis) for column in ranked.T]
    adjusted = [unexplained(column, basis) / np.sqrt(1 - leverage) for column in ranked.T]
    tails = {
        i: 2 * extremeness(adjusted[i], ranked[:, i], upper[i]) / size
        for i, reason in enumerate(reasons)
        if reason is None
    }
    least = np.min([np.full(size, np.inf), *tails.values()], axis=0)
    verdicts = []
    for i, (reason, column) in enumerate(zip(reasons, adjusted, strict=True)):
        p, tail = (
            (None, None) if reason else (float(np.mean(least <= tails[i][0])), min(tails[i][0], 1))
        )
        high, shown = (
            bool((column < column[0]).sum() > (column > column[0]).sum()),
            column + values[0, i] - column[0],
        )
        verdicts.append(Verdict(p, reason, high, tail, values[:, i], shown, np.minimum(least, 1)))
    return verdicts


def centred_basis(columns: np.ndarray) -> np.ndarray:
    columns = np.asfortranarray(columns)
    columns = columns - columns.mean(axis=0)
    columns /= np.linalg.norm(columns, axis=0) + 1e-300
    variances, vectors = np.linalg.eigh(columns.T @ columns)
    kept = variances > 1e-11
    return (vectors[:, kept].T @ columns.T).T / np.sqrt(variances[kept])


def unexplained(values: np.ndarray, basis: np.ndarray) -> np.ndarray:
    values = values - values.mean()
    return values - basis @ (values @ basis)


def why_it_cannot_fail(values: np.ndarray, basis: np.ndarray) -> str | None:
    low, high = values.min(), values.max()
    if high - low <= 1e-12 * max(high, -low):
        return "constant"
    # An SD is not linear in the scores, but its square is.
    for form in (values, values**2) if low >= 0 else (values,):
        rest, spread = unexplained(form, basis), rms(form - form.mean())
        if rms(rest) <= 0.1 * spread and abs(rest[0]) <= 0.3 * spread:
            return "matched"
    lowest = np.mean(values <= low + 1e-9 * (high - low))
    highest = np.mean(values >= high - 1e-9 * (high - low))
    return "coarse" if lowest + highest > 1 - 1e-9 and min(lowest, highest) > 0.05 else None


def extremeness(adjusted: np.ndarray, raw: np.ndarray, upper: bool) -> np.ndarray:
    """For each data set, how many lie as far out in its tail. Small is extreme."""
    adjusted = np.round(adjusted / np.abs(adjusted).max(), 9)
    at_most, at_least = tail_counts(adjusted)
    count = at_least / 2 if upper else np.minimum(at_most, at_least)
    # Adjusting breaks ties, but a value that a third of the replicates share is no surprise.
    for value in np.sort(raw)[len(raw) // 4 :: max(len(raw) // 4, 1)]:  # it would be a quartile
        if (tied := np.count_nonzero(raw == value)) > len(raw) / 3:
            count = np.where(raw == value, np.maximum(count, tied / 2), count)
    # Equal counts are common at the extremes, so distance settles them.
    return count + 1 / (4 + np.abs(standard(adjusted)))


def tail_counts(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    _, place, ties = np.unique(values, return_inverse=True, return_counts=True)
    at_most = np.cumsum(ties)
    return at_most[place], (len(values) - at_most + ties)[place]
