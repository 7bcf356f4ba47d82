"""The few checks that carry an example's story, whichever they turn out to be."""

from collections.abc import Iterator

import numpy as np

from crossexam.figures import style
from crossexam.figures.canvas import canvas
from crossexam.figures.histograms import draw_histogram
from crossexam.figures.lessons.common import first_model, horizontal, measured, replicates_of
from crossexam.figures.lessons.recipe import in_order, padded
from crossexam.figures.names import Names
from crossexam.figures.registry import Plot, kind
from crossexam.figures.shared import draw_points, outcome_label, outside, replicate_label, some_rows
from crossexam.figures.titles import check_title
from crossexam.results import Examined, Results

HEIGHT = 2.4


@kind
def evidence(results: Results, names: Names) -> Iterator[Plot]:
    """Histograms of the first model's first check, and of the most telling of the others."""
    name, model = first_model(results)
    keys = measured(model)
    for key in keys[:1] + most_telling(model, keys[1:]):
        yield histogram(results, names, name, key)


@kind
def retrial(results: Results, names: Names) -> Iterator[Plot]:
    """Histograms of the first model's most telling check, before and after the repair."""
    _, model = first_model(results)
    for key in most_telling(model, measured(model)):
        for name in before_and_after(results):
            if key in measured(results.models[name]):
                yield histogram(results, names, name, key, HEIGHT)  # it stands beside a band


@kind
def bands(results: Results, names: Names) -> Iterator[Plot]:
    """The data, over the range in which the first model and its repair expect 95% of them."""
    x, xlabel = horizontal(results, names, first_model(results)[1])
    rows = in_order(x, some_rows(len(x)))
    models = {name: results.models[name] for name in before_and_after(results)}
    ranges = {
        name: np.quantile(replicates_of(model, 4000)[:, rows], [0.025, 0.975], axis=0)
        for name, model in models.items()
    }
    limits = padded(np.vstack([*ranges.values(), *(m.fit.design.y[rows] for m in models.values())]))
    for name, model in models.items():
        (low, high), y = ranges[name], model.fit.design.y[rows]
        axes = canvas(xlabel, outcome_label(model, names), half=True, height=HEIGHT)
        axes.set(title=names.model(name), ylim=limits)
        axes.fill_between(x[rows], low, high, color=style.LIGHT, linewidth=0)
        axes.plot(x[rows], model.fit.fitted[rows], **style.MODEL_LINE)
        draw_points(axes, x[rows], y)
        facts = {"x": xlabel, "shown": len(rows), "outside": outside(y, low, high)}
        yield Plot(name, axes, facts | {"widths": (high - low)[[0, -1]].tolist()})


def before_and_after(results: Results) -> list[str]:
    """The repair is the model that the rule chooses, or failing that the last one."""
    first, *rest = results.models
    choice = results.summary["comparison"]["choice"]
    return [first, choice] if choice in rest else [first, *rest[-1:]]


def most_telling(model: Examined, keys: list[str]) -> list[str]:
    """The one with the smallest adjusted p, if any could fail."""
    live = [key for key in keys if model.checks[key].facts["p_adjusted"] is not None]
    return sorted(live, key=lambda key: model.checks[key].facts["p_adjusted"])[:1]


def histogram(results: Results, names: Names, name: str, key: str, height: float = 1.7) -> Plot:
    model, axes = results.models[name], canvas(half=True, height=height)
    axes.set_title(check_title(names, name, key, model.checks[key].facts))
    facts = draw_histogram(axes, model.checks[key], replicate_label(model))
    return Plot(f"{name}/{key}", axes, facts | {"model": name, "check": key})
