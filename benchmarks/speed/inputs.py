"""Simulated inputs for the speed benchmark: every family at three sizes, and grouped data."""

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
# Families that no peer here fits in the same way. Only their scaling is measured.
EVERY = DRAW | {
    "beta": lambda rng, eta: rng.beta(9 * np.exp(eta / 2), 9 * np.exp(-eta / 2)),
    "beta_binomial": lambda rng, eta: rng.binomial(12, rng.beta(4 * np.exp(eta), 4)),
    "ordinal": lambda rng, eta: np.searchsorted([-2, -0.5, 0.5, 2], rng.logistic(eta)),
}


@dataclass(frozen=True)
class Input:
    name: str
    family: str
    formula: str
    path: Path


def make(kind: str, rows: int, predictors: int, folder: Path, seed: int) -> Input:
    """Predictors are correlated and uncentred, as real ones are."""
    rng = np.random.default_rng([seed, rows, list(EVERY).index(kind)])
    z = rng.normal(size=(rows, predictors)) + 0.5 * rng.normal(size=(rows, 1))
    eta = z @ rng.normal(0, 0.5 / np.sqrt(predictors), predictors)
    table = pd.DataFrame(5 + 2 * z, columns=[f"x{i}" for i in range(predictors)])
    formula = f"{'cbind(y, 12 - y)' if kind == 'beta_binomial' else 'y'} ~ {' + '.join(table)}"
    path = folder / f"{list(EVERY).index(kind)}-{rows}.csv"
    table.assign(y=EVERY[kind](rng, eta)).to_csv(path, index=False, float_format="%.6g")
    return Input(f"{kind}, {rows:,} x {predictors}", kind.partition(",")[0], formula, path)


# Family, rows, levels of each grouping, their SD, and the group terms.
GROUPED = {
    "gaussian, slopes": ("gaussian", 200, [20], 0.8, "(x0 | g0)"),
    "gaussian, intercepts": ("gaussian", 1000, [80], 0.3, "(1 | g0)"),
    "gaussian, crossed": ("gaussian", 2000, [100, 30], 0.5, "(1 | g0) + (1 | g1)"),
    "poisson, few rows": ("poisson", 60, [15], 0.6, "(1 | g0)"),
    "poisson, crossed": ("poisson", 400, [100, 40], 0.6, "(1 | g0) + (1 | g1)"),
    "negative_binomial": ("negative_binomial", 600, [30], 0.5, "(1 | g0)"),
    "binomial, large effects": ("binomial", 2000, [300], 1.5, "(1 | g0)"),
}


def make_grouped(kind: str, folder: Path, seed: int) -> Input:
    """Groups are unbalanced, and some have one row."""
    family, rows, groupings, sd, terms = GROUPED[kind]
    rng = np.random.default_rng([seed, list(GROUPED).index(kind)])
    table = pd.DataFrame(rng.normal(size=(rows, 3)), columns=["x0", "x1", "x2"])
    eta = table.to_numpy() @ rng.normal(0, 0.3, 3)
    for i, levels in enumerate(groupings):
        table[f"g{i}"] = level = rng.choice(levels, rows, p=rng.dirichlet(np.full(levels, 3)))
        slope = rng.normal(0, sd / 2, levels)[level] * ("x0" in terms)
        eta = eta + rng.normal(0, sd, levels)[level] + slope * table["x0"].to_numpy()
    path = folder / f"grouped-{list(GROUPED).index(kind)}.csv"
    table.assign(y=DRAW[family](rng, eta)).to_csv(path, index=False, float_format="%.6g")
    return Input(f"{kind}, {rows:,} rows", family, f"y ~ x0 + x1 + x2 + {terms}", path)
