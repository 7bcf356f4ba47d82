"""Each row's log predictive density, from a posterior that has not seen it."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import numpy as np

from crossexam.errors import Unfittable
from crossexam.fit.conjugate import Conjugate
from crossexam.fit.interface import HeldOut, Predictive
from crossexam.fit.model import Model
from crossexam.fit.own_effect import OwnEffect, own_effects
from crossexam.fit.posterior import Posterior, effort, sample_posterior
from crossexam.fit.psis import Loo, log_mean_exp, psis_loo
from crossexam.parallel import blocks
from crossexam.streams import stream

MOST_REFITS = 300
KEPT = 400  # of a refit's draws, to predict from


@dataclass(frozen=True)
class Holdout:
    model: Model
    posterior: Posterior
    seed: int

    def leave_one_out(self) -> HeldOut:
        """PSIS where it works; else with the row's own effect integrated out; else a refit."""
        model, draws, n = self.model, self.posterior.draws, len(self.model.y)
        predictives: list[tuple[np.ndarray, Predictive]] = []
        if model.conjugate:
            elpd, hard = Conjugate(model).leave_one_out()
            k = hard * 1.0
        else:
            loo = self.importance_sampling()
            elpd, k, hard = loo.elpd, loo.k, loo.unreliable
            doubtful = np.flatnonzero((k > 0.5) | (loo.relative_ess < 0.25) | model.saturated)
            for effect, rows in self.own_effects(draws, doubtful, np.ones(n, bool)):
                again = psis_loo(effect.log_likelihood, parts(effect, rows))
                elpd[rows], k[rows], hard[rows] = again.elpd, again.k, again.unreliable
                predictives.append((rows, partial(simulate_forgetting, effect)))
        most = most_refits(model)
        # Many rows leave the posterior close to normal, so few draws do where they cost most.
        count, refits = (
            min(len(draws), 1000 if model.random else int(np.clip(2e6 / n, 100, 1000))),
            0,
        )
        for row in np.lexsort([-k, ~hard])[: min(hard.sum(), most), None]:
            with suppress(Unfittable):
                without = self.refit(row, count)
                elpd[row], hard[row], refits = self.row_density(without, row), False, refits + 1
                predictives.append((row, partial(simulate, model, without.draws[:KEPT])))
        return HeldOut(elpd, predictives, refits, np.flatnonzero(hard))

    def importance_sampling(self) -> Loo:
        """Most of many rows hardly move the posterior, and a few draws serve for those."""
        model, draws, n = self.model, self.posterior.draws, len(self.model.y)
        count = 20 * draws.shape[1] + 100
        if model.random or n < 3 * count or len(draws) < 3 * count:
            return psis_loo(partial(model.log_likelihood, draws), model.row_blocks(len(draws)))
        with np.errstate(all="ignore"):
            few = moment_matched(draws[:count], draws)
            loo = psis_loo(partial(model.log_likelihood, few), model.row_blocks(count))
        if len(rows := np.flatnonzero(~(loo.relative_ess > 0.97))):
            parts = [rows[block] for block in blocks(len(rows), len(draws))]
            again = psis_loo(partial(model.log_likelihood, draws), parts)
            loo.elpd[rows], loo.k[rows], loo.relative_ess[rows] = again
        return loo

    def cross_validate(self, folds: np.ndarray) -> HeldOut:
        """`folds` numbers each row's fold."""
        model, elpd, predictives = self.model, np.empty(len(folds)), []
        for fold in np.unique(folds):
            rows = np.flatnonzero(folds == fold)
            draws = (without := self.refit(rows, max(len(self.posterior.draws) // 2, 1000))).draws
            predictives.append((rows, partial(simulate, model, draws[:KEPT].copy())))
            relative_ess = np.ones(len(folds))
            for part in (rows[block] for block in blocks(len(rows), len(draws))):
                with np.errstate(all="ignore"):
                    elpd[part], relative_ess[part] = log_mean_exp(
                        model.log_likelihood(draws, part).T
                    )
            # Where a few draws carry the mean, integrate the row's own effect, or add the row back.
            for effect, own in self.own_effects(
                draws, np.flatnonzero(relative_ess < 0.2), folds != fold
            ):
                for part in parts(effect, own):
                    elpd[part], relative_ess[part] = log_mean_exp(effect.log_likelihood(part).T)
            most = int(2 * effort(model)) if model.random else MOST_REFITS
            for row in np.argsort(relative_ess)[: min((relative_ess < 0.02).sum(), most), None]:
                others = rows[rows != row]
                with_row = self.refit(others, 1000) if len(others) else self.posterior
                elpd[row] = self.row_density(without, row, with_row)
        return HeldOut(elpd, list(predictives), len(predictives))

    def own_effects(
        self, draws: np.ndarray, rows: np.ndarray, seen: np.ndarray
    ) -> list[tuple[OwnEffect, np.ndarray]]:
        if not (self.model.random and len(rows)):
            return []
        return own_effects(
            self.model, draws[: int(np.clip(5e5 / len(rows), 400, 2000))], rows, seen
        )

    def refit(self, rows: np.ndarray, count: int) -> Posterior:
        rng = stream(self.seed, "without", rows[0], len(rows))
        start = self.posterior.draws.mean(axis=0)
        return sample_posterior(self.model.without(rows), start, rng, count)

    @np.errstate(all="ignore")
    def row_density(
        self, without: Posterior, row: np.ndarray, with_row: Posterior | None = None
    ) -> float:
        """The row's predictive density is the ratio of the evidence with it to that without it.

        Averaging its likelihood over draws that never saw it would miss where a far row is likely.
        """
        with_row = with_row or self.posterior
        seen, unseen = (self.model.log_likelihood(p.draws, row)[:, 0] for p in (with_row, without))
        overlap = np.quantile(unseen, 0.95) > np.quantile(seen, 0.25)
        if with_row.log_evidence is None or without.log_evidence is None:
            return bridge(seen, unseen)
        if overlap and not self.model.conjugate:  # else every row shares one error in the evidence
            return bridge(seen, unseen)
        return with_row.log_evidence - without.log_evidence


def moment_matched(few: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """With all the draws' mean and covariance, so that a quadratic has the same mean over both."""
    centred, centre = few - few.mean(axis=0), draws.mean(axis=0)
    own, wanted = (np.linalg.cholesky(x.T @ x / len(x)) for x in (centred, draws - centre))
    return centre + np.linalg.solve(own, centred.T).T @ wanted.T


def most_refits(model: Model) -> int:
    """In leave-one-out. With random terms each is as slow as the fit, most so for a series."""
    if not model.random:
        return MOST_REFITS
    return int((3 if model.saturated and len(model.y) > 100 else 10) * effort(model))


def parts(effect: OwnEffect, rows: np.ndarray) -> list[np.ndarray]:
    sizes = [len(effect.members[level]) + 1 for level in effect.term.index[rows]]
    return [rows[block] for block in blocks(len(rows), len(effect.draws) * int(np.mean(sizes)))]


def simulate(
    model: Model, draws: np.ndarray, rng: np.random.Generator, count: int, rows: np.ndarray
) -> np.ndarray:
    at = model.at(draws[np.arange(count) % len(draws)], rows)
    return model.family.sample(rng, at, (count, len(rows)))


def simulate_forgetting(
    effect: OwnEffect, rng: np.random.Generator, count: int, rows: np.ndarray
) -> np.ndarray:
    few, index = effect.first(KEPT), np.arange(count) % min(KEPT, len(effect.draws))
    _, shift, sd = few.log_integral(rows, with_own=False)
    at = few.model.at(few.draws[index], rows)
    at["mean"] += shift[index] + sd[index] * rng.standard_normal((count, len(rows)))
    return few.model.family.sample(rng, at, (count, len(rows)))


def bridge(seen: np.ndarray, unseen: np.ndarray) -> float:
    """Bennett's (1976) estimate of that ratio, from the row's log-likelihood under both."""
    from scipy.optimize import brentq  # slow to import

    def imbalance(guess: float) -> float:
        sides = (-np.logaddexp(0, guess - unseen), -np.logaddexp(0, seen - guess))
        up, down = (log_mean_exp(side[None])[0][0] for side in sides)
        return up - down

    low, high = min(np.median(unseen), seen.min()) - 30, max(seen.max(), unseen.max()) + 30
    return float(brentq(imbalance, low, high, xtol=1e-4))
