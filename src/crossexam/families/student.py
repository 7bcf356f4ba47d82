"""Student's t scatter around the mean: heavier tails, by an amount that is estimated."""

from math import prod

import numpy as np
from scipy.special import digamma, gammaln, stdtr

from crossexam.families.base.family import SIGMA, At, Family, Parameter
from crossexam.families.base.variates import uniform

DF = Parameter("df", "logm1", shape=2, rate=0.1)  # above 1, so that the mean exists


class Student(Family):
    parameters = (Parameter("mean", "identity"), SIGMA, DF)
    log_concave = False
    support = "real"
    other_links = ("log", "inverse", "sqrt")

    def checks_shape(self, n: int) -> bool:
        return n >= 30  # with fewer rows the fitted df soaks up any shape

    def log_density(self, y: np.ndarray, at: At) -> np.ndarray:
        mean, sigma, df = self.values(at)
        z = (y - mean) * (1 / (sigma * np.sqrt(df)))
        constant = gammaln((df + 1) / 2) - gammaln(df / 2) - 0.5 * np.log(np.pi * df)
        density = np.log1p(np.square(z, out=z), out=z)
        density *= -(df + 1) / 2
        density += constant - at["sigma"]
        return density

    def scores(self, y: np.ndarray, at: At) -> At:
        mean, sigma, df = self.values(at)
        by_mean, z = self.mean_score(y, at), (y - mean) / sigma
        by_sigma = by_mean * (y - mean) - 1
        by_df = digamma((df + 1) / 2) - digamma(df / 2) - np.log1p(z * z / df) + by_sigma / df
        return {"mean": by_mean, "sigma": by_sigma, "df": (df - 1) / 2 * by_df}

    def mean_score(self, y: np.ndarray, at: At) -> np.ndarray:
        mean, sigma, df = self.values(at)
        gap = y - mean
        return (df + 1) * gap / (df * sigma * sigma + gap * gap)

    def sample(self, rng: np.random.Generator, at: At, shape: tuple[int, ...]) -> np.ndarray:
        # Bailey's polar method: two uniforms, and several times quicker than a normal and a gamma.
        mean, sigma, df = self.values(at)
        u, v = uniform(rng, 2 * prod(shape)).reshape(2, *shape)
        radius = np.sqrt(np.expm1(np.log(u) * (-2 / df).astype(np.float32)))
        y = radius * np.cos(np.pi * v) * (sigma * np.sqrt(df))
        y += mean
        return y

    def sd(self, at: At) -> np.ndarray:
        return np.exp(at["sigma"])  # the scale, since the SD itself may be infinite

    def weight(self, at: At) -> np.ndarray:
        _, sigma, df = self.values(at)
        return np.sqrt((df + 1) / (df + 3)) / sigma

    def cdf(self, y: np.ndarray, at: At) -> np.ndarray:
        mean, sigma, df = self.values(at)
        return stdtr(df, (y - mean) / sigma)

    def start_others(self, y: np.ndarray, mean: np.ndarray) -> dict[str, float]:
        return {"sigma": 0.5 * np.log(np.mean((y - mean) ** 2))}

    def residuals(self, y: np.ndarray, pearson: np.ndarray, at: At) -> np.ndarray:
        """Close to normal scores, so that one expected outlier does not swamp every check."""
        df = self.values(at)[2].astype(pearson.dtype)
        return np.copysign(np.sqrt((df - 0.5) * np.log1p(pearson * pearson / df)), pearson)


FAMILY = Student()
