"""Simulated inputs for the speed benchmark: every family at three sizes."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

SIZES = {"small": (50, 3), "medium": (1000, 6), "large": (10_000, 10)}
DRAW = {
    "gaussian": lambda rng, eta: rng.normal(10 + 3 * eta, 2),
    "student": lambda rng, eta: 10 + 3 * eta + 2 * rng.standard_t(4, len(eta)),
    "gamma": lambda rng, eta: rng.gamma(2, np.exp(eta)),
    "poisson": lambda rng, eta: rng.poisson(np.exp(1 + eta)),
    "poisson, mean 500": lambda rng, eta: rng.poisson(np.exp(6 + eta)),
    "negative_binomial": lambda rng, eta: rng.poisson(rng.gamma(2, np.exp(1 + eta))),
    "binomial": lambda rng, eta: rng.binomial(1, 1 / (1 + np.exp(-2 * eta))),
}


@dataclass(frozen=True)
class Input:
    name: str
    family: str
    formula: str
    path: Path


def make(kind: str, rows: int, predictors: int, folder: Path, seed: int) -> Input:
    """Predictors are correlated and uncentred, as real ones are."""
    rng = np.random.default_rng([seed, rows, list(DRAW).index(kind)])
    z = rng.normal(size=(rows, predictors)) + 0.5 * rng.normal(size=(rows, 1))
    eta = z @ rng.normal(0, 0.5 / np.sqrt(predictors), predictors)
    table = pd.DataFrame(5 + 2 * z, columns=[f"x{i}" for i in range(predictors)])
    formula = f"y ~ {' + '.join(table)}"
    path = folder / f"{list(DRAW).index(kind)}-{rows}.csv"
    table.assign(y=DRAW[kind](rng, eta)).to_csv(path, index=False, float_format="%.6g")
    return Input(f"{kind}, {rows:,} x {predictors}", kind.partition(",")[0], formula, path)
