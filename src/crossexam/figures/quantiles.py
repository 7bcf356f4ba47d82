"""Where each observed value falls in its own predictive distribution."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from crossexam.compare.predictions import simulate
from crossexam.figures import shared, style
from crossexam.figures.band import band, counts_at, stays_inside
from crossexam.figures.canvas import canvas
from crossexam.figures.columns import columns_of_interest, group_codes, label_groups
from crossexam.figures.names import Names
from crossexam.figures.registry import Plot, kind
from crossexam.figures.shared import Which, chosen, panel
from crossexam.fit.fitting import Regression
from crossexam.results import Results

QUARTILES = (0.25, 0.5, 0.75)
MOST_COLUMNS = 12
MOST_DOTS = 300
MOST_INTERVALS = 50


@kind
def loo_pit(results: Results, names: Names, models: Which = "all") -> Iterator[Plot]:
    """The ECDF of held-out quantiles, less the uniform one that right predictions give."""
    for name, model in chosen(results, models):
        assert model.scores.out_of_sample
        pit = model.scores.out_of_sample.pit
        points, *limits = band(len(pit))
        lines = np.array([*limits, counts_at(pit, points)]) / len(pit) - points
        x, (low, high, observed) = np.r_[0, points, 1], np.pad(lines, ((0, 0), (1, 1)))
        axes = panel(names, name, "Quantile among held-out predictions", "Excess share below")
        axes.fill_between(x, low, high, **style.REPLICATE_AREA, label="95% band")
        axes.axhline(0, **style.GUIDE)
        axes.plot(x, observed, **style.OBSERVED_LINE, label="Observed")
        yield Plot(name, axes, {"inside": stays_inside(pit)})


@kind
def residuals(results: Results, names: Names, models: Which = "all") -> Iterator[Plot]:
    """Quantile residuals along each column, named MODEL/COLUMN; and MODEL/ along the fit."""
    data = results.data
    for name, model in chosen(results, models):
        assert model.scores.in_sample
        columns, fitted = columns_of_interest(results, name), model.fit.fitted
        along = {c: (shared.column_label(results, names, c), data[c]) for c in columns}
        along = dict(list(along.items())[:MOST_COLUMNS])
        if len(model.fit.design.predictors) != 1 and np.ptp(fitted) > 1e-9 * np.abs(fitted).max():
            along = {"": ("Fitted value", pd.Series(fitted))} | along
        for check in model.checks.values():
            about = check.facts
            if about["remedy"] == "order" and not about["by"]:
                along[" "] = ("Row", data.index.to_series())
        for column, (label, values) in (along or {" ": ("Row", data.index.to_series())}).items():
            axes = canvas(label, "Quantile residual", half=True, height=2.2)
            medians = draw_quartiles(axes, values, model.scores.in_sample.pit)
            facts = {"model": name, "label": label, "left_out": max(0, len(columns) - MOST_COLUMNS)}
            facts["shown"] = min(len(data), MOST_DOTS)
            ends = {"lowest": float(medians.min()), "highest": float(medians.max())}
            yield Plot(f"{name}/{column}", axes, facts | ends)


def draw_quartiles(axes: Axes, along: pd.Series, pit: np.ndarray) -> np.ndarray:
    """Some of the points, and the quartiles of all of them in slices. Gives the medians."""
    grouped = group_codes(along)
    x = grouped[0] if grouped else along.to_numpy(float)
    x, pit = x[~np.isnan(x)], pit[~np.isnan(x)]
    if not grouped and lopsided(x):
        x = ranks_on(axes, x)
    bins = x.astype(int) if grouped else shared.equal_bins(x, int(np.clip(len(x) // 25, 2, 10)))
    centres, quartiles = quartiles_by_bin(bins, x, pit)
    rows = shared.some_rows(len(x), MOST_DOTS)
    jitter = np.random.default_rng(0).uniform(-0.25, 0.25, len(rows)) if grouped else 0
    shared.draw_dots(axes, x[rows] + jitter, pit[rows], color=style.MID, alpha=0.7)
    for level in QUARTILES:
        axes.axhline(level, **style.GUIDE)
    if grouped:  # a level dash for each group, since nothing lies between groups
        centres = shared.broken(centres[:, None] + [-0.35, 0.35])
        lines = np.array([shared.broken(np.column_stack([each, each])) for each in quartiles])
        label_groups(axes, grouped[1])
    else:
        lines = quartiles
    axes.plot(centres, lines[1], **style.OBSERVED_LINE)
    axes.plot(centres, lines[::2].T, **style.OBSERVED_LINE | {"linewidth": 1.2})
    axes.set(ylim=(-0.03, 1.03), yticks=[0, 0.5, 1])
    return quartiles[1]


def lopsided(x: np.ndarray) -> bool:
    """Whether most points would crowd into a corner."""
    return bool(np.ptp(np.quantile(x, [0.1, 0.9])) < np.ptp(x) / 3)


def ranks_on(axes: Axes, x: np.ndarray) -> np.ndarray:
    """Space x by rank, and mark the axis with values."""
    order = np.sort(x)

    def rank(values: np.ndarray) -> np.ndarray:
        return (np.searchsorted(order, values) + np.searchsorted(order, values, "right")) / 2

    ticks = np.unique(np.quantile(x, [0, 1 / 3, 2 / 3, 1], method="nearest"))
    axes.set_xticks(rank(ticks), [f"{float(f'{tick:.3g}'):g}" for tick in ticks])
    axes.set_xlabel(f"{axes.get_xlabel()} (spaced by rank)")
    return rank(x)


def quartiles_by_bin(
    bins: np.ndarray, x: np.ndarray, values: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each bin's median x, and a row for each quartile of its values."""
    members = [bins == each for each in range(bins.max() + 1)]
    quartiles = np.array([np.quantile(values[rows], QUARTILES) for rows in members])
    return np.array([np.median(x[rows]) for rows in members]), quartiles.T


@kind
def intervals(results: Results, names: Names, models: Which = "all") -> Iterator[Plot]:
    """Posterior predictive intervals for some rows, in the order of their fitted values."""
    for name, model in chosen(results, models):
        if shared.yes_or_no(model):
            continue
        fit, rows = model.fit, shared.some_rows(len(results.data), MOST_INTERVALS)
        rows = rows[np.argsort(fit.fitted[rows], kind="stable")]
        if isinstance(fit, Regression):
            values = fit.own_scale(simulate(fit, fit.posterior.draws[:2000], rows))
        else:
            values = fit.own_scale(fit.replicates[:, rows])
        places, y, wide = np.arange(len(rows)), fit.design.y[rows], shared.middle(values, 0.95)
        axes = panel(names, name, "Rows, by fitted value", shared.outcome_label(model, names))
        width = min(7, 140 / len(rows))
        shared.draw_spans(axes, places, *wide, linewidth=width, label="95%")
        narrow = shared.middle(values, 0.5)
        shared.draw_spans(axes, places, *narrow, linewidth=width, color=style.MID, label="50%")
        shared.draw_points(axes, places, y, "Observed")
        axes.set_xticks([])
        yield Plot(name, axes, {"shown": len(rows), "outside": shared.outside(y, *wide)})
