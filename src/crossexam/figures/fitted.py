"""The data with what a model fitted to them."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from crossexam.data.formula import matrix_at
from crossexam.errors import UserError
from crossexam.figures import style
from crossexam.figures.canvas import canvas
from crossexam.figures.names import Names
from crossexam.figures.registry import Plot, kind
from crossexam.figures.shared import (
    Which,
    binned_means,
    chosen,
    column_label,
    draw_points,
    flat,
    outcome_label,
    panel,
    some_rows,
    worth_binning,
)
from crossexam.fit.fitting import Regression
from crossexam.results import Examined, Results


@kind
def fit(
    results: Results, names: Names, models: Which = "all", x: str | None = None, half: bool = False
) -> Iterator[Plot]:
    """The fitted curve, if one numeric column is all that moves it; else observed on fitted.

    `x` names the column to draw along, which a model with no predictor cannot say.
    """
    for name, model in chosen(results, models):
        along, design = x or sole_predictor(results.data, model), model.fit.design
        curve = fitted_curve(results.data, model, along) if along else None
        label = outcome_label(model, names) + ("" if design.trials is None else " (share)")
        trials = 1 if design.trials is None else design.trials
        fitted = model.fit.fitted / trials
        axes = panel(names, name, "", label) if half else canvas("", label)
        if curve and along:
            across, xlabel = results.data[along].to_numpy(), column_label(results, names, along)
            draw_curve(axes, *curve)
        else:
            rows = results.data.index.to_numpy(float)
            across, xlabel = (rows, "Row") if flat(fitted) else (fitted, "Fitted value")
            ends = [across.argmin(), across.argmax()]
            axes.plot(across[ends], fitted[ends], **style.MODEL_LINE, label="Fitted")
        axes.set_xlabel(xlabel)
        facts = draw_data(axes, across, design.y / trials, worth_binning(model))
        yield Plot(name, axes, facts | {"x": along if curve else None, "by_row": xlabel == "Row"})


def draw_data(axes: Axes, x: np.ndarray, y: np.ndarray, binned: bool) -> dict[str, int]:
    rows = np.flatnonzero(~np.isnan(x))
    if binned:
        centres, shares = binned_means(x[rows], [y[rows]])
        draw_points(axes, centres, shares, "Data")
    else:
        rows = rows[some_rows(len(rows))]
        draw_points(axes, x[rows], y[rows], "Data")
    return {"shown": len(rows), "binned": binned}


def draw_curve(axes: Axes, x: np.ndarray, line: np.ndarray, band: np.ndarray) -> None:
    axes.fill_between(x, *band, color=style.LIGHT, linewidth=0, label="95%")
    axes.plot(x, line, **style.MODEL_LINE, label="Fitted")


def sole_predictor(data: pd.DataFrame, model: Examined) -> str | None:
    predictors = model.fit.design.predictors
    return predictors[0] if len(predictors) == 1 else None


def fitted_curve(
    data: pd.DataFrame, model: Examined, x: str
) -> tuple[np.ndarray, np.ndarray, np.ndarray] | None:
    """Values of x, the fitted value at each, and its 95% posterior interval."""
    fit, design = model.fit, model.fit.design
    if not isinstance(fit, Regression) or set(design.predictors) - {x} or design.offset.any():
        return None
    if x not in data or data[x].dtype.kind != "f":
        return None
    between = np.linspace(data[x].min(), data[x].max(), 80)
    levels = np.unique(data[x].dropna())
    for grid in (between, levels) if len(levels) > 2 else (levels,):
        try:
            matrix, offset = matrix_at(fit.spec.formula, data, pd.DataFrame({x: grid}))
        except UserError:  # factor(x) has no value between its levels
            continue
        draws = fit.curve(matrix, offset, fit.posterior.draws[:1000])
        return grid, fit.curve(matrix, offset, fit.plugin), np.quantile(draws, [0.025, 0.975], 0)
    return None
