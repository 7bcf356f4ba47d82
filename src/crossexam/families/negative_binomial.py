"""Counts with more variance than a Poisson's: mean + mean² / size."""

from collections.abc import Callable

import numpy as np
from scipy.special import betainc, digamma, gammaln

from crossexam.families.base.family import LARGEST_LOG, At, Family, Parameter, inverse_dispersion
from crossexam.families.base.variates import gamma, poisson


def shifted(function: Callable, y: np.ndarray, size: np.ndarray) -> np.ndarray:
    """function(y + size) - function(size). It is slow and counts repeat, so reuse values."""
    if size.size == 1 and y.max() < y.size:
        table = function(np.arange(y.max() + 1) + size.item()) - function(size.item())
        return table[y.astype(np.intp)]
    if y.ndim == 1 and size.shape[-1] == 1:
        distinct, place = np.unique(y, return_inverse=True)
        table = function(distinct + size) - function(size)
        return table if len(distinct) == 1 else table.T[place].T  # laid out as the predictor is
    return function(y + size) - function(size)


def log_size(at: At) -> np.ndarray:
    return np.minimum(at["size"], LARGEST_LOG)


class NegativeBinomial(Family):
    parameters = (Parameter("mean"), inverse_dispersion("size"))
    support = "counts"
    other_links = ("identity", "sqrt")
    glm = True

    def log_density(self, y: np.ndarray, at: At) -> np.ndarray:
        size, log_odds = np.exp(log_size(at)), at["mean"] - log_size(at)
        log_total = np.log1p(np.exp(log_odds))
        density = y * (log_odds - log_total) - size * log_total
        density += shifted(gammaln, y, size)
        density -= gammaln(y + 1)
        return density

    def scores(self, y: np.ndarray, at: At) -> At:
        size, mean = np.exp(log_size(at)), np.exp(at["mean"])
        odds = mean / size
        by_mean = (y - mean) / (1 + odds)
        by_size = size * (shifted(digamma, y, size) - np.log1p(odds)) - by_mean
        return {"mean": by_mean, "size": by_size}

    def sample(self, rng: np.random.Generator, at: At, shape: tuple[int, ...]) -> np.ndarray:
        rate = gamma(rng, np.exp(log_size(at)), shape) * np.exp(at["mean"] - log_size(at))
        return poisson(rng, rate, shape)

    def sd(self, at: At) -> np.ndarray:
        mean = np.exp(at["mean"])
        return np.sqrt(mean + mean * mean * np.exp(-at["size"]))

    def weight(self, at: At) -> np.ndarray:
        return 1 / np.sqrt(np.exp(-at["mean"]) + np.exp(-at["size"]))

    def cdf(self, y: np.ndarray, at: At) -> np.ndarray:
        size = np.exp(log_size(at))
        return betainc(size, np.floor(y) + 1, size / (size + np.exp(at["mean"])))


FAMILY = NegativeBinomial()
