"""What every family provides. The defaults suit a log link."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

MEAN_CHECKS = ("curvature", "bends", "interaction", "autocorrelation")
SHAPE_CHECKS = ("spread_ratio", "spread_trend", "skewness", "tails", "largest_residual")


class Linear(NamedTuple):
    """A model's linear predictors. Each broadcasts to draws x rows."""

    eta: np.ndarray
    extras: tuple[np.ndarray, ...]  # logs of the family's other parameters
    trials: np.ndarray | None


class Extra(NamedTuple):
    """A positive parameter besides the mean: floor + exp(its linear predictor)."""

    name: str
    prior_shape: float = 1  # of a gamma prior; 1 makes it exponential
    prior_rate: float = 1
    floor: float = 0


class Family(ABC):
    link = "log"
    needs = "numbers"  # what `allows` accepts, for the error message
    extras: tuple[Extra, ...] = ()
    discrete = False
    takes_trials = False
    least_squares = False  # replicates can be refitted exactly, all at once
    correctable = True  # by the leverage formulas in fit/debias.py
    r_errors = "glm"  # how R gets standard errors: "glm", "scaled glm" or "hessian"
    heavier: str | None = None  # the family to try when the data stray further than this allows

    @property
    def name(self) -> str:
        return type(self).__module__.rpartition(".")[2]

    @property
    def located(self) -> bool:
        """Whether the linear predictor and sigma are in the outcome's own units."""
        return self.link == "identity"

    @abstractmethod
    def log_density(self, y: np.ndarray, at: Linear) -> np.ndarray: ...

    @abstractmethod
    def scores(self, y: np.ndarray, at: Linear) -> tuple[np.ndarray, ...]:
        """Derivatives of the log density by eta, then by each extra's log."""

    @abstractmethod
    def sample(self, rng: np.random.Generator, at: Linear, shape: tuple[int, int]) -> np.ndarray:
        """Outcomes, as floats."""

    @abstractmethod
    def sd(self, at: Linear) -> np.ndarray: ...

    def default_checks(self, n: int, trials: np.ndarray | None) -> tuple[str, ...]:
        return SHAPE_CHECKS + MEAN_CHECKS

    def allows(self, y: np.ndarray, trials: np.ndarray | None) -> np.ndarray:
        return np.isfinite(y)

    def start(self, y: np.ndarray, trials: np.ndarray | None) -> np.ndarray:
        """A rough eta for each row, to start the fit from."""
        return y if self.located else np.log(y + 0.5 * self.discrete)

    def mean(self, at: Linear) -> np.ndarray:
        return at.eta if self.located else np.exp(at.eta)

    def weight(self, at: Linear) -> np.ndarray:
        """The root of what a row says about eta: the slope of the mean, over the SD."""
        return (1 if self.located else self.mean(at)) / self.sd(at)

    def residuals(self, pearson: np.ndarray, at: Linear) -> np.ndarray:
        """The residuals whose shape the checks look at."""
        return pearson


def are_counts(y: np.ndarray) -> np.ndarray:
    return (y >= 0) & (y == np.round(y))
