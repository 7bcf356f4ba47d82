"""Maximise the marginal likelihood of a model with random terms, as lme4 and glmmTMB do."""

from collections.abc import Callable
from itertools import product

import numpy as np

from crossexam.fit.laplace import Quadratic, laplace_cholesky, log_marginal
from crossexam.fit.model import Model
from crossexam.fit.newton import newton
from crossexam.fit.random import Hyperparameter
from crossexam.parallel import blocks

STEP = 1e-4  # of a finite difference, in standard errors
KNEE = 0.3  # of an SD's start: above this share the search is on its log
# For a batch of nearby points: the objective at each, and the whole of theta at the first.
Objective = Callable[[np.ndarray], tuple[np.ndarray, np.ndarray]]


class Search:
    """Coordinates in which one unit is about a standard error, and a boundary is no barrier.

    An SD is the size of a sinh, and a correlation is a sine, so that an estimate of zero or of
    ±1 is an ordinary smooth maximum.
    """

    def __init__(self, outer: list[Hyperparameter], start: np.ndarray) -> None:
        self.is_sd = np.array([each.is_sd for each in outer])
        self.unit = np.array([(2 * each.levels) ** -0.5 for each in outer])
        self.floor = KNEE * np.exp(start)
        choices = [[np.arcsinh(1 / KNEE)] if each.is_sd else each.starts for each in outer]
        starts = np.array(list(product(*choices)))[:4]
        self.starts = np.where(self.is_sd, starts, np.arcsin(np.tanh(starts))) / self.unit

    def outer(self, points: np.ndarray) -> np.ndarray:
        a = points * self.unit
        log_sd = np.log(self.floor * np.hypot(np.sinh(np.clip(a, -15, 15)), 0.0005))
        return np.where(self.is_sd, log_sd, np.arctanh(0.99999 * np.sin(a)))


def maximise(model: Model, theta: np.ndarray) -> tuple[np.ndarray, float]:
    """From a theta that holds the mode at its own hyperparameters. Gives the maximum too."""
    from scipy.optimize import minimize  # slow to import

    objective, starts = (linear_objective if model.linear else laplace_objective)(model, theta)
    best: list = [theta, -np.inf]

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        values, found = objective(point + STEP * np.eye(len(point) + 1, len(point), -1))
        if not np.isfinite(values).all():
            return np.inf, np.zeros(len(point))
        if values[0] > best[1]:
            best[:] = found, values[0]
        return -values[0], (values[0] - values[1:]) / STEP

    with np.errstate(all="ignore"):
        for start in starts:
            minimize(loss, start, jac=True, method="BFGS", options={"gtol": 1e-3, "maxiter": 100})
    return best[0], float(best[1])


def linear_objective(model: Model, theta: np.ndarray) -> tuple[Objective, np.ndarray]:
    """The coefficients have a closed form, so the search is over sigma and the hyperparameters."""
    quadratic = Quadratic.around(model, theta[None])
    sigma = Hyperparameter(True, len(model.y))
    search = Search([sigma, *model.hyperparameters], theta[model.inner :])

    def objective(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        values, thetas = [], []
        for block in blocks(len(points), quadratic.information.cross.size // 16):
            given = quadratic.given(search.outer(points[block]))
            values += [given.log_peak - given.cholesky.log_diagonal[:, : model.effects].sum(axis=1)]
            thetas += [given.theta[0]]
        return np.concatenate(values), thetas[0]

    return objective, search.starts


def laplace_objective(model: Model, theta: np.ndarray) -> tuple[Objective, np.ndarray]:
    q, p = model.effects, model.size - model.effects
    cholesky = laplace_cholesky(model, theta, model.precision(theta), model.size)
    root = cholesky.corner_inverse[0, -p:, -p:]
    root = (
        root
        / np.maximum(np.linalg.norm(root[:, model.coefficients.stop - q :], axis=1), 1)[:, None]
    )
    search, effects = Search(model.hyperparameters, theta[model.size :]), theta[:q].copy()

    def objective(points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        fixed = theta[q : model.size] + points[:, :p] @ root
        thetas = np.hstack([np.tile(effects, (len(points), 1)), fixed, search.outer(points[:, p:])])
        mode = newton(model, thetas[0], q)
        if not mode.converged:
            return np.full(len(points), -np.inf), theta
        # The points are so close that one step, with one Hessian, finds each one's mode.
        effects[:] = thetas[:, :q] = mode.theta[:q]
        thetas[:, :q] += mode.cholesky.solve(model.gradient(thetas, model.precision(thetas))[:, :q])
        return np.array([log_marginal(model, each) for each in thetas]), thetas[0]

    return objective, np.pad(search.starts, ((0, 0), (p, 0)))
