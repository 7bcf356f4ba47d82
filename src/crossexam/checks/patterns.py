"""Test quantities that look for a pattern in the residuals, along a predictor or among groups."""

from __future__ import annotations

from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np

from crossexam.checks.groups import groups_of, halves
from crossexam.checks.probe import Measure, Probe, quantity, ratio, rms

if TYPE_CHECKING:
    from crossexam.checks.residuals import Batch, Reference

Candidates = list[tuple[np.ndarray | None, dict[str, Any]]]  # directions, and what each is

SHIFT = "the typical amount by which the pattern would move a fitted value"
GAP = "the change in the typical miss from the low half to the high half"
MOST_PREDICTORS = 12  # to search along; each one more costs the others some power


@quantity("Spread ratio", "the change in the typical miss from part to part", remedy="spread")
def spread_ratio(fit: Reference, by: str | None = None) -> Probe | None:
    """The residual SD where `by` is high over that where it is low; for text, widest over least."""
    x = fit.along(by)
    groups = groups_of(x) if fit.is_text(by) else halves(x)
    usable = groups.sizes > 1
    if usable.sum() < 2:
        return None

    def ends(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        sds = groups.sds(values)[:, usable]
        return (sds[:, 1], sds[:, 0]) if usable.sum() == 2 else (sds.max(axis=1), sds.min(axis=1))

    detail = {}
    if by and fit.is_text(by) and usable.sum() == 2:
        detail["levels"] = [str(fit.data[by].cat.categories[int(i)]) for i in groups.labels[usable]]
    return Probe(
        lambda data: ratio(*ends(data.residuals)),
        lambda data: np.subtract(*ends(data.misses)),
        upper=bool(usable.sum() > 2),
        detail=detail,
    )


@quantity("Spread along a predictor", GAP, signed=False, remedy="spread")
def spread_trend(fit: Reference) -> Probe | None:
    """The steepest trend in the squared residuals, along any predictor."""
    found = [
        (each, fit.new_to_spread(each.standard())) for each in fit.predictors[:MOST_PREDICTORS]
    ]
    predictors = [each for each, trend in found if trend is not None]
    if not predictors:
        return None
    trends = np.array([trend for _, trend in found if trend is not None])

    def steepness(data: Batch) -> np.ndarray:
        level = data.squares.mean(axis=1, keepdims=True) * np.sqrt(2 * fit.n)
        return ratio(np.abs(data.squares @ trends.T), level)

    steepest = predictors[steepness(fit.observed).argmax()]
    parts = halves(steepest.values)
    return Probe(
        lambda data: steepness(data).max(axis=1),
        lambda data: np.diff(parts.sds(data.misses))[:, 0],
        upper=True,
        detail={"predictor": steepest.text},
    )


@quantity("Curvature", SHIFT, signed=False, remedy="curve")
def curvature(fit: Reference, by: str | None = None) -> Probe | None:
    """How far the residuals bend upward (or, if negative, downward), in standard errors."""
    direction = fit.bend(fit.eta if by is None else fit.along(by), 2)
    if direction is None:
        return None
    return Probe(lambda data: data.linear @ direction, shift(fit, direction))


@quantity("Bend along a predictor", SHIFT, remedy="term")
def bends(fit: Reference) -> Probe | None:
    """The strongest U or S shape along any predictor."""
    curved = [each for each in fit.predictors if each.curved][:MOST_PREDICTORS]
    candidates: Candidates = []
    for each in curved:
        base = each.text[1:] if each.text.startswith("I(") else each.text
        terms = []
        for power in (2, 3):
            if (direction := fit.bend(each.values, power)) is not None:
                terms.append(f"I({base}^{power})")  # a cube needs the square beside it
                candidates.append((direction, {"predictor": each.text, "term": " + ".join(terms)}))
    return strongest(fit, candidates)


@quantity("Interaction", SHIFT, remedy="term")
def interaction(fit: Reference) -> Probe | None:
    """The strongest sign that one predictor's effect depends on another."""
    leading = fit.predictors[: 10 if fit.n <= 20_000 else 5]  # each pair holds a column in memory
    candidates: Candidates = []
    for a, b in combinations(leading, 2):
        if a.columns.isdisjoint(b.columns):
            x, z = a.standard(), b.standard()
            detail = {"predictors": [a.text, b.text], "term": f"{a.text}:{b.text}"}
            candidates.append((fit.leftover(x * z), detail))
    return strongest(fit, candidates)


@quantity("Group means", SHIFT, remedy="groups")
def group_means(fit: Reference, by: str) -> Probe | None:
    """The typical group's mean residual, in standard errors."""
    groups = groups_of(fit.along(by), bin_if_many=not fit.is_text(by))
    information = groups.sums(fit.weight[None] ** 2)[0]
    overlap = groups.sums(fit.span.T * fit.weight) / np.sqrt(information)
    left = len(information) - (overlap**2).sum()  # the contrasts that the model does not fit
    if left < 1e-6:
        return None

    def z(residuals: np.ndarray) -> np.ndarray:
        totals = groups.sums(residuals * fit.weight) / np.sqrt(information)
        return totals - residuals @ fit.span @ overlap

    def size(data: Batch) -> np.ndarray:
        means = groups.sums(data.misses) / groups.sizes
        return np.sqrt(means**2 @ groups.sizes / groups.sizes.sum())

    scale = np.sqrt(len(information) / left)
    return Probe(lambda data: rms(z(data.linear)) * scale, size, upper=True)


@quantity("Autocorrelation", "the part of a miss that the row before foretells", remedy="order")
def autocorrelation(fit: Reference, by: str | None = None) -> Probe | None:
    """The correlation of each residual with the one before it."""
    order: slice | np.ndarray = slice(None)
    if by is not None:
        x = fit.along(by)
        order = np.argsort(x, kind="stable")[: np.count_nonzero(~np.isnan(x))]

    def statistic(data: Batch) -> np.ndarray:
        r = data.residuals[:, order]
        r = r - r.mean(axis=1, keepdims=True)
        return ratio(np.vecdot(r[:, 1:], r[:, :-1]), np.vecdot(r, r))

    return Probe(statistic, lambda data: statistic(data) * rms(data.misses))


def strongest(fit: Reference, candidates: Candidates) -> Probe | None:
    """The largest contrast among several directions, and which one that is in the observed data."""
    found = [(direction, detail) for direction, detail in candidates if direction is not None]
    if not found:
        return None
    directions = np.array([direction for direction, _ in found])
    best = np.abs(fit.observed.linear @ directions.T).argmax()
    return Probe(
        lambda data: np.abs(data.linear @ directions.T).max(axis=1),
        shift(fit, directions[best]),
        upper=True,
        detail=found[best][1],
    )


def shift(fit: Reference, direction: np.ndarray) -> Measure:
    def size(data: Batch) -> np.ndarray:
        moved = fit.mean + np.outer(data.pearson @ direction, direction * fit.sd)
        return rms(fit.fit.own_scale(moved) - fit.fit.own_scale(fit.mean))

    return size
