"""Yes or no, or so many successes out of so many trials."""

import numpy as np
from scipy.special import gammaln

from crossexam.families._base import MEAN_CHECKS, Family, Linear, are_counts


def trials_or_one(trials: np.ndarray | None) -> np.ndarray | float:
    return 1.0 if trials is None else trials


def chance(eta: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(np.minimum(-eta, 700)))


class Binomial(Family):
    link = "logit"
    needs = "0 or 1, two text values, or whole numbers in cbind(successes, failures)"
    discrete = True
    takes_trials = True

    def default_checks(self, n: int, trials: np.ndarray | None) -> tuple[str, ...]:
        """A yes or no has no scatter of its own: its mean says everything."""
        return MEAN_CHECKS if trials is None else ("dispersion", "largest_residual", *MEAN_CHECKS)

    def allows(self, y: np.ndarray, trials: np.ndarray | None) -> np.ndarray:
        n = trials_or_one(trials)
        return are_counts(y) & are_counts(n - y) & (n > 0)

    def start(self, y: np.ndarray, trials: np.ndarray | None) -> np.ndarray:
        return np.log((y + 0.5) / (trials_or_one(trials) - y + 0.5))

    def log_density(self, y: np.ndarray, at: Linear) -> np.ndarray:
        log_total = np.maximum(at.eta, 0) + np.log1p(np.exp(-np.abs(at.eta)))
        if (n := at.trials) is None:
            return y * at.eta - log_total
        return y * at.eta - n * log_total + (gammaln(n + 1) - gammaln(y + 1) - gammaln(n - y + 1))

    def scores(self, y: np.ndarray, at: Linear) -> tuple[np.ndarray, ...]:
        return (y - self.mean(at),)

    def sample(self, rng: np.random.Generator, at: Linear, shape: tuple[int, int]) -> np.ndarray:
        if at.trials is None:
            return (rng.random(shape) < chance(at.eta)).astype(float)
        return rng.binomial(at.trials.astype(int), chance(at.eta), shape).astype(float)

    def mean(self, at: Linear) -> np.ndarray:
        return trials_or_one(at.trials) * chance(at.eta)

    def sd(self, at: Linear) -> np.ndarray:
        return np.sqrt(self.mean(at) * chance(-at.eta))

    def weight(self, at: Linear) -> np.ndarray:
        return self.sd(at)

    def residuals(self, pearson: np.ndarray, at: Linear) -> np.ndarray:
        """For yes-or-no data, y - mean: Pearson residuals raise too many false alarms there."""
        return pearson * self.sd(at) if at.trials is None else pearson


FAMILY = Binomial()
