"""Take the overfitting out of a maximum-likelihood fit, before it stands in for the truth.

With many terms for the rows, the fit's slopes are too steep and its scatter too small, and checks
calibrated at it fail too often. Firth's (1993) correction mends the first, and Cox and Reid's
(1987) the second. Both weigh each row by its leverage.
"""

from dataclasses import replace

import numpy as np

from crossexam.fit.classical import faint_prior
from crossexam.fit.model import Model
from crossexam.fit.peak import curvature, eta_unit, inverse_root, nudged


@np.errstate(all="ignore")
def debiased(model: Model, theta: np.ndarray) -> np.ndarray:
    if model.conjugate or not model.family.correctable or len(model.y) > 20 * model.parts[0].stop:
        return theta
    model = replace(model, prior=faint_prior(theta, model.parts[0].stop))
    for _ in range(8):
        root = inverse_root(curvature(model, theta))
        standard_step = (model.gradient(theta) + correction(model, theta)) @ root
        step = root @ standard_step
        if not np.isfinite(step).all():
            break
        moved = np.abs(model.basis(0) @ step[model.parts[0]] / eta_unit(model, theta)).max()
        theta = theta + 0.8 * step / max(1, moved / 2, *np.abs(step[model.parts[0].stop :]))
        if standard_step @ standard_step < 0.1:
            break
    return theta


def correction(model: Model, theta: np.ndarray) -> np.ndarray:
    at, weight = model.at(theta), model.family.weight
    leverage = (np.linalg.qr(model.basis(0) * weight(at)[:, None])[0] ** 2).sum(axis=1)
    parts = []
    for index in range(len(model.bases)):
        slope = np.log(weight(nudged(at, index, 1e-4)) / weight(at)) / 1e-4
        parts.append((-1 if index else 1) * (leverage * slope) @ model.basis(index))
    return np.concatenate(parts)
