"""The outcome's distribution in the data, over the same in the replicates."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from crossexam.figures import bins, marks, style
from crossexam.figures.registry import Plot, model_kind
from crossexam.figures.view import View

LINES = 20  # replicates in an overlay
STEPS = 80  # points along each line
BARS = 25  # of a rootogram


@model_kind
def distribution(view: View) -> Iterator[Plot]:
    """Calibration for yes-or-no data, a rootogram for counts, and otherwise a density overlay."""
    counts = draw_calibration if view.yes_or_no else draw_rootogram
    axes = view.panel(view.outcome, "")
    yield Plot(view.name, axes, (counts if view.fit.discrete else draw_densities)(axes, view))


@model_kind
def ecdf(view: View) -> Iterator[Plot]:
    if not view.yes_or_no:
        replicates = view.replicates(LINES)
        grid = np.linspace(*window(view.y, replicates), STEPS)
        grid = np.unique(np.floor(grid)) if view.fit.discrete else grid
        axes = view.panel(view.outcome, "Share at or below")
        shape = "steps-post" if view.fit.discrete else "default"
        overlay(axes, view, grid, shares_up_to([view.y, *replicates], grid), drawstyle=shape)
        yield Plot(view.name, axes, {"replicates": len(replicates)})


def draw_densities(axes: Axes, view: View) -> dict[str, Any]:
    y, replicates = view.y, view.replicates(LINES)
    low, high = window(y, replicates)
    overlay(axes, view, *densities([y, *replicates], low, high))
    axes.set(ylabel="Density", yticks=[], ylim=(0, None))
    off_axis = bins.outside(y, low, high)
    return {"form": "density", "replicates": len(replicates), "off_axis": off_axis}


def draw_rootogram(axes: Axes, view: View) -> dict[str, Any]:
    y, replicates = view.y, view.replicates(500)
    starts = count_bins(y, replicates)
    observed, *others = frequencies([y, *replicates], starts)
    low, high = bins.middle(np.array(others))
    places, width = np.arange(len(starts)), min(12, 120 / len(starts))
    marks.spans(axes, places, low**0.5, high**0.5, linewidth=width, label="90% of replicates")
    marks.points(axes, places, np.sqrt(observed), "Observed")
    every = -(-len(starts) // (6 if starts[-1] < 1000 else 3))
    axes.set_xticks(places[::every], [f"{start:.7g}" for start in starts[::every]])
    top = max(observed.max(), high.max())
    ticks = np.array(MaxNLocator(4, integer=True).tick_values(0, top**0.5))
    axes.set_yticks(ticks, [f"{tick**2:.0f}" for tick in ticks])
    axes.set(ylabel="Rows (root scale)", ylim=(-0.04 * top**0.5, 1.05 * top**0.5))
    facts = {"form": "rootogram", "replicates": len(replicates), "bins": len(starts)}
    return facts | {"outside": bins.outside(observed, low, high)}


def draw_calibration(axes: Axes, view: View) -> dict[str, Any]:
    y, replicates, chance = view.y, view.replicates(500), view.fit.fitted
    slices = bins.equal_bins(chance.round(9), int(np.clip(len(y) // 15, 2, 10)))
    fitted, observed, *others = (bins.bin_means(slices, each) for each in (chance, y, *replicates))
    low, high = bins.middle(np.array(others))
    axes.plot([0, 1], [0, 1], **style.GUIDE)
    marks.spans(axes, fitted, low, high, label="90% of replicates")
    marks.points(axes, fitted, observed, "Observed")
    axes.set(xlabel=f"Fitted chance of {axes.get_xlabel()}", ylabel="Observed share")
    facts = {"form": "calibration", "replicates": len(replicates), "bins": len(fitted)}
    return facts | {"outside": bins.outside(observed, low, high)}


def overlay(axes: Axes, view: View, x: np.ndarray, lines: np.ndarray, **look: Any) -> None:
    """The first line is the observed one."""
    across = marks.broken(np.tile(x, (len(lines) - 1, 1)))
    axes.plot(across, marks.broken(lines[1:]), **style.REPLICATE_LINE, **look, label=view.legend)
    axes.plot(x, lines[0], **style.OBSERVED_LINE, **look, label="Observed")


def window(y: np.ndarray, replicates: np.ndarray) -> tuple[float, float]:
    """The data and the bulk of the replicates, but not a stray value that would flatten them."""
    pooled = replicates[:, bins.some_rows(len(y), 2000)]
    low, high = np.quantile(pooled, [0.005, 0.995])
    first, last = np.quantile(y, [0.1, 0.9], method="nearest")
    reach = 4 * (last - first) or np.inf
    return max(min(low, y.min()), first - reach), min(max(high, y.max()), last + reach)


def densities(sets: list[np.ndarray], low: float, high: float) -> tuple[np.ndarray, np.ndarray]:
    """Binned Gaussian kernel estimates, all with the first set's bandwidth (Silverman's)."""
    y, step = sets[0], (high - low) / (STEPS - 3)
    spread = min(y.std(), np.ptp(np.quantile(y, [0.25, 0.75])) / 1.34 or np.inf)
    width = max(0.9 * spread * len(y) ** -0.2, step)
    edges = low + step * np.arange(-STEPS, 2 * STEPS)  # past the window, so that its ends hold up
    centres = edges[:-1] + step / 2
    grid = centres[STEPS - 1 : 2 * STEPS - 1]
    kernel = np.exp(-0.5 * ((centres[:, None] - grid) / width) ** 2) / (width * np.sqrt(2 * np.pi))
    counts = [np.histogram(each, len(centres), (edges[0], edges[-1]))[0] for each in sets]
    return grid, np.array(counts) @ kernel / len(y)


def shares_up_to(sets: list[np.ndarray], grid: np.ndarray) -> np.ndarray:
    return np.array([np.searchsorted(np.sort(each), grid, "right") / len(each) for each in sets])


def count_bins(y: np.ndarray, replicates: np.ndarray) -> np.ndarray:
    """Where each bin starts: every count, or in a long range steps that grow with its root."""
    low, high = np.round(window(y, replicates))
    if high - low < BARS:
        return np.arange(low, high + 1)
    return np.unique(np.round(np.linspace(max(low, 0) ** 0.5, abs(high) ** 0.5, BARS) ** 2))


def frequencies(sets: list[np.ndarray], starts: np.ndarray) -> np.ndarray:
    """The first and last bins take in everything beyond them."""
    places = (np.searchsorted(starts[1:], each, "right") for each in sets)
    return np.array([np.bincount(each, minlength=len(starts)) for each in places])
