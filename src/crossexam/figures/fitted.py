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
    chosen,
    column_label,
    draw_points,
    outcome_label,
    panel,
    some_rows,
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
    rows = some_rows(len(results.data))
    for name, model in chosen(results, models):
        along, design = x or sole_predictor(results.data, model), model.fit.design
        curve = fitted_curve(results.data, model, along) if along else None
        label = outcome_label(model, names) + ("" if design.trials is None else " (share)")
        trials = 1 if design.trials is None else design.trials[rows]
        xlabel = column_label(results, names, along) if curve and along else "Fitted value"
        axes = panel(names, name, xlabel, label) if half else canvas(xlabel, label)
        if curve:
            across = results.data[along].to_numpy()[rows]
            draw_curve(axes, *curve)
        else:
            across = model.fit.fitted[rows] / trials
            ends = [across.min(), across.max()]
            axes.plot(ends, ends, **style.MODEL_LINE, label="Observed = fitted")
        draw_points(axes, across, design.y[rows] / trials, "Observed")
        yield Plot(name, axes, {"x": along if curve else None, "shown": len(rows)})


def draw_curve(axes: Axes, x: np.ndarray, line: np.ndarray, band: np.ndarray) -> None:
    axes.fill_between(x, *band, color=style.LIGHT, linewidth=0, label="95% interval")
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
