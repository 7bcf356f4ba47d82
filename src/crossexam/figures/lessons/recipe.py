"""The recipe in slow motion: one replicate beside the data, and the steps that make several."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator

from crossexam.figures import style
from crossexam.figures.canvas import canvas
from crossexam.figures.histograms import bin_edges
from crossexam.figures.lessons.common import first_model, horizontal, measured, replicates_of
from crossexam.figures.names import Names
from crossexam.figures.registry import Plot, kind
from crossexam.figures.shared import draw_points, outcome_label, some_rows
from crossexam.fit.fitting import Regression
from crossexam.results import Examined, Results

STEPS = 20
STEP_POINTS = 120
SPAN = 1000  # the stepper is given places on its axes, from 0 to this, and never the data


@kind
def twins(results: Results, names: Names) -> Iterator[Plot]:
    """The data and the first replicate, on the same axes, each with the fitted curve."""
    _, model = first_model(results)
    x, xlabel = horizontal(results, names, model)
    rows = in_order(x, some_rows(len(x)))
    both = {"Observed": model.fit.design.y[rows], "Simulated": replicates_of(model, 1)[0][rows]}
    for title, y in both.items():
        axes = canvas(xlabel, outcome_label(model, names), half=True, height=2.4)
        axes.set_title(title)
        axes.set_ylim(padded(np.concatenate(list(both.values()))))
        axes.plot(x[rows], model.fit.fitted[rows], **style.MODEL_LINE)
        draw_points(axes, x[rows], y)  # drawn alike, so that only the pattern can differ
        facts = {"x": xlabel, "shown": len(rows), "low": float(y.min()), "high": float(y.max())}
        yield Plot(title.lower(), axes, facts)


@kind
def steps(results: Results, names: Names) -> Iterator[Plot]:
    """All that the stepper shows as it builds the histogram of the first check."""
    _, model = first_model(results)
    fit, keys = model.fit, measured(model)
    if not isinstance(fit, Regression) or not keys:
        return
    x, xlabel = horizontal(results, names, model)
    rows = in_order(x, some_rows(len(x), STEP_POINTS))
    plugin = model.replicates.draws == "plugin"
    thetas = np.tile(fit.plugin, (STEPS, 1)) if plugin else fit.posterior.draws[:STEPS]
    curves = fit.own_scale(fit.model.family.mean(fit.model.at(thetas, rows)))
    points, observed = replicates_of(model, STEPS)[:, rows], fit.design.y[rows]
    across, up = padded(x), padded(np.vstack([points, observed]))
    facts = {
        "check": keys[0],
        "parameters": [
            dict(zip(fit.parameters.names, row, strict=True))
            for row in fit.parameters.values(thetas).tolist()
        ],
        "values": model.checks[keys[0]].replicated[:STEPS].tolist(),
        "scatter": {
            "across": axis(xlabel, across),
            "up": axis(outcome_label(model, names), up),
            "x": places(x[rows], across),
            "observed": places(observed, up),
            "curves": places(curves, up),
            "points": places(points, up),
        },
        "histogram": growing_histogram(model, keys[0]),
    }
    yield Plot("steps", None, facts)


def growing_histogram(model: Examined, key: str) -> dict[str, Any]:
    """A brick for each step, as (bin, level), and the finished bars."""
    replicated, observed = model.checks[key].replicated, model.checks[key].facts["observed"]
    edges = bin_edges(replicated, observed)
    counts, _ = np.histogram(replicated, edges)
    bins = (np.digitize(replicated[:STEPS], edges[1:-1])).tolist()
    limits = padded(np.append(edges, observed))
    return {
        "across": axis("", limits),
        "edges": places(edges, limits),
        "observed": places(observed, limits),
        "bricks": [(each, bins[:step].count(each)) for step, each in enumerate(bins)],
        "bars": places(counts, (0, counts.max())),
    }


def in_order(x: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return rows[np.argsort(x[rows], kind="stable")]


def padded(values: np.ndarray) -> tuple[float, float]:
    margin = 0.05 * np.ptp(values) or 1
    return values.min() - margin, values.max() + margin


def places(values: Any, limits: tuple[float, float]) -> Any:
    return np.rint(np.interp(values, limits, (0, SPAN))).astype(int).tolist()


def axis(label: str, limits: tuple[float, float]) -> dict[str, Any]:
    ticks = MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(*limits)
    inside = [tick for tick in ticks if limits[0] <= tick <= limits[1]]
    return {"label": label, "ticks": [(places(tick, limits), f"{tick:zg}") for tick in inside]}
