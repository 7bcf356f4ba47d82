"""The maximum-likelihood fit, with standard errors as R reports them."""

from dataclasses import dataclass, replace

import numpy as np

from crossexam.errors import UserError
from crossexam.fit.model import Model
from crossexam.fit.peak import climb, inverse_root, rough_start
from crossexam.fit.priors import JointPrior


@dataclass(frozen=True)
class Classical:
    theta: np.ndarray  # for least squares, with R's sigma()
    root: np.ndarray  # a root of the covariance of the mean's part of theta
    loglik: float


def classical_fit(model: Model) -> Classical | None:
    """None where the likelihood has no top, as under separation."""
    n, mean = len(model.y), model.parts[0]
    with np.errstate(divide="ignore"):
        theta = rough_start(model)
    if model.family.located:
        require_scatter(model, theta)
    if not model.conjugate:
        theta, root, settled = climb(replace(model, prior=faint_prior(theta, mean.stop)), theta)
        if not settled:
            return None
    loglik = float(model.log_likelihood(theta).sum())
    if model.family.r_errors == "hessian" or any(b is not None for b in model.bases[1:]):
        return Classical(theta, root[mean], loglik)

    if model.conjugate:
        theta[-1] += 0.5 * np.log(n / (n - mean.stop))
    family, at = model.family, model.at(theta)
    weighted = model.basis(0) * family.weight(at)[:, None]
    root = inverse_root(weighted.T @ weighted)
    if family.r_errors == "scaled glm":
        pearson = (model.y - family.mean(at)) / family.sd(at)
        root *= np.sqrt(pearson @ pearson / (n - mean.stop))
    return Classical(theta, root, loglik)


def faint_prior(start: np.ndarray, p: int) -> JointPrior:
    """Flat for the mean. It only keeps `size` or `df` finite when the data want infinity."""
    root = np.diag(np.where(np.arange(len(start)) < p, 0, 1 / 300))
    return JointPrior(start, root, np.empty(0), np.empty(0))


def require_scatter(model: Model, least_squares: np.ndarray) -> None:
    left = model.y - model.at(least_squares).eta
    if np.abs(left).max() <= 1e-13 * np.abs(model.y).max():
        raise UserError(
            "The predictors give the outcome exactly, so there is no scatter to model. "
            "Is one of them a copy of the outcome, or computed from it?"
        )
