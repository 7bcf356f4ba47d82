"""Student's t scatter around the mean: heavier tails, by an amount that is estimated."""

import numpy as np
from scipy.special import digamma, gammaln

from crossexam.families._base import MEAN_CHECKS, Extra, Family, Linear


def degrees(at: Linear) -> np.ndarray:
    return 1 + np.exp(at.extras[1])  # above 1, so that the mean exists


class Student(Family):
    link = "identity"
    extras = (Extra("sigma"), Extra("df", prior_shape=2, prior_rate=0.1, floor=1))
    correctable = False  # correcting sigma but not df was measured to do harm
    r_errors = "hessian"

    def default_checks(self, n: int, trials: np.ndarray | None) -> tuple[str, ...]:
        """With few rows the fitted df soaks up any shape, so checks of shape only dilute others."""
        return super().default_checks(n, trials) if n >= 30 else ("spread_trend", *MEAN_CHECKS)

    def log_density(self, y: np.ndarray, at: Linear) -> np.ndarray:
        df = degrees(at)
        z = (y - at.eta) * (np.exp(-at.extras[0]) / np.sqrt(df))
        constant = gammaln((df + 1) / 2) - gammaln(df / 2) - 0.5 * np.log(np.pi * df)
        return (constant - at.extras[0]) - (df + 1) / 2 * np.log1p(z * z)

    def scores(self, y: np.ndarray, at: Linear) -> tuple[np.ndarray, ...]:
        df, sigma = degrees(at), self.sd(at)
        z = (y - at.eta) / sigma
        pull = (df + 1) * z / (df + z * z)
        by_sigma = pull * z - 1
        by_df = digamma((df + 1) / 2) - digamma(df / 2) - np.log1p(z * z / df) + by_sigma / df
        return pull / sigma, by_sigma, (df - 1) / 2 * by_df

    def sample(self, rng: np.random.Generator, at: Linear, shape: tuple[int, int]) -> np.ndarray:
        # Bailey's polar method: two uniforms, and several times quicker than a normal and a gamma.
        df = degrees(at)
        radius = np.sqrt(df * np.expm1(rng.standard_exponential(shape) * (2 / df)))
        angle = rng.random(shape, dtype=np.float32) * np.float32(np.pi)
        return at.eta + self.sd(at) * radius * np.cos(angle)

    def sd(self, at: Linear) -> np.ndarray:
        return np.exp(at.extras[0])  # the scale, since the SD itself may be infinite

    def residuals(self, pearson: np.ndarray, at: Linear) -> np.ndarray:
        """Close to normal scores, so that one expected outlier does not swamp every check."""
        df = degrees(at)
        return np.copysign(np.sqrt((df - 0.5) * np.log1p(pearson * pearson / df)), pearson)


FAMILY = Student()
