"""The outcome's distribution in the data, over the same in the replicates."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from crossexam.figures import shared, style
from crossexam.figures.names import Names
from crossexam.figures.registry import Plot, kind
from crossexam.figures.shared import Which, chosen, middle, panel, some_replicates
from crossexam.results import Examined, Results

LINES = 20  # replicates in an overlay
STEPS = 80  # points along each line
BARS = 25  # of a rootogram


@kind
def distribution(results: Results, names: Names, models: Which = "all") -> Iterator[Plot]:
    """Calibration for yes-or-no data, a rootogram for counts, and otherwise a density overlay."""
    for name, model in chosen(results, models):
        counts = draw_calibration if shared.yes_or_no(model) else draw_rootogram
        drawing = counts if model.fit.discrete else draw_densities
        axes = panel(names, name, shared.outcome_label(model, names), "")
        yield Plot(name, axes, drawing(axes, model))


@kind
def ecdf(results: Results, names: Names, models: Which = "all") -> Iterator[Plot]:
    for name, model in chosen(results, models):
        if not shared.yes_or_no(model):
            y, replicates = model.fit.design.y, some_replicates(model, LINES)
            grid = np.linspace(*window(y, replicates), STEPS)
            grid = np.unique(np.floor(grid)) if model.fit.discrete else grid
            axes = panel(names, name, shared.outcome_label(model, names), "Share at or below")
            shape = "steps-post" if model.fit.discrete else "default"
            overlay(axes, model, grid, shares_up_to([y, *replicates], grid), drawstyle=shape)
            yield Plot(name, axes, {"replicates": len(replicates)})


def draw_densities(axes: Axes, model: Examined) -> dict[str, Any]:
    y, replicates = model.fit.design.y, some_replicates(model, LINES)
    low, high = window(y, replicates)
    overlay(axes, model, *densities([y, *replicates], low, high))
    axes.set(ylabel="Density", yticks=[], ylim=(0, None))
    off_axis = int(((y < low) | (y > high)).sum())
    return {"form": "density", "replicates": len(replicates), "off_axis": off_axis}


def draw_rootogram(axes: Axes, model: Examined) -> dict[str, Any]:
    y, replicates = model.fit.design.y, some_replicates(model, 500)
    starts = count_bins(y, replicates)
    observed, *others = frequencies([y, *replicates], starts)
    low, high = middle(np.array(others))
    places, width = np.arange(len(starts)), min(12, 120 / len(starts))
    shared.draw_spans(axes, places, low**0.5, high**0.5, linewidth=width, label="90% of replicates")
    shared.draw_points(axes, places, np.sqrt(observed), "Observed")
    every = -(-len(starts) // (6 if starts[-1] < 1000 else 3))
    axes.set_xticks(places[::every], [f"{start:.7g}" for start in starts[::every]])
    top = max(observed.max(), high.max())
    ticks = np.array(MaxNLocator(4, integer=True).tick_values(0, top**0.5))
    axes.set_yticks(ticks, [f"{tick**2:.0f}" for tick in ticks])
    axes.set(ylabel="Rows (root scale)", ylim=(-0.04 * top**0.5, 1.05 * top**0.5))
    facts = {"form": "rootogram", "replicates": len(replicates), "bins": len(starts)}
    return facts | {"outside": shared.outside(observed, low, high)}


def draw_calibration(axes: Axes, model: Examined) -> dict[str, Any]:
    y, replicates, chance = model.fit.design.y, some_replicates(model, 500), model.fit.fitted
    bins = shared.equal_bins(chance.round(9), int(np.clip(len(y) // 15, 2, 10)))
    fitted, observed, *others = (shared.bin_means(bins, each) for each in (chance, y, *replicates))
    low, high = middle(np.array(others))
    axes.plot([0, 1], [0, 1], **style.GUIDE)
    shared.draw_spans(axes, fitted, low, high, label="90% of replicates")
    shared.draw_points(axes, fitted, observed, "Observed")
    axes.set(xlabel=f"Fitted chance of {axes.get_xlabel()}", ylabel="Observed share")
    facts = {"form": "calibration", "replicates": len(replicates), "bins": len(fitted)}
    return facts | {"outside": shared.outside(observed, low, high)}


def overlay(axes: Axes, model: Examined, x: np.ndarray, lines: np.ndarray, **look: Any) -> None:
    """The first line is the observed one."""
    across = shared.broken(np.tile(x, (len(lines) - 1, 1)))
    label = shared.replicate_label(model)
    axes.plot(across, shared.broken(lines[1:]), **style.REPLICATE_LINE, **look, label=label)
    axes.plot(x, lines[0], **style.OBSERVED_LINE, **look, label="Observed")


def window(y: np.ndarray, replicates: np.ndarray) -> tuple[float, float]:
    """The data and the bulk of the replicates, but not a stray value that would flatten them."""
    pooled = replicates[:, shared.some_rows(len(y), 2000)]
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
