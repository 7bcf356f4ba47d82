"""Test quantities of the residuals' size and shape."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from crossexam.checks.groups import Groups, groups_of, halves
from crossexam.checks.quantity import (
    CONTINUOUS,
    Statistic,
    quantity,
    ratio,
    rms,
    skew,
    standard,
    typical,
)

if TYPE_CHECKING:
    from crossexam.checks.predictors import Predictor
    from crossexam.checks.residuals import Baseline, Batch

RESIDUAL = "the median absolute residual"
GAP = "the change in the median absolute residual between two halves of the rows"
SHAPE: dict[str, Any] = {"default_for": CONTINUOUS, "of_shape": True}
U_SHAPE = 0.85  # how much its z counts beside a trend's, which is the commoner fault
MOST_PREDICTORS = 12  # to search along; each one more costs the others some power


@quantity("Residual SD", "the residual SD", statistic="residual SD", remedy="tails")
def residual_sd(fit: Baseline) -> Statistic:
    return Statistic(lambda data: data.raw.std(axis=1, ddof=1), lambda data: rms(data.response))


@quantity(
    "Dispersion",
    RESIDUAL,
    statistic="dispersion ratio",
    default_for=("counts", "trials"),
    remedy="tails",
)
def dispersion(fit: Baseline) -> Statistic | None:
    """The mean squared Pearson residual: near 1 if the family has the variance right."""
    if fit.fit.support == "binary":  # its mean fixes its variance
        return None
    return Statistic(lambda data: rms(data.pearson) ** 2, lambda data: typical(data.response))


def by_part(groups: Groups, data: Batch) -> np.ndarray:
    """The median absolute residual of each group."""
    parts = np.split(groups.order, groups.starts[1:])
    response = data.response
    return np.transpose([typical(response[:, rows]) for rows in parts])


@quantity(
    "Spread ratio",
    "the gap in median absolute residual between the parts",
    statistic="ratio of residual SDs",
    remedy="spread",
    **SHAPE,
)
def spread_ratio(fit: Baseline, by: str | None = None) -> Statistic | None:
    """The residual SD where `by` is high over that where it is low; for text, widest over least."""
    x = fit.along(by)
    groups = groups_of(x) if fit.is_label(by) else halves(x)
    usable = groups.sizes > 1
    if usable.sum() < 2:
        return None

    def ends(sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        each = sizes[:, usable]
        return (each[:, 1], each[:, 0]) if usable.sum() == 2 else (each.max(1), each.min(1))

    detail = {}
    if by and hasattr(fit.data[by], "cat") and usable.sum() == 2:
        detail["levels"] = [str(fit.data[by].cat.categories[int(i)]) for i in groups.labels[usable]]
    return Statistic(
        lambda data: ratio(*ends(groups.sds(data.residuals, data.squares))),
        lambda data: np.subtract(*ends(by_part(groups, data))),
        upper=bool(usable.sum() > 2),
        detail=detail,
    )


@quantity(
    "Spread along a predictor",
    GAP,
    statistic="largest z for a trend in the squared residuals",
    default_for=(*CONTINUOUS, "counts", "ordinal"),
    signed=False,
    remedy="spread",
)
def spread_trend(fit: Baseline) -> Statistic | None:
    """The steepest trend in the squared residuals, or U shape, along any predictor."""
    tried: list[tuple[Predictor, bool]] = []
    for each in fit.predictors[:MOST_PREDICTORS]:
        tried.append((each, False))
        if each.curved and len(tried) < MOST_PREDICTORS and fit.n >= 40:
            tried.append((each, True))

    def pattern(predictor: Predictor, u_shaped: bool) -> np.ndarray:
        x = predictor.standard()
        return standard(np.abs(x - np.median(x))) if u_shaped else x

    kept = {
        i: (trend * (U_SHAPE if u_shaped else 1)).astype(fit.precision)
        for i, (each, u_shaped) in enumerate(tried)
        if (trend := fit.new_to_spread(pattern(each, u_shaped))) is not None
    }
    if not kept:
        return None
    trends = np.array([*kept.values()])

    def steepness(data: Batch) -> np.ndarray:
        level = data.squares.mean(axis=1, keepdims=True) * np.sqrt(2 * fit.n)
        return ratio(np.abs(np.dot(trends, data.squares.T).T), level)

    steepest, u_shaped = tried[list(kept)[steepness(fit.observed).argmax()]]
    parts = halves(pattern(steepest, u_shaped))
    return Statistic(
        lambda data: steepness(data).max(axis=1),
        lambda data: np.diff(by_part(parts, data))[:, 0],
        upper=True,
        detail=steepest.detail | {"u_shaped": u_shaped},
    )


@quantity(
    "Skewness",
    "the residuals’ skewness times their SD",
    statistic="residual skewness",
    remedy="skew",
    **SHAPE,
)
def skewness(fit: Baseline) -> Statistic:
    def size(data: Batch) -> np.ndarray:
        sd = (response := data.response).std(axis=1)
        response /= sd[:, None] + 1e-100
        return skew(response, response**2) * sd

    return Statistic(lambda data: skew(data.residuals, data.squares), size)


@quantity(
    "Tail weight",
    "the 99th percentile of the absolute residuals",
    statistic="ratio of residual SD to mean absolute residual",
    remedy="tails",
    **SHAPE,
)
def tails(fit: Baseline) -> Statistic:
    """Geary's ratio: 1.25 if the residuals are normal, and more if their tails are heavier."""
    return Statistic(
        lambda data: ratio(rms(data.residuals), np.abs(data.residuals).mean(axis=1)),
        lambda data: np.quantile(np.abs(data.response), 0.99, axis=1),
    )


@quantity(
    "Largest residual",
    "the residual of the row that stands out most",
    statistic="largest absolute standardised residual",
    default_for=(*CONTINUOUS, "counts", "trials"),
    of_shape=True,
    remedy="outlier",
)
def largest_residual(fit: Baseline) -> Statistic:
    def size(data: Batch) -> np.ndarray:
        worst = data.squares.argmax(axis=1, keepdims=True)
        return np.abs(np.take_along_axis(data.response, worst, axis=1)[:, 0])

    design, worst = fit.fit.design, fit.observed.squares.argmax()
    detail = {"row": int(design.rows[worst]), "outcome": float(design.y[worst])}
    return Statistic(lambda data: np.sqrt(data.squares.max(axis=1)), size, True, detail)


@quantity(
    "Proportional odds",
    "the largest z for a slope that differs between cutpoints",
    statistic="largest z for a slope that differs between cutpoints",
    default_for=("ordinal",),
    units=None,
)
def proportional_odds(fit: Baseline) -> Statistic | None:
    """A score test that some predictor widens or narrows one of the gaps between cutpoints."""
    predictors = fit.predictors[:MOST_PREDICTORS]
    if not (fit.model and fit.fit.support == "ordinal" and len(fit.model.fixed) > 1 and predictors):
        return None
    x: np.ndarray = np.array([each.standard() for each in predictors], fit.precision)
    names, squares = [each.name for each in fit.model.family.parameters], x * x

    def z(data: Batch) -> np.ndarray:
        by_mean, *by_gaps = fit.scores(data, names)
        slope, information = np.dot(by_mean, x.T), np.dot(by_mean**2, squares.T)
        found = []
        for by_gap in by_gaps:  # less what the predictor's common slope could have fitted
            shared = np.dot(by_gap * by_mean, squares.T)
            variance = np.maximum(np.dot(by_gap**2, squares.T) - shared**2 / information, 1e-12)
            found.append((np.dot(by_gap, x.T) - shared / information * slope) / np.sqrt(variance))
        return np.abs(found).max(axis=0)

    detail = predictors[z(fit.observed).argmax()].detail
    return Statistic(lambda data: z(data).max(axis=1), upper=True, detail=detail)
