"""A study's curves: how often each check fails, and each model is chosen, along its grid."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from crossexam.checks.checking import LEVEL
from crossexam.figures import marks, style
from crossexam.figures.canvas import canvas
from crossexam.figures.names import Names
from crossexam.figures.registry import Plot, kind
from crossexam.figures.titles import grid_label, setting, study_check_title

Summary = dict[str, Any]
MOST_SLICES = 6
MOST_CURVES = 5  # more checks than this are told apart only in the table


@kind
def failure_rates(study: Summary, names: Names) -> Iterator[Plot]:
    """Named MODEL, or MODEL/2 and so on for further settings of the other parameters."""
    for model, keys in study["checks"].items():
        # Chosen once for the model, so that a check looks the same in all of its plots.
        rates = [point["models"][model]["checks"] for point in study["points"]]
        peak = {key: max(each[key]["fail"]["rate"] for each in rates) for key in keys}
        leading = sorted(keys, key=lambda key: -peak[key])[:MOST_CURVES]
        leading = [key for key in keys if key in leading and (peak[key] > 0.1 or len(keys) < 4)]
        for suffix, points, facts in slices(study, names):
            axes, x = blank(names, points, facts, "Data sets that fail", names.model(model))
            axes.axhline(100 * LEVEL, **style.GUIDE, label="5%")
            rows = [point["models"][model] for point in points]
            for key in keys:
                rates = [row["checks"][key]["fail"] for row in rows]
                if key in leading:
                    title = study_check_title(names, model, key)
                    draw_rates(axes, x, rates, style.series(leading.index(key)), title)
                else:
                    shares = [100 * rate["rate"] for rate in rates]
                    axes.plot(x, shares, color=style.GREY, linewidth=0.6, label="Other checks")
            if len(keys) != 1:
                bold = style.OBSERVED_LINE | {"marker": "o", "mfc": "white", "zorder": 1.5}
                draw_rates(axes, x, [row["failed"] for row in rows], bold, "Any check")
            yield Plot(model + suffix, axes, facts | {"model": model})


@kind
def choice_rates(study: Summary, names: Names) -> Iterator[Plot]:
    """Named choice, or choice/2 and so on."""
    for suffix, points, facts in slices(study, names) if len(study["checks"]) > 1 else ():
        axes, x = blank(names, points, facts, "Data sets where chosen", "")
        for index, model in enumerate(study["checks"]):
            rates = [point["models"][model]["chosen"] for point in points]
            draw_rates(axes, x, rates, style.series(index), names.model(model))
        none = style.GUIDE | {"marker": "x", "linewidth": 1.4}
        draw_rates(axes, x, [point["none_chosen"] for point in points], none, "No model")
        yield Plot("choice" + suffix, axes, facts)


def slices(study: Summary, names: Names) -> Iterator[tuple[str, list[dict], dict[str, Any]]]:
    """Curves run along the parameter with most values. Each setting of the rest is a slice."""
    if len(study["points"]) < 2:
        return
    along = max(study["grid"], key=lambda key: len(study["grid"][key]))
    found: dict[str, list[int]] = {}
    for index, point in enumerate(study["points"]):
        rest = {key: value for key, value in point["at"].items() if key != along}
        found.setdefault(setting(names, rest), []).append(index)
    shown = np.unique(np.linspace(0, len(found) - 1, MOST_SLICES).round().astype(int))
    for number, (where, members) in enumerate(list(found.items())[i] for i in shown):
        members.sort(key=lambda index: study["points"][index]["at"][along])
        facts = {"along": along, "where": where, "points": members, "slices": len(found)}
        yield f"/{number + 1}" if number else "", [study["points"][i] for i in members], facts


def blank(
    names: Names, points: list[dict], facts: dict[str, Any], ylabel: str, title: str
) -> tuple[Axes, np.ndarray]:
    """Axes marked at the grid's values, on a log scale if they multiply rather than add."""
    values = np.array([point["at"][facts["along"]] for point in points])
    logged = values.min() > 0 and np.median(values) < values.min() + np.ptp(values) / 4
    x = np.log(values) if logged else values
    label = grid_label(names, facts["along"]) + (" (log scale)" if logged else "")
    axes = canvas(label, f"{ylabel} (%)", title=", ".join(filter(None, [title, facts["where"]])))
    ticks = [0]
    for index in range(1, len(x)):
        if x[index] - x[ticks[-1]] > np.ptp(x) / 12:
            ticks.append(index)
    axes.set_xticks(x[ticks], [f"{value:g}" for value in values[ticks]])
    axes.set(ylim=(-3, 103), yticks=[0, 25, 50, 75, 100])
    return axes, x


def draw_rates(axes: Axes, x: np.ndarray, rates: list[dict], look: style.Style, label: str) -> None:
    share, low, high = (
        100 * np.array([rate[key] for rate in rates]) for key in ("rate", "lower", "upper")
    )
    marks.spans(axes, x, low, high, color=look["color"], linewidth=1)
    axes.plot(x, share, **look, label=label)
