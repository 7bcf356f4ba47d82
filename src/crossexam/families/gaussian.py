"""Normal scatter around the mean."""

import numpy as np
from scipy.special import ndtr

from crossexam.families.base.family import SIGMA, At, Family, Parameter
from crossexam.families.base.variates import normal


class Gaussian(Family):
    parameters = (Parameter("mean", "identity"), SIGMA)
    support = "real"
    other_links = ("log", "inverse", "sqrt")
    glm = scaled_errors = least_squares = True
    heavier = "student"

    def log_density(self, y: np.ndarray, at: At) -> np.ndarray:
        z = (y - at["mean"]) * np.exp(-at["sigma"])
        return -0.5 * z * z - (at["sigma"] + 0.5 * np.log(2 * np.pi))

    def scores(self, y: np.ndarray, at: At) -> At:
        precision = np.exp(-at["sigma"])
        z = (y - at["mean"]) * precision
        return {"mean": z * precision, "sigma": z * z - 1}

    def sample(self, rng: np.random.Generator, at: At, shape: tuple[int, ...]) -> np.ndarray:
        y = normal(rng, shape) * self.sd(at)
        y += at["mean"]
        return y

    def sd(self, at: At) -> np.ndarray:
        return np.exp(at["sigma"])

    def weight(self, at: At) -> np.ndarray:
        return np.exp(-at["sigma"])

    def cdf(self, y: np.ndarray, at: At) -> np.ndarray:
        return ndtr((y - at["mean"]) / self.sd(at))

    def start_others(self, y: np.ndarray, mean: np.ndarray) -> dict[str, float]:
        return {"sigma": 0.5 * np.log(np.mean((y - mean) ** 2))}


FAMILY = Gaussian()
