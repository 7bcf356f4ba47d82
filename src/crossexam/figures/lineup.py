"""The real data, hidden among replicates (Buja and others 2009)."""

from collections.abc import Iterator
from typing import cast

import numpy as np
from matplotlib.figure import Figure

from crossexam.figures import shared, style
from crossexam.figures.canvas import canvas
from crossexam.figures.names import Names
from crossexam.figures.registry import Plot, kind
from crossexam.figures.shared import Which, chosen
from crossexam.results import Examined, Results
from crossexam.streams import stream

ROWS, COLUMNS = 3, 4
PANELS = ROWS * COLUMNS
POINTS = 120  # in each panel


@kind
def lineup(results: Results, names: Names, models: Which = "all") -> Iterator[Plot]:
    """All panels are one path on one set of axes, so not even the file tells them apart."""
    for name, model in chosen(results, models):
        x, panels, facts = hidden_among_replicates(model)
        left, top = np.arange(PANELS) % COLUMNS, -(np.arange(PANELS) // COLUMNS)
        axes = canvas()
        cast(Figure, axes.figure).set_size_inches(6.2, 4.4)  # it has no small text to keep legible
        axes.set(xticks=[], yticks=[], xlim=(0, COLUMNS), ylim=(-ROWS, 0), frame_on=False)
        across = left[:, None] + [0.03, 0.97, 0.97, 0.03, 0.03]
        down = top[:, None] - [0.17, 0.17, 0.98, 0.98, 0.17]
        axes.plot(shared.broken(across), shared.broken(down), color=style.GREY, linewidth=0.6)
        across, down = (
            left[:, None] + 0.08 + 0.84 * unit(x),
            top[:, None] - 0.93 + 0.71 * unit(panels),
        )
        shared.draw_dots(axes, across.ravel(), down.ravel(), linewidth=2.4 if len(x) > 40 else 4)
        for place in range(PANELS):
            axes.text(left[place] + 0.03, top[place] - 0.14, str(place + 1))
        yield Plot(name, axes, facts)


def hidden_among_replicates(model: Examined) -> tuple[np.ndarray, np.ndarray, dict]:
    """Fitted values, and for each panel the outcome less those."""
    fitted, y = model.fit.fitted, model.fit.design.y
    real = int(stream(model.fit.seed, "lineup", float(y.sum())).integers(PANELS))
    sets = list(shared.some_replicates(model, PANELS - 1))
    sets.insert(real, y)
    flat = shared.flat(fitted)
    x = np.arange(len(y), dtype=float) if flat else fitted
    if binned := shared.worth_binning(model):
        x, *misses = shared.binned_means(x, [each - fitted for each in sets])
    else:
        rows = shared.some_rows(len(y), POINTS)
        x, misses = x[rows], [each[rows] - fitted[rows] for each in sets]
    facts = {"real": real + 1, "panels": PANELS, "binned": binned, "by_row": flat}
    return x, np.array(misses), facts | {"shown": len(y) if binned else len(x)}


def unit(values: np.ndarray) -> np.ndarray:
    return (values - values.min()) / (np.ptp(values) or 1)
