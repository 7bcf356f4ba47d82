"""Checks within the groups of a column, and the effects that a model gives to groups."""

from collections.abc import Iterator

import numpy as np
from matplotlib.axes import Axes
from scipy.special import ndtri

from crossexam.checks.groups import Groups
from crossexam.figures import bins, marks, style
from crossexam.figures.canvas import canvas
from crossexam.figures.registry import Plot, model_kind
from crossexam.figures.scales import Scale
from crossexam.figures.view import View

MOST_COLUMNS = 4
MOST_EFFECTS = 150


@model_kind
def group_effects(view: View) -> Iterator[Plot]:
    """Named MODEL/EFFECT, as in mixed/Intercept | site."""
    for name, (levels, draws) in view.fit.group_effects().items():
        facts = {"model": view.name, "term": name, "groups": len(levels)}
        yield Plot(f"{view.name}/{name}", draw_effects(view, name, levels, draws), facts)


def draw_effects(view: View, name: str, levels: tuple[str, ...], draws: np.ndarray) -> Axes:
    """Posterior means and 95% intervals against normal quantiles, with the two ends named."""
    order, count = np.argsort(draws.mean(axis=0)), len(levels)
    quantiles = ndtri((np.arange(count) + 0.5) / count)
    if count > MOST_EFFECTS:
        marked = np.linspace(quantiles[0], quantiles[-1], MOST_EFFECTS)
        kept = np.unique(np.searchsorted(quantiles, marked))
        order, quantiles = order[kept], quantiles[kept]
    lines = np.array([quantiles, draws[:, order].mean(axis=0), *bins.middle(draws[:, order], 0.95)])
    if view.private and len(view.y) < view.least * count:  # such a group is much like one row
        lines = np.array([bins.in_runs(line, view.least) for line in lines])
    x, means, low, high = lines
    axes = canvas("Normal quantile", "Effect", title=name, half=True, height=2.0)
    axes.axhline(0, **style.GUIDE)
    marks.spans(axes, x, low, high, linewidth=min(5, 90 / len(x) + 0.5), label="95% interval")
    marks.points(axes, x, means, "Posterior mean")
    if not view.private:  # in the corners that such a plot leaves empty
        lowest, highest = (marks.shorten(levels[order[end]], 14) for end in (0, -1))
        look: style.Style = {"transform": axes.transAxes, "size": 9}
        axes.text(0.03, 1, f"Highest: {highest}", va="top", **look)
        axes.text(1, 0.03, f"Lowest: {lowest}", ha="right", **look)
    return axes


@model_kind
def groups(view: View) -> Iterator[Plot]:
    """Each group's mean, or its SD where the model fits the mean. Named MODEL/COLUMN."""
    found = {
        column: coded
        for column in view.columns()
        if (coded := bins.group_codes(view.data[column], bins.MOST_GROUPS, view.least))
        and 1 < len(coded[1]) <= len(view.y) / 2
    }
    for column, (codes, labels) in list(found.items())[:MOST_COLUMNS]:
        own_terms = sum(column in term for term in view.design.mean.terms) >= len(labels) - 1
        grouped = any(column in term["name"].split(":") for term in view.facts["terms"])
        spread = (column in view.design.predictors and own_terms) or grouped
        if spread and view.yes_or_no:
            continue
        parts, sets = Groups(codes), view.sets(500)
        sets -= view.y.mean() * spread  # an outcome near 1e9 would lose its SD to rounding
        values = parts.sds(sets, sets * sets) if spread else parts.sums(sets) / parts.sizes
        statistic, places = "SD" if spread else "Mean", np.arange(len(labels))
        axes = marks.by_group(view.names.label(column), labels, f"{statistic} of {view.outcome}")
        scale = Scale(values.ravel())
        outside = marks.against_replicates(axes, places, scale(values), level=True)
        scale.mark(axes.xaxis)
        facts: dict = {"model": view.name, "column": column, "statistic": statistic}
        facts |= {"groups": len(labels), "outside": outside}
        yield Plot(f"{view.name}/{column}", axes, facts)
