"""Normal scatter around the mean."""

import numpy as np

from crossexam.families._base import Extra, Family, Linear


class Gaussian(Family):
    link = "identity"
    extras = (Extra("sigma"),)
    least_squares = True
    r_errors = "scaled glm"
    heavier = "student"

    def log_density(self, y: np.ndarray, at: Linear) -> np.ndarray:
        z = (y - at.eta) * np.exp(-at.extras[0])
        return -0.5 * z * z - (at.extras[0] + 0.5 * np.log(2 * np.pi))

    def scores(self, y: np.ndarray, at: Linear) -> tuple[np.ndarray, ...]:
        precision = np.exp(-at.extras[0])
        z = (y - at.eta) * precision
        return z * precision, z * z - 1

    def sample(self, rng: np.random.Generator, at: Linear, shape: tuple[int, int]) -> np.ndarray:
        y = rng.standard_normal(shape)
        y *= self.sd(at)
        y += at.eta
        return y

    def sd(self, at: Linear) -> np.ndarray:
        return np.exp(at.extras[0])


FAMILY = Gaussian()
