"""Link functions: each maps a parameter to its linear predictor, eta."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import logit, ndtr, ndtri

Function = Callable[[np.ndarray], np.ndarray]


class Link(NamedTuple):
    forward: Function
    inverse: Function
    slope: Function  # the derivative of the inverse
    has_units: bool = False  # eta changes with the outcome's units


def logistic(eta: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(np.minimum(-eta, 700)))  # twice as quick as scipy's expit


def softplus(eta: np.ndarray) -> np.ndarray:
    """log(1 + exp(eta)), without overflow."""
    if eta.max(initial=0) < 700:
        return np.log1p(np.exp(eta))
    return np.logaddexp(0, eta)


def inside(p: np.ndarray) -> np.ndarray:
    return np.clip(p, 1e-300, 1 - 2e-16)


LINKS = {
    "identity": Link(lambda mean: mean, lambda eta: eta, np.ones_like, has_units=True),
    "sqrt": Link(np.sqrt, np.square, lambda eta: 2 * eta, has_units=True),
    "inverse": Link(np.reciprocal, np.reciprocal, lambda eta: -(eta**-2), has_units=True),
    "log": Link(np.log, np.exp, np.exp),
    "logm1": Link(lambda value: np.log(value - 1), lambda eta: 1 + np.exp(eta), np.exp),
    "logit": Link(logit, logistic, lambda eta: 0.25 / np.cosh(np.clip(eta, -700, 700) / 2) ** 2),
    "probit": Link(
        ndtri,
        lambda eta: inside(ndtr(eta)),
        lambda eta: np.exp(-eta * eta / 2) / np.sqrt(2 * np.pi),
    ),
    "cloglog": Link(
        lambda p: np.log(-np.log1p(-p)),
        lambda eta: inside(-np.expm1(-np.exp(np.minimum(eta, 30)))),
        lambda eta: np.exp(eta - np.exp(np.minimum(eta, 30))),
    ),
}
