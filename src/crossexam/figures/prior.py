"""The prior predictive check: what a model expects before it has seen the outcome."""

from collections.abc import Iterator

import numpy as np

from crossexam.figures import shared, style
from crossexam.figures.histograms import bin_edges
from crossexam.figures.names import Names
from crossexam.figures.registry import Plot, kind
from crossexam.figures.shared import Which, chosen
from crossexam.fit.fitting import Regression
from crossexam.replicate import prior_replicates
from crossexam.results import Results

COUNT = 500


@kind
def prior(results: Results, names: Names, models: Which = "all") -> Iterator[Plot]:
    """The mean of each data set that the priors give, and of the data."""
    rows = shared.some_rows(len(results.data), 200)
    for name, model in chosen(results, models):
        if not isinstance(model.fit, Regression):
            continue
        means = np.minimum(prior_replicates(model.fit, rows, COUNT), 1e100).mean(axis=1)
        observed = float(model.fit.design.y.mean())
        low, high = np.quantile(means, [0.05, 0.95], method="nearest")
        logged = model.fit.model.family.link == "log" or "log" in str(model.fit.design.transform)
        logged = logged and observed > 0
        label = f"Mean of {shared.outcome_label(model, names)}"
        axes = shared.panel(names, name, label + (" (log scale)" if logged else ""), "")
        # Counts can be all zeros, which a log axis puts at its left end.
        floor = 1 / len(rows) if model.fit.discrete else observed * 1e-6
        x = np.append(means, observed)
        x = np.log10(np.maximum(x, min(floor, observed))) if logged else x
        edges = bin_edges(x[:-1], x[-1])
        counts = np.histogram(x[:-1], edges)[0]
        axes.stairs(counts, edges, fill=True, label="From the priors", **style.REPLICATE_AREA)
        axes.axvline(x[-1], **style.OBSERVED_LINE, label="Observed")
        axes.set_yticks([])
        axes.spines["left"].set_visible(False)
        if logged:
            shared.whole_ticks(axes, 4)
            axes.xaxis.set_major_formatter(lambda power, _: f"{10**power:g}".replace("e+0", "e"))
        facts = {"count": COUNT, "lower": float(low), "upper": float(high), "observed": observed}
        yield Plot(name, axes, facts)
