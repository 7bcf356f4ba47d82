"""Newton's method for the top of a posterior."""

from typing import NamedTuple

import numpy as np

from crossexam.families import Linear
from crossexam.fit.model import Model


class Peak(NamedTuple):
    theta: np.ndarray
    root: np.ndarray  # root @ root.T is the inverse curvature there
    settled: bool  # False if theta was still running off towards infinity


def rough_start(model: Model) -> np.ndarray:
    """Least squares on the link scale."""
    theta = np.zeros(model.parts[-1].stop)
    basis, n = model.basis(0), len(model.y)
    target = model.family.start(model.y, model.trials) - model.offset
    theta[model.parts[0]] = target @ basis / n
    if model.family.located:
        scatter = np.sqrt(np.mean((target - basis @ theta[model.parts[0]]) ** 2))
        theta[model.parts[1]] = np.log(scatter) * model.basis(1).mean(axis=0)
    return theta


@np.errstate(all="ignore")
def climb(model: Model, theta: np.ndarray) -> Peak:
    def height(point: np.ndarray) -> float:
        return model.log_likelihood(point).sum() + model.prior.log_density(point)

    here = height(theta)
    for _ in range(200):
        root, gradient = inverse_root(curvature(model, theta)), model.gradient(theta)
        step = root @ (gradient @ root)
        if not gradient @ step > 1e-9:
            # On a plateau, as under separation, steps stay long although the gain is gone.
            moved = np.abs(model.basis(0) @ step[model.parts[0]] / eta_unit(model, theta)).max()
            return Peak(theta + step, root, True) if moved < 0.05 else Peak(theta, root, False)
        step /= max(1, np.abs(step[model.parts[0].stop :]).max(initial=0) / 2)
        for _ in range(50):
            if (there := height(theta + step)) > here:
                break
            step /= 2
        else:  # rounding hides any further gain
            return Peak(theta, root, bool(((gradient @ root) ** 2).sum() < 1e-2))
        theta, here = theta + step, there
    return Peak(theta, root, False)


def eta_unit(model: Model, theta: np.ndarray) -> np.ndarray | float:
    """What counts as a large change in eta."""
    return np.exp(model.at(theta).extras[0]) if model.family.located else 1.0


def curvature(model: Model, theta: np.ndarray) -> np.ndarray:
    """Minus the Hessian, by differencing each row's scores, so families need give only those."""
    at, parts = model.at(theta), model.parts
    matrix = model.prior.precision(theta)

    for j in range(len(parts)):
        h = 1e-3 * (eta_unit(model, theta) if j == 0 else 1)
        up, down = (model.family.scores(model.y, nudged(at, j, shift)) for shift in (h, -h))
        for i in range(j + 1):
            bend = (down[i] - up[i]) / (2 * h)
            matrix[parts[i], parts[j]] += model.basis(i).T @ (bend[:, None] * model.basis(j))
            matrix[parts[j], parts[i]] = matrix[parts[i], parts[j]].T
    return matrix


def nudged(at: Linear, index: int, shift: np.ndarray | float) -> Linear:
    linear = [at.eta, *at.extras]
    linear[index] = linear[index] + shift
    return at._replace(eta=linear[0], extras=tuple(linear[1:]))


def inverse_root(matrix: np.ndarray) -> np.ndarray:
    """A square root of the inverse, made positive so that Newton's step always leads uphill."""
    matrix = np.nan_to_num(matrix, posinf=1e300, neginf=-1e300)
    scale = np.sqrt(np.maximum(np.abs(np.diag(matrix)), 1e-300))
    values, vectors = np.linalg.eigh(matrix / scale / scale[:, None])
    return vectors / np.sqrt(np.maximum(np.abs(values), 1e-15)) / scale[:, None]
