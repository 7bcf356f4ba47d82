"""Baselines for a parametric bootstrap. They differ in how far each data set is refitted."""

from collections.abc import Collection
from itertools import combinations_with_replacement

import numpy as np

from crossexam.checks.quantity import Measure, standard
from crossexam.checks.refit import Refit
from crossexam.checks.residuals import Baseline, Batch, Setting
from crossexam.families.base import At
from crossexam.fit.debias import debiased
from crossexam.fit.fitting import Fit
from crossexam.fit.model import Model
from crossexam.streams import stream

CALIBRATION = 999  # data sets behind a verdict
# A score that varies less than this is of a parameter at its boundary, as an infinite size is.
NO_INFORMATION = 0.02


def baselines(fit: Fit, setting: Setting) -> tuple[Baseline, Baseline]:
    """At the estimate, and at the bias-corrected one that verdicts use. Often they are one."""
    if (plug_in := fit.plug_in()) is None:
        return (Baseline(fit, setting),) * 2
    model, theta = plug_in
    kind = Refitted if model.random else LeastSquares if model.family.least_squares else PlugIn
    plain, corrected = kind(fit, setting, model, theta), debiased(model, theta)
    return plain, plain if corrected is theta else kind(fit, setting, model, corrected)


class PlugIn(Baseline):
    """Every data set keeps the observed fit, and its scores say how it would have moved that."""

    model: Model

    def __init__(self, fit: Fit, setting: Setting, model: Model, theta: np.ndarray) -> None:
        self.model, self.family, self.theta = model, model.family, theta
        self.others = [term for term, _ in model.terms if term.parameter != "mean"]
        self.others = [term for term in self.others if term.kind not in ("group", "serial")]
        self.scatter = [each.name for each in self.family.parameters if each.formula == "spread"]
        super().__init__(fit, setting)
        patterns = np.array([np.ones(self.n), standard(self.eta)]) * self.weight
        self.leading = (patterns @ self.span).T
        if not (setting.custom or fit.spec.priors or model.random) and self.bears_rounding():
            self.precision = np.float32  # half the time and memory

    def bears_rounding(self) -> bool:
        """Among few rows it would break ties, and a wild residual's cube would overflow."""
        many = self.n > max(500, 4 * self.span.shape[1])
        ordinary = self.sd.min() > 1e-15 and self.sd.max() < 1e15
        return many and ordinary and np.abs((self.model.y - self.mean) / self.sd).max() < 1e6

    def moments(self) -> tuple[np.ndarray, ...]:
        family, at = self.family, self.model.at(self.theta)
        self.at, eta = at, at["mean"] - self.model.offset
        smooths = [
            t.values for t in self.model.random if (t.kind, t.parameter) == ("smooth", "mean")
        ]
        basis = np.hstack([self.model.mean.values, *smooths]) if smooths else self.model.mean.values
        return family.mean(at), eta, family.sd(at), family.weight(at), basis

    def null_counts(self) -> tuple[int, ...]:
        last = min(int(2e7 / self.n) - 2000, 5000)
        return (CALIBRATION, 2000, last) if last >= 1000 else (CALIBRATION, 2000)

    def null(self, rng: np.random.Generator, block: slice) -> Batch:
        return self.batch(self.family.data_sets(rng, self.at, block.stop - block.start, self.n))

    def batch(self, values: np.ndarray) -> Batch:
        batch = self.with_residuals(values, self.at, self.mean, self.sd, self.weight)
        if self.scatter:  # it is estimated, so each data set has its own
            batch.shift = np.dot(batch.scores, self.span)
            fitted_squares = np.vecdot(batch.shift, batch.shift)
            batch.scores = batch.scores / self.own_sd(batch.scores, fitted_squares)
        return batch

    def with_residuals(
        self, values: np.ndarray, at: At, mean: np.ndarray, sd: np.ndarray, weight: np.ndarray
    ) -> Batch:
        batch, family = Batch(self.fit, values), self.family
        batch.at, batch.sd, batch.pearson = at, sd, self.pearson(values, mean, sd)
        batch.scores = batch.pearson
        if not family.glm:
            scores = self.rounded(family.mean_score, at, values)
            batch.scores = np.divide(scores, weight, dtype=self.precision)
        batch.residuals = self.rounded(family.residuals, at, values, batch.pearson)
        batch.squares = batch.residuals * batch.residuals
        return batch

    def pearson(self, values: np.ndarray, mean: np.ndarray, sd: np.ndarray) -> np.ndarray:
        residuals = np.subtract(values, mean, out=np.empty(values.shape, self.precision))
        residuals /= sd.astype(self.precision, copy=False)
        return residuals

    def own_sd(self, residuals: np.ndarray, fitted_squares: np.ndarray | float = 0) -> np.ndarray:
        scatter = np.maximum(np.vecdot(residuals, residuals) - fitted_squares, 1e-20)
        return np.sqrt(scatter / max(self.n - self.span.shape[1], 1))[:, None]

    def nuisance(self, batch: Batch) -> np.ndarray:
        scores = self.scores(batch, [t.parameter for t in self.others]) if self.others else ()
        shift = np.dot(batch.scores, self.span) if batch.shift is None else batch.shift
        return np.hstack([shift, *(t.totals(x) for t, x in zip(self.others, scores, strict=True))])

    def regressors(self, nuisance: np.ndarray) -> np.ndarray:
        """A few functions of the scores. Using all of them and their products overfits badly."""
        shift, others = np.hsplit(nuisance - nuisance[0], [self.span.shape[1]])
        # A fit on a boundary has matched nothing, so its score there must explain nothing away.
        hyper = np.arange(others.shape[1]) < len(self.model.hyperparameters)
        others = others[:, hyper | (others[1:].std(axis=0) > NO_INFORMATION)]
        most = 2 + 2 * self.draws_effects
        leading = np.hstack([shift @ self.leading, others[:, :most]])
        products = [a * b for a, b in combinations_with_replacement(leading.T, 2)]
        return np.column_stack([leading, others[:, most:], *products, np.vecdot(shift, shift)])

    def new_to_spread(self, x: np.ndarray) -> np.ndarray | None:
        columns = [t.values for t in self.others if t.parameter in self.scatter]
        if sum(each.shape[1] for each in columns) > 1:
            x = x - (basis := np.hstack(columns)) @ np.linalg.lstsq(basis, x)[0]
        return super().new_to_spread(x)


class LeastSquares(PlugIn):
    """Gaussian data sets can all be refitted exactly, by one projection."""

    def batch(self, values: np.ndarray) -> Batch:
        batch = Batch(self.fit, values)
        batch.at, batch.sd = self.at, self.sd
        batch.pearson = self.pearson(values, self.mean, self.sd)
        batch.shift = np.dot(batch.pearson, self.span)
        batch.pearson -= np.dot(batch.shift, self.span.T)
        batch.scores = batch.residuals = batch.pearson / self.own_sd(batch.pearson)
        batch.squares = batch.residuals * batch.residuals
        return batch

    def nuisance(self, batch: Batch) -> np.ndarray:
        assert batch.shift is not None
        by_sigma = batch.pearson * batch.pearson - 1
        return np.hstack([batch.shift, *(term.totals(by_sigma) for term in self.others)])


class Refitted(PlugIn):
    """Fitted effects have absorbed some of the data's noise, so each data set is refitted.

    Each has new group and serial effects. Smooths and the hyperparameters stay as estimated.
    """

    draws_effects = True

    def __init__(self, fit: Fit, setting: Setting, model: Model, theta: np.ndarray) -> None:
        self.refit = Refit(model, theta, stream(fit.seed, "refit"))
        super().__init__(fit, setting, model, self.refit.centre)
        self.estimate = theta
        self.to_shift = (model.mean.values.T * self.weight) @ self.span

    def null_counts(self) -> tuple[int, ...]:
        return CALIBRATION, int(np.clip(2e6 / self.n, 1000, 4000))

    def null(self, rng: np.random.Generator, block: slice) -> Batch:
        theta = self.refit.with_new_effects(rng, block.stop - block.start)
        at = self.at | {"mean": self.model.at(theta)["mean"]}
        return self.batch(self.family.sample(rng, at, at["mean"].shape), theta)

    def batch(self, values: np.ndarray, start: np.ndarray | None = None) -> Batch:
        family, part = self.family, self.model.coefficients
        start = np.tile(self.estimate, (len(values), 1)) if start is None else start
        theta, at = self.refit(values, start, self.at)
        weight = np.maximum(family.weight(at), 1e-100)
        sd = np.maximum(family.sd(at), 1e-6 * np.median(self.sd))
        batch = self.with_residuals(values, at, family.rough_mean(at), sd, weight)
        batch.weight = np.broadcast_to(weight, values.shape)
        shift = (theta[:, part] - self.theta[part]) @ self.to_shift
        batch.shift = np.hstack([shift, self.refit.hyper_scores(theta)])
        return batch

    def score_test(self, directions: Collection[np.ndarray]) -> Measure:
        patterns = np.array(directions) / self.weight
        squares, scale = patterns**2, self.refit.unabsorbed(patterns) ** -0.5

        def z(data: Batch) -> np.ndarray:
            assert data.weight is not None
            information = (data.weight * data.weight) @ squares.T
            return (data.scores * data.weight) @ patterns.T * scale / np.sqrt(information)

        return z
