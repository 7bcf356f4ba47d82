"""What a model predicts for each row, with the row in the fit and with it held out."""

from typing import NamedTuple

import numpy as np

from crossexam.compare.classification import classification
from crossexam.fit.fitting import Fit
from crossexam.fit.interface import HeldOut
from crossexam.parallel import blocks, each
from crossexam.streams import stream


class Predictions(NamedTuple):
    """Each array has one value for each row, on the outcome's own scale."""

    mean: np.ndarray
    sd: np.ndarray
    below: np.ndarray  # the share of predictions under the observed value
    up_to: np.ndarray  # and of those at or under it
    pit: np.ndarray  # a random point between the two: uniform if the predictions are right
    classification: dict[str, float]  # how good the probabilities are, if the outcome is yes or no

    def accuracy(self, y: np.ndarray) -> dict[str, float]:
        """The measures of Bayes Rules!, chapter 10, and any of `classification`."""
        error = np.abs(y - self.mean)

        def within(share: float) -> float:
            edge = (1 - share) / 2
            return float(np.mean((self.up_to >= edge) & (self.below <= 1 - edge)))

        return {
            "mae": float(np.median(error)),
            "mae_scaled": float(np.median(error / np.maximum(self.sd, 1e-9 * error + 1e-300))),
            "within_50": within(0.5),
            "within_95": within(0.95),
        } | self.classification


def predict(fit: Fit, held_out: HeldOut) -> tuple[Predictions, Predictions]:
    """In sample, then out of sample."""
    n = len(fit.design.y)
    count = int(np.clip(2e5 / n, 200, 1000))

    def of_block(block: slice) -> np.ndarray:
        rows = np.arange(block.start, block.stop)
        values = fit.simulate(stream(fit.seed, "predictions", rows[0]), slice(count), rows)
        log_likelihood = fit.log_likelihood(slice(count), rows)
        # Truncated importance weights (Ionides 2008). Rows that they do not suit were refitted.
        weights = np.exp(log_likelihood.min(axis=0) - log_likelihood)
        weights = np.minimum(weights, weights.mean(axis=0) * np.sqrt(len(weights)))
        return np.array([describe(fit, rows, values), describe(fit, rows, values, weights)])

    inside, outside = np.concatenate(list(each(of_block, blocks(n, count))), axis=2)
    for rows, simulate in held_out.predictives:
        for part in (rows[block] for block in blocks(len(rows), count)):
            values = simulate(stream(fit.seed, "predictions", part[0]), count, part)
            outside[:, part] = describe(fit, part, values)
    measures: list[dict[str, float]] = [{}, {}]
    if fit.support == "binary":
        y, fitted, right = fit.design.y, fit.fitted, np.exp(held_out.elpd)
        measures = [classification(y, p, fitted) for p in (fitted, np.where(y, right, 1 - right))]
    return Predictions._make([*inside, measures[0]]), Predictions._make([*outside, measures[1]])


def describe(
    fit: Fit, rows: np.ndarray, values: np.ndarray, weights: np.ndarray | None = None
) -> np.ndarray:
    y, values, count = fit.design.y[rows], fit.own_scale(values), len(values)

    def average(cells: np.ndarray) -> np.ndarray:
        if weights is None:
            return cells.mean(axis=0)
        return np.einsum("ij,ij->j", cells.astype(float, copy=False), weights) / weights.sum(axis=0)

    mean = average(values)
    sd = np.sqrt(average(np.clip(values - mean, -1e150, 1e150) ** 2))
    below = average(values < y)
    up_to = below + average(tied) if (tied := values == y).any() else below
    jitter = stream(fit.seed, "ties", rows[0]).random(len(rows))
    pit = (count * below + jitter * (1 + count * (up_to - below))) / (count + 1)
    return np.array([mean, sd, below, up_to, pit])
