"""Counts whose variance equals their mean."""

import numpy as np
from scipy.special import gammaln, pdtr

from crossexam.families.base.family import At, Family, Parameter
from crossexam.families.base.variates import poisson


class Poisson(Family):
    parameters = (Parameter("mean"),)
    support = "counts"
    other_links = ("identity", "sqrt")
    glm = True
    heavier = "negative_binomial"

    def log_density(self, y: np.ndarray, at: At) -> np.ndarray:
        density = y * at["mean"]
        density -= np.exp(at["mean"])
        density -= gammaln(y + 1)
        return density

    def scores(self, y: np.ndarray, at: At) -> At:
        return {"mean": y - np.exp(at["mean"])}

    def sample(self, rng: np.random.Generator, at: At, shape: tuple[int, ...]) -> np.ndarray:
        return poisson(rng, np.exp(at["mean"]), shape)

    def sd(self, at: At) -> np.ndarray:
        return np.exp(at["mean"] / 2)

    weight = sd

    def cdf(self, y: np.ndarray, at: At) -> np.ndarray:
        return pdtr(y, np.exp(at["mean"]))


FAMILY = Poisson()
