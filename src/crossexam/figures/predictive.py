"""Whether predictions are as sure as they should be: their intervals, and LOO-PIT."""

from collections.abc import Iterator

import numpy as np

from crossexam.compare.predictions import simulate
from crossexam.figures import shared, style
from crossexam.figures.band import band, counts_at, stays_inside
from crossexam.figures.names import Names
from crossexam.figures.registry import Plot, kind
from crossexam.figures.shared import Which, chosen, panel
from crossexam.fit.fitting import Regression
from crossexam.results import Results

MOST_INTERVALS = 50


@kind
def loo_pit(results: Results, names: Names, models: Which = "all") -> Iterator[Plot]:
    """The ECDF of held-out quantiles, less the uniform one that right predictions give."""
    for name, model in chosen(results, models):
        assert model.scores.out_of_sample
        pit = model.scores.out_of_sample.pit
        points, *limits = band(len(pit))
        lines = np.array([*limits, counts_at(pit, points)]) / len(pit) - points
        x, (low, high, observed) = np.r_[0, points, 1], np.pad(lines, ((0, 0), (1, 1)))
        axes = panel(names, name, "Held-out quantile", "Excess share below")
        axes.fill_between(x, low, high, **style.REPLICATE_AREA, label="95% band")
        axes.axhline(0, **style.GUIDE)
        axes.plot(x, observed, **style.OBSERVED_LINE, label="Observed")
        yield Plot(name, axes, {"inside": stays_inside(pit)})


@kind
def intervals(results: Results, names: Names, models: Which = "all") -> Iterator[Plot]:
    """Posterior predictive intervals for some rows, in the order of their fitted values."""
    for name, model in chosen(results, models):
        if shared.yes_or_no(model):
            continue
        fit, rows = model.fit, shared.some_rows(len(results.data), MOST_INTERVALS)
        rows = rows[np.argsort(fit.fitted[rows], kind="stable")]
        if isinstance(fit, Regression):
            values = fit.own_scale(simulate(fit, fit.posterior.draws[:2000], rows))
        else:
            values = fit.own_scale(fit.replicates[:, rows])
        places, y, wide = np.arange(len(rows)), fit.design.y[rows], shared.middle(values, 0.95)
        axes = panel(names, name, "Rows, by fitted value", shared.outcome_label(model, names))
        width = min(7, 140 / len(rows))
        shared.draw_spans(axes, places, *wide, linewidth=width, label="95%")
        narrow = shared.middle(values, 0.5)
        shared.draw_spans(axes, places, *narrow, linewidth=width, color=style.MID, label="50%")
        shared.draw_points(axes, places, y, "Observed")
        axes.set_xticks([])
        yield Plot(name, axes, {"shown": len(rows), "outside": shared.outside(y, *wide)})
