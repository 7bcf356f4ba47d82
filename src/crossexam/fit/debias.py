"""Take the overfitting out of a maximum-likelihood fit, before it stands in for the truth.

With many terms for the rows, the fit's slopes are too steep and its scatter too small, and checks
calibrated at it fail too often. Firth's (1993) correction mends the first, and Cox and Reid's
(1987) the second. Both weigh each row by its leverage.
"""

import numpy as np

from crossexam.fit.cholesky import factorise
from crossexam.fit.classical import with_faint_prior
from crossexam.fit.model import NO_EFFECTS, Model
from crossexam.fit.newton import movement
from crossexam.fit.terms import qr


@np.errstate(all="ignore")
def debiased(model: Model, theta: np.ndarray) -> np.ndarray:
    few_terms = len(model.y) > 20 * model.mean.width
    if few_terms or model.conjugate or model.random or not model.family.glm:
        return theta
    model = with_faint_prior(model, theta)
    for _ in range(8):
        cholesky = factorise(model.hessian(theta, NO_EFFECTS, model.size))
        z = cholesky.whiten(model.gradient(theta) + correction(model, theta))
        if not np.isfinite(step := cholesky.colour(z)).all():
            break
        others = np.abs(step[model.coefficients.stop :])
        theta = theta + 0.8 * step / max(1, movement(model, theta, step) / 2, *others)
        if z @ z < 0.1:
            break
    return theta


def leverage(model: Model, theta: np.ndarray) -> np.ndarray:
    """Of each row, on the mean's fixed terms."""
    weighted = model.mean.values * model.family.weight(model.at(theta))[:, None]
    basis = qr(weighted)[0]
    return np.einsum("ij,ij->i", basis, basis)


def correction(model: Model, theta: np.ndarray) -> np.ndarray:
    at, weight, hat, parts = model.at(theta), model.family.weight, leverage(model, theta), []
    for term, _ in model.terms:
        name = term.parameter
        h = 1e-4 * (model.family.unit(at) if name == "mean" else 1)
        slope = np.log(weight(at | {name: at[name] + h}) / weight(at)) / h
        parts.append(term.totals(hat * slope) * (1 if name == "mean" else -1))
    return np.concatenate(parts)
