"""The mixture of the models that predicts held-out rows best (Yao et al. 2018)."""

import numpy as np


def stacking_weights(elpd: np.ndarray) -> np.ndarray:
    """`elpd` is models x rows."""
    count = len(elpd)
    if count == 1:
        return np.ones(1)
    from scipy.optimize import minimize  # slow to import, and one model does not need it

    density = np.exp(elpd - elpd.max(axis=0))

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        # The total is left free: subtracting it puts the optimum where the weights sum to 1.
        mixed = weights @ density + 1e-12
        return weights.sum() - np.log(mixed).mean(), 1 - density @ (1 / mixed) / len(mixed)

    start, bounds = np.full(count, 1 / count), [(1e-9, 1)] * count
    found = minimize(loss, start, jac=True, method="SLSQP", bounds=bounds, tol=1e-12)
    return np.round(found.x / found.x.sum(), 6)
