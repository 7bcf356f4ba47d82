"""Rival models side by side: their curves, and what flexibility does to their scores."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np

from crossexam.checks.probe import rms
from crossexam.figures import style
from crossexam.figures.canvas import canvas
from crossexam.figures.fitted import fitted_curve
from crossexam.figures.lessons.common import first_model, predictors_used
from crossexam.figures.lessons.recipe import padded
from crossexam.figures.names import Names
from crossexam.figures.registry import Plot, kind
from crossexam.figures.shared import (
    bin_means,
    column_label,
    draw_points,
    outcome_label,
    some_rows,
    whole_ticks,
)
from crossexam.fit.fitting import Regression
from crossexam.results import Examined, Results

MOST_AVERAGES = 60


@kind
def curves(results: Results, names: Names, most: int = 4) -> Iterator[Plot]:
    """Up to `most` models' curves, from the simplest to the most flexible, if one column is x."""
    used, (_, first) = predictors_used(results), first_model(results)
    if len(used) != 1 or first.fit.design.trials is not None:
        return
    order = by_flexibility(results)
    picks = np.unique(np.linspace(0, len(order) - 1, most).astype(int))
    found = {order[i]: fitted_curve(results.data, results.models[order[i]], used[0]) for i in picks}
    drawn = {name: curve for name, curve in found.items() if curve}
    if not drawn:
        return
    x, y = results.data[used[0]].to_numpy(), first.fit.design.y
    levels, level = np.unique(x, return_inverse=True)
    averaged = len(levels) <= min(len(x) / 3, MOST_AVERAGES)
    rows = some_rows(len(x))
    x, y = (levels, bin_means(level, y)) if averaged else (x[rows], y[rows])
    axes = canvas(column_label(results, names, used[0]), outcome_label(first, names))
    for index, (name, (grid, line, _)) in enumerate(drawn.items()):
        look: style.Style = style.series(index) | {"marker": "", "label": names.model(name)}
        axes.plot(grid, line, **look)
    draw_points(axes, x, y, "Observed mean" if averaged else "Observed")
    # A wild curve may leave the plot, rather than flatten the rest.
    lines = np.concatenate([line for _, line, _ in drawn.values()])
    low, high = y.min() - np.ptp(y) / 2, y.max() + np.ptp(y) / 2
    axes.set_ylim(padded(np.append(y, np.clip(lines, low, high))))
    wild = [name for name, (_, line, _) in drawn.items() if any(line != np.clip(line, low, high))]
    facts = {"x": used[0], "models": list(drawn), "averaged": bool(averaged), "wild": wild}
    yield Plot("curves", axes, facts)


@kind
def flexibility(results: Results, names: Names) -> Iterator[Plot]:
    """The score on the rows that were fitted and on rows left out, against flexibility."""
    fits = results.summary["models"]
    order = [name for name in by_flexibility(results) if fits[name]["loglik"] is not None]
    if len(order) < 2 or results.summary["comparison"]["incomparable"]:
        return
    degrees = [degree(results.models[name]) for name in order]
    kinds = {(fits[name]["family"], fits[name]["transform"]) for name in order}
    nested = len(kinds) == len(predictors_used(results)) == 1
    polynomial = nested and None not in degrees
    sizes: list[Any] = degrees if polynomial else [fits[name]["parameters"] for name in order]
    axes = canvas("Polynomial degree" if polynomial else "Parameters", "Score (higher is better)")
    for index, (field, label) in enumerate(
        {"elpd": "Rows left out", "loglik": "Rows seen"}.items()
    ):
        axes.plot(sizes, [fits[name][field] for name in order], **style.series(index), label=label)
    whole_ticks(axes)
    if polynomial:
        axes.set_xticks(sizes)
    misses = {name: typical_misses(results.models[name]) for name in order}
    facts = {"models": order, "polynomial": polynomial, "misses": misses}
    yield Plot("scores", axes, facts)


def by_flexibility(results: Results) -> list[str]:
    return sorted(results.models, key=lambda name: results.summary["models"][name]["parameters"])


def degree(model: Examined) -> int | None:
    """None unless the mean is x or poly(x, ...), and nothing else makes the model flexible."""
    design = model.fit.design
    terms = set(design.mean.terms[1:])
    if design.spread or design.mean.names[0] != "Intercept" or len(terms) > 1:
        return None
    straight = len(design.mean.names) <= 2 and terms <= set(design.predictors)
    polynomial = straight or re.fullmatch(r"poly\([^()]*\)", terms.pop())
    return len(design.mean.names) - 1 if polynomial else None


def typical_misses(model: Examined) -> list[float] | None:
    """Of a least-squares curve: at a row that it saw, and at that row when refitted without it."""
    fit = model.fit
    if not isinstance(fit, Regression) or not fit.model.conjugate or fit.design.transform:
        return None
    miss = fit.design.y - fit.fitted
    leverage = (np.linalg.qr(fit.design.mean.values).Q ** 2).sum(axis=1)
    return [float(rms(miss)), float(rms(miss / np.maximum(1 - leverage, 1e-15)))]
