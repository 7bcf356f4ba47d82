"""The data with what a model fitted to them."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from crossexam.data.formula import matrix_at
from crossexam.errors import UserError
from crossexam.figures import shared, style
from crossexam.figures.names import Names
from crossexam.figures.registry import Plot, kind
from crossexam.figures.shared import Which, chosen
from crossexam.fit.fitting import Regression
from crossexam.results import Examined, Results


@kind
def fit(results: Results, names: Names, models: Which = "all") -> Iterator[Plot]:
    """The fitted curve, if one numeric column is all that moves it; else observed on fitted."""
    for name, model in chosen(results, models):
        design = model.fit.design
        along = design.predictors[0] if len(design.predictors) == 1 else None
        curve = fitted_curve(results.data, model, along) if along else None
        label = shared.outcome_label(model, names) + ("" if design.trials is None else " (share)")
        trials = 1 if design.trials is None else design.trials
        fitted = model.fit.fitted / trials
        axes = shared.panel(names, name, "", label)
        if curve and along:
            x, xlabel = results.data[along].to_numpy(), shared.column_label(results, names, along)
            grid, line, band = curve
            axes.fill_between(grid, *band, color=style.LIGHT, linewidth=0, label="95%")
        else:
            rows = results.data.index.to_numpy(float)
            x, xlabel = (rows, "Row") if shared.flat(fitted) else (fitted, "Fitted value")
            ends = [x.argmin(), x.argmax()]
            grid, line = x[ends], fitted[ends]
        axes.plot(grid, line, **style.MODEL_LINE, label="Fitted")
        axes.set_xlabel(xlabel)
        facts = draw_data(axes, x, design.y / trials, shared.worth_binning(model))
        yield Plot(name, axes, facts | {"x": along if curve else None, "by_row": xlabel == "Row"})


def draw_data(axes: Axes, x: np.ndarray, y: np.ndarray, binned: bool) -> dict[str, int]:
    rows = shared.some_rows(len(x))
    across, up = shared.binned_means(x, [y]) if binned else (x[rows], y[rows])
    shared.draw_points(axes, across, up, "Data")
    return {"shown": len(x if binned else rows), "binned": binned}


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
