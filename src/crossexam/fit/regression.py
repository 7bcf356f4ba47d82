"""A model that was fitted here."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from crossexam.families.base import At
from crossexam.fit.classical import Classical
from crossexam.fit.debias import leverage
from crossexam.fit.estimates import estimates
from crossexam.fit.holdout import Holdout
from crossexam.fit.interface import Draws, Fit, HeldOut
from crossexam.fit.model import Model
from crossexam.fit.parameters import named_values, prefix
from crossexam.fit.posterior import Posterior
from crossexam.fit.priors import Prior
from crossexam.fit.random import Group
from crossexam.fit.terms import ALL, Rows
from crossexam.parallel import reproducible
from crossexam.streams import stream


@dataclass(frozen=True)
class Regression(Fit):
    scenario_seed: int
    model: Model
    priors: dict[str, Prior]
    conflict: dict[str, Any] | None  # between the user's priors and the data
    classical: Classical
    estimate: np.ndarray  # the classical theta; where there is none, the posterior's mode
    posterior: Posterior

    @property
    def atoms(self) -> tuple[float, ...]:
        return self.model.family.atoms

    @property
    def fitted(self) -> np.ndarray:
        return self.means(None, ALL)

    @property
    def leverage(self) -> np.ndarray:
        return leverage(self.model, self.estimate)

    @property
    def prior_conflict(self) -> dict[str, Any] | None:
        return self.conflict

    @property
    def has_classical_estimate(self) -> bool:
        return self.classical.loglik is not None

    def theta(self, draws: Draws) -> np.ndarray:
        return self.estimate if draws is None else self.posterior.draws[draws]

    def plug_in(self) -> tuple[Model, np.ndarray]:
        return self.model, self.estimate

    def replication(self, draws: str, count: int) -> tuple[str, int]:
        return draws, count

    def means(self, draws: Draws, rows: Rows) -> np.ndarray:
        return self.own_scale(self.model.family.mean(self.model.at(self.theta(draws), rows)))

    def simulate(self, rng: np.random.Generator, draws: Draws, rows: Rows = ALL) -> np.ndarray:
        at = self.model.at(self.theta(draws), rows)
        return self.model.family.sample(rng, at, at["mean"].shape)

    def replicates(self, rng: np.random.Generator, draws: str, block: slice) -> np.ndarray:
        index = np.arange(block.start, block.stop)
        theta = self.theta(None if draws == "plugin" else index % len(self.posterior.draws))
        return self.model.family.data_sets(rng, self.model.at(theta), len(index), len(self.model.y))

    def log_likelihood(self, draws: slice, rows: Rows = ALL) -> np.ndarray:
        return self.model.log_likelihood(self.posterior.draws[draws], rows)

    def hold_out(self, folds: Callable[[int], np.ndarray] | None = None) -> HeldOut:
        holdout = Holdout(self.model, self.posterior, self.seed)
        return (
            holdout.cross_validate(folds(self.scenario_seed)) if folds else holdout.leave_one_out()
        )

    def facts(self) -> dict[str, Any]:
        change = self.log_jacobian()
        facts = estimates(self.model, self.classical, self.posterior, self.priors)
        if facts["loglik"] is not None and change is not None:
            facts["loglik"] += change.sum()
        return facts | {"prior_conflicts": self.conflict["parameters"] if self.conflict else []}

    def predictors_at(self, rows: pd.DataFrame, draws: Draws) -> tuple[At, At]:
        theta, model = np.atleast_2d(self.theta(draws)), self.model
        parts = (part for _, part in model.terms[len(model.random) :])
        at = {t.parameter: t.at(rows, theta[:, p]) for t, p in zip(model.fixed, parts, strict=True)}
        unseen: At = {}
        for term, part, hyper in model.random_terms:
            mean, sd = term.at(rows, theta[:, part], theta[:, hyper])
            at[term.parameter] = at[term.parameter] + mean
            if sd.any():
                unseen[term.parameter] = np.hypot(unseen.get(term.parameter, 0), sd)
        return at, unseen

    def curve(self, rows: pd.DataFrame, draws: Draws = None) -> np.ndarray:
        means = self.own_scale(self.model.family.mean(self.predictors_at(rows, draws)[0]))
        return means[0] if draws is None else means

    def parameter_draws(self, draws: Draws = None) -> dict[str, np.ndarray]:
        coefficients, others = named_values(self.model, np.atleast_2d(self.theta(draws)))
        return {name: x[0] if draws is None else x for name, x in (coefficients | others).items()}

    def group_effects(self) -> dict[str, tuple[tuple[str, ...], np.ndarray]]:
        found, draws = {}, self.posterior.draws[:1000]
        for term, part, _ in self.model.random_terms:
            if isinstance(term, Group):
                effects = draws[:, part].reshape(len(draws), term.levels, -1) @ term.change.T
                for j, name in enumerate(term.source.names):
                    title = f"{prefix(self.model, term)}{name} | {term.source.name}"
                    found[title] = tuple(term.source.levels), effects[..., j]
        return found

    @reproducible()
    def prior_replicates(self, rows: np.ndarray, count: int) -> np.ndarray:
        rng, model = stream(self.seed, "prior"), self.model
        theta = np.pad(model.prior.sample(rng, count), ((0, 0), (model.effects, 0)))
        theta[:, : model.effects] = model.draw_effects(rng, theta, count)
        at = model.at(theta, rows)
        if not model.family.link.has_units:
            at["mean"] = np.clip(at["mean"], -150, 150)
        return self.own_scale(model.family.sample(rng, at, (count, len(rows))))
