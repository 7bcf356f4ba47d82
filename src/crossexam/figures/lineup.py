"""The real data, hidden among replicates (Buja and others 2009)."""

from collections.abc import Iterator
from typing import cast

import numpy as np
from matplotlib.figure import Figure

from crossexam.figures import bins, marks, style
from crossexam.figures.canvas import canvas
from crossexam.figures.registry import Plot, model_kind
from crossexam.figures.scales import Scale
from crossexam.figures.view import View
from crossexam.streams import stream

ROWS, COLUMNS = 3, 4
PANELS = ROWS * COLUMNS
POINTS = 350  # in each panel, if that is every row
TRACED = 50  # points, from which a line follows their mean
SAMPLE = 120  # otherwise


@model_kind
def lineup(view: View) -> Iterator[Plot]:
    """All panels are one path on one set of axes, so not even the file tells them apart."""
    x, panels, facts = hidden_among_replicates(view)
    down, across = np.divmod(np.arange(PANELS)[:, None], COLUMNS)
    axes = canvas()
    cast(Figure, axes.figure).set_size_inches(7, 5)  # it has no small text to keep legible
    axes.set(xticks=[], yticks=[], xlim=(0, COLUMNS), ylim=(-ROWS, 0), frame_on=False)
    corners = np.array([[0.03, 0.97, 0.97, 0.03, 0.03], [0.17, 0.17, 0.98, 0.98, 0.17]])
    frames = marks.broken(across + corners[0]), marks.broken(-down - corners[1])
    axes.plot(*frames, color=style.GREY, linewidth=0.6)
    left, floor = across + 0.07 + 0.86 * unit(x), -down - 0.95 + 0.75 * unit(panels)
    traced = len(x) >= TRACED
    look = {"color": style.MID, "alpha": 0.7} if traced else {}
    width = 4 if len(x) <= 40 else 2.4 if len(x) <= 150 else 1.9
    marks.dots(axes, left.ravel(), floor.ravel(), linewidth=width, **look)
    if traced:
        slices = bins.equal_bins(x, 7)
        means = ([bins.bin_means(slices, row) for row in each] for each in (left, floor))
        axes.plot(*(marks.broken(np.array(each)) for each in means), color=style.ALERT, lw=1.5)
    for place in range(PANELS):
        axes.text(across[place, 0] + 0.03, -down[place, 0] - 0.14, str(place + 1))
    yield Plot(view.name, axes, facts | {"traced": traced})


def hidden_among_replicates(view: View) -> tuple[np.ndarray, np.ndarray, dict]:
    """Fitted values, and each panel's standardised residuals, on scales that suit them."""
    fitted, n = view.fit.fitted, len(view.y)
    real = int(stream(view.fit.seed, "lineup", float(view.y.sum())).integers(PANELS))
    sets = [view.residuals[i] for i in np.insert(np.arange(1, PANELS), real, 0)]
    x = np.arange(n, dtype=float) if bins.flat(fitted) else fitted
    if view.binned:
        x, *sets = bins.binned_means(x, sets, view.least)
    else:
        rows = bins.some_rows(n, n if n <= POINTS else SAMPLE)
        x, sets = x[rows], [each[rows] for each in sets]
    facts = {"real": real + 1, "panels": PANELS, "binned": view.binned, "by_row": bins.flat(fitted)}
    shown = n if view.binned else len(x)
    x = np.searchsorted(np.sort(x), x).astype(float) if Scale(x).name else x  # by rank
    return x, Scale(np.ravel(sets))(np.array(sets)), facts | {"shown": shown}


def unit(values: np.ndarray) -> np.ndarray:
    return (values - values.min()) / (np.ptp(values) or 1)
