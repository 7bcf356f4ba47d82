"""Counts whose variance equals their mean."""

import numpy as np
from scipy.special import gammaln

from crossexam.families._base import MEAN_CHECKS, Family, Linear, are_counts


def draw_counts(rng: np.random.Generator, rate: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    return rng.poisson(np.minimum(rate, 1e18), shape).astype(float)  # numpy's largest rate


class Poisson(Family):
    needs = "whole numbers of zero or more"
    discrete = True
    heavier: str | None = "negative_binomial"

    def default_checks(self, n: int, trials: np.ndarray | None) -> tuple[str, ...]:
        return ("dispersion", "zeros", "spread_trend", "largest_residual", *MEAN_CHECKS)

    def allows(self, y: np.ndarray, trials: np.ndarray | None) -> np.ndarray:
        return are_counts(y)

    def log_density(self, y: np.ndarray, at: Linear) -> np.ndarray:
        density = y * at.eta
        density -= np.exp(at.eta)
        density -= gammaln(y + 1)
        return density

    def scores(self, y: np.ndarray, at: Linear) -> tuple[np.ndarray, ...]:
        return (y - np.exp(at.eta),)

    def sample(self, rng: np.random.Generator, at: Linear, shape: tuple[int, int]) -> np.ndarray:
        return draw_counts(rng, np.exp(at.eta), shape)

    def sd(self, at: Linear) -> np.ndarray:
        return np.exp(at.eta / 2)


FAMILY = Poisson()
