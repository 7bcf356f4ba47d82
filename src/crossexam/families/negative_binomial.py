"""Counts with more variance than a Poisson's: mean + mean² / size."""

from collections.abc import Callable

import numpy as np
from scipy.special import digamma, gammaln

from crossexam.families._base import Extra, Linear
from crossexam.families.poisson import Poisson, draw_counts


def shifted(function: Callable, y: np.ndarray, size: np.ndarray) -> np.ndarray:
    """function(y + size) - function(size). It is slow and counts repeat, so reuse values."""
    if size.size == 1 and y.max() < y.size:
        return (function(np.arange(y.max() + 1) + size.item()) - function(size.item()))[
            y.astype(np.intp)
        ]
    if y.ndim == 1 and y.min() == y.max():
        y = y[:1]
    return function(y + size) - function(size)


class NegativeBinomial(Poisson):
    extras = (Extra("size"),)
    heavier = None

    def log_density(self, y: np.ndarray, at: Linear) -> np.ndarray:
        size, log_odds = np.exp(at.extras[0]), at.eta - at.extras[0]
        ways = shifted(gammaln, y, size) - gammaln(y + 1)
        return y * log_odds - (y + size) * np.log1p(np.exp(log_odds)) + ways

    def scores(self, y: np.ndarray, at: Linear) -> tuple[np.ndarray, ...]:
        size, mean = np.exp(at.extras[0]), np.exp(at.eta)
        odds = mean / size
        by_eta = (y - mean) / (1 + odds)
        return by_eta, size * (shifted(digamma, y, size) - np.log1p(odds)) - by_eta

    def sample(self, rng: np.random.Generator, at: Linear, shape: tuple[int, int]) -> np.ndarray:
        rate = rng.standard_gamma(np.exp(at.extras[0]), shape) * np.exp(at.eta - at.extras[0])
        return draw_counts(rng, rate, shape)

    def sd(self, at: Linear) -> np.ndarray:
        return np.sqrt(np.exp(at.eta) + np.exp(2 * at.eta - at.extras[0]))


FAMILY = NegativeBinomial()
