"""Integrating the effects out, by Laplace's approximation. For a linear model it is exact."""

from dataclasses import dataclass
from itertools import product
from typing import NamedTuple, Self

import numpy as np

from crossexam.fit.cholesky import Cholesky, Hessian, band_times, factorise
from crossexam.fit.model import Model, Precision
from crossexam.fit.random import Group
from crossexam.fit.terms import ALL

NODES = {1: 15, 2: 7}  # along each of a term's columns


class Conditional(NamedTuple):
    """The normal approximation to the posterior, given each of a batch of outer parameters."""

    theta: np.ndarray  # its mean, and then those parameters
    cholesky: Cholesky
    precision: Precision
    log_peak: np.ndarray  # the log posterior at that mean: exact if the model is linear

    @property
    def log_marginal(self) -> np.ndarray:
        return self.log_peak - self.cholesky.log_diagonal.sum(axis=1)

    def at(self, z: np.ndarray) -> np.ndarray:
        """Thetas, from standard normal draws: one for each of the batch, or several."""
        theta = np.repeat(self.theta, len(z) // len(self.theta), axis=0)
        theta[:, : z.shape[1]] += self.cholesky.colour(z)
        return theta


@dataclass(frozen=True)
class Quadratic:
    """The log-likelihood to second order, around one theta.

    Any of the family's parameters that are outer ones only reweight the rows, as sigma does.
    """

    model: Model
    theta: np.ndarray
    score: np.ndarray
    information: Hessian
    weights: np.ndarray  # each row's part in the mean's information
    scores: np.ndarray  # and in its score

    @classmethod
    def around(cls, model: Model, draws: np.ndarray) -> Self:
        """Averaged over the draws, which suits a skewed posterior better than its mode does."""
        theta, size, family = draws.mean(axis=0), model.inner, model.family
        if size < model.size and not (family.discrete or family.atoms):
            # As the scatter shrinks, each row's mean must close in on its own outcome.
            weight = np.broadcast_to(family.weight(at := model.at(theta)) ** 2, len(model.y))
            weights = {("mean", "mean"): weight}
            scores = {"mean": weight * (family.start(model.y, None) - at["mean"])}
        else:
            each = [model.weights(draw, size) for draw in draws]
            weights = {key: np.mean([one[key] for one in each], axis=0) for key in each[0]}
            scores = {k: x.mean(axis=0) for k, x in family.scores(model.y, model.at(draws)).items()}
        summed = model.totals(scores, size), model.information(weights, size)
        return cls(model, theta, *summed, weights["mean", "mean"], scores["mean"])

    def reweighted(self, theta: np.ndarray) -> tuple[np.ndarray, Hessian, np.ndarray]:
        """The score and information under other outer parameters, and the factor on each row."""
        model, size = self.model, len(self.score)
        rows = slice(1) if model.linear else ALL
        new, old = (model.family.weight(model.at(each, rows)) for each in (theta, self.theta))
        factor = (new / old) ** 2
        if factor.shape[1] == 1:
            scaled = Hessian(*(factor[..., None] * part for part in self.information))
            return factor * self.score, scaled, factor
        each = (model.information({("mean", "mean"): self.weights * row}, size) for row in factor)
        stacked = Hessian(*map(np.concatenate, zip(*each, strict=True)))
        return model.totals({"mean": factor * self.scores}, size), stacked, factor

    @np.errstate(all="ignore")
    def given(self, outer: np.ndarray) -> Conditional:
        model, inner, score, information = self.model, len(self.score), self.score, self.information
        theta = np.hstack([np.tile(self.theta[:inner], (len(outer), 1)), outer])
        precision, value = model.precision(theta), 0
        if inner < model.size:
            score, information, factor = self.reweighted(theta)
        if model.linear:
            squares = factor[:, 0] * (self.scores @ self.scores) / self.weights[0]
            value = -len(model.y) * (outer[:, 0] + np.log(2 * np.pi) / 2) - squares / 2
        cholesky = factorise(model.with_prior(information, self.theta, precision))
        z = cholesky.whiten(score + model.prior_gradient(theta, precision)[:, :inner])
        peak = value + model.log_prior(theta, precision) + 0.5 * np.vecdot(z, z)
        theta[:, :inner] += cholesky.colour(z)
        return Conditional(theta, cholesky, precision, np.where(np.isfinite(peak), peak, -np.inf))


def laplace_cholesky(model: Model, theta: np.ndarray, precision: Precision, size: int) -> Cholesky:
    """Where far rows bend the log density upward, the expected information has to stand in."""
    weights = model.weights(theta, size)
    if not model.family.log_concave:
        weights = {(a, b): np.maximum(w, 0) for (a, b), w in weights.items() if a == b}
        weights["mean", "mean"] = np.broadcast_to(
            model.family.weight(model.at(theta)) ** 2, len(model.y)
        )
    return factorise(model.with_prior(model.information(weights, size), theta, precision))


@np.errstate(all="ignore")
def log_marginal(model: Model, theta: np.ndarray) -> float:
    """The log posterior with the effects integrated out. Theta must hold their mode."""
    precision = model.precision(theta)
    cholesky = laplace_cholesky(model, theta, precision, model.effects)
    laplace = model.log_posterior(theta, precision) - cholesky.log_diagonal.sum()
    term, *others = model.random
    columns = term.values.shape[1]
    if others or not isinstance(term, Group) or columns > 1 + model.family.discrete:
        return float(laplace)
    # With one small term, adaptive Gauss-Hermite quadrature corrects each group's own integral.
    z, weight = np.polynomial.hermite_e.hermegauss(NODES[columns])
    z, weight = (
        np.array(list(product(each, repeat=columns))) for each in (z, weight / weight.sum())
    )
    nodes = np.tile(theta, (len(z), 1))
    effects = nodes[:, : model.effects]
    effects += cholesky.colour(np.tile(z, term.levels))
    penalty = (
        (effects * band_times(precision.band, effects)).reshape(len(z), -1, columns).sum(axis=2)
    )
    joint = (term.members @ model.log_likelihood(nodes).T).T - penalty / 2
    ratios = np.exp(joint - joint[len(z) // 2] + np.vecdot(z, z)[:, None] / 2)
    return float(laplace + np.log(weight.prod(axis=1) @ ratios).sum())


def effective_parameters(model: Model, theta: np.ndarray) -> float:
    """Each effect counts for the share of it that the data decide, and not its prior.

    Effects that come one to a row are part of the scatter, and only their SD counts.
    """
    counted = np.zeros((model.effects, 1))
    for term, part, _ in model.random_terms:
        counted[part] = not model.saturates(term)
    if not counted.any():
        return len(theta) - model.effects
    precision = model.precision(theta)

    def log_det(log_scale: float) -> float:
        scaled = precision._replace(band=precision.band * np.exp(log_scale * counted))
        return 2 * laplace_cholesky(model, theta, scaled, model.size).log_diagonal.sum()

    by_prior = (log_det(0.01) - log_det(-0.01)) / 0.02  # the trace of inverse(Hessian) @ precision
    return round(float(len(theta) - model.effects + max(counted.sum() - by_prior, 0)), 1)
