"""rstanarm's default priors, and the user's changes to them."""

import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from crossexam.errors import UserError, did_you_mean

NUMBER = r"\s*([-+]?(?:\d{1,20}(?:\.\d{0,20})?|\.\d{1,20})(?:[eE][-+]?\d{1,2})?)\s*"


class Prior(NamedTuple):
    """normal(mean, sd) for a coefficient, or gamma(shape, rate) for a positive parameter."""

    kind: str
    first: float
    second: float
    default: bool = True

    def __str__(self) -> str:
        places = 2 - int(np.floor(np.log10(self.second))) if self.default else 99
        first, second = round(self.first, places) + 0.0, round(self.second, places)
        if self.kind == "gamma" and self.first == 1:
            return f"exponential({second:g})"
        return f"{self.kind}({first:.12g}, {second:.12g})"


def parse_prior(text: str) -> Prior:
    if found := re.fullmatch(rf"\s*exponential\({NUMBER}\)\s*", text):
        prior = Prior("gamma", 1, float(found[1]), default=False)
    elif found := re.fullmatch(rf"\s*(normal|gamma)\({NUMBER},{NUMBER}\)\s*", text):
        prior = Prior(found[1], float(found[2]), float(found[3]), default=False)
    else:
        raise UserError(
            f"'{text}' is not a prior. Write normal(mean, sd) for a coefficient, and "
            "exponential(rate) or gamma(shape, rate) for sigma, shape, size or df."
        )
    if prior.second <= 0 or (prior.kind == "gamma" and prior.first <= 0):
        raise UserError(f"In the prior '{text}', an SD, shape or rate must be above zero.")
    return prior


def coefficient_priors(columns: np.ndarray, centre: float, scale: float) -> list[Prior]:
    """Wide on the data's own scale. A column that never varies is the intercept."""
    return [
        Prior("normal", 0, 2.5 * scale / sd) if sd else Prior("normal", centre, 2.5 * scale)
        for sd in (float(column.std(ddof=1)) for column in columns.T)
    ]


def with_changes(
    defaults: list[Prior], names: list[str], terms: list[str], changes: dict[str, str]
) -> list[Prior]:
    """A key names one parameter, or a formula term and so each of its columns."""

    def plain(name: str) -> str:
        return re.sub(r"[\s`]", "", name)

    priors = list(defaults)
    for key, text in sorted(changes.items(), key=lambda item: item[0] in names):
        prior = parse_prior(text)
        named = [i for i, both in enumerate(zip(names, terms, strict=True))
                 if plain(key) in map(plain, both)]  # fmt: skip
        if not named:
            raise UserError(f"priors: the model has no term '{key}'. {did_you_mean(key, names)}")
        suited = [i for i in named if priors[i].kind == prior.kind]
        if not suited:
            wanted = "exponential(rate)" if prior.kind == "normal" else "normal(mean, sd)"
            raise UserError(f"priors: '{key}' takes {wanted}, not {text}.")
        for i in suited:
            priors[i] = prior
    return priors


@dataclass(frozen=True)
class JointPrior:
    """Normal on the leading parameters, then gamma on the exponential of each of the rest."""

    mean: np.ndarray
    root: np.ndarray  # root @ (theta - mean) is standard normal
    shape: np.ndarray
    rate: np.ndarray

    def log_density(self, theta: np.ndarray) -> np.ndarray:
        z, logs = self._parts(theta)
        return -0.5 * (z * z).sum(-1) + logs @ self.shape - np.exp(logs) @ self.rate

    def gradient(self, theta: np.ndarray) -> np.ndarray:
        z, logs = self._parts(theta)
        return np.concatenate([-z @ self.root, self.shape - np.exp(logs) * self.rate], axis=-1)

    def precision(self, theta: np.ndarray) -> np.ndarray:
        k = len(self.mean)
        matrix = np.diag(np.concatenate([np.zeros(k), np.exp(theta[k:]) * self.rate]))
        matrix[:k, :k] = self.root.T @ self.root
        return matrix

    def sample(self, rng: np.random.Generator, count: int) -> np.ndarray:
        z = rng.standard_normal((len(self.root), count))
        positive = rng.gamma(self.shape, 1 / self.rate, (count, len(self.rate)))
        logs = np.log(np.maximum(positive, 1e-12 / self.rate))
        return np.hstack([self.mean + np.linalg.solve(self.root, z).T, logs])

    def _parts(self, theta: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        k = len(self.mean)
        return (theta[..., :k] - self.mean) @ self.root.T, theta[..., k:]
