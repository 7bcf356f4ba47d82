"""The maximum-likelihood fit, with standard errors as R reports them."""

from dataclasses import dataclass, replace

import numpy as np

from crossexam.errors import Unfittable
from crossexam.fit.cholesky import factorise
from crossexam.fit.laplace import laplace_cholesky
from crossexam.fit.marginal import maximise
from crossexam.fit.model import Model
from crossexam.fit.newton import Mode, newton
from crossexam.fit.priors import JointPrior
from crossexam.fit.terms import Constant

RUNAWAY = 15  # an SD this many times past the plausible is running off to infinity


@dataclass(frozen=True)
class Classical:
    theta: np.ndarray  # for least squares, with R's sigma()
    root: np.ndarray  # root @ root.T is the covariance of theta's fixed part
    loglik: float | None  # None where the likelihood has no maximum, as under separation


def rough_start(model: Model) -> np.ndarray:
    """Least squares on the link scale, with no effects."""
    family, basis = model.family, model.mean.values
    theta = np.zeros(model.size + len(model.hyperparameters))
    target = family.start(model.y, model.trials) - model.offset
    theta[model.coefficients] = target @ basis / len(basis)
    level = target.mean() * basis.mean(axis=0)
    for _ in range(30):  # some links allow only some means
        with np.errstate(all="ignore"):
            if not family.link.has_units or np.isfinite(model.log_likelihood(theta).sum()):
                break
        theta[model.coefficients] = (theta[model.coefficients] + level) / 2
    mean = family.link.inverse(model.at(theta)["mean"])
    if not family.discrete and np.abs(model.y - mean).max() <= 1e-13 * np.abs(model.y).max():
        raise Unfittable(
            "The predictors give the outcome exactly, so there is no scatter to model. "
            "Is one of them a copy of the outcome, or computed from it?"
        )
    others = family.start_others(model.y, mean)
    for term, part in model.terms[len(model.random) + 1 :]:
        theta[part] = others.get(term.parameter, 0) * term.values.mean(axis=0)
    for term, _, hyper in model.random_terms:
        unit = np.median(family.unit(model.at(theta))) if term.parameter == "mean" else 1
        theta[hyper] = [np.log(0.6 * unit) if each.is_sd else 0 for each in term.hyperparameters]
    return theta


def classical_fit(model: Model, start: np.ndarray) -> Classical:
    model, p = with_faint_prior(model, start), model.size - model.effects
    if model.conjugate:
        return least_squares(model, start)
    theta, cholesky, converged = joint_mode(model, start)
    loglik = model.log_likelihood(theta).sum()
    if model.random and converged:
        theta, loglik = maximise(model, theta)
        loglik -= model.prior.log_density(theta[model.effects :])
        most = [np.log(RUNAWAY * x.reach) if x.is_sd else np.inf for x in model.hyperparameters]
        converged = model.family.link.has_units or all(theta[model.size :] < most)
    if model.random:
        cholesky = laplace_cholesky(model, theta, model.precision(theta), model.size)
    if not model.saturated:
        require_scatter(model, theta)
    root = cholesky.corner_inverse[0, -p:, -p:].T.copy()
    constant = all(isinstance(term, Constant) for term in model.fixed[1:])
    if converged and model.family.glm and constant and not model.random:
        mean = model.coefficients
        root[mean] = 0
        root[mean, mean] = glm_root(model, theta)
    return Classical(theta, root, float(loglik) if converged and np.isfinite(loglik) else None)


def joint_mode(model: Model, start: np.ndarray) -> Mode:
    """Effects and spread are fitted in turn: together, they could drive the spread to zero."""
    if not model.random:
        return newton(model, start)
    if model.linear or len(model.fixed) == 1:
        return newton(model, start, model.coefficients.stop)
    theta = start.copy()
    theta[model.size :] -= 10 * np.array([each.is_sd for each in model.hyperparameters])
    theta = np.append(newton(model, theta).theta[: model.size], start[model.size :])
    return newton(model, theta, model.coefficients.stop)


def least_squares(model: Model, start: np.ndarray) -> Classical:
    n, p = model.mean.values.shape
    theta = start.copy()
    theta[-1] += 0.5 * np.log(n / (n - p))
    root = np.diag([*[np.exp(theta[-1]) / np.sqrt(n)] * p, (2 * n) ** -0.5])
    return Classical(theta, root, float(model.log_likelihood(start).sum()))


def glm_root(model: Model, theta: np.ndarray) -> np.ndarray:
    """R's glm uses the expected information, and for some families Pearson's dispersion."""
    family, at, (n, p) = model.family, model.at(theta), model.mean.values.shape
    weights = {("mean", "mean"): np.broadcast_to(family.weight(at) ** 2, n)}
    information = model.information(weights, p)
    root = factorise(information).corner_inverse[0].T
    if family.scaled_errors:
        pearson = (model.y - family.mean(at)) / family.sd(at)
        root = root * np.sqrt(pearson @ pearson / (n - p))
    return root


def with_faint_prior(model: Model, start: np.ndarray) -> Model:
    """Flat for the mean. It only keeps `size` or `df` finite when the data want infinity."""
    places = np.arange(model.effects, model.size)
    root = np.diag(np.where(places < model.coefficients.stop, 0, 1 / 300))
    flat = np.zeros(len(model.hyperparameters))
    return replace(model, prior=JointPrior(start[places], root, flat, flat, flat, flat > 0))


def require_scatter(model: Model, theta: np.ndarray) -> None:
    """Where rows can be fitted exactly, a density grows without bound as its spread shrinks."""
    family, at = model.family, model.at(theta)
    if family.discrete:
        return
    tiny, residuals = 1e-4 * np.diff(np.unique(model.y)).min(), np.abs(model.y - family.mean(at))
    if model.random and (residuals < 0.01 * family.sd(at)).all():
        raise Unfittable(
            "The outcome does not vary within groups, so there is no scatter to model. "
            "Keep one row for each group, and drop its effects."
        )
    collapsed = np.broadcast_to(family.sd(at) < tiny, len(model.y))
    if (collapsed & (residuals < tiny)).any():
        if collapsed.all():
            raise Unfittable(
                "So many outcomes are tied that the model can fit them exactly, and its spread "
                "shrinks to zero. For ratings or counts, use the ordinal family or a count family."
            )
        raise Unfittable(
            "Some rows have no scatter about their mean, so their spread shrinks to zero. Look for "
            "a group with one row or with equal outcomes, and merge it or drop `spread`."
        )
