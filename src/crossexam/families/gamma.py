"""Positive amounts whose spread is proportional to their mean."""

import numpy as np
from scipy.special import digamma, gammainc, gammaln

from crossexam.families.base.family import At, Family, Parameter, inverse_dispersion
from crossexam.families.base.variates import gamma


class Gamma(Family):
    parameters = (Parameter("mean"), inverse_dispersion("shape"))
    support = "positive"
    other_links = ("identity", "inverse", "sqrt")
    glm = scaled_errors = True

    def log_density(self, y: np.ndarray, at: At) -> np.ndarray:
        shape, log_y = np.exp(at["shape"]), np.log(y)
        log_ratio = log_y - at["mean"]
        constant = shape * at["shape"] - gammaln(shape)
        density = (log_ratio - np.exp(log_ratio)) * shape
        density += constant
        density -= log_y
        return density

    def scores(self, y: np.ndarray, at: At) -> At:
        shape, log_ratio = np.exp(at["shape"]), np.log(y) - at["mean"]
        excess = np.expm1(log_ratio)
        by_shape = at["shape"] - digamma(shape) + log_ratio - excess
        return {"mean": shape * excess, "shape": shape * by_shape}

    def sample(self, rng: np.random.Generator, at: At, shape: tuple[int, ...]) -> np.ndarray:
        y = gamma(rng, np.exp(at["shape"]), shape) * np.exp(at["mean"] - at["shape"])
        return np.maximum(y, 1e-300, out=y)  # a tiny shape underflows to zero

    def sd(self, at: At) -> np.ndarray:
        return np.exp(at["mean"] - at["shape"] / 2)

    def weight(self, at: At) -> np.ndarray:
        return np.exp(at["shape"] / 2)

    def cdf(self, y: np.ndarray, at: At) -> np.ndarray:
        mean, shape = self.values(at)
        return gammainc(shape, y * shape / mean)

    def start_others(self, y: np.ndarray, mean: np.ndarray) -> dict[str, float]:
        return {"shape": -np.log(min(np.mean((y / mean - 1) ** 2), 1))}

    def residuals(self, y: np.ndarray, pearson: np.ndarray, at: At) -> np.ndarray:
        """Cube roots are nearly normal (Wilson and Hilferty), so both tails get a fair look."""
        cv = np.exp(-at["shape"] / 2)
        root = np.cbrt(cv * pearson + 1)
        root -= 1 - cv**2 / 9
        root *= 3 / cv
        return root


FAMILY = Gamma()
