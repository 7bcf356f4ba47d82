"""Each check's histogram: the quantity in the replicates, and in the data."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from crossexam.checks.checking import Check
from crossexam.figures import style
from crossexam.figures.canvas import canvas
from crossexam.figures.names import Names
from crossexam.figures.registry import Plot, kind
from crossexam.figures.shared import Which, chosen, replicate_label, whole_ticks
from crossexam.figures.titles import check_title
from crossexam.results import Results

BINS = 30


@kind
def checks(results: Results, names: Names, models: Which = "all") -> Iterator[Plot]:
    """Half-width plots named MODEL/CHECK."""
    for name, model in chosen(results, models):
        for key, check in model.checks.items():
            if check.facts["reason"] != "nothing_left":
                axes = canvas(half=True, height=1.7)
                axes.set_title(check_title(names, name, key, check.facts))
                facts = draw_histogram(axes, check, replicate_label(model))
                yield Plot(f"{name}/{key}", axes, facts | {"model": name, "check": key})


def draw_histogram(axes: Axes, check: Check, label: str) -> dict[str, Any]:
    observed = check.facts["observed"]
    edges = bin_edges(check.replicated, observed)
    counts, _ = np.histogram(check.replicated, edges)
    axes.stairs(counts, edges, fill=True, label=label, **style.REPLICATE_AREA)
    axes.axvline(observed, label="Observed", **style.OBSERVED_LINE)
    axes.yaxis.set_ticks([])
    axes.spines["left"].set_visible(False)
    if whole(check.replicated):
        whole_ticks(axes)
        low, high = axes.get_xlim()
        axes.set_xlim(min(low, observed - 1), max(high, observed + 1))
    return {"off_axis": int(len(check.replicated) - counts.sum())}


def bin_edges(replicated: np.ndarray, observed: float) -> np.ndarray:
    """Bins for all but wild replicates. Whole numbers get whole bins, so that none is combed."""
    first, third = np.quantile(replicated, [0.1, 0.9], method="nearest")
    reach = max(2 * (third - first), BINS / 2 * whole(replicated)) or np.inf
    low = max(replicated.min(), min(first - reach, observed))
    high = min(replicated.max(), max(third + reach, observed))
    # A far observation squeezes the histogram, and thin bins would then vanish.
    width = max((high - low) / BINS, abs(observed - first) / (3 * BINS))
    if whole(replicated):
        width, low = max(1, np.ceil(width)), np.floor(low) - 0.5
    elif width <= 1e-9 * abs(high):  # it never varied
        width = 0.02 * abs(high) or 0.02
        low -= width / 2
    return low + width * np.arange((high - low) // width + 2)


def whole(values: np.ndarray) -> bool:
    return bool((values == np.round(values)).all())
