"""Average marginal effects: the change in the outcome's mean, per unit or against a reference."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from crossexam.effects.averaging import Averages, Columns, Rows, difference
from crossexam.effects.collinearity import collinear_sets
from crossexam.effects.predictor import Predictor, predictors_of
from crossexam.errors import UserError
from crossexam.fit.interface import Fit
from crossexam.parallel import reproducible

# What exp(a coefficient) is a ratio of, by link and support.
RATIOS = {("logit", each): "odds" for each in ("binary", "trials", "proportion", "ordinal")}
RATIOS |= {("log", "counts"): "rate", ("log", "binary"): "risk", ("log", "trials"): "risk"}
RATIOS |= {("log", "positive"): "mean", ("log", "real"): "mean"}
MANY_LEVELS = 12
LEAST_SHARE = 0.1  # of rows on each side, for an effect to go both ways

# The change in the model's columns, and the average change in the outcome that follows.
Change = tuple[Columns, np.ndarray]


@reproducible()
@np.errstate(all="ignore")
def effect_facts(fit: Fit, data: pd.DataFrame) -> dict[str, Any]:
    """`effects`, `collinear` and `classical`, as in summary.json."""
    names, effects = predictors_of(fit.design), dict[str, Any]()
    if not names or fit.plug_in() is None:
        return {"effects": {}, "collinear": [], "classical": []}
    common = Averages(fit, data)
    for name in names:
        averages, predictor = common, common.predictor(name)
        if len(predictor.levels) > MANY_LEVELS:
            averages = Averages(fit, data, len(predictor.levels))
            predictor = averages.predictor(name)
        reference, *levels = predictor.levels or (None,)
        named = {
            "predictor": name,
            "level": None,
            "reference": reference,
            "logged": predictor.logged,
            "indicator": not levels and bool(np.isin(predictor.observed, [0, 1]).all()),
            "varies_with": [each for each in predictor.partners if each in names],
        }
        if not levels:
            unit, percent = slopes(averages, predictor)
            effects[name] = named | described(averages, predictor, unit)
            effects[name]["per_percent"] = percent and described(averages, predictor, percent)
            continue
        for level, change in zip(levels, by_level(averages, predictor), strict=True):
            found = described(averages, predictor, change) | {"level": level, "per_percent": None}
            effects[f"{name}[{level}]"] = named | found
    unclear = {each["predictor"] for each in effects.values() if each["sign"] == "unclear"}
    linear = {"effects": common.mean.linear, "ratios": True}
    return {
        "effects": effects,
        "collinear": collinear_sets(fit.design, unclear),
        "classical": [kind for kind in linear if common.classical(linear[kind])],
    }


def described(averages: Averages, predictor: Predictor, change: Change) -> dict[str, Any]:
    effect, lower, upper = averages.summary(change[1], averages.mean.linear)
    sign = "positive" if lower > 0 else "negative" if upper < 0 else "unclear"
    facts = {"effect": effect, "lower": lower, "upper": upper, "sign": sign}
    return facts | pattern(averages, predictor, change[0])


def by_level(averages: Averages, predictor: Predictor) -> Iterator[Change]:
    levels, observed = map(predictor.columns, predictor.levels.values()), None
    if not averages.mean.linear:
        observed = predictor.columns()

    def level(columns: Columns) -> np.ndarray:
        if observed is None:
            return averages.linear(predictor, columns)
        change = difference(columns, observed)
        return averages.average(lambda rows: rows.level(predictor, change) @ rows.weights)

    base = level(reference := next(levels))
    for columns in levels:
        yield difference(columns, reference), level(columns) - base


def slopes(averages: Averages, predictor: Predictor) -> tuple[Change, Change | None]:
    """Per unit, and if it is positive per 1%. Where there is no derivative, a secant stands in."""
    x, every = predictor.rows[predictor.name].to_numpy(), predictor.observed.to_numpy()
    low, high = every.min(), every.max()
    if ((every == low) | (every == high)).all():
        return secant(averages, predictor, low, high), None
    if not predictor.stepped:
        h = np.minimum(1e-4 * every.std(), 1e-4 * x if low > 0 else np.inf)
        with suppress(UserError):  # sqrt(x) has no derivative at 0
            up, down = x + h, x - h
            unit = difference(predictor.columns(up), predictor.columns(down), up - down)
            percent = [each * x[:, None] * np.log(1.01) for each in unit]
            relative = tangent(averages, predictor, percent) if low > 0 else None
            return tangent(averages, predictor, unit), relative
    every = np.sort(every)
    reach = len(every) // 20
    down = every[np.maximum(np.searchsorted(every, x) - 1 - reach, 0)]
    up = every[np.minimum(np.searchsorted(every, x, "right") + reach, len(every) - 1)]
    return secant(averages, predictor, down, up), None


def tangent(averages: Averages, predictor: Predictor, change: Columns) -> Change:
    if averages.mean.linear:
        return change, averages.linear(predictor, change)
    return change, averages.average(lambda rows: rows.slope(predictor, change))


def secant(averages: Averages, predictor: Predictor, low: Any, high: Any) -> Change:
    before, after, gap = predictor.columns(low), predictor.columns(high), high - low
    change = difference(after, before, gap)
    if averages.mean.linear:
        return change, averages.linear(predictor, change)
    observed = predictor.columns()

    def average(rows: Rows) -> np.ndarray:
        up, down = (rows.level(predictor, difference(x, observed)) for x in (after, before))
        return (up - down) @ (rows.weights / (gap[rows.among] if np.ndim(gap) else gap))

    return change, averages.average(average)


def pattern(averages: Averages, predictor: Predictor, change: Columns) -> dict[str, Any]:
    """A ratio, if one holds in every row of a typical group; else whether the effect turns."""
    parts = zip(predictor.parts, change, strict=True)
    common = [(part, x) for part, x in parts if not part.by_group and x.size]
    own = [(part.coefficients, x) for part, x in common if part.parameter == "mean"]
    facts: dict[str, Any] = {"both_ways": False, "ratio": None}
    if all((np.ptp(x, axis=0) <= 1e-6 * np.abs(x).max(axis=0)).all() for _, x in own):
        zeros = any(part.parameter in ("inflation", "hurdle") for part, _ in common)
        if own and not zeros and (kind := ratio_kind(averages)):
            logs = np.sum([b @ x[0] for b, x in own], axis=0)
            values = np.exp(averages.summary(logs, linear=True))
            names = ("estimate", "lower", "upper")
            facts["ratio"] = {"kind": kind, **dict(zip(names, values, strict=True))}
        return facts
    if len(own) == 1 and (x := own[0][1]).shape[1] == 1 and x.min() * x.max() >= 0:
        return facts
    few = averages.few
    every = max(len(few.places) // 200, 1)
    rows, weights = np.arange(len(averages.places))[few.among][::every], few.weights[::every]
    draws = sum(b[1:401] @ x[rows % len(x)].T for b, x in own)
    sure = (np.mean(side, axis=0) > 0.975 for side in (draws < 0, draws > 0))
    shares = [np.average(side, weights=weights) for side in sure]
    return facts | {"both_ways": bool(min(shares) >= LEAST_SHARE)}


def ratio_kind(averages: Averages) -> str | None:
    fit, family = averages.fit, averages.mean.family
    link, transform = family.parameters[0].link, fit.design.transform
    if family.limits or (fit.discrete and "hurdle" in fit.design.others):
        return None
    if transform:
        return "geometric_mean" if (transform, link) == ("log", "identity") else None
    if link == "logit" and "inflation" in fit.design.others:
        return None
    return RATIOS.get((link, fit.support))
