"""One model's results, with all that its figures have in common."""

from functools import cached_property

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from crossexam.figures import bins
from crossexam.figures.canvas import canvas
from crossexam.figures.names import Names
from crossexam.results import Results

LEAST_ROWS = 5  # behind each mark of a private figure


class View:
    def __init__(self, results: Results, names: Names, name: str, private: bool = False) -> None:
        self.results, self.names, self.name, self.data = results, names, name, results.data
        self.private, self.least = private, LEAST_ROWS if private else 1
        self.model, self.facts = results.models[name], results.summary["models"][name]
        self.fit, self.design = self.model.fit, self.model.fit.design
        self.y, self.title, success = self.design.y, names.model(name), self.design.success
        self.outcome = names.label(self.design.outcome) + (f" = {success}" if success else "")
        self.legend = "Plug-in replicates" if self.facts["draws"] == "plugin" else "Replicates"
        self.yes_or_no, self.ordinal = self.fit.support == "binary", self.fit.support == "ordinal"
        # Many rows with a few outcomes show nothing until they are averaged.
        self.binned = private or ((self.yes_or_no or self.ordinal) and len(self.y) >= 100)

    def everyone(self) -> list["View"]:
        """Every model of the scenario, this one included."""
        return [View(self.results, self.names, name, self.private) for name in self.results.models]

    def replicates(self, most: int) -> np.ndarray:
        """On the outcome's own scale."""
        return self.fit.own_scale(self.model.replicates.first(self.fit, most))

    def sets(self, most: int) -> np.ndarray:
        """The data, then some replicates."""
        return np.vstack([self.y, self.replicates(most)])

    def categories(self, values: np.ndarray) -> list[str]:
        """What these values of a discrete outcome are called."""
        outcome = self.design.left_side
        names = dict(zip(outcome.scores or (), self.design.levels or (), strict=False))
        return [names.get(value, f"{value:.7g}") for value in values]

    @cached_property
    def residuals(self) -> np.ndarray:
        """The data, then some replicates, in SDs from each row's predictive mean."""
        kept = self.model.replicates.first(self.fit, 4000)
        count, mean = len(kept), kept.mean(axis=0)
        kept -= mean  # in place throughout, since a million rows make each copy costly
        variance = np.einsum("ij,ij->j", kept, kept) / count
        least = np.min(variance[variance > 0], initial=1)
        gaps = np.vstack([self.fit.y - mean, kept[:400]])
        del kept
        for i, gap in enumerate(gaps):
            own = variance
            if i:  # like the data, a replicate is measured against the others, which may be few
                gap[:] = gap * count / (count - 1)
                own = variance * count / (count - 1) - gap**2 / count
            never = own <= 1e-9 * variance  # a rare event may never be drawn
            gap /= np.sqrt(np.where(never, least, own))
        return gaps

    def thinned(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The points to draw: some of the rows, or else means of neighbours along x."""
        if self.binned:
            x, y = bins.binned_means(x, [y], self.least)
            return x, y
        rows = bins.some_rows(len(x))
        return x[rows], y[rows]

    def label(self, column: str) -> str:
        unit = self.data.attrs.get("source", {}).get("units", {}).get(column)
        dated = column in self.data.attrs.get("dates", ())
        shown = unit and (dated or column not in self.names.labels)  # a label gives its own unit
        return self.names.label(column) + (f" ({unit})" if shown else "")

    def panel(self, xlabel: str, ylabel: str) -> Axes:
        """A half-width plot, headed by its model."""
        return canvas(xlabel, ylabel, title=self.title, half=True, height=2.3)

    def predictors(self) -> list[str]:
        """Its own, and then those that only its rivals for the same outcome use."""
        fits = [self.facts, *self.results.summary["models"].values()]
        alike = [each for each in fits if each["outcome"] == self.design.outcome]
        return list(dict.fromkeys(column for each in alike for column in each["predictors"]))

    def columns(self) -> list[str]:
        """Those worth looking along: what its checks go by, and then the predictors."""
        named = [check["by"] for check in self.facts["checks"].values() if check["by"]]
        return [c for c in dict.fromkeys(named + self.predictors()) if drawable(self.data[c])]


def drawable(values: pd.Series) -> bool:
    """Not blank, and not text that only names each row."""
    names_rows = isinstance(values.dtype, pd.CategoricalDtype) and values.dropna().is_unique
    return bool(values.notna().any()) and not names_rows
