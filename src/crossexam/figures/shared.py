"""What several kinds of figure need: which models and rows to draw, and in what bins."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from crossexam.figures import style
from crossexam.figures.names import Names
from crossexam.results import Examined, Results

MOST_POINTS = 600

Which = str | Sequence[str]


def chosen(results: Results, models: Which) -> Iterator[tuple[str, Examined]]:
    """`models` is "all", "first", "last", one name or a list of names."""
    every = list(results.models)
    if isinstance(models, str):
        models = {"all": every, "first": every[:1], "last": every[-1:]}.get(models, [models])
    return ((name, results.models[name]) for name in every if name in models)


def some_rows(n: int, most: int = MOST_POINTS) -> np.ndarray:
    """Every row, or the same random few each time. Even steps could lock onto a cycle."""
    return np.sort(np.random.default_rng(0).choice(n, min(n, most), replace=False))


def yes_or_no(model: Examined) -> bool:
    return bool(np.isin(model.replicates.kept[:5], (0, 1)).all() and model.fit.design.y.max() == 1)


def outcome_label(model: Examined, names: Names) -> str:
    design = model.fit.design
    return names.label(design.outcome) + (f" = {design.success}" if design.success else "")


def replicate_label(model: Examined) -> str:
    return "Plug-in replicates" if model.replicates.draws == "plugin" else "Replicates"


def equal_bins(x: np.ndarray, count: int) -> np.ndarray:
    """Each row's bin, from 0 up. Bins are about equally full, and equal values stay together."""
    values = np.unique(x)
    if len(values) <= count:
        return np.searchsorted(values, x)
    edges = np.quantile(x, np.arange(1, count) / count)
    return np.unique(np.searchsorted(edges, x), return_inverse=True)[1]


def bin_means(bins: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.bincount(bins, values) / np.bincount(bins)


def broken(lines: np.ndarray) -> np.ndarray:
    """Rows joined with gaps, so that many lines cost one artist."""
    return np.column_stack([lines, np.full(len(lines), np.nan)]).ravel()


def draw_points(axes: Axes, x: np.ndarray, y: np.ndarray, label: str | None = None) -> None:
    """Observed points, smaller and paler the more of them there are."""
    crowded = {"markersize": 3, "alpha": 0.55} if len(x) > 150 else {}
    axes.plot(x, y, **style.OBSERVED_POINTS | crowded, label=label)


def draw_spans(axes: Axes, x: np.ndarray, low: np.ndarray, high: np.ndarray, **look: Any) -> None:
    """An upright bar at each x."""
    look = {"color": style.LIGHT, "linewidth": 7, "solid_capstyle": "butt"} | look
    axes.plot(broken(np.column_stack([x, x])), broken(np.column_stack([low, high])), **look)


def whole_ticks(axes: Axes) -> None:
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 5, 10]))


def shorten(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"
