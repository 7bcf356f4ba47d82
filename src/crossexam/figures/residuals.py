"""Where each observed value falls in its own predictive distribution."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from crossexam.figures import bins, marks, style
from crossexam.figures.canvas import canvas
from crossexam.figures.registry import Plot, model_kind
from crossexam.figures.view import View

QUARTILES = (0.25, 0.5, 0.75)
MOST_COLUMNS = 12
MOST_DOTS = 300
DOTS: style.Style = {"color": style.MID, "alpha": 0.7}


@model_kind
def residuals(view: View) -> Iterator[Plot]:
    """Quantile residuals along each column, named MODEL/COLUMN, and along the fit or the rows."""
    assert view.model.scores.in_sample
    columns, pit = view.columns(), view.model.scores.in_sample.pit
    along = {column: (view.label(column), view.data[column]) for column in columns[:MOST_COLUMNS]}
    if len(view.design.predictors) != 1 and not bins.flat(view.fit.fitted):
        along = {"(fitted)": ("Fitted value", pd.Series(view.fit.fitted))} | along
    ordered = (c["remedy"] == "order" and not c["by"] for c in view.facts["checks"].values())
    if not along or any(ordered):
        along["(row)"] = ("Row", view.data.index.to_series())
    facts = {"model": view.name, "shown": min(len(pit), MOST_DOTS)}
    facts["left_out"] = len(columns[MOST_COLUMNS:])
    for column, (label, values) in along.items():
        if grouped := bins.group_codes(values):
            axes, medians = among_groups(label, *grouped, pit)
        else:
            axes, medians = along_numbers(label, values.to_numpy(float), pit)
        ends = {"label": label, "lowest": float(medians.min()), "highest": float(medians.max())}
        yield Plot(f"{view.name}/{column}", axes, facts | ends)


def along_numbers(label: str, x: np.ndarray, pit: np.ndarray) -> tuple[Axes, np.ndarray]:
    """Some of the points, and the quartiles of all of them in slices. Gives the medians too."""
    axes = canvas(label, "Quantile residual", half=True, height=2.2)
    x, pit = x[~np.isnan(x)], pit[~np.isnan(x)]
    x = ranks_on(axes, x) if lopsided(x) else x
    slices = bins.equal_bins(x, int(np.clip(len(x) // 25, 2, 10)))
    centres, quartiles = bins.bin_means(slices, x), quartiles_by_bin(slices, pit)
    rows = bins.some_rows(len(x), MOST_DOTS)
    marks.dots(axes, x[rows], pit[rows], **DOTS)
    for level in QUARTILES:
        axes.axhline(level, **style.GUIDE)
    axes.plot(centres, quartiles[1], **style.OBSERVED_LINE)
    axes.plot(centres, quartiles[::2].T, color=style.INK, linewidth=1.2)
    axes.set(ylim=(-0.03, 1.03), yticks=[0, 0.5, 1])
    return axes, quartiles[1]


def among_groups(
    label: str, codes: np.ndarray, labels: list[str], pit: np.ndarray
) -> tuple[Axes, np.ndarray]:
    """The same for groups: a line between each one's quartiles, and a dot at its median."""
    axes = marks.by_group(label, labels, "Quantile residual")
    codes, pit = codes[~np.isnan(codes)].astype(int), pit[~np.isnan(codes)]
    rows, places = bins.some_rows(len(codes), MOST_DOTS), np.arange(len(labels))
    jitter = np.random.default_rng(0).uniform(-0.3, 0.3, len(rows))
    marks.dots(axes, pit[rows], codes[rows] + jitter, **DOTS)
    for level in QUARTILES:
        axes.axvline(level, **style.GUIDE)
    low, medians, high = quartiles_by_bin(codes, pit)
    marks.spans(axes, places, low, high, level=True, **style.OBSERVED_LINE)
    axes.plot(medians, places, "o", color=style.INK, zorder=5)
    axes.set(xlim=(-0.03, 1.03), xticks=[0, 0.5, 1])
    return axes, medians


def lopsided(x: np.ndarray) -> bool:
    """Whether half of the points would crowd into a corner."""
    return bool(min(np.median(x) - x.min(), x.max() - np.median(x)) < np.ptp(x) / 6)


def ranks_on(axes: Axes, x: np.ndarray) -> np.ndarray:
    """Space x by rank, and mark the axis with values."""
    order = np.sort(x)

    def rank(values: np.ndarray) -> np.ndarray:
        return (np.searchsorted(order, values) + np.searchsorted(order, values, "right")) / 2

    ticks = np.unique(np.quantile(x, [0, 1 / 3, 2 / 3, 1], method="nearest"))
    ticks = ticks[np.diff(rank(ticks), prepend=-len(x)) > len(x) / 5]
    axes.set_xticks(rank(ticks), [f"{float(f'{tick:.3g}'):g}" for tick in ticks])
    axes.set_xlabel(f"{axes.get_xlabel()} (spaced by rank)")
    return rank(x)


def quartiles_by_bin(slices: np.ndarray, values: np.ndarray) -> np.ndarray:
    """A row for each quartile, and a column for each bin."""
    return np.array(
        [np.quantile(values[slices == b], QUARTILES) for b in range(slices.max() + 1)]
    ).T
