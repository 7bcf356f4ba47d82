"""How far each model's score is behind the best, in all and row by row."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from crossexam.compare.choice import NEGLIGIBLE
from crossexam.figures import shared, style
from crossexam.figures.canvas import canvas
from crossexam.figures.names import Names
from crossexam.figures.registry import Plot, kind
from crossexam.figures.shared import MOST_POINTS, Which, broken, chosen, shorten, some_rows
from crossexam.results import Results

STANDING: dict[tuple[bool, bool], style.Style] = {  # (passed, checked): how a model is marked
    (True, True): {"label": "Passes", "marker": "o", "color": style.MODEL},
    (False, True): {"label": "Fails a check", "marker": "X", "color": style.ALERT},
    (True, False): {"label": "Unchecked", "marker": "s", "color": style.GREY},
}


def rankings(results: Results) -> list[dict[str, Any]]:
    """Each set of two or more models whose scores can be compared."""
    whole = results.summary["comparison"]
    return [group for group in whole["groups"] or [whole] if len(group["models"]) > 1]


@kind
def comparison(results: Results, names: Names) -> Iterator[Plot]:
    """A plot for each ranking, named after its best model. Bars reach two standard errors."""
    for group in rankings(results):
        order = sorted(group["models"], key=lambda name: group["differences"][name]["elpd_diff"])
        axes = canvas("Score, less the best model’s", height=0.9 + 0.3 * len(order))
        axes.axvspan(-NEGLIGIBLE, 0, color=style.LIGHT, alpha=0.5, lw=0, label="Within 4")
        axes.axvline(0, **style.GUIDE)
        for place, name in enumerate(order):
            facts, gap = results.summary["models"][name], group["differences"][name]
            look = STANDING[facts["passed"], facts["checked"]]
            ends = gap["elpd_diff"] + np.array([-2, 2]) * gap["se_diff"]
            axes.plot(ends, [place, place], color=look["color"], linewidth=1.8)
            axes.plot(gap["elpd_diff"], place, linestyle="none", markersize=8, zorder=5, **look)
        axes.set_yticks(range(len(order)), [shorten(names.model(name), 24) for name in order])
        axes.set_ylim(-0.6, len(order) - 0.4)
        yield Plot(group["best"], axes)


@kind
def pointwise(results: Results, names: Names, models: Which = "all") -> Iterator[Plot]:
    """For each model but the best, each row's score less the best model's."""
    rows = results.data.index.to_numpy()
    for group in rankings(results):
        leader = results.models[group["best"]].scores.elpd
        for name, model in chosen(results, models):
            if name not in group["models"] or group["differences"][name]["tie"]:
                continue
            gaps = model.scores.elpd - leader
            largest = np.argsort(-np.abs(gaps), kind="stable")[: MOST_POINTS // 6]
            shown = np.union1d(some_rows(len(rows), MOST_POINTS - len(largest)), largest)
            marked = largest[: len(group["differences"][name]["drivers"])]
            axes = shared.panel(names, name, "Row", "Difference in score")
            axes.axhline(0, **style.GUIDE)
            shared.draw_points(axes, rows[shown], gaps[shown])
            stems = np.column_stack([np.zeros(len(marked)), gaps[marked]])
            across = np.column_stack([rows[marked]] * 2)
            axes.plot(broken(across), broken(stems), color=style.ALERT, label="Largest differences")
            yield Plot(name, axes, {"against": group["best"], "shown": len(shown)})
