"""The few checks that carry an example's story, whichever they turn out to be."""

from collections.abc import Iterator

import numpy as np

from crossexam.figures import bins, marks, style
from crossexam.figures.canvas import canvas
from crossexam.figures.histograms import check_histogram, measured
from crossexam.figures.lessons.recipe import horizontal
from crossexam.figures.registry import Plot, lesson_kind
from crossexam.figures.view import View

HEIGHT = 2.4


@lesson_kind
def evidence(view: View) -> Iterator[Plot]:
    """Histograms of the model's first check, and of the most telling of the others."""
    keys = measured(view)
    return (check_histogram(view, key) for key in keys[:1] + most_telling(view, keys[1:]))


@lesson_kind
def retrial(view: View) -> Iterator[Plot]:
    """Histograms of the model's most telling check, before and after the repair."""
    for key in most_telling(view, measured(view)):
        for each in before_and_after(view):
            if key in measured(each):
                yield check_histogram(each, key, HEIGHT)  # it stands beside a band


@lesson_kind
def bands(view: View) -> Iterator[Plot]:
    """The data, over the range in which the model and its repair expect 95% of them."""
    (x, xlabel), both = horizontal(view), before_and_after(view)
    rows = bins.rows_along(x)
    ranges = [np.quantile(each.replicates(4000)[:, rows], [0.025, 0.975], axis=0) for each in both]
    limits = bins.padded(np.vstack([*ranges, *(each.y[rows] for each in both)]))
    for each, (low, high) in zip(both, ranges, strict=True):
        axes = canvas(xlabel, each.outcome, title=each.title, half=True, height=HEIGHT)
        axes.set_ylim(limits)
        axes.fill_between(x[rows], low, high, color=style.LIGHT, linewidth=0)
        axes.plot(x[rows], each.fit.fitted[rows], **style.MODEL_LINE)
        marks.points(axes, x[rows], each.y[rows])
        facts = {"x": xlabel, "shown": len(rows), "outside": bins.outside(each.y[rows], low, high)}
        yield Plot(each.name, axes, facts | {"widths": (high - low)[[0, -1]].tolist()})


def before_and_after(view: View) -> list[View]:
    """The repair is the model that the rule chooses, or failing that the last one."""
    others = [each for each in view.everyone() if each.name != view.name]
    choice = [each for each in others if each.name == view.results.summary["comparison"]["choice"]]
    return [view, *(choice or others[-1:])]


def most_telling(view: View, keys: list[str]) -> list[str]:
    """The one with the smallest adjusted p, if any could fail."""
    p = {key: view.facts["checks"][key]["p_adjusted"] for key in keys}
    return sorted((key for key in keys if p[key] is not None), key=p.__getitem__)[:1]
