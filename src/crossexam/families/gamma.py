"""Positive amounts whose spread is proportional to their mean."""

import numpy as np
from scipy.special import digamma, gammaln

from crossexam.families._base import Extra, Family, Linear


class Gamma(Family):
    needs = "numbers above zero"
    extras = (Extra("shape"),)
    r_errors = "scaled glm"

    def allows(self, y: np.ndarray, trials: np.ndarray | None) -> np.ndarray:
        return y > 0

    def log_density(self, y: np.ndarray, at: Linear) -> np.ndarray:
        shape, log_y = np.exp(at.extras[0]), np.log(y)
        log_ratio = log_y - at.eta
        constant = shape * at.extras[0] - gammaln(shape)
        return shape * (log_ratio - np.exp(log_ratio)) + constant - log_y

    def scores(self, y: np.ndarray, at: Linear) -> tuple[np.ndarray, ...]:
        shape, log_ratio = np.exp(at.extras[0]), np.log(y) - at.eta
        excess = np.expm1(log_ratio)
        return shape * excess, shape * (at.extras[0] - digamma(shape) + log_ratio - excess)

    def sample(self, rng: np.random.Generator, at: Linear, shape: tuple[int, int]) -> np.ndarray:
        y = rng.standard_gamma(np.exp(at.extras[0]), shape) * np.exp(at.eta - at.extras[0])
        return np.maximum(y, 1e-300, out=y)  # a tiny shape underflows to zero

    def sd(self, at: Linear) -> np.ndarray:
        return np.exp(at.eta - at.extras[0] / 2)

    def residuals(self, pearson: np.ndarray, at: Linear) -> np.ndarray:
        """Cube roots are nearly normal (Wilson and Hilferty), so both tails get a fair look."""
        cv = np.exp(-at.extras[0] / 2)
        return (np.cbrt(1 + cv * pearson) - (1 - cv**2 / 9)) * (3 / cv)


FAMILY = Gamma()
