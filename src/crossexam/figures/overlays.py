"""The outcome's distribution in the data, over the same in the replicates."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from crossexam.figures import bins, marks, style
from crossexam.figures.registry import Plot, model_kind
from crossexam.figures.scales import Scale
from crossexam.figures.view import View

LINES = 20  # replicates in an overlay
STEPS = 80  # points along each line
BARS = 25  # of a rootogram


@model_kind
def distribution(view: View) -> Iterator[Plot]:
    """Calibration for yes-or-no data, a rootogram for counts, and otherwise a density overlay."""
    axes = view.panel(view.outcome, "")
    yield Plot(view.name, axes, draw_distribution(axes, view))


@model_kind
def ecdf(view: View) -> Iterator[Plot]:
    if not view.yes_or_no:
        axes = view.panel(view.outcome, "")
        yield Plot(view.name, axes, draw_ecdf(axes, view))


def draw_distribution(axes: Axes, view: View) -> dict[str, Any]:
    if view.ordinal:
        return draw_categories(axes, view)
    counts = draw_calibration if view.yes_or_no else draw_rootogram
    return (counts if view.fit.discrete else draw_densities)(axes, view)


def scaled_sets(view: View) -> tuple[np.ndarray, Scale]:
    """The data, then a few replicates, as an overlay may show them."""
    sets = view.sets(LINES)
    sets = np.array([bins.in_runs(each, view.least) for each in sets]) if view.private else sets
    scale = Scale(sets[0])
    return scale(sets), scale


def draw_ecdf(axes: Axes, view: View) -> dict[str, Any]:
    sets, scale = scaled_sets(view)
    grid = np.linspace(*window(sets[0], sets[1:]), STEPS)
    if view.fit.discrete and len(values := distinct(sets, grid[0], grid[-1])) < STEPS:
        grid = values
    shape = "steps-post" if view.fit.discrete else "default"
    overlay(axes, view, grid, shares_up_to(list(sets), grid), drawstyle=shape)
    axes.set_ylabel("Share at or below")
    scale.mark(axes.xaxis)
    return {"form": "ecdf", "replicates": len(sets) - 1}


def draw_densities(axes: Axes, view: View) -> dict[str, Any]:
    sets, scale = scaled_sets(view)
    low, high = window(sets[0], sets[1:])
    overlay(axes, view, *densities(list(sets), low, high))
    axes.set(ylabel="Density", yticks=[], ylim=(0, None))
    scale.mark(axes.xaxis)
    off_axis = 0 if view.private else bins.outside(sets[0], low, high)
    return {"form": "density", "replicates": len(sets) - 1, "off_axis": off_axis}


def draw_rootogram(axes: Axes, view: View) -> dict[str, Any]:
    y, replicates = view.y, view.replicates(500)
    starts = count_bins(bins.in_runs(y, view.least), replicates)
    if view.private:
        joined = bins.merged(frequencies([y], starts)[0], view.least)
        starts = starts[np.unique(joined, return_index=True)[1]]
    observed, *others = frequencies([y, *replicates], starts)
    low, high = bins.middle(np.array(others))
    places, width = np.arange(len(starts)), min(12, 120 / len(starts))
    marks.spans(axes, places, low**0.5, high**0.5, linewidth=width, label=marks.BAND)
    marks.points(axes, places, np.sqrt(observed), "Observed")
    labels = [f"{start:.7g}" for start in starts]
    every = -(-len(starts) // max(3, 22 // (max(map(len, labels)) + 1)))
    axes.set_xticks(places[::every], labels[::every])
    top = max(observed.max(), high.max())
    ticks = np.array(MaxNLocator(4, integer=True).tick_values(0, top**0.5))
    axes.set_yticks(ticks, [f"{tick**2:.0f}" for tick in ticks])
    axes.set(ylabel="Rows (root scale)", ylim=(-0.04 * top**0.5, 1.05 * top**0.5))
    facts = {"form": "rootogram", "replicates": len(replicates), "bins": len(starts)}
    return facts | {"outside": bins.outside(observed, low, high)}


def draw_categories(axes: Axes, view: View) -> dict[str, Any]:
    values, sets = np.unique(view.y), view.sets(500)
    places, counts = np.arange(len(values)), (sets[..., None] == values).sum(axis=1)
    outside = marks.against_replicates(axes, places, counts, level=True)
    axes.set_yticks(places, [marks.shorten(label, 12) for label in view.categories(values)])
    axes.set(xlabel="Rows", ylabel=view.outcome, ylim=(-0.6, len(values) - 0.4))
    return {"form": "categories", "bins": len(values), "outside": outside}


def draw_calibration(axes: Axes, view: View) -> dict[str, Any]:
    y, replicates, chance = view.y, view.replicates(500), view.fit.fitted
    slices = bins.equal_bins(chance.round(9), int(np.clip(len(y) // 15, 2, 10)), view.least)
    fitted, *shares = (bins.bin_means(slices, each) for each in (chance, y, *replicates))
    axes.plot(fitted[[0, -1]], fitted[[0, -1]], **style.GUIDE)
    outside = marks.against_replicates(axes, fitted, np.array(shares))
    axes.set(xlabel=f"Fitted chance of {axes.get_xlabel()}", ylabel="Observed share")
    facts = {"form": "calibration", "replicates": len(replicates), "bins": len(fitted)}
    return facts | {"outside": outside}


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
    y, step = sets[0], (high - low or 1) / (STEPS - 3)
    spread = min(y.std(), np.ptp(np.quantile(y, [0.25, 0.75])) / 1.34 or np.inf)
    width = max(0.9 * spread * len(y) ** -0.2, step)
    edges = low + step * np.arange(-STEPS, 2 * STEPS)  # past the window, so that its ends hold up
    centres = edges[:-1] + step / 2
    grid = centres[STEPS - 1 : 2 * STEPS - 1]
    kernel = np.exp(-0.5 * ((centres[:, None] - grid) / width) ** 2) / (width * np.sqrt(2 * np.pi))
    counts = [np.histogram(each, len(centres), (edges[0], edges[-1]))[0] for each in sets]
    return grid, np.array(counts) @ kernel / len(y)


def distinct(sets: np.ndarray, low: float, high: float) -> np.ndarray:
    return np.unique(np.concatenate([np.unique(each.clip(low, high)) for each in sets]))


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
