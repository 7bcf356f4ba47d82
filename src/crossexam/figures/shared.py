"""What several kinds of figure need: which models and rows to draw, and in what bins."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from crossexam.figures import style
from crossexam.figures.canvas import canvas
from crossexam.figures.names import Names
from crossexam.figures.titles import featured
from crossexam.replicate import LEAST_KEPT
from crossexam.results import Examined, Results

MOST_POINTS = 600
FEW_POINTS = 100

Which = str | Sequence[str]


def chosen(results: Results, models: Which) -> Iterator[tuple[str, Examined]]:
    """`models` is "all", "featured", "first", one name or a list of names."""
    every = list(results.models)
    if isinstance(models, str):
        sets = {"all": every, "featured": featured(results.summary), "first": every[:1]}
        models = sets.get(models, [models])
    return ((name, results.models[name]) for name in every if name in models)


def some_rows(n: int, most: int = MOST_POINTS) -> np.ndarray:
    """Every row, or the same random few each time. Even steps could lock onto a cycle."""
    return np.sort(np.random.default_rng(0).choice(n, min(n, most), replace=False))


def yes_or_no(model: Examined) -> bool:
    return bool(np.isin(model.replicates.kept[:5], (0, 1)).all() and model.fit.design.y.max() == 1)


def worth_binning(model: Examined) -> bool:
    """Many single zeros and ones show nothing."""
    return yes_or_no(model) and len(model.fit.design.y) >= 100


def flat(fitted: np.ndarray) -> bool:
    """Whether every row has the same fitted value, rounding aside."""
    return bool(np.ptp(fitted) <= 1e-9 * np.abs(fitted).max())


def outcome_label(model: Examined, names: Names) -> str:
    design = model.fit.design
    return names.label(design.outcome) + (f" = {design.success}" if design.success else "")


def column_label(results: Results, names: Names, column: str) -> str:
    dated = column in results.data.attrs.get("dates", ())
    return names.label(column) + (" (days since 1970)" if dated else "")


def some_replicates(model: Examined, most: int) -> np.ndarray:
    """On the outcome's own scale. Fewer for large data, where each one says more."""
    count = min(most, max(LEAST_KEPT, 1_000_000 // len(model.fit.design.y)))
    return model.fit.own_scale(model.replicates.kept[:count])


def middle(values: np.ndarray, share: float = 0.9) -> np.ndarray:
    """The ends of each column's central interval. This method keeps its coverage with few rows."""
    return np.quantile(values, [(1 - share) / 2, (1 + share) / 2], axis=0, method="weibull")


def panel(names: Names, model: str, xlabel: str, ylabel: str) -> Axes:
    """A half-width plot, headed by its model."""
    axes = canvas(xlabel, ylabel, half=True, height=2.3)
    axes.set_title(names.model(model))
    return axes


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


def binned_means(x: np.ndarray, columns: list[np.ndarray]) -> list[np.ndarray]:
    """The mean of x, and of each column, in up to 30 slices along x."""
    bins = equal_bins(x.round(9), min(30, len(x) // 15))
    return [bin_means(bins, each) for each in (x, *columns)]


def broken(lines: np.ndarray) -> np.ndarray:
    """Rows joined with gaps, so that many lines cost one artist."""
    return np.column_stack([lines, np.full(len(lines), np.nan)]).ravel()


def draw_points(axes: Axes, x: np.ndarray, y: np.ndarray, label: str | None = None) -> None:
    """Observed points: smaller and paler where there are many."""
    if len(x) > FEW_POINTS:
        draw_dots(axes, x, y, alpha=0.6)
        x = y = np.empty(0)  # what is left is for the legend
    axes.plot(x, y, **style.OBSERVED_POINTS, label=label)


def draw_dots(axes: Axes, x: np.ndarray, y: np.ndarray, **look: Any) -> None:
    """Points as one path of round stubs, which takes a fifth of the bytes of markers."""
    ends = np.column_stack([x, x + 2e-4 * (np.ptp(x) or 1e-3)])
    look = {"color": style.INK, "linewidth": 2.8, "solid_capstyle": "round", "snap": False, **look}
    axes.plot(broken(ends), broken(np.column_stack([y, y])), **look)


def draw_spans(
    axes: Axes, at: np.ndarray, low: np.ndarray, high: np.ndarray, level: bool = False, **look: Any
) -> None:
    """A bar at each place: upright, or else level."""
    look = {"color": style.LIGHT, "linewidth": 7, "solid_capstyle": "butt", **look}
    places, ends = broken(np.column_stack([at, at])), broken(np.column_stack([low, high]))
    axes.plot(*((ends, places) if level else (places, ends)), **look)


def whole_ticks(axes: Axes, most: int = 5) -> None:
    axes.xaxis.set_major_locator(MaxNLocator(most, integer=True, steps=[1, 2, 5, 10]))


def shorten(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def outside(values: np.ndarray, low: np.ndarray, high: np.ndarray) -> int:
    return int(((values < low) | (values > high)).sum())
