"""Average predictions over the fitted rows, with one predictor changed and the rest as observed.

Each average is an array: at the estimate, and then under each posterior draw. Draws are costly,
so on large data they see a weighted sample of rows, and are shifted by what that sample misses.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import pandas as pd

from crossexam.effects.means import OutcomeMean
from crossexam.effects.predictor import Predictor
from crossexam.families.base import At
from crossexam.fit.interface import Fit

DRAWS = 1000
MOST_CELLS = 20_000_000  # of the model matrices that many changes take, at the estimate
Columns = list[np.ndarray]  # for each of a predictor's parts; one row stands for all


def weighted_sample(size: np.ndarray, order: np.ndarray, count: int) -> tuple[np.ndarray, ...]:
    """Evenly along `order`, with chances in proportion to `size`: the places and their weights."""
    if count >= len(size):
        return np.arange(len(size)), np.ones(len(size))
    total = np.cumsum(size[order])
    picks = np.searchsorted(total, (np.arange(count) + 0.5) * total[-1] / count)
    places, copies = np.unique(order[picks], return_counts=True)
    return places, copies / size[places]


class Rows:
    """Some of the fitted rows, under some thetas."""

    def __init__(
        self, mean: OutcomeMean, thetas: np.ndarray, places: np.ndarray, weights: np.ndarray,
        among: np.ndarray | slice = slice(None),
    ) -> None:  # fmt: skip
        self.mean, self.thetas, self.among = mean, thetas, among
        self.places, self.weights = places[among], weights / weights.sum()
        self.known_slopes: At = {}

    @cached_property
    def at(self) -> At:
        return self.mean.model.at(self.thetas, self.places)

    def pieces(self, predictor: Predictor, columns: Columns) -> list[tuple]:
        return [
            (
                part.parameter,
                part.coefficients[: len(self.thetas)],
                x[self.among] if len(x) > 1 else x,
            )
            for part, x in zip(predictor.parts, columns, strict=True)
        ]

    def level(self, predictor: Predictor, change: Columns) -> np.ndarray:
        """The average prediction, once the columns have changed by this much."""
        at = dict(self.at)
        for parameter, coefficients, x in self.pieces(predictor, change):
            at[parameter] = at[parameter] + coefficients @ x.T
        return self.mean(at)

    def slope(self, predictor: Predictor, change: Columns) -> np.ndarray:
        """The average derivative, if this is the columns' derivative."""
        total = np.zeros(len(self.thetas))
        for parameter, coefficients, x in self.pieces(predictor, change):
            if parameter not in self.known_slopes:
                self.known_slopes[parameter] = self.mean.slopes(self.at, parameter) * self.weights
            slopes = self.known_slopes[parameter]
            total += np.vecdot(
                slopes @ np.broadcast_to(x, (len(self.places), x.shape[1])), coefficients
            )
        return total


class Averages:
    def __init__(self, fit: Fit, data: pd.DataFrame, changes: int = 1) -> None:
        """For a factor of many levels, or a curve, `changes` is how many will be asked for."""
        self.fit, self.data, self.mean = fit, data, OutcomeMean(fit)
        model, estimate, n = self.mean.model, self.mean.estimate, len(data)
        draws = fit.theta(slice(None) if model.effects < 1000 else slice(DRAWS))
        assert draws is not None
        self.thetas = np.vstack([estimate, draws])

        at = model.at(estimate)
        size = np.abs(np.broadcast_to(self.mean.slopes(at, "mean"), n))
        size = np.nan_to_num(size / size.mean()) + 0.5
        few = int(np.clip(n // 10 // changes, *((1000, 5000) if model.random else (100, 1000))))
        few, count = (few // 3, DRAWS // 3) if self.mean.costly else (few, DRAWS)
        many = n if changes == 1 else max(MOST_CELLS // (changes * model.mean.width), 2000)
        self.places, weights = weighted_sample(size, np.argsort(at["mean"], kind="stable"), many)
        self.all = Rows(self.mean, self.thetas[:1], self.places, weights)
        order = np.argsort(at["mean"][self.places], kind="stable")
        among, again = weighted_sample(size[self.places] * weights, order, few)
        weights = weights[among] * again
        self.few = Rows(self.mean, self.thetas[: count + 1], self.places, weights, among)

    def predictor(self, name: str) -> Predictor:
        return Predictor(
            name, self.fit.design, self.mean.model, self.thetas, self.data, self.places
        )

    def average(self, function: Callable[[Rows], np.ndarray]) -> np.ndarray:
        few = function(self.few)
        return (
            few if len(self.few.places) == len(self.places) else few - few[0] + function(self.all)
        )

    def linear(self, predictor: Predictor, change: Columns) -> np.ndarray:
        """The average change in the mean's linear predictor. It is cheap, so it uses every draw."""
        total = np.zeros(len(self.thetas))
        for part, x in zip(predictor.parts, change, strict=True):
            if part.parameter == "mean":
                total += part.coefficients @ (self.all.weights @ x if len(x) > 1 else x[0])
        return total

    def classical(self, linear: bool) -> bool:
        """Random effects' estimates are shrunk, so they would bias all but a `linear` function."""
        usable = self.fit.has_classical_estimate and not self.fit.spec.priors
        return usable and (linear or not self.mean.model.random)

    def summary(self, values: np.ndarray, linear: bool) -> tuple[float, float, float]:
        """The classical estimate, or else the posterior median; and the 95% interval."""
        lower, median, upper = np.quantile(np.sort(values[1:]), [0.025, 0.5, 0.975])
        usable = self.classical(linear) and lower <= values[0] <= upper
        return values[0] if usable else median, lower, upper

    def curve(self, predictor: Predictor, values: list) -> np.ndarray:
        """Three rows: the average prediction at each value, and its interval."""
        observed, found = predictor.columns(), []
        centre = self.average(lambda rows: rows.mean(rows.at) @ rows.weights)
        for value in values:
            change = difference(predictor.columns(value), observed)
            if self.mean.linear:
                found.append(centre + self.linear(predictor, change)[: len(centre)])
            else:
                found.append(self.average(lambda r, x=change: r.level(predictor, x) @ r.weights))  # type: ignore[misc]
        return np.transpose([self.summary(each, self.mean.linear) for each in found])


def difference(after: Columns, before: Columns, per: np.ndarray | float = 1) -> Columns:
    return [(a - b) / np.reshape(per, (-1, 1)) for a, b in zip(after, before, strict=True)]
