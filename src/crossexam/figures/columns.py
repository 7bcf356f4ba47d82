"""The columns that a model is worth looking along, and checks within their groups."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from crossexam.checks.groups import Groups
from crossexam.figures import shared
from crossexam.figures.canvas import canvas
from crossexam.figures.names import Names
from crossexam.figures.registry import Plot, kind
from crossexam.figures.shared import Which, chosen
from crossexam.results import Results

MOST_GROUPS = 12
MOST_COLUMNS = 4


def columns_of_interest(results: Results, model: str) -> list[str]:
    """What its checks go by, its own predictors, and then those that only its rivals use."""
    facts = results.summary["models"]
    columns = [check["by"] for check in facts[model]["checks"].values() if check["by"]]
    rivals = [each for each in facts.values() if each["outcome"] == facts[model]["outcome"]]
    columns += [column for each in (facts[model], *rivals) for column in each["predictors"]]
    return [column for column in dict.fromkeys(columns) if drawable(results.data[column])]


def drawable(values: pd.Series) -> bool:
    """Not blank, and not text that only names each row."""
    names_rows = isinstance(values.dtype, pd.CategoricalDtype) and values.dropna().is_unique
    return bool(values.notna().any()) and not names_rows


def group_codes(values: pd.Series, most_numbers: int = 4) -> tuple[np.ndarray, list[str]] | None:
    """Each row's group and the groups' names, for text or a few numbers.

    Of many groups only the largest are kept, and other rows are NaN.
    """
    is_text = isinstance(values.dtype, pd.CategoricalDtype)
    if not is_text and values.iloc[:1000].nunique() > most_numbers:  # spares a long sort
        return None
    codes, levels = pd.factorize(values, sort=True)
    if not is_text and len(levels) > most_numbers:
        return None
    kept = np.sort(np.argsort(-np.bincount(codes[codes >= 0]), kind="stable")[:MOST_GROUPS])
    places = np.full(len(levels) + 1, np.nan)  # the last is for blanks, whose code is -1
    places[kept] = np.arange(len(kept))
    return places[codes], [str(each) if is_text else f"{each:.5g}" for each in levels[kept]]


def by_group(column: str, labels: list[str], xlabel: str) -> Axes:
    """Axes with the groups down the side, where their names have room."""
    axes = canvas(xlabel, column, half=True, height=max(2.2, 0.8 + 0.19 * len(labels)))
    axes.set_yticks(range(len(labels)), [shared.shorten(each, 12) for each in labels])
    axes.set_ylim(len(labels) - 0.4, -0.6)
    return axes


@kind
def groups(results: Results, names: Names, models: Which = "all") -> Iterator[Plot]:
    """Each group's mean, or its SD where the model fits the mean. Named MODEL/COLUMN."""
    for name, model in chosen(results, models):
        found = {
            column: grouped
            for column in columns_of_interest(results, name)
            if (grouped := group_codes(results.data[column], MOST_GROUPS))
            and 1 < len(grouped[1]) <= len(results.data) / 2
        }
        for column, (codes, labels) in list(found.items())[:MOST_COLUMNS]:
            design, parts = model.fit.design, Groups(codes)
            own_terms = sum(column in term for term in design.mean.terms) >= len(labels) - 1
            spread = column in design.predictors and own_terms
            if spread and shared.yes_or_no(model):
                continue
            sets = np.vstack([design.y, shared.some_replicates(model, 500)])
            values = parts.sds(sets) if spread else parts.sums(sets) / parts.sizes
            low, high = shared.middle(values[1:])
            statistic, places = "SD" if spread else "Mean", np.arange(len(labels))
            label = f"{statistic} of {shared.outcome_label(model, names)}"
            axes = by_group(names.label(column), labels, label)
            shared.draw_spans(axes, places, low, high, level=True, label="90% of replicates")
            shared.draw_points(axes, values[0], places, "Observed")
            facts = {"model": name, "column": column, "statistic": statistic, "groups": len(labels)}
            outside = {"outside": shared.outside(values[0], low, high)}
            yield Plot(f"{name}/{column}", axes, facts | outside)
